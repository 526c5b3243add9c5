"""Cuts to chunks: numbers them, and finds their place in the source."""

from __future__ import annotations

from collections.abc import Sequence

from ._chunk import Chunk, Origin, Place
from ._cut.cut import Cut
from ._measure.words import Words
from ._plan import Plan
from ._text.normalizer import Normalizer
from ._text.tape import Tape


class Builder:
    def __init__(self, plan: Plan, origin: Origin, tape: Tape, normalizer: Normalizer) -> None:
        self._plan = plan
        self._keywords = plan.keywords
        self._origin = origin
        self._tape = tape
        self._normalizer = normalizer
        self._index = 0
        self._counts_now = not isinstance(plan.measure, Words)  # a chunk counts its own words

    def locate(self, start: int, end: int) -> Place:
        first_line, last_line = self._tape.lines_of(start, end)
        if self._normalizer.shifted:
            start, end = self._normalizer.source(start), self._normalizer.source(end)
        return start, end, first_line, last_line

    def build(self, cuts: Sequence[Cut], chunks: list[Chunk], parent_id: str | None = None) -> None:
        """Append a chunk for each cut, and after a parent those for its children."""
        for cut in cuts:
            size = self._count(cut) if self._counts_now and cut.size is None else cut.size
            values = (
                self._index,
                cut.text or cut.head + cut.body + cut.tail,
                cut.body,
                cut.section.titles,
                cut.section.anchor,
                cut.place or self.locate(cut.start, cut.end),
                cut.kind,
                parent_id,
                cut.page,
                self._extract_keywords(cut) if self._keywords else (),
            )
            chunks.append(Chunk(self._origin, values, size))
            self._index += 1
            if cut.children:
                self.build(cut.children, chunks, chunks[-1].id)

    def _count(self, cut: Cut) -> int:
        # One word is more than one approximate token, but cannot be cut.
        limit = self._plan.parent_size if cut.kind == "parent" else self._plan.size
        return min(self._plan.measure.count(cut.body), limit)

    def _extract_keywords(self, cut: Cut) -> tuple[str, ...]:
        from ._keywords import extract_keywords

        return extract_keywords(cut.body, cut.section.titles, self._keywords)
