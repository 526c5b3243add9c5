"""What the cleaner knows and tidy Markdown cannot say. Positions are in the cleaned text."""

from typing import Final, NamedTuple

from ..._chunk import Link
from ..._text.breaks import Anchor, Gap, Heading, PageBreak, Resume

TOO_DEEP: Final = 99  # the level of a heading that starts no section


class Scope(NamedTuple):
    """From here on, so many labelled containers are open."""

    start: int
    depth: int
    is_label: bool  # the line here is the label of one more


class Formula(NamedTuple):
    start: int
    end: int
    fence: str  # what closes and reopens its parts, if anything can


class LinkMark(NamedTuple):
    start: int  # of its text
    end: int
    link: Link


Mark = Heading | PageBreak | Resume | Gap | Anchor | Scope | Formula | LinkMark
