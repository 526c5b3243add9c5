"""Whether a line at a page's edge is a running header, a footer or a page number.

The evidence is what stands at the same edge of the pages around it. A lost line of the body is
worse than a header left in, so every doubt keeps the line.
"""

from __future__ import annotations

import re
from typing import Final

from ..._parse.blocks import NEVER
from .edges import TOP, Edge, Figure, Page, letters_of
from .lines import Role

_OUTERMOST: Final = 2  # lines at an edge, among which a page's number usually is
_MAX_WITH_NUMBER: Final = 100  # characters in a line that is known only by its number
_DISTINCT: Final = 12  # letters, from which equal lines are no series such as `Week 2`
_MAX_TITLE_MARKUP: Final = 16  # characters by which a title is longer than the header made of it
_MIN_TITLE: Final = 4  # letters
_FRONT_PAGES: Final = 3  # after so many, a line that begins to run is a chapter's
_OWN_HEADING: Final = re.compile(r"\d|(?i:chapter|part|appendix|kapitel|chapitre|cap[ií]tulo)\b|第")
_CHAPTER: Final = re.compile(r"\A(?:chapter|appendix)")


class Surroundings:
    """What the `others` have at one edge, the `side`, for the lines at that edge of the `page`."""

    def __init__(self, page: Page, others: list[Page], side: int) -> None:
        self._page, self._others, self._side = page, others, side
        self._before = [each for each in others if each.index < page.index]
        self._near = [edge for other in others for edge in other.edges[side] if edge.words]

    def mark_lines(self) -> None:
        """From the edge inwards. Only a page's number is looked for behind a line that stays."""
        is_blocked = has_number = False
        for edge in self._page.edges[self._side]:
            role = Role.BODY
            if edge.is_number:
                if not has_number and self._is_page_number(edge, 2 if is_blocked else 1):
                    role = Role.PAGE_NUMBER
            elif edge.words and not is_blocked:
                role = self._role_of_words(edge, has_number)
            if role is not Role.BODY:
                edge.line.role = role
                has_number = has_number or role is Role.PAGE_NUMBER
            elif not edge.line.bare.startswith(("<!--", "![")):  # a logo hides no header
                is_blocked = True

    def _is_page_number(self, edge: Edge, pages_needed: int) -> bool:
        near = self._near
        if edge.hashes and (self._side == TOP or edge.depth):
            # It has text below it, so each page may be a numbered chapter or poem.
            near = [other for other in near if not other.hashes]
        counting = {other.page for other in near if edge.is_like(other) and edge.rising(other)}
        return max(len(counting), _votes(edge.offsets, near)) >= pages_needed

    def _role_of_words(self, edge: Edge, has_number: bool) -> Role:
        alike = [other for other in self._near if edge.is_like(other)]
        counting = [other for other in alike if edge.rising(other)]
        if counting and self._recurs_counting(edge, counting):
            return Role.PAGE_NUMBER
        if not has_number and self._carries_page_number(edge):
            return Role.PAGE_NUMBER
        if alike and not counting and self._recurs(edge, alike):
            return Role.REPEATED
        return Role.REPEATED if self._side == TOP and self._echoes_title(edge) else Role.BODY

    def _recurs(self, edge: Edge, equal: list[Edge]) -> bool:
        pages = self._pages_with(edge, equal)
        if len(pages) < 2:
            return False
        copies = sum([each.texts.count(edge.line.bare) for each in (self._page, *self._others)])
        in_mid_page = copies - 1 - len(pages)
        if in_mid_page >= max(2, len(pages) / 2):
            return False
        is_first = self._side == TOP and min(pages) > edge.page
        return not (is_first and self._opens_chapter(edge, pages))

    def _recurs_counting(self, edge: Edge, counting: list[Edge]) -> bool:
        needed = min([self._pages_needed(edge, figure) for figure in edge.rising(counting[0])])
        if edge.words.count(" ") < 2:
            needed = max(needed, 2)
            is_numbered_title = edge.leading is None and _OWN_HEADING.match(edge.words)
            if self._side == TOP and (edge.hashes or is_numbered_title):
                return False  # "Step 2" on the page after "Step 1"
        return len(self._pages_with(edge, counting)) >= needed

    def _pages_needed(self, edge: Edge, figure: Figure) -> int:
        """On how many others a line with a rising number must recur.

        A dose, a price or an invoice's number may rise too, so something must show it a page's.
        """
        unlike = [other for other in self._near if other.letters != edge.letters]
        if figure.is_called_page or _votes({figure.offset}, unlike) >= 2:
            return 1
        if edge.sets_apart(figure):
            return 2
        is_own = figure.value == self._page.number
        if not (figure.leads or figure.trails):
            is_title = edge.hashes or self._side == TOP  # as in `Problem 2 (10 points)`
            return 3 if is_own and figure.stands_free and not is_title else NEVER
        is_series = edge.words.count(" ") < 2 and self._side == TOP
        if is_series or not self._page.may_be_numbered(figure.value):
            return NEVER
        return 1 if is_own else 2

    def _pages_with(self, edge: Edge, alike: list[Edge]) -> set[int]:
        """Those on which such a line stands in the same way; none if it is surely the body's."""
        pages = {
            other.page
            for other in alike
            if abs(other.depth - edge.depth) <= 1 and other.hashes == edge.hashes
        }
        is_all_there_is = all(len(each.texts) < 2 for each in (self._page, *self._others))
        if len(edge.letters) < 2 or is_all_there_is or self._stands_among_titles(edge, pages):
            return set()
        return pages

    def _carries_page_number(self, edge: Edge) -> bool:
        """As a header does that names the section, and so is never the same."""
        words, offsets = edge.words, edge.offsets
        if edge.depth or edge.hashes or len(words) > _MAX_WITH_NUMBER or words[-1] in ".,;:)":
            return False
        if not offsets or ". ." in words or "..." in words:
            return False
        own_edges = [own for side in self._page.edges for own in side]
        if any(own.is_number and own.offsets & offsets for own in own_edges):
            return False  # the page has its number elsewhere
        others = [other for other in self._near if other.letters != edge.letters]
        if not _votes(offsets, [other for other in others if not other.is_number]):
            # Among bare numbers, a page without one may open with a date or an address.
            return False
        if len(edge.letters) > _DISTINCT:
            others = self._near
        if edge.trailing is not None and _votes({edge.trailing}, others) >= 2:
            return True
        # Numbered titles or footnotes, one to a page, lead with it too.
        return _votes(offsets, [other for other in others if other.trailing in offsets]) >= 2

    def _stands_among_titles(self, edge: Edge, pages: set[int]) -> bool:
        """Whether the pages beside it open with headings of its level that are theirs alone."""
        if self._side != TOP or not edge.hashes:
            return False
        tops = [top for top in self._tops() if top.depth == edge.depth]
        beside = [top for top in tops if abs(top.page - edge.page) == 1]
        letters = [top.letters for top in tops]
        return bool(beside) and all(
            top.hashes == edge.hashes and top.page not in pages and letters.count(top.letters) == 1
            for top in beside
        )

    def _tops(self) -> list[Edge]:
        return [top for other in self._others for top in other.edges[TOP]]

    def _opens_chapter(self, edge: Edge, pages: set[int]) -> bool:
        """Whether the first of a run of like lines is the heading that the others repeat."""
        is_run = pages == {edge.page + 1, edge.page + 2}
        has_more_pages = any(each.index > edge.page + 2 and each.texts for each in self._others)
        ends_soon = is_run and has_more_pages
        if edge.hashes:
            runs_from_start = 0 < edge.page < _FRONT_PAGES and edge.hashes > 1
            return ends_soon or not runs_from_start or _OWN_HEADING.match(edge.words) is not None
        if not self._before or edge.depth:
            return False
        letters = _CHAPTER.sub("", edge.letters)
        titles = _possible_titles(self._before, edge)
        was_titled = any(_CHAPTER.sub("", letters_of(title)) == letters for title in titles)
        return not was_titled and (ends_soon or len(self._before) >= _FRONT_PAGES)

    def _echoes_title(self, edge: Edge) -> bool:
        """Beside the page's number, it repeats an earlier title in capitals, or a chapter's."""
        tops = self._page.edges[TOP][:_OUTERMOST]
        if edge.depth >= _OUTERMOST or not any(top.is_number for top in tops):
            return False
        letters = _CHAPTER.sub("", edge.letters)
        if len(letters) < _MIN_TITLE:
            return False
        if edge.words.isupper():
            titles = _possible_titles([*self._before, self._page], edge)
            return any(letters_of(title) == letters for title in titles if not title.isupper())
        if edge.hashes:
            return False
        firsts = [top for each in self._before for top in each.edges[TOP][:1]]
        return any(
            first.letters == letters and first.line.role is Role.BODY for first in firsts[-2:]
        )


def _votes(offsets: set[int], near: list[Edge]) -> int:
    """On how many pages a line at this edge starts or ends with a number that fits one of these."""
    fitting = [other for other in near if other.leading in offsets or other.trailing in offsets]
    return len({other.page for other in fitting if other.depth < _OUTERMOST})


def _possible_titles(pages: list[Page], edge: Edge) -> list[str]:
    """Lines that are hardly longer than it, latest first, where its title most likely is."""
    longest = len(edge.words) + _MAX_TITLE_MARKUP
    return [text for page in reversed(pages) for text in page.texts if len(text) <= longest]
