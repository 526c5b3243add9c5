"""Boundaries in plain text."""

from __future__ import annotations

from collections.abc import Sequence

from ..._text.buffer import View
from ..._text.clusters import last_cluster_start
from ..._text.words import first_word_start
from .ranks import STEP, WORST, Boundaries, Candidates


class Separators(Boundaries):
    """Literal separators, best first. One that starts with a blank goes with the text after it."""

    def __init__(self, separators: Sequence[str]) -> None:
        self._separators = separators

    def candidates(self, view: View, origin: int, after: int, top: int) -> Candidates:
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
