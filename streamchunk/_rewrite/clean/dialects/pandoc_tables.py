"""Pandoc's simple and multiline tables, whose columns are set by a ruler: `----- --- -----`."""

import re
from itertools import pairwise
from typing import Final

from ...._parse.document import MAX_ROW
from ..rules import ANY, INDENTED, NEVER, Dialect, Found, Rule
from ..state import LINE, State
from .pandoc_cells import (
    MAX_SURVEY,
    Line,
    are_rows,
    cells_of_row,
    line_below,
    offsets_of,
    this_line,
    width,
)
from .tables import Table

# More lines above a multiline table's ruler are no header.
_MAX_HEADER_LINES: Final = 32
_PANDOCS_INDENT: Final = 2  # of a table; it also makes each column so much wider than its text
_RULER: Final = re.compile(r"(?=.*--) *-[- ]*")  # not `- - -`
_MAY_BE_RULER: Final = re.compile(r"[ \t>]*+-[- \t]")
_DASHES: Final = re.compile("-+")
_OTHER_BLOCK: Final = re.compile(r" *(?:#{1,6} [^ ]|```|~~~|:::|=+ *\Z|<!--|</(?:div|details)>)")


class Columns:
    def __init__(self, ruler: Line) -> None:
        self.starts = [dashes.start() for dashes in _DASHES.finditer(ruler.text)]
        self.left, self.right = self.starts[0], len(ruler.text.rstrip())

    def cut(self, line: Line) -> list[str]:
        """A word that runs over a column's start stays whole."""
        text = line.text
        cuts = self._offsets(text)
        if cuts is None:
            cuts, end = [], 0
            for offset in offsets_of(text, self.starts[1:]):
                if offset > end:
                    end = (text + " ").find(" ", min(offset - 1, len(text)))
                cuts.append(end)
        return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])]

    def fit(self, line: Line) -> bool:
        """Its words lie in the columns."""
        return line.indent >= self.left and self._offsets(line.text) is not None

    def hold(self, line: Line) -> bool:
        """It may be a part of a row, if only of one that was typed carelessly."""
        if not line.text.strip() or _is_ruler(line) or _OTHER_BLOCK.match(line.text):
            return False
        return self.fit(line) or (line.indent >= self.left and "  " in line.text.strip())

    def is_empty_row(self, line: Line) -> bool:
        """Pandoc pads one as it does any other."""
        return not line.text.strip() and len(line.text) >= self.starts[-1] > self.left

    def are_closed_by(self, line: Line) -> bool:
        """Not by a row that has a dash for each value."""
        return (
            _is_ruler(line)
            and line.indent == self.left
            and (line.text.count("-") * 2 > self.right - self.left)
        )

    def _offsets(self, text: str) -> list[int] | None:
        """Some writers count characters, and not their width."""
        for offsets in (offsets_of(text, self.starts[1:]), self.starts[1:]):
            if all(text[offset - 1 : offset] in " " for offset in offsets):
                return offsets
        return None


class RuledTable(Table):
    def __init__(self, columns: Columns, is_multiline: bool) -> None:
        super().__init__()
        self._layout = columns
        self._is_multiline = is_multiline  # so blank lines part its rows, and only a ruler ends it
        self._is_ended = False

    def take_line(self, state: State) -> bool:
        if self._is_ended or state.matched < len(state.containers):
            return False
        columns, line = self._layout, this_line(state)
        if line and not line.text.strip():
            self._is_ended = not (self._is_multiline or columns.is_empty_row(line))
            return False
        if line and columns.are_closed_by(line):
            self._is_ended = True
            return state.go(line.end + 1, LINE)
        if not line or not (columns.hold(line) or _is_row_of_dashes(columns, line)):
            self._is_ended = True
            return False
        lines = _run_of_lines(state, columns, line, MAX_ROW)[0] if self._is_multiline else [line]
        self.add_lines(state, lines, False)
        return state.go(lines[-1].end + 1, LINE)

    def add_lines(self, state: State, lines: list[Line], is_header: bool) -> None:
        cells = cells_of_row(state, lines, [self._layout.cut(line) for line in lines])
        self.add(state, cells, state.source.place(lines[0].start, lines[-1].end), is_header)


def _is_ruler(line: Line) -> bool:
    return _RULER.fullmatch(line.text) is not None


def _is_row_of_dashes(columns: Columns, line: Line) -> bool:
    return _is_ruler(line) and columns.fit(line) and len(line.text.split()) > 1


def _run_of_lines(
    state: State, columns: Columns, first: Line, reach: int
) -> tuple[list[Line], Line | None]:
    """The lines of a table up to one that is blank or none of its own; and that one."""
    lines = [first]
    while lines[-1].end - first.start < reach:
        line = line_below(state, lines[-1])
        if not line or not (columns.hold(line) or columns.is_empty_row(line)):
            return lines, line
        lines.append(line)
    return lines, None


def _depth(state: State, ruler: Line) -> int | None:
    """How many containers the table is in, or None if it is code.

    Its ruler decides, since a header whose first cell is empty is indented further.
    """
    depth, containers = state.matched, state.containers
    while depth and containers[depth - 1].column > ruler.indent:
        if not containers[depth - 1].is_written:
            return None
        depth -= 1
    if depth and containers[depth - 1].is_loose:
        return depth
    margin = state.column - state.indent
    if depth < state.matched:
        margin = containers[depth - 1].content if depth else 0
    return depth if ruler.indent < margin + 4 else None


