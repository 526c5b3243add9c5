"""Lines, the stages that pass them on, and the tally of what those drop."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum
from typing import Final

from ..._text.source_map import Place

MAX_LINE: Final = 4096  # characters; a longer line goes on in parts, which no rule drops
FURNITURE: Final = "running headers, footers and page numbers"
CONTENTS: Final = "contents and indexes"

_MARKUP: Final = re.compile(r"[<*_`#|](?:(?<!<)[*_`#|]*|/?[A-Za-z][^<>]{0,200}>)")


class Role(Enum):
    BODY = "body"
    PAGE_NUMBER = "page number"  # or a line that carries one
    REPEATED = "repeated"  # a running header or footer
    FIRST_COPY = "first copy"  # of such a line, which is kept


class Line:
    def __init__(self, text: str, start: int, number: int, lead: int = 0) -> None:
        self.text = text  # with its line end, unless it is a part or the last
        self.start, self.end = start, start + len(text)
        self.number = number
        self.lead = lead  # empty lines before it, which so cost no time of their own
        self.bare = text.strip()
        self.is_marker = False  # of a page
        self.next_page: int | None = None  # if a marker states it
        self.closed_page: int | None = None  # the one before it, likewise
        self.is_code = False
        self.is_fixed = False  # it is code, or a part of a long line
        self.role = Role.BODY
        self.place: Place | None = None  # of all that was reordered with it

    def above(self) -> Line:
        """Its lead."""
        lead = Line("\n" * self.lead, self.start - self.lead, self.number - self.lead)
        lead.place = self.place
        return lead

    def place_of(self, start: int, end: int) -> Place:
        return self.place or (self.start + start, self.start + end, self.number, self.number)

    @property
    def words(self) -> str:
        """Without emphasis, tags, hashes and borders."""
        return " ".join(_MARKUP.sub(" ", self.bare).split())

    @property
    def hashes(self) -> int:
        return len(self.bare) - len(self.bare.lstrip("#")) if "# " in self.bare[:7] else 0


Drop = Callable[[Line, str], None]  # is told of each line that is dropped, and of its kind


class LineStage:
    """Takes lines in order, and hands its own to the next stage."""

    def add(self, line: Line) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        raise NotImplementedError
