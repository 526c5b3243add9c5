"""Bringing the rows in step with a folder's files, a whole document at a time."""

from __future__ import annotations

import hashlib
import json
import os
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from .._chunk import Chunk
from .._documents.failures import SETUP_ERRORS, cause_of
from .._documents.folders import (
    InputFile,
    Listing,
    is_excluded,
    lacks_converter,
    path_of,
    walk,
    what_is_read,
)
from .._documents.reading import file_chunks
from .._errors import DecodeError, OptionError
from .._parse.outline import OutlineEntry
from . import _records, _rows
from ._database import Database
from ._records import HASH_LENGTH, Packer
from ._rows import Reading

if TYPE_CHECKING:
    from .._stream.chunker import Chunker

_OF_CUTTING = ("title_from", "metadata", "encoding")  # the keywords that change a file's chunks
_CLOCK = 2_000_000_000  # ns: the coarsest resolution of a file system's times
_SHORT_HASH = 8  # bytes, where a value is only ever compared with its own last one
_TRIES = 3  # to read a file that keeps changing


class Counts(NamedTuple):
    """Of chunks, as `diff` tells them apart, and of the texts that were embedded."""

    added: int
    updated: int
    deleted: int
    embedded: int


class UnreadableWarning(UserWarning):
    """A file or folder keeps the rows that it had."""

    document: InputFile


class _Changed(Exception):
    """While it was read."""


