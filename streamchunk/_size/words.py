"""The units `words` and `approx-tokens`."""

from __future__ import annotations

from collections import deque
from typing import Final

from .._text.buffer import NeedMoreText, View
from .._text.words import MAX_WORD, WORD, count_words, pattern, word_mask
from . import Measure, Ruler

_WORD_LENGTH: Final = 7  # characters with the space: a little more than most prose needs
_STRIDES: Final = {words: f"(?:\\s*+(?:{WORD}+)){{{words}}}" for words in (64, 8, 1)}


class Words(Measure):
    hard = False

    def count(self, text: str) -> int:
        return count_words(text)

    def ruler(self, position: int, fine: bool = False) -> _WordRuler:
        return _WordRuler()


class ApproximateTokens(Measure):
    """Four tokens to three words."""

    hard = False

    def count(self, text: str) -> int:
        return _as_tokens(count_words(text))

    def ruler(self, position: int, fine: bool = False) -> _WordRuler:
        return _ApproximateRuler()


class _WordRuler(Ruler):
    # A count that had to wait: its start and size, how far it came, and the words it had left.
    _waiting = (-1, 0, 0, 0)
    # The last reach that was counted in masks: its start, its end and its words.
    _counted = (-1, 0, 0)

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        if start + size >= view.end:
            return view.clamp(start + size)
        text, base = view.text, view.base
        end, left = start, size
        waited_start, waited_size, reached, lacking = self._waiting
        if waited_start == base + start and waited_size == size and reached - base < view.end:
            end, left = reached - base, lacking
        # Fast path: count in masks, and split off only the few words that are too many.
        while True:
            stop = min(view.end, end + _WORD_LENGTH * left + 32)
            if (mask := word_mask(text[end:stop])) is None:
                break
            begun = mask.count(b" x")
            if begun > left:
                end += len(mask.rsplit(None, begun - left)[0]) - 1
                self._counted = (base + start, base + end, size)
                return end
            if begun < left and stop == view.end and view.closed:
                self._counted = (base + start, base + stop, size - left + begun)
                return stop
            if (whole := mask.rfind(b"x ")) < 0:
                break
            end, left = end + whole, left - begun + (1 if mask.endswith(b"x") else 0)
            if not left:
                return end
        for words, stride in _STRIDES.items():
            while left >= words and (found := pattern(stride).match(text, end, view.end)):
                if found.end() == view.end and not view.closed:
                    break  # the last word may go on
                end, left = found.end(), left - words
        if not left:
            return end
        if view.closed:
            return view.end
        self._waiting = (base + start, size, base + end, left)
        raise NeedMoreText(left)

    def back(self, view: View, start: int, end: int, size: int) -> int:
        tail = view.text[max(start, end - 2 * _WORD_LENGTH * size - 64) : end]
        parts = tail.rsplit(None, size)
        if 0 < size < len(parts):
            tail = tail[len(parts[0]) :].lstrip()
            if (len(tail) <= MAX_WORD and tail.isascii()) or word_mask(tail) is not None:
                return end - len(tail)
        last = deque(pattern(WORD).finditer(view.text, start, end), maxlen=size)
        return last[0].start() if last else end

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        """A cut ends at its reach or a little before, so only the words between are counted."""
        counted_start, counted_end, words = self._counted
        if counted_start == view.base + start:
            reach = counted_end - view.base
            if end == reach:
                return words
            if end < reach and view.text[end].isspace():
                return words - count_words(view.text[end:reach])
        return count_words(view.text[start:end])

    def release(self, position: int) -> None:
        pass


class _ApproximateRuler(_WordRuler):
    def reach(self, view: View, start: int, size: int, head: str) -> int:
        return super().reach(view, start, max(1, 3 * size // 4), head)

    def back(self, view: View, start: int, end: int, size: int) -> int:
        return super().back(view, start, end, (3 * size + 2) // 4)

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        return _as_tokens(super().size(view, start, end, head, tail))


def _as_tokens(words: int) -> int:
    return (4 * words + 2) // 3
