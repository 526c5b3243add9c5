"""The ranks of boundaries, and what the packer asks of a format.

A boundary is the index of the first non-blank character after it. The candidates in a range are
the last boundary of the best rank, then the last of the best rank after that one, and so on.
There is always one, since between any two characters is a boundary too.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Final

from ..._text.buffer import View

Candidate = tuple[int, int]  # rank, index
Candidates = Iterator[Candidate]

# Best first. Ranks are multiples of STEP; those in between part things that belong together.
STEP: Final = 4
TOPIC: Final = -STEP
BLOCKS: Final = 0  # and a step for each level of nesting, or for each worse separator
LINES: Final = 1000 * STEP  # of code or a table, and steps for the indent
ELEMENTS: Final = 5000 * STEP  # of JSON or XML, or cells, and steps for the depth
TURN: Final = 8999 * STEP  # of a speaker, within a paragraph
LONG_LINE: Final = 9000 * STEP
SENTENCE: Final = 9001 * STEP
LINE: Final = 9002 * STEP
CLAUSE: Final = 9003 * STEP
WORD: Final = 9004 * STEP
WORD_IN_SPAN: Final = 9005 * STEP
BOUND_WORD: Final = 9006 * STEP  # after a no-break space
WORST: Final = 10_000 * STEP


def parts_a_pair(rank: int) -> bool:
    return rank % STEP != 0


def best_first(boundaries: Iterable[Candidate], best: int | None = None) -> list[Candidate]:
    """The candidates among boundaries that are given last first. It stops at the rank `best`."""
    found: list[Candidate] = []
    for rank, index in boundaries:
        if not found or rank < found[-1][0]:
            found.append((rank, index))
            if rank == best:
                break
    return found[::-1]


class Boundaries(ABC):
    fills = False  # a small chunk takes the beginning of something too large
    balances = False  # the last two chunks of a stretch are evened out
    ends_early = False  # `early_end` is asked first, even if all the rest fits

    @abstractmethod
    def candidates(self, view: View, origin: int, after: int, top: int) -> Candidates:
        """Those in `(after, top]`. Calls with the same `origin` give comparable ranks."""

    @abstractmethod
    def overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        """Where in `[earliest, end)` the overlap with the cut from `start` to `end` begins."""

    def early_end(self, view: View, after: int, top: int, sliver: int) -> Candidate | None:
        """One that outranks all candidates, and leaves more than `sliver` characters each side."""
        return None

    def amend(self, view: View, after: int, top: int, chosen: Candidate) -> Candidate | None:
        """A boundary to take instead, if no chunk should end at the chosen one; None if none is."""
        return chosen

    def with_indent(self, view: View, floor: int, start: int) -> int:
        """Where a span from `start` begins if its indent, back to `floor`, belongs to it."""
        return start
