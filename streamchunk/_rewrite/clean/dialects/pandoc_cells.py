"""What tables that are laid out with blanks share: their lines, columns and wrapped cells."""

import re
from bisect import bisect_left
from itertools import accumulate
from typing import Final, NamedTuple
from unicodedata import category, east_asian_width

from ...._parse.document import MAX_ROW
from ..state import State
from .pandoc_chopped import mended
from .tables import clean_cell

MAX_SURVEY: Final = 8192  # characters at a table's start, from which its layout is decided
_QUOTE_MARK: Final = re.compile(r"[ \t]*> ?")
_BLOCK_MARKS: Final = re.compile(r"\A(?:>(?: +|\Z))*(?:#{2,6} +)?")
# A line of a cell that holds no words: a div's fence, or a border of a table within the table.
_DRAWING: Final = re.compile(r":{3,}(?: *\{[^{}]*\}| [\w-]+)?|\+[-=:+]{3,}\+|-{3,}(?: +-+)*")
_RAW_FENCE: Final = re.compile(r"(`{3,}) ?\{=html\}")
_OPEN_TARGET: Final = re.compile(r"\]\([^\s()]*\Z")
_HARD_BREAK: Final = re.compile(r"(?<!\\)\\\Z")


class Line(NamedTuple):
    start: int
    end: int
    text: str  # from behind the quote marks, so that an offset in it is a column

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))


def this_line(state: State) -> Line | None:
    """None if it is too long for a row."""
    source, start = state.source, state.index
    end = source.line_end(start, MAX_ROW)
    if source.text[end] != "\n":
        return None
    return Line(start, end, (" " * state.column + source.text[start:end]).expandtabs(4))


def line_below(state: State, above: Line) -> Line | None:
    """None also at the end of the document, of a page, or of the quote that the table is in."""
    source, start = state.source, above.end + 1
    end = source.line_end(start, MAX_ROW)
    if not source.text.startswith("\n", end):
        return None
    if state.watcher and state.watcher.would_take(source.text[start:end]):
        return None
    for container in state.containers[: state.matched]:
        if container.is_quoted:
            if not (mark := _QUOTE_MARK.match(source.text, start, end)):
                return None
            start = mark.end()
    return Line(start, end, source.text[start:end].expandtabs(4))


def _width(character: str) -> int:
    if category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if east_asian_width(character) in "WF" else 1


def width(text: str) -> int:
    """As a terminal shows it."""
    return len(text) if text.isascii() else sum(map(_width, text))


def offsets_of(text: str, columns: list[int]) -> list[int]:
    """Where in the text a terminal shows those columns."""
    if text.isascii():
        return columns
    ends = list(accumulate(map(_width, text)))
    return [bisect_left(ends, column + 1) + max(0, column - ends[-1]) for column in columns]


def are_rows(lines: list[list[str]]) -> bool:
    """Whether each line is a row, rather than all of them one row whose cells are wrapped."""
    if not all(cells[0] and (len(cells) == 1 or any(cells[1:])) for cells in lines):
        return False
    return any(" " not in "".join(column) and all(column) for column in zip(*lines, strict=True))


def cells_of_row(
    state: State, lines: list[Line], pieces: list[list[str]], rooms: list[int] | None = None
) -> list[str]:
    """`pieces` has, for each line, its part of each cell. `rooms` are the widths to which the
    words in each column have been chopped, if they have."""
    notes = state.source.notes
    columns = [list(column) for column in zip(*pieces, strict=True)]
    if rooms:
        columns = [mended(column, room) for column, room in zip(columns, rooms, strict=True)]
    texts = [_joined(column) for column in columns]
    if notes is None:
        return [clean_cell(state.inline, text, -1) if text else "" for text in texts]
    # A wrapped cell is no span of the source. So its links are noted as if the row were one line,
    # and what is kept of it is noted piece by piece.
    kept, notes.kept = notes.kept, None
    starts = accumulate([len(text) for text in texts[:-1]], initial=lines[0].start)
    cells = [clean_cell(state.inline, text, at) for text, at in zip(texts, starts, strict=True)]
    notes.kept = kept
    if kept is not None:
        links, notes.links = notes.links, None
        for line, parts in zip(lines, pieces, strict=True):
            _note_kept(state, line, parts)
        notes.links = links
    return cells


def _note_kept(state: State, line: Line, pieces: list[str]) -> None:
    start = line.start
    for piece in pieces:
        if piece and (found := state.source.text.find(piece, start, line.end)) >= 0:
            state.inline.clean(piece, found)
            start = found + len(piece)


def _joined(pieces: list[str]) -> str:
    if not any(pieces[1:]):  # then `> 5` is rather a value than a quote
        return pieces[0]
    parts: list[str] = []
    raw_closer, is_in_target = "", False
    for written in pieces:
        piece = _HARD_BREAK.sub("", _BLOCK_MARKS.sub("", written))
        if raw := _RAW_FENCE.fullmatch(piece):
            raw_closer = raw[1]
        elif piece and piece == raw_closer:
            raw_closer = ""
        elif piece and not _DRAWING.fullmatch(piece):
            # Pandoc cuts an address that is wider than its column.
            goes_on = is_in_target and piece[0] != '"'
            is_unspaced = bool(parts) and _is_unspaced(parts[-1][-1]) and _is_unspaced(piece[0])
            parts.append(piece if goes_on or is_unspaced else " " + piece)
            is_in_target = _OPEN_TARGET.search("](" + piece if goes_on else piece) is not None
    return "".join(parts).strip()


def _is_unspaced(character: str) -> bool:
    """Chinese and Japanese are wrapped between any two characters."""
    return "\u2e80" <= character < "\uac00" or "\uff00" <= character <= "\uffef"
