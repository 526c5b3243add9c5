"""Running headers, footers and page numbers: what recurs at one edge of nearby pages.

A lost line of the body is worse than a header left in, so every doubt keeps the line.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Final

from .._clean.numbering import PARTS, number_value
from .._markdown.captions import CAPTION
from .lines import MAX_LINE, Line, Stage

PAGES_AHEAD: Final = 4  # that are held, with the one to decide
MAX_HELD: Final = 65536 - 2 * MAX_LINE  # characters, beside the line being read and its last
_PAGES_BEHIND: Final = 8
_DEPTH: Final = 3  # lines at each edge
_MAX_LENGTH: Final = 160  # characters of words in such a line
_MAX_REMEMBERED: Final = 256  # lines of a page, by which one is seen to be common in mid-page

_ROMAN: Final = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})(?<=[ivxl])"
_NUMBER: Final = re.compile(
    rf"(?=[\d\Wivxl])(?:\d{{1,9}}|\A\W*{_ROMAN}\b|(?<![^\s-]){_ROMAN}\W*\Z)"
)
_MAY_HAVE_NUMBER: Final = re.compile(r"\W*+[ivxl]++\b|\D*+\d|.*+(?<=[ivxl-])")
_NOT_LETTER: Final = re.compile(r"[\W\d_]+")
_NOT_LETTERS: Final = bytes([code for code in range(128) if not chr(code).isalpha()])
_PAGE_WORD: Final = re.compile(
    r"(?:p|pg|page|seite|p[aá]gina|str|стр|страница|第页共?)?(?:of|von|de|sur|из|页)?"
)
_OWN_HEADING: Final = re.compile(r"\d|(?i:chapter|part|appendix|kapitel|chapitre|cap[ií]tulo)\b|第")
_CHAPTER: Final = re.compile(r"\A(?:chapter|appendix)")
_CHAPTER_ALONE: Final = re.compile(r"(?i)(?:chapter|part|article|section|step|question) \w+\.?")
# A number that names a part or a year, and so is no page's.
_NAMED: Final = re.compile(rf"(?i)\b(?:{PARTS}) \d+\b|(?<=[^\W\d] )(?<!page )(?:19|20)\d\d\b")
_LETTERED: Final = re.compile(r"[A-Z][-–]\d+")  # as the pages of an appendix are


class _Edge:
    """A line near the top or foot of its page."""

    def __init__(self, line: Line, depth: int, page: int) -> None:
        self.line, self.depth, self.page = line, depth, page
        is_long = len(line.bare) > _MAX_LENGTH and "    " not in line.bare
        words = "" if is_long or len(line.bare) > 4 * _MAX_LENGTH else line.words
        is_row = line.bare.startswith(("|", "<t", "</t"))
        if line.is_fixed or is_row or len(words) > _MAX_LENGTH or _is_numbered(words):
            words = ""
        self.words = words
        self.leading: int | None = None  # what the page's index would lack, were this its number
        self.trailing: int | None = None
        numbers = list(_NUMBER.finditer(words)) if _MAY_HAVE_NUMBER.match(words) else []
        self.numbers = [number_value(found[0]) for found in numbers]
        self.letters = _letters(_NUMBER.sub("", words) if numbers else words)
        self.is_number = bool(numbers) and _PAGE_WORD.fullmatch(self.letters) is not None
        self.is_number = self.is_number or _LETTERED.fullmatch(words) is not None
        self.names: list[str] = _NAMED.findall(words) if numbers and not self.is_number else []
        if numbers:
            first, last = numbers[0], numbers[-1]
            if not first.start() and words[first.end() : first.end() + 1] in " ":
                self.leading = self.numbers[0] - page
            if last.end() == len(words) and words[last.start() - 1 : last.start()] in " -":
                is_named = bool(self.names) and words.endswith(self.names[-1])
                self.trailing = None if is_named else self.numbers[-1] - page

    def counts_pages_with(self, other: _Edge) -> bool | None:
        """Whether a number grows with the page; None unless their other numbers are equal."""
        if len(self.numbers) != len(other.numbers) or self.names != other.names:
            return None
        step = other.page - self.page
        steps = {b - a for a, b in zip(self.numbers, other.numbers, strict=True)}
        return step in steps if steps <= {0, step} else None


def _is_numbered(words: str) -> bool:
    """A caption or a chapter, whose number may happen to keep step with the pages."""
    return bool(CAPTION.match(words) or _CHAPTER_ALONE.fullmatch(words))


class _Page:
    def __init__(self, index: int) -> None:
        self.index = index
        self.lines: deque[Line] = deque()  # that are still held
        self.texts: list[str] = []  # of its first lines
        self.edges: tuple[list[_Edge], list[_Edge]] = ([], [])  # top and foot, outermost first
        self.last: deque[Line] = deque(maxlen=_DEPTH)
        self.is_top_decided = False


class Furniture(Stage):
    def __init__(self, next_stage: Stage) -> None:
        self._next = next_stage
        self._behind: deque[_Page] = deque(maxlen=_PAGES_BEHIND)
        self._held = deque([_Page(0)])
        self._length = 0

    def add(self, line: Line) -> None:
        page = self._held[-1]
        page.lines.append(line)
        self._length += len(line.text) + line.lead
        if line.is_marker:
            self._end_page(page)
            self._held.append(_Page(page.index + 1))
            if len(self._held) > PAGES_AHEAD:
                self._release_page()
        elif line.bare:
            page.last.append(line)
            if len(page.texts) < _DEPTH:
                page.edges[0].append(_Edge(line, len(page.texts), page.index))
            if len(page.texts) < _MAX_REMEMBERED:
                page.texts.append(line.bare[: 4 * _MAX_LENGTH])
        while self._length > MAX_HELD:
            if len(self._held) > 1:
                self._release_page()
            else:  # so long a page is handed on before its end
                self._decide(self._held[0], False)
                first = self._held[0].lines.popleft()
                self._length -= len(first.text) + first.lead
                self._next.add(first)

    def finish(self) -> None:
        self._end_page(self._held[-1])
        while self._held:
            self._release_page()
        self._next.finish()

    def _end_page(self, page: _Page) -> None:
        page.edges[1].extend([_Edge(n, d, page.index) for d, n in enumerate(reversed(page.last))])

    def _release_page(self) -> None:
        page = self._held[0]
        self._decide(page, True)
        add = self._next.add
        for line in page.lines:
            add(line)
        self._length -= sum([len(line.text) + line.lead for line in page.lines])
        page.lines.clear()
        self._behind.append(self._held.popleft())

    def _decide(self, page: _Page, is_whole: bool) -> None:
        for side in (0, 1):
            if (is_whole if side else not page.is_top_decided) and page.edges[side]:
                others = [each for each in (*self._behind, *self._held) if each is not page]
                self._peel(page, side, others)
        page.is_top_decided = True

    def _peel(self, page: _Page, side: int, others: list[_Page]) -> None:
        """From the edge inwards. Only a page's number is looked for behind a line that stays."""
        near = [edge for other in others for edge in other.edges[side] if edge.words]
        is_blocked = has_number = False
        for edge in page.edges[side]:
            if not edge.words or (is_blocked and not edge.is_number):
                is_blocked = is_blocked or not edge.line.bare.startswith(("<!--", "!["))
                continue
            alike = [(n, edge.counts_pages_with(n)) for n in near if n.letters == edge.letters]
            counting = len({other.page for other, counts in alike if counts})
            if edge.is_number:
                enough = 2 if is_blocked else 1
                is_running = not has_number and max(counting, _votes(edge, near)) >= enough
            else:
                same = [other for other, counts in alike if counts is not None]
                is_running = _recurs(edge, same, counting, page, others, side) or (
                    not has_number and _carries_page_number(edge, near)
                )
                is_running = is_running or (not side and _echoes_title(edge, page, others))
            if is_running:
                edge.line.is_furniture = True
                has_number = has_number or edge.is_number or counting > 0
            is_blocked = is_blocked or not is_running


