"""Where the report shades each cleaned chunk.

Mostly that is from its `start` to its `end`. But all parts of a rewritten span, such as a cut table
row or a paragraph whose footnote was moved, have that whole span as theirs. The words of such
neighbours are looked up in the source, the longest match first. The first to match a word of the
source owns it. A later match only repeats it, as the copies of a spanning cell do.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

from .. import Chunk
from .._rewrite.survey import Extent, Move, Survey

_PASSED_OVER = r"</?[a-zA-Z][^<>]*>|\]\([^()\s]*\)|&#?\w+;"  # tags, link targets and entities
_LETTERS = r"[^\W_\u2e80-\ud7ff]+"
_SINGLE = r"[^\s\x00-\x7f]"  # an ideograph or a symbol, but nothing that may be markup
_WORD = re.compile(f"{_PASSED_OVER}|({_LETTERS}|{_SINGLE})")

_SURE = 4  # words; a match so long, at the place where one is expected, needs no rival
_RIVALS = 32  # on each side of that place; all of a common word's would take quadratic time


class Shading(NamedTuple):
    """One chunk's source."""

    own: list[Extent]  # the first has its badge, and is empty if all of the chunk is repeated
    repeated: list[Extent]


def shadings(source: str, chunks: Sequence[Chunk], seen: Survey, overlap: int) -> list[Shading]:
    found = {chunk.index: whole(chunk) for chunk in chunks}
    parents = [chunk for chunk in chunks if chunk.kind == "parent"]
    leaves = [chunk for chunk in chunks if chunk.kind != "parent"]
    runs = [(run, 0) for run in _sharing_source(source, parents, seen.moves)]
    runs += [(run, overlap) for run in _sharing_source(source, leaves, seen.moves)]
    if runs:
        words = _SourceWords(source, seen.dropped)
        for run, shared in runs:
            found.update(_Matching(words, run, shared).shadings())
    return list(found.values())


def whole(chunk: Chunk) -> Shading:
    return Shading([(chunk.start, chunk.end)], [])


class _Member(NamedTuple):
    """Of a run."""

    chunk: Chunk
    reach: int  # its start, or that of earlier source which may have been moved into it


def _sharing_source(source: str, chunks: list[Chunk], moves: list[Move]) -> list[list[_Member]]:
    """Runs of neighbours that share source which is not simply in both of their bodies."""
    reaches = [chunk.start for chunk in chunks]
    starts = reaches.copy()
    for start, behind in moves:
        for number in range(bisect_left(starts, start), bisect_left(starts, behind)):
            reaches[number] = min(reaches[number], start)
    runs: list[list[_Member]] = []
    for chunk, reach in zip(chunks, reaches, strict=True):
        if runs:
            before = runs[-1][-1].chunk
            shared = source[chunk.start : before.end]
            is_plain = before.body.endswith(shared) and chunk.body.startswith(shared)
            if not is_plain or reach < min(chunk.start, before.end):
                runs[-1].append(_Member(chunk, reach))
                continue
        runs.append([_Member(chunk, reach)])
    return [run for run in runs if len(run) > 1 or run[0].reach < run[0].chunk.start]


class _SourceWords:
    """The words that were not dropped, by their number."""

    def __init__(self, source: str, dropped: Sequence[Extent]) -> None:
        pieces, position = [], 0
        for start, end in dropped:
            pieces += [source[position:start], " " * (end - start)]
            position = end
        self._kept = "".join(pieces) + source[position:]
        self.texts: list[str] = []
        self._starts: list[int] = []
        self._ends: list[int] = []
        self.numbers: defaultdict[str, list[int]] = defaultdict(list)
        for word in _WORD.finditer(self._kept):
            if word[1]:
                self.numbers[text := _spelled_out(word[1])].append(len(self.texts))
                self.texts.append(text)
                self._starts.append(word.start())
                self._ends.append(word.end())

    def within(self, start: int, end: int) -> range:
        return range(bisect_left(self._starts, start), bisect_left(self._starts, end))

    def extent(self, first: int, last: int) -> Extent:
        """From one word to another, with the punctuation that goes with them."""
        start, end = self._border_before(first), self._border_before(last + 1)
        return start, start + len(self._kept[start:end].rstrip())

    def _border_before(self, number: int) -> int:
        """A word has the marks that open its line, or else those that touch it."""
        if number == len(self.texts):
            return len(self._kept)
        end = self._starts[number]
        gap = self._kept[self._ends[number - 1] if number else 0 : end]
        _, separator, marks = gap.rpartition("\n" if "\n" in gap else " ")
        return end - len(marks.lstrip()) if separator else end


