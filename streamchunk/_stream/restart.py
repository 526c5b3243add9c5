"""Restart points: headings at which every stage is at rest, so that reading can begin there."""

from __future__ import annotations

from typing import Any, NamedTuple

from .._parse.anchors import Anchors
from .._parse.headings import Section


class Point(NamedTuple):
    """All that the text before a heading has left behind. It is stored, so its meaning is fixed."""

    position: int  # of the heading, in code points of the source
    line: int
    page: int | None
    first_index: int  # of the next chunk
    above: Section  # the heading's parent
    title: str  # the caller's, if the first heading is yet to come
    changes: int  # that the anchors had seen
    states: dict[str, Any]  # what the rewriters add, as JSON values


class Restart(NamedTuple):
    """What a pipeline resumes from."""

    point: Point
    anchors: tuple[dict[str, int], dict[str, int]]


class Points:
    """Those that a pipeline has passed, oldest first."""

    def __init__(self) -> None:
        self.found: list[Point] = []
        self.anchors: Anchors | None = None
