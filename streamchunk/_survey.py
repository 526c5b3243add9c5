"""What the stages see in a whole document, and no chunk says: for the report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from ._clean.cleaner import Cleaner
from ._clean.marks import TOO_DEEP
from ._markdown.document import Document
from ._markdown.front_matter import FrontMatter
from ._markdown.headings import HeadingReader, Section
from ._markdown.scanner import Scanner
from ._pipeline import make_rewriters
from ._settings.plan import Plan
from ._text.breaks import Heading

Span = tuple[int, int]

_TOKEN = re.compile(r"\w+|\S")
_MAX_ALIGNED = 4096  # characters of rewritten source; aligning them takes quadratic time


class Survey(NamedTuple):
    headings: list[tuple[int, tuple[str, ...]]]  # where each starts, and its path
    dropped: list[Span]  # by the cleaner


def survey(plan: Plan, source: str) -> Survey:
    front_matter, text, kept = FrontMatter(), source, []
    rewriters = make_rewriters(plan._replace(markdown=True, heading_level=6), front_matter, "")
    for number, rewriter in enumerate(rewriters):
        length, text = len(text), rewriter.feed(text, True)
        if rewriter is front_matter and length > len(text):  # it is metadata, and not lost
            before = Document([each.map for each in reversed(rewriters[:number])])
            before.buffer.append(" " * length)
            kept.append(before.locate(0, length - len(text))[:2])
    document = Document([rewriter.map for rewriter in reversed(rewriters)])
    document.buffer.append(text)
    if not isinstance(cleaner := rewriters[-1], Cleaner):
        return Survey(_headings(Scanner(None, plan.page_marker).feed(text, True), document), [])
    for start, end in pairwise([*cleaner.map.positions, len(text)]):
        if written := text[start:end].rstrip():
            kept += _kept(source, written, document.locate(start, start + len(written))[:2])
    return Survey(_headings(cleaner.take_marks(), document), list(_between(kept, source)))


def _headings(found: Sequence[object], document: Document) -> list[tuple[int, tuple[str, ...]]]:
    reader = HeadingReader(Section(), TOO_DEEP)
    sections = (reader.read(each) for each in found if isinstance(each, Heading))
    return [
        (document.locate(section.start, section.end)[0], section.titles)
        for section in sections
        if section and section.is_titled
    ]


def _kept(source: str, written: str, span: Span) -> list[Span]:
    """The parts of a span that are in the text that was written for it."""
    start, end = span
    if source.startswith(written, start):
        return [(start, start + len(written))]
    if end - start > _MAX_ALIGNED:
        return [span]
    tokens = list(_TOKEN.finditer(source, start, end))
    matcher = SequenceMatcher(None, [t[0] for t in tokens], _TOKEN.findall(written), autojunk=False)
    blocks = matcher.get_matching_blocks()
    return [(tokens[a].start(), tokens[a + size - 1].end()) for a, _, size in blocks if size]


def _between(kept: list[Span], source: str) -> Iterator[Span]:
    position = 0
    for start, end in [*sorted(kept), (len(source), len(source))]:
        if (gap := source[position:start]).strip():
            yield start - len(gap.lstrip()), position + len(gap.rstrip())
        position = max(position, end)
