"""A document's headings, and the chunks that lie under one of them."""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ... import Chunk, OptionError
from ..._errors import describe
from ..._parse.anchors import Anchors
from ..._parse.outline import OutlineEntry
from .._index import Document
from .names import in_full, short

_NAMED_ANCHORS = 15  # in an error; of the longest kind, so many still fit a result


class _Extent(NamedTuple):
    """Of a section with its subsections, in the source."""

    start: int
    end: int


def headings_of(document: Document) -> list[OutlineEntry]:
    return document.outline() or _from_chunks(_own_chunks(document))


def chunks_under(document: Document, anchor: str | None) -> Iterator[Chunk]:
    """With no anchor, all of them."""
    if not anchor:
        return _own_chunks(document)
    headings = headings_of(document)
    extents = _extents(headings, _known_anchor(headings, anchor))

    def is_within(chunk: Chunk) -> bool:
        """`min_size` may have merged the section into a chunk that starts above it."""
        place = bisect_right(extents, chunk.start, key=lambda extent: extent.end)
        return place < len(extents) and extents[place].start < max(chunk.end, chunk.start + 1)

    return filter(is_within, _own_chunks(document))


def _own_chunks(document: Document) -> Iterator[Chunk]:
    """A parent only repeats its children."""
    return (chunk for chunk in document.chunks() if chunk.kind != "parent")


def _known_anchor(headings: list[OutlineEntry], asked: str) -> str:
    """An agent may also give a title, or guess an anchor from one."""
    anchors = dict.fromkeys(each.anchor for each in headings if each.anchor)
    for spelling in (asked, asked.removeprefix("#")):
        if (anchor := in_full(spelling, anchors)) in anchors:
            return anchor
    letters = _letters(asked)
    for each in headings:
        if each.anchor and letters and letters in (_letters(each.anchor), _letters(each.title)):
            return each.anchor
    known = ", ".join(map(short, islice(anchors, _NAMED_ANCHORS))) or "none"
    more = ", and more that `outline` lists" if len(anchors) > _NAMED_ANCHORS else ""
    raise OptionError(f"the document has no anchor {describe(asked)}; it has: {known}{more}")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _extents(headings: list[OutlineEntry], anchor: str) -> list[_Extent]:
    """In order. There are several where an author gave one id twice."""
    extents: list[_Extent] = []
    opened: OutlineEntry | None = None
    for each in headings:
        if opened and each.level <= opened.level:
            # Two headings have one start where the cleaner wrote both for one span of the source.
            extents.append(_Extent(opened.start, max(each.start, opened.start + 1)))
            opened = None
        if not opened and each.anchor == anchor:
            opened = each
    if opened:
        extents.append(_Extent(opened.start, sys.maxsize))
    return extents


def _from_chunks(chunks: Iterable[Chunk]) -> list[OutlineEntry]:
    """For a document with no stored outline. Each heading stands where its first chunk does."""
    headings: list[OutlineEntry] = []
    only_above: list[int] = []  # the places of those that no chunk has as its innermost
    path: list[OutlineEntry] = []
    for chunk in chunks:
        shared = 0
        for known, title in zip(path, chunk.headings, strict=False):
            if known.title != title:
                break
            shared += 1
        if shared == len(chunk.headings) > 0 and path[shared - 1].anchor != chunk.anchor:
            shared -= 1  # another heading with the same title
        del path[shared:]
        for level, title in enumerate(chunk.headings[shared:], shared + 1):
            is_innermost = level == len(chunk.headings)
            if not is_innermost:
                only_above.append(len(headings))
            anchor = chunk.anchor if is_innermost else None
            path.append(OutlineEntry(level, title, anchor, chunk.start, chunk.start_line))
            headings.append(path[-1])

    # No chunk tells their anchors, so they get those that GitHub would give them.
    anchors = Anchors("github")
    for each in headings:
        if each.anchor:
            anchors.reserve(each.anchor)
    for place in only_above:
        headings[place] = headings[place]._replace(anchor=anchors.make("", headings[place].title))
    return headings
