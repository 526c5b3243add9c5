"""A stage that changes text before the scanner reads it, and keeps the way back to its input."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from .._text.source_map import SourceMap


class Rewriter(ABC):
    """Its output, taken together, depends on the document alone and never on the pieces."""

    def __init__(self) -> None:
        self.map = SourceMap()
        self.is_cut_short = False  # its final text is not the document's end, as in a peek

    @abstractmethod
    def feed(self, text: str, final: bool) -> str:
        """As much of the output as is decided."""

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        """Whether reading can begin anew at a heading's position in the output.

        If so, it has added to `states` what `resume` needs. Positions are asked for in order.
        """
        return False

    def resume(self, states: dict[str, Any]) -> None:  # noqa: B027
        """Before any text: begin at such a heading. Raises for values that make no sense."""
