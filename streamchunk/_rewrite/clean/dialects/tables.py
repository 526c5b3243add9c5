"""Pipe tables without their padding. HTML tables are written through the same class."""

import re
from itertools import groupby
from typing import Final

from ...._parse import syntax
from ...._parse.document import MAX_ROW
from ...._text.source_map import Place, spanning
from ..inline import Inline
from ..rows import Shape, end_above_row, end_of_row
from ..rules import ANY, NEVER, Dialect, Found, Rule
from ..state import LINE, Leaf, State, bold
from ..table_head import (
    MAX_HEADER_ROWS,
    Role,
    Row,
    find_head,
    is_decided,
    is_from_pandas,
    without_column_numbers,
    without_index_name,
    without_missing,
)

_MAX_TITLE: Final = 100  # characters; a longer row above the header is a note
_DELIMITER: Final = re.compile(r"[ \t>]*+((?=[^\n]*\|)[ \t|:-]*-[ \t|:-]*)")
_MAY_BE_DELIMITER: Final = re.compile(r"[ \t>]*[|:-]")
_KEEPS_BLANKS: Final = re.compile(r"[\\`\[\]<&{$%\xad\f]")  # a row that may hold code or math
_CODE_SPAN: Final = re.compile(r"(?<![`\\])(`{1,2}+)[^`]++\1(?!`)")
# PyMuPDF pads no cell. With blanks around it, `Col2` is a name that someone gave.
_UNPADDED_COLUMN_NUMBER: Final = re.compile(r"\|[*_]*Col\d+[*_]*\|")
_PIPE: Final = re.compile(r"(?<!\\)\|")


class Table(Leaf):
    """Holds its first rows until it is known which of them are titles, and which the header."""

    columns = 0
    is_lasting = True
    is_interrupted = False  # by a blank line

    def __init__(self) -> None:
        self.has_body = False  # the head has been written
        self._held: list[Row] = []
        self._names: list[str] = []  # the header's rows, merged
        self._is_from_pandas = False
        self._follows_blank = False

    @property
    def has_header(self) -> bool:
        return self.has_body or any(row.role != "title" for row in self._held)

    def add(self, state: State, cells: list[str], place: Place, is_header: bool = False) -> None:
        if not (self.has_body or self._is_from_pandas):
            self._is_from_pandas = is_from_pandas(cells, is_first=not self._held)
        if self._is_from_pandas:
            cells = _struck(state, cells, without_missing(cells), place)
        elif cells and not self.has_header:
            cells = _struck(state, cells, without_index_name(cells), place)
        if not any(cells):
            self._follows_blank = True
            return
        if not (self.has_body or self._held):
            is_repeated = cells == state.last_table[1]
            if is_repeated or not is_header:
                self.resume(state, cells)
            if is_repeated and self.has_body:
                return
        if self.has_body:
            self._write_row(state, cells, place)
        else:
            self._hold(state, cells, place, "header" if is_header else "unknown")

    def add_band(self, state: State, text: str, width: int, place: Place) -> None:
        """One cell across the table: its title if it is above the header, or else a row's worth."""
        cells = [text] + [""] * (width - 1)
        if not (self.has_body or self._held):
            self.resume(state, cells)
        if self.has_header:
            self.add(state, cells, place)
        else:
            self._hold(state, cells, place, "title")

    def add_caption(self, state: State, caption: str, place: Place) -> None:
        if self._held:  # it is written first, and starts must stay in order
            place = spanning(self._held[0].place, place)
        state.blanks = 1
        state.write_line(bold(caption), place)

    def end_page(self, state: State) -> None:
        if len(self._held) > 1:  # a header alone goes with its rows
            self._write_head(state)

    def close(self, state: State) -> None:
        if self._held:
            self._write_head(state)
        if self.has_body and state.is_top_level:
            state.last_table = state.writer.length, self._names
        state.blanks = 1

    def resume(self, state: State, cells: list[str]) -> None:
        """Converters open a new table on each page, and only the first has the header."""
        end, names = state.last_table
        is_next = state.is_after_page and end == state.writer.length and state.is_top_level
        if is_next and len(cells) == len(names):
            if not any(container.label for container in state.containers):
                self.has_body, self.columns, self._names = True, len(names), names

    def _hold(self, state: State, cells: list[str], place: Place, role: Role) -> None:
        self._held.append(Row(cells, place, role, self._follows_blank))
        self._follows_blank = False
        if role != "header":
            state.is_after_page = False  # as if it had been written
        if is_decided(self._held):
            self._write_head(state)

    def _write_head(self, state: State) -> None:
        head, self._held = find_head(self._held, self._is_from_pandas), []
        self._write_titles(state, head.titles)
        if not head.header:
            return
        self.has_body, self.columns, self._names = True, len(head.names), head.names
        place = spanning(head.header[0].place, head.header[-1].place)
        state.blanks = 1
        state.write_line(_row(self._names), place)
        state.write_line("|" + "---|" * self.columns, place)
        for row in head.body:
            self._write_row(state, row.cells, row.place)

    def _write_titles(self, state: State, titles: list[Row]) -> None:
        """Short ones become one caption, since each part of the table repeats only one."""
        for is_short, group in groupby(titles, lambda row: len(_text_of(row)) <= _MAX_TITLE):
            rows = list(group)
            text = " — ".join(map(_text_of, rows))
            state.blanks = 1
            place = spanning(rows[0].place, rows[-1].place)
            state.write_line(bold(text.replace("**", "") if is_short else text), place)

    def _write_row(self, state: State, cells: list[str], place: Place) -> None:
        if len(cells) > self.columns:  # or a renderer would lose them
            last = self.columns - 1
            cells[last:] = [" ".join(filter(None, cells[last:]))]
        state.blanks = 0
        state.write_line(_row(cells), place)


