"""The document as cutters know it: text by position, its blocks, and the way back to the source."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import Final, NamedTuple

from .._text.buffer import Buffer
from .._text.source_map import Place, SourceMap
from .blocks import PARAGRAPH, TABLE, Outline
from .pages import Pages

# Beyond these two, a later part repeats no header, or names no speaker.
MAX_ROW: Final = 65536  # characters; so far back, a part of a row can look for its first cell
MAX_TURN: Final = 16384  # characters; so far back, a part of a turn can look for its speaker


class TopicChange(NamedTuple):
    position: int  # of the sentence that follows
    score: float
    is_clear: bool


class Document:
    """Positions count the rewritten text. `maps` are those of its rewriters, last first."""

    def __init__(self, maps: Sequence[SourceMap]) -> None:
        self.buffer = Buffer()
        self.outline = Outline()  # one endless paragraph, unless a scanner fills it
        self.pages: Pages | None = None  # where markers end no chunk
        self.topic_changes: list[TopicChange] = []
        self._maps = maps

    def locate(self, start: int, end: int) -> Place:
        place = (start, end, *self.buffer.lines_of(start, end))
        for source_map in self._maps:
            if source_map.is_needed:
                place = source_map.restore(place)
        return place

    def needed_from(self, position: int) -> int:
        """How far back a cutter at this position may look."""
        block = self.outline.at(position)
        reach = MAX_ROW if block.kind is TABLE else 0
        if block.kind is PARAGRAPH and self.outline.has_turns:
            reach = 2 * MAX_TURN  # to the label, and from there to the start of the line above
        return max(block.start, position - reach) - 1

    def release(self, position: int) -> None:
        """Nothing before this position will be asked for again."""
        self.buffer.release(position)
        self.outline.release(position)
        del self.topic_changes[: bisect_left(self.topic_changes, (position,))]
        if self.pages:
            self.pages.release(position)
        for source_map in self._maps:
            position = source_map.release(position)