class _Unusable(Exception):
    """Carries a document's own error through the transaction, apart from those of the index."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def listed(folder: str, keywords: dict[str, Any]) -> Listing:
    """Raises if the folder itself cannot be listed, which must not pass for a deletion."""
    listing = walk(
        folder,
        keywords["include"],
        keywords["exclude"],
        gitignore=keywords["gitignore"],
        stays_inside=True,
        lists_unreadable=True,  # so that they keep their rows
    )
    for first in listing.documents[:1]:
        if first.path == folder and first.error:
            raise first.error
    return listing


def nothing_matches(folder: str, keywords: dict[str, Any]) -> OptionError:
    ignored = ", outside what git ignores" if keywords["gitignore"] else ""
    return OptionError(
        f"no files in {folder} match {what_is_read(keywords['include'])}{ignored}, "
        "so an index of it stays as it is until you delete that"
    )


def unlisted(doc_ids: Iterable[str], documents: list[InputFile], exclude: list[str]) -> set[str]:
    """Those that are gone, excluded or ignored. In a folder that is shut, only globs can tell."""
    shut = tuple(each.doc_id for each in documents if each.error)
    missing = set(doc_ids) - {each.doc_id for each in documents}
    return {
        doc_id for doc_id in missing if not doc_id.startswith(shut) or is_excluded(doc_id, exclude)
    }


def is_gone(folder: str, doc_id: str) -> bool:
    try:
        os.lstat(path_of(folder, doc_id))
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def has_changed(reading: Reading, folder: str, doc_id: str) -> bool:
    """Whether a file differs from the one that its rows were cut from, or cannot be compared."""
    path = path_of(folder, doc_id)
    try:
        if not os.path.isfile(path):  # a named pipe would block
            return True
        if reading.stamp == _stamp(os.stat(path)):
            return False
        with open(path, "rb") as file:
            return reading.digest != _digest(file)
    except OSError:
        return True


def _stamp(status: os.stat_result) -> bytes:
    return _short_hash(
        f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    )


def _digest(file: BinaryIO) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()[:HASH_LENGTH]  # type: ignore[arg-type]


def _short_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:_SHORT_HASH]


class Mirror:
    """One update. A file is cut again if it has changed, or if it was cut in another way."""

    def __init__(
        self, database: Database, settings: dict[str, Any], chunker: Callable[[], Chunker]
    ) -> None:
        self._database = database
        self._chunker = chunker  # not built while no file has changed
        self._keywords = keywords = settings["keywords"]
        cutting = [settings["release"], settings["chunker"], *map(keywords.get, _OF_CUTTING)]
        self._way = _short_hash(json.dumps(cutting, sort_keys=True))
        self.counts: Counter[str] = Counter()
        self.has_read = False  # any file, now or before, in this way
        self.has_misread = False  # any, as its bytes are not in this encoding

    def run(self, documents: list[InputFile], shown: Callable[..., Iterable[InputFile]]) -> None:
        with self._database.reading() as reader:
            readings = _rows.readings(reader)
        # First, so that a run which gets no further has still taken out what must not be found.
        if leaving := unlisted(readings, documents, self._keywords["exclude"]):
            with self._database.writing() as writer:
                for doc_id in leaving:
                    if (found := _rows.find(writer, doc_id)) and found.is_file:
                        self.counts["delete"] += _rows.remove(writer, found.number)
        include = self._keywords["include"]
        documents = [each for each in documents if not lacks_converter(each.doc_id, include)]
        stale = [each for each in documents if not self._is_fresh(each, readings.get(each.doc_id))]
        self.has_read = len(stale) < len(documents)
        for document in shown(stale, "file") if stale else ():
            if error := document.error or self._take(document):
                warning = UnreadableWarning(
                    f"{document.source} was not read, and stays as it was in the index: "
                    f"{cause_of(error)}"
                )
                warning.document = document._replace(error=error)
                warnings.warn(warning, stacklevel=4)

    def _is_fresh(self, document: InputFile, reading: Reading | None) -> bool:
        if document.error or not reading or reading.way != self._way:
            return False
        try:
            return reading.stamp == _stamp(os.stat(document.path))
        except OSError:
            return False

    def _take(self, document: InputFile) -> Exception | None:
        """Returns what is wrong with the file, and raises what is wrong with anything else."""
        for _ in range(_TRIES):
            try:
                with self._database.writing() as writer:
                    counts = self._read(writer, document)
            except _Changed:
                continue
            except _Unusable as failure:
                self.has_misread |= isinstance(failure.error, DecodeError)
                return failure.error
            except OSError as error:
                if error.filename not in (None, document.path):
                    raise
                return error
            self.counts += counts
            self.has_read = True
            return None
        return OptionError("it keeps changing")

    def _read(self, writer: Connection, document: InputFile) -> Counter[str]:
        found = _rows.find(writer, document.doc_id)
        if found and not found.is_file:
            raise _Unusable(
                OptionError("a streamed document has its name; delete or rename either")
            )
        number = found.number if found else _rows.add(writer, document.doc_id, True)
        last = _rows.reading_of(writer, number)
        counts: Counter[str] = Counter()
        with open(document.path, "rb") as file:
            now, status = time.time_ns(), os.fstat(file.fileno())
            digest = _digest(file)
            if (last.way, last.digest) != (self._way, digest):
                new = self._written(writer, number, document)
                if found:
                    from ..sync import diff

                    counts.update(each.action for each in diff(_rows.chunks(writer, number), new))
                else:
                    counts["add"] = len({hash((chunk.kind, chunk.text)) for chunk in new})
            if _stamp(os.stat(document.path)) != _stamp(status):
                raise _Changed
        # Another edit within the same tick would leave the same stamp, so the digest must tell.
        stamp = _stamp(status) if abs(now - status.st_mtime_ns) > _CLOCK else None
        _rows.note_reading(writer, number, Reading(self._way, stamp, digest))
        return counts

    def _written(self, writer: Connection, number: int, document: InputFile) -> Iterator[Chunk]:
        """Gives each chunk as a search would. Its links are stored anyway, for a reader."""
        chunker = self._chunker()
        hides_links = getattr(chunker, "markup", None) == "clean" and not vars(chunker)["links"]
        if hides_links:
            chunker = chunker._with(links=True)
        packer, count = Packer(document.doc_id, hides_links), 0
        outline: list[OutlineEntry] = []
        for chunk in self._chunks(chunker, document, outline):
            _rows.put(writer, _rows.key_of(number, chunk.index), packer.pack(chunk))
            count += 1
            yield Chunk(**vars(chunk) | {"links": ()}) if hides_links else chunk
        _rows.cut_off(writer, number, count)
        _rows.put_outline(writer, number, _records.packed_outline(outline))

    def _chunks(
        self, chunker: Chunker, document: InputFile, outline: list[OutlineEntry]
    ) -> Iterator[Chunk]:
        title_from, metadata, encoding = (self._keywords[name] for name in _OF_CUTTING)
        keywords = document.keywords(title_from, {"source": document.doc_id, **metadata})
        try:
            yield from file_chunks(chunker, document, encoding, keywords, outline)
        except SETUP_ERRORS:
            raise
        except Exception as error:
            raise _Unusable(error) from error
