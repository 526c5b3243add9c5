"""Keeps the first copy of each running line, as a paragraph that parts no sentence or table.

The copy stays in its place if a new block starts below it. Otherwise it is owed, and is written
at the next place where one does.
"""

from __future__ import annotations

import re
from typing import Final

from ..._parse.pages import opens_slide
from ..._text.source_map import Place
from .lines import Line, LineStage, Role

_MAX_WAITING: Final = 32  # blank lines, page markers and copies, before the next line of text
_MAX_OWED: Final = 32  # copies; more are written wherever they come
_FINISHED: Final = re.compile(r"[.!?。！？][\"'”’)*_]{0,3}\Z")
_TITLE_MARKUP: Final = re.compile(r"\A#+ +|\*\*|\A__|__\Z")  # or it would start a section


class FirstCopies(LineStage):
    def __init__(self, next_stage: LineStage, own_places: bool) -> None:
        self._next, self._own_places = next_stage, own_places
        self._last: Line | None = None  # with text, that was handed on
        self._waiting: list[Line] = []  # since then, while a copy has no place
        self._owed: list[tuple[str, Place]] = []

    def add(self, line: Line) -> None:
        is_text = bool(line.bare) and not line.is_marker and line.role is Role.BODY
        if line.is_marker and opens_slide(line.bare) and not line.is_code:
            self._release(has_room=True)  # a copy stays on its slide
        elif self._waiting or self._owed or line.role is Role.FIRST_COPY:
            if not is_text and len(self._waiting) < _MAX_WAITING:
                self._waiting.append(line)
                return
            self._release(len(self._owed) >= _MAX_OWED or (is_text and self._starts_block(line)))
        if line.role is Role.FIRST_COPY:
            self._waiting.append(line)
            return
        if is_text:
            self._last = line
        self._next.add(line)

    def finish(self) -> None:
        self._release(has_room=True)
        self._next.finish()

    def _starts_block(self, line: Line) -> bool:
        last = self._last
        if last is None:
            return True
        if last.is_fixed and line.is_fixed:
            return False
        if last.hashes or line.hashes:
            return not line.text.startswith((" ", "\t"))
        is_apart = bool(self._waiting or line.lead)
        may_go_on = line.bare[0].islower() or line.bare[0] in "|<" or line.text[0] in " \t"
        return is_apart and not may_go_on and _FINISHED.search(last.bare[-4:]) is not None

    def _release(self, has_room: bool) -> None:
        if has_room and self._last:
            # Places must stay in order, so it stands for the end of the line above.
            end = len(self._last.text.rstrip())
            for text, place in self._owed:
                self._write(text, place if self._own_places else self._last.place_of(end - 1, end))
            self._owed = []
        for line in self._waiting:
            if line.role is not Role.FIRST_COPY:
                self._next.add(line)
                continue
            text, start = _TITLE_MARKUP.sub("", line.bare), line.text.index(line.bare)
            place = line.place_of(start, start + len(line.bare))
            if has_room or not self._last:
                self._write(text, place)
            else:
                self._owed.append((text, place))
                if line.lead:
                    self._next.add(line.above())
        self._waiting = []

    def _write(self, text: str, place: Place) -> None:
        for written in ("\n", "\n", text + "\n", "\n"):
            line = Line(written, 0, 0)
            line.place = place
            self._next.add(line)
