"""Chunking many documents, in one process or several, with the same results in the same order."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from .. import Chunk, Chunker, DecodeError
from .._documents.bundles import Bundle
from .._documents.failures import SETUP_ERRORS
from .._documents.folders import InputFile
from .._documents.reading import chunker_for, converted_pieces
from .._documents.workers import each_result, is_live, jobs_for, size_of
from .._settings.checks import line_pattern
from .._text.decoder import Decoder, check_encoding
from ..convert._formats import format_of
from ._doubts import Doubt, Warner, Watch
from ._inputs import explain, read_pieces
from ._repairs import Dropped, Repairs, Trial
from ._terminal import progress_bar, report

Item = TypeVar("Item")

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
            yield Read(list(map(self._render, chunks)), 0 if text else size_of(document))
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

    Close the iterator, to end the workers.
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
        self._jobs = 1 if self._work.bundle else jobs_for(chunker, arguments.jobs)
        self._shows_progress = shows_progress
        self.failures: list[str] = []  # a message for each document
        self.failed_files = self.chunks = self.bytes = 0
        self.bundled = self.skipped = 0  # documents

    def __iter__(self) -> Generator[list[Item], None, None]:
        documents = self._documents
        events = each_result(self._work.on, documents, self._jobs)
        warner = Warner()
        with closing(events), progress_bar(self._shows_progress, unit="B", unit_scale=True) as bar:
            if bar is not None and not any(map(is_live, documents)):
                bar.reset(sum(map(size_of, documents)))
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
