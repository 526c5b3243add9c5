"""Drops base64 payloads, which no reader sees and no model can use."""

from __future__ import annotations

import re

from .rewriter import Rewriter

MIN_PAYLOAD = 256  # shorter base64 is an icon or an example, and stays
_MARK = ";base64,"
_PAYLOAD = re.compile(rf"{_MARK}([A-Za-z0-9+/=]*)")


class Payloads(Rewriter):
    _length = 0  # of the output so far
    _recent = ""  # the end of that output, which may be a mark or the start of one
    _held = ""  # base64 after a mark, too short so far to drop
    _dropping = False

    def feed(self, text: str, final: bool) -> str:
        position = len(self._recent)
        text, self._held = self._recent + self._held + text, ""
        kept = ""
        for found in _PAYLOAD.finditer(text):
            start, end = found.span(1)
            kept += text[position:start]
            is_unfinished = end == len(text) and not final
            if self._dropping or end - start >= MIN_PAYLOAD:
                self.map.omit(self._length + len(kept), end - start)
                self._dropping = is_unfinished
            elif is_unfinished:
                self._held = found[1]
            else:
                kept += found[1]
            position = end
        kept += text[position:]
        self._length += len(kept)
        self._recent = _MARK if self._held or self._dropping else text[-len(_MARK) :]
        return kept
