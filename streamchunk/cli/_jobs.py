"""Chunking many documents, in one process or several, with the same results in the same order."""

from __future__ import annotations

import argparse
import os
import pickle
import shutil
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from .. import Chunk, Chunker, DecodeError
from .._bundles import Bundle
from .._folders import STDIN, Document
from .._settings.checks import line_pattern
from ._advice import Advice
from ._doubts import Doubt, Warner, Watch
from ._inputs import READ_ERRORS, explain, read_pieces
from ._repairs import Dropped, Repairs, Trial
from ._signals import leave_to_parent, orderly_exit
from ._terminal import progress_bar, report

Item = TypeVar("Item")

# A worker gets several small files at once, or the round trips would cost more than the work.
_BATCH_FILES, _BATCH_BYTES = 64, 1 << 20
_MOST_WORKERS_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more


class Failure(NamedTuple):
    message: str


class Bundled(NamedTuple):
    starts: int
    skipped: int


class Work(NamedTuple, Generic[Item]):
    chunker: Chunker
    encoding: str | None
    metadata: dict[str, str]
    title_from: str | None
    render: Callable[[Chunk], Item]
    tries_repair: bool
    bundle: Callable[[Document], Bundle] | None

    def on(
        self, document: Document
    ) -> Iterator[tuple[list[Item], int] | Failure | Doubt | Dropped | Advice | Bundled]:
        """For each piece that is read, its rendered chunks and its length."""
        if self.bundle:
            yield from self._on_bundle(document, self.bundle(document))
            return
        keywords = document.keywords(self.title_from, self.metadata)
        engine = self.chunker.incremental(encoding=self.encoding, **keywords)
        watch = Watch(document, [self.chunker], self.encoding)
        trial = Trial(document.source, self.chunker, self.encoding) if self.tries_repair else None
        try:
            for piece in read_pieces(document, self.encoding):
                yield list(map(self.render, engine.push(piece))), len(piece)
                watch.read_bytes(piece)
                if trial:
                    yield trial.read(piece)
            yield list(map(self.render, engine.finish())), 0
            watch.read_bytes(b"", final=True)
            yield from watch.doubts()
            if trial:
                yield trial.read(b"", final=True)
                yield from trial.advise_bundle()
        except READ_ERRORS as error:
            if isinstance(error, DecodeError):
                yield list(map(self.render, error.chunks)), 0
            yield Failure(f"{document.source}: {explain(error)}")

    def _on_bundle(
        self, document: Document, bundle: Bundle
    ) -> Iterator[tuple[list[Item], int] | Failure | Doubt | Bundled]:
        items: list[Item] = []
        try:
            for piece in chain(read_pieces(document, self.encoding), [None]):
                items.extend(map(self.render, bundle.push(piece or b"", piece is None)))
                yield items, len(piece or b"")
                items = []
        except READ_ERRORS as error:
            yield items, 0
            yield Failure(f"{document.source}: {explain(error)}")
            return
        yield Bundled(bundle.starts, bundle.skipped)
        if not bundle.starts:
            yield Doubt(document.source, "no start of a document was found, so it is one document")


