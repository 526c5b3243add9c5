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
from .sources import SLICE

# Characters that the stages take at once. What they hand on can be a hundred times as large.
_MAX_FED = 8 * SLICE


class Engine:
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
        self._takes_text = False  # while str pieces need no checks
        self._error: BaseException | None = None

    def push(self, piece: object) -> list[Chunk]:
        if type(piece) is str and self._takes_text:
            deferred = self._deferred = self._deferred + piece
            if len(deferred) < self._deferring.most and "\n" not in piece and "\r" not in piece:
                return []
            if not self._deferring.is_due(deferred, piece):
                return []
            self._deferred = ""
            return self.collect(deferred, False)
        return self.collect(piece, False)

    def collect(self, piece: object, final: bool) -> list[Chunk]:
        try:
            for batch in self._work(self.accept(piece), final):
                batch.run()
        except StreamchunkError as error:
            if hasattr(error, "chunks") and (self._chunks or not error.chunks):
                error.chunks = self._take_chunks()
            raise
        return self._take_chunks()

    def _take_chunks(self) -> list[Chunk]:
        chunks = self._chunks.copy()
        self._chunks.clear()
        return chunks

    # `accept` and `iterate` are the way in for this package's iterators and sinks, which must
    # take a piece at one time and work on it at another.

    def accept(self, piece: Any, finishing: bool = False) -> str | bytes:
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
            self._takes_text = piece_type is str
            self._decoder = Decoder(self._encoding) if piece_type is bytes else None
        elif piece_type is not self._piece_type:
            raise WrongTypeError(
                f"a {piece_type.__name__} piece was pushed after {self._piece_type.__name__} "
                "pieces; a document is all str or all bytes"
            )
        return piece  # type: ignore[no-any-return]

    def iterate(self, piece: str | bytes, final: bool) -> Iterator[Chunk | Batch]:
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
            self._error, self._takes_text = failure, False
            raise
        if final:
            self._takes_text, self._pipeline = False, None

    def _feed(self, pipeline: Pipeline, final: bool) -> Iterator[Batch]:
        text, self._deferred = self._deferred, ""
        for start in range(0, len(text) or 1, _MAX_FED):
            end = start + _MAX_FED
            waiting = pipeline.feed(text[start:end], final and end >= len(text))
            while batch := pipeline.batch:
                yield batch
                waiting = pipeline.resume()
        self._deferring.restart(text, waiting)
