"""A cut: a chunk that still lacks its index and its place in the source."""

from __future__ import annotations

from collections.abc import Sequence

from .._chunk import Place
from .._markdown.headings import Section
from .frames import NO_FRAME, Frame


class Cut:
    """Its text is `head + body + tail`. Positions are in the normalised document."""

    __slots__ = (
        "body", "children", "end", "first", "head", "kind", "last", "opener", "page", "parts",
        "place", "section", "size", "start", "tail", "text",
    )  # fmt: skip

    def __init__(
        self, section: Section, start: int, end: int, body: str, frame: Frame = NO_FRAME
    ) -> None:
        self.section = section
        self.start = start
        self.end = end
        self.body = body
        self.head, self.opener, self.tail = frame
        self.text = ""  # a heading's chunk has a text of its own
        self.size: int | None = None  # known if the limit is hard
        self.kind = "text"
        self.page: int | None = None
        self.first = self.last = False  # of its section
        self.place: Place | None = None  # kept if the tape has had to let go of the cut
        self.parts: tuple[Cut, ...] = ()  # the cuts that were joined into this one
        self.children: Sequence[Cut] = ()  # of a parent
