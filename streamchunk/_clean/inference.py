"""The level of each heading: as written, or guessed for `infer_headings`."""

import re
from collections.abc import Callable
from typing import Final

from .marks import TOO_DEEP

_TITLE_LEVEL: Final = 0
_BELOW_ALL: Final = 7  # a bold line's level, so that any real heading ends its section
_NUMBER: Final = re.compile(
    r"[*_]*(?:(?i:chapter|section|appendix|annex|part|§) ?)?"
    r"(\d{1,3}|[A-Z]|[IVX]{2,5})((?:\.\d{1,3})*)([.):]?)(?=[\s*_]|\Z)"
)

Number = tuple[str, ...]


class Levels:
    def __init__(self, deepest: int, infers: bool, has_title: Callable[[], bool]) -> None:
        self.infers = infers
        self._has_title = has_title  # known by the time that a heading comes
        self._deepest = deepest
        self._open: list[tuple[int, int, Number]] = []  # level, hashes, number
        self._is_first = True

    @property
    def current(self) -> int:
        """A heading that is no deeper than this ends the section."""
        return max(1, self._open[-1][0]) if self._open else 1

    def resume(self, level: int) -> bool:
        """End the deeper sections. True if there were any."""
        is_deeper = self.current > level
        self._open = [heading for heading in self._open if heading[0] <= level]
        return is_deeper

    def add(self, hashes: int | None, title: str) -> tuple[int, int]:
        """A heading's level, and how many hashes to write. A bold line has had none."""
        level = _BELOW_ALL if hashes is None else hashes
        if hashes is None:
            real = [heading[1] for heading in self._open if heading[0] < _BELOW_ALL]
            hashes = real[-1] + 1 if real else 2
        if self.infers and title:
            return self._infer(level, hashes, title)
        return self._push(level, hashes, ())

    def level_of_break(self, level: int, hashes: int) -> int:
        return level if hashes <= self._deepest else TOO_DEEP

    def _infer(self, level: int, hashes: int, title: str) -> tuple[int, int]:
        found = _NUMBER.match(title)
        number = (found[1], *found[2].split(".")[1:]) if found else ()
        is_word = found and found[0].lstrip("*_").isalpha() and len(found[1]) == 1  # "A guide"
        is_first, self._is_first = self._is_first, False
        if is_first and not self._has_title() and (not found or is_word):
            return self._push(_TITLE_LEVEL, 1, ())
        for other_level, other_hashes, other in reversed(self._open if number else []):
            if other and other == number[: len(other)] != number:
                return self._push(other_level + 1, other_hashes + 1, number)
            if not is_word and _follows(number, other):
                return self._push(other_level, other_hashes, number)
        return self._push(level, hashes, number)

    def _push(self, level: int, hashes: int, number: Number) -> tuple[int, int]:
        while self._open and self._open[-1][0] >= level:
            self._open.pop()
        self._open.append((level, min(hashes, 6), number))
        return level, min(hashes, 6)


def _follows(number: Number, other: Number) -> bool:
    if len(number) != len(other) or number[:-1] != other[:-1]:
        return False
    if len(number) > 1:
        return True
    # A list of steps that starts again at 1 is not beside its chapter.
    this, that = number[0], other[0]
    if this.isdigit() and that.isdigit():
        return int(this) == int(that) + 1
    return len(this) == len(that) == 1 and ord(this) == ord(that) + 1
