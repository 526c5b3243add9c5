"""The process that runs the parsers. It is asked, and answers, in lines of JSON."""

from __future__ import annotations

import faulthandler
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from importlib import import_module

from .._errors import ConversionError, DecodeError
from ._formats import FORMATS, Job, Reader, ending_of

_PIECE = 65_536  # characters
_MARKER = re.compile(r"^<!--.*-->$", re.M)


def read(job: Job) -> Iterator[str]:
    if not os.path.getsize(job.path):
        raise ConversionError("this file is empty")
    module, function = FORMATS[ending_of(job.path)].reader.split(".")
    reader: Reader = getattr(import_module(f".{module}", __package__), function)
    has_text = False
    for text in reader(job):
        has_text = has_text or any(map(str.isalnum, _MARKER.sub("", text)))
        yield from (text[start : start + _PIECE] for start in range(0, len(text), _PIECE))
    if not has_text:
        raise ConversionError("this file has no text")


def serve(read: Callable[[Job], Iterator[str]] = read) -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # parsers may print

    def send(kind: str, content: object = "") -> None:
        faulthandler.cancel_dump_traceback_later()  # a slow reader of the pipe is no hang
        answers.write(json.dumps([kind, content]).encode() + b"\n")
        answers.flush()
        if kind in ("text", "warning"):
            watch()

    def watch() -> None:
        # This watchdog needs no lock of the interpreter's, which a stuck parser may hold.
        faulthandler.dump_traceback_later(patience, exit=True)

    for line in sys.stdin.buffer:
        path, encoding, patience = json.loads(line)
        watch()
        try:
            for text in read(Job(path, encoding, lambda problem: send("warning", problem))):
                send("text", text)
        except DecodeError as error:
            send("undecodable", [str(error), error.offset])
        except ConversionError as error:
            send("error", str(error))
        except BaseException as error:  # a panic in Rust is no `Exception`
            send("error", f"this file is damaged, or cannot be read ({error or type(error)})")
        else:
            send("end")


if __name__ == "__main__":
    serve()
