"""Where the report shades a cleaned chunk whose source it shares with its neighbours.

That is a place in the source, which `_parts.py` does not know: it takes only the text apart.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from .. import Chunk
from .._rewrite.survey import Extent

# Tags and link targets are matched only to be passed over. Ideographs count one by one.
_WORD = re.compile(r"</?[a-zA-Z][^<>]*>|\]\([^()\s]*\)|&#?\w+;|([^\W_\u2e80-\ud7ff]+|[^\W_])")


def own_spans(
    source: str, chunks: Sequence[Chunk], dropped: Sequence[Extent], overlap: int
) -> list[Extent]:
    """Where each cleaned chunk's own words are, or else its span.

    The parts of a rewritten span, such as a cut table row, all have that whole span as theirs.
    """
    spans = {chunk.index: (chunk.start, chunk.end) for chunk in chunks}
    kept = _blanked(source, dropped)
    parents = [chunk for chunk in chunks if chunk.kind == "parent"]
    leaves = [chunk for chunk in chunks if chunk.kind != "parent"]
    for run in _sharing_source(source, parents):
        spans.update(_narrowed(kept, run, 0))
    for run in _sharing_source(source, leaves):
        spans.update(_narrowed(kept, run, overlap))
    return list(spans.values())


def _blanked(source: str, dropped: Sequence[Extent]) -> str:
    pieces, position = [], 0
    for start, end in dropped:
        pieces += [source[position:start], " " * (end - start)]
        position = end
    return "".join(pieces) + source[position:]


def _sharing_source(source: str, chunks: list[Chunk]) -> Iterator[list[Chunk]]:
    """Runs of neighbours that share source which is not simply in both of their bodies."""
    run: list[Chunk] = []
    for before, after in pairwise(chunks):
        shared = source[after.start : before.end]
        if not (before.body.endswith(shared) and after.body.startswith(shared)):
            run += [after] if run else [before, after]
        elif run:
            yield run
            run = []
    if run:
        yield run


def _narrowed(source: str, run: list[Chunk], overlap: int) -> Iterator[tuple[int, Extent]]:
    found = _words(source, run[0].start, run[-1].end)
    words, starts = [word[0] for word in found], [word.start() for word in found]
    cursor = 0
    for chunk, following in zip(run, [*run[1:], None], strict=True):
        own = _words(chunk.body, 0, len(chunk.body))
        low, high = max(cursor, bisect_left(starts, chunk.start)), bisect_left(starts, chunk.end)
        # The slack is for words that were dropped; all of a long row would take quadratic time.
        candidates = words[low : min(high, low + 2 * len(own) + 50)]
        if not (pairs := _align([word[0] for word in own], candidates)):
            continue
        (first, first_at), (last, last_at) = pairs[0], pairs[-1]
        start, end = found[low + first_at].start(), found[low + last_at].end()
        if source.endswith(lead := chunk.body[: own[first].start()], 0, start):
            start -= len(lead)
        if source.startswith(trail := chunk.body[own[last].end() :], end):
            end += len(trail)
        start = chunk.start if chunk is run[0] else max(start, chunk.start)
        yield chunk.index, (start, min(end, chunk.end) if following else chunk.end)
        if following:
            unshared = len(own) - _repeated(chunk, following, overlap)
            cursor = low + next((at for word, at in pairs if word >= unshared), last_at + 1)


def _words(text: str, start: int, end: int) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(text, start, end) if word[1]]


def _align(own: list[str], candidates: list[str]) -> list[tuple[int, int]]:
    """The number in each list of every word that they have in common, in order."""
    if candidates[: len(own)] == own:
        return [(number, number) for number in range(len(own))]
    blocks = SequenceMatcher(None, own, candidates, autojunk=False).get_matching_blocks()
    return [(a + step, b + step) for a, b, size in blocks for step in range(size)]


def _repeated(before: Chunk, after: Chunk, overlap: int) -> int:
    """How many words of one chunk the next starts with."""
    if not overlap or before.parent_id != after.parent_id:
        return 0
    tail, head = ([w[0] for w in _words(c.body, 0, len(c.body))] for c in (before, after))
    counts = [count for count in range(1, len(tail) + 1) if tail[-count:] == head[:count]]
    # Text that repeats itself fits in several ways.
    expected = len(tail) * overlap / max(1, before.size)
    return min(counts, key=lambda count: abs(count - expected), default=0)
