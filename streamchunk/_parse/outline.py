"""A document's headings, which its chunks cannot tell: some headings start no chunk."""

from __future__ import annotations

from typing import NamedTuple


class OutlineEntry(NamedTuple):
    """A heading that starts a section. `start` and `line` are in the source, as a chunk's are."""

    level: int
    title: str  # may be empty
    anchor: str | None  # as the chunks of its section have it
    start: int
    line: int
