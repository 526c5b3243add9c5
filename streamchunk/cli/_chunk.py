"""`streamchunk chunk`."""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any, BinaryIO

from .. import Chunk, OptionError
from ._config import chunkers
from ._guard import Outputs
from ._inputs import find_documents
from ._jobs import Run
from ._output import failure_line, json_line, open_output
from ._skipped import describe_skipped
from ._streams import is_terminal
from ._terminal import counted, inert, inert_line, report


class _NothingWorked(Exception):
    """Keeps an earlier output file from being replaced by an empty one."""


def run(arguments: argparse.Namespace) -> int:
    started = time.monotonic()
    (chunker,) = chunkers(arguments, most=1)
    path = None if arguments.output == "-" else arguments.output
    form = arguments.format or ("parquet" if str(path).lower().endswith(".parquet") else "jsonl")
    if form == "parquet":
        from ..integrations.arrow import write_parquet

        if path is None:
            raise OptionError("--format parquet needs -o FILE")
    outputs = Outputs(arguments, [chunker])
    documents, skipped = find_documents(arguments.paths, arguments, outputs)
    # A bar between the chunks on one terminal would garble both.
    shows_progress = not arguments.quiet and (path is not None or not is_terminal(sys.stdout))
    results = Run(arguments, chunker, documents, _RENDERERS[form], shows_progress)

    with suppress(_NothingWorked), open_output(path) as output, closing(iter(results)) as batches:
        if form == "parquet":
            chunks = (chunk for batch in batches for chunk in batch)
            write_parquet(chunks, output, failures=results.failures)
        elif form == "jsonl":
            _write_json_lines(batches, output, results.failures)
        else:
            _write(batches, output)
        if results.failed_files == len(documents):
            raise _NothingWorked
    if not arguments.quiet:
        files = counted(len(documents) - results.failed_files, "file")
        failed = f"; {len(results.failures):,} failed" if results.failures else ""
        if results.bundled or results.skipped:
            files = f"{counted(results.bundled, 'document')} in {files}"
        if results.skipped:
            failed += f"; {counted(results.skipped, 'file')} skipped"
        report(
            f"{counted(results.chunks, 'chunk')} from {files} "
            f"({results.bytes / 1e6:.1f} MB) in {time.monotonic() - started:.1f} s{failed}"
        )
        if skipped:
            report(describe_skipped(skipped))
    return 1 if results.failures else 0


def _write(batches: Iterable[list[bytes]], output: BinaryIO) -> None:
    for lines in batches:
        output.write(b"".join(lines))
        output.flush()


def _write_json_lines(
    batches: Iterable[list[bytes]], output: BinaryIO, failures: list[str]
) -> None:
    """An incomplete run ends by saying so, or `diff` would take what it lacks for deleted."""
    try:
        _write(batches, output)
    except Exception as error:
        with suppress(OSError):  # the output itself may be what failed
            output.write(failure_line(f"the run ended early: {error}"))
        raise
    _write([list(map(failure_line, failures))], output)


def _as_json_line(chunk: Chunk) -> bytes:
    return json_line(chunk.to_dict())


def _as_text(chunk: Chunk) -> bytes:
    page = "" if chunk.page is None else f", page {chunk.page}"
    if chunk.end_page != chunk.page:
        page = f", pages {chunk.page}-{chunk.end_page}"
    facts = f"{chunk.kind}, size {chunk.size}, lines {chunk.start_line}-{chunk.end_line}{page}"
    return f"----- {inert_line(chunk.id)} ({facts}) -----\n{inert(chunk.text)}\n\n".encode()


def _as_is(chunk: Chunk) -> Chunk:
    return chunk


_RENDERERS: dict[str, Callable[[Chunk], Any]] = {
    "jsonl": _as_json_line,
    "text": _as_text,
    "parquet": _as_is,
}
