"""Pages, and the lines at their top and foot, with the numbers in them that may count pages."""

from __future__ import annotations

import re
from collections import deque
from typing import Final

from ..._text.captions import CAPTION
from ..clean.numbering import PARTS, number_value
from .lines import Line

TOP: Final = 0
FOOT: Final = 1
DEPTH: Final = 3  # lines at each edge
STACK_DEPTH: Final = 8  # the same, for a header in several short lines and the line below it
MAX_LENGTH: Final = 160  # characters of words in such a line
_PADDED: Final = 4  # times as long may a line be whose parts are spread across the page
_MAX_REMEMBERED: Final = 256  # lines of a page, by which one is seen to be common in mid-page
_MAX_UNNUMBERED: Final = 64  # pages, such as a cover and contents, before the one printed as 1
_YEARS: Final = (1800, 2200)

_ROMAN: Final = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxl])"
_ANY_NUMBER: Final = re.compile(
    rf"(?=[\d\Wivxl])(?:\d{{1,9}}|\A\W*{_ROMAN}\b|(?<![^\s-]){_ROMAN}\W*\Z)"
)
_DIGITS: Final = re.compile(r"\d{1,9}")  # is far quicker, and finds the same in most lines
_MAY_HAVE_NUMBER: Final = re.compile(r"(\W*+[ivxl]++\b)|\D*+\d|.*+(?<=[ivxl-])")
_MAY_END_ROMAN: Final = re.compile(r"[ -][ivxl]++\W*+\Z")
_NOT_LETTER: Final = re.compile(r"[\W\d_]+")
_NOT_LETTERS: Final = bytes([code for code in range(128) if not chr(code).isalpha()])

_PAGE: Final = "p|pg|page|seite|blatt|p[aá]gina|str|стр|страница"
_PAGE_WORD: Final = re.compile(rf"(?:{_PAGE}|第页共?)?(?:of|von|de|sur|из|页)?")
_CALLED_PAGE: Final = re.compile(rf"(?i)(?:\b(?:{_PAGE})[.:]?(?: no\.?)? ?|第 ?)\Z")
_OF_TOTAL: Final = re.compile(r" ?(?:/|of|von|de|sur|из) ?\d{1,4}[)\]]?(?: [^a-z]|\Z)")
_LETTERED: Final = re.compile(r"[A-Z][-–]\d+")  # as the pages of an appendix are
# With no word beside it, a date, a time, an amount or a section's number shows by its marks.
_MARKS_OF_VALUE: Final = re.compile(r"[$€£¥%°+=]|\d[.,:]\d|\d[-/]\d+[-/]\d")
_MONTH: Final = (
    "jan(?:uary?)?|feb(?:ruary?)?|mar(?:ch)?|märz|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(?:ust)?"
    "|sep(?:t|tember)?|o[ck]t(?:ober)?|nov(?:ember)?|de[cz](?:ember)?"
)
_COUNTED: Final = "day|week|month|year|round|level|unit|session|room|no|nr|number|version|rev"
_NAMES_A_NUMBER: Final = re.compile(
    rf"(?i)(?:[:#№$€£¥=+×]|\b(?:{PARTS}|{_COUNTED}|{_MONTH})\.?) ?\Z"
)
_MAKES_A_VALUE: Final = re.compile(rf"(?i) ?[%°€+×=]|\.? (?:{_MONTH})\b(?! \d+,)")
_SEPARATOR: Final = r"(?:\s{3}|\s[|·•–—-]\s)[*_\s]*"
_CHAPTER_ALONE: Final = re.compile(r"(?i)(?:chapter|part|article|section|step|question) \w+\.?")


class Page:
    def __init__(self, index: int, number: int, is_slide: bool = False) -> None:
        self.index = index  # from 0
        self.number = number  # as its markers count it
        self.is_slide = is_slide
        self.lines: deque[Line] = deque()  # that are still held
        self.texts: list[str] = []  # of its first lines
        self.edges: tuple[list[Edge], list[Edge]] = ([], [])  # top and foot, outermost first
        self.outer: tuple[list[Line], list[Line]] = ([], [])  # likewise, and further in
        self.is_top_decided = False
        self._last: deque[Line] = deque(maxlen=STACK_DEPTH)

    def add_text(self, line: Line) -> None:
        self._last.append(line)
        depth = len(self.texts)
        if depth < DEPTH:
            self.edges[TOP].append(Edge(line, depth, self))
        if depth < STACK_DEPTH:
            self.outer[TOP].append(line)
        if depth < _MAX_REMEMBERED:
            self.texts.append(line.bare[: _PADDED * MAX_LENGTH])

    def end(self) -> None:
        self.outer[FOOT].extend(reversed(self._last))
        for depth, line in enumerate(self.outer[FOOT][:DEPTH]):
            self.edges[FOOT].append(Edge(line, depth, self))

    def may_be_numbered(self, number: int) -> bool:
        """A printed number lags behind the count by the pages that have none."""
        return 0 <= self.number - number <= _MAX_UNNUMBERED


