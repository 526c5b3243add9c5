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
from ._config import chunkers, describe
from ._guard import Outputs
from ._inputs import READ_ERRORS, explain, find_documents, read_text
from ._output import open_output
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
    (document,) = find_documents([arguments.path], arguments, Outputs(arguments, settings))
    try:
        source = read_text(document, arguments.encoding)
    except READ_ERRORS as error:
        report(f"{document.source}: {explain(error, can_exclude=False)}")
        return 1

    metadata = {"source": document.source, **dict(arguments.meta)}
    astral = [found.start() for found in _ASTRAL.finditer(source)]
    title = document.title(arguments.title_from)
    panes = [
        _pane(c, c.chunk(source, doc_id=document.doc_id, metadata=metadata, title=title), astral)
        for c in settings
    ]
    with open_output(arguments.output) as output:
        output.write(_page({"name": document.doc_id, "source": source, "panes": panes}).encode())
    return 0


def _pane(chunker: Chunker, chunks: list[Chunk], astral: list[int]) -> dict[str, Any]:
    summary = Summary(chunker)
    for chunk in chunks:
        summary.add(measure(chunk))
    return {
        "setting": describe(chunker),
        "unit": chunker.unit,
        "summary": summary.to_dict(),
        "chunks": [chunk.to_dict() for chunk in chunks],
        # JavaScript counts a character beyond the basic plane as two.
        "spans": [[at + bisect_left(astral, at) for at in (c.start, c.end)] for c in chunks],
    }


def _page(data: dict[str, Any]) -> str:
    folder = files(__package__) / "report"
    page, style, script = (
        (folder / f"report.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    return Template(page).substitute(
        style=style,
        script=script,
        style_hash=_hash(style),
        script_hash=_hash(script),
        data=json.dumps(data).replace("<", "\\u003c"),  # so that no text can end the element
    )


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
