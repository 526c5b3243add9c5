"""New chunks of all documents, embedded and saved in shared batches.

Each stage holds only a few batches, so a slow embedder or store holds the sources back.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

from .._chunk import Chunk
from ._calls import stray_cancel_as_error, to_its_end
from ._embedding import Embedding
from ._report import Report
from ._stores import Store, Vector

_LAST_SAVE = 2.0  # seconds for which a cancelled run waits for the save that is under way


class Attempt:
    """What one document and the batches know of each other."""

    def __init__(self) -> None:
        self.scope = anyio.CancelScope()  # of its reading
        self.error: Exception | None = None
        self.is_over = False  # so nothing more of it may be saved
        self.added: set[int] = set()  # the uuids that the store has, or may have
        self.unsaved = 0
        self._progress = anyio.Event()

    def fail(self, error: Exception) -> None:
        self.error, self.is_over = self.error or error, True
        self.scope.cancel()

    def note_saved(self) -> None:
        self.unsaved -= 1
        self._progress.set()

    async def all_saved(self) -> None:
        while self.unsaved:
            self._progress = anyio.Event()
            await self._progress.wait()


@dataclass
class Item:
    attempt: Attempt
    chunk: Chunk
    key: int  # its uuid
    vector: Vector | None
    since: float  # when it was cut


class Batches:
    def __init__(self, store: Store, embedding: Embedding | None, report: Report) -> None:
        self._store, self._embedding, self._report = store, embedding, report

    async def run(
        self, items: MemoryObjectReceiveStream[Item], size: int, linger: float, calls: int
    ) -> None:
        under_way = anyio.Semaphore(2 * calls)  # so that embedding goes on while others are saved

        async def deliver(batch: list[Item]) -> None:
            try:
                await self._deliver(batch)
            finally:
                under_way.release()

        async with items, anyio.create_task_group() as group:
            async for first in items:
                batch = [first]
                with anyio.CancelScope(deadline=first.since + linger), suppress(anyio.EndOfStream):
                    while len(batch) < size:
                        batch.append(await items.receive())
                await under_way.acquire()
                if self._embedding:  # while all calls are taken, the batch may as well fill
                    async with self._embedding.calls:
                        pass
                with suppress(anyio.WouldBlock, anyio.EndOfStream):
                    while len(batch) < size:
                        batch.append(items.receive_nowait())
                group.start_soon(deliver, batch)
                await anyio.lowlevel.checkpoint()  # so that it has its call before the next looks

    async def _deliver(self, batch: list[Item]) -> None:
        with suppress(Exception), stray_cancel_as_error():
            await self._embed_and_save(batch)
            return
        for attempt in dict.fromkeys(item.attempt for item in batch):
            try:
                with stray_cancel_as_error():
                    await self._embed_and_save([item for item in batch if item.attempt is attempt])
            except Exception as error:
                attempt.fail(error)

    async def _embed_and_save(self, batch: list[Item]) -> None:
        lacking = [
            item
            for item in batch
            if item.vector is None and item.chunk.kind != "parent" and not item.attempt.is_over
        ]
        if lacking and self._embedding:
            texts = list(dict.fromkeys(item.chunk.text for item in lacking))
            async with self._embedding.calls:
                vectors = dict(zip(texts, await self._embedding.vectors(texts), strict=True))
            self._report.embedded += len(texts)
            for item in lacking:
                item.vector = vectors[item.chunk.text]
        async with self._store.lock:
            # Only now, so that no row comes after its document's rows were taken back.
            if wanted := [item for item in batch if not item.attempt.is_over]:
                for item in wanted:
                    item.attempt.added.add(item.key)
                rows = [(item.chunk, item.vector) for item in wanted]
                # A write that is interrupted may still land, after its rows were taken back.
                await to_its_end(partial(self._store.save_while_locked, rows), _LAST_SAVE)
        for item in wanted:
            item.attempt.note_saved()
