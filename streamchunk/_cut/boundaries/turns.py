"""The turns of a transcript. One lasts from its label to the next, or to the paragraph's end.

Wrapped prose may also put a word and a colon at the start of a line, so the line above has a say.
Where it is unclear whether a turn begins, no cut is preferred, and nobody is named from there on.
"""

from __future__ import annotations

import re
from typing import Final

from ..._parse.blocks import Block
from ..._parse.document import MAX_TURN
from ..._text.buffer import View
from .speakers import MAX_LABEL, Label, read_label

_CONTEXT: Final = 12  # characters, which show how the line above ends
_FINISHED: Final = re.compile(r"(?:[.!?…。！？؟।)\]—–]|--)[\"'”’»」*_]*[ \\]*\n\Z")
_LAST_LINE_WITH_COLON: Final = re.compile(rf"(?s).*\n(?=[^\n:：]{{1,{MAX_LABEL}}}+[:：])")
_UNKNOWN: Final = ""  # the speaker of what may or may not be a turn


def last_turn_start(view: View, block: Block, after: int, top: int) -> int | None:
    """In `(after, top]`."""
    line = view.text.rfind("\n", after, top) + 1
    while line:
        start = view.skip_blanks(line)
        if start <= top and _speaker(view, block, line):
            return start
        line = _line_with_colon(view.text, after, line)
    return None


class Speakers:
    """Says whose turn a place is in. It remembers its last search, to read few lines twice."""

    def __init__(self) -> None:
        self._block: Block | None = None
        # The lines between these positions begin no turn, apart from the first if there is a name.
        self._from = self._to = 0
        self._name: str | None = None

    def before(self, view: View, block: Block, start: int) -> str:
        """The speaker whom a part from `start`, within the block, would not name itself.

        May raise `NeedMoreText`.
        """
        text, first = view.text, block.content - view.base
        floor = max(first, start - MAX_TURN)
        if not (line := text.rfind("\n", floor, start) + 1):
            if floor > first:
                return _UNKNOWN
            line = first
        view.clamp(line + MAX_LABEL)
        if (name := _speaker(view, block, line)) is not None:
            label = read_label(text, line, view.end)
            return name if label and label.end <= start else _UNKNOWN
        return self._above(view, block, floor, line) if line > first else _UNKNOWN

    def _above(self, view: View, block: Block, floor: int, end: int) -> str:
        """Of the last turn that begins in `[floor, end)`. Whole lines read alike in any view."""
        base, first = view.base, block.content - view.base
        is_known = block is self._block and self._from < base + end
        if (
            not is_known
            or self._to - base < floor
            or (self._name is None and self._from > base + floor)
        ):
            line, self._name = _last_turn(view, block, first, floor, end)
            self._block, self._from, self._to = block, base + line, base + end
        elif self._to < base + end:
            line, name = _last_turn(view, block, first, self._to - base, end)
            self._to = base + end
            if name is not None:
                self._from, self._name = base + line, name
        return self._name if self._name and self._from - base >= floor else _UNKNOWN


def _last_turn(
    view: View, block: Block, first: int, floor: int, end: int
) -> tuple[int, str | None]:
    """Where in `[floor, end)` it begins, and its speaker; or else `floor` and None."""
    line = end
    while line > floor:
        line = _line_with_colon(view.text, max(first, floor - 1), line) or first
        if line >= floor and (name := _speaker(view, block, line)) is not None:
            return line, name
    return floor, None


def _line_with_colon(text: str, after: int, end: int) -> int:
    """The last line in `(after, end)` that has one within a label's reach; 0 if there is none."""
    found = _LAST_LINE_WITH_COLON.match(text, after, end)
    return found.end() if found else 0


def _speaker(view: View, block: Block, line: int) -> str | None:
    """Whose turn begins with this line. None if it goes on from the line above."""
    text, first = view.text, block.content - view.base
    if not (label := read_label(text, line, view.end)):
        return None
    if line == first or label.is_timed:
        return label.name if label.is_name else None
    is_finished = _FINISHED.search(text, max(first, line - _CONTEXT), line) is not None
    if label.is_name:
        return label.name if is_finished or _label_above(view, first, line) else _UNKNOWN
    if " " not in label.name:  # a nickname in a chat, if the line above has one too
        above = _label_above(view, first, line)
        if above and not above.is_name and " " not in above.name:
            return label.name
    return _UNKNOWN if is_finished else None


def _label_above(view: View, first: int, line: int) -> Label | None:
    floor = max(first, line - MAX_TURN)
    above = view.text.rfind("\n", floor, line - 1) + 1
    label = read_label(view.text, above or first, line) if above or floor == first else None
    return label if label and (label.is_name or " " not in label.name) else None
