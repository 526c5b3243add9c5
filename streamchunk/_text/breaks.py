"""Breaks: spans that end a chunk and belong to no body. Here are those that need no Markdown."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from .buffer import trim_end


class Gap(NamedTuple):
    start: int
    end: int


class PageBreak(NamedTuple):
    start: int
    end: int
    page: int | None  # the one that follows, if the marker says


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    title: str  # as it is written


class Resume(NamedTuple):
    """The sections that are deeper than `level` end here, with no heading."""

    start: int
    end: int
    level: int


class Anchor(NamedTuple):
    """For the heading on the line above, which does not wait to see whether one follows."""

    start: int
    end: int
    name: str


Break = Gap | PageBreak | Heading | Resume | Anchor

MAX_BLANKS: Final = 1024  # a longer run ends a chunk, so that no chunk has to hold an endless one
_STRIDE: Final = MAX_BLANKS // 8
_BLANK_SAMPLES: Final = re.compile(r"\s{8}")
_BLANKS: Final = re.compile(r"\s*")


class GapFinder:
    """Reports each overlong run of blanks, in parts if it goes on through several pieces."""

    def __init__(self) -> None:
        self._position = 0
        self._unreported = 0  # where the blanks that end the text so far begin
        self._in_gap = False

    def feed(self, text: str) -> list[Break]:
        base = self._position
        self._position += len(text)
        gaps: list[Break] = []
        index = len(text) - len(text.lstrip())
        if self._in_gap or base + index - self._unreported > MAX_BLANKS:
            gaps.append(Gap(self._unreported, base + index))
            self._unreported = base + index
            self._in_gap = True
        if index == len(text):
            return gaps

        self._in_gap = False
        self._unreported = base + len(text.rstrip())
        if len(text) <= MAX_BLANKS:
            return gaps
        # Any overlong run covers eight samples in a row, so most text is never looked at.
        samples = text[::_STRIDE]
        while found := _BLANK_SAMPLES.search(samples, -(-index // _STRIDE)):
            inside = found.start() * _STRIDE
            start = trim_end(text, index, inside)
            index = _BLANKS.match(text, inside).end()  # type: ignore[union-attr]
            if index - start > MAX_BLANKS:
                gaps.append(Gap(base + start, base + index))
                if index == len(text):
                    self._in_gap = True
                    self._unreported = self._position
        return gaps


class DelimiterScanner:
    """The scanner for plain text: finds literal delimiters, the longest where several match."""

    def __init__(self, delimiters: Sequence[str]) -> None:
        longest_first = sorted(delimiters, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first))) if delimiters else None
        self._unfinished = {text[:n] for text in delimiters for n in range(1, len(text))}
        self._longest = len(longest_first[0]) if delimiters else 0
        self._held = ""
        self.settled = 0  # no later break starts before this position

    def feed(self, text: str, final: bool) -> list[Break]:
        text, base = self._held + text, self.settled
        breaks: list[Break] = []
        undecided = len(text) if final else self._first_unfinished(text, 0)
        for found in self._pattern.finditer(text) if self._pattern else ():
            if found.start() >= undecided:
                break
            breaks.append(Gap(base + found.start(), base + found.end()))
            if found.end() > undecided:
                undecided = self._first_unfinished(text, found.end())
        self._held = text[undecided:]
        self.settled = base + undecided
        return breaks

    def _first_unfinished(self, text: str, start: int) -> int:
        """Where a delimiter may have begun that only later text can complete."""
        for index in range(max(start, len(text) - self._longest + 1), len(text)):
            if text[index:] in self._unfinished:
                return index
        return len(text)
