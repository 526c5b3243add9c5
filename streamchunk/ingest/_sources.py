"""What the documents are, and how each kind of content gives its chunks."""

from __future__ import annotations

import os
import threading
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping, Set
from contextlib import aclosing, asynccontextmanager
from typing import Any, NamedTuple

import anyio

from .._chunk import Chunk
from .._documents.folders import InputFile, lacks_converter, require_documents, walk
from .._documents.reading import file_chunks
from .._settings import checks
from .._stream.asynchronous import PieceSource
from .._stream.chunker import Chunker
from .._stream.sources import read_pieces
from ..convert._formats import INSTALL, ending_of
from ._calls import in_thread

_END = object()
_READS = ("__aiter__", "__iter__", "read")
_CLOSING = 1.0  # seconds to wait for a plain source that is blocked; it is closed when it returns


class Document(NamedTuple):
    doc_id: str
    content: Any
    metadata: Mapping[str, Any] | None = None

    @staticmethod
    def of(item: object) -> Document:
        if not (
            isinstance(item, tuple | list) and len(item) in (2, 3) and isinstance(item[0], str)
        ):
            checks.refuse("each document", "(doc_id, content) or (doc_id, content, metadata)", item)
        return Document(*item)


def in_folder(folder: str) -> tuple[list[Document], set[str]]:
    """Its documents, and the ids of those that lack their converter and must keep their rows."""
    files, _ = walk(folder, (), (), gitignore=True, lists_unreadable=True)
    unread = {each.doc_id for each in files if lacks_converter(each.doc_id, ())}
    readable = [each for each in files if each.doc_id not in unread]
    require_documents(folder, readable, ())
    return [Document(each.doc_id, each) for each in readable], unread


def describe_unread(folder: str, doc_ids: set[str]) -> str:
    endings = Counter(sorted(map(ending_of, doc_ids)))
    counts = ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common())
    return f"{folder}: skipped files that need a converter ({counts}); to convert, {INSTALL}"


class Source:
    """Any iterable as an async one, which closes it once. A plain one may block, so has threads."""

    def __init__(self, given: Any, items: Any = None) -> None:
        """`items` is what to iterate in its place, if it is plain."""
        self._given, self._is_closed = given, False
        self._lock = threading.Lock()  # a generator cannot be closed while it runs
        self._async = PieceSource(given) if is_async(given) else None
        self._items: Iterator[Any] = iter(() if self._async else given if items is None else items)

    def __aiter__(self) -> Source:
        return self

    async def __anext__(self) -> Any:
        if self._async:
            return await anext(self._async)
        is_at_hand = isinstance(self._given, list | tuple)
        item = self._next() if is_at_hand else await in_thread(self._next, abandon=True)
        if item is _END:
            raise StopAsyncIteration
        return item

    async def aclose(self) -> None:
        if self._is_closed:
            return
        self._is_closed = True
        if self._async:
            await self._async.aclose(even_if_ended=True)
        elif hasattr(self._given, "close"):
            with anyio.move_on_after(_CLOSING, shield=True):
                await in_thread(self._close, abandon=True)

    def _next(self) -> Any:
        with self._lock:
            return next(self._items, _END)

    def _close(self) -> None:
        with self._lock:
            self._given.close()


def is_async(source: object) -> bool:
    return hasattr(source, "__aiter__")


@asynccontextmanager
async def chunks_of(document: Document, chunker: Chunker) -> AsyncIterator[AsyncIterator[Chunk]]:
    """Nothing is read before a chunk is asked for, and the content is closed in any case."""
    doc_id, content, metadata = document
    if isinstance(content, os.PathLike | InputFile):
        async with aclosing(Source(_file_chunks(document, chunker))) as from_file:
            yield from_file
        return
    if isinstance(content, str | bytes | bytearray | memoryview):
        content = [content]
    elif isinstance(content, Mapping | Set) or not any(hasattr(content, each) for each in _READS):
        checks.refuse("content", "text, bytes, a Path or an iterable of pieces", content)
    async with (
        aclosing(Source(content, None if is_async(content) else read_pieces(content))) as pieces,
        aclosing(chunker.astream(pieces, doc_id=doc_id, metadata=metadata)) as chunks,
    ):
        yield chunks


def _file_chunks(document: Document, chunker: Chunker) -> Iterator[Chunk]:
    file = document.content
    if not isinstance(file, InputFile):
        file = InputFile(os.fspath(file), os.path.basename(file))
    if file.error:
        raise file.error
    keywords = file.keywords(None, document.metadata or {}) | {"doc_id": document.doc_id}
    yield from file_chunks(chunker, file, None, keywords)
