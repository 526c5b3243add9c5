"""The last stage: numbers the cuts, finds their place in the source, and makes chunks of them."""

from __future__ import annotations

from .._chunk import Chunk, Origin
from .._parse.document import Document
from .._settings.plan import Plan
from .cut import Cut, CutStage
from .links import Links


class Builder(CutStage):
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

    def add(self, cut: Cut) -> None:
        start, end, start_line, end_line = cut.place or self._document.locate(cut.start, cut.end)
        page = end_page = cut.page
        if (pages := self._document.pages) and not cut.place:
            page, end_page = pages.at(cut.start), pages.at(cut.end - 1)
        fields = {
            "doc_id": self._origin.doc_id,
            "index": self.index,
            "text": cut.text or cut.head + cut.body + cut.tail,
            "body": cut.body,
            "prefix_length": cut.prefix_length,
            "headings": cut.section.titles,
            "anchor": cut.section.anchor,
            "kind": cut.kind,
            "size": self._count(cut) if cut.size is None else cut.size,
            "start": start,
            "end": end,
            "start_line": start_line,
            "end_line": end_line,
            "page": page,
            "end_page": end_page,
            "strategy": self._origin.strategy,
            "parent_id": self._parent_id if cut.is_child else None,
            "keywords": self._extract_keywords(cut) if self._plan.keywords else (),
            "links": self._links.of(cut) if self._links else (),
            "metadata": self._origin.metadata,
        }
        chunk = Chunk._of(fields)
        self._chunks.append(chunk)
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
