"""A running header or footer that a converter has broken into a stack of short lines.

`running.py` judges the outermost lines one by one, and stops at a bar or a year, which say too
little alone. Here the stack is followed inwards for as long as other pages have the same lines.
"""

from __future__ import annotations

import re
from typing import Final

from .edges import DEPTH, STACK_DEPTH, Edge, Page, letters_of
from .lines import Line, Role

# A header with longer lines, or with too many, is judged by its outermost three.
_MAX_PIECE: Final = 80  # characters in one of its lines
_PAGES_NEEDED: Final = 3  # others with the same line, if there are so many
_UPRIGHT: Final = frozenset("|¦│｜")
_BARS: Final = _UPRIGHT | frozenset("•·∙/–—-")
_DIGITS: Final = re.compile(r"\d+")
_OF_THE_BODY: Final = re.compile(r"(?:[-+*•]|\d+[.)]) |.*[:：?？]\Z")  # an item, or a form's label


def is_bar(line: Line) -> bool:
    return line.bare in _BARS


class Stack:
    """The lines at one `side` of the `page`, against those of the `others`."""

    def __init__(self, page: Page, others: list[Page], side: int) -> None:
        self._page, self._side = page, side
        self._others = [each for each in others if each.texts]
        self._lines = page.outer[side]

    def mark_lines(self) -> None:
        roles = self._follow()
        if len(roles) == len(self._lines) and not self._is_blank_page():
            return  # no body shows below it, so it may be a form that each page repeats
        pairs = list(zip(self._lines, roles, strict=False))
        firm = [n for n, (line, role) in enumerate(pairs) if _is_firm(line, role)]
        if not firm:
            return
        for depth, (line, role) in enumerate(pairs):
            # Further in, a figure or a dash may be the last value of a table.
            if depth > firm[-1] and line.bare not in _UPRIGHT:
                break
            if line.role is Role.BODY:
                line.role = role

    def _follow(self) -> list[Role]:
        """The role that each line would have, as far as the stack goes."""
        roles: list[Role] = []
        is_judged = True  # so far, `running.py` has seen all that can be seen here
        for depth, line in enumerate(self._lines):
            role = line.role
            if role is Role.BODY:
                if not is_judged or depth >= DEPTH or _is_wordless(line):
                    role = self._role_of(line, depth, Role.PAGE_NUMBER in roles)
                if role is Role.BODY and (Role.BODY in roles or not self._is_field(line, depth)):
                    break
                is_judged = False
            roles.append(role)
        while roles and roles[-1] is Role.BODY:
            roles.pop()
        return roles

    def _is_blank_page(self) -> bool:
        """The stack is all that it has, and most other pages have more."""
        length = len(self._lines)
        longer = [each for each in self._others if len(each.texts) > length]
        return length < STACK_DEPTH and 2 * len(longer) > len(self._others)

    def _is_field(self, line: Line, depth: int) -> bool:
        """A line before a bar, such as a section's name, may differ on each page. It stays."""
        below = self._lines[depth + 1 : depth + 2]
        return len(line.bare) <= _MAX_PIECE and bool(below) and is_bar(below[0])

    def _role_of(self, line: Line, depth: int, has_number: bool) -> Role:
        bare = line.bare
        if len(bare) > _MAX_PIECE or line.is_fixed or line.hashes or self._page.is_slide:
            return Role.BODY
        if self._recurs(bare, depth):
            is_piece = is_bar(line) or bare == "©" or self._may_run(line, depth)
            return Role.REPEATED if is_piece else Role.BODY
        if not has_number and _DIGITS.search(bare) and self._counts_pages(line, depth):
            return Role.PAGE_NUMBER
        return Role.BODY

    def _may_run(self, line: Line, depth: int) -> bool:
        words = Edge(line, depth, self._page).words
        if _OF_THE_BODY.match(line.bare) or _OF_THE_BODY.match(words):
            return False
        pages = [self._page, *self._others]
        copies = sum([each.texts.count(line.bare) for each in pages])
        at_edge = sum([line.bare in [x.bare for x in each.outer[self._side]] for each in pages])
        return any(map(str.isalnum, words)) and copies - at_edge < max(2, at_edge / 2)

    def _recurs(self, bare: str, depth: int) -> bool:
        """Left and right pages may have the lines in another order, so only some must agree."""
        pages = in_place = 0
        for other in self._others:
            texts = [line.bare for line in other.outer[self._side]]
            if bare in texts:
                pages += 1
            if bare in texts[max(0, depth - 1) : depth + 2]:
                in_place += 1
        return in_place >= 2 and pages >= min(_PAGES_NEEDED, len(self._others))

    def _counts_pages(self, line: Line, depth: int) -> bool:
        edge, shape = Edge(line, depth, self._page), _DIGITS.sub("0", line.bare)
        if not (edge.is_number or any(figure.is_called_page for figure in edge.figures)):
            return False
        pages = 0
        for other in self._others:
            for theirs in other.outer[self._side][depth : depth + 1]:
                if _DIGITS.sub("0", theirs.bare) == shape:
                    twin = Edge(theirs, depth, other)
                    pages += edge.is_like(twin) and bool(edge.rising(twin))
        return pages >= 2


def _is_wordless(line: Line) -> bool:
    return len(line.bare) <= _MAX_PIECE and len(letters_of(line.bare)) < 2


def _is_firm(line: Line, role: Role) -> bool:
    """Whether it shows by itself that a header or footer reaches so far."""
    return role is Role.PAGE_NUMBER or (role is not Role.BODY and not _is_wordless(line))
