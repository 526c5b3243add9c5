"""The part of the document that is still needed, and the views through which cutters read it.

This is what makes streaming equal to batch. A cutter decides from a `View`. When a decision needs
text past the end of an open view, `View.clamp` or a ruler raises `NeedMoreText`, and it is tried
again later. So no decision ever depends on how much text happened to have arrived.
"""

from __future__ import annotations

import re
from typing import Final

_BLANKS: Final = re.compile(r"\s*")
_MIN_RELEASE = 4096  # dropping less is not worth the copy


class NeedMoreText(Exception):
    """A decision needs text that has not arrived: at least `characters` more."""

    def __init__(self, characters: int) -> None:
        self.characters = characters


class View:
    """`text[:end]`, where `text` starts at document position `base`. Indexes are into `text`."""

    __slots__ = ("base", "closed", "end", "ends_section", "text")

    def __init__(self, text: str, base: int, end: int, closed: bool) -> None:
        self.text = text
        self.base = base
        self.end = end
        self.closed = closed  # True: nothing follows `end`
        self.ends_section = False  # and not just because of a gap or a page marker

    def clamp(self, index: int) -> int:
        """`index`, or the end of a closed view. On an open view `text[index]` can then be read."""
        if index < self.end:
            return index
        if self.closed:
            return self.end
        raise NeedMoreText(index - self.end + 1)

    def starts_line(self, index: int) -> bool:
        return index == 0 or self.text[index - 1] == "\n"

    def skip_blanks(self, index: int) -> int:
        if index >= self.end or not self.text[index].isspace():
            return index
        if index + 2 < self.end and not self.text[index + 2].isspace():  # as after most blocks
            return index + (2 if self.text[index + 1].isspace() else 1)
        return _BLANKS.match(self.text, index, self.end).end()  # type: ignore[union-attr]


def trim_end(text: str, start: int, end: int) -> int:
    """The end of `text[start:end]` without its trailing blanks."""
    if end - 2 > start and not text[end - 3].isspace():  # as after most blocks
        if not text[end - 1].isspace():
            return end
        return end - (2 if text[end - 2].isspace() else 1)
    while end - 16 > start:
        if kept := len(text[end - 16 : end].rstrip()):
            return end - 16 + kept
        end -= 16
    return start + len(text[start:end].rstrip()) if end > start else end


class Buffer:
    """Text by document position. Appending is cheap: pieces are joined only when read."""

    def __init__(self) -> None:
        self.base = 0
        self.end = 0
        self._text = ""
        self._unjoined: list[str] = []
        self._cursor = 0  # a position whose line number is known
        self._cursor_line = 1

    def append(self, text: str) -> None:
        if text:
            self._unjoined.append(text)
            self.end += len(text)

    def text(self) -> str:
        """Everything from `base` on."""
        if self._unjoined:
            self._text += "".join(self._unjoined)
            self._unjoined.clear()
        return self._text

    def slice(self, start: int, end: int) -> str:
        return (self.text() if self._unjoined else self._text)[start - self.base : end - self.base]

    def view(self, start: int, stop: int, closed: bool, trim: bool = True) -> View:
        """A view up to `stop`. An open one is always trimmed: its last blanks may become a gap."""
        text, base = self.text() if self._unjoined else self._text, self.base
        end = trim_end(text, start - base, stop - base) if trim or not closed else stop - base
        return View(text, base, end, closed)

    def lines_of(self, start: int, end: int) -> tuple[int, int]:
        """A span's first and last line, from 1. Cheap when it is near the last one asked for."""
        text, base = self.text() if self._unjoined else self._text, self.base
        if start >= self._cursor:
            first = self._cursor_line + text.count("\n", self._cursor - base, start - base)
        else:
            first = self._cursor_line - text.count("\n", start - base, self._cursor - base)
        self._cursor = max(start, end - 1)
        self._cursor_line = last = first + text.count("\n", start - base, end - 1 - base)
        return first, last

    def worth_releasing(self, position: int) -> bool:
        """True once most of the buffer lies before `position`, which keeps the copying linear."""
        stale = position - self.base
        return stale >= _MIN_RELEASE and stale >= self.end - position

    def release(self, position: int) -> None:
        self.lines_of(position, position + 1)
        self._text = self.text()[position - self.base :]
        self.base = position
