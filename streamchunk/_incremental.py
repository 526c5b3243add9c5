"""The one engine behind every entry point: pieces in, chunks out, with no I/O."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ._adaptive import Adaptive
from ._chunk import Chunk, Origin
from ._errors import DecodeError, StateError, WrongTypeError
from ._opening import Opening
from ._pipeline import Pipeline
from ._plan import Cutting, Plan
from ._text.decoder import Decoder
from ._text.normalizer import Normalizer

Piece = str | bytes | bytearray | memoryview | None

SLICE = 32768  # characters or bytes worked in one go, where a caller can act in between
# Characters that the stages take at once. What they hand on can be a hundred times as large.
_MAX_FED = 8 * SLICE

# Fast path: small pieces are only collected, until the next cut is overdue or a line ends that may
# be a heading. That changes when chunks come out, and never what they are.
_SLACK = 256  # characters by which a cut may be late
_MAX_DEFERRED = 2048
_MAY_END_HEADING = re.compile(r"[\r\n] {0,3}(?:#[^\r\n]*|[-=]+[ \t]*)[\r\n]")
_LINE_CONTEXT = 8


class IncrementalChunker:
    """Chunks one document as its pieces arrive. Make one with `Chunker.incremental`.

    An error in decoding, in the tokenizer or in the prefix is final: later calls raise it again.
    A piece of the wrong type is refused and changes nothing.
    """

    def __init__(self, plan: Plan | Adaptive, origin: Origin, encoding: str | None) -> None:
        self._encoding = encoding
        self._decoder: Decoder | None = None
        self._normalizer = Normalizer()
        self._opening = Opening(plan, origin, self._normalizer)
        self._pipeline: Pipeline | None = None

        self._piece_type: type | None = None
        self._deferrable: type | None = None  # `str`, while str pieces need no checks
        self._deferred = ""
        self._line_start = "\n"  # of the line that `_deferred` goes on with
        self._max_deferred = self._slack = _slack(plan)
        self._finished = False
        self._error: BaseException | None = None

    def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece, and return the chunks that it completes."""
        if type(piece) is self._deferrable:
            text: str = piece  # type: ignore[assignment]
            deferred = self._deferred = self._deferred + text
            if len(deferred) < self._max_deferred and "\n" not in text and "\r" not in text:
                return []
            return self._collect("", False, is_due=True) if self._is_due(text) else []
        return self._collect(self._accept(piece), False)

    def finish(self) -> list[Chunk]:
        """End the document, and return the remaining chunks. Later calls return `[]`."""
        return self._collect(self._accept(None), True)

    def _collect(self, piece: str | bytes, final: bool, is_due: bool = False) -> list[Chunk]:
        chunks: list[Chunk] = []
        try:
            self._work(piece, final, chunks, is_due)
        except DecodeError as error:
            error.chunks = chunks
            raise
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
        if self._finished or finishing:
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

    def _iterate(self, piece: str | bytes, final: bool) -> Iterator[Chunk]:
        """The chunks that an accepted piece completes, and only then its error, if it has one."""
        chunks: list[Chunk] = []
        try:
            self._work(piece, final, chunks)
        except Exception:
            yield from chunks
            raise
        yield from chunks

    def _work(
        self, piece: str | bytes, final: bool, chunks: list[Chunk], is_due: bool = False
    ) -> None:
        if self._error is not None:
            raise self._error
        if self._finished:
            return
        try:
            text, error = piece, None
            if self._decoder:
                text, error = self._decoder.decode(piece or b"", final)  # type: ignore[arg-type]
            assert isinstance(text, str)
            self._deferred += text
            if is_due or final or error or self._is_due(text):
                self._feed(final and not error, chunks)
            if error:
                raise error
        except BaseException as failure:
            self._error, self._deferrable = failure, None
            raise
        if final:
            self._finished, self._deferrable, self._pipeline = True, None, None

    def _is_due(self, added: str) -> bool:
        deferred = self._deferred
        if len(deferred) >= self._max_deferred:
            return True
        if "\n" not in added and "\r" not in added:
            return False
        line = _last_line_end(deferred[: -len(added)])
        lines = self._line_start + deferred if line < 0 else deferred[line:]
        if not _MAY_END_HEADING.search(lines):
            return False
        pipeline = self._pipeline
        return not pipeline or pipeline.heeds_headings(self._normalizer.withheld() + deferred)

    def _feed(self, final: bool, chunks: list[Chunk]) -> None:
        text, self._deferred = self._deferred, ""
        if not final:
            if (line := _last_line_end(text)) >= 0:
                self._line_start = text[line : line + _LINE_CONTEXT]
            else:
                self._line_start = (self._line_start + text[:_LINE_CONTEXT])[:_LINE_CONTEXT]
        fed = 0
        while len(text) - fed > _MAX_FED:
            self._pass_on(text[fed : fed + _MAX_FED], False, chunks)
            fed += _MAX_FED
        self._pass_on(text[fed:], final, chunks)
        if not final and self._pipeline and self._slack:  # without slack, nothing is collected
            patience = self._pipeline.patience(self._slack)
            self._max_deferred = patience if patience < _MAX_DEFERRED else _MAX_DEFERRED

    def _pass_on(self, text: str, final: bool, chunks: list[Chunk]) -> None:
        text = self._normalizer.feed(text, final)
        if self._pipeline:
            self._pipeline.feed(text, final, chunks)
        else:
            self._pipeline = self._opening.feed(text, final, chunks)


def _last_line_end(text: str) -> int:
    return max(text.rfind("\n"), text.rfind("\r")) if "\r" in text else text.rfind("\n")


def _slack(plan: Plan | Adaptive) -> int:
    if isinstance(plan, Adaptive):
        return _SLACK
    if plan.delimiters:
        return 0  # whoever sends delimiters waits for each part, and no heading would hurry it
    # The window needs none of the packer's lookahead, and so is still the earlier of the two.
    return _SLACK * (2 if plan.cutting is Cutting.WORDS else 1)


def slices(piece: str | bytes) -> Iterator[str | bytes]:
    return (piece[start : start + SLICE] for start in range(0, len(piece), SLICE))
