"""Finds a table's real header among its first rows.

Converters call a table's first row its header, whatever it holds. In a workbook or a financial
statement, the head is often laid out like this:

    | Sales report | Unnamed: 1    | Unnamed: 2 |    a title, with placeholders beside it
    |              | Quarter ended |            |    a group's name, above its first column only
    | Region       | 2023          | 2022       |    the columns' own names
    | North        | 100           | 90         |    the body

The leftmost column that has text is the stub, which names the rows. A first row that names every
column is the header, and nothing is waited for. Otherwise `is_decided` asks for rows up to the
first with figures, and `find_head` divides them. Without good evidence, the first row stays.
"""

import re
from itertools import zip_longest
from typing import Final, Literal, NamedTuple

from ..._text.source_map import Place

# Further rows of a header are rows of the body. Beyond the other two, the first row is the header.
MAX_HEADER_ROWS: Final = 4
MAX_HELD_ROWS: Final = 12  # with text in them
_MAX_NAME: Final = 80  # characters in a cell that may name a column
_MAX_STUB_WORDS: Final = 3  # in a name with no other beside it; more are a title
_MIN_VALUES: Final = 2  # that show what a column of text is like; one may differ by chance

_CURRENCY: Final = r"(?:[A-Z]{0,2}\\?[$€£¥₹₩]|USD|EUR|GBP|CHF)"
_AMOUNT: Final = r"\.?\d[\d.,' \xa0\u202f]*+(?:[eE][-+]?\d+)?"
_UNIT: Final = rf"(?:%|[kKmMbBx]|bn|pp|pts|bps|{_CURRENCY})"
_SIGNS: Final = r"[-−–+~≈<>( ]*+"
_FIGURE: Final = re.compile(
    rf"{_SIGNS}{_CURRENCY}?{_SIGNS}{_AMOUNT}\)? ?{_UNIT}?\)?|{_CURRENCY}? ?(?:\\?[-–—]+|(?i:n/a))"
)
_CURRENCY_SIGN: Final = re.compile(_CURRENCY)
_YEAR: Final = re.compile(r"(?:19|20)\d\d(?:\.0)?")  # pandas reads one as a float
_UNNAMED: Final = re.compile(r"Unnamed: \d+(?:\\?_level\\?_\d+)?")
_MISSING: Final = frozenset(["NaN", "NaT", "nan"])
_USUAL_NAMES: Final = frozenset(  # of columns that hold text
    "action address category city code comment comments contact country date department "
    "description due email id item location name note notes owner phone priority product region "
    "role status task team title type value".split()
)

Role = Literal["title", "header", "unknown"]  # as the markup says


class Row:
    def __init__(self, cells: list[str], place: Place, role: Role, follows_blank: bool) -> None:
        self.cells, self.place, self.role, self.follows_blank = cells, place, role, follows_blank
        self.used = [column for column, cell in enumerate(cells) if cell]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Head(NamedTuple):
    titles: list[Row]
    header: list[Row]
    names: list[str]  # the header's rows, merged
    body: list[Row]


def is_from_pandas(cells: list[str], is_first: bool) -> bool:
    """Whether it read a sheet with gaps, so that `NaN` is an empty cell. Elsewhere it is a value.

    A first column with no name says nothing, since any data frame that was saved has one.
    """
    if is_first and any(map(_UNNAMED.fullmatch, cells[1:])):
        return True
    return len(cells) > 2 and _MISSING.issuperset(cells)


def without_missing(cells: list[str]) -> list[str]:
    return ["" if cell in _MISSING or _UNNAMED.fullmatch(cell) else cell for cell in cells]


def without_index_name(cells: list[str]) -> list[str]:
    return ["", *cells[1:]] if _UNNAMED.fullmatch(cells[0]) else cells


def without_column_numbers(cells: list[str]) -> list[str]:
    """PyMuPDF calls a third column with no name `Col3`. An example calls all of its columns so."""
    named = ["" if _bare(cell) == f"Col{n}" else cell for n, cell in enumerate(cells, 1)]
    return named if any(named) else cells


