"""Rewritten text into the document, and its breaks out, in order and once they are settled."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from operator import itemgetter
from typing import Final

from .._parse.document import Document
from .._parse.pages import Pages
from .._parse.scanner import Scanner
from .._parse.skipping import SkippingScanner
from .._rewrite.clean.marks import LinkMark, Mark
from .._rewrite.clean.outline import LabelledOutline
from .._settings.plan import Cutting, Plan
from .._text.breaks import (
    Anchor,
    Break,
    DelimiterScanner,
    Gap,
    GapFinder,
    Heading,
    PageBreak,
    Resume,
)
from .links import Links

_SPAN: Final = itemgetter(0, 1)


class Reader:
    def __init__(self, plan: Plan, document: Document, page: int = 1) -> None:
        self.settled = self._heading_start = 0
        self._document = document
        self._cleans = plan.cleans
        self._agreed: deque[int] | None = None  # headings that the scanner has seen too
        self.links = Links(document.buffer) if plan.links else None
        self._gap_finder = GapFinder()
        self._early: list[Break] = []  # found, but the scanner has not come so far
        if plan.cleans and plan.cutting is Cutting.BLOCKS:
            document.outline = LabelledOutline(document.buffer)
            document.outline.has_turns = True
        if plan.cleans and plan.page_marker:
            document.pages = Pages(page)
        outline = None if plan.cutting is Cutting.WORDS else document.outline
        self._scanner: Scanner | DelimiterScanner
        if not plan.markdown or (plan.cleans and not outline):
            self._scanner = DelimiterScanner(plan.delimiters)
        elif plan.page_marker and not plan.cleans:  # any line may be a marker
            self._scanner = Scanner(outline, plan.page_marker, plan.one_block)
        else:
            self._scanner = SkippingScanner(outline, None, plan.one_block)

    def feed(self, text: str, marks: list[Mark], final: bool) -> list[Break]:
        self._document.buffer.append(text)
        for mark in marks:
            self._note(mark)
        early = self._early
        early += self._gap_finder.feed(text)
        breaks = self._scanner.feed(text, final)
        self.settled = self._scanner.settled
        if self._cleans:  # the cleaner has said what is a heading, even one that left no text
            self.settled = max(self.settled, self._heading_start)
            if self._agreed is not None:
                self._agreed.extend([each.start for each in breaks if isinstance(each, Heading)])
            breaks = [each for each in breaks if not isinstance(each, Heading)]
        if early:
            early.sort(key=_SPAN)
            due = bisect_right(early, self.settled, key=itemgetter(0))
            breaks = sorted(breaks + early[:due], key=_SPAN)
            del early[:due]
        return breaks

    def note_rests(self) -> None:
        if isinstance(self._scanner, Scanner):
            self._scanner.math_changes = []
            self._agreed = deque() if self._cleans else None

    def rests_at(self, position: int) -> bool:
        """As `Rewriter.rests_at`."""
        if isinstance(self._scanner, Scanner) and (changes := self._scanner.math_changes):
            passed = bisect_right(changes, position - 1)
            del changes[: passed - passed % 2]
            if passed % 2:
                return False
        while self._agreed and self._agreed[0] < position:
            self._agreed.popleft()
        if self._agreed is not None and not (self._agreed and self._agreed[0] == position):
            return False
        buffer = self._document.buffer
        before = buffer.slice(max(buffer.base, position - 4), position)
        return before.rstrip(" ").endswith("\n")

    def _note(self, mark: Mark) -> None:
        outline, pages = self._document.outline, self._document.pages
        if isinstance(mark, Heading):
            self._heading_start = mark.start
            self._early.append(mark)
        elif isinstance(mark, (Resume, Gap, Anchor)):
            self._early.append(mark)
        elif isinstance(mark, PageBreak):
            if pages:
                pages.add(mark)
        elif isinstance(mark, LinkMark):
            if self.links:
                self.links.add(mark)
        elif isinstance(outline, LabelledOutline):
            outline.note(mark)