class Figure:
    """A number in a line at a page's edge."""

    def __init__(self, found: re.Match[str], page: Page) -> None:
        before, after = found.string[: found.start()], found.string[found.end() :]
        self.written = found[0]
        self.value = number_value(found[0])
        self.offset = self.value - page.index  # the same on every page, if it counts them
        is_named = _NAMES_A_NUMBER.search(before[-16:]) or _MAKES_A_VALUE.match(after)
        has_total = not is_named and before[-1:] in " ([" and _OF_TOTAL.match(after) is not None
        is_one_of_all = has_total and page.may_be_numbered(self.value)
        self.is_called_page = is_one_of_all or _CALLED_PAGE.search(before[-16:]) is not None
        self.leads = not before and after[:1] in " "
        self.trails = not after and before[-1:] in " -"
        self.stands_free = before[-1:] in " ([" and after[:1] in " )]" and not after[1:2].islower()
        is_year = _YEARS[0] <= self.value < _YEARS[1] and not page.may_be_numbered(self.value)
        self.may_count_pages = self.is_called_page or not (is_year or is_named)


class Edge:
    """A line near the top or foot of its page."""

    def __init__(self, line: Line, depth: int, page: Page) -> None:
        self.line, self.depth, self.page, self.hashes = line, depth, page.index, line.hashes
        # A slide's heading is its own title, however many slides have the same.
        self.words = words = "" if page.is_slide and self.hashes else _words_that_may_run(line)
        self.letters = letters_of(words)
        self.figures: list[Figure] = []
        self.is_number = False  # it says nothing but a page's number
        # The offset of a number at its start, and at its end, that may count pages.
        self.leading: int | None = None
        self.trailing: int | None = None
        if found := _MAY_HAVE_NUMBER.match(words):
            pattern = _DIGITS
            if found[1] or _MAY_END_ROMAN.search(words):
                pattern, self.letters = _ANY_NUMBER, letters_of(_ANY_NUMBER.sub("", words))
            self.figures = [Figure(number, page) for number in pattern.finditer(words)]
        if self.figures:
            self._read_figures()

    def _read_figures(self) -> None:
        first, last = self.figures[0], self.figures[-1]
        is_wordless = _PAGE_WORD.fullmatch(self.letters) or _LETTERED.fullmatch(self.words)
        if is_wordless and not first.is_called_page and _MARKS_OF_VALUE.search(self.words):
            for figure in self.figures:
                figure.may_count_pages = False
        self.is_number = bool(is_wordless) and first.may_count_pages
        if first.leads and first.may_count_pages:
            self.leading = first.offset
        if last.trails and last.may_count_pages:
            self.trailing = last.offset

    @property
    def offsets(self) -> set[int]:
        return {each for each in (self.leading, self.trailing) if each is not None}

    def is_like(self, other: Edge) -> bool:
        """Whether it is the same, but for numbers that grow with the page."""
        if self.letters != other.letters or len(self.figures) != len(other.figures):
            return False
        for own, theirs in zip(self.figures, other.figures, strict=True):
            keeps_step = own.may_count_pages and own.offset == theirs.offset
            if own.value != theirs.value and not keeps_step:
                return False
        return True

    def rising(self, other: Edge) -> list[Figure]:
        """Its numbers that differ from those of a line that it is like."""
        pairs = zip(self.figures, other.figures, strict=True)
        return [own for own, theirs in pairs if own.value != theirs.value]

    def sets_apart(self, figure: Figure) -> bool:
        """By a wide gap or a bar, as a layout does with a page's number."""
        number = re.escape(figure.written)
        pattern = rf"{_SEPARATOR}{number}(?:[*_ ]*\Z|{_SEPARATOR})|\A[*_]*{number}[*_]*{_SEPARATOR}"
        return re.search(pattern, self.line.bare) is not None


def _words_that_may_run(line: Line) -> str:
    """Not those of a caption or a chapter, whose number may happen to keep step with the pages."""
    bare = line.bare
    longest = _PADDED * MAX_LENGTH if "    " in bare else MAX_LENGTH
    is_row = bare.startswith(("<t", "</t")) or (bare[0] == "|" and bare.count("|") > 1)
    if len(bare) > longest or line.is_fixed or is_row:
        return ""
    words = line.words
    stays = len(words) > MAX_LENGTH or CAPTION.match(words) or _CHAPTER_ALONE.fullmatch(words)
    return "" if stays else words


def letters_of(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_LETTERS).decode().lower()
    return _NOT_LETTER.sub("", text).casefold()
