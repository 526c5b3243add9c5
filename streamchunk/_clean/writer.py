"""The cleaned text, and for each part of it the source that it stands for."""

from typing import Final

from .._text.rewriter import Place, SourceMap
from .source import Source

_TAIL: Final = 12


class Writer:
    def __init__(self, source: Source, source_map: SourceMap) -> None:
        self.length = 0
        self.last = "\n"  # character
        self._taken = "\n"  # the end of what is no longer in `_parts`
        self._source, self._map = source, source_map
        self._parts: list[str] = []
        self._line = 1
        self._follows = 0  # the source position at which a copy needs no new entry in the map

    @property
    def tail(self) -> str:
        """The last few characters."""
        return "".join([self._taken, *self._parts[-_TAIL:]])[-_TAIL:]

    def copy(self, start: int, end: int) -> None:
        source = self._source
        if (position := source.base + start) != self._follows:
            self._map.shift(self.length, position - self.length, source.line_at(start) - self._line)
        self.add(source.text[start:end])
        if source.notes is not None:
            source.keep(start, end)
        self._follows = follows = position + end - start
        if follows > source.used_until:
            source.used_until = follows

    def put(self, text: str, place: Place) -> None:
        self._map.replace(self.length, place)
        self.add(text)

    def add(self, text: str) -> None:
        """By itself, only for blanks, at which no chunk starts or ends."""
        if text:
            self._parts.append(text)
            self.length += len(text)
            self.last = text[-1]
            self._line += text.count("\n")
            self._follows = -1

    def take(self) -> str:
        text = "".join(self._parts)
        self._taken = (self._taken + text[-_TAIL:])[-_TAIL:]
        self._parts.clear()
        return text
