"""The first stage: gives each line its role, as body, page number or running line.

Lines are collected into pages. Once a few more pages have come, the oldest is held against those
around it (`running.py`), and its lines are handed on. Later stages drop them by their roles.
"""

from __future__ import annotations

import re
from collections import deque
from typing import Final

from ..._parse.pages import opens_slide
from .edges import FOOT, MAX_LENGTH, TOP, Page
from .lines import MAX_LINE, Line, LineStage, Role
from .running import Surroundings
from .stacks import Stack, is_bar

# Beyond either of these two, the oldest page is decided from what is known. So a longer page keeps
# its counted number, whatever its closing marker states.
PAGES_AHEAD: Final = 4  # that are held, with the one to decide
MAX_HELD: Final = 65536 - 2 * MAX_LINE  # characters, beside the line being read and its last
# Earlier pages are forgotten, which bounds memory.
_PAGES_BEHIND: Final = 8
_MAX_SAID: Final = 256  # headings and running lines that are remembered
_WORD: Final = re.compile(r"[^\W_]+")
_CHAPTER: Final = re.compile(
    r"(?i)\A\W*(?:chapter|appendix|part|kapitel|chapitre) \w{1,4}\b(?=.*\w)"
)


class Furniture(LineStage):
    def __init__(self, next_stage: LineStage) -> None:
        self._next = next_stage
        self._behind: deque[Page] = deque(maxlen=_PAGES_BEHIND)
        self._held = deque([Page(0, 1)])
        self._start = 0  # the position of what is held
        self._headings: deque[str] = deque(maxlen=_MAX_SAID)
        self._running: deque[str] = deque(maxlen=_MAX_SAID)  # whose words have been said

    def add(self, line: Line) -> None:
        page = self._held[-1]
        page.lines.append(line)
        if line.is_marker:
            self._turn_page(page, line)
        elif line.bare:
            page.add_text(line)
        while line.end - self._start > MAX_HELD:
            if len(self._held) > 1:
                self._release_page()
            else:  # so long a page is handed on before its end
                self._decide(self._held[0], TOP)
                self._hand_on(self._held[0])

    def finish(self) -> None:
        self._held[-1].end()
        while self._held:
            self._release_page()
        self._next.finish()

    def _turn_page(self, page: Page, marker: Line) -> None:
        page.end()
        if marker.closed_page not in (None, page.number) and not page.is_top_decided:
            page.lines.appendleft(_opening_marker(page.lines[0], marker))
        if marker.next_page is not None:
            page.number = marker.next_page - 1
        self._held.append(Page(page.index + 1, page.number + 1, opens_slide(marker.bare)))
        if len(self._held) > PAGES_AHEAD:
            self._release_page()

    def _release_page(self) -> None:
        page = self._held[0]
        self._decide(page, TOP)
        self._decide(page, FOOT)
        while page.lines:
            self._hand_on(page)
        self._behind.append(self._held.popleft())

    def _decide(self, page: Page, side: int) -> None:
        if page.edges[side] and not (side == TOP and page.is_top_decided):
            others = [each for each in (*self._behind, *self._held) if each is not page]
            Surroundings(page, others, side).mark_lines()
            Stack(page, others, side).mark_lines()
        page.is_top_decided = True

    def _hand_on(self, page: Page) -> None:
        line = page.lines.popleft()
        if line.role is Role.REPEATED and line.bare not in self._running:
            if not (is_bar(line) or self._is_said(line, page)):
                line.role = Role.FIRST_COPY
            self._running.append(line.bare)
        elif _is_heading(line):
            self._headings.append(line.bare[:MAX_LENGTH])
        self._start = line.end
        self._next.add(line)

    def _is_said(self, line: Line, page: Page) -> bool:
        """Whether a heading has its words, or an earlier line is the same but for its markup."""
        words = _words(line.bare)
        below = [each.bare for each in page.lines if _is_heading(each)]
        if any(set(words) <= set(_words(heading)) for heading in (*self._headings, *below)):
            return True
        earlier = [text for each in self._behind for text in each.texts]
        longest = 2 * len(line.bare)
        return any(
            _words(text) == words for text in (*self._running, *earlier) if len(text) <= longest
        )


def _opening_marker(first: Line, closing: Line) -> Line:
    """For a page whose number only its end states, since those before it were left out."""
    start, number = first.start - first.lead, first.number - first.lead
    line = Line(f"<!-- page {closing.closed_page} -->\n", start, number)
    line.is_marker, line.end, line.place = True, start, (start, start, number, number)
    return line


def _is_heading(line: Line) -> bool:
    return line.bare[:1] == "#" and line.role is Role.BODY and not line.is_fixed and line.hashes > 0


def _words(text: str) -> list[str]:
    """A header puts `Chapter 2` before a title, where its heading may have `2` or nothing."""
    return _WORD.findall(_CHAPTER.sub("", text.lstrip("#*_ ")).casefold())
