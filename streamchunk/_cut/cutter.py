"""What the window and the packer share: the loop, the overlap and the limit.

A cutter works on one stretch at a time: text of one section, with no break inside. A subclass
only says where a chunk may end and where an overlap may begin. This class makes sure that every
chunk brings new text and fits, and retries a decision that had to wait for more text.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

from .._markdown.headings import Section
from .._plan import Plan
from .._text.tape import Starved, Tape, View
from .cut import Cut
from .frames import NO_FRAME, Framer

# How much goes around a body. When not one new character fits, the next lower is tried.
BARE, PREFIXED, FENCED, FULL = range(4)


class Cutter(ABC):
    _trims = True

    def __init__(self, plan: Plan, tape: Tape, section: Section, start: int) -> None:
        self._tape = tape
        self._measure = plan.measure
        self._size = plan.size
        self._overlap = plan.overlap
        self._framer = Framer(plan.measure, plan.size, plan.prefix)
        self.begin(section, start)

    def begin(self, section: Section, start: int) -> None:
        """Start a new stretch."""
        self._section = section
        self._ruler = self._measure.ruler(start, fine=not self._trims)
        self.needed_from = start  # the last cut's start, for the overlap
        self._done = start  # the last cut's end
        self._due = 0  # no decision can be made before the text reaches this position

    def cut(self, stop: int, closed: bool, ends_section: bool = True) -> list[Cut]:
        """The cuts that the text up to `stop` decides: all that are left, if it is `closed`."""
        if stop <= self._done or (stop < self._due and not closed):
            return []
        view = self._tape.view(self._done, stop, closed, self._trims)
        view.ends_section = closed and ends_section
        cuts = []
        try:
            while (fresh := self._fresh(view)) < view.end:
                cut = self._next(view, fresh)
                if self._trims or not view.text[fresh : cut.end - view.base].isspace():
                    cuts.append(cut)
                self.needed_from, self._done = cut.start, cut.end
                self._ruler.release(cut.start)
        except Starved as starved:
            self._due = view.base + view.end + starved.characters
        return cuts

    @abstractmethod
    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        """Where to end, in `(fresh, limit]`. None asks for less overlap."""

    @abstractmethod
    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        """Where in `[earliest, end)` the overlap with the cut from `start` to `end` begins."""

    def _repeats(self, view: View, start: int, end: int | None, dress: int) -> tuple[str, str]:
        """The opener and closer that the span needs to read on its own."""
        return "", ""

    def _with_indent(self, view: View, start: int) -> int:
        return start

    def _fresh(self, view: View) -> int:
        done = self._done - view.base
        return view.skip_blanks(done) if self._trims else done

    def _next(self, view: View, fresh: int) -> Cut:
        last_start, last_end = self.needed_from - view.base, self._done - view.base
        overlap = self._overlap if last_start < last_end else 0
        while overlap:
            earliest = self._ruler.back(view, last_start, last_end, overlap)
            # Never the whole of the last chunk, or this one would only repeat and extend it.
            earliest = max(earliest, view.skip_blanks(last_start) * self._trims + 1, last_start + 1)
            start = self._overlap_start(view, last_start, earliest, last_end)
            if start is None or start >= last_end:
                break
            if cut := self._fit(view, start, fresh, FULL):
                return cut
            overlap //= 2
        for dress in (FULL, FENCED, PREFIXED, BARE):
            start = self._with_indent(view, fresh) if dress >= FENCED else fresh
            if cut := self._fit(view, start, fresh, dress):
                return cut
        cut = self._make(view, fresh, fresh + 1, BARE)
        cut.size = self._measure.count(cut.body)
        return cut

    def _head(self, view: View, start: int, dress: int = FULL) -> str:
        if dress == BARE or not self._measure.hard:
            return ""
        opener, _ = self._repeats(view, start, None, dress)
        prefix, opener, _ = self._framer.frame(self._section.titles, opener)
        return prefix + opener

    def _fit(self, view: View, start: int, fresh: int, dress: int) -> Cut | None:
        """The cut from `start`, or None if it could hold nothing from `fresh` on."""
        measure, ruler = self._measure, self._ruler
        limit = ruler.reach(view, start, self._size, self._head(view, start, dress))
        while True:
            if limit == view.end:
                end: int | None = limit
            elif limit > fresh:
                end = self._choose(view, start, fresh, limit)
            else:  # `reach` may be an estimate, so try one character before giving up any dress
                end = fresh + 1 if measure.hard and start >= self._done - view.base else None
            if end is None:
                return None
            cut = self._make(view, start, end, dress)
            cut.size = ruler.size(view, start, end, cut.head, cut.tail)
            if cut.size is None or cut.size <= self._size:
                return cut
            if end == fresh + 1:
                return None
            shorter = ruler.back(view, start, end, cut.size - self._size)
            limit = min(end - 1, max(shorter, (fresh + end) // 2))

    def _make(self, view: View, start: int, end: int, dress: int) -> Cut:
        cut = Cut(self._section, view.base + start, view.base + end, view.text[start:end])
        prefix, cut.opener, cut.tail = (
            self._framer.frame(self._section.titles, *self._repeats(view, start, end, dress))
            if dress != BARE
            else NO_FRAME
        )
        cut.head = prefix + cut.opener
        return cut
