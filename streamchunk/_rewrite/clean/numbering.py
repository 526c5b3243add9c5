"""The kinds of number that `infer_headings` knows, and numbers that go on below other headings."""

from __future__ import annotations

import re
from typing import Final

from .inference import NUMBER, Levels, Number, Open, kind_of

PARTS: Final = (  # of a document, that a number names
    "chapter|part|article|section|clause|schedule|exhibit|annex|appendix|attachment|addendum|step"
    "|question|exercise|lesson|example|phase|item|note|anlage|anhang|annexe|anexo|allegato"
)
# The parts that a line may name though it is not marked as a heading, from the largest.
_ADDED: Final = ("schedule", "exhibit", "annex", "appendix")
_LARGE: Final = (*_ADDED, "part", "chapter")
_SMALL: Final = ("article", "item", "section", "clause", "§")
DIVISIONS: Final = _LARGE + _SMALL
_VALUES: Final = {"i": 1, "v": 5, "x": 10, "l": 50}
_CHINESE: Final = re.compile(r"[*_]*第 ?([\d一二三四五六七八九十百零〇]{1,6}) ?([章节節])")
_LETTERED: Final = re.compile(r"[*_]*([IVX]{1,6}|[A-Z])[.)](?=[\s*_])")
_ARTICLE: Final = re.compile(r"[*_]*(?i:article|clause) (\d{1,3}|[IVXL]{1,7})\b(?!\.\d)")
_PART: Final = re.compile(rf"[*_]*(?i:{PARTS}) (?:\d{{1,3}}|[A-Z]|[IVX]+)\b(?!\.\d)")
_FIRST_OF_SERIES: Final = re.compile(r"[*_]*[^\W\d]+ 1\b(?![.,]\d)")
_ONLY_NUMBER: Final = re.compile(
    r"[*_]*(?:(?i:chapter|part|article|appendix|annex) (?:\d{1,3}|[A-Z]|[IVX]+)|第.{1,8}章)[.:*_]*"
)
_DIVISION: Final = re.compile(rf"[*_]*(?i:{'|'.join(DIVISIONS)})\s*(?:\d|[IVXL]+\b|[A-Z]\b)")
_ROMAN_BEFORE: Final = {"V": "IV", "X": "IX"}


def number_value(number: str) -> int:
    """Of digits, or of a Roman number in lower case."""
    if number.isdecimal():
        return int(number)
    values = [_VALUES[letter] for letter in number if letter in _VALUES]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


class Numbering(Levels):
    def add(self, hashes: int | None, title: str, follows_heading: bool) -> tuple[int, int]:
        if _PART.match(title) or _FIRST_OF_SERIES.match(title):  # so it is not the document's title
            self.awaits_title = False
        above = self._open[-1] if follows_heading and self._open else None
        if above and above.number and _ONLY_NUMBER.fullmatch(above.title):
            found = NUMBER.match(title)
            if title and not (self.number_of(title) or (found and not found[0].isalpha())):
                return self._add_name(above, hashes or above.hashes, title)
        levels = super().add(hashes, title, follows_heading)
        *outer, last = self._open
        if _PART.match(title) and any(
            o.number == last.number and _PART.match(o.title) for o in outer
        ):
            self._open[-1] = last._replace(is_echo=True)  # a running header that was left
        return levels

    def hashes_for_division(self, title: str) -> int:
        kind = kind_of(title)
        divisions = [each for each in self._open if each.level and _DIVISION.match(each.title)]
        for other in divisions:
            if kind_of(other.title) == kind:
                return min(other.level, 6)
        if kind in _LARGE:  # articles and sections hold each other either way, and these hold both
            smaller = DIVISIONS[DIVISIONS.index(kind) :]
            for other in divisions:
                if kind_of(other.title) in smaller or {kind, kind_of(other.title)} <= set(_ADDED):
                    return min(other.level, 6)
        return super().hashes_for_division(title)

    def _add_name(self, above: Open, hashes: int, title: str) -> tuple[int, int]:
        """A chapter's name, below its number. Converters often take the number for the deeper."""
        self.reopened = []
        is_in_part = any(each.number for each in self._open[:-1])
        if hashes < above.level and not is_in_part:
            self._push(hashes, hashes, above.number, above.title)
            self.reopened = [above := self._open[-1]]
        name = Open(above.level + 1, min(above.hashes + 1, 6), above.number, title, True)
        self._open.append(name)
        return name.level, name.hashes

    def number_of(self, title: str) -> Number | None:
        above = [each.number for each in (*self._closed, *self._open) if each.number]
        if found := _CHINESE.match(title):
            chapter = next((n[:2] for n in reversed(above) if n[0] == "章"), ("节",))
            return ("章", found[1]) if found[2] == "章" else (*chapter, found[1])
        if found := _ARTICLE.match(title):
            return "article", str(number_value(found[1].lower()))
        if (found := NUMBER.match(title)) and found[2] and ("article", found[1]) in above:
            return "article", found[1], *found[2].split(".")[1:]
        if found := _LETTERED.match(title):
            mark = found[1]
            letter_before = chr(ord(mark) - 1) if len(mark) == 1 else ""
            if (letter_before,) in above:
                return None  # the I after H
            last = next((n for n in reversed(above) if n[0] == "I" and len(n) > 1), ())
            if last[1:] == (letter_before,):
                return "I", mark  # J shows that I was a letter
            is_next_letter = len(last) > 2 and last[2] == letter_before
            is_roman = len(mark) > 1 or mark == "I" or last[1:2] == (_ROMAN_BEFORE.get(mark),)
            if is_roman and not is_next_letter:
                return "I", mark
            if last:
                return *last[:2], mark
        return None

    def closes(self, headings: list[Open], number: Number) -> None:
        if number:
            self._closed = []
        elif any(each.number for each in headings):
            self._closed = [each for each in (*self._open, *headings) if each.level]
