"""A cut: a chunk that still lacks its index and its place in the source."""

from __future__ import annotations

from .._chunk import Place
from .._markdown.headings import Section


class Cut:
    """Its text is `head + body + tail`. Positions are in the normalised document."""

    head = ""  # the prefix, then `opener`
    opener = ""  # a repeated table header or opening fence
    tail = ""  # a closing fence
    text: str | None = None  # a heading's chunk has a text of its own
    size: int | None = None  # known if the limit is hard
    kind = "text"
    page: int | None = None
    first = False  # of its section
    last = False
    place: Place | None = None  # kept if the tape has had to let go of the cut
    parts: tuple[Cut, ...] = ()  # the cuts that were joined into this one

    def __init__(self, section: Section, start: int, end: int, body: str) -> None:
        self.section = section
        self.start = start
        self.end = end
        self.body = body
