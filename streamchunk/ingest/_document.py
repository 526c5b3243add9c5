"""One document against its rows. They are replaced only when it is whole.

A chunk with a new uuid is saved at once, beside the old rows, and can be taken back. A change to an
old row cannot, so it waits in a temporary file, as the old vectors do. Memory holds only digests.
"""

from __future__ import annotations

import pickle
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Any
from uuid import UUID

import anyio
from anyio.streams.memory import MemoryObjectSendStream

from .._chunk import Chunk
from .._settings import checks
from ..sync import Comparison
from ._batches import Attempt, Item
from ._stores import Row, Store, Vector

_IN_MEMORY = 1 << 18  # bytes of a spool, from which it is a file


class Spool:
    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)

    def put(self, value: object) -> int:
        place = self._file.seek(0, 2)
        self._file.write(pickle.dumps(value))
        return place

    def get(self, place: int) -> Any:
        self._file.seek(place)
        return pickle.load(self._file)

    def close(self) -> None:
        self._file.close()


class Replacement:
    def __init__(self, doc_id: str, store: Store) -> None:
        self.attempt = Attempt()
        self.sample: Row | None = None  # of the old rows with a vector
        self.saved = self.removed = 0
        self._doc_id, self._store = doc_id, store
        self._comparison, self._spool = Comparison(), Spool()
        self._vectors: dict[int, int] = {}  # by uuid, its place in the spool
        self._updates: list[int] = []  # the places of the changed rows

    async def load(self) -> None:
        await self._store.load(self._doc_id, self._take_old)

    def _take_old(self, row: Any) -> None:
        if not (isinstance(row, tuple | list) and len(row) == 2 and isinstance(row[0], Chunk)):
            checks.refuse("each row that the store loads", "a pair of a Chunk and its vector", row)
        chunk, given = row
        if chunk.doc_id != self._doc_id:  # it would be removed as an old row of this one
            checks.refuse("the doc_id of a loaded row", repr(self._doc_id), chunk.doc_id)
        self._comparison.take_old(chunk)
        if given is not None:
            vector = list(map(float, given))
            self._vectors[UUID(chunk.uuid).int] = self._spool.put(vector)
            self.sample = self.sample or (chunk, vector)

    async def read(self, chunks: AsyncIterator[Chunk], items: MemoryObjectSendStream[Item]) -> None:
        async for chunk in chunks:
            if not (change := self._comparison.change_for(chunk)):
                continue
            self.saved += 1
            source = change.uuid if change.action == "update" else change.vector_from
            vector = None if chunk.kind == "parent" else self._vector_of(source)
            if change.action == "update":
                self._updates.append(self._spool.put((chunk, vector)))
            else:
                self.attempt.unsaved += 1
                key, now = UUID(change.uuid).int, anyio.current_time()
                await items.send(Item(self.attempt, chunk, key, vector, now))

    def _vector_of(self, uuid: str | None) -> Vector | None:
        place = self._vectors.get(UUID(uuid).int) if uuid else None
        vector: Vector | None = None if place is None else self._spool.get(place)
        return vector

    async def commit(self, batch: int) -> None:
        """If this fails, old and new rows stand side by side until the next run."""
        updates: Iterator[Row] = map(self._spool.get, self._updates)
        while rows := list(islice(updates, batch)):
            async with self._store.lock:
                await self._store.save_while_locked(rows)
        self.removed = await self._store.remove(each.uuid for each in self._comparison.deletes())

    async def take_back(self) -> None:
        self.attempt.is_over = True
        await self._store.remove([str(UUID(int=key)) for key in self.attempt.added])

    def close(self) -> None:
        self._spool.close()
