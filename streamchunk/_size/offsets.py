"""Fast path for `cl100k_base` and `o200k_base`: every character is encoded once.

Their patterns never take one token across a joint (before a space, or at the start of a line), so
counts add up exactly there. A stretch is encoded in batches that end at a joint or with the
section. A span's size is the tokens between its first and last joint, plus a count of its edges.

Three kinds of integer meet here, and their types and names tell them apart:

    Position    characters from the document's start: all that is kept between calls
    TextIndex   characters into `view.text`, which is a position less `view.base`: `start`, `end`
    Token       a place in `_ends`, the list of the positions at which tokens end: `first`, `last`
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any, Final

from .._text.buffer import NeedMoreText, View, trim_end
from .._text.words import first_word_start, without_surrogates
from . import Measure, Ruler
from .encoder import token_lengths
from .tokens import BATCH, MAX_TOKENS_PER_CHARACTER, Memo, fitting

Position = int
TextIndex = int
Token = int

ADDITIVE_ENCODINGS: Final = ("cl100k_base", "o200k_base")

_MAX_JOINTLESS: Final = 512  # characters; then a joint is forced, and the sum is an estimate
_JOINT = r"(?:(?<=\S)(?= )|(?<=\n)(?=[^\s/]))"  # o200k_base joins a slash to the line before
_NEXT_JOINT: Final = re.compile(rf"(?s)\S++(?= )|.+?{_JOINT}")
_LAST_JOINT: Final = re.compile(f"(?s).+{_JOINT}")
_JOINTED_TEXT: Final = re.compile(f"(?s)(?:.{{1,{_MAX_JOINTLESS}}}{_JOINT})*")


class AdditiveTokens(Measure):
    def __init__(self, encoding: Any) -> None:
        self.lengths = lengths = token_lengths(encoding)
        # Only prefixes and edges are counted apart, and each is asked for several times.
        self.counts = Memo(lambda text: len(lengths(text)), most=8192, longest=256)

    def count(self, text: str) -> int:
        return self.counts[text]

    def ruler(self, position: Position, fine: bool = False) -> _OffsetRuler:
        return _OffsetRuler(self, position, fine)


class _OffsetRuler(Ruler):
    def __init__(self, tokens: AdditiveTokens, position: Position, fine: bool) -> None:
        self._tokens = tokens
        self._fine = fine
        self._counts = tokens.counts
        self._ends: list[Position] = [position]  # the document position at which each token ends
        self._forced: list[Position] = []  # joints at which counts may not add up
        self._inexact_until: Position = -1  # up to there, a span must be counted whole
        # The section's end, once it is encoded, and the tokens from the last joint to there.
        self._section_end, self._tail_tokens = -1, 0
        self._opened = (-1, "", 0, 0)  # the last answer of `_first_joint`, behind its question

    def release(self, position: Position) -> None:
        stale = bisect_left(self._ends, position) - 1
        if stale > len(self._ends) // 2:
            del self._ends[:stale], self._forced[: bisect_left(self._forced, position)]
            self._opened = (-1, "", 0, 0)

    def _extend(self, view: View) -> bool:
        """Encode up to the last joint in sight, or the section's end. False if nothing is left."""
        ends = self._ends
        if self._section_end >= 0:
            return False
        start = ends[-1] - view.base
        stop = min(view.end, start + BATCH)
        end = _JOINTED_TEXT.match(view.text, start, stop).end()  # type: ignore[union-attr]
        is_last = view.ends_section and start < end and stop == view.end <= end + _MAX_JOINTLESS
        if end == start:
            if stop - start <= _MAX_JOINTLESS:
                return False
            end = start + _MAX_JOINTLESS
            self._forced.append(view.base + end)
            self._inexact_until = view.base + end
        text = view.text[start : view.end if is_last else end]
        known, lengths = len(ends), self._tokens.lengths
        ends += accumulate(lengths(text), initial=ends.pop())
        if ends[-1] != view.base + start + len(text):
            # tiktoken made one character of two surrogates.
            del ends[known:]
            ends += accumulate(lengths(without_surrogates(text[: end - start])), initial=ends.pop())
            self._inexact_until = view.base + end
        elif is_last:
            jointed = bisect_right(ends, view.base + end, known)
            self._section_end, self._tail_tokens = ends[-1], len(ends) - jointed
            del ends[jointed:]
        return True

    def _first_joint(self, view: View, start: TextIndex, head: str) -> tuple[Token, int]:
        """The token that ends at the first joint after `start`, and the count up to that joint.

        The token is -1 if no joint has been seen there.
        """
        ends, text, base = self._ends, view.text, view.base
        if self._opened[0] == base + start and self._opened[1] == head:
            return self._opened[2:]
        while ends[-1] <= base + start:
            if not self._extend(view):
                return -1, 0
        found = _NEXT_JOINT.match(text, start, start + _MAX_JOINTLESS + 1)
        joint = base + found.end() if found and base + found.end() < ends[-1] else ends[-1]
        if self._forced and self._forced[-1] > base + start:
            joint = min(joint, self._forced[bisect_right(self._forced, base + start)])
        first = bisect_right(ends, joint) - 1
        if not head.endswith("\n") or text[start] == "/" or text[start].isspace():
            used = self._counts[head + text[start : joint - base]]
        elif start and text[start - 1] == "\n" and self._inexact_until <= base + start:
            # The span starts at a joint, so its first tokens are known.
            used = self._counts[head] + first - bisect_right(ends, base + start, 0, first) + 1
        else:
            used = self._counts[head] + self._counts[text[start : joint - base]]
        self._opened = (base + start, head, first, used)
        return self._opened[2:]

    def _last_joint(self, view: View, start: TextIndex, end: TextIndex) -> Token:
        """The token that ends at the last joint between `start` and `end`, or an earlier one."""
        ends, base = self._ends, view.base
        if ends[-1] < base + end:
            return len(ends) - 1
        found = _LAST_JOINT.match(view.text, max(start, end - _MAX_JOINTLESS - 2), end)
        joint = base + found.end() if found else -1
        if self._forced and self._forced[0] < base + end:
            joint = max(joint, self._forced[bisect_left(self._forced, base + end) - 1])
        return bisect_right(ends, joint) - 1

    def reach(self, view: View, start: TextIndex, size: int, head: str) -> TextIndex:
        ends, text, base = self._ends, view.text, view.base
        first, used = self._first_joint(view, start, head)
        if first < 0 or ends[first] - base >= view.end:
            return self._reach_to_end(view, start, size, head)
        if used > size:
            return self._within(text, start, ends[first] - base, size, head)
        last = first + size - used
        if base + view.end == self._section_end and last >= len(ends) - 1 + self._tail_tokens:
            return view.end
        while len(ends) <= last + 1 and self._extend(view):
            pass
        # After the last joint in sight, the tokens may still change.
        if len(ends) <= last + 1 or ends[last] - base + _MAX_JOINTLESS >= view.end:
            final = self._last_joint(view, start, view.end)
            if last >= final:
                return self._reach_to_end(view, ends[final] - base, last - final, "")
        while last > first and ends[last + 1] == ends[last]:
            last -= 1  # the next token is the rest of a character
        low, high = ends[last] - base, ends[last + 1] - base
        if text[high - 1] == "\n" and not text[low].isspace():
            # Without its line end, the next token may merge with the last: "``" and "`\n" do.
            end = trim_end(text, low, high)
            joint = self._last_joint(view, start, end)
            if joint >= first and self._counts[text[ends[joint] - base : end]] <= last - joint:
                return end
        return low

    def _reach_to_end(self, view: View, start: TextIndex, room: int, head: str) -> TextIndex:
        if not view.closed:
            raise NeedMoreText(max(1, room // MAX_TOKENS_PER_CHARACTER - (view.end - start)))
        if self._counts[head + view.text[start : view.end]] <= room:
            return view.end
        return self._within(view.text, start, view.end, room, head)

    def _within(
        self, text: str, start: TextIndex, end: TextIndex, room: int, head: str
    ) -> TextIndex:
        """How much fits of a text that has no joint and is too large."""
        ends = range(start + 1, end)
        return start + fitting(ends, room, lambda at: self._counts[head + text[start:at]] <= room)

    def back(self, view: View, start: TextIndex, end: TextIndex, size: int) -> TextIndex:
        ends, text, base = self._ends, view.text, view.base
        last = bisect_left(ends, base + end) - 1
        edge = max(start, ends[last] - base)
        closing = self._counts[text[edge:end]]
        if closing > size:
            starts = range(end - 1, edge, -1)
            return end - fitting(starts, size, lambda at: self._counts[text[at:end]] <= size)
        first = max(start, ends[max(0, last - (size - closing))] - base)
        # Without the space before it, a word may take more tokens than it did.
        while not self._fine and (word := first_word_start(text, first, end)) is not None:
            if self.size(view, word, end, "", "") <= size:
                break
            first = word + 1
        return first

    def size(self, view: View, start: TextIndex, end: TextIndex, head: str, tail: str) -> int:
        ends, text, base = self._ends, view.text, view.base
        first, used = self._first_joint(view, start, head)
        if first >= 0 and self._inexact_until <= base + start:
            if base + end == self._section_end and not tail:
                return used + len(ends) - 1 - first + self._tail_tokens
            if text[end - 1] in ".:" and text[end - 2].isalpha() and base + end <= ends[-1]:
                last = bisect_right(ends, base + end - 1) - 1  # counts add up after a word, too
            else:
                last = self._last_joint(view, start, end)
            if first <= last:
                return used + last - first + self._counts[text[ends[last] - base : end] + tail]
        return self._counts[head + text[start:end] + tail]
