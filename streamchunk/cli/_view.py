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
from importlib.resources import files
from string import Template
from typing import Any

from .. import Chunk, Chunker, OptionError
from .._chunk import parts
from .._documents.reading import chunker_for
from .._rewrite.survey import Extent, survey
from ._config import chunkers, describe, plan_of
from ._doubts import warn_of_doubts
from ._guard import Outputs
from ._inputs import READ_ERRORS, explain, find_documents, read_text
from ._output import open_output
from ._spans import shadings, whole
from ._streams import is_terminal
from ._summary import Summary, measure
from ._terminal import report

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def run(arguments: argparse.Namespace) -> int:
    settings = chunkers(arguments, most=2)
    if os.path.isdir(arguments.path):
        raise OptionError(f"view shows one document, and {arguments.path} is a folder")
    if arguments.output is None and is_terminal(sys.stdout):
        raise OptionError("view writes a web page: give -o report.html")
    (document,), _ = find_documents([arguments.path], arguments, Outputs(arguments, settings))
    try:
        source = read_text(document, arguments.encoding)
    except READ_ERRORS as error:
        report(f"{document.source}: {explain(error)}")
        return 1

    warn_of_doubts({document: source}, settings)
    keywords = document.keywords(arguments.title_from, dict(arguments.meta))
    astral = [found.start() for found in _ASTRAL.finditer(source)]

    def in_script(position: int) -> int:
        """JavaScript counts a character beyond the basic plane as two."""
        return position + bisect_left(astral, position)

    def all_in_script(extents: list[Extent]) -> list[Extent]:
        return [(in_script(start), in_script(end)) for start, end in extents]

    panes, surveys = [], []
    for chunker in (chunker_for(each, document.path) for each in settings):
        chunks = chunker.chunk(source, **keywords)
        plan = plan_of(chunker)
        surveys.append(seen := survey(plan, source))
        if plan.cleans:
            shaded = shadings(source, chunks, seen, plan.overlap)
        else:
            shaded = [whole(chunk) for chunk in chunks]
        extents = {
            "own": [all_in_script(each.own) for each in shaded],
            "repeated": [all_in_script(each.repeated) for each in shaded],
            "dropped": all_in_script(seen.dropped),
        }
        panes.append(_pane(chunker, chunks) | extents)
    # The cleaner knows more spellings of a heading.
    headings = max(surveys, key=lambda seen: bool(seen.dropped)).headings
    outline = [
        {"start": in_script(start), "depth": len(path) - 1, "title": path[-1]}
        for start, path in headings
    ]
    data = {
        "name": document.doc_id,
        "source": source,
        "sourceHash": _hash(source),
        "outline": outline,
        "panes": panes,
    }
    with open_output(arguments.output) as output:
        output.write(_page(data).encode())
    return 0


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
        if name not in ("text", "body", "links")
    ]
    lines = f"line {first}" if first == last else f"lines {first}-{last}"
    prefix, opener, _, closer = parts(chunk)
    return {
        "text": chunk.text,
        "added": [prefix + opener, closer],
        "uuid": chunk.uuid,
        "kind": chunk.kind,
        "size": chunk.size,
        "lines": lines,
        "links": chunk.links,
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
    return base64.b64encode(hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()).decode()
