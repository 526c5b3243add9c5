"""The standard streams, which may be closed, full, unbuffered or non-blocking."""

from __future__ import annotations

import errno
import io
import select
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO

from .._folders import PIECE


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def unbuffered(stream: TextIO | None) -> Any:
    """Only this layer tells a pause from the end, and leaves nothing to fail again at exit."""
    if stream is None:
        raise OSError(errno.EBADF, "it is closed")
    return getattr(stream.buffer, "raw", stream.buffer)


def read_to_end(file: Any) -> Iterator[bytes]:
    """The pieces of an unbuffered file, each as soon as it comes."""
    while (piece := file.read(PIECE)) != b"":
        if piece is None:
            select.select([file], [], [])
        else:
            yield piece


class StandardInput(io.RawIOBase):
    """Waits out a pause, which a buffered reader would take for the end."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (count := (file := unbuffered(sys.stdin)).readinto(buffer)) is None:
            select.select([file], [], [])
        return int(count)


class StandardOutput(io.RawIOBase):
    """Writes all that it is given, at once, or raises."""

    def __init__(self) -> None:
        self._file = unbuffered(sys.stdout)
        sys.stdout.flush()

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest:
            if (written := self._file.write(rest)) is None:
                select.select([], [self._file], [])
            else:
                rest = rest[written:]
        return len(data)


def write_error(text: str) -> None:
    """A message that cannot be shown must not stop the work, or change the exit status."""
    if sys.stderr is not None:
        with suppress(OSError):
            sys.stderr.write(text)


def flush_errors() -> None:
    try:
        if sys.stderr is not None:
            sys.stderr.flush()
    except OSError:
        sys.stderr = None  # or Python tries again on its way out, and exits with 120
