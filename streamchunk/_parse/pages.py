"""Page markers, and the page of each position where they end no chunk."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Final

from .._text.breaks import PageBreak

SLIDE_MARKER: Final = r"<!-- ?(?i:slide number): (\d{1,9}) ?-->"
_PAGE_NUMBER: Final = r"(\d{1,9})(?: of \d{1,9})?"
# Each form, and how far the next page's number is from the one in its group, if it has one.
_FORMS: Final = (
    (r"<!-- ?(?i:page[ _-]?break) ?-->|<--- Page Split --->|\f", None),
    (r"\{(\d{1,9})\}-{3,}", 1),
    (r"--- end of page=(\d{1,9}) ---", 2),
    (r"--- end of page\.page_number=(\d{1,9}) ---", 1),
    (rf"<!-- ?(?i:page:? {_PAGE_NUMBER}) ?-->", 0),
    (SLIDE_MARKER, 0),
    (rf"#{{1,6}} (?:\*\*)?(?:Page|PAGE) {_PAGE_NUMBER}(?:\*\*)?", 0),
)
USUAL_MARKERS: Final = re.compile("|".join([form for form, _ in _FORMS]))
_TO_NEXT_PAGE: Final = (0, *[step for _, step in _FORMS if step is not None])  # by group


def read_page_marker(
    pattern: re.Pattern[str], line: str, start: int, in_code: bool = False
) -> PageBreak | None:
    if not (found := pattern.fullmatch(line) or pattern.fullmatch(line.strip(" \t"))):
        return None
    if is_page_heading(pattern, found[0]) and (in_code or line[0] != "#"):
        return None  # it is a comment
    if pattern == USUAL_MARKERS:
        group = found.lastindex
        page = int(found[group]) + _TO_NEXT_PAGE[group] if group else None
    else:
        number = ((pattern.groups and found[1]) or "").strip()
        page = int(number) if number.isdecimal() else None
    return PageBreak(start, start + len(line), page)


def is_page_heading(pattern: re.Pattern[str], marker: str) -> bool:
    return marker.startswith("#") and pattern == USUAL_MARKERS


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