class Run(Generic[Item]):
    """Iterates over lists of rendered chunks, and reports the documents that fail or raise doubts.

    Close the iterator, to end the workers and remove their files.
    """

    def __init__(
        self,
        arguments: argparse.Namespace,
        chunker: Chunker,
        documents: Sequence[Document],
        render: Callable[[Chunk], Item],
        shows_progress: bool = True,
        repairs: Repairs | None = None,
    ) -> None:
        metadata, bundle = dict(arguments.meta), None
        if arguments.bundle or arguments.bundle_separator is not None:
            given = arguments.bundle_separator
            separator = None if given is None else line_pattern("--bundle-separator", given)
            # The ids are shared, so that two bundles give none twice.
            bundle = partial(
                Bundle, chunker, separator, metadata, arguments.encoding,
                title_from=arguments.title_from, ids={},
                include=arguments.include, exclude=arguments.exclude,
            )  # fmt: skip
        self._work = Work(
            chunker,
            arguments.encoding,
            metadata,
            arguments.title_from,
            render,
            bool(repairs),
            bundle,
        )
        self.advice: list[Advice] = []
        self.bundled = self.skipped = 0  # documents
        self._repairs = repairs
        self._documents = documents
        self._jobs = 1 if bundle else arguments.jobs
        self._shows_progress = shows_progress
        self.failures = self.chunks = self.bytes = 0

    def __iter__(self) -> Generator[list[Item], None, None]:
        documents = self._documents
        is_live = any(not (d.error or os.path.isfile(d.path)) and _exists(d) for d in documents)
        if self._jobs > 1 and len(documents) > 1 and not is_live:
            events = _in_processes(self._work, documents, self._jobs)
        else:
            events = (event for document in documents for event in self._work.on(document))
        warner = Warner()
        with closing(events), progress_bar(self._shows_progress, unit="B", unit_scale=True) as bar:
            if bar is not None and not is_live:
                bar.reset(sum(map(_size, documents)))
            for event in events:
                if isinstance(event, Failure):
                    self.failures += 1
                    report(event.message)
                    continue
                if isinstance(event, Doubt):
                    warner.warn(event)
                    continue
                if isinstance(event, Dropped):
                    assert self._repairs
                    self._repairs.add(event)
                    continue
                if isinstance(event, Advice):
                    self.advice = self.advice or [event]
                    continue
                if isinstance(event, Bundled):
                    self.bundled += event.starts - event.skipped
                    self.skipped += event.skipped
                    continue
                items, length = event
                self.chunks += len(items)
                self.bytes += length
                if bar is not None:
                    bar.update(length)
                if items:
                    yield items
        warner.finish()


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


def _in_processes(
    work: Work[Any], documents: Sequence[Document], jobs: int
) -> Generator[Any, None, None]:
    """Results come back through files, so that no process holds all of a large document's."""
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    jobs = min(jobs, len(documents), _MOST_WORKERS_ON_WINDOWS if sys.platform == "win32" else jobs)
    # A fork server, the default from Python 3.14, needs a socket that a long TMPDIR cannot hold.
    method = multiprocessing.get_start_method()
    context = multiprocessing.get_context("spawn" if method == "forkserver" else method)
    with orderly_exit() as check, tempfile.TemporaryDirectory(prefix="streamchunk-") as folder:
        pool = ProcessPoolExecutor(
            jobs, mp_context=context, initializer=_start_worker, initargs=(work, folder)
        )
        pending: deque[Future[str]] = deque()
        try:
            for number, batch in enumerate(_batches(documents, jobs)):
                pending.append(pool.submit(_spool, batch, os.path.join(folder, str(number))))
                check()  # the hooks that run around a fork swallow exceptions
                if len(pending) > 4 * jobs:
                    yield from _unspool(pending.popleft().result())
            while pending:
                yield from _unspool(pending.popleft().result())
        except BrokenProcessPool:
            raise OSError(
                "a worker process died, perhaps for lack of memory; try fewer --jobs"
            ) from None
        except BaseException as error:
            for worker in multiprocessing.active_children():
                worker.kill()
            if isinstance(error, OSError) and not error.filename:
                raise OSError(f"--jobs failed, with its files in {folder}: {error}") from None
            raise
        finally:
            pool.shutdown(cancel_futures=True)


_worker_work: Work[Any]


def _start_worker(work: Work[Any], folder: str) -> None:
    global _worker_work
    _worker_work = work
    leave_to_parent()
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()


def _end_with_parent(folder: str) -> None:
    """A parent that is killed can neither end its workers nor remove their files."""
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    for _ in range(3):  # a worker may start one more file while the others are being removed
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)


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
