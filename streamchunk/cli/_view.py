"""`streamchunk view`: one page that holds its data, style and script, and may load nothing else."""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from importlib.resources import files
from itertools import pairwise
from string import Template
from typing import Any

from .. import Chunk, Chunker, OptionError
from .._settings.plan import Plan
from .._survey import Span, survey
from ._config import chunkers, describe
from ._guard import Outputs
from ._inputs import READ_ERRORS, explain, find_documents, read_text
from ._output import open_output
from ._streams import is_terminal
from ._summary import Summary, measure
from ._terminal import report

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
# Tags and link targets are matched only to be passed over. Ideographs count one by one.
_WORD = re.compile(r"</?[a-zA-Z][^<>]*>|\]\([^()\s]*\)|&#?\w+;|([^\W_\u2e80-\ud7ff]+|[^\W_])")


def run(arguments: argparse.Namespace) -> int:
    settings = chunkers(arguments, most=2)
    if os.path.isdir(arguments.path):
        raise OptionError(f"view shows one document, and {arguments.path} is a folder")
    if arguments.output is None and is_terminal(sys.stdout):
        raise OptionError("view writes a web page: give -o report.html")
    (document,) = find_documents([arguments.path], arguments, Outputs(arguments, settings))
    try:
        source = read_text(document, arguments.encoding)
    except READ_ERRORS as error:
        report(f"{document.source}: {explain(error, can_exclude=False)}")
        return 1

    metadata = {"source": document.source, **dict(arguments.meta)}
    title = document.title(arguments.title_from)
    astral = [found.start() for found in _ASTRAL.finditer(source)]

    def in_script(*positions: int) -> list[int]:
        """JavaScript counts a character beyond the basic plane as two."""
        return [position + bisect_left(astral, position) for position in positions]

    panes, surveys = [], []
    for chunker in settings:
        chunks = chunker.chunk(source, doc_id=document.doc_id, metadata=metadata, title=title)
        plan = chunker._plan if isinstance(chunker._plan, Plan) else chunker._plan.base
        surveys.append(seen := survey(plan, source))
        own = [(chunk.start, chunk.end) for chunk in chunks]
        if plan.cleans:
            own = _own_spans(source, chunks, seen.dropped, plan.overlap)
        spans = [in_script(*span) for span in own]
        dropped = [in_script(*span) for span in seen.dropped]
        panes.append(_pane(chunker, chunks) | {"spans": spans, "dropped": dropped})
    # The cleaner knows more spellings of a heading.
    headings = max(surveys, key=lambda seen: bool(seen.dropped)).headings
    outline = [
        {"start": in_script(start)[0], "depth": len(path) - 1, "title": path[-1]}
        for start, path in headings
    ]
    data = {"name": document.doc_id, "source": source, "outline": outline, "panes": panes}
    with open_output(arguments.output) as output:
        output.write(_page(data).encode())
    return 0


def _own_spans(
    source: str, chunks: Sequence[Chunk], dropped: Sequence[Span], overlap: int
) -> list[Span]:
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


def _blanked(source: str, dropped: Sequence[Span]) -> str:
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


def _narrowed(source: str, run: list[Chunk], overlap: int) -> Iterator[tuple[int, Span]]:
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


def _pane(chunker: Chunker, chunks: list[Chunk]) -> dict[str, Any]:
    summary = Summary(chunker)
    for chunk in chunks:
        summary.add(measure(chunk))
    return {
        "setting": describe(chunker),
        "unit": chunker.unit,
        "summary": summary.to_dict(),
        "overlaps": chunker.overlap != 0,
        "chunks": list(map(_details, chunks)),
    }


def _details(chunk: Chunk) -> dict[str, Any]:
    """The fields are text already, since JavaScript would round a long number."""
    first, last = chunk.start_line, chunk.end_line
    fields = [
        (name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for name, value in chunk.to_dict().items()
        if name not in ("text", "body")
    ]
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    return {
        "text": chunk.text,
        "uuid": chunk.uuid,
        "kind": chunk.kind,
        "size": chunk.size,
        "lines": lines,
        "fields": fields,
    }


def _page(data: dict[str, Any]) -> str:
    def read(*names: str) -> str:
        return "".join((files(__package__) / "report" / name).read_text("utf-8") for name in names)

    page, style = read("report.html"), read("report.css")
    script = read("draw.js", "blocks.js", "scroll.js", "outline.js", "place.js")
    return Template(page).substitute(
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no text can end the element
    )


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
