"""Holds the parser's Markdown for a page to the text that the parser read on that page.

The Markdown leaves out rotated text, and a small number that stands alone in the middle of a line.
And where the parser takes drawn lines for a table's grid, it drops text that fits no cell, and
copies what spans the first row into each column.

The two are compared by their letters and digits, in any order, since sound Markdown reorders
columns and joins hyphenated words. A page that fails is written anew from its layout: each piece
of text goes to one block, and a block or row stays only if it says just what its pieces say.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage, TextItem

from ._markdown import escaped, table

_MAX_LABEL_WORDS = 6  # in a header's cell that may repeat a label above it; more are a passage
_MAX_TILT = 2  # degrees, up to which text is upright, as on a scan
_REACH = 3  # line heights beyond a block's box, which may cover only one line of a heading
_PARAGRAPH_GAP = 0.5  # of a line's height: more space above a line starts a paragraph
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_OTHER_MARKS = re.compile(r"[^\x00-\x7f\w]")
_NO_DIGITS = bytes(code for code in range(256) if code not in b"0123456789")
_WORD = re.compile(r"[^\W_]+")
_HASHES = re.compile(r"#{1,6} ")
_LINK_TARGET = re.compile(r"\]\((?:<[^>\n]*>|[a-z]+:[^\s)]*)\)")
_CODE_LANGUAGE = re.compile(r"```[\w+]+\n")


def needs_layout(page: ParsedPage) -> bool:
    """Whether the Markdown is wrong in more than leaving out rotated text."""
    written = _CODE_LANGUAGE.sub("", _LINK_TARGET.sub("", page.markdown))
    return not _says_just(written, filter(_is_upright, page.text_items))


def mended(page: ParsedPage, layout: list[LayoutBlock] | None) -> tuple[str, str]:
    """The page's Markdown, and the text with no place in it. `layout` is None if not needed."""
    if layout is None:
        parts = [page.markdown]
        left_out = [item for item in page.text_items if not _is_upright(item)]
    else:
        parts, left_out = _rebuilt(page, layout)
    return _joined(parts), _joined([_prose(left_out), *_lone_numbers(page)])


def _joined(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks)).rstrip()


def _lone_numbers(page: ParsedPage) -> list[str]:
    """The parser takes them for line numbers between two columns, and gives no item for them."""
    read = _text(page.text_items)
    if _count_digits(page.text) <= _count_digits(read):
        return []
    missing = Counter(page.text.split()) - Counter(read.split())
    return [word for word in missing.elements() if word.isdigit()]


def _count_digits(text: str) -> int:
    return len(text.encode(errors="ignore").translate(None, _NO_DIGITS))


def alphanumerics(text: str) -> str:
    """Every page passes through here, and deleting bytes is much faster than a pattern alone."""
    unmarked = text.encode(errors="ignore").translate(None, _ASCII_MARKS).decode()
    return unmarked if unmarked.isascii() else _OTHER_MARKS.sub("", unmarked)


def _text(parts: Iterable[TextItem | LayoutCell]) -> str:
    return " ".join(part.text for part in parts)


def _says_just(text: str, items: Iterable[TextItem]) -> bool:
    written, read = alphanumerics(text), alphanumerics(_text(items))
    return len(written) == len(read) and (written == read or sorted(written) == sorted(read))


def _is_upright(item: TextItem) -> bool:
    return (item.rotation + _MAX_TILT) % 360 <= 2 * _MAX_TILT


class _Share:
    """A block of the layout, and the pieces of text that belong in it or next to it."""

    def __init__(self, block: LayoutBlock, box: AnnotationRect) -> None:
        self.block, self.box = block, box
        self.letters = alphanumerics(_words_of(block))
        self.inside: list[TextItem] = []
        self.outside: list[TextItem] = []

    def says(self, item: TextItem) -> bool:
        return alphanumerics(item.text) in self.letters

    def holds(self, item: TextItem) -> bool:
        return not _distance(item, self.box) and self.says(item)

    def rank(self, item: TextItem) -> tuple[bool, bool, float]:
        """The lowest gets the item. Boxes may overlap, and may miss a line of their block."""
        distance = _distance(item, self.box)
        is_claimed = distance <= _REACH * item.height and self.says(item)
        return distance > 0, not is_claimed, distance

    def markdown(self, first_line: str) -> list[str]:
        inside, outside = self.inside, self.outside
        with_claimed = inside + [item for item in outside if self.says(item)]
        if _says_just(_words_of(self.block), with_claimed):
            inside, outside = with_claimed, [item for item in outside if not self.says(item)]
        return [
            _prose([item for item in outside if item.y < self.box.y]),
            _block(self.block, inside, first_line),
            _prose([item for item in outside if item.y >= self.box.y]),
        ]


def _rebuilt(page: ParsedPage, layout: list[LayoutBlock]) -> tuple[list[str], list[TextItem]]:
    """The page's blocks as Markdown, and the text that has no place among them."""
    shares = [_Share(block, block.bbox) for block in layout if block.bbox and _words_of(block)]
    left_out = []
    for item in page.text_items:
        share = min(shares, key=lambda share: share.rank(item), default=None)
        if not share or not (_is_upright(item) or share.holds(item)):
            left_out.append(item)
        elif _is_level_with(item, share.box):  # as a clause's number in the margin is
            share.inside.append(item)
        else:
            share.outside.append(item)
    # The layout is of this page alone. The first Markdown ranked its headings among many pages.
    first_lines = {
        alphanumerics(_LINK_TARGET.sub("", line)): line for line in page.markdown.split("\n")
    }
    headings = {letters: line for letters, line in first_lines.items() if _HASHES.match(line)}
    parts = []
    for share in shares:
        first_line = first_lines.get(share.letters) if share.letters else ""
        parts += share.markdown(first_line or _part_of_heading(share, headings))
    return parts, left_out


