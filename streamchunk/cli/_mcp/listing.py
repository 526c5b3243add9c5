"""The tool `outline`: the documents, or the headings of one, a page at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TypeVar

from ... import Chunk
from ..._parse.outline import OutlineEntry
from .._index import CommandIndex
from .._terminal import counted
from .headings import headings_of
from .limits import MAX_RESULT, MAX_TITLE, clipped, most_that_fit
from .names import as_arguments, hint, paragraphs, short, staleness

_MAX_LINES = MAX_RESULT // len("'a'\n")  # no page can hold more
_MAX_FRONT_MATTER = 2_000  # bytes

Item = TypeVar("Item")


def list_documents(index: CommandIndex, room: int, skip: int) -> str:
    doc_ids = index.doc_ids()
    head = f"{counted(len(doc_ids), 'document')}, each by its doc_id:"
    return _page(head, doc_ids, lambda doc_id: repr(short(doc_id)), None, room, skip)


def list_headings(index: CommandIndex, room: int, doc_id: str, skip: int) -> str:
    with index.reading(doc_id) as document:
        headings = [each for each in headings_of(document) if each.title or each.anchor]
        first = next(document.chunks(), None)
    head = f"{short(doc_id)!r} has {counted(len(headings), 'heading')}."
    head = paragraphs(*staleness(index.stale_among([doc_id])), _front_matter(first), head)
    return _page(head, headings, _heading_line, doc_id, room, skip)


def _front_matter(chunk: Chunk | None) -> str:
    """So that an agent learns what `where` can ask for."""
    facts = {k: v for k, v in chunk.metadata.items() if k != "source"} if chunk else {}
    text = json.dumps(facts, ensure_ascii=False)
    return f"Front matter: {clipped(text, _MAX_FRONT_MATTER)}" if facts else ""


def _heading_line(heading: OutlineEntry) -> str:
    place = f"{as_arguments(anchor=heading.anchor)} line {heading.line}".lstrip()
    return f"{'#' * heading.level} {clipped(heading.title, MAX_TITLE)}  ({place})"


def _page(
    head: str,
    items: Sequence[Item],
    line_of: Callable[[Item], str],
    doc_id: str | None,
    room: int,
    skip: int,
) -> str:
    lines = [line_of(item) for item in items[skip : skip + _MAX_LINES]]

    def page(shown: int) -> str:
        more = hint(doc_id=doc_id, skip=skip + shown) if skip + shown < len(items) else ""
        return paragraphs(head, "\n".join(lines[:shown]), more)

    return page(most_that_fit(len(lines), page, room))
