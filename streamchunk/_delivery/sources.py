"""What callers hand in as a source, as an iterator of pieces of bounded size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from .._errors import WrongTypeError

Piece = str | bytes | bytearray | memoryview | None

SLICE = 32768  # characters or bytes worked in one go, where a caller can act in between


def slices(piece: str | bytes) -> Iterator[str | bytes]:
    return (piece[start : start + SLICE] for start in range(0, len(piece), SLICE))


def read_pieces(source: Any) -> Iterator[Piece]:
    if isinstance(source, str | bytes | bytearray | memoryview):
        return iter([source])
    # A file is not iterated, because one line may be endless. Nor does a pipe wait for a full read.
    if hasattr(source, "read1"):
        return _read_all(source.read1)
    if hasattr(source, "read"):
        is_live_text = (
            hasattr(source, "encoding") and hasattr(source, "seekable") and not source.seekable()
        )
        return _read_all(source.readline if is_live_text else source.read)
    try:
        return iter(source)  # type: ignore[no-any-return]
    except TypeError:
        hint = "; use astream() for an async iterable" if hasattr(source, "__aiter__") else ""
        raise WrongTypeError(
            f"pieces must be an iterable or an open file, not {type(source).__name__}{hint}"
        ) from None


def _read_all(read: Callable[[int], Piece]) -> Iterator[Piece]:
    while piece := read(SLICE):
        yield piece