def _part_of_heading(share: _Share, headings: dict[str, str]) -> str:
    """Where the layout parts a heading of the first Markdown, each part has that one's level."""
    if share.block.kind == "heading":
        for whole, line in headings.items():
            if share.letters in whole:
                return f"{line.split()[0]} {share.block.text}"
    return ""


def _distance(item: TextItem, box: AnnotationRect) -> float:
    """From the item's middle, and 0 inside the box."""
    x, y = item.x + item.width / 2, item.y + item.height / 2
    return max(box.x - x, x - box.x - box.width, box.y - y, y - box.y - box.height, 0)


def _is_level_with(item: TextItem, box: AnnotationRect) -> bool:
    return box.y <= item.y + item.height / 2 <= box.y + box.height


def _rows(block: LayoutBlock) -> list[list[LayoutCell]]:
    return [row for row in (block.header, *(block.rows or ())) if row]


def _words_of(block: LayoutBlock) -> str:
    marker = block.marker if block.ordered else ""
    parts = [marker, _LINK_TARGET.sub("", block.text or ""), *(block.lines or ())]
    return " ".join(filter(None, [*parts, *map(_text, _rows(block))]))


def _block(block: LayoutBlock, items: list[TextItem], first_line: str) -> str:
    if block.kind == "table":
        return _table(block, items)
    if not _says_just(_words_of(block), items):
        return _prose(items)
    if block.lines:
        code = "\n".join(block.lines)
        fence = "```" + "`" * max(map(len, re.findall("`{3,}", code)), default=0)
        return f"{fence}\n{code}\n{fence}"
    if first_line and not first_line.startswith("|"):
        return first_line
    if block.kind == "list_item":
        return f"{block.marker if block.ordered else '-'} {block.text}"
    return block.text or ""


def _table(block: LayoutBlock, items: list[TextItem]) -> str:
    """With a row for each line that its rows got wrong, or as prose if it never was a table."""
    if _says_just(_words_of(block), items):
        return table([[cell.text for cell in cells] for cells in _rows(block)])
    rows: list[tuple[float, list[str]]] = []  # each with its top
    rest = items
    for cells in _rows(block):
        boxes = [cell.bbox for cell in cells if cell.bbox]
        own = [item for item in rest if any(_is_level_with(item, box) for box in boxes)]
        if own and (texts := _sound_row(cells, own, is_header=cells is block.header)):
            rows.append((min(item.y for item in own), texts))
            rest = [item for item in rest if not any(_is_level_with(item, box) for box in boxes)]
    width = max(map(len, _rows(block)))
    if width == 1 or 2 * len(_text(rest)) > len(_text(items)):
        return _prose(items)
    rows += [(line[0].y, _in_columns(line, block, width)) for line in _lines(rest)]
    return table([texts for _, texts in sorted(rows, key=lambda row: row[0])])


def _sound_row(
    cells: list[LayoutCell], items: list[TextItem], *, is_header: bool
) -> list[str] | None:
    texts = [cell.text for cell in cells]
    without_copies = ["" if text == left else text for left, text in pairwise(["", *texts])]
    for row in (texts, without_copies):
        if _says_just(" ".join(row), items):
            return row
    # `Revenue 2022 | Revenue 2023` rightly repeats a label that spans both columns.
    if is_header and all(len(text.split()) <= _MAX_LABEL_WORDS for text in texts):
        written, read = Counter(_WORD.findall(_text(cells))), Counter(_WORD.findall(_text(items)))
        if written >= read and written.keys() == read.keys():
            return texts
    return None


def _in_columns(line: list[TextItem], block: LayoutBlock, width: int) -> list[str]:
    """Each item goes to the column of the cell that starts nearest to it."""
    starts = {
        (cell.bbox.x, column)
        for cells in _rows(block)
        for column, cell in enumerate(cells)
        if cell.bbox
    }
    columns: list[list[TextItem]] = [[] for _ in range(width)]
    column = 0
    for item in line:
        _, nearest = min((abs(x - item.x), number) for x, number in starts)
        column = max(column, nearest)  # so that the words stay in order
        columns[column].append(item)
    return list(map(_text, columns))


def _lines(items: list[TextItem]) -> list[list[TextItem]]:
    lines: list[list[TextItem]] = []
    for item in sorted(items, key=lambda item: item.y):
        if lines and item.y < lines[-1][0].y + lines[-1][0].height / 2:
            lines[-1].append(item)
        else:
            lines.append([item])
    return [sorted(line, key=lambda item: item.x) for line in lines]


def _prose(items: list[TextItem]) -> str:
    by_turns: defaultdict[int, list[TextItem]] = defaultdict(list)
    for item in items:
        turns = round(item.rotation / 90) % 4
        by_turns[turns].append(_turned(item, turns))
    return "\n\n".join(text for turns in sorted(by_turns) for text in _paragraphs(by_turns[turns]))


def _turned(item: TextItem, turns: int) -> TextItem:
    """Where it is once the page has had so many quarter turns to the left."""
    for _ in range(turns):
        x, y = item.y, -item.x - item.width
        item = replace(item, x=x, y=y, width=item.height, height=item.width)
    return item


def _paragraphs(items: list[TextItem]) -> list[str]:
    lines = _lines(items)
    paragraphs = [list(lines[0])]
    for above, line in pairwise(lines):
        bottom = max(item.y + item.height for item in above)
        if line[0].y - bottom > _PARAGRAPH_GAP * line[0].height:
            paragraphs.append([])
        paragraphs[-1] += line
    return [escaped(_text(paragraph)) for paragraph in paragraphs]
