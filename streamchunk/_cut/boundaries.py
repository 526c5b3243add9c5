"""Ranked boundaries: what the packer needs to know of a format, and the plain-text format.

A boundary is the index of the first non-blank character after it. A lower rank is better.
A ladder is the last boundary of the best rank in a range, then the last of the best rank after
that one, and so on. It always has a rung, since between any two characters is a boundary too.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from .._text.tape import View
from .._text.words import first_word_start, last_cluster_start

Rung = tuple[int, int]  # rank, index
Ladder = Iterator[Rung]

# Ranks are multiples of STEP. Those in between separate things that belong together.
STEP = 4
WORST = 10_000 * STEP


def is_glued(rank: int) -> bool:
    return rank % STEP != 0


class Boundaries(ABC):
    fills = False  # a small chunk takes the beginning of something too large
    balances = False  # the last two chunks of a stretch are evened out

    @abstractmethod
    def ladder(self, view: View, origin: int, after: int, top: int) -> Ladder:
        """The rungs in `(after, top]`. Ladders with the same `origin` have comparable ranks."""

    @abstractmethod
    def overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        """Where in `[earliest, end)` the overlap with the cut from `start` to `end` begins."""

    def opener(self, view: View, start: int, with_header: bool) -> str:
        """What a span needs before it to read on its own."""
        return ""

    def closer(self, view: View, start: int, end: int) -> str:
        return ""

    def with_indent(self, view: View, floor: int, start: int) -> int:
        return start

    def kind(self, start: int, end: int) -> str:
        return "text"


class Separators(Boundaries):
    """Literal separators, best first. One that starts with a blank goes with the text after it."""

    def __init__(self, separators: Sequence[str]) -> None:
        self._separators = separators

    def ladder(self, view: View, origin: int, after: int, top: int) -> Ladder:
        text = view.text
        for order, separator in enumerate(self._separators):
            if not separator:
                break
            behind = 0 if separator[0].isspace() else len(separator.rstrip())
            stop = min(top - behind + len(separator), view.end)
            found = text.rfind(separator, after if behind else after + 1, stop)
            if found >= 0:
                after = view.skip_blanks(found + behind)
                yield order * STEP, after
        if after < top:
            yield WORST, last_cluster_start(text, after, top)

    def overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        word = first_word_start(view.text, earliest, end)
        return view.skip_blanks(earliest) if word is None else word