def is_decided(rows: list[Row]) -> bool:
    """Whether later rows could no longer change the head."""
    last = rows[-1]
    if len(rows) >= MAX_HELD_ROWS:
        return True
    if last.role == "title" or len(rows) == 1:
        return False
    if last.role == "header" and len(rows) <= MAX_HEADER_ROWS:
        return False
    first = rows[0]
    may_be_title = len(first.used) == 1 and len(first.cells) > 2
    if may_be_title and len(rows) < 2 + _MIN_VALUES and not _has_figure(last):
        return False  # the second row is yet to be compared with the text below it
    if first.role != "title" and not _gaps(_merged(rows[:-1]), 0):
        if first.cells[0] or (last.cells[0] and not _is_remark(last.cells[0])):
            return True
    # Two cells in a wider table may yet be a fact above it, such as "Tax rate", "19%".
    return _has_figure(last) and (len(last.used) > 2 or len(first.cells) < 3)


def find_head(rows: list[Row], is_sheet: bool) -> Head:
    if _is_plain(rows):
        return Head([], rows[:1], list(rows[0].cells), rows[1:])
    stub = min(row.used[0] for row in rows)
    start = _count_titles(rows, stub, is_sheet)
    end, is_guessed = min(start + 1, len(rows)), False
    while end < len(rows) and end - start < MAX_HEADER_ROWS:
        if rows[end].role != "header":
            if not _goes_on(rows[start:end], rows[end], rows[end + 1 :], stub):
                break
            is_guessed = True
        end += 1
    header, body = rows[start:end], rows[end:]
    names = _merged(_with_groups_spread(header, body, stub) if is_guessed else header)
    names += [""] * (max(len(row.cells) for row in rows[start:] or rows) - len(names))
    _name_amounts(names, body, stub)
    return Head(rows[:start], header, names, body)


def _is_plain(rows: list[Row]) -> bool:
    """As most tables are: a header with a name of its own for each column, above the body."""
    names = rows[0].cells
    if [row.role for row in rows] != ["header", "unknown"] or len(rows[1].cells) > len(names):
        return False
    return all(names) and len(set(names)) == len(names)


def _count_titles(rows: list[Row], stub: int, is_sheet: bool) -> int:
    sure = 0
    while sure < len(rows) and rows[sure].role == "title":
        sure += 1
    for count in range(sure + 1, len(rows)):
        above, row = rows[sure:count], rows[count]
        if len(set(filter(None, row.cells))) < 2 and row.used[0] <= stub:
            continue  # one more title
        if all(_is_title(each, rows[count:], stub, is_sheet) for each in above):
            is_likely = is_sheet or row.follows_blank or _is_header_of_text(above, rows[count:])
            if _names_columns(rows[count:], stub, is_likely):
                return count
    return sure


def _is_title(row: Row, below: list[Row], stub: int, is_sheet: bool) -> bool:
    used, header = row.used, below[0]
    if len(set(filter(None, row.cells))) == 1:
        # Further right, it names a group of columns, unless it is set apart.
        return used[0] == stub or (header.follows_blank and bool(header.cell(stub)))
    is_fact = used == [stub, stub + 1]  # such as "Prepared by", "Finance"
    least_width = 3 if header.follows_blank else 4
    is_apart = (is_sheet or header.follows_blank) and len(header.used) >= least_width
    return is_fact and is_apart and bool(header.cell(stub))


def _is_header_of_text(titles: list[Row], rows: list[Row]) -> bool:
    """For the first of these rows. A lone cell above may as well name the first column."""
    row, below = rows[0], rows[1:]
    if len(row.used) <= 2:  # often terms and their meanings, with no header
        return False
    if len(titles) > 1 or not _could_name_stub(titles[0]):
        return True
    if sum(_bare(cell).lower() in _USUAL_NAMES for cell in row.cells) > 1:
        return True
    return any(_stands_out(row.cells[n], [each.cell(n) for each in below]) for n in row.used)


def _could_name_stub(title: Row) -> bool:
    """Not if it is merged across the table, is long, or stands below a header that is blank."""
    words = " ".join(title.cells).split()
    return len(title.used) == 1 and len(words) <= _MAX_STUB_WORDS and not title.follows_blank


def _stands_out(name: str, column: list[str]) -> bool:
    """Whether it has a capital and no digit, and none of the values below it is like that."""
    values = list(filter(None, column))
    if len(values) < _MIN_VALUES and not any(map(_is_figure, values)):
        return False
    return _is_like_name(name) and not any(map(_is_like_name, values))


