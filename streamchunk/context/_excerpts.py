"""A chunk taken apart again, shortened, or joined with its neighbour, from its fields alone."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .._chunk import Chunk, parts
from .._cut.boundaries.markdown import Sentences
from .._cut.boundaries.ranks import WORST
from .._cut.repeats import closer
from .._parse.blocks import NEVER, Outline
from .._parse.skipping import SkippingScanner
from .._text.buffer import View, trim_end

_ENDS_IN_HEADER = re.compile(r"\|[ :]*-+[ :|]*\n[ >]*(\|.*)?\Z")
_ITEM = re.compile(r"(?:[-+*]|\d+[.)]) ")
_UNDER_ITEM = re.compile(rf"^ *{_ITEM.pattern}.*\n\n?( +)\Z", re.M)
_STARTS_BLOCK = re.compile(rf"{_ITEM.pattern}|\||```|> ")
_LATIN_PAIR = re.compile(r"\w\w", re.A)
_MAX_INDENT = 40


class Excerpt(NamedTuple):
    """The text from one chunk to another, with what its ends need in order to read on their own."""

    first: Chunk
    last: Chunk
    opener: str
    body: str
    closer: str
    end: int
    is_shortened: bool = False
    lost_lines: int = 0  # of the source, by shortening


def excerpt(chunk: Chunk) -> Excerpt:
    _, opener, body, closing = parts(chunk)
    return Excerpt(chunk, chunk, opener, body, closing, chunk.end)


def _outline(text: str) -> Outline:
    SkippingScanner(outline := Outline()).feed(text, True)
    return outline


def missing_closer(text: str) -> str:
    """What ends the fence that a window left open, which would swallow all that follows."""
    last = _outline(text).blocks[-1] if "```" in text or "~~~" in text else None
    return last.closer if last and last.closing == NEVER else ""


class Shortener:
    """Ends an excerpt where the `sentence` strategy would."""

    def __init__(self, whole: Excerpt) -> None:
        self._whole = whole
        text = whole.opener + whole.body
        self._outline = _outline(text)
        self._view = View(text, 0, len(text), True)

    def within(self, length: int) -> Excerpt | None:
        """With at most so many characters of the body. None if not one word is left."""
        whole, view = self._whole, self._view
        start = view.skip_blanks(len(whole.opener))
        top = view.skip_blanks(len(whole.opener) + length)
        if not start < top < view.end:
            return None
        rank, index = next(Sentences(self._outline).candidates(view, start, start, top))
        if rank == WORST:
            return None
        end = trim_end(view.text, start, index)
        body = view.text[len(whole.opener) : end]
        width = _line_end_width(whole.first)
        length = len(body) + body.count("\n") if width == 2 else len(body)
        return whole._replace(
            body=body,
            closer=closer(self._outline, view, 0, end),
            end=whole.end if width is None else whole.first.start + length,
            is_shortened=True,
            lost_lines=0 if width is None else whole.body.count("\n", len(body)),
        )


def joined(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Those of one document in source order, with neighbours made one and no text twice."""
    result: list[Excerpt] = []
    for later in sorted(excerpts, key=lambda each: (each.first.start, each.first.index)):
        if result and _holds(result[-1], later):
            continue
        if result and (addition := _addition(result[-1], later)) is not None:
            first, _, opener, body, *_ = result.pop()
            later = later._replace(first=first, opener=opener, body=body + addition)
        result.append(later)
    return result


def _holds(earlier: Excerpt, later: Excerpt) -> bool:
    before, chunk = earlier.last, later.first
    # The parts of one HTML row all have its span, and may well say the same.
    is_next = chunk.index == before.index + 1 and chunk.parent_id == before.parent_id
    is_new = is_next and chunk.strategy == before.strategy and not later.is_shortened
    return not is_new and later.end <= earlier.end and later.body in earlier.body