def _votes(edge: _Edge, near: list[_Edge]) -> int:
    """On how many pages a line at this edge starts or ends with the number that fits this one's."""
    offsets = {edge.leading, edge.trailing} - {None}
    return len({n.page for n in near if n.depth < 2 and offsets & {n.leading, n.trailing}})


def _carries_page_number(edge: _Edge, near: list[_Edge]) -> bool:
    """As a header does that names the section, and so is never the same."""
    if edge.depth or edge.line.hashes or len(edge.words) > 100 or edge.words[-1] in ".,;:)":
        return False
    if edge.leading is None and edge.trailing is None:
        return False
    if edge.trailing is None:  # numbered titles or footnotes, one to a page, lead with it too
        near = [other for other in near if other.trailing is not None]
    others = [other for other in near if other.letters != edge.letters or len(edge.letters) > 12]
    return ". ." not in edge.words and "..." not in edge.words and _votes(edge, others) >= 2


def _recurs(
    edge: _Edge, same: list[_Edge], counting: int, page: _Page, others: list[_Page], side: int
) -> bool:
    line = edge.line
    same = [n for n in same if abs(n.depth - edge.depth) < 2 and n.line.hashes == line.hashes]
    pages = {other.page for other in same}
    is_short = len(edge.words.split()) < 3
    if len(edge.letters) < 2 or len(pages) < (1 if counting and not is_short else 2):
        return False
    if counting and is_short and not side and (line.hashes or edge.leading is None):
        if _OWN_HEADING.match(edge.words) or line.hashes:
            return False  # "Step 2" on the page after "Step 1"
    elsewhere = sum([each.texts.count(line.bare) for each in (page, *others)]) - 1
    if not counting and elsewhere - len(pages) >= max(2, len(pages) / 2):
        return False  # it is common in mid-page
    if all(len(each.texts) < 2 for each in (page, *others)):
        return False  # it is all that the pages hold
    return (
        bool(side or counting) or min(pages) < page.index or not _opens_chapter(edge, others, pages)
    )


