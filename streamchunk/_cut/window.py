"""The sliding window: every chunk is as full as it can be."""

from __future__ import annotations

from .._text.buffer import View, trim_end
from .._text.clusters import last_cluster_start
from .._text.words import first_word_start, last_word_start
from .cutter import Cutter


class Window(Cutter):
    """Ends between words, unless one word is too large."""

    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        if not self._measure.hard:
            return limit
        text = view.text
        if (word := last_word_start(text, fresh, view.skip_blanks(limit))) is not None:
            return trim_end(text, fresh, word)
        if start < fresh and self._starts_word(view, fresh):
            return None
        return last_cluster_start(text, fresh, limit)

    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        if not self._measure.hard and earliest > start + 1:
            return earliest
        word = first_word_start(view.text, earliest, end)
        if word is None and self._measure.hard and not self._starts_word(view, end):
            return last_cluster_start(view.text, start, earliest)
        return word


class FixedWindow(Cutter):
    """Ends wherever the limit falls, and keeps blanks."""

    _trims = False

    def _choose(self, view: View, start: int, fresh: int, limit: int) -> int | None:
        return limit

    def _overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        if self._measure.hard or earliest > start + 1:
            return earliest
        return first_word_start(view.text, earliest, end)
