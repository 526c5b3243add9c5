"""The standard streams, which may be closed, full, unbuffered or non-blocking."""

from __future__ import annotations

import errno
import io
import select
import sys
from contextlib import suppress
from typing import Any, TextIO


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def unbuffered(stream: TextIO | None) -> Any:
    """Only this layer tells a pause from the end, and leaves nothing to fail again at exit."""
    if stream is None:
        raise OSError(errno.EBADF, "it is closed")
    return getattr(stream.buffer, "raw", stream.buffer)


class Input(io.RawIOBase):
    """An unbuffered file, whose pauses are waited out: a buffered reader takes one for the end."""

    def __init__(self, file: Any) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while (count := self._file.readinto(buffer)) is None:
            select.select([self._file], [], [])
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
