"""The unit `tokens`, for any function that counts them.

Tokenizers are slow, and most give no offsets. So a stretch is cut once into pieces, each is counted
once, and spans are measured from the running total. Pieces meet at joints: before a space or at the
start of a line, where the counts of common tokenizers add up. The total only guides the cut, since
the final text is counted whole.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Final

from .._text.buffer import NeedMoreText, View, trim_end
from .._text.words import WORD, pattern
from . import Measure, Ruler

Count = Callable[[str], int]

# Words, as two families of tokenizers join them to blanks. A longer word is cut.
_WORDS_AND_LINES: Final = re.compile(r"\s*+\S{1,256}+(?:\s*\n|)|\s+")
_WORDS: Final = re.compile(r"\s*+\S{1,256}|\s+")
# Where counts do not add up, fewer and longer pieces keep the error small.
_PHRASES: Final = re.compile(r"(?s).{128,383}?(?<=\S)(?= )|.{1,384}")
_SAMPLE: Final = "Sum these, (parts)\n\n-   of\n  12345 a_text. 漢字 end"

BATCH: Final = 8192  # characters counted at a time; more than any piece
_LONG_WORD: Final = 24  # characters; a cut falls inside a shorter word only if nothing else fits
MAX_TOKENS_PER_CHARACTER: Final = 4
_MAX_CHARACTERS_PER_TOKEN: Final = 256  # or text that counts as nothing could make an endless chunk


class Memo(dict[str, int]):
    """Counts, of at most `most` texts. Threads may share it: a race at worst counts one twice."""

    def __init__(self, count: Count, most: int, longest: int) -> None:
        self._count = count
        self._most = most
        self._longest = longest

    def __missing__(self, text: str) -> int:
        count = self._count(text)
        if len(text) <= self._longest:
            if len(self) >= self._most:
                self.clear()
            self[text] = count
        return count


class Tokens(Measure):
    def __init__(self, count: Count) -> None:
        self._count = count
        # Found when first needed, since that calls the user's function.
        self._special = -1
        self._pieces: tuple[Callable[[str], list[str]], Count] | None = None

    def count(self, text: str) -> int:
        return self._count(text)

    def bare(self, text: str) -> int:
        """The count without the model's special tokens."""
        return max(0, self._count(text) - self.special)

    @property
    def special(self) -> int:
        if self._special < 0:
            self._special = self._count("")
        return self._special

    @property
    def pieces(self) -> tuple[Callable[[str], list[str]], Count]:
        """How to split a text, and how to count a piece: by words if a sample's counts add up."""
        self._pieces = pieces = self._pieces or self._choose_pieces()
        return pieces

    def _choose_pieces(self) -> tuple[Callable[[str], list[str]], Count]:
        for words in (_WORDS_AND_LINES, _WORDS):
            if sum(map(self.bare, words.findall(_SAMPLE))) == self.bare(_SAMPLE):
                return words.findall, Memo(self.bare, most=65_536, longest=64).__getitem__
        return _PHRASES.findall, self.bare

    def ruler(self, position: int, fine: bool = False) -> TokenRuler:
        return TokenRuler(self, position, fine)


