"""Storing the records of files, each file whole or not at all.

Short documents are gathered and share a transaction. A long one streams into a transaction of its
own. When its rows are written, a file must still be as it was before it was read.
"""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from sqlite3 import Connection

from .._documents.failures import Failure
from .._documents.folders import InputFile
from .._errors import OptionError
from . import _records, _rows
from ._cutter import Ending, Event, FileCutter, FileState, stamp_of
from ._database import Database
from ._records import Record

_TRIES = 3  # to read a file that keeps changing
# A transaction costs more than a short document's rows, so several are gathered for one.
_MOST_GATHERED = 50  # documents; more gain nothing
_MOST_HELD = 1_000_000  # bytes of records, for those gathered, and for the one that is being read
_LONGEST_HELD = 5.0  # seconds, so that a kill loses little of slow work


class _Changed(Exception):
    """While it was read."""


class _Unusable(Exception):
    """Carries a document's own error through the transaction, apart from those of the index."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class FileWriter:
    def __init__(
        self,
        database: Database,
        cutter: FileCutter,
        way: bytes,
        fail: Callable[[InputFile, Exception], None],
    ) -> None:
        """`cutter` reads again a file that has changed. `fail` hears of a file's error."""
        self._database, self._cutter, self._way, self._fail = database, cutter, way, fail
        self._gathered: list[tuple[InputFile, list[Event]]] = []
        self._gathered_bytes, self._last_written = 0, time.monotonic()
        self.counts: Counter[str] = Counter()
        self.has_written = False

    def take(self, document: InputFile, events: Iterator[Event]) -> None:
        """The events of one document, which may wait here until `flush`."""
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
                self.flush()
                self._write_alone(document, chain(held, events))
                for _ in events:  # those of a document that was refused
                    pass
                return
        self._gathered.append((document, held))
        self._gathered_bytes += size
        is_full = len(self._gathered) >= _MOST_GATHERED or self._gathered_bytes > _MOST_HELD
        if is_full or time.monotonic() - self._last_written > _LONGEST_HELD:
            self.flush()

    def flush(self) -> None:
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
        self.has_written = True

    def _replace(
        self, writer: Connection, document: InputFile, events: Iterable[Event]
    ) -> Counter[str]:
        found = _rows.find(writer, document.doc_id)
        if found and not found.is_file:
            raise _Unusable(
                OptionError(
                    "the index has this document from `ingest` or a stream; go on in that "
                    "way, or give the folder an index of its own"
                )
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
                _rows.note_reading(writer, number, event.state.reading(self._way))
            yield event


def _check_unchanged(document: InputFile, state: FileState) -> None:
    try:
        if stamp_of(os.stat(document.path)) != state.stamp:
            raise _Changed
    except OSError as error:
        raise _Unusable(error) from None
