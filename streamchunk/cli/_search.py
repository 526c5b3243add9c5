"""`streamchunk search`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator

from .. import OptionError
from ..context import Passage, assemble
from ..convert._formats import FORMATS, ending_of
from ..search import Hit
from ..search._index import TOKENS_PER_HIT
from ..search._query import matched_spans, parse
from ..search._where import from_flags
from ._index import CommandIndex
from ._output import json_line, open_output, show
from ._streams import is_terminal
from ._terminal import inert, inert_line, report, reporting_warnings

_LIMIT, _JSON_LIMIT = 5, 10
_BOLD, _MATCH, _PLAIN = "\x1b[1m", "\x1b[1;33m", "\x1b[0m"


def run(arguments: argparse.Namespace) -> int:
    query, budget = arguments.query, arguments.budget
    parse(query)  # refuse before the work
    where = from_flags(arguments.where)
    if budget and arguments.json:
        raise OptionError("--json gives hits, so it takes --limit and not --budget")
    usual = _JSON_LIMIT if arguments.json else _LIMIT + (budget or 0) // TOKENS_PER_HIT
    with CommandIndex(arguments) as index:
        index.refresh()
        with reporting_warnings():
            limit = arguments.limit or usual
            hits = index.search(query, limit, arguments.only, arguments.without, where=where)
        stale = index.stale_among(hit.chunk.doc_id for hit in hits)
    if not hits:
        report("; ".join([f"no hits for {query[:80]!r}", *_hints(arguments)]))
    elif arguments.json:
        with open_output(None) as output:
            for chunk, score in hits:
                row = {"score": score, "chunk": chunk.to_dict()}
                output.write(json_line(row | {"stale": True} if chunk.doc_id in stale else row))
    elif passages := _passages(hits, budget):
        is_coloured = is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
        marked = query if is_coloured else None
        show("\n\n".join(_printed(each, marked, each.doc_id in stale) for each in passages))
    else:
        report(f"no passage fits --budget {budget}")
    return 0


def _hints(arguments: argparse.Namespace) -> Iterator[str]:
    """At what may have kept the hits away."""
    if arguments.only:
        yield "--include takes paths within the folder"
    if arguments.where:
        yield "--where needs the key and value as a file's front matter has them, in the same case"
    if parse(arguments.query).quoted:
        yield "words in double quotes must stand together"


def _passages(hits: list[Hit], budget: int | None) -> list[Passage]:
    """Neighbours are joined, and each passage stands where its best hit would."""
    chunks = [hit.chunk for hit in hits]
    whole = sum(4 * len(chunk.text) + 4 * len(chunk.section) + 100 for chunk in chunks)
    context = assemble(chunks, budget or whole, unit="approx-tokens")

    def rank(passage: Passage) -> int:
        is_held = (
            chunk.doc_id == passage.doc_id and passage.start <= chunk.start < passage.end
            for chunk in chunks
        )
        return next((n for n, held in enumerate(is_held) if held), len(chunks))

    return sorted(context.passages, key=rank)


def _printed(passage: Passage, query: str | None, is_stale: bool) -> str:
    """With a query, in colour. Its text is indented, so that none can pass for a citation."""
    source = str(passage.metadata.get("source") or passage.doc_id)
    is_one = passage.end_page in (None, passage.page)
    pages = f"p. {passage.page}" if is_one else f"pp. {passage.page}-{passage.end_page}"
    # The lines of converted text are not the file's.
    is_converted = ending_of(passage.doc_id) in FORMATS
    parts = [source if is_converted else f"{source}:{passage.start_line}"]
    if is_converted and passage.page is not None:
        parts = [f"{source}, {pages}"]
    if passage.headings:
        parts.append(" > ".join(passage.headings))
    if passage.page is not None and not is_converted:
        parts.append(pages)
    if is_stale:
        parts.append("(stale: the file has changed or cannot be read)")
    head, text = inert_line("  ".join(parts)), inert(passage.text)
    if query is not None:
        head, text = _BOLD + head + _PLAIN, _highlighted(query, text)
    return head + "".join(f"\n  {line}" if line else "\n" for line in text.split("\n"))


def _highlighted(query: str, text: str) -> str:
    parts, done = [], 0
    for start, end in matched_spans(query, text):
        if end > done:
            parts += [text[done:start], _MATCH, text[max(start, done) : end], _PLAIN]
            done = end
    return "".join(parts) + text[done:]
