"""HTML tables to pipe tables, one row at a time, with or without their optional end tags."""

import re
from typing import Final

from ..._markdown.document import MAX_ROW
from ..inline import Inline
from ..source import MAX_INLINE, Pair
from ..state import TAG, State, bold
from ..tags import Tag
from .tables import Table, clean_cell

PARTS: Final = frozenset("table caption colgroup col thead tbody tfoot tr td th".split())
_MAX_COLUMN_SPAN: Final = 32
_MAX_ROW_SPAN: Final = 256
_MAX_SPANNED_COLUMNS: Final = 128
_MAX_NESTED: Final = 4  # tables within a cell
_MAX_REPEATED: Final = 4096  # characters, in all the copies of one cell

_ROW_END: Final = re.compile(
    r"<(/?)(table|tr|thead|tbody|tfoot)[\s>]|(<pre[\s>]|\n[ \t]*(?:```|~~~))|\n[ \t]*#{1,6} ", re.I
)
_CELL_TAG: Final = re.compile(
    r"""<!--.{0,999}?-->|<(/?)(t[dh]|table)(\s(?:[^<>"]|"[^"]{0,999}")*)?>""", re.I | re.S
)
_SPAN: Final = re.compile(r"""(col|row)span\s*=\s*["'{]*(\d{1,9})""", re.I)
_BLANK_LINE: Final = re.compile(r"\n[ \t]*\n(?![ \t\n]*<)")
_CAPTION: Final = Pair("(?i)</caption>|<t[rhb]", reach=MAX_INLINE)


class HtmlTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self.in_head = False
        self._is_first = True
        self._has_groups = False  # the first row groups columns, which the second then names
        # For each column that a cell above still covers: its text, and for how many more rows.
        self._spans: dict[int, tuple[str, int]] = {}

    def add_row(self, state: State, source: str, end: int) -> None:
        found = _split_cells(state.inline, source)
        covered = self._spans
        cells = {column: text for column, (text, _) in covered.items()}
        self._spans = {c: (text, left - 1) for c, (text, left) in covered.items() if left > 1}
        column = groups = 0
        for _, attributes, text in found:
            while column in cells:
                column += 1
            spans = {kind.lower(): int(count) for kind, count in _SPAN.findall(attributes)}
            may_span = column < _MAX_SPANNED_COLUMNS
            width = min(max(1, spans.get("col", 1)), _MAX_COLUMN_SPAN) if may_span else 1
            height = min(spans.get("row", 1), _MAX_ROW_SPAN) if may_span else 1
            groups += width > 1 and height <= 1
            copy = text if len(text) * width * height <= _MAX_REPEATED else ""
            for covers in range(column, column + width):
                is_beyond = self.has_body and covers >= self.columns
                cells[covers] = text if covers == column else "" if is_beyond else copy
                if height > 1:
                    self._spans[covers] = copy, height - 1
        if found:
            is_header = self.in_head or all(name == "th" or not text for name, _, text in found)
            is_header = is_header or (self._has_groups and bool(covered))
            is_first, self._is_first = self._is_first, False
            self._has_groups = is_first and groups > 0 and len(self._spans) > 0
            row = [cells.get(column, "") for column in range(max(cells) + 1)]
            self.add(state, row, state.source.place(state.index, end), is_header)


def table_part(state: State, tag: Tag) -> bool:
    """False if the tag is to be dropped like any other, as in a table that lays out code."""
    if tag.name == "table":
        state.start_block(apart=True)
        state.in_layout_table = False
        if not tag.is_closer:
            state.leaf = HtmlTable()
        return False
    table = state.leaf
    if not isinstance(table, HtmlTable):
        if state.in_layout_table or tag.name != "tr" or tag.is_closer:
            return False
        table = HtmlTable()
    if tag.name in ("tr", "td", "th") and not tag.is_closer:
        return _row(state, table, tag.end if tag.name == "tr" else state.index)
    if tag.name == "caption" and not tag.is_closer:
        if not (closer := state.source.closer(_CAPTION, tag.end)):
            return False
        if caption := state.inline.clean(state.source.text[tag.end : closer.start()]):
            state.blanks = 1
            state.write_line(bold(caption), state.source.place(tag.end, closer.start()))
        return state.go(closer.start(), TAG)
    if tag.name in ("thead", "tbody", "tfoot"):
        table.in_head = tag.name == "thead" and not tag.is_closer
    return state.go(tag.end, TAG)


def _row(state: State, table: HtmlTable, start: int) -> bool:
    source, index, depth = state.source, start, 0
    while found := source.find(_ROW_END, index, start + MAX_ROW - index):
        if not found[2]:
            break
        if found[2].lower() == "table" and (depth or not found[1]):
            depth += -1 if found[1] else 1
        elif not depth:
            break
        if depth > _MAX_NESTED:
            break
        index = found.end()
    end = found.start() if found else min(start + MAX_ROW, len(source.text) - 1)
    is_layout = bool(found[3]) or depth > _MAX_NESTED if found else end == start + MAX_ROW
    if not (found and found[2]) and (blank := _BLANK_LINE.search(source.text, start, end)):
        end = blank.start()  # nothing closes it, so the text below is not part of it
    if is_layout:
        state.in_layout_table = True
        return False
    if table is not state.leaf:
        state.start_block(apart=True)
        state.leaf = table
    table.add_row(state, source.text[start:end], end)
    return state.go(max(end, state.index + 1), TAG)


def _split_cells(inline: Inline, row: str) -> list[tuple[str, str, str]]:
    """The name, attributes and text of each. A table within a cell is only its words."""
    cells, depth, position = [], 0, 0
    name = attributes = ""
    for tag in [*_CELL_TAG.finditer(row), None]:
        if tag and tag[2] and tag[2].lower() == "table":
            depth += -1 if tag[1] else 1
        elif not tag or (tag[2] and not depth):
            text = clean_cell(inline, row[position : tag.start() if tag else None])
            if name or text:
                cells.append((name, attributes, text))
            if tag:
                name = "" if tag[1] else tag[2].lower()
                attributes, position = tag[3] or "", tag.end()
    return cells
