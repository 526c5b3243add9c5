"""Running headers, footers and page numbers: what recurs at one edge of nearby pages.

A lost line of the body is worse than a header left in, so every doubt keeps the line.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Final

from .._clean.numbering import PARTS, number_value
from .._markdown.blocks import NEVER
from .._markdown.captions import CAPTION
from .._markdown.pages import opens_slide
from .lines import MAX_LINE, Line, Stage

PAGES_AHEAD: Final = 4  # that are held, with the one to decide
MAX_HELD: Final = 65536 - 2 * MAX_LINE  # characters, beside the line being read and its last
_PAGES_BEHIND: Final = 8
_DEPTH: Final = 3  # lines at each edge
_MAX_LENGTH: Final = 160  # characters of words in such a line
_MAX_REMEMBERED: Final = 256  # lines of a page, by which one is seen to be common in mid-page
_TOP: Final = 0
_FOOT: Final = 1

_ROMAN: Final = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxl])"
_NUMBER: Final = re.compile(
    rf"(?=[\d\Wivxl])(?:\d{{1,9}}|\A\W*{_ROMAN}\b|(?<![^\s-]){_ROMAN}\W*\Z)"
)
_DIGITS: Final = re.compile(r"\d{1,9}")  # is far quicker, and finds the same in most lines
_MAY_HAVE_NUMBER: Final = re.compile(r"(\W*+[ivxl]++\b)|\D*+\d|.*+(?<=[ivxl-])")
_MAY_END_ROMAN: Final = re.compile(r"[ -][ivxl]++\W*+\Z")
_NOT_LETTER: Final = re.compile(r"[\W\d_]+")
_NOT_LETTERS: Final = bytes([code for code in range(128) if not chr(code).isalpha()])
_PAGE: Final = "p|pg|page|seite|p[aá]gina|str|стр|страница"
_PAGE_WORD: Final = re.compile(rf"(?:{_PAGE}|第页共?)?(?:of|von|de|sur|из|页)?")
_CALLED_PAGE: Final = re.compile(rf"(?i)\b(?:{_PAGE})[.:]? ?\d|\d ?[页頁]")
_OWN_HEADING: Final = re.compile(r"\d|(?i:chapter|part|appendix|kapitel|chapitre|cap[ií]tulo)\b|第")
_CHAPTER: Final = re.compile(r"\A(?:chapter|appendix)")
_CHAPTER_ALONE: Final = re.compile(r"(?i)(?:chapter|part|article|section|step|question) \w+\.?")
# A number that names a part or a year, and so is no page's.
_NAMED: Final = re.compile(
    rf"(?i)\b(?=\d|\w++ \d)(?:(?:{PARTS}) \d+|(?<=[^\W\d] )(?<!page )(?:19|20)\d\d)\b"
)
_SERIES: Final = re.compile(r"[^\W\d]+ \d")  # as in `Problem 2 (10 points)`
_LETTERED: Final = re.compile(r"[A-Z][-–]\d+")  # as the pages of an appendix are


class _Edge:
    """A line near the top or foot of its page."""

    def __init__(self, line: Line, depth: int, page: _Page) -> None:
        self.line, self.depth, self.page, self.hashes = line, depth, page.index, line.hashes
        # A slide's heading is its own title, however many slides have the same.
        self.words = words = "" if page.is_slide and self.hashes else _words_that_may_run(line)
        self.leading: int | None = None  # what the page's index would lack, were this its number
        self.trailing: int | None = None
        self.numbers: list[int] = []
        self.names: list[str] = []
        self.is_number = False
        self.letters = _letters(words)
        if found := _MAY_HAVE_NUMBER.match(words):
            pattern = _DIGITS
            if found[1] or _MAY_END_ROMAN.search(words):
                pattern, self.letters = _NUMBER, _letters(_NUMBER.sub("", words))
            if numbers := list(pattern.finditer(words)):
                self._read_numbers(numbers)

    def _read_numbers(self, numbers: list[re.Match[str]]) -> None:
        words, first, last = self.words, numbers[0], numbers[-1]
        self.numbers = [number_value(found[0]) for found in numbers]
        self.is_number = bool(_PAGE_WORD.fullmatch(self.letters) or _LETTERED.fullmatch(words))
        if not self.is_number:
            self.names = _NAMED.findall(words)
        if not first.start() and words[first.end() : first.end() + 1] in " ":
            self.leading = self.numbers[0] - self.page
        if last.end() == len(words) and words[last.start() - 1 : last.start()] in " -":
            if not (self.names and words.endswith(self.names[-1])):
                self.trailing = self.numbers[-1] - self.page

    @property
    def offsets(self) -> set[int]:
        return {each for each in (self.leading, self.trailing) if each is not None}

    def is_like(self, other: _Edge) -> bool:
        """Whether each of their numbers is equal, or grows with the page."""
        if len(self.numbers) != len(other.numbers) or self.names != other.names:
            return False
        step = other.page - self.page
        for index, number in enumerate(self.numbers):
            if other.numbers[index] - number not in (0, step):
                return False
        return True


def _words_that_may_run(line: Line) -> str:
    """Not those of a caption or a chapter, whose number may happen to keep step with the pages."""
    bare = line.bare
    is_long = len(bare) > _MAX_LENGTH * (4 if "    " in bare else 1)
    if is_long or line.is_fixed or bare.startswith(("|", "<t", "</t")):
        return ""
    words = line.words
    stays = len(words) > _MAX_LENGTH or CAPTION.match(words) or _CHAPTER_ALONE.fullmatch(words)
    return "" if stays else words


class _Page:
    def __init__(self, index: int, is_slide: bool = False) -> None:
        self.index, self.is_slide = index, is_slide
        self.lines: deque[Line] = deque()  # that are still held
        self.texts: list[str] = []  # of its first lines
        self.edges: tuple[list[_Edge], list[_Edge]] = ([], [])  # top and foot, outermost first
        self.last: deque[Line] = deque(maxlen=_DEPTH)
        self.is_top_decided = False

    def end(self) -> None:
        for depth, line in enumerate(reversed(self.last)):
            self.edges[_FOOT].append(_Edge(line, depth, self))


class Furniture(Stage):
    def __init__(self, next_stage: Stage) -> None:
        self._next = next_stage
        self._behind: deque[_Page] = deque(maxlen=_PAGES_BEHIND)
        self._held = deque([_Page(0)])
        self._start = 0  # the position of what is held

    def add(self, line: Line) -> None:
        page = self._held[-1]
        page.lines.append(line)
        if line.is_marker:
            page.end()
            self._held.append(_Page(page.index + 1, opens_slide(line.bare)))
            if len(self._held) > PAGES_AHEAD:
                self._release_page()
        elif line.bare:
            page.last.append(line)
            depth = len(page.texts)
            if depth < _DEPTH:
                page.edges[_TOP].append(_Edge(line, depth, page))
            if depth < _MAX_REMEMBERED:
                page.texts.append(line.bare[: 4 * _MAX_LENGTH])
        while line.end - self._start > MAX_HELD:
            if len(self._held) > 1:
                self._release_page()
            else:  # so long a page is handed on before its end
                page = self._held[0]
                if not page.is_top_decided:
                    self._peel(page, _TOP)
                    page.is_top_decided = True
                self._start = page.lines[0].end
                self._next.add(page.lines.popleft())

    def finish(self) -> None:
        self._held[-1].end()
        while self._held:
            self._release_page()
        self._next.finish()

    def _release_page(self) -> None:
        page = self._held[0]
        if not page.is_top_decided:
            self._peel(page, _TOP)
        self._peel(page, _FOOT)
        for line in page.lines:
            self._next.add(line)
            self._start = line.end
        page.lines.clear()
        self._behind.append(self._held.popleft())

    def _peel(self, page: _Page, side: int) -> None:
        """From the edge inwards. Only a page's number is looked for behind a line that stays."""
        if not page.edges[side]:
            return
        others = [each for each in (*self._behind, *self._held) if each is not page]
        near = [edge for other in others for edge in other.edges[side] if edge.words]
        is_blocked = has_number = False
        for edge in page.edges[side]:
            if not edge.words or (is_blocked and not edge.is_number):
                is_blocked = is_blocked or not edge.line.bare.startswith(("<!--", "!["))
                continue
            same = [n for n in near if n.letters == edge.letters and edge.is_like(n)]
            counting = len({other.page for other in same if other.numbers != edge.numbers})
            if edge.is_number:
                enough = 2 if is_blocked else 1
                is_running = not has_number and (
                    counting >= enough or _votes(edge.offsets, near) >= enough
                )
            else:
                is_running = (
                    (bool(same) and _recurs(edge, same, counting, page, others, side))
                    or (not has_number and _carries_page_number(edge, page, near))
                    or (side == _TOP and _echoes_title(edge, page, others))
                )
            if is_running:
                edge.line.is_furniture = True
                has_number = has_number or edge.is_number or counting > 0
            is_blocked = is_blocked or not is_running


