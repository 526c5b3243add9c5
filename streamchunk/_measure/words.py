"""The units `words` and `approx-tokens`."""

from __future__ import annotations

import re
from collections import deque
from functools import lru_cache

from .._text.tape import Starved, View
from .._text.words import WORD, count_words, pattern, word_mask

_WORD_LENGTH = 8  # characters with the space: more than most prose needs


@lru_cache(maxsize=64)
def _up_to(words: int) -> re.Pattern[str]:
    return re.compile(f"(?:\\s*(?:{WORD})){{0,{words}}}")


class Words:
    hard = False

    def count(self, text: str) -> int:
        return count_words(text)

    def ruler(self, position: int, fine: bool = False) -> Words:
        return self

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        if start + size >= view.end and view.clamp(start + size) == view.end:
            return view.end
        text, end, left = view.text, start, size
        # Fast path: count in masks, which makes no object for each word.
        while (
            mask := word_mask(text[end : min(view.end, end + _WORD_LENGTH * left + 256)])
        ) is not None:
            is_last = end + len(mask) - 1 == view.end
            usable = len(mask) if is_last else mask.rfind(b"x ") + 1
            if not usable:
                break
            index, left = _skip_words(mask, usable, left)
            end += index - 1
            if is_last or not left:
                break
        if left and end < view.end:
            end = _up_to(size).match(text, start, view.end).end()  # type: ignore[union-attr]
            left = size - count_words(text[start:end]) if end == view.end and not view.closed else 0
        if end == view.end and not view.closed:
            raise Starved(left + 1)
        return end

    def back(self, view: View, start: int, end: int, size: int) -> int:
        tail = view.text[max(start, end - 2 * _WORD_LENGTH * size - 64) : end]
        before, *words = tail.rsplit(None, size) or [""]
        if 0 < size == len(words) and word_mask(tail) is not None:
            return end - len(tail[len(before) :].lstrip())
        last = deque(pattern(WORD).finditer(view.text, start, end), maxlen=size)
        return last[0].start() if last else end

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        return self.count(view.text[start:end])

    def release(self, position: int) -> None:
        pass


def _skip_words(mask: bytes, end: int, words: int) -> tuple[int, int]:
    """The index after so many words of `mask[:end]`, and how many of them were missing."""
    index = 0
    while words > 8:
        # Steps of five characters a word nearly always fall short; of two, they must.
        for length in (5, 2):
            stop = min(end, index + length * words - 2)
            found = mask.count(b" x", index, stop)
            if found < words:
                break
        words -= found
        if stop == end:
            return end, words
        index = stop - 1
    while words:
        index = mask.find(b" x", index, end) + 1
        if not index:
            return end, words
        words -= 1
    space = mask.find(b" ", index, end)
    return (end if space < 0 else space), 0


class ApproximateTokens(Words):
    """Four tokens to three words."""

    def count(self, text: str) -> int:
        return (4 * count_words(text) + 2) // 3

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        return super().reach(view, start, max(1, 3 * size // 4), head)

    def back(self, view: View, start: int, end: int, size: int) -> int:
        return super().back(view, start, end, (3 * size + 2) // 4)
