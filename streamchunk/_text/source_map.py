"""The way back from rewritten text to its input."""

from __future__ import annotations

from bisect import bisect_right

Place = tuple[int, int, int, int]  # start, end, start_line, end_line


def spanning(first: Place, last: Place) -> Place:
    return first[0], last[1], first[2], last[3]


class SourceMap:
    """For each run of the output, how far it lies from its input, or what input it replaces.

    What is left out goes with the character before it.
    """

    def __init__(self) -> None:
        self.is_needed = False
        self._positions = [0]
        self._runs: list[tuple[int, int, Place | None]] = [(0, 0, None)]  # characters, lines

    @property
    def positions(self) -> list[int]:
        """Where each run of the output starts."""
        return self._positions

    def shift(self, position: int, characters: int, lines: int, whole: Place | None = None) -> None:
        self.is_needed = True
        if position == self._positions[-1]:
            self._runs[-1] = characters, lines, whole
        else:
            self._positions.append(position)
            self._runs.append((characters, lines, whole))

    def omit(self, position: int, characters: int, lines: int = 0) -> None:
        if characters:
            last = self._runs[-1]
            self.shift(position, last[0] + characters, last[1] + lines)

    def replace(self, position: int, place: Place) -> None:
        last = self._runs[-1]
        self.shift(position, last[0], last[1], place)

    def restore(self, place: Place) -> Place:
        start, end, start_line, end_line = place
        characters, lines, whole = self._runs[-1]
        if end > start >= self._positions[-1] and not whole:  # as behind front matter
            return start + characters, end + characters, start_line + lines, end_line + lines
        characters, lines, whole = self._runs[bisect_right(self._positions, start) - 1]
        start, start_line = whole[::2] if whole else (start + characters, start_line + lines)
        if whole := self._runs[bisect_right(self._positions, max(0, end - 1)) - 1][2]:
            return start, max(start, whole[1]), start_line, max(start_line, whole[3])
        characters, lines, _ = self._runs[bisect_right(self._positions, end) - 1]
        return start, end + characters, start_line, end_line + lines

    def restore_runs(self, start: int, end: int) -> list[tuple[int, int, int, int]]:
        """A span, cut into runs: the start and end of each, here and in the input.

        Unlike in `restore`, what is left out goes with none of them.
        """
        found = []
        number = bisect_right(self._positions, start) - 1
        while start < end:
            characters, _, whole = self._runs[number]
            number += 1
            stop = min(end, self._positions[number]) if number < len(self._positions) else end
            low, high = whole[:2] if whole else (start + characters, stop + characters)
            found.append((start, stop, low, high))
            start = stop
        return found

    def forget(self, start: int, end: int) -> tuple[int, int]:
        """No position between these will be restored. Returns the same span of the input."""
        first, last = bisect_right(self._positions, start), bisect_right(self._positions, end) - 1
        (before, _, above), (after, _, below) = (
            self._runs[max(0, first - 1)],
            self._runs[max(0, last)],
        )
        span = above[1] if above else start + before, below[0] if below else end + after
        del self._positions[first:last], self._runs[first:last]
        return span

    def release(self, position: int) -> int:
        """Forget what lies before a position, and return that position in the input."""
        stale = bisect_right(self._positions, position) - 1
        del self._positions[:stale], self._runs[:stale]
        earliest = [whole[0] for _, _, whole in self._runs if whole]  # a label is written late
        return min(earliest if self._runs[0][2] else [position + self._runs[0][0], *earliest])
