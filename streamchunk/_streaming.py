"""`StreamingChunker`: async `push` and `finish`, and delivery to a sink."""

from __future__ import annotations

from collections import deque
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from typing import Any

from ._chunk import Chunk
from ._errors import StateError, WrongTypeError
from ._models.embedder import Batch
from ._strategies import WindowChunker
from ._stream import checkpoints
from ._stream.asynchronous import Pacer, PieceSource, run_in_thread
from ._stream.chunker import DEFAULT_ID, Chunker, Metadata
from ._stream.resumable import required
from ._stream.sinks import check_answer, check_sink
from ._stream.sources import SLICE, Piece

# Another task may take a checkpoint while the sink is awaited. For that one, the chunk is not out.
_SINK_OF: ContextVar[object] = ContextVar("sink_of", default=None)


class StreamingChunker:
    """Chunks one document as it arrives, on asyncio or trio.

    The sink, plain or async, gets each chunk in order and cancels by returning exactly `False`.
    Delivery is at least once: if the sink raises or the task is cancelled, the next `push` (of
    `None`, if need be) or `finish` goes on with the interrupted chunk. Resend a piece only if
    `pieces_taken` has not grown. A call made while another is under way raises `StateError`.
    """

    def __init__(
        self,
        chunker: Chunker | None = None,
        *,
        doc_id: str = DEFAULT_ID,
        metadata: Metadata = None,
        encoding: str | None = None,
        title: str | None = None,
        sink: Callable[[Chunk], object] | None = None,
        resumable: bool = False,
        resume: Mapping[str, Any] | None = None,
    ) -> None:
        if chunker is None:
            chunker = WindowChunker()
        elif not isinstance(chunker, Chunker):
            raise WrongTypeError(f"chunker must be a Chunker, not {type(chunker).__name__}")
        if sink is not None:
            check_sink(sink)
        stream = chunker.incremental(
            doc_id=doc_id,
            metadata=metadata,
            encoding=encoding,
            title=title,
            resumable=resumable,
            resume=resume,
        )
        self._engine, self._resumable = stream._engine, stream._resumable
        self._sink = sink
        self._pacer = Pacer()

        self._pieces: deque[str | bytes | None] = deque()  # None stands for the end
        self._worked = 0  # how much of the first piece
        self._steps: Iterator[Chunk | Batch] = iter(())  # what is left of the work on a slice
        self._batch: Batch | None = None  # at which that work stands
        self._undelivered: deque[Chunk] = deque()
        self._unreturned: list[Chunk] = []
        self._error: Exception | None = None  # raised once the chunks before it are delivered
        self._pieces_taken = stream._pieces_taken
        self._is_in_sink = False
        if resume is not None:
            self._pieces.append("")  # so that any call reads the checkpoint's text again
        self._finishing = self._busy = self._cancelled = self._had_source = False

    @property
    def cancelled(self) -> bool:
        """True once the sink has returned False."""
        return self._cancelled

    @property
    def pieces_taken(self) -> int:
        """How many pieces other than None were taken. A `push` cancelled early takes none."""
        return self._pieces_taken

    async def push(self, piece: Piece) -> list[Chunk]:
        """Take the next piece. Returns the chunks that were delivered and not yet returned."""
        self._enter()
        try:
            self._take(piece)
            return await self._drain()
        finally:
            self._busy = False

    async def finish(self) -> list[Chunk]:
        """End the document. After an interruption, repeat this until it returns `[]`."""
        self._enter()
        try:
            self._take_end()
            return await self._drain()
        finally:
            self._busy = False

    async def consume(self, pieces: AsyncIterable[Piece] | Iterable[Piece]) -> int:
        """Push every piece, then finish. Returns how many chunks were delivered.

        The source is closed if it is left early. If it raises, the document stays unfinished.
        Only `push` can go on from there: another `consume` raises `StateError`.
        """
        source = PieceSource(pieces)
        self._enter()
        if self._had_source and not (self._finishing or self._cancelled or self._error):
            # A closed source would pass for ended, and a fresh one would repeat the text.
            self._busy = False
            raise StateError(
                "an earlier consume() was interrupted, and its source is closed; start a new "
                "StreamingChunker, or push() the pieces after the first pieces_taken"
            )
        self._had_source = True
        try:
            delivered = len(await self._drain())
            while not self._cancelled:
                try:
                    self._take(await anext(source))
                except StopAsyncIteration:
                    self._take_end()
                    return delivered + len(await self._drain())
                delivered += len(await self._drain())
            return delivered
        finally:
            self._busy = False
            await source.aclose()

    async def peek(self) -> list[Chunk]:
        """What `finish` would return now, without calling the sink. Needs `resumable=True`."""
        resumable = required(self._resumable)
        if self._error and not self._cancelled:
            raise self._error
        chunks = list(self._unreturned)
        for step in () if self._cancelled else resumable.finishing(self._save()).iterate("", True):
            if isinstance(step, Batch):
                await run_in_thread(step)
            else:
                chunks.append(step)
        return chunks

    def checkpoint(self) -> dict[str, Any]:
        """JSON values to `resume` from. In the sink, the chunk in hand counts as out."""
        return checkpoints.write(self._save(), required(self._resumable).config)

    def _save(self) -> checkpoints.Saved:
        rest = [piece for piece in self._pieces if piece]
        if self._worked:
            rest[0] = rest[0][self._worked :]
        undelivered = len(self._undelivered) - (self._is_in_sink and _SINK_OF.get() is self)
        return required(self._resumable).save(
            self._pieces_taken, undelivered, rest, self._finishing
        )

    def _enter(self) -> None:
        if self._busy:
            raise StateError(
                "another call on this StreamingChunker is under way; "
                "it cannot be called from its sink, or from two tasks at once"
            )
        self._busy = True

    def _take(self, piece: Piece) -> None:
        if self._error and not self._cancelled:
            return
        if not self._cancelled and (accepted := self._engine.accept(piece, self._finishing)):
            self._pieces.append(accepted)
        if piece is not None and not (self._cancelled and self._resumable):
            self._pieces_taken += 1

    def _take_end(self) -> None:
        if not (self._finishing or self._cancelled):
            self._finishing = True
            self._pieces.append(None)

    async def _drain(self) -> list[Chunk]:
        work = 0
        while not self._cancelled:
            if self._undelivered:
                await self._deliver()
            elif self._error:
                raise self._error
            elif self._batch:
                await run_in_thread(self._batch)
                self._work_to_next_batch()
            elif self._pacer.is_due(work):
                work = 0
                await self._pacer.pause()
            elif self._pieces:
                work = self._work_one_slice()
            else:
                break
        chunks, self._unreturned = self._unreturned, []
        return chunks

    def _work_one_slice(self) -> int:
        if self._resumable:
            self._resumable.recorder.settle(0)
        piece = self._pieces[0]
        part = piece[self._worked : self._worked + SLICE] if piece else ""
        self._worked += len(part)
        if not piece or self._worked == len(piece):
            self._pieces.popleft()
            self._worked = 0
        self._steps = self._engine.iterate(part, piece is None)
        self._work_to_next_batch()
        return len(part)

    def _work_to_next_batch(self) -> None:
        self._batch = None
        try:
            for step in self._steps:
                if isinstance(step, Batch):
                    self._batch = step
                    return
                self._undelivered.append(step)
        except Exception as error:
            self._error = error

    async def _deliver(self) -> None:
        token = _SINK_OF.set(self) if self._resumable else None
        self._is_in_sink = True
        try:
            answer = self._sink(self._undelivered[0]) if self._sink is not None else None
            if hasattr(answer, "__await__"):
                answer = await answer
        finally:
            self._is_in_sink = False
            if token:
                _SINK_OF.reset(token)
        check_answer(answer)
        self._unreturned.append(self._undelivered.popleft())
        if answer is False:
            self._cancelled = True
            if not self._resumable:  # a checkpoint still needs them
                self._pieces.clear()
                self._undelivered.clear()
