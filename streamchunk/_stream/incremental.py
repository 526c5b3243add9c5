"""`IncrementalChunker`: the engine's public face, which is the same Python class in every build."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._chunk import Chunk
from .._errors import StateError
from . import checkpoints
from .engine import Engine
from .resumable import NOT_RESUMABLE, Resumable
from .sources import Piece


class IncrementalChunker:
    """Chunks one document as its pieces arrive. Make one with `Chunker.incremental`.

    An error in decoding, or from one of the user's callables, is final: later calls raise it again.
    A piece of the wrong type is refused and changes nothing.
    """

    _resumable: Resumable | None = None
    _pieces_taken = 0

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece, and return the chunks that it completes."""
        return self._engine.push(piece)

    def finish(self) -> list[Chunk]:
        """End the document, and return the remaining chunks. Later calls return `[]`."""
        return self._engine.collect(None, True)

    def peek(self) -> list[Chunk]:
        """What `finish` would return now. Changes nothing. Needs `resumable=True`."""
        raise StateError(NOT_RESUMABLE)

    def checkpoint(self) -> dict[str, Any]:
        """JSON values to `resume` from, in any process. Needs `resumable=True`."""
        raise StateError(NOT_RESUMABLE)


class ResumableChunker(IncrementalChunker):
    """A class of its own, so that other streams count no pieces."""

    _resumable: Resumable

    def __init__(self, resumable: Resumable, pieces_taken: int, reopen: Callable[..., Any]) -> None:
        super().__init__(resumable.engine)
        self._resumable, self._pieces_taken, self._reopen = resumable, pieces_taken, reopen

    def push(self, piece: Piece) -> list[Chunk]:
        chunks = self._engine.push(piece)
        if piece is not None:
            self._pieces_taken += 1
        return chunks

    def peek(self) -> list[Chunk]:
        if self._engine.error:
            raise self._engine.error
        return self._resumable.finishing(self._resumable.save(0)).collect(None, True)

    def checkpoint(self) -> dict[str, Any]:
        return checkpoints.write(self._resumable.save(self._pieces_taken), self._resumable.config)

    def __reduce__(self) -> tuple[Any, ...]:
        return _resume, (self._reopen, self.checkpoint())

    def __deepcopy__(self, memo: object) -> Any:
        return _resume(self._reopen, self.checkpoint())


def _resume(reopen: Callable[..., Any], checkpoint: dict[str, Any]) -> Any:
    """Pickles name this function."""
    return reopen(resume=checkpoint)