def _open(state: State, header: list[Line], ruler: Line, is_multiline: bool) -> bool:
    if (depth := _depth(state, ruler)) is None:
        return False
    state.matched = depth
    state.start_block(apart=True)
    state.leaf = table = RuledTable(Columns(ruler), is_multiline)
    if header:
        table.add_lines(state, header, True)
    return state.go(ruler.end + 1, LINE)


def _first_row(state: State, ruler: Line) -> Line | None:
    columns, line = Columns(ruler), line_below(state, ruler)
    return line if line and (columns.hold(line) or columns.is_empty_row(line)) else None


def _is_indented_by_pandoc(state: State, ruler: Line) -> bool:
    """Nothing else tells a table of one column from a rule or an underline."""
    return ruler.indent - (state.column - state.indent) == _PANDOCS_INDENT


def _simple(state: State, found: Found) -> bool:
    """A header of one line, above a ruler."""
    source = state.source
    end = source.line_end(state.index, MAX_ROW)
    if source.text[end] != "\n" or not source.match(_MAY_BE_RULER, end + 1):
        return False
    header = this_line(state)
    ruler = line_below(state, header) if header else None
    if not header or not ruler or not _is_ruler(ruler):
        return False
    columns = Columns(ruler)
    is_single = len(columns.starts) == 1
    if not columns.hold(header) or (is_single and not _is_indented_by_pandoc(state, ruler)):
        return False
    if not (row := _first_row(state, ruler)):
        return False
    if is_single:
        lines = [header, *_run_of_lines(state, columns, row, MAX_SURVEY)[0]]
        widest = max([width(line.text.strip()) for line in lines])
        if widest + _PANDOCS_INDENT != columns.right - columns.left:
            return False
    return _open(state, [header], ruler, False)


def _below_rule(state: State, found: Found) -> bool:
    """A multiline table, or any that has no header."""
    top = this_line(state)
    if not top or not _is_ruler(top) or not (first := _first_row(state, top)):
        return False
    columns = Columns(top)
    if len(columns.starts) > 1:
        return _headerless(state, top, first)
    header = [first]
    while len(header) <= _MAX_HEADER_LINES and width(header[-1].text.rstrip()) <= columns.right:
        line = line_below(state, header[-1])
        if line and _is_ruler(line) and len(line.text.split()) > 1:
            return _multiline(state, header, line)
        if not line or not columns.hold(line):
            break
        header.append(line)
    return _is_indented_by_pandoc(state, top) and _single_column(state, top)


def _multiline(state: State, header: list[Line], ruler: Line) -> bool:
    columns = Columns(ruler)
    if not all(map(columns.hold, header)) or not (first := _first_row(state, ruler)):
        return False
    lines, below = _run_of_lines(state, columns, first, MAX_SURVEY)
    is_unparted = below is None or bool(below.text.strip())
    has_row_per_line = is_unparted and are_rows([columns.cut(line) for line in lines])
    return _open(state, header, ruler, not has_row_per_line)


def _headerless(state: State, ruler: Line, first: Line) -> bool:
    """Pandoc puts a blank line after the first row of a multiline table, even if it is the last."""
    columns = Columns(ruler)
    lines, below = _run_of_lines(state, columns, first, MAX_SURVEY)
    is_closed = below is not None and columns.are_closed_by(below)
    has_gaps = any("  " in line.text.strip() for line in lines) and columns.fit(first)
    if not (is_closed or has_gaps or _is_indented_by_pandoc(state, ruler)):
        return False
    return _open(state, [], ruler, below is not None and not below.text.strip())


def _single_column(state: State, top: Line) -> bool:
    """Such as a box in a Word document. It must be seen to close."""
    columns, lines = Columns(top), [top]
    rulers: list[int] = []  # one may end its header, and one closes it
    while len(rulers) <= 2 and lines[-1].end - top.start < MAX_SURVEY:
        line = line_below(state, lines[-1])
        is_blank = not line or not line.text.strip()
        if is_blank and rulers and rulers[-1] == len(lines) - 1:
            header, start = (lines[1 : rulers[0]], rulers[0]) if len(rulers) > 1 else ([], 0)
            is_multiline = not all(each.text.strip() for each in lines)
            return _open(state, header, lines[start], is_multiline or bool(header))
        if not line:
            break
        if line.text.rstrip() == top.text.rstrip():
            rulers.append(len(lines))
        elif not is_blank and (not columns.hold(line) or width(line.text.rstrip()) > columns.right):
            break
        lines.append(line)
    return False


def _caption(state: State, found: Found) -> bool:
    """Below a table of any kind. Its rows are written by now, so it stays below."""
    if not isinstance(state.leaf, Table):
        return False
    state.start_block(apart=True)
    state.index = found.end()
    return state.read_as_text()


_HEADER: Final = r"(?<=  )|[^\n]*  "  # is indented, or has a gap
RULES: Final[Dialect] = [
    Rule("-", r"--[- ]{2}", _below_rule, interrupts=NEVER),
    Rule(":", r": (?=\S)", _caption, interrupts=NEVER),
    Rule(INDENTED, "", _simple, interrupts=NEVER),
    Rule(ANY, _HEADER, _simple, interrupts=NEVER),
]
