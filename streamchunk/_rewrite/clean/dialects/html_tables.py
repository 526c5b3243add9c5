"""HTML tables to pipe tables, one row at a time, with or without their optional end tags."""

import re
from typing import Final, NamedTuple

from ...._parse.document import MAX_ROW
from ..inline import Inline
from ..pairs import Pair
from ..source import MAX_INLINE
from ..state import TAG, State
from ..tags import Tag
from ..unseen import opens_unseen
from .tables import Table, clean_cell

PARTS: Final = frozenset("table caption colgroup col thead tbody tfoot tr td th".split())
# A spanning cell is copied into each cell that it covers, so these bound what a few characters can
# expand to. It covers no more, and beyond `_MAX_REPEATED` the covered cells are empty.
_MAX_COLUMN_SPAN: Final = 32
_MAX_ROW_SPAN: Final = 256
_MAX_SPANNED_COLUMNS: Final = 128
# With more, or after a row longer than `MAX_ROW`, the rest of the table is plain blocks.
_MAX_NESTED: Final = 4  # tables within a cell
_MAX_REPEATED: Final = 4096  # characters, in all the copies of one cell

_ROW_END: Final = re.compile(
    r"<(/?)(table|tr|thead|tbody|tfoot)[\s>]|(<pre[\s>]|\n[ \t]*(?:```|~~~))|\n[ \t]*#{1,6} ", re.I
)
_CELL_TAG: Final = re.compile(
    r"""<!--.{0,999}?-->|<(/?)(t[dh]|table)(\s(?:[^<>"]|"[^"]{0,999}")*)?>""", re.I | re.S
)
_ATTRIBUTE: Final = re.compile(r"""([\w:.-]++)\s*=\s*(?:["'{]*\s*(\d{1,9})|"[^"]*"|'[^']*')""")
_BLANK_LINE: Final = re.compile(r"\n[ \t]*\n(?![ \t\n]*<)")
_CAPTION: Final = Pair("(?i:</caption>|<t[rhb])", reach=MAX_INLINE)


class _Cover(NamedTuple):
    text: str
    rows: int  # that it still covers
    copies: int  # of its text that are left


class HtmlTable(Table):
    def __init__(self) -> None:
        super().__init__()
        self.in_head = False
        self._is_first = True
        self._has_groups = False  # the first row groups columns, which the second then names
        self._spans: dict[int, _Cover] = {}  # for each column that a cell above still covers

    def start_group(self, is_head: bool) -> None:
        self.in_head, self._spans = is_head, {}

    def add_row(self, state: State, start: int, end: int) -> None:
        found = _split_cells(state.inline, start, end)
        covered = self._spans
        cells = {column: span.text if span.copies > 0 else "" for column, span in covered.items()}
        self._spans = {
            column: _Cover(text, rows - 1, copies - 1)
            for column, (text, rows, copies) in covered.items()
            if rows > 1
        }
        column = groups = 0
        for _, attributes, text in found:
            while column in cells:
                column += 1
            spans = {key.lower(): int(n) for key, n in _ATTRIBUTE.findall(attributes) if n}
            if column >= _MAX_SPANNED_COLUMNS:
                spans = {}
            width = min(max(1, spans.get("colspan", 1)), _MAX_COLUMN_SPAN)
            rows = min(spans.get("rowspan", 1), _MAX_ROW_SPAN)  # 0: to the end of its group
            if width > 1 and rows == 1:
                groups += 1
            copies = _MAX_REPEATED // max(1, len(text) * width)
            copy = text if rows <= copies > 0 else ""
            for covers in range(column, column + width):
                is_beyond = self.has_body and covers >= self.columns
                cells[covers] = text if covers == column else "" if is_beyond else copy
                if rows != 1:
                    self._spans[covers] = _Cover(copy, (rows or _MAX_ROW_SPAN) - 1, copies - 1)
        if not found:
            return
        row = [cells.get(column, "") for column in range(max(cells) + 1)]
        place = state.source.place(state.index, end)
        is_header = self.in_head or all(name == "th" or not text for name, _, text in found)
        is_band = (
            groups == 1 and not (covered or self._spans) and len(row) > 1 and row[1] in (row[0], "")
        )
        if is_band and row[0] and not any(text for _, _, text in found[1:]):
            if not (self.in_head and self.has_header):
                self.add_band(state, row[0], len(row), place)
                return
        is_header = is_header or (self._has_groups and bool(covered))
        is_first, self._is_first = self._is_first, False
        self._has_groups = is_first and groups > 0 and len(self._spans) > 0
        self.add(state, row, place, is_header)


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
        if not (closer := _CAPTION.closer(state.source, tag.end)):
            return False
        written = state.source.text[tag.end : closer.start()]
        if caption := state.inline.clean(written, tag.end, is_raw=True):
            table.add_caption(state, caption, state.source.place(tag.end, closer.start()))
        return state.go(closer.start(), TAG)
    if tag.name in ("thead", "tbody", "tfoot"):
        table.start_group(tag.name == "thead" and not tag.is_closer)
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
    table.add_row(state, start, end)
    return state.go(max(end, state.index + 1), TAG)


def _split_cells(inline: Inline, start: int, end: int) -> list[tuple[str, str, str]]:
    """The name, attributes and text of each. A table within a cell is only its words."""
    row, cells, depth, position = inline.source.text[start:end], [], 0, 0
    name = attributes = ""
    is_unseen = False
    for tag in [*_CELL_TAG.finditer(row), None]:
        if tag and tag[2] and tag[2].lower() == "table":
            depth += -1 if tag[1] else 1
        elif not tag or (tag[2] and not depth):
            cell = row[position : tag.start() if tag else None]
            if not is_unseen:
                text = clean_cell(inline, cell, start + position, is_raw="\n\n" not in cell)
                if name or text:
                    cells.append((name, attributes, text))
            if tag:
                name = "" if tag[1] else tag[2].lower()
                attributes, position = tag[3] or "", tag.end()
                is_unseen = bool(attributes) and opens_unseen(tag[0])
    return cells
