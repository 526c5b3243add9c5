"""A chunk taken apart again, shortened, or joined with its neighbour, from its fields alone."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from .._boundaries.markdown import Sentences
from .._boundaries.ranks import WORST
from .._chunk import Chunk
from .._cut.repeats import closer
from .._markdown.blocks import Outline
from .._markdown.skipping import SkippingScanner
from .._text.buffer import View, trim_end

# Where a repeated label, table header or fence begins, behind a prefix of any form.
_REPEATED = re.compile(
    r"^[ >]*(?:\*\*|\||[-+*] |\d+[.)] |```|~~~|\$\$)|^.*\|.*\n[ >]*:?-|```|~~~", re.M
)
_ENDS_IN_HEADER = re.compile(r"\|[ :]*-+[ :|]*\n[ >]*(\|.*)?\Z")
_MAX_INDENT = 16


class Excerpt(NamedTuple):
    """The text from one chunk to another, with what its ends need in order to read on their own."""

    first: Chunk
    last: Chunk
    opener: str
    body: str
    closer: str
    end: int
    is_shortened: bool = False


def excerpt(chunk: Chunk) -> Excerpt:
    head, found, tail = chunk.text.rpartition(chunk.body) if chunk.body else ("", "", "")
    if chunk.kind == "heading" or not found:
        head = tail = ""
    elif chunk.headings and head.startswith("# "):
        head = head.partition("\n\n")[2]
    repeated = _REPEATED.search(head)
    opener = head[repeated.start() :] if repeated else ""
    return Excerpt(chunk, chunk, opener, chunk.body, tail, chunk.end)


class Shortener:
    """Ends an excerpt where the `sentence` strategy would."""

    def __init__(self, whole: Excerpt) -> None:
        self._whole = whole
        text, self._outline = whole.opener + whole.body, Outline()
        SkippingScanner(self._outline, None, False).feed(text, True)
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
        return whole._replace(
            body=body,
            closer=closer(self._outline, view, 0, end),
            end=whole.first.start + len(body) if _is_verbatim(whole.first) else whole.end,
            is_shortened=True,
        )


def joined(excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Those of one document in source order, with neighbours made one and no text twice."""
    result: list[Excerpt] = []
    for later in sorted(excerpts, key=lambda each: (each.first.start, each.first.index)):
        if result and later.end <= result[-1].end and later.body in result[-1].body:
            continue
        if result and (addition := _addition(result[-1], later)) is not None:
            first, _, opener, body, *_ = result.pop()
            later = later._replace(first=first, opener=opener, body=body + addition)
        result.append(later)
    return result


def _addition(earlier: Excerpt, later: Excerpt) -> str | None:
    """What `later` adds to `earlier`; None if it does not go on from there, in the same section."""
    before, chunk = earlier.last, later.first
    is_same_section = (before.headings, before.anchor) == (chunk.headings, chunk.anchor)
    if not is_same_section or "heading" in (before.kind, chunk.kind):
        return None
    if shared := _overlap(earlier, later):
        return later.body[shared:]
    if earlier.is_shortened or not _are_neighbours(before, chunk):
        return None
    return _blanks_between(before, later) + later.body


def _overlap(earlier: Excerpt, later: Excerpt) -> int:
    """How many characters they share. Cleaning and CRLF make that fewer than their spans do."""
    span, body = earlier.end - later.first.start, later.body
    if span <= 0:
        return 0
    if earlier.body.endswith(body[:span]) and span <= len(body):
        return span
    for length in range(min(len(earlier.body), len(body)), 0, -1):
        # Parts of one HTML row share all their source, and perhaps a letter or border by chance.
        is_words = body[length : length + 1].isspace() and body[:length].strip("| ")
        is_likely = length <= 2 * span and (is_words or span <= 2 * length)
        if is_likely and earlier.body.endswith(body[:length]):
            return length
    return 0


def _are_neighbours(before: Chunk, chunk: Chunk) -> bool:
    gap, lines = chunk.start - before.end, chunk.start_line - before.end_line
    if before.strategy != chunk.strategy:
        return gap == 0 or 0 < gap == lines
    following = f"{before.doc_id}:{before.index + 1}"
    if before.kind == "parent":  # its children's indexes lie between, so only blanks may
        return 0 <= gap <= max(1, 2 * lines)
    is_first_child = chunk.parent_id == following and chunk.index == before.index + 2
    return chunk.id == following or is_first_child


def _blanks_between(before: Chunk, later: Excerpt) -> str:
    chunk = later.first
    gap, lines = chunk.start - before.end, chunk.start_line - before.end_line
    if header := _ENDS_IN_HEADER.search(later.opener):
        return " " * (gap != 0) if header[1] else "\n"
    if gap == 0 and _is_verbatim(before):
        return ""
    if lines <= 0:
        return " " if gap <= 3 else "\n\n"  # more than blanks: tags that parted two blocks
    # A body of several lines that is as long as its span shows that lines end in one character.
    pair = (before, chunk)
    is_exact = all(map(_is_verbatim, pair)) and any("\n" in each.body for each in pair)
    if is_exact and before.page == chunk.page and 0 <= gap - lines <= _MAX_INDENT:
        return "\n" * lines + " " * (gap - lines) * (not chunk.body[0].isspace())
    return "\n" * min(lines, 2)


def _is_verbatim(chunk: Chunk) -> bool:
    return len(chunk.body) == chunk.end - chunk.start