class _Matching:
    """The words of a run's bodies, as one text, against those of the source."""

    def __init__(self, source: _SourceWords, run: list[_Member], overlap: int) -> None:
        self._source, self._run = source, run
        self._words: list[str] = []  # what overlaps is here once
        self._allowed: list[range] = []  # for each of them, the source's words that it may own
        self._bodies: list[range] = []  # for each chunk, its words
        self._cell_starts: set[int] = set()
        self._matches: dict[int, int] = {}  # from a word to the source's
        self._owners: dict[int, int] = {}  # from the source's word to the first that matched it
        for number, (chunk, reach) in enumerate(run):
            words = _words(chunk.body)
            shared = _overlapping(run[number - 1].chunk, chunk, overlap) if number else 0
            first = len(self._words) - shared
            self._bodies.append(range(first, first + len(words)))
            self._words += words[shared:]
            cells = chunk.body.split("|")[:-1]
            borders = accumulate(len(_words(cell)) for cell in cells)
            self._cell_starts.update(first + border for border in borders)
            allowed = source.within(reach, chunk.end)
            self._allowed += [allowed] * (len(words) - shared)

    def shadings(self) -> Iterator[tuple[int, Shading]]:
        self._match()
        owned = self._owned()
        start = end = 0  # of the last chunk's first extent
        for (chunk, reach), body in zip(self._run, self._bodies, strict=True):
            allowed = self._source.within(reach, chunk.end)
            own = sorted(number for word in body for number in owned[word] if number in allowed)
            repeated = [
                self._matches[word] for word in body if word in self._matches and not owned[word]
            ]
            extents = [self._widened(chunk, reach, *each) for each in _stretches(own)]
            # Badges come in the order of their chunks, wherever the source allows it.
            if not extents:
                end = max(end, chunk.start)
                extents = [(end, end)]
            earlier = bisect_left(extents, (start,))
            extents = extents[earlier:] + extents[:earlier]
            start, end = extents[0]
            copies = [self._source.extent(*each) for each in _stretches(repeated)]
            yield chunk.index, Shading(extents, copies)

    def _match(self) -> None:
        word = expected = 0
        while word < len(self._words):
            expected = max(expected, self._allowed[word].start)
            while expected in self._owners:
                expected += 1
            first, length = self._best_match(word, expected)
            for number in range(first, first + length):
                self._matches[word] = number
                if self._is_free(word, number):
                    self._owners[number], expected = word, number + 1
                word += 1
            if not length:
                word += 1

    def _best_match(self, word: int, expected: int) -> tuple[int, int]:
        """Where in the source it starts, and how many words it has."""
        if (length := self._length_of_match(word, expected)) >= _SURE:
            return expected, length
        if self._is_mended(word, expected):
            return expected, 1
        numbers = self._source.numbers.get(self._words[word], [])
        near = bisect_left(numbers, expected)
        rivals = numbers[max(0, near - _RIVALS) : near + _RIVALS]
        if word not in self._cell_starts:  # only a cell is ever copied from a row above
            rivals = [number for number in rivals if number in self._allowed[word]]

        def merit(number: int) -> tuple[int, bool, int]:
            distance = abs(number - expected)
            return self._length_of_match(word, number), self._is_free(word, number), -distance

        best = max(rivals, key=merit, default=expected)
        return best, self._length_of_match(word, best)

    def _is_mended(self, word: int, number: int) -> bool:
        """Whether a hyphen or a tag parts it in the source."""
        halves = self._source.texts[number : number + 2]
        is_joined = len(halves) == 2 and self._words[word].startswith("".join(halves))
        return is_joined and self._is_free(word, number)

    def _length_of_match(self, first: int, number: int) -> int:
        """It ends with its cell, since the next may come from elsewhere."""
        for word in range(first, len(self._words)):
            if number >= self._allowed[word].stop or (word > first and word in self._cell_starts):
                return word - first
            if self._words[word] != self._source.texts[number]:
                return word - first
            number += 1
        return len(self._words) - first

    def _is_free(self, word: int, number: int) -> bool:
        return number in self._allowed[word] and number not in self._owners

    def _owned(self) -> dict[int, list[int]]:
        """For each word, those that it owns. What nothing matched goes with what is before it."""
        owners, owner = self._owners.copy(), 0
        start, end = self._run[0].chunk.start, self._run[-1].chunk.end
        for number in self._source.within(start, end):
            earliest = bisect_right(self._allowed, number, key=lambda allowed: allowed.stop)
            owner = owners.setdefault(number, max(owner, earliest))
        owned = defaultdict(list)
        for number, word in sorted(owners.items()):
            owned[word].append(number)
        return owned

    def _widened(self, chunk: Chunk, reach: int, first: int, last: int) -> Extent:
        """The first and last words of a chunk's span have the markup around them."""
        start, end = self._source.extent(first, last)
        span = self._source.within(chunk.start, chunk.end)
        if first == span.start:
            start = chunk.start
        if last + 1 == span.stop:
            end = chunk.end
        return max(start, reach), min(end, chunk.end)


def _words(text: str) -> list[str]:
    return [_spelled_out(word[1]) for word in _WORD.finditer(text) if word[1]]


def _spelled_out(word: str) -> str:
    """As `repair` writes a ligature."""
    return normalize("NFKC", word)


def _stretches(numbers: list[int]) -> list[tuple[int, int]]:
    """The first and last of each stretch of consecutive numbers."""
    found: list[tuple[int, int]] = []
    for number in numbers:
        if found and found[-1][1] + 1 == number:
            found[-1] = found[-1][0], number
        else:
            found.append((number, number))
    return found


def _overlapping(before: Chunk, after: Chunk, overlap: int) -> int:
    """How many words of one chunk the next starts with."""
    if not overlap or before.parent_id != after.parent_id:
        return 0
    tail, head = _words(before.body), _words(after.body)
    counts = [count for count in range(1, len(tail) + 1) if tail[-count:] == head[:count]]
    # Text that repeats itself fits in several ways.
    expected = len(tail) * overlap / max(1, before.size)
    return min(counts, key=lambda count: abs(count - expected), default=0)
