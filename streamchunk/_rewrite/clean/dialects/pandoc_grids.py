"""Tables drawn with `+---+`: pandoc's grid tables, and what database clients print."""

import re
from itertools import pairwise
from typing import Final, NamedTuple

from ...._parse.document import MAX_ROW
from ..rules import UNSURE, Dialect, Found, Rule
from ..state import LINE, State
from .pandoc_cells import (
    MAX_SURVEY,
    Line,
    are_rows,
    cells_of_row,
    line_below,
    offsets_of,
    this_line,
)
from .pandoc_chopped import shows_chopping
from .tables import Table

# So far down, the border that ends a header is looked for.
_MAX_HEADER_ROWS: Final = 4
_SIDE: Final = r"[-=:]{2,}+"  # of one cell; `+-+-+` is a diagram of bits
_BORDER: Final = re.compile(rf"(?:\+{_SIDE})+\+|\|{_SIDE}(?:\+{_SIDE})+\|")
_STROKE: Final = re.compile(_SIDE)
_CORNER: Final = re.compile(r"(?<=[-=:])\+|\+[-=:]")
_BAR: Final = re.compile(r"(?<!\\)\|")


class Cut(NamedTuple):
    """A line of a grid."""

    pieces: list[str]  # one for each column
    starts: list[int]  # the columns in which cells start
    has_border: bool  # below some of its cells, while others span rows


class Grid(Table):
    def __init__(self, edges: list[int], header_rows: int, has_row_per_line: bool) -> None:
        super().__init__()
        self._edges = edges  # the columns in which its bars stand
        self._header_rows = header_rows  # that are yet to come
        self._has_row_per_line = has_row_per_line
        self._rooms = [right - left - len("|  ") for left, right in pairwise(edges)]
        self._is_ended = self._is_chopped = False

    def take_line(self, state: State) -> bool:
        if self._is_ended or state.matched < len(state.containers):
            return False
        line = this_line(state)
        if not line or not _is_drawn(line, self._edges[0]):
            self._is_ended = True
            return False
        if _is_border(line):
            return state.go(line.end + 1, LINE)
        lines = [line] if self._has_row_per_line else self._lines_of_row(state, line)
        pieces = [_cut(each, self._edges).pieces for each in lines]
        self._is_chopped = self._is_chopped or any(
            shows_chopping([parts[n] for parts in pieces], room)
            for n, room in enumerate(self._rooms)
        )
        cells = cells_of_row(state, lines, pieces, self._rooms if self._is_chopped else None)
        is_header = self._header_rows > 0
        if is_header:
            self._header_rows -= 1
            _spread(cells, _cut(line, self._edges).starts)
        self.add(state, cells, state.source.place(line.start, lines[-1].end), is_header)
        return state.go(lines[-1].end + 1, LINE)

    def _lines_of_row(self, state: State, first: Line) -> list[Line]:
        """With the border below, if cells that span rows go on through it."""
        lines = [first]
        while lines[-1].end - first.start < MAX_ROW:
            line = line_below(state, lines[-1])
            if not line or not _is_drawn(line, self._edges[0]) or _is_border(line):
                break
            lines.append(line)
            if "+" in line.text and _cut(line, self._edges).has_border:
                break
        return lines


def _is_drawn(line: Line, left: int) -> bool:
    text = line.text.strip(" ")
    return line.indent == left and len(text) > 1 and text[0] in "+|" and text[-1] in "+|"


def _is_border(line: Line) -> bool:
    return _BORDER.fullmatch(line.text.strip(" ")) is not None


def _cut(line: Line, edges: list[int]) -> Cut:
    text, count = line.text.rstrip(" "), len(edges) - 1
    offsets = offsets_of(text, edges)
    if offsets[-1] != len(text) - 1:
        offsets = edges  # its writer may have counted characters
    if offsets[-1] != len(text) - 1:
        pieces = [piece.strip() for piece in _BAR.split(text[edges[0] + 1 : -1], count - 1)]
        return Cut(pieces + [""] * (count - len(pieces)), list(range(count)), False)
    bars = [n for n, offset in enumerate(offsets) if _is_bar(text, offset) or n in (0, count)]
    pieces, has_border = [""] * count, False
    for left, right in pairwise(bars):
        piece = text[offsets[left] + 1 : offsets[right]]
        if text[offsets[left]] == "+" and _STROKE.fullmatch(piece):
            has_border = True
        else:
            pieces[left] = piece.strip()
    return Cut(pieces, bars[:-1], has_border)


def _is_bar(text: str, offset: int) -> bool:
    """Or a corner, which a plus in a cell that spans columns is not."""
    return text[offset] == "|" or _CORNER.match(text, offset) is not None


def _spread(names: list[str], starts: list[int]) -> None:
    """A name is that of each column it spans, unless it is a title above them all."""
    if len(starts) > 1:
        for start, end in pairwise([*starts, len(names)]):
            names[start:end] = [names[start]] * (end - start)


def _survey(state: State, top: Line) -> list[Line]:
    """The table's first lines: enough to hold its header, and the row below."""
    lines, borders = [top], 0
    while borders <= _MAX_HEADER_ROWS and lines[-1].end - top.start < MAX_SURVEY:
        line = line_below(state, lines[-1])
        if not line or not _is_drawn(line, top.indent):
            break
        lines.append(line)
        if _is_border(line):
            borders += 1
    return lines


def _has_row_per_line(lines: list[Line], borders: list[int], edges: list[int]) -> bool:
    """As a database prints it: a header of one line, and then no border until the last."""
    if borders[1:] not in ([2], [2, len(lines) - 1]):
        return False
    body = [_cut(line, edges).pieces for line in lines[3:] if not _is_border(line)]
    if "=" in lines[2].text or len(edges) == 2:
        return are_rows(body)
    has_keys = are_rows([cells[:1] for cells in body])
    return has_keys or all(cells[0] and any(cells[1:]) for cells in body)


def _grid(state: State, found: Found) -> bool:
    if not (top := this_line(state)) or not _is_border(top):
        return False
    lines = _survey(state, top)
    borders = [n for n, line in enumerate(lines) if _is_border(line)]
    is_open = len(borders) == 1 and lines[-1].end - top.start < MAX_SURVEY
    if is_open or len(borders) == len(lines):
        return False
    edges = sorted({at for n in borders for at, mark in enumerate(lines[n].text) if mark == "+"})
    if edges[-1] != len(top.text.rstrip(" ")) - 1:
        return False  # boxes of several widths are a drawing
    ends = [n for n, line in enumerate(lines) if n in borders or _cut(line, edges).has_border]
    header_rows = next((row for row, n in enumerate(ends) if row and "==" in lines[n].text), 0)
    has_row_per_line = _has_row_per_line(lines, borders, edges)
    state.start_block(apart=True)
    state.leaf = Grid(edges, 1 if has_row_per_line else header_rows, has_row_per_line)
    return state.go(top.end + 1, LINE)


RULES: Final[Dialect] = [Rule("+", rf"\+{_SIDE}", _grid, interrupts=UNSURE)]
