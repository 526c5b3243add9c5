"""Gives a form feed that marks a page a line of its own. Line numbers stay those of the source."""

from __future__ import annotations

import re
from typing import Any, Final

from .rewriter import Rewriter

_MAX_MARKER: Final = 1024  # characters


class FormFeeds(Rewriter):
    def __init__(self, page_marker: re.Pattern[str]) -> None:
        super().__init__()
        self._page_marker = page_marker
        self._length = 0  # of the output so far
        self._at_line_start = True
        self._held = ""

    def feed(self, text: str, final: bool) -> str:
        text, self._held = self._held + text, ""
        parts, position = [], 0
        while (index := text.find("\f", position)) >= 0:
            parts.append(self._pass(text[position:index]))
            end = text.find("\n", index, index + _MAX_MARKER + 1)
            if end < 0 and len(text) - index <= _MAX_MARKER:
                if not final:
                    self._held = text[index:]
                    return "".join(parts)
                end = len(text)
            is_marker = end >= 0 and self._page_marker.fullmatch(text[index:end])
            position = end if is_marker and self._at_line_start else index + 1
            parts += self._end_line(), self._pass(text[index:position])
            if position != end:
                parts.append(self._end_line())
        return "".join(parts) + self._pass(text[position:])

    def _pass(self, text: str) -> str:
        if text:
            self._length += len(text)
            self._at_line_start = text[-1] == "\n"
        return text

    def _end_line(self) -> str:
        if self._at_line_start:
            return ""
        self.map.omit(self._length + 1, -1, -1)
        return self._pass("\n")

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        return True
