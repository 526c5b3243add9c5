"""Chunking many documents, in one process or several, with the same results in the same order."""

from __future__ import annotations

import argparse
import os
import pickle
import signal
import tempfile
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from .. import Chunk, Chunker, DecodeError
from ._inputs import READ_ERRORS, STDIN, Document, explain, read_pieces
from ._terminal import progress_bar, report

Item = TypeVar("Item")

# A worker gets several small files at once, or the round trips would cost more than the work.
_BATCH_FILES, _BATCH_BYTES = 64, 1 << 20


class Failure(NamedTuple):
    message: str


class Work(NamedTuple, Generic[Item]):
    chunker: Chunker
    encoding: str | None
    metadata: dict[str, str]
    render: Callable[[Chunk], Item]

    def on(self, document: Document) -> Iterator[tuple[list[Item], int] | Failure]:
        """For each piece that is read, its rendered chunks and its length."""
        metadata = {"source": document.source, **self.metadata}
        engine = self.chunker.incremental(
            doc_id=document.doc_id, metadata=metadata, encoding=self.encoding
        )
        try:
            for piece in read_pieces(document, self.encoding):
                yield list(map(self.render, engine.push(piece))), len(piece)
            yield list(map(self.render, engine.finish())), 0
        except READ_ERRORS as error:
            if isinstance(error, DecodeError):
                yield list(map(self.render, error.chunks)), 0
            yield Failure(f"{document.source}: {explain(error)}")


class Run(Generic[Item]):
    """Iterates over lists of rendered chunks, and reports the documents that fail."""

    def __init__(
        self,
        arguments: argparse.Namespace,
        chunker: Chunker,
        documents: Sequence[Document],
        render: Callable[[Chunk], Item],
        shows_progress: bool = True,
    ) -> None:
        self._work = Work(chunker, arguments.encoding, dict(arguments.meta), render)
        self._documents = documents
        self._jobs = arguments.jobs
        self._shows_progress = shows_progress
        self.failures = self.chunks = self.bytes = 0

    def __iter__(self) -> Iterator[list[Item]]:
        documents = self._documents
        is_live = any(not (d.problem or os.path.isfile(d.path)) and _exists(d) for d in documents)
        if self._jobs > 1 and len(documents) > 1 and not is_live:
            events = _in_processes(self._work, documents, self._jobs)
        else:
            events = (event for document in documents for event in self._work.on(document))
        with progress_bar(self._shows_progress, unit="B", unit_scale=True) as bar:
            if bar is not None and not is_live:
                bar.reset(sum(map(_size, documents)))
            for event in events:
                if isinstance(event, Failure):
                    self.failures += 1
                    report(event.message)
                    continue
                items, length = event
                self.chunks += len(items)
                self.bytes += length
                if bar is not None:
                    bar.update(length)
                if items:
                    yield items


def _exists(document: Document) -> bool:
    return document.path == STDIN or os.path.exists(document.path)


def _size(document: Document) -> int:
    try:
        return os.path.getsize(document.path)
    except OSError:
        return 0


def _batches(documents: Sequence[Document], jobs: int) -> Iterator[list[Document]]:
    most = max(1, min(_BATCH_FILES, len(documents) // (4 * jobs)))
    batch: list[Document] = []
    size = 0
    for document in documents:
        batch.append(document)
        size += _size(document)
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _in_processes(work: Work[Any], documents: Sequence[Document], jobs: int) -> Iterator[Any]:
    """Results come back through files, so that no process holds all of a large document's."""
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    with tempfile.TemporaryDirectory(prefix="streamchunk-") as folder:
        pool = ProcessPoolExecutor(
            min(jobs, len(documents)), initializer=_start_worker, initargs=(work,)
        )
        pending: deque[Future[str]] = deque()
        try:
            for number, batch in enumerate(_batches(documents, jobs)):
                pending.append(pool.submit(_spool, batch, os.path.join(folder, str(number))))
                if len(pending) > 4 * jobs:
                    yield from _unspool(pending.popleft().result())
            while pending:
                yield from _unspool(pending.popleft().result())
        except BrokenProcessPool:
            raise OSError(
                "a worker process died, perhaps for lack of memory; try fewer --jobs"
            ) from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise
        finally:
            pool.shutdown(cancel_futures=True)


_worker_work: Work[Any]


def _start_worker(work: Work[Any]) -> None:
    global _worker_work
    _worker_work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _spool(batch: list[Document], path: str) -> str:
    with open(path, "wb") as file:
        for document in batch:
            for event in _worker_work.on(document):
                pickle.dump(event, file)
    return path


def _unspool(path: str) -> Iterator[Any]:
    with open(path, "rb") as file:
        while file.peek(1):
            yield pickle.load(file)
    os.unlink(path)
