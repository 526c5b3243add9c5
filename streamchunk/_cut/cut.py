"""A cut is a chunk that still lacks its index and its place in the source. Stages pass it on."""

from __future__ import annotations

from abc import ABC, abstractmethod

from .._parse.blocks import NEVER
from .._parse.headings import Section
from .._text.source_map import Place
from .frame import NO_FRAME, Frame


class Cut:
    """Its text is `head + body + tail`. Positions are in the rewritten document."""

    text = ""  # a heading's chunk has a text of its own
    size: int | None = None  # the builder counts it if no earlier stage has
    kind = "text"
    page: int | None = None
    first = False  # of its section
    last = False
    section_end = -1  # if it is the last
    # Where the heading lines begin that lead up to a first cut; NEVER if a gap is in between.
    headings_start = NEVER
    is_child = False
    place: Place | None = None  # kept if the buffer has had to let go of the cut
    parts: tuple[Cut, ...] = ()  # the cuts that were merged into this one

    def __init__(
        self, section: Section, start: int, end: int, body: str, frame: Frame = NO_FRAME
    ) -> None:
        self.section = section
        self.start = start
        self.end = end
        self.body = body
        self.head, self.opener, self.tail, self.prefix_length = frame


class CutStage(ABC):
    """Takes cuts in order, and hands its own to the next stage."""

    @abstractmethod
    def add(self, cut: Cut) -> None: ...

    @abstractmethod
    def flush(self) -> None:
        """Hand on all that is held: nothing is merged across this point."""

    @abstractmethod
    def needed_from(self, position: int) -> int:
        """`position`, or the earlier one from which this or a later stage still needs the text."""