class PipeTable(Table):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._shape = shape

    def take_line(self, state: State) -> bool:
        source, start, width = state.source, state.index, self._shape.width
        if source.text[start] == "\n":
            self.is_interrupted = True
            return not state.containers and state.go(start + 1, LINE)
        if state.matched < len(state.containers) or source.text[start] in "#>":
            return False
        if not (end := self._end_of_row(state)) or not (cells := _cells(state, start, end, width)):
            return False
        if self.is_interrupted or state.is_after_page:
            if not state.is_after_page or len(cells) != width or _delimiter(state, end + 1):
                return False
        self.is_interrupted = False
        self.add(state, cells, source.place(start, end))
        return state.go(end + 1, LINE)

    def _end_of_row(self, state: State) -> int | None:
        source, start = state.source, state.index
        head = source.text[start : source.line_end(start)]
        may_have_lines = not (self.is_interrupted or state.is_after_page or state.is_quoted)
        if "|" not in head:
            # Among rows it is one too, and those below must keep their header.
            if not (may_have_lines and head[0].isalnum()):
                return None
            end = end_above_row(source, self._shape, start - 1)
            return end if end > start else None
        end = source.line_end(start, MAX_ROW)
        if source.text[end] != "\n":
            return None
        return end_of_row(source, self._shape, start, end) if may_have_lines else end


def _pipe_table(state: State, found: Found) -> bool:
    """Lines above the header's own are merged into it."""
    source, start = state.source, state.index
    text, rows = source.text, []
    while True:
        end = source.line_end(start, MAX_ROW)
        if text[end] != "\n":
            return False
        rows.append((start, end))
        if delimiter := _delimiter(state, end + 1):
            break
        is_open = not text[start:end].rstrip().endswith("|")  # so its last cell may go on below
        start = end + 1
        if len(rows) == MAX_HEADER_ROWS or text[rows[0][0]] != "|":
            return False
        if text[start : end + 2] != "|" and not (is_open and text[start : end + 2].strip()):
            return False
    shape = Shape.of(delimiter[1])
    if any(text[start] != "|" for start, _ in rows[1:]):
        rows = [(state.index, end)]  # one row, with line ends in its cells
    is_doubtful = text[state.index] != "|" or "\n" in text[slice(*rows[0])]
    if is_doubtful and shape.width != len(syntax.cells(text[slice(*rows[-1])])):
        return False
    if state.writer.length == state.heading_end and source.before(state.index - 1) != "\n":
        state.levels.note_sheet()  # as converters write one: its name, with no blank line below
    state.start_block(apart=True)
    state.leaf = table = PipeTable(shape)
    for start, end in rows:
        cells, place = _cells(state, start, end, shape.width), source.place(start, end)
        if _UNPADDED_COLUMN_NUMBER.search(text, start, end):
            cells = _struck(state, cells, without_column_numbers(cells), place)
        table.add(state, cells, place, is_header=True)
    source.keep(*delimiter.span())
    return state.go(delimiter.end() + 1, LINE)


def _delimiter(state: State, index: int) -> re.Match[str] | None:
    source = state.source
    if not source.match(_MAY_BE_DELIMITER, index):
        return None
    end = source.line_end(index, MAX_ROW)
    return _DELIMITER.fullmatch(source.text, index, end) if source.text[end] == "\n" else None


def _split(row: str, width: int) -> list[str]:
    """A pipe in code parts cells too, unless the row then has more of them than its table."""
    cells = syntax.cells(row)
    if len(cells) > width and "`" in row:
        masked = syntax.cells(_CODE_SPAN.sub(lambda code: code[0].replace("|", "\0"), row))
        if len(masked) == width:
            return [cell.replace("\0", "|") for cell in masked]
    return cells


def _cells(state: State, start: int, end: int, width: int) -> list[str]:
    row = state.source.text[start:end]
    if state.inline.grammar.next_mark.search(row):
        cells = []
        for cell in _split(row, width):
            start = state.source.text.index(cell, start)
            cells.append(clean_cell(state.inline, cell, start))
            start += len(cell)
        return cells if _KEEPS_BLANKS.search(row) else [" ".join(cell.split()) for cell in cells]
    state.source.keep(start, end)
    cells = " ".join(row.split()).split("|")
    return [cell.strip() for cell in cells[0 if cells[0] else 1 : None if cells[-1] else -1]]


def clean_cell(inline: Inline, source: str, at: int, is_raw: bool = False) -> str:
    text = source.lstrip()
    cell = inline.clean(text.rstrip(), at + len(source) - len(text), is_raw=is_raw)
    if "  " in cell and "`" not in cell:
        cell = " ".join(cell.split())
    return _PIPE.sub(r"\\|", cell) if "|" in cell else cell


def _struck(state: State, cells: list[str], left: list[str], place: Place) -> list[str]:
    """Gives what is left of the cells, and tells `view` of the placeholders that went."""
    for placeholder in set(cells).difference(left, [""]):
        state.source.strike(placeholder.strip("*_"), place)
    return left


def _text_of(title: Row) -> str:
    return " ".join(dict.fromkeys(filter(None, title.cells)))


def _row(cells: list[str]) -> str:
    return "| " + " ".join([f"{cell} |" if cell else "|" for cell in cells])


RULES: Final[Dialect] = [
    Rule("|", r"\|", _pipe_table, follows_tag=True),
    Rule(ANY, r"[^|]{1,1023}+\|", _pipe_table, interrupts=NEVER, follows_tag=True),
]
