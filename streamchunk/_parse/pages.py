"""Page markers, and the page of each position where they end no chunk."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Final

from .._text.breaks import PageBreak

USUAL_MARKERS: Final = re.compile(
    r"<!-- ?(?i:page[ _-]?break) ?-->|\f|\{(\d{1,9})\}-{3,}"
    r"|--- end of page(?:=(\d{1,9})|\.page_number=(\d{1,9})) ---"
    r"|<!-- ?(?i:page (\d{1,9}) of \d{1,9}|slide number: (\d{1,9})) ?-->"
)
_TO_NEXT_PAGE: Final = (0, 1, 2, 1, 0, 0)  # from the number in each of its groups


def read_page_marker(pattern: re.Pattern[str], line: str, start: int) -> PageBreak | None:
    if not (found := pattern.fullmatch(line) or pattern.fullmatch(line.strip(" \t"))):
        return None
    if pattern == USUAL_MARKERS:
        group = found.lastindex
        page = int(found[group]) + _TO_NEXT_PAGE[group] if group else None
    else:
        number = ((pattern.groups and found[1]) or "").strip()
        page = int(number) if number.isdecimal() else None
    return PageBreak(start, start + len(line), page)


def opens_slide(marker: str) -> bool:
    return "slide number" in marker.lower()


def closed_page(pattern: re.Pattern[str], marker: str) -> int | None:
    """The number of the page before a marker, if it states that."""
    found = (
        pattern == USUAL_MARKERS
        and marker.startswith("---")
        and read_page_marker(pattern, marker, 0)
    )
    return found.page - 1 if found and found.page else None


class Pages:
    def __init__(self, first: int = 1) -> None:
        self._starts = [0]
        self._pages = [first]

    def add(self, marker: PageBreak) -> None:
        if marker.start == self._starts[-1]:
            del self._starts[-1], self._pages[-1]
        self._starts.append(marker.start)
        self._pages.append(marker.page or 0)

    def at(self, position: int) -> int:
        return self._pages[bisect_right(self._starts, position) - 1]

    def release(self, position: int) -> None:
        stale = bisect_right(self._starts, position) - 1
        del self._starts[:stale], self._pages[:stale]
