"""The one engine behind every entry point: pieces in, chunks out, with no I/O."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ._adaptive import SAMPLE, Adaptive
from ._chunk import Chunk, Origin
from ._errors import DecodeError, StateError, WrongTypeError
from ._markdown.front_matter import read_front_matter
from ._metadata import FrozenDict
from ._pipeline import Pipeline
from ._plan import Cutting, Plan
from ._text.decoder import Decoder
from ._text.normalizer import Normalizer

Piece = str | bytes | bytearray | memoryview | None

SLICE = 32768  # characters or bytes worked in one go, where a caller can act in between
# Characters that the stages take at once. What they hand on can be a hundred times as large.
_MAX_FED = 8 * SLICE

# Fast path: small pieces are only collected, until there are this many characters or a line ends
# that may be a heading. That changes when chunks come out, and never what they are.
_MAX_DEFERRED = 256
_MAY_END_HEADING = re.compile(r"[\r\n][ \t]*(?:#[^\r\n]*|[-=]+[ \t]*)[\r\n]")
_LINE_CONTEXT = 8


class IncrementalChunker:
    """Chunks one document as its pieces arrive. Make one with `Chunker.incremental`.

    An error in decoding, in the tokenizer or in the prefix is final: later calls raise it again.
    A piece of the wrong type is refused and changes nothing.
    """

    def __init__(self, plan: Plan | Adaptive, origin: Origin, encoding: str | None) -> None:
        self._plan = plan
        self._origin = origin
        self._encoding = encoding
        self._decoder: Decoder | None = None
        self._normalizer = Normalizer()
        self._opening = ""  # text that waits for front matter or `adaptive` to be decided
        self._front_matter: tuple[FrozenDict, int] | None = None
        self._pipeline: Pipeline | None = None

        self._piece_type: type | None = None
        self._deferrable: type | None = None  # `str`, while str pieces need no checks
        self._deferred = ""
        self._line_start = "\n"  # of the line that `_deferred` goes on with
        self._max_deferred = _max_deferred(plan)
        self._finished = False
        self._error: BaseException | None = None

    def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece, and return the chunks that it completes."""
        if type(piece) is self._deferrable:
            text: str = piece  # type: ignore[assignment]
            deferred = self._deferred = self._deferred + text
            if len(deferred) < self._max_deferred and "\n" not in text and "\r" not in text:
                return []
            return self._collect("", False) if self._is_due(len(text)) else []
        return self._collect(self._accept(piece), False)

    def finish(self) -> list[Chunk]:
        """End the document, and return the remaining chunks. Later calls return `[]`."""
        return self._collect(self._accept(None), True)

    def _collect(self, piece: str | bytes, final: bool) -> list[Chunk]:
        chunks: list[Chunk] = []
        try:
            self._work(piece, final, chunks)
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

    def _work(self, piece: str | bytes, final: bool, chunks: list[Chunk]) -> None:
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
            if final or error or self._is_due(len(text)):
                self._feed(final and not error, chunks)
            if error:
                raise error
        except BaseException as failure:
            self._error, self._deferrable = failure, None
            raise
        if final:
            self._finished, self._deferrable, self._pipeline = True, None, None

    def _is_due(self, added: int) -> bool:
        deferred = self._deferred
        if len(deferred) >= self._max_deferred:
            return True
        line = deferred.rfind("\n", 0, -added)
        lines = self._line_start + deferred if line < 0 else deferred[line:]
        return _MAY_END_HEADING.search(lines) is not None

    def _feed(self, final: bool, chunks: list[Chunk]) -> None:
        text, self._deferred = self._deferred, ""
        if not final:
            line = max(text.rfind("\n"), text.rfind("\r"))
            start = self._line_start if line < 0 else ""
            self._line_start = (start + text[max(line, 0) :][:_LINE_CONTEXT])[:_LINE_CONTEXT]
        fed = 0
        while len(text) - fed > _MAX_FED:
            self._pass_on(text[fed : fed + _MAX_FED], False, chunks)
            fed += _MAX_FED
        self._pass_on(text[fed:], final, chunks)

    def _pass_on(self, text: str, final: bool, chunks: list[Chunk]) -> None:
        text = self._normalizer.feed(text, final)
        if self._pipeline:
            self._pipeline.feed(text, final, chunks)
        else:
            self._opening += text
            self._try_to_start(final, chunks)

    def _try_to_start(self, final: bool, chunks: list[Chunk]) -> None:
        plan, origin, text = self._plan, self._origin, self._opening
        start, title = 0, ""
        if isinstance(plan, Adaptive) or plan.markdown:
            self._front_matter = self._front_matter or read_front_matter(text, final)
            if self._front_matter is None:
                return
            metadata, start = self._front_matter
            if metadata:
                origin = origin._replace(metadata=FrozenDict(metadata | dict(origin.metadata)))
                title = _title_of(metadata)

        def run(plan: Plan, chunks: list[Chunk]) -> Pipeline:
            pipeline = Pipeline(plan, origin, self._normalizer, text[:start], title)
            pipeline.feed(text[start:], final, chunks)
            return pipeline

        def count_chunks(plan: Plan) -> int:
            trial: list[Chunk] = []
            run(plan, trial)
            return len(trial)

        if isinstance(plan, Adaptive):
            if not final and len(text) - start <= SAMPLE:
                return
            plan = plan.choose(text[start : start + SAMPLE + 1], count_chunks)
        self._opening = ""
        self._pipeline = run(plan, chunks)


def _max_deferred(plan: Plan | Adaptive) -> int:
    if isinstance(plan, Adaptive):
        return _MAX_DEFERRED
    if plan.delimiters:
        return 0  # whoever sends delimiters waits for each part, and no heading would hurry it
    # The window needs none of the packer's lookahead, and so is still the earlier of the two.
    return _MAX_DEFERRED * (2 if plan.cutting is Cutting.WORDS else 1)


def _title_of(metadata: FrozenDict) -> str:
    title = metadata.get("title")
    is_text = isinstance(title, str | int | float) and not isinstance(title, bool)
    # Escapes such as "\\ud83c\\udf89" reach us as two halves of one character.
    whole = str(title).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return " ".join(whole.split()) if is_text else ""


def slices(piece: str | bytes) -> Iterator[str | bytes]:
    return (piece[start : start + SLICE] for start in range(0, len(piece), SLICE))
