"""The rewriter: lines → furniture → contents → first copies → footnotes → words."""

from __future__ import annotations

import re
from typing import Final

from ..._parse.fences import FenceTracker
from ..._parse.pages import USUAL_MARKERS, closed_page, is_page_heading, read_page_marker
from ..rewriter import Rewriter
from .contents import Contents
from .first_copies import FirstCopies
from .footnotes import Footnotes
from .furniture import Furniture
from .lines import MAX_LINE, Drop, Line, LineStage
from .vocabulary import Vocabulary
from .words import WordMender

_LINE: Final = re.compile(rf"(\n{{0,8}}+)([^\n]{{0,{MAX_LINE - 1}}}+\n|[^\n]{{0,{MAX_LINE}}})")
# Of a fence, or of one of the usual markers.
_USUAL_START: Final = re.compile(r"[ \t]*+(?:[<{\f`~>]|---|#+ \**P|(?:[-+*]|\d+[.)]) +[`~])")


class Repair(Rewriter):
    def __init__(
        self, page_marker: re.Pattern[str] | None, on_drop: Drop | None, own_places: bool
    ) -> None:
        super().__init__()
        self._on_drop = on_drop
        self._page_marker = page_marker
        self._vocabulary = Vocabulary()
        self._words = WordMender(self._vocabulary, self.map)
        self._first: LineStage
        if page_marker:
            copies = FirstCopies(Footnotes(self._words, own_places), own_places)
            self._first = Furniture(Contents(copies, self._drop))
        else:
            self._first = Contents(self._words, self._drop)
        self._is_usual = page_marker in (None, USUAL_MARKERS)
        self._rest = ""
        self._position, self._number = 0, 1
        self._fences = FenceTracker()
        self._is_in_line = self._has_marker = False

    def feed(self, text: str, final: bool) -> str:
        lines, self._rest = _LINE.findall(self._rest + text)[:-1], ""
        if lines and not final and not lines[-1][1].endswith("\n") and len(lines[-1][1]) < MAX_LINE:
            self._rest = "".join(lines.pop())
        for lead, each in lines:
            if blanks := len(lead):
                self._number, self._is_in_line = self._number + blanks, False
            line = Line(each, self._position + blanks, self._number, blanks)
            self._position = line.end
            is_text = self._is_usual and (line.bare[:1].isalpha() or not _USUAL_START.match(each))
            if not is_text or self._fences.marks or self._is_in_line or each[-1:] != "\n":
                self._classify(line)
            if not self._is_in_line:
                self._number += 1
            self._vocabulary.add(each)
            self._first.add(line)
        if final:
            self._first.finish()
        return self._words.take()

    def _classify(self, line: Line) -> None:
        text, is_ended = line.text, line.text.endswith("\n")
        is_part = self._is_in_line or (not is_ended and len(text) == MAX_LINE)
        self._is_in_line = not is_ended
        line.is_code = bool(self._fences.marks) if is_part else self._fences.is_code(line.bare)
        line.is_fixed = line.is_code or is_part
        if self._page_marker and not is_part and text != "\n":
            self._read_marker(line, self._page_marker)

    def _read_marker(self, line: Line, pattern: re.Pattern[str]) -> None:
        if not (marker := read_page_marker(pattern, line.text.rstrip("\n"), 0, line.is_code)):
            return
        if not is_page_heading(pattern, line.bare):
            self._has_marker = True
        elif self._has_marker:
            return  # the pages are marked in another way, so this is a printed number
        line.is_marker, line.bare = True, line.text.strip(" \t\n")
        line.next_page, line.closed_page = marker.page, closed_page(pattern, line.bare)

    def _drop(self, line: Line, kind: str) -> None:
        if self._on_drop:
            self._on_drop(line, kind)
