"""A store's methods, plain or async, called one at a time, since few clients may be shared."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import Any

import anyio

from .._chunk import Chunk
from .._errors import OptionError, describe
from ._calls import called, in_thread
from ._sources import is_async

Vector = list[float]
Row = tuple[Chunk, Vector | None]
_REMOVED_AT_ONCE = 500  # so that no query has more values than a database takes


class Store:
    def __init__(self, given: Any, prunes: bool) -> None:
        needed = ["load", "save", "remove"]
        for name in [*needed, "doc_ids"] if prunes else needed:
            if not callable(getattr(given, name, None)):
                raise OptionError(
                    f"the store needs a method `{name}`, and {describe(given)} has none"
                )
        self._given = given
        self.lock = anyio.Lock()

    async def load(self, doc_id: str, take: Callable[[Any], object]) -> None:
        """Hands the rows to `take` one by one, so that they need not all be in memory."""
        async with self.lock:
            await _each(await called(self._given.load, doc_id), take)

    async def doc_ids(self) -> set[str]:
        found: set[str] = set()
        async with self.lock:
            await _each(await called(self._given.doc_ids), found.add)
        return found

    async def save_while_locked(self, rows: list[Row]) -> None:
        await called(self._given.save, [chunk for chunk, _ in rows], [vector for _, vector in rows])

    async def remove(self, uuids: Iterable[str]) -> int:
        count, left = 0, iter(uuids)
        while some := list(islice(left, _REMOVED_AT_ONCE)):
            async with self.lock:
                await called(self._given.remove, some)
            count += len(some)
        return count

    async def sample(self) -> Row | None:
        """Any row with a vector, if the store can give one."""
        row: Row | None = await self._optional("sample")
        return row

    async def end_document(self, doc_id: str) -> None:
        await self._optional("_end_document", doc_id)

    async def end_run(self) -> None:
        await self._optional("_end_run")

    async def _optional(self, name: str, *given: object) -> Any:
        if not callable(method := getattr(self._given, name, None)):
            return None
        async with self.lock:
            return await called(method, *given)


async def _each(items: Any, take: Callable[[Any], object]) -> None:
    def take_all() -> None:
        try:
            for item in items:
                take(item)
        finally:
            if isinstance(items, Generator):  # in this thread, whose lock it may hold
                items.close()

    if is_async(items):
        async for item in items:
            take(item)
    elif items:
        await in_thread(take_all)  # it may be a cursor, which reads as it goes
