"""The packer: fills a chunk up to the best-ranked boundary that fits.

A format only ranks its boundaries (see `boundaries/`). The packer takes the last of the best. It
goes on to a worse one only if the chunk would be small and what follows must be cut anyway.
Then, in `_choose`, the cut may move back: by a hash for `stable`, so that the last chunk is no
sliver, and so that it does not end on a heading. Each step sees a fixed distance past the limit.
"""

from __future__ import annotations

import re
from functools import partial
from typing import Final
from zlib import crc32

from .._parse.blocks import TABLE
from .._parse.document import Document
from .._settings.plan import Cutting, Plan
from .._text.buffer import View, trim_end
from . import repeats
from .boundaries.ranks import BLOCKS, WORST, Boundaries, Candidate, Candidates, parts_a_pair
from .boundaries.turns import Speakers
from .cut import Cut
from .cutter import FENCED, FULL, Cutter
from .frame import Frame, Opener

# Characters past the limit that a decision may see. More would hold chunks back for longer.
# A block that goes further is taken to fit in the next chunk, and the cut is not evened out.
LOOKAHEAD: Final = 512
_MAX_CHOICES: Final = 1024  # places among which `stable` chooses
# The start of a word; or what follows a mark, as in JSON, XML and scripts without spaces.
_MAY_BE_BOUNDARY: Final = re.compile(r"(?<=[\s,;>|\u0e00-\uffff])\S")
_HASHED: Final = 48  # characters after a boundary


