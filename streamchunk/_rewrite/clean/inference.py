"""The level of each heading: as written, or guessed for `infer_headings`."""

import re
from collections.abc import Callable
from typing import Any, Final, NamedTuple

from .marks import TOO_DEEP

TITLE_LEVEL: Final = 0
_BELOW_ALL: Final = 7  # a bold line's level, so that any real heading ends its section
NUMBER: Final = re.compile(
    r"[*_]*(?:(?i:chapter|section|appendix|annex|part|§) ?)?"
    r"(\d{1,3}|[A-Z]|[IVX]{2,5})((?:\.\d{1,3})*)([.):]?)(?=[\s*_]|\Z)"
)
_KIND: Final = re.compile(r"[*_]*([^\W\d_]{3,}|§)")
_CLAUSE: Final = re.compile(r"[*_]*(?i:chapter |section |§ ?)?\d")
_QUANTITY: Final = re.compile(r"[*_]*[\d.]+ ?(?:[a-z%]|[kMGT](?:Hz|B)\b)")  # "3.5 mm jacks"
_NO_TITLE: Final = re.compile(
    r"(?i:(?:table of )?contents|introduction|abstract|preface|foreword|prologue|background"
    r"|(?:executive )?summary|acknowledge?ments|navigation(?: menu)?|menu|on this page|notes"
    r"|inhalt(?:sverzeichnis)?|einleitung|vorwort|sommaire|table des matières|préface"
    r"|índice|indice|contenidos?|introducción|introduzione|introdução|inhoud|inleiding"
    r"|содержание|оглавление|введение|目 ?[录錄次]|前 ?言|摘 ?要|はじめに"
    r"|(?:sheet|tabelle|feuil|hoja|foglio) ?\d+)"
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
        self.awaits_title = infers  # the next heading may be the document's title
        self._title_hashes = 0  # as it was written
        self._title_is_flat: bool | None = None  # the heading after it was no step deeper

    @property
    def current(self) -> int:
        """A heading that is no deeper than this ends the section."""
        return max(1, self._open[-1].level) if self._open else 1

    @property
    def has_section(self) -> bool:
        return bool(self._open)

    @property
    def has_top_section(self) -> bool:
        return any(heading.level == 1 for heading in self._open)

    @property
    def has_guessed_title(self) -> bool:
        return bool(self._open) and self._open[0].level == TITLE_LEVEL

    def note_sheet(self) -> None:
        """The last heading names a sheet. If it was taken for the title, the next sheet ends it."""
        if self._title_is_flat is None and self.has_guessed_title:
            self._title_is_flat = False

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
        title = [self._title_hashes, self._title_is_flat]
        return [self.awaits_title, self._saved(self._open), self._saved(self._closed), title]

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

        self.awaits_title = self.infers and bool(saved[0])
        for hashes, is_flat in saved[3:4]:
            self._title_hashes = int(hashes)
            self._title_is_flat = None if is_flat is None else bool(is_flat)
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

    def hashes_for_division(self, title: str) -> int:
        """Of a line such as `Article 2`, which was written with none. A subclass may rank them."""
        real = [heading.level for heading in self._open if heading.level < _BELOW_ALL]
        return min(max(1, *real) + 1, 6) if real else 2

    def closes(self, headings: list[Open], number: Number) -> None:
        """A subclass may remember them."""

    def _infer(self, level: int, hashes: int, title: str) -> tuple[int, int]:
        number, is_word = self.number_of(title) or (), False
        if not number and (found := NUMBER.match(title)):
            number = found[1], *found[2].split(".")[1:]
            is_word = found[0].lstrip("*_").isalpha() and len(found[1]) == 1  # "A guide"
        may_be_title, self.awaits_title = self.awaits_title, False
        if may_be_title and not self._has_title() and (not number or is_word):
            if not _NO_TITLE.fullmatch(title.strip("*_: ")):
                self._title_hashes = 0 if level == _BELOW_ALL else hashes
                return self._push(TITLE_LEVEL, 1, (), title)
        if self.has_guessed_title and level < _BELOW_ALL:
            self._weigh_title(hashes, is_numbered=bool(number) and not is_word)
        heading = Open(level, hashes, number, title)
        if number:
            level, hashes = self._place_number(heading, is_word)
        return self._push(level, hashes, number, title)

    def _weigh_title(self, hashes: int, is_numbered: bool) -> None:
        """The title was only a first section, if the levels prove sound and it has a peer."""
        if self._title_is_flat is None:
            self._title_is_flat = hashes != self._title_hashes + 1
        is_peer = hashes == self._title_hashes and not self._title_is_flat
        if (is_peer or hashes < self._title_hashes) and not is_numbered:
            self._open = []

    def _place_number(self, heading: Open, is_word: bool) -> tuple[int, int]:
        """Below the number that it extends, or beside the one that it follows."""
        number = heading.number
        for path in (self._open, self._closed):
            related = [
                (depth, other)
                for depth, other in enumerate(path)
                if _extends(number, other.number) or (not is_word and _is_next(heading, other))
            ]
            if not related:
                continue
            # "2" follows both a chapter 1 and its step 1. Then the written level decides.
            as_written = [each for each in related if each[1].level == heading.level]
            depth, other = (as_written if as_written and len(number) == 1 else related)[-1]
            deeper = 1 if _extends(number, other.number) else 0
            if path is self._closed:
                self._reopen(path[: depth + deeper])
            return other.level + deeper, other.hashes + deeper
        for other in self._open:
            if other.level < heading.level and _excludes(other, heading):
                return other.level, other.hashes
        return heading.level, heading.hashes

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


def kind_of(title: str) -> str:
    """The word before a number, such as "article"."""
    found = _KIND.match(title)
    return found[1].lower() if found else ""


def _extends(number: Number, other: Number) -> bool:
    return bool(other) and other == number[: len(other)] != number


def _excludes(other: Open, heading: Open) -> bool:
    """`6.1` is no part of `5`, even if the converter missed `6`. It may be of `Exhibit 5`."""
    if len(heading.number) < 2 or not other.number or _QUANTITY.match(heading.title):
        return False
    is_clause = _CLAUSE.match(other.title) and _CLAUSE.match(heading.title)
    return bool(is_clause) and heading.number[: len(other.number)] != other.number


def _is_next(heading: Open, other: Open) -> bool:
    kinds = {kind_of(each.title) for each in (heading, other)}
    is_other_series = len(kinds) > 1 and kinds <= {"part", "chapter", "section"}
    return not (other.is_echo or is_other_series) and _follows(heading.number, other.number)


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
