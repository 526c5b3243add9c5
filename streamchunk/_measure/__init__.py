"""Size, in each unit, behind one small interface."""

from __future__ import annotations

from typing import Protocol

from .._text.tape import View


class Measure(Protocol):
    # A hard limit applies to a chunk's final text. The others are estimates and apply to its body.
    hard: bool

    def count(self, text: str) -> int:
        """The exact size of a text, a model's special tokens included."""

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        """How far the text from `start` fits `size`, behind `head` if the limit is hard.

        For a hard limit this may be an estimate: the caller counts the text that it settles on.
        """

    def back(self, text: str, start: int, end: int, size: int) -> int:
        """Where the longest tail of `text[start:end]` that fits `size` begins."""
