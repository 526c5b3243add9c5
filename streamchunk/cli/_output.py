"""Where results go: standard output, or a file that appears only when it is complete."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO, cast

from .._documents.output_files import replacing
from ._signals import orderly_exit
from ._streams import StandardOutput

# JSON allows these bare, but a terminal acts on some and `str.splitlines` splits at others.
_ESCAPED = re.compile("[\x7f-\x9f\u2028\u2029]")
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@contextmanager
def open_output(path: str | None) -> Iterator[BinaryIO]:
    name = "standard output" if path in (None, "-") else path
    try:
        if path is None or path == "-":
            yield cast(BinaryIO, StandardOutput())
        else:
            # A pipe leaves nothing to remove, and closing it in good order could wait for ever.
            is_stream = os.path.exists(path) and not os.path.isfile(path)
            with nullcontext() if is_stream else orderly_exit(), replacing(path) as file:
                yield file
    except OSError as error:
        if error.errno is None or error.filename not in (None, path):
            raise
        raise OSError(error.errno, f"cannot write it ({error.strerror})", name) from None


def show(text: str) -> None:
    """Print in UTF-8, whatever the locale."""
    with open_output(None) as output:
        output.write(f"{text}\n".encode("utf-8", "backslashreplace"))


def failure_line(message: str) -> bytes:
    """What stands in a chunk file for a document that could not be chunked."""
    return json_line({"error": message})


def failure_in(row: object) -> str | None:
    """The message, if the row is that of a `failure_line`."""
    return str(row["error"]) if isinstance(row, dict) and row.keys() == {"error"} else None


def json_line(value: object) -> bytes:
    """Safe to print, and to split at any line end."""
    line = _ENCODE(value)
    data = line.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its escape
    if b"\x7f" in data or b"\xc2" in data or "\u2028" in line or "\u2029" in line:
        line = _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
        data = line.encode("utf-8", "backslashreplace")
    return data + b"\n"
