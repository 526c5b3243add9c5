"""The unit `chars`: code points."""

from __future__ import annotations

from typing import Final

from .._text.buffer import View
from . import Measure, Ruler


class Characters(Measure):
    def count(self, text: str) -> int:
        return len(text)

    def ruler(self, position: int, fine: bool = False) -> Ruler:
        return _RULER


class _CharacterRuler(Ruler):
    def reach(self, view: View, start: int, size: int, head: str) -> int:
        end = start + size - len(head)
        return end if start <= end < view.end else view.clamp(max(start, end))

    def back(self, view: View, start: int, end: int, size: int) -> int:
        return max(start, end - size)

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        return len(head) + end - start + len(tail)

    def release(self, position: int) -> None:
        pass


_RULER: Final = _CharacterRuler()