def _votes(offsets: set[int], near: list[_Edge]) -> int:
    """On how many pages a line at this edge starts or ends with a number that fits one of these."""
    fitting = [n for n in near if n.leading in offsets or n.trailing in offsets]
    return len({other.page for other in fitting if other.depth < 2})


def _carries_page_number(edge: _Edge, page: _Page, near: list[_Edge]) -> bool:
    """As a header does that names the section, and so is never the same."""
    if edge.depth or edge.hashes or len(edge.words) > 100 or edge.words[-1] in ".,;:)":
        return False
    if not (offsets := edge.offsets) or ". ." in edge.words or "..." in edge.words:
        return False
    if any(own.is_number and own.offsets & offsets for side in page.edges for own in side):
        return False  # the page has its number elsewhere
    others = [other for other in near if other.letters != edge.letters or len(edge.letters) > 12]
    if not _votes(offsets, [other for other in others if not other.is_number]):
        return False  # among bare numbers, a page without one may open with a date or an address
    if edge.trailing is not None and _votes({edge.trailing}, others) >= 2:
        return True
    # Numbered titles or footnotes, one to a page, lead with it too.
    return _votes(offsets, [other for other in others if other.trailing in offsets]) >= 2


def _recurs(
    edge: _Edge, same: list[_Edge], counting: int, page: _Page, others: list[_Page], side: int
) -> bool:
    pages = {n.page for n in same if abs(n.depth - edge.depth) < 2 and n.hashes == edge.hashes}
    is_short = edge.words.count(" ") < 2
    needed = _pages_needed(edge, others, side) if counting else 2
    if len(edge.letters) < 2 or len(pages) < max(needed, 1 + is_short):
        return False
    if side == _TOP and edge.hashes and _stands_among_titles(edge, others, pages):
        return False
    if not counting:
        elsewhere = sum([each.texts.count(edge.line.bare) for each in (page, *others)]) - 1
        if elsewhere - len(pages) >= max(2, len(pages) / 2):
            return False  # it is common in mid-page
    elif is_short and side == _TOP:
        if edge.hashes or (edge.leading is None and _OWN_HEADING.match(edge.words)):
            return False  # "Step 2" on the page after "Step 1"
    if all(len(each.texts) < 2 for each in (page, *others)):
        return False  # it is all that the pages hold
    is_first = side == _TOP and not counting and min(pages) > page.index
    return not (is_first and _opens_chapter(edge, others, pages))


