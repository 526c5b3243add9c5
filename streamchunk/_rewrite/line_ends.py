"""Drops a leading BOM, and makes every line end `\\n`."""

from __future__ import annotations

from typing import Any

from .rewriter import Rewriter


class LineEnds(Rewriter):
    _length = 0  # of the output so far
    _skipped = "\ufeff"  # the character that is dropped if it comes next

    def feed(self, text: str, final: bool) -> str:
        if not text:
            return text
        # A CR ends its line at once, so that a heading does not wait for an LF that may not come.
        skipped, self._skipped = self._skipped, "\n" if text[-1] == "\r" else ""
        if text[0] == skipped:
            self.map.omit(self._length, 1)
            text = text[1:]
        if "\r" in text:
            lines, position = text.split("\r\n"), self._length
            for line in lines[:-1]:
                position += len(line) + 1
                self.map.omit(position, 1)
            text = "\n".join(lines).replace("\r", "\n")
        self._length += len(text)
        return text

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        return True

    def resume(self, states: dict[str, Any]) -> None:
        self._skipped = ""
