"""One run: takes documents as there is room, and tells how each ended.

A document streams in one of `concurrency` places. It gives that up once it is read, and waits for
its last batch outside, so that small documents fill batches too.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing, closing
from functools import partial
from typing import Any, NamedTuple

import anyio
from anyio.abc import TaskGroup
from anyio.streams.memory import MemoryObjectSendStream

from .._documents.failures import SETUP_ERRORS
from .._errors import ConversionWarning
from .._settings import checks
from .._stream.chunker import Chunker
from ._batches import Batches, Item
from ._calls import called, in_thread, stray_cancel_as_error, to_its_end
from ._document import Replacement
from ._embedding import Embedding, OtherModelError
from ._report import Report
from ._sources import Document, Source, chunks_of, describe_unread, in_folder, is_async
from ._stores import Store

_END_THE_RUN = (OtherModelError, *SETUP_ERRORS)


class Limits(NamedTuple):
    concurrency: int
    batch: int
    linger: float
    calls: int


class Run:
    def __init__(
        self,
        store: Store,
        embedding: Embedding | None,
        chunker: Chunker,
        limits: Limits,
        on_done: Callable[[str, Exception | None], object] | None,
    ) -> None:
        self._store, self._embedding, self._chunker = store, embedding, chunker
        self._limits, self._on_done = limits, on_done
        self._report = Report()
        self._streaming = anyio.Semaphore(limits.concurrency)
        # Also those that wait: as many as could each have one chunk in a batch.
        self._open = anyio.Semaphore(limits.concurrency + (2 * limits.calls + 2) * limits.batch)
        self._last_of: dict[str, anyio.Event] = {}  # by doc_id, the end of the last one taken

    async def over(self, documents: Any, prunes: bool) -> Report:
        seen: set[str] = set()
        if isinstance(documents, str | os.PathLike):
            folder = os.fspath(documents)
            documents, unread = await in_thread(in_folder, folder)
            if unread:
                warnings.warn(describe_unread(folder, unread), ConversionWarning, stacklevel=3)
            seen.update(unread)  # so their rows are not pruned
        elif isinstance(documents, dict) or not (
            is_async(documents) or hasattr(documents, "__iter__")
        ):
            checks.refuse("documents", "a folder, or an iterable of (doc_id, content)", documents)
        if self._embedding:
            await self._embedding.compare(await self._store.sample())
        try:
            async with aclosing(Source(documents)) as source:
                await self._take_all(source, seen if prunes else None)
            if prunes and not self._report.failed:
                await self._prune(seen)
        finally:
            await to_its_end(self._store.end_run)
        return self._report

    async def _take_all(self, source: Source, seen: set[str] | None) -> None:
        limits, failure = self._limits, None
        send, receive = anyio.create_memory_object_stream[Item](limits.batch)
        batches = Batches(self._store, self._embedding, self._report)
        try:
            async with anyio.create_task_group() as group:
                group.start_soon(batches.run, receive, limits.batch, limits.linger, limits.calls)
                with send:
                    try:
                        while document := await self._next(source):
                            self._start(group, document, send.clone())
                            if seen is not None:
                                seen.add(document.doc_id)
                    except Exception as error:  # the documents that it gave are finished first
                        failure = error
        except ExceptionGroup as errors:
            failure = errors.exceptions[0]
        finally:
            receive.close()
        if failure:
            raise failure

    async def _next(self, source: Source) -> Document | None:
        await self._open.acquire()
        await self._streaming.acquire()
        async for item in source:
            return Document.of(item)
        return None

    def _start(
        self, group: TaskGroup, document: Document, items: MemoryObjectSendStream[Item]
    ) -> None:
        doc_id = document.doc_id
        earlier, ended = self._last_of.get(doc_id), anyio.Event()
        self._last_of[doc_id] = ended

        async def in_turn() -> None:
            error = await self._replace(document, items, earlier)
            if error:
                self._report.failed[doc_id] = error
            if self._on_done:
                with stray_cancel_as_error():
                    await called(self._on_done, doc_id, error)
                if not error:  # a second try has mended what `on_done` was told of
                    self._report.failed.pop(doc_id, None)
            if self._last_of[doc_id] is ended:
                del self._last_of[doc_id]
            ended.set()
            self._open.release()

        group.start_soon(in_turn)

    async def _replace(
        self, document: Document, items: MemoryObjectSendStream[Item], earlier: anyio.Event | None
    ) -> Exception | None:
        """Read the document and save its new chunks, then settle its rows. Gives its error."""
        replacement = Replacement(document.doc_id, self._store)
        attempt = replacement.attempt
        is_whole = False  # and it stays so if the run is cancelled, which is no error of this one
        try:
            # A batch that fails cancels this scope, having set the attempt's error.
            with attempt.scope, stray_cancel_as_error():
                await self._read(document, replacement, items, earlier)
                await attempt.all_saved()
                is_whole = not attempt.error
        except _END_THE_RUN:
            raise
        except Exception as error:
            attempt.fail(error)
        finally:
            await self._settle(document.doc_id, replacement, is_whole)
        if not attempt.error:
            self._report.documents += 1
            self._report.saved += replacement.saved
            self._report.removed += replacement.removed
        return attempt.error

    async def _settle(self, doc_id: str, replacement: Replacement, is_whole: bool) -> None:
        """Leave the store with one version of the document, even while the run is cancelled."""
        replacement.attempt.is_over = True  # so none of its chunks that still wait is saved
        try:
            await to_its_end(partial(self._keep_one_version, doc_id, replacement, is_whole))
        except Exception as error:
            replacement.attempt.fail(error)

    async def _keep_one_version(
        self, doc_id: str, replacement: Replacement, is_whole: bool
    ) -> None:
        with closing(replacement), stray_cancel_as_error():
            if is_whole:
                await replacement.commit(self._limits.batch)
            else:
                await replacement.take_back()
        await self._store.end_document(doc_id)

    async def _read(
        self,
        document: Document,
        replacement: Replacement,
        items: MemoryObjectSendStream[Item],
        earlier: anyio.Event | None,
    ) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._streaming.release)
            stack.enter_context(items)
            chunks = await stack.enter_async_context(chunks_of(document, self._chunker))
            if earlier:
                await earlier.wait()
            await replacement.load()
            if self._embedding:
                await self._embedding.compare(replacement.sample)
            await replacement.read(chunks, items)

    async def _prune(self, seen: set[str]) -> None:
        for doc_id in sorted(await self._store.doc_ids() - seen):
            with closing(Replacement(doc_id, self._store)) as emptied:
                await emptied.load()
                await emptied.commit(self._limits.batch)
                await self._store.end_document(doc_id)
            self._report.removed += emptied.removed
