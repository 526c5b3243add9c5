"""The adaptive strategy: a plan chosen from the length and structure of a document's start."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._parse.scanner import Scanner
from .._text.breaks import Heading
from .plan import Cutting, Plan

SAMPLE = 50_000  # characters read before choosing
_MIN_CHUNK = 200  # characters
_CHARACTERS_PER_UNIT = {"chars": 1.0, "words": 6.0, "approx-tokens": 4.5, "tokens": 4.0}
_ROOMY = 8192  # a limit that no short document reaches, even with its prefix


class Adaptive(NamedTuple):
    """`base` holds what the user chose. Its `size` is 0, and the others None, if they did not."""

    base: Plan
    unit: str
    min_size: int | None
    overlap_for: Callable[[int], int] | None

    def choose(self, text: str, count_chunks: Callable[[Plan], int]) -> Plan:
        """`text` is the whole document, or more than `SAMPLE` characters of it."""
        import logging

        length = len(text)
        if length <= 3000:
            plan, reason = self._for_short(length, count_chunks)
        elif length > SAMPLE:
            plan = self._sized(1500, 2000, _MIN_CHUNK, 0.1, parents=True)
            reason = f"it has over {SAMPLE:,} characters"
        elif length > 10_000:
            plan = self._sized(1200, 1500, _MIN_CHUNK, 0.1, parents=True)
            reason = f"it has {length:,} characters"
        else:
            breaks = Scanner(None, self.base.page_marker).feed(text, True)
            headings = sum(
                type(b) is Heading and b.level <= self.base.heading_level for b in breaks
            )
            plan = self._sized(900, 1200, _MIN_CHUNK, 0.1)
            plan = plan if headings else plan._replace(cutting=Cutting.SENTENCES)
            reason = f"it has {length:,} characters and {headings} headings"
        name = "hybrid" if plan.cutting is Cutting.BLOCKS else "sentence"
        logging.getLogger("streamchunk").info(
            "adaptive chose %s (size %d %s, overlap %d, min_size %d) for the document, because %s",
            "parent_child" if plan.parent_size else name,
            plan.size,
            self.unit,
            plan.overlap,
            plan.min_size,
            reason,
        )
        return plan

    def _for_short(self, length: int, count_chunks: Callable[[Plan], int]) -> tuple[Plan, str]:
        reason = f"it has only {length:,} characters, which make "
        if length < 600:
            return self._sized(_ROOMY, _ROOMY, _ROOMY), reason + "one chunk"
        if length < 1000:
            return self._sized(700, _ROOMY, length // 3), reason + "at most three chunks"
        # With a sixth of the text as the least, there are at most five. Shrink until three.
        size, least = length * 2 // 5, max(_MIN_CHUNK, length // 5)
        while True:
            plan = self._sized(size, _ROOMY, least)
            if self.base.size or size <= _MIN_CHUNK // 2 or count_chunks(plan) >= 3:
                return plan, reason + "three to five chunks"
            size, least = size * 5 // 6, max(_MIN_CHUNK, length // 6 + 1, least * 9 // 10)

    def _sized(
        self, size: int, ceiling: int, least: int, overlap: float = 0, parents: bool = False
    ) -> Plan:
        """Chunks are packed to `size`, which leaves room to merge a small one up to `ceiling`."""
        min_size = self.min_size
        if self.base.size:
            ceiling = self.base.size
            if min_size is None:
                min_size = int(least / _CHARACTERS_PER_UNIT[self.unit])
                min_size = min(min_size, ceiling if least == _ROOMY else ceiling // 2)
            size = ceiling if least == _ROOMY else ceiling - min(min_size, ceiling // 4)
        elif min_size is None:
            min_size = least
        elif min_size > least:
            size, ceiling = size + min_size - least, ceiling + 2 * (min_size - least)
        wanted = self.overlap_for(size) if self.overlap_for else int(size * overlap)
        return self.base._replace(
            size=size,
            overlap=min(wanted, size - 1),
            min_size=min_size,
            merge_size=ceiling,
            parent_size=4 * size if parents else 0,
        )


def base_plan(plan: Plan | Adaptive) -> Plan:
    """For `adaptive`, what all its plans have in common."""
    return plan.base if isinstance(plan, Adaptive) else plan
