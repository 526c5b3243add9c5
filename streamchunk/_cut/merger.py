"""`min_size`: merges a small cut with a neighbour, under the headings that they have in common."""

from __future__ import annotations

from .._parse.blocks import NEVER
from .._parse.document import Document
from .._parse.headings import Section
from .._settings.plan import Plan
from .cut import Cut, CutStage
from .frame import FrameFitter


class Merger(CutStage):
    """Holds at most two cuts: a small one that is looking for a neighbour, and the one before."""

    def __init__(self, plan: Plan, document: Document, next_stage: CutStage) -> None:
        self._buffer = document.buffer
        self._next = next_stage
        self._measure = plan.measure
        self._min_size = plan.min_size
        self._size = plan.merge_size or plan.size
        self._whole_sections_only = not plan.merge_size
        self._frames = FrameFitter(plan.measure, self._size, plan.prefix)
        self._held: list[Cut] = []
        self._last_is_small = False

    def add(self, cut: Cut) -> None:
        if self._whole_sections_only and not (cut.first and cut.last):
            self.flush()
            self._next.add(cut)
            return
        held = self._held
        if self._last_is_small:
            # The neighbour with more headings in common is tried first.
            small = held[-1]
            if len(held) == 2 and len(_common(held[0], small)) > len(_common(small, cut)):
                self._merge_held()
            if held[-1] is small and (merged := self._merge(small, cut)):
                held.pop()
                cut = merged
            else:
                self._merge_held()
        self._last_is_small = self._measure.count(cut.body) < self._min_size
        while len(held) > self._last_is_small:
            self._next.add(held.pop(0))
        held.append(cut)

    def flush(self) -> None:
        self._merge_held()
        self._last_is_small = False
        while self._held:
            self._next.add(self._held.pop(0))

    def needed_from(self, position: int) -> int:
        return min([position, *(_start_under(cut, 1) for cut in self._held)])

    def _merge_held(self) -> None:
        if len(self._held) == 2 and (merged := self._merge(*self._held)):
            self._held[:] = [merged]

    def _merge(self, first: Cut, second: Cut) -> Cut | None:
        path = _common(first, second)
        section = path[-1]
        loses_titles = first.first and first.section.titles != section.titles
        if loses_titles and first.headings_start == NEVER:
            return None  # a break keeps its heading's line out of the body, so it needs the prefix
        start = _start_under(first, len(path))
        end = max(second.end, second.section.end)  # a heading's own chunk may be shortened
        frame = self._frames.fit(section.titles, first.opener, second.tail)
        cut = Cut(section, start, end, self._buffer.slice(start, end), frame)
        hard = self._measure.hard
        cut.size = self._measure.count(cut.head + cut.body + cut.tail if hard else cut.body)
        if cut.size > self._size:
            return None
        cut.first, cut.last, cut.headings_start = first.first, second.last, first.headings_start
        cut.page, cut.is_child, cut.section_end = first.page, first.is_child, second.section_end
        cut.parts = (first.parts or (first,)) + (second.parts or (second,))
        if len(cut.parts) == 2 and first.section is second.section and first.kind == second.kind:
            cut.kind = first.kind
        return cut


def _common(first: Cut, second: Cut) -> list[Section]:
    pairs = zip(first.section.path(), second.section.path(), strict=False)
    return [a for a, b in pairs if a is b]


def _start_under(cut: Cut, shared: int) -> int:
    """Where a cut begins once it has lost all but `shared` sections of its path."""
    for lost in cut.section.path()[shared:]:
        if cut.headings_start <= lost.start < cut.start:
            return lost.start
    return cut.start
