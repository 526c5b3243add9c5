"""Drops base64 payloads, which no reader sees and no model can use."""

from __future__ import annotations

import re
from typing import Any, Final

from .rewriter import Rewriter

MIN_PAYLOAD: Final = 256  # shorter base64 is an icon or an example, and stays
_MARK: Final = re.compile(r"base64(?:(?<=;base64),|(?<=%3[Bb]base64)%2[Cc])")
_LONGEST_MARK: Final = len("%3Bbase64%2C")
_DIGIT = r"(?:[A-Za-z0-9+/=]|%(?:2[BbFf]|3[Dd]|0[AaDd]|20))"
_RUN: Final = re.compile(rf"(?:[A-Za-z0-9+/=]+|{_DIGIT})*")
_WRAP = r"(?:\n[ \t]{0,64}| |&#(?:10|xA);|\\n)"
# What follows a wrap is more of the payload if it is too long for a word, or ends as one does.
_FULL_LINE: Final = re.compile(rf"{_WRAP}(?={_DIGIT}{{32,255}}(?:[\s\"')>&\\]|\Z))")
_LONG_LINE: Final = re.compile(rf"{_WRAP}(?={_DIGIT}{{256}})")
_LAST_LINE: Final = re.compile(rf"{_WRAP}(?={_DIGIT}+[\"')>]|(?!=){_DIGIT}+(?<==)(?:\s|\Z))")
_UNDECIDED: Final = re.compile(rf"(?:%\w?|&#?\w?\w?|\\|{_WRAP}[A-Za-z0-9+/=%]{{0,800}})?\Z")


class Payloads(Rewriter):
    _length = 0  # of the output so far
    _recent = ""  # the end of that output, which may be a mark or the start of one
    _held = ""  # what follows a mark, while it is too short to drop or may not belong to it
    _is_dropping = False
    _is_wrapped = False
    _is_padded = False

    def feed(self, text: str, final: bool) -> str:
        position = len(self._recent)
        text, self._held = self._recent + self._held + text, ""
        parts = []
        for mark in _MARK.finditer(text) if "base64" in text else ():
            if (start := mark.end()) < position:
                continue
            parts.append(text[position:start])
            self._length += start - position
            position, is_unfinished = self._end(text, start, final)
            if self._is_dropping or position - start >= MIN_PAYLOAD:
                self.map.omit(self._length, position - start, text.count("\n", start, position))
                self._is_dropping = is_unfinished
            else:
                position = start
            if is_unfinished:
                self._recent, self._held = ";base64,", text[position:]
                return "".join(parts)
        self._length += len(text) - position
        self._recent = text[-_LONGEST_MARK + 1 :]
        return "".join(parts) + text[position:]

    def _end(self, text: str, position: int, final: bool) -> tuple[int, bool]:
        """Where the payload ends, and whether later text may move that."""
        if not self._is_dropping:
            self._is_wrapped = self._is_padded = False
        start = position
        while True:
            end = _RUN.match(text, position).end()  # type: ignore[union-attr]
            if end > position:
                self._is_padded = text.endswith(("=", "%3D", "%3d"), position, end)
            if not final and _UNDECIDED.match(text, end):
                return end, True
            wrap = _FULL_LINE.match(text, end) or (self._is_wrapped and _LAST_LINE.match(text, end))
            if self._is_dropping or end - start >= MIN_PAYLOAD:
                wrap = wrap or _LONG_LINE.match(text, end)
            if not wrap or self._is_padded:
                return end, False
            position, self._is_wrapped = wrap.end(), True

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        return True
