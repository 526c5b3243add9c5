"""The one engine behind every entry point: pieces in, chunks out, with no I/O."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk, Origin
from .._errors import StateError, StreamchunkError, WrongTypeError
from .._pipeline import Pipeline
from .._settings.adaptive import Adaptive
from .._settings.plan import Plan
from .._text.decoder import Decoder
from .._topics.embedder import Batch
from .deferring import Deferring
from .sources import SLICE, Piece

# Characters that the stages take at once. What they hand on can be a hundred times as large.
_MAX_FED = 8 * SLICE


class IncrementalChunker:
    """Chunks one document as its pieces arrive. Make one with `Chunker.incremental`.

    An error in decoding, or from one of the user's callables, is final: later calls raise it again.
    A piece of the wrong type is refused and changes nothing.
    """

    def __init__(
        self, plan: Plan | Adaptive, origin: Origin, encoding: str | None, title: str
    ) -> None:
        self._encoding = encoding
        self._decoder: Decoder | None = None
        self._pipeline: Pipeline | None = Pipeline(plan, origin, title)  # None once finished
        self._chunks = self._pipeline.chunks
        self._deferring = Deferring(plan)
        self._deferred = ""
        self._piece_type: type | None = None
        self._deferrable: type | None = None  # `str`, while str pieces need no checks
        self._error: BaseException | None = None

    def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece, and return the chunks that it completes."""
        if type(piece) is self._deferrable:
            text: str = piece  # type: ignore[assignment]
            deferred = self._deferred = self._deferred + text
            if len(deferred) < self._deferring.most and "\n" not in text and "\r" not in text:
                return []
            if not self._deferring.is_due(deferred, text):
                return []
            piece, self._deferred = deferred, ""
        return self._collect(self._accept(piece), False)

    def finish(self) -> list[Chunk]:
        """End the document, and return the remaining chunks. Later calls return `[]`."""
        return self._collect(self._accept(None), True)

    def _collect(self, piece: str | bytes, final: bool) -> list[Chunk]:
        try:
            for batch in self._work(piece, final):
                batch.run()
        except StreamchunkError as error:
            if hasattr(error, "chunks"):
                error.chunks = self._take_chunks()
            raise
        return self._take_chunks()

    def _take_chunks(self) -> list[Chunk]:
        chunks = self._chunks.copy()
        self._chunks.clear()
        return chunks

    # `_accept` and `_iterate` are the way in for this package's iterators and sinks, which must
    # take a piece at one time and work on it at another.

    def _accept(self, piece: Any, finishing: bool = False) -> str | bytes:
        """Check a piece, and return it as an immutable value."""
        if self._error is not None:
            raise self._error
        if piece is None:
            return ""
        if not isinstance(piece, (str, bytes)):
            try:
                piece = memoryview(piece).tobytes()
            except TypeError:
                raise WrongTypeError(
                    f"a piece must be str, bytes-like or None, not {type(piece).__name__}"
                ) from None
        if not piece:
            return ""
        if not self._pipeline or finishing:
            raise StateError(
                "text was pushed after finish(); start a new chunker for each document"
            )
        piece_type = str if isinstance(piece, str) else bytes
        if self._piece_type is None:
            self._piece_type = piece_type
            self._deferrable = str if piece_type is str else None
            self._decoder = Decoder(self._encoding) if piece_type is bytes else None
        elif piece_type is not self._piece_type:
            raise WrongTypeError(
                f"a {piece_type.__name__} piece was pushed after {self._piece_type.__name__} "
                "pieces; a document is all str or all bytes"
            )
        return piece  # type: ignore[no-any-return]

    def _iterate(self, piece: str | bytes, final: bool) -> Iterator[Chunk | Batch]:
        """The chunks that an accepted piece completes, and only then its error, if it has one.

        Among them come batches for the embedder, which the caller runs where it likes.
        """
        try:
            for batch in self._work(piece, final):
                yield from self._take_chunks()
                yield batch
        except Exception:
            yield from self._take_chunks()
            raise
        yield from self._take_chunks()

    def _work(self, piece: str | bytes, final: bool) -> Iterator[Batch]:
        if self._error is not None:
            raise self._error
        if not self._pipeline:
            return
        try:
            text, error = piece, None
            if self._decoder:
                text, error = self._decoder.decode(piece or b"", final)  # type: ignore[arg-type]
            assert isinstance(text, str)
            self._deferred += text
            if final or error or self._deferring.is_due(self._deferred, text):
                yield from self._feed(self._pipeline, final and not error)
            if error:
                raise error
        except BaseException as failure:
            self._error, self._deferrable = failure, None
            raise
        if final:
            self._deferrable = self._pipeline = None

    def _feed(self, pipeline: Pipeline, final: bool) -> Iterator[Batch]:
        text, self._deferred = self._deferred, ""
        for start in range(0, len(text) or 1, _MAX_FED):
            end = start + _MAX_FED
            waiting = pipeline.feed(text[start:end], final and end >= len(text))
            while batch := pipeline.batch:
                yield batch
                waiting = pipeline.resume()
        self._deferring.restart(text, waiting)
