"""`IncrementalChunker`: the engine's public face, which is the same Python class in every build."""

from __future__ import annotations

from .._chunk import Chunk
from .engine import Engine
from .sources import Piece


class IncrementalChunker:
    """Chunks one document as its pieces arrive. Make one with `Chunker.incremental`.

    An error in decoding, or from one of the user's callables, is final: later calls raise it again.
    A piece of the wrong type is refused and changes nothing.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece, and return the chunks that it completes."""
        return self._engine.push(piece)

    def finish(self) -> list[Chunk]:
        """End the document, and return the remaining chunks. Later calls return `[]`."""
        return self._engine.collect(None, True)
