"""The one engine behind every entry point: pieces in, chunks out, with no I/O.

A piece is checked (`accept`), decoded, collected until a chunk can come of it (`deferring.py`), and
fed to the pipeline. The engine is passive: where `semantic` needs its embedder, it hands out a
`Batch`, which the caller runs where it likes.

The rule for failures: a piece of the wrong type is refused and changes nothing. Any other error
ends the document, and each later call raises it again. The chunks that were complete come first.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk, Origin
from .._errors import StateError, WrongTypeError
from .._models.embedder import Batch
from .._parse.outline import OutlineEntry
from .._settings.adaptive import Adaptive
from .._settings.plan import Plan
from .._settings.titles import Title
from .._text.decoder import Decoder, DecoderState
from .deferring import Deferring
from .pipeline import Pipeline
from .recorder import Recorder
from .restart import Restart
from .sources import SLICE, heed_signals

# Characters that the stages take at once. What they hand on can be a hundred times as large.
_MAX_FED = 8 * SLICE


class Engine:
    def __init__(
        self,
        plan: Plan | Adaptive,
        origin: Origin,
        encoding: str | None,
        title: Title,
        recorder: Recorder | None = None,
        restart: Restart | None = None,
    ) -> None:
        self._recorder, points = recorder, recorder.points if recorder else None
        self.is_finished = False  # no more text is taken
        self._is_cut_short = False
        self._encoding = encoding
        self._decoder: Decoder | None = None
        self._pipeline: Pipeline | None = Pipeline(plan, origin, title, points, restart)
        self._chunks = self._pipeline.chunks
        self._deferring = Deferring(plan)
        self.deferred = ""
        self._piece_type: type | None = None
        self._takes_text = False  # while str pieces need no checks
        self.error: BaseException | None = None

    def resume(self, text: str, decoder: DecoderState | None, is_finished: bool) -> None:
        """The text is read again with the next piece."""
        self.deferred, self.is_finished = text, is_finished
        if decoder:
            self._piece_type, self._decoder = bytes, Decoder(self._encoding)
            self._decoder.resume(decoder)
        elif text:
            self._piece_type = str
        if decoder or text:
            self._deferring.most = 0

    def note_outline(self, outline: list[OutlineEntry] | None) -> None:
        """Before the first piece: the headings are to be appended to this list."""
        assert self._pipeline
        self._pipeline.outline = outline

    def cut_short(self) -> None:
        """For a peek: the text will end early, so half a character or open reasoning is no text."""
        self._is_cut_short = True
        if self._pipeline:
            self._pipeline.cut_short()

    def decoder_state(self, undecoded: bytes) -> DecoderState | None:
        state = self._decoder.state() if self._decoder else None
        return state._replace(undecoded=state.undecoded + undecoded) if state else None

    def push(self, piece: object) -> list[Chunk]:
        if type(piece) is str and self._takes_text:
            deferred = self.deferred = self.deferred + piece
            if len(deferred) < self._deferring.most and "\n" not in piece and "\r" not in piece:
                return []
            if not self._deferring.is_due(deferred, piece):
                return []
            self.deferred = ""
            return self.collect(deferred, False)
        return self.collect(piece, False)

    def collect(self, piece: object, final: bool) -> list[Chunk]:
        try:
            for batch in self._work(self.accept(piece), final):
                batch.run()
        except Exception as error:
            # There is no other way to hand over the chunks that were complete before it.
            if error is self.error and (self._chunks or not hasattr(error, "chunks")):
                vars(error)["chunks"] = self._take_chunks()
            raise
        chunks = self._take_chunks()
        if self._recorder:
            self._recorder.settle(0)
        return chunks

    def _take_chunks(self) -> list[Chunk]:
        chunks = self._chunks.copy()
        self._chunks.clear()
        return self._recorder.pass_on(chunks) if self._recorder and chunks else chunks

    # `accept` and `iterate` are the way in for this package's iterators and sinks, which must
    # take a piece at one time and work on it at another.

    def accept(self, piece: Any, finishing: bool = False) -> str | bytes:
        """Check a piece, and return it as an immutable value."""
        if self.error is not None:
            raise self.error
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
        if self.is_finished or finishing:
            raise StateError(
                "text was pushed after finish(); start a new chunker for each document"
            )
        piece_type = str if isinstance(piece, str) else bytes
        if self._piece_type is None:
            self._piece_type = piece_type
            self._decoder = Decoder(self._encoding) if piece_type is bytes else None
        elif piece_type is not self._piece_type:
            raise WrongTypeError(
                f"a {piece_type.__name__} piece was pushed after {self._piece_type.__name__} "
                "pieces; a document is all str or all bytes"
            )
        self._takes_text = piece_type is str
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
        if self.error is not None:
            raise self.error
        if not self._pipeline:
            return
        try:
            text, error = piece, None
            if self._decoder:
                is_last = final and not self._is_cut_short
                text, error = self._decoder.decode(piece or b"", is_last)  # type: ignore[arg-type]
            assert isinstance(text, str)
            self.deferred += text
            if final or error or self._deferring.is_due(self.deferred, text):
                yield from self._feed(self._pipeline, final and not error)
            if error:
                raise error
        except BaseException as failure:
            self.error, self._takes_text = failure, False
            raise
        if final:
            self._takes_text, self._pipeline, self.is_finished = False, None, True

    def _feed(self, pipeline: Pipeline, final: bool) -> Iterator[Batch]:
        text, self.deferred = self.deferred, ""
        if self._recorder:
            self._recorder.add_text(text)
        for start in range(0, len(text) or 1, _MAX_FED):
            if start:
                heed_signals()
            end = start + _MAX_FED
            try:
                waiting = pipeline.feed(text[start:end], final and end >= len(text))
                while batch := pipeline.batch:
                    yield batch
                    waiting = pipeline.resume()
            except StopIteration as stop:
                # Python does this for a generator, but mypyc lets it pass for the chunks' end.
                raise RuntimeError("a callable raised StopIteration") from stop
        self._deferring.restart(text, waiting)
