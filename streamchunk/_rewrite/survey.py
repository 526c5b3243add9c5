"""What the stages see in a whole document, and no chunk says: for the report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._parse.document import Document
from .._parse.headings import HeadingReader, Section
from .._parse.scanner import Scanner
from .._settings.plan import Plan
from .._text.breaks import Heading
from .chain import Chain
from .clean.marks import TOO_DEEP
from .rewriter import Rewriter

Extent = tuple[int, int]

# Characters. The cleaner notes a span for each line, and a piece's are joined before the next.
_PIECE = 65536
_BORDERS = "| \t\r\n\ufeff"


class Move(NamedTuple):
    """`repair` has put the source at `start` behind what ends at `behind`."""

    start: int
    behind: int


class Survey(NamedTuple):
    headings: list[tuple[int, tuple[str, ...]]]  # where each starts, and its path
    dropped: list[Extent]  # by `repair` or the cleaner
    moves: list[Move]


def survey(plan: Plan, source: str) -> Survey:
    plan = plan._replace(markdown=True, heading_level=6)
    if plan.infers_if_paged or plan.numbers_if_paged:
        trial = Chain(plan)
        trial.feed(source, True)
        plan = trial.plan
    chain = Chain(plan, own_places=True)
    cleaner, document = chain.cleaner, Document(chain.maps())
    rewriters = [each for each in chain.rewriters if each is not cleaner]
    text, kept = source, []
    for number, rewriter in enumerate(rewriters):
        length, text = len(text), rewriter.feed(text, True)
        if rewriter is chain.front_matter and length > len(text):  # it is metadata, and not lost
            kept.append(_in_source(rewriters[:number], 0, length - len(text)))
    if not cleaner:
        document.buffer.append(text)
        breaks = Scanner(None, plan.page_marker).feed(text, True)
        return Survey(_headings(breaks, document), [], [])

    def origins(start: int, end: int) -> list[Extent]:
        """The source of a span of the cleaner's input, in the order in which it is read."""
        if not plan.repairs:
            return [_in_source(rewriters, start, end)]
        *earlier, repair = rewriters
        return [
            _in_source(earlier, low, high)
            for first, last, low, high in repair.map.restore_runs(start, end)
            if high > low and not text[first:last].isspace()  # or `repair` may have made it up
        ]

    for at in range(0, len(text) or 1, _PIECE):
        notes = cleaner.take_notes()
        document.buffer.append(cleaner.feed(text[at : at + _PIECE], at + _PIECE >= len(text)))
        kept += _merged([each for span in notes.kept or [] for each in origins(*span)])
    headings = _headings(cleaner.take_marks(), document)
    return Survey(headings, list(_between(kept, source)), list(_moves(origins(0, len(text)))))


def _moves(origins: list[Extent]) -> Iterator[Move]:
    furthest = 0
    for start, end in origins:
        if start < furthest:
            yield Move(start, furthest)
        furthest = max(furthest, end)


def _merged(spans: list[Extent]) -> list[Extent]:
    merged: list[Extent] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _in_source(rewriters: list[Rewriter], start: int, end: int) -> Extent:
    for rewriter in reversed(rewriters):
        start, end, _, _ = rewriter.map.restore((start, end, 0, 0))
    return start, end


def _headings(found: Sequence[object], document: Document) -> list[tuple[int, tuple[str, ...]]]:
    reader = HeadingReader(Section(), TOO_DEEP)
    sections = (reader.read(each) for each in found if isinstance(each, Heading))
    return [
        (document.locate(section.start, section.end)[0], section.titles)
        for section in sections
        if section and section.is_titled
    ]


def _between(kept: list[Extent], source: str) -> Iterator[Extent]:
    position = 0
    for start, end in [*sorted(kept), (len(source), len(source))]:
        # A table's borders and a quote's marks are written anew.
        if (gap := source[position:start]).strip(_BORDERS + ">") and not gap.isspace():
            yield start - len(gap.lstrip(_BORDERS)), position + len(gap.rstrip(_BORDERS))
        position = max(position, end)
