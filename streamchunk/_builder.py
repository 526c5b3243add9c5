"""Cuts to chunks: numbers them, and finds their place in the source."""

from __future__ import annotations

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

    def build(self, cut: Cut, kind: str, parent_id: str | None = None) -> Chunk:
        plan, section, size = self._plan, cut.section, cut.size
        if size is None and self._counts_now:
            # One word is more than one approximate token, but cannot be cut.
            size = min(
                plan.measure.count(cut.body), plan.parent_size if kind == "parent" else plan.size
            )
        keywords: tuple[str, ...] = ()
        if self._keywords:
            from ._keywords import extract_keywords

            keywords = extract_keywords(cut.body, section.titles, self._keywords)
        self._index += 1
        values = (
            self._index - 1,
            cut.text or cut.head + cut.body + cut.tail,
            cut.body,
            section.titles,
            section.anchor,
            cut.place or self.locate(cut.start, cut.end),
            kind,
            parent_id,
            cut.page,
            keywords,
        )
        return Chunk(self._origin, values, size)
