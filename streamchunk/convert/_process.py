"""Has a file converted by another process, which is kept for the next file if all went well."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

from .._errors import ConversionError, ConversionWarning, DecodeError, MissingExtraError, describe
from .._text.decoder import check_encoding
from ._formats import FORMATS, INSTALL, ending_of, is_installed

PATIENCE = 120.0  # seconds in which a parser must give its next piece
_WORKER = "streamchunk.convert._worker"
_GAVE_UP = 1  # the exit code of the worker's watchdog


class _Worker:
    def __init__(self) -> None:
        # `-P`, or a file in the working folder could pass for a parser's module.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", _WORKER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )

    def ask(self, path: str, encoding: str | None) -> Iterator[list[str]]:
        """The messages about one file, each as its kind and its content."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps([path, encoding, PATIENCE]).encode() + b"\n")
        self.process.stdin.flush()
        while (line := self.process.stdout.readline()).endswith(b"\n"):
            yield json.loads(line)
        if self.process.wait() == _GAVE_UP:
            raise ConversionError(f"its parser stopped, or gave nothing for {PATIENCE:g} seconds")
        raise ConversionError(f"its parser crashed, with exit code {self.process.returncode}")

    def end(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


_idle: dict[int, list[_Worker]] = {}  # by process id, since a fork must not use its parent's


def warning_about(name: str) -> Callable[[str], None]:
    """A `warn` for `converted`, which issues each problem as a `ConversionWarning`."""

    def warn(problem: str) -> None:
        warnings.warn(f"{name}: {problem}", ConversionWarning, stacklevel=3)  # the pieces' reader

    return warn


def converted(path: str, encoding: str | None, warn: Callable[[str], None]) -> Iterator[str]:
    if ending_of(path) not in FORMATS:
        known = ", ".join(FORMATS)
        raise ConversionError(f"the ending of {describe(path)} is none of these: {known}")
    if not is_installed():
        raise MissingExtraError(f"{ending_of(path)} files need a converter: {INSTALL}")
    with open(path, "rb"):  # so that a missing file raises as any other does
        return _pieces(os.path.abspath(path), check_encoding(encoding), warn)


def _pieces(path: str, encoding: str | None, warn: Callable[[str], None]) -> Iterator[str]:
    worker, is_done = _idle_worker() or _Worker(), False
    try:
        for kind, content in worker.ask(path, encoding):
            is_done = kind not in ("text", "warning")
            if kind == "text":
                yield content
            elif kind == "warning":
                warn(content)
            elif kind == "undecodable":
                raise DecodeError(content[0], int(content[1]))
            elif kind == "error":
                raise ConversionError(content)
            else:
                return
    finally:
        if is_done:
            _idle.setdefault(os.getpid(), []).append(worker)
        else:
            worker.end()


def _idle_worker() -> _Worker | None:
    with suppress(KeyError, IndexError):
        while (worker := _idle[os.getpid()].pop()).process.poll() is not None:
            worker.end()
        return worker
    return None


@atexit.register
def end_idle_workers() -> None:
    while worker := _idle_worker():
        worker.end()