class TokenRuler(Ruler):
    def __init__(self, tokens: Tokens, position: int, fine: bool) -> None:
        self._tokens = tokens
        self._fine = fine
        self._ends = [position]  # the document position at which each piece ends
        self._totals = [0]  # tokens up to each

    def release(self, position: int) -> None:
        stale = bisect_right(self._ends, position) - 1
        if stale > len(self._ends) // 2:
            del self._ends[:stale], self._totals[:stale]

    def _extend(self, view: View) -> bool:
        """Count the next pieces. The last one in sight may go on, so it is left for later."""
        split, count = self._tokens.pieces
        start = self._ends[-1] - view.base
        end = trim_end(view.text, start, min(view.end, start + BATCH))
        pieces = split(view.text[start:end])[:-1]
        self._ends += accumulate(map(len, pieces), initial=self._ends.pop())
        self._totals += accumulate(map(count, pieces), initial=self._totals.pop())
        return bool(pieces)

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        ends, totals, base, count = self._ends, self._totals, view.base, self._tokens.pieces[1]
        while ends[-1] <= base + start and self._extend(view):
            pass
        first = bisect_right(ends, base + start)
        room = size - self._tokens.special - (count(head) if head else 0)
        # The limit lies in the piece from `low` to `high`, which has `total` tokens.
        low, high, total = start, view.end, 0
        if first < len(ends) and ends[first] - base < view.end:
            high = ends[first] - base
            total = count(view.text[start:high])
        if high < view.end and total <= room:
            goal = totals[first] + room - total
            farthest = base + start + size * _MAX_CHARACTERS_PER_TOKEN
            while totals[-1] <= goal and ends[-1] <= farthest and self._extend(view):
                pass
            last, final = bisect_right(totals, goal) - 1, bisect_left(ends, base + view.end) - 1
            if ends[min(last, final)] > farthest:
                return ends[max(first, bisect_right(ends, farthest) - 1)] - base
            if last < final:
                high, total = ends[last + 1] - base, totals[last + 1] - totals[last]
            else:
                last, high = final, view.end
            room, low = goal - totals[last], ends[last] - base
        if high == view.end:
            if not view.closed:
                raise NeedMoreText(max(1, room // MAX_TOKENS_PER_CHARACTER - (high - low)))
            total = count(view.text[low:high])
            if total <= room:
                return high
        if room <= 0:
            return low
        return self._last_fit(view.text, low, high, room, total, self._fine or low == start)

    def _last_fit(self, text: str, start: int, end: int, room: int, total: int, fine: bool) -> int:
        """How much of a piece of `total` tokens fits: by words, then within the next word."""
        guess = start + (end - start) * room // total
        ends = [word.end() for word in pattern(WORD).finditer(text, start, end) if word.end() < end]
        count = self._tokens.pieces[1]
        fit = fitting(ends, bisect_right(ends, guess), lambda at: count(text[start:at]) <= room)
        low, high = ends[fit - 1] if fit else start, ends[fit] if fit < len(ends) else end
        if not fine and high - low < _LONG_WORD:
            return low
        within, count = range(low + 1, high), self._tokens.bare
        return low + fitting(within, guess - low, lambda at: count(text[start:at]) <= room)

    def back(self, view: View, start: int, end: int, size: int) -> int:
        ends, totals, text, base = self._ends, self._totals, view.text, view.base
        count = self._tokens.pieces[1]
        last = bisect_left(ends, base + end) - 1
        closing = count(text[max(start, ends[last] - base) : end])
        # The tail starts in the last piece that does not fit whole, or else in a later one.
        goal = totals[last] + closing - size
        for piece in range(max(0, bisect_left(totals, goal, 0, last + 1) - 1), last + 1):
            low, high, room, total = max(start, ends[piece] - base), end, size, closing
            if piece < last:
                high, room = ends[piece + 1] - base, totals[piece + 1] - goal
                total = totals[piece + 1] - totals[piece]
                if room <= 0:
                    continue
            starts: Sequence[int] = range(high - 1, low - 1, -1)
            if not self._fine:
                starts = [word.start() for word in pattern(WORD).finditer(text, low, high)][::-1]
            guess = len(starts) * room // max(1, total)
            if (found := _first_fit(text, starts, guess, high, room, count)) is not None:
                return found
        within = range(end - 1, starts[0] if starts else low, -1)
        found = _first_fit(text, within, size, end, size, self._tokens.bare)
        return end if found is None else found

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        return self._tokens.count(head + view.text[start:end] + tail)


def _first_fit(
    text: str, starts: Sequence[int], guess: int, end: int, room: int, count: Count
) -> int | None:
    """The earliest of `starts`, which are given last first, from which the text fits."""
    fit = fitting(starts, guess, lambda start: count(text[start:end]) <= room)
    return starts[fit - 1] if fit else None


def fitting(candidates: Sequence[int], guess: int, fits: Callable[[int], bool]) -> int:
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
