"""`links=True`: which of the cleaner's links each cut holds."""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import Final

from .._chunk import Link
from .._rewrite.clean.marks import LinkMark
from .._text.buffer import Buffer
from .cut import Cut

_START: Final = attrgetter("start")


class Links:
    """One with no text, as a figure may be, goes with the text on its line, below, or above."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._marks: list[LinkMark] = []
        self._claimed = [-1, -1]  # how far, by cuts and by parents
        self._longest = 0

    def add(self, mark: LinkMark) -> None:
        self._marks.append(mark)
        self._longest = max(self._longest, mark.end - mark.start)

    def of(self, cut: Cut) -> tuple[Link, ...]:
        marks, is_parent = self._marks, cut.kind == "parent"
        low = self._claimed[is_parent] + 1
        if cut.first:
            low = max(low, cut.headings_start + 1)
        if cut.kind != "heading":  # at whose start the section above ends
            low = min(low, cut.start)
        high = max(cut.end, cut.section_end)
        if not cut.place and self._buffer.slice(cut.end, cut.end + 2) == " \n":
            high = max(high, cut.end + 1)
        self._claimed[is_parent] = high
        first = bisect_left(marks, min(low, cut.start - self._longest), key=_START)
        found = []
        for start, end, link in marks[first : bisect_left(marks, high + 1, key=_START)]:
            if low <= start if start == end else start < cut.end and end > cut.start:
                found.append(link)
        if not is_parent:  # whose children start where it does
            del marks[:first]
        return tuple(found)
