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
from .._documents.bundles import Bundle
from .._documents.failures import SETUP_ERRORS
from .._documents.folders import STDIN, InputFile
from .._documents.reading import chunker_for, converted_pieces
from .._settings.checks import line_pattern
from .._text.decoder import Decoder, check_encoding
from ..convert._formats import format_of
from ._doubts import Doubt, Warner, Watch
from ._inputs import explain, read_pieces
from ._repairs import Dropped, Repairs, Trial
from ._signals import leave_to_parent, orderly_exit
from ._terminal import progress_bar, report

Item = TypeVar("Item")

# A worker gets several small files at once, or the round trips would cost more than the work.
_BATCH_FILES, _BATCH_BYTES = 64, 1 << 20
_MOST_WORKERS_ON_WINDOWS = 61  # ProcessPoolExecutor refuses more
_NO_START = "no start of a document was found, so it is one document"


class Read(NamedTuple):
    """What came of one piece."""

    items: list[Any]  # its rendered chunks
    length: int


class Failed(NamedTuple):
    message: str
    is_file: bool = True  # and not one document of a bundle


class Bundled(NamedTuple):
    documents: int
    skipped: int


Event = Read | Failed | Bundled | Doubt | Dropped


class Work:
    """What is done with each document. A worker gets a copy, and sends its events back."""

    def __init__(
        self,
        arguments: argparse.Namespace,
        chunker: Chunker,
        render: Callable[[Chunk], object],
        tries_repair: bool,
    ) -> None:
        self._chunker, self._render, self._tries_repair = chunker, render, tries_repair
        self._encoding = check_encoding(arguments.encoding)
        self._title_from, self._metadata = arguments.title_from, dict(arguments.meta)
        self.bundle: Callable[[InputFile], Bundle] | None = None
        if (given := arguments.bundle_separator) is not None or arguments.bundle:
            separator = None if given is None else line_pattern("--bundle-separator", given)
            # The ids are shared, so that two bundles give none twice.
            self.bundle = partial(
                Bundle,
                chunker,
                separator,
                self._metadata,
                self._encoding,
                ids={},
                title_from=self._title_from,
                include=arguments.include,
                exclude=arguments.exclude,
            )

    def on(self, document: InputFile) -> Iterator[Event]:
        is_converted = format_of(document.path) and not document.error
        bundle = self.bundle(document) if self.bundle and not is_converted else None
        try:
            yield from self._convert(document) if is_converted else self._read(document, bundle)
        except SETUP_ERRORS:
            raise
        except Exception as error:
            yield Failed(f"{document.source}: {explain(error)}")
        else:
            if bundle and not bundle.starts:
                yield Doubt(document.source, _NO_START)
        if bundle:
            yield Bundled(bundle.starts - bundle.skipped, bundle.skipped)
            for doc_id, cause in bundle.failures:
                yield Failed(f"{doc_id} in {document.source}: {explain(cause)}", is_file=False)

    def _convert(self, document: InputFile) -> Iterator[Event]:
        chunker = chunker_for(self._chunker, document.path)
        stream = chunker.incremental(**document.keywords(self._title_from, self._metadata))
        is_repaired = self._tries_repair and getattr(chunker, "repair", None)
        trial = Trial(document.source, chunker) if is_repaired else None
        problems: list[str] = []
        for text in chain(converted_pieces(document, self._encoding, problems.append), [""]):
            chunks = stream.push(text) if text else stream.finish()
            yield Read(list(map(self._render, chunks)), 0 if text else _size(document))
            if trial:
                yield trial.read(text, not text)._replace(is_done=True)
        yield from (Doubt(document.source, problem) for problem in problems)

    def _read(self, document: InputFile, bundle: Bundle | None) -> Iterator[Event]:
        keywords = document.keywords(self._title_from, self._metadata)
        stream = bundle or self._chunker.incremental(encoding=self._encoding, **keywords)
        decoder, watch = Decoder(self._encoding), Watch(document, [self._chunker])
        trial = Trial(document.source, self._chunker) if self._tries_repair else None
        for piece in chain(read_pieces(document, self._encoding), [b""]):
            final = not piece
            items: list[object] = []
            try:
                items.extend(map(self._render, stream.finish() if final else stream.push(piece)))
            except DecodeError as error:
                yield Read([*items, *map(self._render, error.chunks)], 0)
                raise
            yield Read(items, len(piece))
            if not bundle:
                text, _ = decoder.decode(piece, final)
                yield from watch.read(text, final)
                if trial:
                    yield trial.read(text, final)


class Run(Generic[Item]):
    """Iterates over lists of rendered chunks, and reports the documents that fail or raise doubts.

    Close the iterator, to end the workers and remove their files.
    """

    def __init__(
        self,
        arguments: argparse.Namespace,
        chunker: Chunker,
        documents: Sequence[InputFile],
        render: Callable[[Chunk], Item],
        shows_progress: bool = True,
        repairs: Repairs | None = None,
    ) -> None:
        self._work = Work(arguments, chunker, render, bool(repairs))
        self._repairs = repairs
        self._documents = documents
        self._jobs = 1 if self._work.bundle else arguments.jobs
        self._shows_progress = shows_progress
        self.failures: list[str] = []  # a message for each document
        self.failed_files = self.chunks = self.bytes = 0
        self.bundled = self.skipped = 0  # documents

    def __iter__(self) -> Generator[list[Item], None, None]:
        documents = self._documents
        is_live = any(map(_is_live, documents))
        if self._jobs > 1 and len(documents) > 1 and not is_live:
            events = _in_processes(self._work, documents, self._jobs)
        else:
            events = (event for document in documents for event in self._work.on(document))
        warner = Warner()
        with closing(events), progress_bar(self._shows_progress, unit="B", unit_scale=True) as bar:
            if bar is not None and not is_live:
                bar.reset(sum(map(_size, documents)))
            for event in events:
                match event:
                    case Read(items, length):
                        self.chunks += len(items)
                        self.bytes += length
                        if bar is not None:
                            bar.update(length)
                        if items:
                            yield items
                    case Failed(message, is_file):
                        self.failures.append(message)
                        if is_file:
                            self.failed_files += 1
                        report(message)
                    case Bundled(bundled, skipped):
                        self.bundled += bundled
                        self.skipped += skipped
                    case Doubt():
                        warner.warn(event)
                    case Dropped() if self._repairs:
                        self._repairs.add(event)
        warner.finish()


def _is_live(document: InputFile) -> bool:
    """A pipe or a device, which has no size and which no worker could open."""
    path = document.path
    return not (document.error or os.path.isfile(path)) and (path == STDIN or os.path.exists(path))


def _size(document: InputFile) -> int:
    try:
        return os.path.getsize(document.path)
    except OSError:
        return 0


def _batches(documents: Sequence[InputFile], jobs: int) -> Iterator[list[InputFile]]:
    most = max(1, min(_BATCH_FILES, len(documents) // (4 * jobs)))
    batch: list[InputFile] = []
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
    work: Work, documents: Sequence[InputFile], jobs: int
) -> Generator[Event, None, None]:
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


_worker_work: Work


def _start_worker(work: Work, folder: str) -> None:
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


def _spool(batch: list[InputFile], path: str) -> str:
    with open(path, "wb") as file:
        for document in batch:
            for event in _worker_work.on(document):
                pickle.dump(event, file)
    return path


def _unspool(path: str) -> Iterator[Event]:
    with open(path, "rb") as file:
        while file.peek(1):
            yield pickle.load(file)
    os.unlink(path)