def _pages_needed(edge: _Edge, others: list[_Page], side: int) -> int:
    """On how many others a line with a rising number must recur. A dose or price may rise too."""
    offsets, near = edge.offsets, [each for other in others for each in other.edges[side]]
    if 1 in offsets or _CALLED_PAGE.search(edge.words) or _votes(offsets, near) >= 2:
        return 1
    if offsets:
        return 2
    is_of_series = edge.hashes or (side == _TOP and _SERIES.match(edge.words))
    return NEVER if is_of_series else 3


def _stands_among_titles(edge: _Edge, others: list[_Page], pages: set[int]) -> bool:
    """Whether the pages beside it open with headings of its level that are theirs alone."""
    tops = [top for other in others for top in other.edges[_TOP][edge.depth : edge.depth + 1]]
    beside = [top for top in tops if abs(top.page - edge.page) == 1]
    letters = [top.letters for top in tops]
    return bool(beside) and all(
        top.hashes == edge.hashes and top.page not in pages and letters.count(top.letters) == 1
        for top in beside
    )


def _opens_chapter(edge: _Edge, others: list[_Page], pages: set[int]) -> bool:
    """Whether the first of a run of like lines is the heading that the others repeat."""
    before = [each for each in others if each.index < edge.page]
    is_run = pages == {edge.page + 1, edge.page + 2}
    ends_soon = is_run and any(each.index > edge.page + 2 and each.texts for each in others)
    if edge.hashes:
        is_plain_start = 0 < edge.page < 3 and edge.hashes > 1
        return ends_soon or not is_plain_start or _OWN_HEADING.match(edge.words) is not None
    if not before or edge.depth:
        return False
    letters = _CHAPTER.sub("", edge.letters)
    titles = _short_texts(before, edge, 15)
    was_titled = any(_CHAPTER.sub("", _letters(title)) == letters for title in titles)
    return not was_titled and (ends_soon or len(before) > 2)


def _short_texts(pages: list[_Page], edge: _Edge, more: int) -> list[str]:
    """Those at most so much longer than the line, latest first, where its title most likely is."""
    longest = len(edge.words) + more
    return [text for page in reversed(pages) for text in page.texts if len(text) <= longest]


def _letters(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_LETTERS).decode().lower()
    return _NOT_LETTER.sub("", text).casefold()


def _echoes_title(edge: _Edge, page: _Page, others: list[_Page]) -> bool:
    """A line beside the page's number that repeats an earlier title in capitals, or a chapter's."""
    tops = page.edges[_TOP][:2]
    if edge.depth > 1 or not (tops[0].is_number or tops[-1].is_number):
        return False
    letters = _CHAPTER.sub("", edge.letters)
    if len(letters) < 4:
        return False
    before = [each for each in others if each.index < page.index]
    if edge.words.isupper():
        titles = _short_texts([*before, page], edge, 16)
        return any(_letters(title) == letters for title in titles if not title.isupper())
    if edge.hashes:
        return False
    firsts = [top for each in before for top in each.edges[_TOP][:1]]
    return any(first.letters == letters and not first.line.is_furniture for first in firsts[-2:])
