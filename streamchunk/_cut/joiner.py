"""`min_size`: joins a small cut to a neighbour, under the headings that they have in common."""

from __future__ import annotations

from copy import copy

from .._markdown.blocks import NEVER
from .._markdown.headings import Section
from .._plan import Plan
from .._text.breaks import MAX_BLANKS
from .._text.tape import Tape
from .cut import Cut
from .frames import Framer


class Joiner:
    """Holds at most two cuts: a small one that is looking for a neighbour, and the one before."""

    def __init__(self, plan: Plan, tape: Tape) -> None:
        self._tape = tape
        self._measure = plan.measure
        self._min_size = plan.min_size
        self._size = plan.join_size or plan.size
        self._whole_sections_only = not plan.join_size
        self._framer = Framer(plan.measure, self._size, plan.prefix)
        self._held: list[Cut] = []
        self._lacking = 0  # how far the last of them is below `min_size`

    def needed_from(self, position: int) -> int:
        return min([position, *(_opening(cut, 1) for cut in self._held)])

    def stays_small(self, text: str) -> bool:
        """Whether all that could be joined up to the end of `text` would make one small cut."""
        if not self._held or 2 * self._min_size > self._size:  # a prefix may take the other half
            return False
        tape, held, measure = self._tape, self._held[-1], self._measure
        if self._lacking > 0:
            lacking, start = self._lacking, _opening(held, 1)
            titles = tape.slice(start, held.start)
        elif held.last:  # so the next cut does not overlap it
            lacking, start, titles = self._min_size, held.end, ""
        else:
            return False
        if tape.end + len(text) - start > MAX_BLANKS:  # then a gap may come between
            return False
        added = titles + tape.slice(held.end, tape.end) + text
        return measure.ceiling(added) < lacking or measure.bound("", added, lacking - 1) < lacking

    def add(self, cut: Cut) -> list[Cut]:
        if self._whole_sections_only and not (cut.first and cut.last):
            return [*self.flush(), cut]
        held = self._held
        if self._lacking > 0:
            # The neighbour with more headings in common is tried first.
            small = held[-1]
            if len(held) == 2 and len(_common(held[0], small)) > len(_common(small, cut)):
                self._join_held()
            if held[-1] is small and (joined := self._join(small, cut)):
                held.pop()
                cut = joined
            else:
                self._join_held()
        self._lacking = self._min_size - self._measure.count(cut.body)
        keep = 1 if self._lacking > 0 else 0
        released = held[: max(0, len(held) - keep)]
        self._held = [*held[len(released) :], cut]
        return released

    def flush(self) -> list[Cut]:
        self._join_held()
        released, self._held, self._lacking = self._held, [], 0
        return released

    def _join_held(self) -> None:
        if len(self._held) == 2 and (joined := self._join(*self._held)):
            self._held[:] = [joined]

    def _join(self, first: Cut, second: Cut) -> Cut | None:
        path = _common(first, second)
        loses_titles = first.first and first.section.titles != path[-1].titles
        if loses_titles and first.section.opening == NEVER:
            return None  # a break keeps its heading's line out of the body, so it needs the prefix
        start = _opening(first, len(path))
        section = copy(path[-1])
        section.opening = first.section.opening
        frame = self._framer.frame(section.titles, first.opener, second.tail)
        end = max(second.end, second.section.end)  # a heading's own chunk may be shortened
        joined = Cut(section, start, end, self._tape.slice(start, end), frame)
        hard = self._measure.hard
        size = self._measure.count(joined.head + joined.body + joined.tail if hard else joined.body)
        if size > self._size:
            return None
        joined.size = size
        joined.first, joined.last, joined.page = first.first, second.last, first.page
        joined.parts = (first.parts or (first,)) + (second.parts or (second,))
        if first.section is second.section and first.kind == second.kind:
            joined.kind = first.kind
        return joined


def _common(first: Cut, second: Cut) -> list[Section]:
    pairs = zip(first.section.path(), second.section.path(), strict=False)
    return [a for a, b in pairs if (a.start, a.level) == (b.start, b.level)]


def _opening(cut: Cut, shared: int) -> int:
    """Where a cut begins once it has lost all but `shared` sections of its path."""
    section = cut.section
    for lost in section.path()[shared:] if cut.first else ():
        if section.opening <= lost.start < cut.start:
            return lost.start
    return cut.start
