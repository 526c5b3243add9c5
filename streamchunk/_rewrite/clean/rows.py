"""Where a row of a pipe table ends, since converters leave line ends in cells.

Read as GFM reads it, the rest of such a row would stand under the wrong headers.
"""

import re
from typing import Final, NamedTuple

from ..._parse import syntax
from ..._parse.document import MAX_ROW
from .source import Source

# If a row with line ends in its cells has more, each line is read on its own.
_MAX_LINES: Final = 16  # of one row
_WRAPPED: Final = 50  # characters, from which a line may have been wrapped
_OTHER_BLOCK: Final = re.compile(r"[ \t]*(?:#{1,6} |```|~~~|[>\f{]|<[!/A-Z]|[-|: ]*-[-|: ]*\Z)")


class Shape(NamedTuple):
    """Of the whole rows of one table."""

    width: int
    has_left_border: bool
    has_right_border: bool

    @staticmethod
    def of(delimiter: str) -> "Shape":
        row = delimiter.strip()
        return Shape(len(syntax.cells(row)), row.startswith("|"), row.endswith("|"))

    def fits(self, row: str) -> bool:
        """Whether it has all of its borders, or more."""
        row = row.strip()
        if self.has_left_border and not row.startswith("|"):
            return False
        if self.has_right_border and not row.endswith("|"):
            return False
        return "|" in row and len(syntax.cells(row)) >= self.width


def end_of_row(source: Source, shape: Shape, start: int, end: int) -> int:
    """Of the row whose first line is from `start` to `end`."""
    row = source.text[start:end]
    if not shape.fits(row):
        end = _end_of_missing_cells(source, shape, start, end)
    if shape.has_right_border or source.text[start:end].rstrip().endswith("|"):
        return end
    # With no border to show its end, the last cell goes on over plain lines up to the next row.
    return end_above_row(source, shape, end)


def end_above_row(source: Source, shape: Shape, end: int) -> int:
    """The end of the plain lines below `end`, if a row follows them; or else `end`."""
    last = end
    for _ in range(_MAX_LINES):
        line = _line_below(source, last)
        if line is None or not line.strip():
            break
        if "|" in line:
            return last if shape.fits(line) else end
        last += 1 + len(line)
    return end


def _end_of_missing_cells(source: Source, shape: Shape, start: int, end: int) -> int:
    """The end of the line that makes the row whole; or `end`, if the row is only short."""
    first, last = source.text[start:end].strip(), end
    for _ in range(_MAX_LINES):
        line = _line_below(source, last)
        if line is None or shape.fits(line) or not _may_go_on(shape, first, line.strip()):
            break
        last += 1 + len(line)
        row = source.text[start:last]
        if shape.fits(row):
            return last if len(syntax.cells(row)) == shape.width else end
    return end


def _may_go_on(shape: Shape, first: str, line: str) -> bool:
    if shape.has_right_border:
        return not (first.endswith("|") and line.startswith("|"))
    if shape.has_left_border:
        return bool(line) and not line.startswith("|")
    is_mid_sentence = line[:1].islower() and not first[:1].islower()
    return bool(line) and (len(first) >= _WRAPPED or is_mid_sentence)


def _line_below(source: Source, end: int) -> str | None:
    """None if there is none that could be a part of a row."""
    stop = source.line_end(end + 1, MAX_ROW)
    if not source.text.startswith("\n", stop):
        return None
    line = source.text[end + 1 : stop]
    return None if _OTHER_BLOCK.match(line) else line
