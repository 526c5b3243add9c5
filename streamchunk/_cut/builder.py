"""The last stage: numbers the cuts, finds their place in the source, and makes chunks of them."""

from __future__ import annotations

from typing import Any

from .._chunk import Chunk, Origin
from .._markdown.document import Document
from .._settings.plan import Plan
from .._size.words import Words
from .cut import Cut, Stage
from .links import Links


class Builder(Stage):
    def __init__(
        self,
        plan: Plan,
        document: Document,
        origin: Origin,
        chunks: list[Chunk],
        links: Links | None,
    ) -> None:
        self._links = links
        self._plan = plan
        self._document = document
        self._origin = origin
        self._chunks = chunks
        self.index = 0
        self._parent_id: str | None = None
        self._counts_now = not isinstance(plan.measure, Words)  # a chunk counts its own words

    def add(self, cut: Cut) -> None:
        size = self._count(cut) if self._counts_now and cut.size is None else cut.size
        pages = self._document.pages
        page = pages.at(cut.start) if pages and not cut.place else cut.page
        values: Any = (
            self.index,
            cut.text or cut.head + cut.body + cut.tail,
            cut.body,
            cut.section.titles,
            cut.section.anchor,
            cut.place or self._document.locate(cut.start, cut.end),
            cut.kind,
            self._parent_id if cut.is_child else None,
            page,
            self._extract_keywords(cut) if self._plan.keywords else (),
        )
        if pages:
            values += (page if cut.place else pages.at(cut.end - 1),)
        if self._links:
            values = (*values[:10], values[10] if pages else None, self._links.of(cut))
        self._chunks.append(chunk := Chunk(self._origin, values, size, cut.prefix_length))
        self.index += 1
        if cut.kind == "parent":
            self._parent_id = chunk.id

    def flush(self) -> None:
        pass

    def needed_from(self, position: int) -> int:
        return position

    def _count(self, cut: Cut) -> int:
        # One word is more than one approximate token, but cannot be cut.
        limit = self._plan.parent_size if cut.kind == "parent" else self._plan.size
        return min(self._plan.measure.count(cut.body), limit)

    def _extract_keywords(self, cut: Cut) -> tuple[str, ...]:
        from .._text.keywords import extract_keywords

        return extract_keywords(cut.body, cut.section.titles, self._plan.keywords)
