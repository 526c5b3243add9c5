"""Size, in each unit, behind two small interfaces."""

from __future__ import annotations

from abc import ABC, abstractmethod

from .._text.buffer import View


class Measure(ABC):
    """Shared by every document and thread of a chunker."""

    # A hard limit applies to a chunk's final text. The others are estimates and apply to its body.
    hard = True

    @abstractmethod
    def count(self, text: str) -> int:
        """The exact size of a text, a model's special tokens included."""

    @abstractmethod
    def ruler(self, position: int, fine: bool = False) -> Ruler:
        """A ruler for the stretch from a position on. Unless `fine`, it may round to words."""


class Ruler(ABC):
    """Measures spans of one stretch, and may remember what it has counted."""

    @abstractmethod
    def reach(self, view: View, start: int, size: int, head: str) -> int:
        """How far the text from `start` fits `size`, behind `head` if the limit is hard.

        For a hard limit this may be an estimate: the caller checks what it settles on.
        """

    @abstractmethod
    def back(self, view: View, start: int, end: int, size: int) -> int:
        """Where the longest tail of the span that fits `size` begins."""

    @abstractmethod
    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        """The exact size of a span between `head` and `tail`."""

    @abstractmethod
    def release(self, position: int) -> None:
        """Nothing before this document position will be measured again."""
