"""Async sources, and sharing the event loop."""

from __future__ import annotations

import inspect
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Iterator
from typing import Any

from .._chunk import Chunk
from .._errors import StateError
from .._models.embedder import Batch
from .engine import Engine
from .sources import SLICE, Pause, poll_pieces, slices

_CALL_COST = 64  # characters' worth of work in any call, so that empty pieces add up too


class Pacer:
    """Lets other tasks run, and deadlines act, once for each slice's worth of work."""

    def __init__(self) -> None:
        self._work = 0

    def is_due(self, characters: int) -> bool:
        self._work += characters + _CALL_COST
        return self._work >= SLICE

    async def pause(self) -> None:
        self._work = 0
        # On asyncio this is all that anyio does, once it has stalled the loop with its imports.
        if _is_on_asyncio():
            await sys.modules["asyncio"].sleep(0)
        else:
            from anyio.lowlevel import checkpoint

            await checkpoint()


async def run_in_thread(batch: Batch) -> None:
    """A cancelled task does not wait for it. The batch keeps its answer for the next try."""
    from anyio import to_thread

    await to_thread.run_sync(batch.run, abandon_on_cancel=True)


def _is_on_asyncio() -> bool:
    try:
        return sys.modules["asyncio"].current_task() is not None
    except (KeyError, RuntimeError):
        return False


class PieceSource:
    """An async or plain iterable, and the way to close it."""

    def __init__(self, source: Any) -> None:
        self._source = source
        self._iterator: AsyncIterator[Any] | Iterator[Any]
        if hasattr(source, "at_eof") and hasattr(source, "read"):
            self._iterator = _read_socket(source)
        else:
            self._iterator = aiter(source) if hasattr(source, "__aiter__") else poll_pieces(source)
        self._is_async = hasattr(self._iterator, "__anext__")
        self._ended = False

    def __aiter__(self) -> PieceSource:
        return self

    async def __anext__(self) -> Any:
        try:
            if self._is_async:
                return await anext(self._iterator)  # type: ignore[arg-type]
            while isinstance(piece := next(self._iterator), Pause):  # type: ignore[arg-type]
                from anyio import sleep

                await sleep(piece.seconds)
            return piece
        except (StopIteration, StopAsyncIteration):
            self._ended = True
            raise StopAsyncIteration from None

    async def aclose(self, even_if_ended: bool = False) -> None:
        """Close the source unless it has ended by itself, even in a cancelled task."""
        if self._ended and not even_if_ended:
            return
        self._ended = True
        from anyio import CancelScope

        with CancelScope(shield=True):
            try:
                if self._iterator is not self._source:
                    await _close(self._iterator)
            finally:
                await _close(self._source)


async def _read_socket(reader: Any) -> AsyncIterator[bytes]:
    # Iterating a StreamReader goes by lines, and fails on a long one.
    while piece := await reader.read(SLICE):
        yield piece


async def _close(source: Any) -> None:
    close = getattr(source, "aclose", None) or getattr(source, "close", None)
    if close and inspect.isawaitable(result := close()):
        await result


class ClosingGenerator(AsyncGenerator[Any, None]):
    """An async generator over a `Source`, without two traps of the built-in kind.

    Closing it closes the source even if it never started. And after an error or a cancellation it
    does not report a normal end, which would pass off the part that was read as the whole.
    """

    def __init__(self, generator: AsyncGenerator[Any, None], source: PieceSource) -> None:
        self._generator = generator
        self._source = source
        self._ended_by: str | None = None  # the name of the exception

    async def asend(self, value: None, /) -> Any:
        if self._ended_by:
            raise StateError(
                f"the stream was cut short by {self._ended_by}, and its source is closed"
            )
        return await self._watch(self._generator.asend(value))

    async def _watch(self, step: Awaitable[Any]) -> Any:
        try:
            return await step
        except StopAsyncIteration:
            raise
        except BaseException as error:
            # A refused call, such as a second task's, leaves the generator alive.
            if getattr(self._generator, "ag_frame", None) is None:
                self._ended_by = type(error).__name__
            raise

    async def athrow(self, *error: Any) -> Any:
        try:
            return await self._watch(self._generator.athrow(*error))
        finally:
            await self._source.aclose()

    async def aclose(self) -> None:
        await self._generator.aclose()
        await self._source.aclose()


def stream_chunks(engine: Engine, pieces: Any) -> AsyncGenerator[Chunk, None]:
    source = PieceSource(pieces)
    return ClosingGenerator(_chunks(engine, source), source)


async def _chunks(engine: Engine, source: PieceSource) -> AsyncGenerator[Chunk, None]:
    pacer = Pacer()
    try:
        async for piece in source:
            for part in slices(engine.accept(piece)):
                for step in engine.iterate(part, False):
                    if isinstance(step, Chunk):
                        yield step
                    else:
                        await run_in_thread(step)
                if pacer.is_due(len(part)):
                    await pacer.pause()
            if pacer.is_due(0):
                await pacer.pause()
        for step in engine.iterate("", True):
            if isinstance(step, Chunk):
                yield step
            else:
                await run_in_thread(step)
    finally:
        await source.aclose()
