"""From a file to the records of its chunks. It opens no database, so that a worker can do it."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from .._chunk import Chunk
from .._documents.failures import SETUP_ERRORS, Failure
from .._documents.folders import InputFile
from .._documents.reading import file_chunks
from .._parse.outline import OutlineEntry
from ._records import HASH_LENGTH, Packer, Record, packed_outline
from ._rows import Reading

if TYPE_CHECKING:
    from .._stream.chunker import Chunker

OF_CUTTING = ("title_from", "metadata", "encoding")  # the keywords that change a file's chunks
_CLOCK = 2_000_000_000  # ns: the coarsest resolution of a file system's times
_SHORT_HASH = 8  # bytes, where a value is only ever compared with its own last one


class FileState(NamedTuple):
    stamp: bytes
    digest: bytes
    is_recent: bool  # another edit within the same tick would leave the same stamp

    @staticmethod
    def of(path: str) -> FileState:
        with open(path, "rb") as file:
            now, status = time.time_ns(), os.fstat(file.fileno())
            digest = hashlib.file_digest(file, "sha256").digest()[:HASH_LENGTH]
        return FileState(stamp_of(status), digest, abs(now - status.st_mtime_ns) <= _CLOCK)

    def reading(self, way: bytes) -> Reading:
        """A recent file gets no stamp, so that its digest must tell whether it has changed."""
        return Reading(way, None if self.is_recent else self.stamp, self.digest)


class Ending(NamedTuple):
    state: FileState  # from before the file was read
    outline: bytes | None
    distinct: int  # chunks, as `diff` tells them apart


Event = Record | Ending | Failure


def stamp_of(status: os.stat_result) -> bytes:
    return short_hash(f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")


def short_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_SHORT_HASH]


class _NameTitle:
    """Tells a title that a file has from its name from an equal one that it gives itself."""

    def __init__(self, title: str | None, outline: list[OutlineEntry]) -> None:
        self._title, self._outline = title, outline  # which grows ahead of the chunks
        self._read = 0  # entries, none of which was such a heading

    def heads(self, chunk: Chunk) -> bool:
        if chunk.headings[:1] != (self._title,) or chunk.metadata.get("title") == self._title:
            return False
        while self._read < len(self._outline) and self._outline[self._read].start <= chunk.start:
            if self._outline[self._read][:2] == (1, self._title):
                return False
            self._read += 1
        return True


class FileCutter:
    def __init__(self, chunker: Chunker, keywords: dict[str, Any]) -> None:
        # Links that a search will not show are stored anyway, for a reader of the document.
        is_clean = getattr(chunker, "markup", None) == "clean"
        self._hides_links = is_clean and not vars(chunker)["links"]
        self._chunker = chunker._with(links=True) if self._hides_links else chunker
        self._title_from, self._metadata, self._encoding = (keywords[name] for name in OF_CUTTING)

    def events(self, document: InputFile) -> Iterator[Event]:
        """Its records, and then an `Ending` or a `Failure`."""
        try:
            yield from self._cut(document)
        except SETUP_ERRORS:
            raise
        except Exception as error:
            yield Failure(document.source, error)

    def _cut(self, document: InputFile) -> Iterator[Event]:
        state = FileState.of(document.path)
        packer = Packer(self._hides_links)
        keywords = document.keywords(
            self._title_from, {"source": document.doc_id, **self._metadata}
        )
        outline: list[OutlineEntry] = []
        seen, name_title = set(), _NameTitle(keywords["title"], outline)
        for chunk in file_chunks(self._chunker, document, self._encoding, keywords, outline):
            seen.add(hash((chunk.kind, chunk.text)))
            yield packer.pack(chunk, name_title.heads(chunk))
        yield Ending(state, packed_outline(outline), len(seen))
