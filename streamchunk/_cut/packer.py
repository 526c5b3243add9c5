"""The packer: fills a chunk up to the best-ranked boundary that fits.

A format only ranks its boundaries (see `boundaries`). The packer takes the last of the best. It
goes on to a worse one only if the chunk would be small and what follows must be cut anyway.
"""

from __future__ import annotations

from .._markdown.headings import Section
from .._plan import Plan
from .._text.tape import Tape, View, trim_end
from .boundaries import WORST, Boundaries, Ladder, Rung, is_glued
from .cut import Cut
from .cutter import FENCED, FULL, Cutter
from .frames import Frame

# Characters past the limit that a decision may see. More would hold chunks back for longer.
LOOKAHEAD = 512


class Packer(Cutter):
    def __init__(self, plan: Plan, tape: Tape, boundaries: Boundaries) -> None:
        super().__init__(plan, tape)
        self._boundaries = boundaries
        self._ranks: dict[int, int] = {}  # of the ends tried for this cut, by position
        self._last_rank = WORST

    def whole(self, section: Section, stop: int) -> Cut | None:
        if cut := Cutter.whole(self, section, stop):
            cut.kind = self._boundaries.kind(cut.start, cut.end)
        return cut

    def _next(self, view: View, fresh: int) -> Cut:
        cut = Cutter._next(self, view, fresh)
        cut.kind = self._boundaries.kind(cut.start, cut.end)
        self._last_rank = self._ranks.get(cut.end, WORST)
        self._ranks.clear()
        return cut

    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        return self._boundaries.overlap_start(view, start, earliest, end)

    def _frame(self, view: View, start: int, dress: int) -> Frame:
        if dress >= FENCED and (opener := self._boundaries.opener(view, start, dress == FULL)):
            return self._framer.frame(self._section.titles, opener)
        return Cutter._frame(self, view, start, dress)

    def _closing_frame(self, view: View, start: int, end: int, dress: int) -> Frame | None:
        if dress >= FENCED and (closer := self._boundaries.closer(view, start, end)):
            opener = self._boundaries.opener(view, start, dress == FULL)
            return self._framer.frame(self._section.titles, opener, closer)
        return None

    def _with_indent(self, view: View, start: int) -> int:
        if not start or view.text[start - 1] == "\n":
            return start
        return self._boundaries.with_indent(view, self._done - view.base, start)

    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        overlapping = start < self._done - view.base
        top = view.skip_blanks(limit)
        horizon = max(top, view.skip_blanks(self._reach(view, fresh))) if overlapping else top
        far = view.clamp(horizon + LOOKAHEAD)
        seen = View(view.text, view.base, trim_end(view.text, fresh, far), True)

        ladder = self._boundaries.ladder(seen, fresh, fresh, top)
        rank, best = next(ladder)
        if (
            overlapping
            and rank > self._last_rank
            and self._next_rank(seen, fresh, fresh, fresh) < rank
        ):
            return None  # only the overlap is in the way
        if self._boundaries.fills and best - start <= LOOKAHEAD:
            rank, best = self._fill(seen, start, fresh, limit, (rank, best), ladder)
        if self._boundaries.balances and far == view.end:
            rank, best = self._balance(seen, start, fresh, rank, best)
        end = trim_end(view.text, fresh, best)
        self._ranks[view.base + end] = rank
        return end

    def _fill(
        self, seen: View, start: int, fresh: int, limit: int, rung: Rung, ladder: Ladder
    ) -> Rung:
        """Go down the ladder while the chunk is small, or glued, and what follows must be cut."""
        rank, best = unglued = rung
        while best - start <= LOOKAHEAD and (lower := next(ladder, None)):
            is_small = (best - start) * 4 < limit - start
            if not (is_small or is_glued(rank) or is_glued(lower[0])):
                break
            if self._next_rank(seen, fresh, best, best) < lower[0]:
                break
            rank, best = lower
            unglued = unglued if is_glued(rank) else lower
        if unglued[1] < best and not is_glued(unglued[0]):
            # A lead-in is left behind only if the next chunk ends better without it.
            with_lead_in = self._next_rank(seen, fresh, unglued[1], best)
            if with_lead_in <= self._next_rank(seen, fresh, best, best):
                return unglued
        return rank, best

    def _reach(self, view: View, index: int) -> int:
        start = self._with_indent(view, index)
        return self._ruler.reach(view, start, self._size, self._frame(view, start, FULL)[0])

    def _next_rank(self, seen: View, origin: int, start: int, after: int) -> int:
        """The best rank beyond `after` at which a chunk from `start` could end; -1 out of sight."""
        top = seen.skip_blanks(self._reach(seen, start))
        if top == seen.end:
            return -1
        if top <= after:
            return WORST + 1
        return next(self._boundaries.ladder(seen, origin, after, top))[0]

    def _balance(self, seen: View, start: int, fresh: int, rank: int, best: int) -> Rung:
        """Move a cut that would leave a sliver back to an equally good boundary, if any."""
        total, left = seen.end - start, seen.end - best
        if left * 4 >= total:
            return rank, best
        for aim in (start + total * 2 // 3, best - 1):
            # An aim among blanks would lead forward to `best` again.
            top = trim_end(seen.text, fresh, aim + 1) - 1
            if top <= fresh:
                continue
            other_rank, other = next(self._boundaries.ladder(seen, fresh, fresh, top))
            is_better = other_rank <= rank and other - start > left
            if is_better and self._reach(seen, other) == seen.end:
                return other_rank, other
        return rank, best
