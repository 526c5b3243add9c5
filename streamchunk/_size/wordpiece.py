"""Fast path for BERT's tokenizers, whose counts add up exactly at every space and line end.

So a span can be counted in a few long leaps, and only its last words one by one. The answers are
those of `TokenRuler`, which takes over wherever its pieces would not add up.
"""

from __future__ import annotations

import re
from typing import Final

from .._text.buffer import View
from .._text.words import word_mask
from .tokens import WORDS_AND_LINES, TokenRuler, Tokens

_CONTROLS: Final = "\v\f\x1c\x1d\x1e\x1f"  # blanks to us, and nothing to BERT
_LAST_JOINT: Final = re.compile(r"(?s).*\S(?= \S)")
_WALKED: Final = 12  # tokens; fewer are not worth a leap
_MOST_PER_TOKEN: Final = 32  # characters; far from where `TokenRuler` ends a chunk by length


class WordPieces(Tokens):
    def ruler(self, position: int, fine: bool = False) -> TokenRuler:
        return TokenRuler(self, position, fine) if fine else _LeapingRuler(self, position)


class _LeapingRuler(TokenRuler):
    _leaps = True

    def __init__(self, tokens: Tokens, position: int) -> None:
        super().__init__(tokens, position, False)
        self._leapt: dict[int, tuple[int, int]] = {}  # by start: how far, and over how many tokens

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        end = -1
        if self._leaps and view.closed and (not start or view.text[start - 1].isspace()):
            room = size - self._tokens.special - self._tokens.pieces[1](head)
            end = self._leap(view, start, room) if room > _WALKED else -1
        return end if end >= 0 else TokenRuler.reach(self, view, start, size, head)

    def _leap(self, view: View, start: int, room: int) -> int:
        """-1 where the text is unusual."""
        text, low, left = view.text, start, room
        farthest = start + _MOST_PER_TOKEN * room
        aim = view.end if view.end - start <= 4 * room else start + 3 * room
        while left > _WALKED:
            joint = _LAST_JOINT.match(text, low, aim) if aim < view.end else None
            high = joint.end() if joint else low if aim < view.end else view.end
            if high == low:
                break
            if high > farthest or not _adds_up(part := text[low:high]):
                return -1
            used = self._tokens.bare(part)
            if used <= left:
                low, left = high, left - used
                self._leapt[view.base + start] = view.base + high, room - left
                if high == view.end:
                    return high
            aim = min(low + len(part) * left * 7 // (8 * max(used, 1)), low + 8 * left)
        return self._walk(view, low, left, farthest) if low > start else -1

    def _walk(self, view: View, start: int, left: int, farthest: int) -> int:
        text, low, count = view.text, start, self._tokens.pieces[1]
        for piece in WORDS_AND_LINES.finditer(text, start, view.end):
            high, used = piece.end(), count(piece[0])
            if used > left or high == view.end or high > farthest:
                if high > farthest or not _adds_up(text[start:high]):
                    break
                if used <= left:
                    return high
                return self._last_fit(text, low, high, left, used, False) if left else low
            low, left = high, left - used
        return -1

    def back(self, view: View, start: int, end: int, size: int) -> int:
        self._leaps = False  # an overlap needs every piece's count anyway
        while self._ends[-1] < view.base + end and self._extend(view):
            pass
        return TokenRuler.back(self, view, start, end, size)

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        tokens, text = self._tokens, view.text
        position, used = self._leapt.get(view.base + start, (-1, 0))
        self._leapt.clear()
        known = position - view.base
        edges = head[-1:] + tail[:1] + text[end : end + 1] + text[known : known + 1]
        if position < 0 or edges.strip(" \n"):
            return TokenRuler.size(self, view, start, end, head, tail)
        if end != known:
            used += tokens.bare(text[known:end]) if end > known else -tokens.bare(text[end:known])
        return tokens.special + tokens.pieces[1](head + tail) + used


def _adds_up(text: str) -> bool:
    """Whether the pieces of `TokenRuler` would part it only at true blanks."""
    return word_mask(text) is not None and not any(control in text for control in _CONTROLS)
