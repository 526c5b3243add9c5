"""Bringing the rows in step with a folder's files, a whole document at a time.

The mirror finds the files that have left or changed. A `FileCutter`, here or in workers, turns each
changed file into records, and a `FileWriter` in this process stores them.
"""

from __future__ import annotations

import json
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from .._documents.failures import cause_of
from .._documents.folders import (
    InputFile,
    Listing,
    is_excluded,
    lacks_converter,
    path_of,
    require_documents,
    walk,
)
from .._documents.workers import each_result, jobs_for
from .._errors import DecodeError
from . import _rows
from ._cutter import OF_CUTTING, Event, FileCutter, FileState, short_hash, stamp_of
from ._database import Database
from ._records import Record
from ._rows import Reading
from ._writer import FileWriter

if TYPE_CHECKING:
    from .._stream.chunker import Chunker


class Counts(NamedTuple):
    """Of chunks, as `diff` tells them apart, and of the texts that were embedded."""

    added: int
    updated: int
    deleted: int
    embedded: int


class UnreadableWarning(UserWarning):
    """A file or folder keeps the rows that it had."""

    document: InputFile


def listed(folder: str, keywords: dict[str, Any], may_be_empty: bool = True) -> Listing:
    """Raises if the folder itself cannot be listed, which must not pass for a deletion."""
    listing = walk(
        folder,
        keywords["include"],
        keywords["exclude"],
        gitignore=keywords["gitignore"],
        stays_inside=True,
        lists_unreadable=True,  # so that they keep their rows
    )
    if listing.documents or not may_be_empty:
        ignored = ", outside what git ignores" if keywords["gitignore"] else ""
        remark = f"{ignored}, so an index of it stays as it is until you delete that"
        require_documents(folder, listing.documents, keywords["include"], remark)
    return listing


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
        if reading.stamp == stamp_of(os.stat(path)):
            return False
        return reading.digest != FileState.of(path).digest
    except OSError:
        return True


class Mirror:
    """One update. A file is cut again if it has changed, or if it was cut in another way."""

    def __init__(
        self,
        database: Database,
        settings: dict[str, Any],
        chunker: Callable[[], Chunker],
        jobs: int | None,
    ) -> None:
        self._database, self._jobs = database, jobs
        self._chunker = chunker  # not built while no file has changed
        self._keywords = keywords = settings["keywords"]
        cutting = [settings["release"], settings["chunker"], *map(keywords.get, OF_CUTTING)]
        self._way = short_hash(json.dumps(cutting, sort_keys=True))
        self._failed: list[InputFile] = []  # each with its error, until it is told
        self.counts: Counter[str] = Counter()
        self.has_read = False  # any file, now or before, in this way
        self.has_misread = False  # any, as its bytes are not in this encoding

    def run(self, documents: list[InputFile], shown: Callable[..., Iterable[InputFile]]) -> None:
        with self._database.reading() as reader:
            readings = _rows.readings(reader)
        # First, so that a run which gets no further has still taken out what must not be found.
        if leaving := unlisted(readings, documents, self._keywords["exclude"]):
            self._remove(leaving)
        include = self._keywords["include"]
        documents = [each for each in documents if not lacks_converter(each.doc_id, include)]
        stale = self._stale_among(documents, readings)
        self._tell_failures()
        if not stale:
            return
        cutter = FileCutter(self._chunker(), self._keywords)
        writer = FileWriter(self._database, cutter, self._way, self._fail)
        jobs = jobs_for(self._chunker(), self._jobs)
        with closing(each_result(cutter.events, stale, jobs)) as events:
            try:
                for document in shown(stale, "file"):
                    writer.take(document, _of_next_document(events))
                    self._tell_failures()
            finally:  # what is whole is kept, whatever ends the run
                writer.flush()
                self.counts += writer.counts
                self.has_read |= writer.has_written
        self._tell_failures()

    def _remove(self, doc_ids: Iterable[str]) -> None:
        with self._database.writing() as writer:
            for doc_id in doc_ids:
                if (found := _rows.find(writer, doc_id)) and found.is_file:
                    self.counts["delete"] += _rows.remove(writer, found.number)

    def _fail(self, document: InputFile, error: Exception) -> None:
        self.has_misread |= isinstance(error, DecodeError)
        self._failed.append(document._replace(error=error))

    def _tell_failures(self) -> None:
        while self._failed:
            document = self._failed.pop(0)
            assert document.error
            warning = UnreadableWarning(
                f"{document.source} was not read, and stays as it was in the index: "
                f"{cause_of(document.error)}"
            )
            warning.document = document
            warnings.warn(warning, stacklevel=5)

    def _stale_among(
        self, documents: list[InputFile], readings: dict[str, Reading]
    ) -> list[InputFile]:
        """Those that must be cut. A file that was only touched gets its new stamp."""
        stale: list[InputFile] = []
        touched: dict[str, Reading] = {}
        for document in documents:
            if document.error:
                self._fail(document, document.error)
                continue
            last = readings.get(document.doc_id)
            if last and last.way == self._way and (now := self._if_unchanged(document, last)):
                self.has_read = True
                if now != last:
                    touched[document.doc_id] = now
            else:
                stale.append(document)
        if touched:
            with self._database.writing() as writer:
                for doc_id, now in touched.items():
                    found = _rows.find(writer, doc_id)
                    # Another writer may have come between.
                    if found and _rows.reading_of(writer, found.number) == readings[doc_id]:
                        _rows.note_reading(writer, found.number, now)
        return stale

    def _if_unchanged(self, document: InputFile, last: Reading) -> Reading | None:
        try:
            if last.stamp == stamp_of(os.stat(document.path)):
                return last
            state = FileState.of(document.path)
        except OSError:
            return None
        return state.reading(self._way) if state.digest == last.digest else None


def _of_next_document(events: Iterator[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        if not isinstance(event, Record):
            return