def _opens_chapter(edge: _Edge, others: list[_Page], pages: set[int]) -> bool:
    """Whether the first of a run of like lines is the heading that the others repeat."""
    before = [each for each in others if each.index < edge.page]
    is_run = pages == {edge.page + 1, edge.page + 2}
    ends_soon = is_run and any(each.index > edge.page + 2 and each.texts for each in others)
    if edge.line.hashes:
        is_plain_start = 0 < edge.page < 3 and edge.line.hashes > 1
        return ends_soon or not is_plain_start or _OWN_HEADING.match(edge.words) is not None
    if not before or edge.depth:
        return False
    letters = _CHAPTER.sub("", edge.letters)
    titles = [text for each in before for text in each.texts if len(text) < len(edge.words) + 16]
    was_titled = any(_CHAPTER.sub("", _letters(title)) == letters for title in titles)
    return not was_titled and (ends_soon or len(before) > 2)


def _letters(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_LETTERS).decode().lower()
    return _NOT_LETTER.sub("", text).casefold()


def _echoes_title(edge: _Edge, page: _Page, others: list[_Page]) -> bool:
    """A line beside the page's number that repeats an earlier title in capitals, or a chapter's."""
    tops = page.edges[0][:2]
    if edge.depth > 1 or not any(top.is_number for top in tops):
        return False
    letters = _CHAPTER.sub("", edge.letters)
    if len(letters) < 4:
        return False
    if edge.words.isupper():
        texts = [t for each in (*others, page) if each.index <= page.index for t in each.texts]
        titles = [
            text for text in texts if len(text) <= len(edge.words) + 16 and not text.isupper()
        ]
        return any(_letters(title) == letters for title in titles)
    if edge.line.hashes:
        return False
    firsts = [each.edges[0][0] for each in others if each.index < page.index and each.edges[0]]
    return any(first.letters == letters and not first.line.is_furniture for first in firsts[-2:])