def _is_like_name(cell: str) -> bool:
    return not _bare(cell)[:1].islower() and not any(map(str.isdigit, cell))


def _names_columns(rows: list[Row], stub: int, is_likely: bool) -> bool:
    """Whether the first of these rows, which stands below titles, starts the header."""
    row, below = rows[0], rows[1:]
    if row.role == "header":
        return True
    if not below or not _could_name(row, stub):
        return False
    if _stands_over_figures(row, below, stub):
        return True
    if len(row.used) < 2 or not _is_widest(row, below):
        return False
    return is_likely or (_is_bold(row) and not _is_bold(below[0]))


def _goes_on(header: list[Row], row: Row, below: list[Row], stub: int) -> bool:
    """Whether the row is a further one of the header."""
    if not below or not _could_name(row, stub):
        return False
    fills_gap = any(row.cell(column) for column in _gaps(_merged(header), stub))
    names_row = bool(row.cell(stub)) and not _is_remark(row.cell(stub))
    if _stands_over_figures(row, below, stub):
        return fills_gap or not names_row
    if not fills_gap:
        return False
    if _is_bold(row):
        return not _is_bold(below[0])
    return not names_row and bool(below[0].cell(stub))


def _could_name(row: Row, stub: int) -> bool:
    is_short = all(len(cell) <= _MAX_NAME for cell in row.cells)
    return is_short and row.used[-1] > stub and not _has_figure(row)


def _is_widest(row: Row, below: list[Row]) -> bool:
    return all(len(each.used) <= len(row.used) + 1 for each in below)


def _stands_over_figures(row: Row, below: list[Row], stub: int) -> bool:
    first = next((each for each in below if _has_figure(each)), None)
    if first is None:
        return False
    under = [first.cell(column) for column in range(max(row.used[0], stub + 1), len(first.cells))]
    figures = sum(map(_is_figure, under))
    words = sum(any(map(str.isalpha, cell)) and not _is_figure(cell) for cell in under)
    return figures > words


def _gaps(names: list[str], stub: int) -> list[int]:
    """The columns that have no name of their own."""
    return [n for n in range(stub + 1, len(names)) if names[n] in ("", names[n - 1])]


def _merged(header: list[Row]) -> list[str]:
    if len(header) == 1:
        return list(header[0].cells)
    columns = zip_longest(*[row.cells for row in header], fillvalue="")
    return [" ".join(dict.fromkeys(filter(None, column))) for column in columns]


def _with_groups_spread(header: list[Row], body: list[Row], stub: int) -> list[Row]:
    """A pipe table has no spans, so a group's name stands above its first column only."""
    spread = []
    for depth, row in enumerate(header[:-1], 1):
        lower, cells, group = _merged(header[depth:]), list(row.cells), ""
        cells += [""] * (len(lower) - len(cells))
        for column in range(stub + 1, len(lower)):
            if cells[column]:
                has_values = any(_is_figure(each.cell(column)) for each in body)
                group = "" if has_values and not lower[column] else cells[column]
            elif any(each.cell(column) and not _is_remark(each.cell(column)) for each in header):
                cells[column] = group if lower[column] else ""
        spread.append(Row(cells, row.place, row.role, row.follows_blank))
    return [*spread, header[-1]]


def _name_amounts(names: list[str], body: list[Row], stub: int) -> None:
    """Statements give `$` a cell of its own, so the year stands above that and not the amount."""
    for row in body:
        for column in row.used:
            if column >= stub + 2 and not names[column] and _is_figure(row.cells[column]):
                if _CURRENCY_SIGN.fullmatch(_bare(row.cells[column - 1])):
                    names[column] = names[column - 1]


def _bare(cell: str) -> str:
    return cell.strip("*_ ")


def _is_figure(cell: str) -> bool:
    bare = _bare(cell)
    return len(bare) <= _MAX_NAME and bool(_FIGURE.fullmatch(bare)) and not _YEAR.fullmatch(bare)


def _has_figure(row: Row) -> bool:
    return any(map(_is_figure, filter(None, row.cells)))


def _is_remark(cell: str) -> bool:
    """Such as "(In millions)"."""
    return _bare(cell).startswith("(") and _bare(cell).endswith(")")


def _is_bold(row: Row) -> bool:
    return all(cell.startswith(("**", "__")) for cell in row.cells if cell)
