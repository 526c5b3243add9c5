"""`streamchunk diff`."""

from __future__ import annotations

import argparse
import io
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .. import Chunk, OptionError
from .._documents.folders import STDIN
from ..sync import diff
from ._guard import Outputs
from ._output import failure_in, json_line, open_output
from ._streams import Input, unbuffered
from ._terminal import report

_BUFFERED = 65536  # bytes of changes that are written at once


class _Malformed(Exception):
    """A chunk file is damaged or incomplete."""


def run(arguments: argparse.Namespace) -> int:
    if arguments.old == arguments.new == STDIN:
        raise OptionError("only one of OLD and NEW can be standard input")
    outputs = Outputs(arguments, ())
    for path in (arguments.old, arguments.new):
        outputs.protect_standard_input() if path == STDIN else outputs.protect(path)
    counts: Counter[str] = Counter()
    try:
        with _open(arguments.old) as old, _open(arguments.new) as new:
            is_empty = not new.peek(1)
            changes = diff(_read(old, arguments.old, []), _read_complete(new, arguments.new))
            with open_output(arguments.output) as output:
                lines = bytearray()
                for change in changes:
                    chunk = change.chunk and change.chunk.to_dict()
                    lines += json_line(change._asdict() | {"chunk": chunk})
                    counts[change.action] += 1
                    if change.action == "add" and not change.vector_from:
                        counts["embed"] += 1
                    if len(lines) >= _BUFFERED:
                        output.write(lines)
                        lines = bytearray()
                output.write(lines)
    except _Malformed as error:
        report(str(error))
        return 1
    if is_empty and counts["delete"]:
        report(f"warning: {arguments.new} is empty, so all is deleted; did `chunk` fail?")
    if not arguments.quiet:
        report(
            f"{counts['add']:,} to add ({counts['embed']:,} to embed), "
            f"{counts['update']:,} to update, {counts['delete']:,} to delete"
        )
    return 0


def _open(path: str) -> Any:
    return io.BufferedReader(Input(unbuffered(sys.stdin))) if path == STDIN else open(path, "rb")


def _name(path: str) -> str:
    return "standard input" if path == STDIN else path


def _read_complete(file: Any, path: str) -> Iterator[Chunk]:
    """Raises in place of ending, and so before any delete, if a document is missing from it."""
    failures: list[str] = []
    yield from _read(file, path, failures)
    for failure in failures:
        report(failure)
    if failures:
        raise _Malformed(
            f"{_name(path)} is from a run in which that failed, so nothing is deleted; "
            "mend it or --exclude it, and run `chunk` again"
        )


def _read(file: Any, path: str, failures: list[str]) -> Iterator[Chunk]:
    """Adds to `failures` those that the file records."""
    name = _name(path)
    opening = file.peek(4)[:4]
    if opening != b"PAR1":
        encoding = json.detect_encoding(opening)  # PowerShell's `>` writes UTF-16
        is_wide = not encoding.startswith("utf-8")
        yield from _read_lines(
            io.TextIOWrapper(file, encoding) if is_wide else file, name, failures
        )
        return
    from ..integrations.arrow import read_failures, read_parquet

    if not file.seekable():
        raise _Malformed(f"{name}: Parquet cannot be read from a pipe; give its file")
    try:
        yield from read_parquet(file)
        failures += read_failures(file)
    except OptionError as error:
        raise _Malformed(f"{name}: {str(error).replace(repr(file), 'it')}") from None


def _read_lines(lines: Iterable[bytes | str], name: str, failures: list[str]) -> Iterator[Chunk]:
    number = 1
    try:
        for line in lines:
            if line.strip():
                row = json.loads(line)
                if (failure := failure_in(row)) is None:
                    yield Chunk.from_dict(row)
                else:
                    failures.append(failure)
            number += 1
    except OptionError as error:
        raise _Malformed(f"{name}, line {number}: {error}") from None
    except (ValueError, RecursionError):
        cause = "not one JSON object; is the file cut off, or not the output of `chunk`?"
        raise _Malformed(f"{name}, line {number}: {cause}") from None
