"""The cleaned text, and for each part of it the source that it stands for."""

from typing import Final

from ..._chunk import Link
from ..._parse.blocks import NEVER
from ..._text.source_map import Place, SourceMap
from .marks import LinkMark
from .source import Source

_TAIL: Final = 12


class Writer:
    def __init__(self, source: Source, source_map: SourceMap) -> None:
        self.length = 0
        self.last = "\n"  # character
        self.is_joined = False  # to the next character, over lines that must not go with the last
        self._taken = "\n"  # the end of what is no longer in `_parts`
        self._source, self._map = source, source_map
        self.links: list[LinkMark] = []
        self._parts: list[str] = []
        self._line = 1
        self._follows = 0  # the source position at which a copy needs no new entry in the map

    @property
    def tail(self) -> str:
        """The last few characters."""
        return "".join([self._taken, *self._parts[-_TAIL:]])[-_TAIL:]

    def copy(self, start: int, end: int) -> None:
        source = self._source
        if self.is_joined and start < end:
            self.put(source.text[start], source.place(start, start + 1))
            source.keep(start, start + 1)
            start += 1
        if (position := source.base + start) != self._follows:
            self._map.shift(self.length, position - self.length, source.line_at(start) - self._line)
        if (notes := source.notes) is not None:
            source.keep(start, end)
            if notes.links:
                self._mark_links(notes.links, position, source.base + end, None)
        self.add(source.text[start:end])
        self._follows = follows = position + end - start
        if follows > source.used_until:
            source.used_until = follows

    def put(self, text: str, place: Place) -> None:
        self._map.replace(self.length, place)
        if (notes := self._source.notes) is not None and notes.links and text.strip("> \n"):
            self._mark_links(notes.links, place[0], place[1], text)
        self.add(text)

    def finish(self) -> None:
        if (notes := self._source.notes) is not None and notes.links:
            self._mark_links(notes.links, NEVER, NEVER, None)

    def _mark_links(self, links: dict[int, Link], start: int, end: int, new: str | None) -> None:
        """Those in the span of source that is about to be copied, or written as `new`."""
        offset = after = 0
        for position in sorted(links):
            if position >= end:
                break
            link = links[position]
            if new is None:
                offset = max(offset, position - start)
            elif (found := new.find(link.text, after)) >= 0 or (
                found := new.find(link.text, offset)
            ) >= 0:
                offset, after = found, found + len(link.text)
            del links[position]
            at = self.length + offset
            self.links.append(LinkMark(at, at + len(link.text), link))

    def add(self, text: str) -> None:
        """By itself, only for blanks, at which no chunk starts or ends."""
        if text:
            self._parts.append(text)
            self.length += len(text)
            self.last = text[-1]
            self._line += text.count("\n")
            self._follows, self.is_joined = -1, False

    def take(self) -> str:
        text = "".join(self._parts)
        self._taken = (self._taken + text[-_TAIL:])[-_TAIL:]
        self._parts.clear()
        return text
