"""What callers hand in as a source, as an iterator of pieces of bounded size."""

from __future__ import annotations

import io
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from .._errors import StateError, WrongTypeError

Piece = str | bytes | bytearray | memoryview | None

SLICE = 32768  # characters or bytes worked in one go, where a caller can act in between
# Seconds between tries of a non-blocking file. Polling works for every file, system and event loop.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0005, 0.05
_TRUNCATED = ("unexpected end", "truncated", "incomplete")  # how codecs word it
_TEXT_CANNOT_WAIT = (
    "a non-blocking file cannot be waited for in text mode; open it with 'rb', or pass its .buffer"
)


class Pause(NamedTuple):
    """In place of a piece: a non-blocking file has nothing yet."""

    seconds: float


def slices(piece: str | bytes) -> Iterator[str | bytes]:
    return (piece[start : start + SLICE] for start in range(0, len(piece), SLICE))


def read_pieces(source: Any) -> Iterator[Piece]:
    pieces = poll_pieces(source)
    return _sleep_in_pauses(pieces) if _is_file(source) else pieces


def poll_pieces(source: Any) -> Iterator[Any]:
    """`read_pieces` for a caller with its own way to wait out a `Pause`."""
    if isinstance(source, str | bytes | bytearray | memoryview):
        return iter([source])
    if _is_file(source):
        return _read_all(source, _choose_read(source))
    try:
        return iter(source)  # type: ignore[no-any-return]
    except TypeError:
        hint = "; use astream() for an async iterable" if hasattr(source, "__aiter__") else ""
        raise WrongTypeError(
            f"pieces must be an iterable or an open file, not {type(source).__name__}{hint}"
        ) from None


def _is_file(source: Any) -> bool:
    return hasattr(source, "read1") or hasattr(source, "read")


def _choose_read(file: Any) -> Callable[[], Piece]:
    # A file is not iterated, because one line may be endless. Nor does a pipe wait for a full read.
    if hasattr(file, "read1"):
        is_buffered = hasattr(file, "raw") or isinstance(file, io.BufferedRWPair)
        return partial(_read_buffered, file) if is_buffered else partial(file.read1, SLICE)
    if hasattr(file, "encoding") and hasattr(file, "seekable") and not file.seekable():
        has_buffer = hasattr(file, "buffer")
        return partial(_read_line, file) if has_buffer else partial(file.readline, SLICE)
    return partial(file.read, SLICE)


def _read_all(file: Any, read: Callable[[], Piece]) -> Iterator[Piece | Pause]:
    seconds = _SHORTEST_PAUSE
    while (piece := read()) or piece is None:
        if piece:
            yield piece
            seconds = _SHORTEST_PAUSE
        elif hasattr(file, "fileno"):
            yield Pause(seconds)
            seconds = min(2 * seconds, _LONGEST_PAUSE)
        else:
            raise WrongTypeError(f"{type(file).__name__}.read() returned None, not str or bytes")


def _sleep_in_pauses(pieces: Iterator[Piece | Pause]) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, Pause):
            time.sleep(piece.seconds)
        else:
            yield piece


def _read_buffered(file: Any) -> Any:
    """`read1` gives `b""` both in a pause and at the end. `read` gives None in a pause."""
    if not _may_pause(file):
        return file.read1(SLICE)
    # A terminal reports its end only once, so it cannot be asked twice.
    return file.read(SLICE) if file.isatty() else file.read1(SLICE) or file.read(1)


def _read_line(file: Any) -> Any:
    """A text file takes a pause for the end, and so splits a character or CRLF. It cannot wait."""
    try:
        line = file.readline(SLICE)
    except (UnicodeDecodeError, BlockingIOError) as error:
        if isinstance(error, BlockingIOError) or error.reason.startswith(_TRUNCATED):
            _refuse_a_pause(file)
        raise
    if not line:
        _refuse_a_pause(file)
    elif line == "\n" and _may_have_split_crlf(file):
        raise StateError(_TEXT_CANNOT_WAIT)
    return line


def _refuse_a_pause(file: Any) -> None:
    if _may_pause(file) and file.buffer.read(1) != b"":
        raise StateError(_TEXT_CANNOT_WAIT)


def _may_have_split_crlf(file: Any) -> bool:
    """A pause that is over by the next read leaves no trace but a lone CR."""
    seen = getattr(file, "newlines", None)
    is_pipe = isinstance(getattr(file.buffer, "raw", None), io.FileIO)
    return isinstance(seen, tuple) and "\r" in seen and is_pipe and _may_pause(file)


def _may_pause(file: Any) -> bool:
    try:
        return not os.get_blocking(file.fileno())
    except (AttributeError, OSError):  # it has no descriptor, or this is Windows
        return not file.isatty()


def heed_signals() -> None:
    """Ctrl-C is raised only in interpreted code, which this is in the compiled build too."""
