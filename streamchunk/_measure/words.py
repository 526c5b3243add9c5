"""The units `words` and `approx-tokens`."""

from __future__ import annotations

import re
from collections import deque
from functools import lru_cache

from .._text.tape import Starved, View
from .._text.words import WORD, count_words, pattern


@lru_cache(maxsize=64)
def _up_to(words: int) -> re.Pattern[str]:
    return re.compile(f"(?:\\s*(?:{WORD})){{0,{words}}}")


class Words:
    hard = False

    def count(self, text: str) -> int:
        return count_words(text)

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        if view.clamp(start + size) == view.end:
            return view.end
        end = _up_to(size).match(view.text, start, view.end).end()  # type: ignore[union-attr]
        if end == view.end and not view.closed:
            raise Starved(size - count_words(view.text[start:end]) + 1)
        return end

    def back(self, text: str, start: int, end: int, size: int) -> int:
        last = deque(pattern(WORD).finditer(text, start, end), maxlen=size)
        return last[0].start() if last else end


class ApproximateTokens(Words):
    """Four tokens to three words."""

    def count(self, text: str) -> int:
        return (4 * count_words(text) + 2) // 3

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        return super().reach(view, start, max(1, 3 * size // 4), head)

    def back(self, text: str, start: int, end: int, size: int) -> int:
        return super().back(text, start, end, (3 * size + 2) // 4)
