"""The cleaned text, and for each part of it the source that it stands for."""

from __future__ import annotations

from typing import Final

from .._text.rewriter import Place, SourceMap
from .source import Source

_TAIL: Final = 12


class Writer:
    def __init__(self, source: Source, source_map: SourceMap) -> None:
        self.length = 0
        self.tail = "\n"  # the last few characters
        self._source = source
        self._map = source_map
        self._parts: list[str] = []
        self._line = 1
        self._follows = 0  # the source position at which a copy needs no new entry in the map

    @property
    def last(self) -> str:
        return self.tail[-1]

    def copy(self, start: int, end: int) -> None:
        source = self._source
        if (position := source.base + start) != self._follows:
            self._map.shift(self.length, position - self.length, source.line_at(start) - self._line)
        self.add(source.text[start:end])
        self._follows = position + end - start
        source.used_until = max(source.used_until, self._follows)

    def put(self, text: str, place: Place) -> None:
        self._map.replace(self.length, place)
        self.add(text)

    def add(self, text: str) -> None:
        """By itself, only for blanks, at which no chunk starts or ends."""
        if text:
            self._parts.append(text)
            self.length += len(text)
            self.tail = text[-_TAIL:] if len(text) >= _TAIL else (self.tail + text)[-_TAIL:]
            self._line += text.count("\n")
            self._follows = -1

    def take(self) -> str:
        text = "".join(self._parts)
        self._parts.clear()
        return text
