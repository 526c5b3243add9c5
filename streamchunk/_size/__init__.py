"""Size, in each unit, behind two small interfaces."""

from __future__ import annotations

from typing import Protocol

from .._text.buffer import View


class Measure(Protocol):
    """Shared by every document and thread of a chunker."""

    # A hard limit applies to a chunk's final text. The others are estimates and apply to its body.
    hard: bool

    def count(self, text: str) -> int:
        """The exact size of a text, a model's special tokens included."""

    def ruler(self, position: int, fine: bool = False) -> Ruler:
        """A ruler for the stretch from a position on. Unless `fine`, it may round to words."""


class Ruler(Protocol):
    """Measures spans of one stretch, and may remember what it has counted."""

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        """How far the text from `start` fits `size`, behind `head` if the limit is hard.

        For a hard limit this may be an estimate: the caller checks what it settles on.
        """

    def back(self, view: View, start: int, end: int, size: int) -> int:
        """Where the longest tail of the span that fits `size` begins."""

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        """The exact size of a span between `head` and `tail`."""

    def release(self, position: int) -> None:
        """Nothing before this document position will be measured again."""
