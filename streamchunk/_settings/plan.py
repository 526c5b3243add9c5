"""A strategy, as settings of the shared stages."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from .._parse.anchors import Slug
from .._parse.pages import USUAL_MARKERS
from .._size import Measure

Prefix = bool | Callable[[tuple[str, ...]], object]  # a string, which is checked
Embed = Callable[[list[str]], object]


class Cutting(Enum):
    WORDS = auto()  # a sliding window that ends between words
    STRIPPED = auto()  # the same, over plain words
    ANYWHERE = auto()  # a sliding window that is not trimmed
    BLOCKS = auto()  # the packer, over Markdown's structure
    SENTENCES = auto()  # the packer, with a sentence end as good as a block's
    SEPARATORS = auto()  # the packer, over literal separators


class Plan(NamedTuple):
    cutting: Cutting
    measure: Measure
    size: int
    overlap: int = 0
    keywords: int = 0

    markdown: bool = False
    heading_level: int = 6
    prefix: Prefix = False
    slug: Slug = "github"
    page_marker: re.Pattern[str] | None = None
    cleans: bool = False
    infers_headings: bool = False
    repairs: bool = False
    # What `repair` turns on for a document in which it finds a page marker.
    infers_if_paged: bool = False
    numbers_if_paged: bool = False
    links: bool = False
    is_stable: bool = False  # the text chooses among equally good boundaries

    separators: tuple[str, ...] = ()
    delimiters: tuple[str, ...] = ()
    one_block: bool = False  # a chunk never holds two top-level blocks
    parent_size: int = 0
    embed: Embed | None = None  # with it, changes of topic outrank the blocks' boundaries

    min_size: int = 0
    # If set, any small chunk merges with a neighbour up to this size, not only a whole section.
    merge_size: int = 0

    def for_document(self, is_paged: bool) -> Plan:
        """With what `repair` turns on or leaves off, once that is known."""
        return self._replace(
            infers_headings=self.infers_headings or (is_paged and self.infers_if_paged),
            page_marker=USUAL_MARKERS if is_paged and self.numbers_if_paged else self.page_marker,
            infers_if_paged=False,
            numbers_if_paged=False,
        )
