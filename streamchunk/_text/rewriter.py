"""A stage that changes text before the scanner reads it, and keeps the way back to its input."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right

Place = tuple[int, int, int, int]  # start, end, start_line, end_line


class SourceMap:
    """What was left out up to each position. An omission goes with the character before it."""

    def __init__(self) -> None:
        self.positions = [0]
        self.characters = [0]
        self.lines = [0]

    def omit(self, position: int, characters: int, lines: int = 0) -> None:
        if position == self.positions[-1]:
            self.characters[-1] += characters
            self.lines[-1] += lines
        else:
            self.positions.append(position)
            self.characters.append(self.characters[-1] + characters)
            self.lines.append(self.lines[-1] + lines)

    def restore(self, place: Place) -> Place:
        start, end, start_line, end_line = place
        first, last = bisect_right(self.positions, start) - 1, bisect_right(self.positions, end) - 1
        return (
            start + self.characters[first],
            end + self.characters[last],
            start_line + self.lines[first],
            end_line + self.lines[last],
        )

    def release(self, position: int) -> int:
        """Forget what lies before a position, and return that position in the input."""
        stale = bisect_right(self.positions, position) - 1
        del self.positions[:stale], self.characters[:stale], self.lines[:stale]
        return position + self.characters[0]


class Rewriter(ABC):
    """Its output, taken together, depends on the document alone and never on the pieces."""

    def __init__(self) -> None:
        self.map = SourceMap()

    @abstractmethod
    def feed(self, text: str, final: bool) -> str:
        """As much of the output as is decided."""
