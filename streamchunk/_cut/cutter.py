"""What the window and the packer share: the loop, the overlap and the limit.

A cutter works on one stretch at a time: text of one section, with no break inside. A subclass
says where a chunk may end and where an overlap may begin. This class makes sure that every chunk
brings new text and fits, and retries a decision that had to wait for more text.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Final

from .._parse.headings import Section
from .._settings.plan import Plan
from .._text.buffer import Buffer, NeedMoreText, View, trim_end
from .._text.clusters import first_cluster_start, last_cluster_start, splits_cluster
from .._text.words import first_word_start
from .cut import Cut
from .frame import NO_FRAME, Frame, FrameFitter

# How much frame a body gets. When not one new character fits, the next lower is tried.
BARE: Final = 0
PREFIXED: Final = 1
FENCED: Final = 2
FULL: Final = 3


class Cutter(ABC):
    _trims = True
    _ends_early = False  # it has a choice to make even when all the rest fits

    def __init__(self, plan: Plan, buffer: Buffer) -> None:
        self._buffer = buffer
        self._measure = plan.measure
        self._size = plan.size
        self._overlap = plan.overlap
        self._frames = FrameFitter(plan.measure, plan.size, plan.prefix)
        self._overlap_starts: dict[int, int] = {}  # by overlap, kept while a decision waits

    def begin(self, section: Section, start: int) -> None:
        """Start a new stretch, for `cut`."""
        self._section = section
        self._ruler = self._measure.ruler(start, not self._trims)
        self.needed_from = start  # the last cut's start, for the overlap
        self._done = start  # the last cut's end
        self._overlap_starts.clear()
        self.due = 0  # no decision can be made before the text reaches this position

    def cut(self, stop: int, closed: bool, ends_section: bool = True) -> list[Cut]:
        """The cuts that the text up to `stop` decides: all that are left, if it is `closed`."""
        if stop <= self._done or (stop < self.due and not closed):
            return []
        view = self._buffer.view(self._done, stop, closed, self._trims)
        view.ends_section = closed and ends_section
        cuts = []
        try:
            while (done := self._done - view.base) < view.end:
                cut = self._next(view, view.skip_blanks(done) if self._trims else done)
                if self._trims or not view.text[done : cut.end - view.base].isspace():
                    cuts.append(cut)
                self.needed_from, self._done = cut.start, cut.end
                self._overlap_starts.clear()
        except NeedMoreText as need:
            self.due = view.base + view.end + need.characters
            self._ruler.release(self.needed_from)
        return cuts

    @abstractmethod
    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        """Where to end, in `(fresh, limit]`. None asks for less overlap."""

    @abstractmethod
    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        """Where in `[earliest, end)` the overlap with the cut from `start` to `end` begins."""

    def _frame(self, view: View, start: int, amount: int, closer: str = "") -> Frame:
        """What goes around a span."""
        return self._frames.fit(self._section.titles) if amount > BARE else NO_FRAME

    def _closer(self, view: View, start: int, end: int, amount: int) -> str:
        return ""

    def _with_indent(self, view: View, start: int) -> int:
        return start

    def _next(self, view: View, fresh: int) -> Cut:
        """The next cut. `fresh` is where the text begins that no cut holds yet."""
        if (
            self._overlap
            and self.needed_from < self._done
            and (cut := self._overlapping(view, fresh))
        ):
            return cut
        for amount in (FULL, FENCED, PREFIXED, BARE):
            start = self._with_indent(view, fresh) if amount >= FENCED else fresh
            if cut := self._fit(view, start, fresh, amount):
                return cut
        cut = Cut(self._section, view.base + fresh, view.base + fresh + 1, view.text[fresh])
        cut.size = self._measure.count(cut.body)
        return cut

    def _overlapping(self, view: View, fresh: int) -> Cut | None:
        last_start, last_end = self.needed_from - view.base, self._done - view.base
        # Never the whole of the last chunk, or this one would only repeat and extend it.
        floor = (view.skip_blanks(last_start) if self._trims else last_start) + 1
        overlap, tried = self._overlap, None
        while overlap:
            if overlap not in self._overlap_starts:
                earliest = max(floor, self._ruler.back(view, last_start, last_end, overlap))
                found = self._overlap_start(view, last_start, earliest, last_end)
                if found is not None and self._trims:
                    found = first_cluster_start(view.text, last_start, found, last_end)
                self._overlap_starts[overlap] = view.base + (last_end if found is None else found)
            start = self._overlap_starts[overlap] - view.base
            if start >= last_end:
                break
            if tried is not None and self._starts_word(view, tried) > self._starts_word(
                view, start
            ):
                break  # an overlap that gives way does not shrink to a fragment of a word
            if cut := self._fit(view, start, fresh, FULL):
                return cut
            overlap, tried = overlap // 2, start
        return None

    def _starts_word(self, view: View, index: int) -> bool:
        index = view.skip_blanks(index)
        return self._trims and first_word_start(view.text, index, index + 1) is not None

    def _keep_cluster(self, view: View, fresh: int, end: int, amount: int) -> int | None:
        """The end before the cluster. Overlap and frame give way to one that fits alone."""
        text = view.text
        if not splits_cluster(text, fresh, before := last_cluster_start(text, fresh, end)):
            return trim_end(text, fresh, before)
        alone = self._ruler.reach(view, fresh, self._size, "")
        after = first_cluster_start(text, fresh, end, min(alone + 1, view.end))
        if after > alone:
            return end
        if amount > BARE:
            return None
        return after if self._measure.count(text[fresh:after]) <= self._size else end

    def _fit(self, view: View, start: int, fresh: int, amount: int) -> Cut | None:
        """The cut from `start`, or None if it could hold nothing from `fresh` on."""
        hard, ruler, base = self._measure.hard, self._ruler, view.base
        unclosed = self._frame(view, start, amount)
        limit = ruler.reach(view, start, self._size, unclosed.head)
        while True:
            if limit == view.end and not self._ends_early:
                end: int | None = limit
            elif limit > fresh:
                end = self._choose(view, start, fresh, limit)
            else:  # `reach` may be an estimate, so try one character before giving up any frame
                end = fresh + 1 if hard and start >= self._done - base else None
            if end and self._trims and end < view.end and splits_cluster(view.text, fresh, end):
                end = self._keep_cluster(view, fresh, end, amount)
            if end is None:
                return None
            closer = self._closer(view, start, end, amount)
            frame = self._frame(view, start, amount, closer) if closer else unclosed
            cut = Cut(self._section, base + start, base + end, view.text[start:end], frame)
            cut.size = size = ruler.size(view, start, end, cut.head, cut.tail)
            if size <= self._size:
                return cut
            if not hard:  # one word is more than one approximate token, but cannot be cut
                cut.size = self._size
                return cut
            if end == fresh + 1:
                return None
            shorter = ruler.back(view, start, end, size - self._size)
            limit = min(end - 1, max(shorter, (fresh + end) // 2))
