"""The unit `tokens`, for any function that counts them.

Tokenizers are slow, and most give no offsets. So a stretch is cut once into pieces, each is counted
once, and spans are measured from the running total. Pieces meet before a space or at the start of
a line, where the counts of common tokenizers add up. If they are known to add up exactly, a chunk's
size is that sum. Otherwise the sum only guides the cut, and the final text is counted whole.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate

from .._text.tape import Starved, View, trim_end
from .._text.words import WORD, pattern

Count = Callable[[str], int]

_MAX_PIECE = 256  # characters; a longer word is cut, and its count is then an estimate
_WORDS_AND_LINES = re.compile(rf"\s*+\S{{1,{_MAX_PIECE}}}+(?:\s*\n|)|\s+")  # as cl100k_base joins
_WORDS = re.compile(rf"\s*+\S{{1,{_MAX_PIECE}}}|\s+")  # as GPT-2 does
# Where nothing says that counts add up, fewer and longer pieces keep the error small.
_PHRASES = re.compile(r"(?s).{128,383}?(?<=\S)(?= )|.{1,384}")
_SAMPLE = "Sum these, (parts)\n\n-   of\n  12345 a_text. 漢字 end"
_LONG_WORD = 24  # characters; a cut falls inside a shorter word only if nothing else fits
_BATCH = 8192  # characters counted at a time; more than any piece
_MAX_TOKENS_PER_CHARACTER = 4
_MAX_CHARACTERS_PER_TOKEN = 256  # or text that counts as nothing could make an endless chunk
_MEMO_WORDS = 65_536  # about 6 MB
_MEMO_WORD_LENGTH = 64


class _WordCounts(dict[str, int]):
    """A bounded memo. Threads may share it, since a race at worst counts a word twice."""

    def __init__(self, count: Count) -> None:
        self._count = count

    def __missing__(self, word: str) -> int:
        count = self._count(word)
        if len(word) <= _MEMO_WORD_LENGTH:
            if len(self) >= _MEMO_WORDS:
                self.clear()
            self[word] = count
        return count


class Tokens:
    """`exact_unless`: counts are known to add up, except in text that holds one of these."""

    hard = True

    def __init__(self, count: Count, exact_unless: tuple[str, ...] = ()) -> None:
        self._count = count
        self.exact_unless = exact_unless
        self.bare: Count = count if exact_unless else self._without_special

    def count(self, text: str) -> int:
        return self._count(text)

    @cached_property
    def special(self) -> int:
        return self._count("")

    def _without_special(self, text: str) -> int:
        return max(0, self._count(text) - self.special)

    @cached_property
    def pieces(self) -> tuple[Callable[[str], list[str]], Count]:
        """How to split a text, and how to count a piece: by words if a sample's counts add up."""
        for words in (_WORDS_AND_LINES, _WORDS):
            if sum(map(self.bare, words.findall(_SAMPLE))) == self.bare(_SAMPLE):
                return words.findall, _WordCounts(self.bare).__getitem__
        return _PHRASES.findall, self.bare

    def ruler(self, position: int, fine: bool = False) -> TokenRuler:
        return TokenRuler(self, position, fine)