def _addition(earlier: Excerpt, later: Excerpt) -> str | None:
    """What `later` adds to `earlier`; None if it does not go on from there."""
    before, chunk = earlier.last, later.first
    if "heading" in (before.kind, chunk.kind):
        return None
    if shared := _overlap(earlier, later):
        return later.body[shared:]
    # A chunk that was merged with a small section has other headings, even within one fence.
    is_same_section = (before.headings, before.anchor) == (chunk.headings, chunk.anchor)
    if follows(earlier, later) and (is_same_section or (earlier.closer and later.opener)):
        return _blanks_between(before, later) + later.body
    return None


def _overlap(earlier: Excerpt, later: Excerpt) -> int:
    """How many characters they share. Cleaning and CRLF make that fewer than their spans do."""
    span, body = earlier.end - later.first.start, later.body
    if span <= 0:
        return 0
    chunks = earlier.last, later.first
    if 1 in (widths := [_line_end_width(each) for each in chunks]) or 0 in widths:
        if span <= len(body) and earlier.body.endswith(body[:span]):
            return span
    lengths = [
        length
        for length in range(min(len(earlier.body), len(body), 2 * span), 0, -1)
        if earlier.body.endswith(shared := body[:length])
        # Parts of one HTML row share all their source, and perhaps a letter or border.
        if span <= 2 * length or (shared.strip("|- \n") and not _LATIN_PAIR.match(body, length - 1))
    ]
    # Text that repeats fits in several ways. Markup is taken to be spread evenly over it.
    expected = span * sum(len(c.body) / max(1, c.end - c.start) for c in chunks) / 2
    return min(lengths, key=lambda length: abs(length - expected), default=0)


def follows(earlier: Excerpt, later: Excerpt) -> bool:
    """Whether no chunk's text is missing between them."""
    before, chunk = earlier.last, later.first
    gap, lines = chunk.start - before.end, chunk.start_line - before.end_line
    if earlier.is_shortened:
        return False
    if before.strategy != chunk.strategy:
        return gap == 0 or 0 < gap == lines
    if before.kind == "parent":  # its children's indexes lie between, so only blanks may
        return 0 <= gap <= max(1, 2 * lines)
    following = f"{before.doc_id}:{before.index + 1}"
    is_first_child = chunk.parent_id == following and chunk.index == before.index + 2
    return chunk.id == following or is_first_child


def _blanks_between(before: Chunk, later: Excerpt) -> str:
    """No chunk holds them, so they are worked out from positions and from what is repeated."""
    chunk, opener = later.first, later.opener
    gap, lines = chunk.start - before.end, chunk.start_line - before.end_line
    widths = [_line_end_width(each) for each in (before, chunk)]
    is_exact = None not in widths and before.page == chunk.page
    if header := _ENDS_IN_HEADER.search(opener):
        if not header[1]:
            return "\n"
        return " " if gap else ""
    if before.body.endswith("|") and chunk.body.startswith("|") and not is_exact:
        return "\n"
    if gap == 0:
        return ""
    if lines <= 0:
        is_block = not is_exact and _STARTS_BLOCK.match(chunk.body)
        return "\n" if is_block or chunk.strategy == "delimiter" else " "
    if under_item := _UNDER_ITEM.search(opener):
        return "\n" * min(lines, 2) + under_item[1]
    width = max(each or 0 for each in widths) or (2 if gap == 2 * lines else 1)
    indent = gap - width * lines
    if 0 <= indent <= _MAX_INDENT and (is_exact or _ITEM.match(chunk.body)):
        return "\n" * lines + ("" if chunk.body[0].isspace() else " " * indent)
    return "\n" * min(lines, 2)


def _line_end_width(chunk: Chunk) -> int | None:
    """In the source, if the body is a copy of it: 0 if it has no line end. Otherwise None."""
    extra, line_ends = chunk.end - chunk.start - len(chunk.body), chunk.body.count("\n")
    return min(1, line_ends) if not extra else 2 if extra == line_ends else None
