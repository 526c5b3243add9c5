"""The tool `read`: a document or a section, a page at a time, with nothing left between pages.

The text is a row of *parts*. A part is a chunk or, where a chunk with its headings and links would
not fit a page, a slice of all that. A page starts at the first part that reaches `line`, less the
`skip` parts from there on. So `line` alone can name most places, and the two can name any.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, islice
from typing import NamedTuple

from ... import Chunk
from ...context._excerpts import excerpt
from ...context._layout import lay_out
from .._index import CommandIndex
from .headings import chunks_under
from .limits import MAX_RESULT, MAX_TITLE, clipped, most_that_fit, size_of, start_of
from .names import citation, cited, hint, paragraphs, staleness

_MAX_PART = 16_000  # bytes, which leaves room for a citation, warnings and a hint at their longest
# What is tried for one page. Overlaps are shown once, so more bodies than a result holds may fit.
_MAX_PARTS, _MAX_BODIES = 2_000, 2 * MAX_RESULT


class _Part(NamedTuple):
    chunk: Chunk
    slice: str | None = None  # has a page to itself


def read(
    index: CommandIndex, room: int, doc_id: str, anchor: str | None, line: int, skip: int
) -> str:
    with index.reading(doc_id) as document:
        chunks = _with_huge_titles_once(chunks_under(document, anchor))
        rest = _parts(dropwhile(lambda chunk: chunk.end_line < line, chunks))
        end_lines = [part.chunk.end_line for part in islice(rest, skip)]
        parts, most = _candidates(rest)
    end_lines += [part.chunk.end_line for part in parts]
    warnings = staleness(index.stale_among([doc_id]))
    if not parts:
        return paragraphs("There is no text there.", *warnings)

    def place_of(number: int) -> tuple[int, int]:
        """The `line` and `skip` at which a page starts with that part."""
        its_line = max(line, parts[number].chunk.start_line)
        first = next(n for n, end_line in enumerate(end_lines) if end_line >= its_line)
        return its_line, skip + number - first

    def page(shown: int) -> str:
        text = parts[0].slice or _written([part.chunk for part in parts[:shown]])
        if shown == len(parts):
            return paragraphs(text, *warnings)
        next_line, next_skip = place_of(shown)
        # Zero is said where an agent might otherwise keep this call's value.
        told_skip = next_skip if next_skip or skip else None
        more = hint(doc_id=doc_id, anchor=anchor or None, skip=told_skip, line=next_line)
        return paragraphs(text, *warnings, more)

    most = most_that_fit(most, page, room)
    # A page rather ends between two lines, unless it would lose half of its parts for that.
    for shown in range(most, most // 2, -1):
        is_between_lines = shown == len(parts) or place_of(shown)[1] == 0
        if is_between_lines and size_of(text := page(shown)) <= room:
            return text
    return page(most)


def _candidates(parts: Iterator[_Part]) -> tuple[list[_Part], int]:
    """Those that might share a page, then the next if there is one; and how many the former are."""
    taken: list[_Part] = []
    size = 0
    for part in parts:
        is_full = len(taken) == _MAX_PARTS or size > _MAX_BODIES
        if taken and (is_full or part.slice or taken[0].slice):
            return [*taken, part], len(taken)
        taken.append(part)
        size += size_of(part.chunk.body)
    return taken, len(taken)


def _with_huge_titles_once(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """Each page repeats the titles above it, which must not take it over."""
    shown: tuple[str, ...] = ()
    for chunk in chunks:
        titles = tuple(
            clipped(each, MAX_TITLE) if each in shown else each for each in chunk.headings
        )
        shown = chunk.headings
        yield chunk if titles == shown else replace(chunk, headings=titles)


def _parts(chunks: Iterable[Chunk]) -> Iterator[_Part]:
    for chunk in chunks:
        if size_of(text := _written([chunk])) <= _MAX_PART:
            yield _Part(chunk)
            continue
        first, *others = _slices(text)
        yield _Part(chunk, first)
        place = citation(lay_out([excerpt(chunk)]).passages[0])
        for each in others:
            yield _Part(chunk, f"{place}, continued\n{each}")


def _slices(text: str) -> Iterator[str]:
    """Each ends with a line or else a word, if one ends in its second half."""
    start = 0
    while piece := start_of(text[start : start + _MAX_PART], _MAX_PART):
        if start + len(piece) < len(text):
            ends = (piece.rfind(blank, len(piece) // 2) + 1 for blank in "\n ")
            piece = piece[: next(filter(None, ends), len(piece))]
        yield piece
        start += len(piece)


def _written(chunks: Sequence[Chunk]) -> str:
    """Cleaning took the targets of links out of the text, so they follow it."""
    links = dict.fromkeys(
        f"- {'!' if link.is_image else ''}[{link.text}]({link.url})"
        for chunk in chunks
        for link in chunk.links
        if link.url != link.text and f"]({link.url})" not in chunk.body
    )
    text = cited(lay_out(map(excerpt, chunks)))
    return paragraphs(text, "\n".join(["Links:", *links]) if links else "")