class TokenRuler:
    def __init__(self, tokens: Tokens, position: int, fine: bool) -> None:
        self._tokens = tokens
        self._fine = fine
        self._split, self._count = tokens.pieces
        self._joints = [position]  # document positions at which pieces meet
        self._totals = [0]  # tokens up to each
        self._inexact_until = -1 if tokens.exact_unless else None

    def release(self, position: int) -> None:
        if len(self._joints) > _BATCH:
            stale = max(0, bisect_right(self._joints, position) - 1)
            del self._joints[:stale], self._totals[:stale]

    def _extend(self, view: View) -> bool:
        """Count the next pieces. The last one in sight may go on, so it is left for later."""
        start = self._joints[-1] - view.base
        text = view.text[start : trim_end(view.text, start, min(view.end, start + _BATCH))]
        pieces = self._split(text)[:-1]
        if not pieces:
            return False
        lengths = list(map(len, pieces))
        self._joints += accumulate(lengths, initial=self._joints.pop())
        self._totals += accumulate(map(self._count, pieces), initial=self._totals.pop())
        if self._inexact_until is not None:
            if max(lengths) >= _MAX_PIECE or any(map(text.__contains__, self._tokens.exact_unless)):
                self._inexact_until = self._joints[-1]
        return True

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        joints, totals, base = self._joints, self._totals, view.base
        end = base + view.end
        while joints[-1] <= base + start and self._extend(view):
            pass
        first = bisect_right(joints, base + start)
        room = size - self._tokens.special - (self._count(head) if head else 0)
        low, high, last = start, view.end, first
        if first < len(joints) and joints[first] < end:
            high = joints[first] - base
            opening = self._count(view.text[start:high])
            if opening <= room:
                goal = totals[first] + room - opening
                farthest = base + start + size * _MAX_CHARACTERS_PER_TOKEN
                while totals[-1] <= goal and joints[-1] <= farthest and self._extend(view):
                    pass
                last = min(bisect_right(totals, goal), bisect_left(joints, end)) - 1
                if joints[last] > farthest:
                    return joints[max(first, bisect_right(joints, farthest) - 1)] - base
                room, low = goal - totals[last], joints[last] - base
                high = (
                    min(joints[last + 1] - base, view.end) if last + 1 < len(joints) else view.end
                )
        if high == view.end and not view.closed:
            raise Starved(max(1, room // _MAX_TOKENS_PER_CHARACTER - (high - low)))
        total = totals[last + 1] - totals[last] if start < low < high < view.end else 0
        total = total or self._count(view.text[low:high])
        if total <= room:
            return high
        if room <= 0:
            return low
        return self._last_fit(view.text, low, high, room, total, self._fine or low == start)

    def _last_fit(self, text: str, start: int, end: int, room: int, total: int, fine: bool) -> int:
        """How much of a piece of `total` tokens fits: by words, then within the next word."""
        guess = start + (end - start) * room // total
        ends = [word.end() for word in pattern(WORD).finditer(text, start, end) if word.end() < end]
        count = self._count
        fit = _fitting(ends, bisect_right(ends, guess), lambda at: count(text[start:at]) <= room)
        low, high = ends[fit - 1] if fit else start, ends[fit] if fit < len(ends) else end
        if not fine and high - low < _LONG_WORD:
            return low
        within, count = range(low + 1, high), self._tokens.bare
        return low + _fitting(within, guess - low, lambda at: count(text[start:at]) <= room)

    def back(self, view: View, start: int, end: int, size: int) -> int:
        joints, totals, text, base = self._joints, self._totals, view.text, view.base
        last = bisect_left(joints, base + end) - 1
        closing = self._count(text[max(start, joints[last] - base) : end])
        # The tail starts in the last piece that does not fit whole, or else in a later one.
        goal = totals[last] + closing - size
        for piece in range(max(0, bisect_left(totals, goal, 0, last + 1) - 1), last + 1):
            low, high = max(start, joints[piece] - base), end
            room = size
            if piece < last:
                high, room = joints[piece + 1] - base, totals[piece + 1] - goal
            starts: Sequence[int] = range(high - 1, low - 1, -1)
            if not self._fine:
                starts = [word.start() for word in pattern(WORD).finditer(text, low, high)][::-1]
            total = totals[piece + 1] - totals[piece] if piece < last else closing
            guess = len(starts) * room // max(1, total)
            if (found := _first_fit(text, starts, guess, high, room, self._count)) is not None:
                return found
        within = range(end - 1, starts[0] if starts else low, -1)
        found = _first_fit(text, within, size, end, size, self._tokens.bare)
        return end if found is None else found

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        joints, text, base = self._joints, view.text, view.base
        if self._inexact_until is not None and self._inexact_until < base + start:
            first, last = bisect_right(joints, base + start), bisect_left(joints, base + end) - 1
            if first <= last:
                opening, closing = (
                    text[start : joints[first] - base],
                    text[joints[last] - base : end],
                )
                between = self._totals[last] - self._totals[first]
                if head.endswith("\n") and opening[0].isalnum():
                    between += self._count(head)
                else:
                    opening = head + opening
                return self._count(opening) + between + self._count(closing + tail)
        return self._tokens.count(head + text[start:end] + tail)


def _first_fit(
    text: str, starts: Sequence[int], guess: int, end: int, room: int, count: Count
) -> int | None:
    """The earliest of `starts`, which are given last first, from which the text fits."""
    fit = _fitting(starts, guess, lambda start: count(text[start:end]) <= room)
    return starts[fit - 1] if fit else None


def _fitting(candidates: Sequence[int], guess: int, fits: Callable[[int], bool]) -> int:
    """How many of the candidates fit, searching outwards from a guess at that number."""
    low, high, probe, step = 0, len(candidates), guess, 1
    while low < high:
        if not low <= probe < high:
            probe = (low + high) // 2 if step > 1 else min(max(probe, low), high - 1)
        if fits(candidates[probe]):
            low, probe = probe + 1, probe + step
        else:
            high, probe = probe, probe - step
        step *= 2
    return low
