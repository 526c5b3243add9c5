"""Bringing the rows in step with a folder's files, a whole document at a time.

A `Cutter`, here or in workers, turns each file into records, and only this process writes. Short
documents are gathered and share a transaction. A long one streams into a transaction of its own.
When its rows are written, a file must still be as it was before it was read.
"""

from __future__ import annotations

import json
import os
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple

from .._documents.failures import Failure, cause_of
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
from .._errors import DecodeError, OptionError
from . import _records, _rows
from ._cutter import OF_CUTTING, Cutter, Ending, Event, FileState, short_hash, stamp_of
from ._database import Database
from ._records import Record
from ._rows import Reading

if TYPE_CHECKING:
    from .._stream.chunker import Chunker

_TRIES = 3  # to read a file that keeps changing
# A transaction costs more than a short document's rows, so several are gathered for one.
_MOST_GATHERED = 50  # documents; more gain nothing
_MOST_HELD = 1_000_000  # bytes of records, for those gathered, and for the one that is being read
_LONGEST_HELD = 5.0  # seconds, so that a kill loses little of slow work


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
        self._gathered: list[tuple[InputFile, list[Event]]] = []
        self._gathered_bytes, self._last_written = 0, time.monotonic()
        self._failed: list[InputFile] = []  # each with its error, until it is told
        self.counts: Counter[str] = Counter()
        self.has_read = False  # any file, now or before, in this way
        self.has_misread = False  # any, as its bytes are not in this encoding

    @cached_property
    def _cutter(self) -> Cutter:
        return Cutter(self._chunker(), self._keywords)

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
        stale = self._stale_among(documents, readings)
        self._tell_failures()
        if not stale:
            return
        jobs = jobs_for(self._chunker(), self._jobs)
        with closing(each_result(self._cutter.events, stale, jobs)) as events:
            try:
                for document in shown(stale, "file"):
                    self._take(document, _of_next_document(events))
                    self._tell_failures()
            finally:  # what is whole is kept, whatever ends the run
                self._write_gathered()
        self._tell_failures()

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

    def _fail(self, document: InputFile, error: Exception) -> None:
        self.has_misread |= isinstance(error, DecodeError)
        self._failed.append(document._replace(error=error))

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
        return self._reading(state) if state.digest == last.digest else None

    def _reading(self, state: FileState) -> Reading:
        """A recent file gets no stamp, so that its digest must tell whether it has changed."""
        return Reading(self._way, None if state.is_recent else state.stamp, state.digest)

    def _take(self, document: InputFile, events: Iterator[Event]) -> None:
        held: list[Event] = []
        size = 0
        for event in events:
            if isinstance(event, Failure):
                self._fail(document, event.error)
                return
            held.append(event)
            if isinstance(event, Record):
                size += len(event.data) + sum(map(len, event.terms or ()))
            if size > _MOST_HELD:
                self._write_gathered()
                self._write_alone(document, chain(held, events))
                for _ in events:  # those of a document that was refused
                    pass
                return
        self._gathered.append((document, held))
        self._gathered_bytes += size
        is_full = len(self._gathered) >= _MOST_GATHERED or self._gathered_bytes > _MOST_HELD
        if is_full or time.monotonic() - self._last_written > _LONGEST_HELD:
            self._write_gathered()

    def _write_gathered(self) -> None:
        gathered, self._gathered, self._gathered_bytes = self._gathered, [], 0
        try:
            if gathered:
                self._write(gathered)
        except (_Changed, _Unusable):  # one must not hold back the others
            for document, events in gathered:
                self._write_alone(document, events)
        self._last_written = time.monotonic()

    def _write_alone(self, document: InputFile, events: Iterable[Event]) -> None:
        for _ in range(_TRIES):
            try:
                return self._write([(document, events)])
            except _Unusable as failure:
                return self._fail(document, failure.error)
            except _Changed:
                events = self._cutter.events(document)
        return self._fail(document, OptionError("it keeps changing"))

    def _write(self, documents: Sequence[tuple[InputFile, Iterable[Event]]]) -> None:
        """All of them, or none."""
        counts: Counter[str] = Counter()
        with self._database.writing() as writer:
            for document, events in documents:
                counts += self._replace(writer, document, events)
        self.counts += counts
        self.has_read = True

    def _replace(
        self, writer: Connection, document: InputFile, events: Iterable[Event]
    ) -> Counter[str]:
        found = _rows.find(writer, document.doc_id)
        if found and not found.is_file:
            raise _Unusable(
                OptionError("a streamed document has its name; delete or rename either")
            )
        number = found.number if found else _rows.add(writer, document.doc_id, True)
        written = self._written(writer, number, document, events)
        if not found:
            return Counter(add=sum(each.distinct for each in written if isinstance(each, Ending)))
        from ..sync import diff

        records = (each for each in written if isinstance(each, Record))
        new = (_records.unpacked(document.doc_id, each.origin.data, each.data) for each in records)
        return Counter(each.action for each in diff(_rows.chunks(writer, number), new))

    def _written(
        self, writer: Connection, number: int, document: InputFile, events: Iterable[Event]
    ) -> Iterator[Event]:
        """Gives each event once it is written."""
        for count, event in enumerate(events):
            if isinstance(event, Failure):
                raise _Unusable(event.error)
            if isinstance(event, Record):
                _rows.put(writer, _rows.key_of(number, event.position), event)
            else:
                _check_unchanged(document, event.state)
                _rows.cut_off(writer, number, count)
                _rows.put_outline(writer, number, event.outline)
                _rows.note_reading(writer, number, self._reading(event.state))
            yield event


def _of_next_document(events: Iterator[Event]) -> Iterator[Event]:
    for event in events:
        yield event
        if not isinstance(event, Record):
            return


def _check_unchanged(document: InputFile, state: FileState) -> None:
    try:
        if stamp_of(os.stat(document.path)) != state.stamp:
            raise _Changed
    except OSError as error:
        raise _Unusable(error) from None