class Packer(Cutter):
    def __init__(self, plan: Plan, document: Document, boundaries: Boundaries) -> None:
        super().__init__(plan, document.buffer)
        self._outline = document.outline
        self._repeats = plan.cutting is Cutting.BLOCKS
        self._speakers = Speakers()
        self._boundaries = boundaries
        self._is_stable = plan.is_stable
        self._ends_early = boundaries.ends_early
        self._ranks: dict[int, int] = {}  # of the ends tried for this cut, by position
        self._last_rank = WORST

    def _next(self, view: View, fresh: int) -> Cut:
        cut = Cutter._next(self, view, fresh)
        cut.kind = self._outline.chunk_kind(cut.start, cut.end)
        self._last_rank = self._ranks.get(cut.end, WORST)
        self._ranks.clear()
        return cut

    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        return self._boundaries.overlap_start(view, start, earliest, end)

    def _frame(self, view: View, start: int, amount: int, closer: str = "") -> Frame:
        if amount < FENCED or not self._repeats:
            return Cutter._frame(self, view, start, amount)
        before = repeats.opener(self._outline, self._speakers, view, start, amount == FULL)
        frame = self._frames.fit(self._section.titles, before, closer)
        if before.lines and not (frame.opener.lines or before.row):
            if self._outline.at(view.base + start).kind is TABLE:
                # Even beyond half the limit, if one row fits behind it.
                head = self._frames.fit(self._section.titles).head + before.lines
                limit = self._ruler.reach(view, start, self._size, head)
                if limit == view.end or view.text.find("\n", start, limit + 1) >= 0:
                    return Frame(head, Opener(before.lines), closer, len(head) - len(before.lines))
        return frame

    def _closer(self, view: View, start: int, end: int, amount: int) -> str:
        is_wanted = amount >= FENCED and self._repeats
        return repeats.closer(self._outline, view, start, end) if is_wanted else ""

    def _with_indent(self, view: View, start: int) -> int:
        if view.starts_line(start):
            return start
        return self._boundaries.with_indent(view, self._done - view.base, start)

    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        overlapping = start < self._done - view.base
        top = view.skip_blanks(limit)
        horizon = max(top, view.skip_blanks(self._reach(view, fresh))) if overlapping else top
        far = view.clamp(horizon + LOOKAHEAD)
        seen = View(view.text, view.base, trim_end(view.text, fresh, far), True)

        if self._ends_early:
            sliver = self._ruler.reach(seen, fresh, max(1, self._size // 5), "") - fresh
            if early := self._boundaries.early_end(seen, fresh, top, sliver):
                return self._end_at(view, fresh, early)
            if limit == view.end:
                return limit

        candidates = self._boundaries.candidates(seen, fresh, fresh, top)
        rank, best = next(candidates)
        if (
            overlapping
            and rank > self._last_rank
            and self._next_rank(seen, fresh, fresh, fresh) < rank
        ):
            return None  # only the overlap is in the way
        if self._boundaries.fills and best - start <= LOOKAHEAD:
            rank, best = self._fill(seen, start, fresh, limit, (rank, best), candidates)
        if self._is_stable:
            best = self._by_hash(seen, fresh, (start + limit) // 2, rank, best)
        if self._boundaries.balances and far == view.end:
            rank, best = self._balance(seen, start, fresh, rank, best)
        amended = self._boundaries.amend(seen, fresh, top, (rank, best))
        if overlapping and not amended:
            return None
        return self._end_at(view, fresh, amended or (rank, best))

    def _end_at(self, view: View, fresh: int, chosen: Candidate) -> int:
        end = trim_end(view.text, fresh, chosen[1])
        self._ranks[view.base + end] = max(BLOCKS, chosen[0])
        return end

    def _fill(
        self,
        seen: View,
        start: int,
        fresh: int,
        limit: int,
        first: Candidate,
        candidates: Candidates,
    ) -> Candidate:
        """Take worse candidates while the chunk is small or parts a pair, and more must be cut."""
        rank, best = clean = first
        while best - start <= LOOKAHEAD and (lower := next(candidates, None)):
            is_small = (best - start) * 4 < limit - start
            if not (is_small or parts_a_pair(rank) or parts_a_pair(lower[0])):
                break
            if self._next_rank(seen, fresh, best, best) < lower[0]:
                break
            rank, best = lower
            clean = clean if parts_a_pair(rank) else lower
        if clean[1] < best and not parts_a_pair(clean[0]):
            # A lead-in is left behind only if the next chunk ends better without it.
            with_lead_in = self._next_rank(seen, fresh, clean[1], best)
            if with_lead_in <= self._next_rank(seen, fresh, best, best):
                return clean
        return rank, best

    def _by_hash(self, seen: View, fresh: int, low: int, rank: int, last: int) -> int:
        """Of the boundaries of this rank from `low` on, the one whose next words hash the least.

        An edit before them changes neither their hashes nor, most often, which is the least.
        Asking for boundaries is slow, so places are tried in the order of their hashes, and each
        answer rules out the stretch back to the boundary that it names.
        """
        found = _MAY_BE_BOUNDARY.finditer(seen.text, max(low, fresh + 1), last)
        places = [last, *[place.start() for place in found][::-1][:_MAX_CHOICES]]
        ruled_out: list[tuple[int, int]] = []
        for place in sorted(places, key=partial(_hash_after, seen)):
            if place == last:
                break
            if any(start < place <= end for start, end in ruled_out):
                continue
            candidates = self._boundaries.candidates(seen, fresh, fresh, place)
            other_rank, index = next((each for each in candidates if each[0] >= rank), (-1, -1))
            if other_rank == rank and index == place:
                return place
            ruled_out.append((index if other_rank == rank else -1, place))
        return last

    def _reach(self, view: View, index: int) -> int:
        start = self._with_indent(view, index)
        return self._ruler.reach(view, start, self._size, self._frame(view, start, FULL).head)

    def _next_rank(self, seen: View, origin: int, start: int, after: int) -> int:
        """The best rank beyond `after` at which a chunk from `start` could end; -1 out of sight."""
        top = seen.skip_blanks(self._reach(seen, start))
        if top == seen.end:
            return -1
        if top <= after:
            return WORST + 1
        return next(self._boundaries.candidates(seen, origin, after, top))[0]

    def _balance(self, seen: View, start: int, fresh: int, rank: int, best: int) -> Candidate:
        """Move a cut that would leave a sliver back to an equally good boundary, if any."""
        total, left = seen.end - start, seen.end - best
        if left * 4 >= total:
            return rank, best
        for aim in (start + total * 2 // 3, best - 1):
            # An aim among blanks would lead forward to `best` again.
            top = trim_end(seen.text, fresh, aim + 1) - 1
            if top <= fresh:
                continue
            other_rank, other = next(self._boundaries.candidates(seen, fresh, fresh, top))
            is_better = other_rank <= rank and other - start > left
            if is_better and self._reach(seen, other) == seen.end:
                return other_rank, other
        return rank, best


def _hash_after(view: View, index: int) -> int:
    return crc32(view.text[index : min(index + _HASHED, view.end)].encode("utf-8", "surrogatepass"))
