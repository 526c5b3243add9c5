"""The level of each heading: as written, or guessed for `infer_headings`."""

import re
from collections.abc import Callable
from typing import Any, Final, NamedTuple

from .marks import TOO_DEEP

_TITLE_LEVEL: Final = 0
_BELOW_ALL: Final = 7  # a bold line's level, so that any real heading ends its section
NUMBER: Final = re.compile(
    r"[*_]*(?:(?i:chapter|section|appendix|annex|part|§) ?)?"
    r"(\d{1,3}|[A-Z]|[IVX]{2,5})((?:\.\d{1,3})*)([.):]?)(?=[\s*_]|\Z)"
)

Number = tuple[str, ...]


class Open(NamedTuple):
    level: int
    hashes: int
    number: Number
    title: str
    is_echo: bool = False  # its number is that of a chapter above it, and the next goes beside that


class Levels:
    def __init__(self, deepest: int, infers: bool, has_title: Callable[[], bool]) -> None:
        self.infers = infers
        self._has_title = has_title  # known by the time that a heading comes
        self._deepest = deepest
        self._open: list[Open] = []
        self._closed: list[Open] = []  # a path of numbers that may go on, though it was closed
        self.reopened: list[Open] = []  # of it, by the last heading
        self._is_first = True

    @property
    def current(self) -> int:
        """A heading that is no deeper than this ends the section."""
        return max(1, self._open[-1].level) if self._open else 1

    @property
    def has_section(self) -> bool:
        return bool(self._open)

    def resume(self, level: int) -> bool:
        """End the deeper sections. True if there were any."""
        is_deeper = self.current > level
        self._open = [heading for heading in self._open if heading.level <= level]
        return is_deeper

    def add(self, hashes: int | None, title: str, follows_heading: bool) -> tuple[int, int]:
        """A heading's level, and how many hashes to write. A bold line has had none."""
        self.reopened = []
        level = _BELOW_ALL if hashes is None else hashes
        if hashes is None:
            real = [heading.hashes for heading in self._open if heading.level < _BELOW_ALL]
            hashes = real[-1] + 1 if real else 2
        if self.infers and title:
            return self._infer(level, hashes, title)
        return self._push(level, hashes, (), title)

    def save(self) -> list[Any]:
        return [self._is_first, self._saved(self._open), self._saved(self._closed)]

    def _saved(self, path: list[Open]) -> list[list[Any]]:
        return [
            [h.level, h.hashes, list(h.number), h.title if self.infers else "", h.is_echo]
            for h in path
        ]

    def restore(self, saved: list[Any]) -> None:
        def heading(
            level: Any, hashes: Any, number: Any, title: Any = "", echo: Any = False
        ) -> Open:
            return Open(int(level), int(hashes), tuple(map(str, number)), str(title), bool(echo))

        self._is_first = bool(saved[0])
        self._open = [heading(*each) for each in saved[1][:128]]
        self._closed = [heading(*each) for path in saved[2:3] for each in path[:128]]
        if not all(
            0 <= each.level < TOO_DEEP and 0 < each.hashes <= 6
            for each in self._open + self._closed
        ):
            raise ValueError("a heading's level is out of range")

    def level_of_break(self, level: int, hashes: int) -> int:
        return level if hashes <= self._deepest else TOO_DEEP

    def number_of(self, title: str) -> Number | None:
        """A subclass may know more kinds."""
        return None

    def closes(self, headings: list[Open], number: Number) -> None:
        """A subclass may remember them."""

    def _infer(self, level: int, hashes: int, title: str) -> tuple[int, int]:
        number, is_word = self.number_of(title) or (), False
        if not number and (found := NUMBER.match(title)):
            number = found[1], *found[2].split(".")[1:]
            is_word = found[0].lstrip("*_").isalpha() and len(found[1]) == 1  # "A guide"
        is_first, self._is_first = self._is_first, False
        if is_first and not self._has_title() and (not number or is_word):
            return self._push(_TITLE_LEVEL, 1, (), title)
        for path in (self._open, self._closed) if number else ():
            for depth in reversed(range(len(path))):
                other = path[depth]
                is_below = (
                    bool(other.number) and other.number == number[: len(other.number)] != number
                )
                if is_below or (not (is_word or other.is_echo) and _follows(number, other.number)):
                    if path is self._closed:
                        self._reopen(path[: depth + is_below])
                    return self._push(
                        other.level + is_below, other.hashes + is_below, number, title
                    )
        return self._push(level, hashes, number, title)

    def _reopen(self, path: list[Open]) -> None:
        self.reopened = [each for each in path if each not in self._open]
        self._open = [each for each in self._open if not each.level] + path

    def _push(self, level: int, hashes: int, number: Number, title: str) -> tuple[int, int]:
        depth = len(self._open)
        while depth and self._open[depth - 1].level >= level:
            depth -= 1
        closed, self._open = self._open[depth:], self._open[:depth]
        self.closes(closed, number)
        self._open.append(Open(level, min(hashes, 6), number, title))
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
