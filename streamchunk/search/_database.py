"""The SQLite file: opening it, its transactions, and taking deleted text out of it.

An index is in WAL mode, whose readers lock by side files. Where those cannot be made, as in a
read-only folder or on a full disk, it is *detached*: each reading opens the file anew, since such a
connection would not notice what the owner writes.
"""

from __future__ import annotations

import errno
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from .._errors import OptionError, StateError, StreamchunkError
from . import _faults, _rows, _schema
from ._paths import uri_of

PATIENCE = 5.0  # seconds for which a writer waits for another
GLANCE = 0.2  # seconds to wait for what can as well be done next time


class Database:
    """It reads and writes by different connections, so that no thread's search waits either."""

    def __init__(self, path: str, *, migrates: bool = True) -> None:
        """Unless it `migrates`, only settings and names may be read, which all formats share."""
        self._migrates = migrates
        self.path = path
        self.patience = PATIENCE
        self._file = os.path.realpath(path)
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._is_closed = False
        self._detached_by: sqlite3.Error | None = None
        self._stamp: object = None  # of the files, when a detached reader last opened them
        self._is_copy = False  # the detached reader's is a migrated copy, which is worth keeping
        _faults.check_sqlite()
        if os.path.isdir(path):
            raise OptionError(f"the index must be a file, and {path} is a folder")
        if not os.path.isdir(os.path.dirname(path) or os.curdir):
            raise FileNotFoundError(errno.ENOENT, "the index's folder does not exist", path)
        if os.path.exists(path) and not os.access(path, os.R_OK):
            cause = "an index is for its owner alone; make your own with --index"
            raise PermissionError(errno.EACCES, cause, path)
        with self._explained():
            if os.path.exists(path) and os.path.getsize(path):
                self._refuse_foreign()
            self._reader, self._writer = self._connect(), self._connect()
            try:
                self._make_private()
                self._prepare()
            except BaseException:
                self.close()
                raise

    def _connect(self, query: str = "") -> sqlite3.Connection:
        return _connection(uri_of(Path(self._file)) + query)

    def _refuse_foreign(self) -> None:
        """As immutable, or SQLite would mend another program's journal."""
        with closing(self._connect("?immutable=1")) as glance:
            glance.execute("PRAGMA writable_schema = ON")  # a writer may be lengthening the file
            if _pragma(glance, "application_id") != _schema.APPLICATION_ID:
                raise OptionError(f"{self.path} is not a streamchunk index; name another file")

    def _make_private(self) -> None:
        """It holds copies of files that others may not read. Its side files take its mode."""
        for ending in ("", "-wal", "-shm"):
            path = self._file + ending
            with suppress(OSError):  # it is not there, or not ours to change
                mode, found = os.stat(self._file).st_mode & stat.S_IRWXU, os.lstat(path).st_mode
                if stat.S_ISREG(found) and stat.S_IMODE(found) != mode:
                    os.chmod(path, mode)

    def _prepare(self) -> None:
        try:
            version = self._format_of(self._reader)
            if not version:
                self._create()
            elif version < _schema.FORMAT and self._migrates:
                self._migrate(self._writer)
                self.scrub()
        except sqlite3.OperationalError as error:
            if not (_faults.only_bars_writing(error) and os.path.getsize(self._file)):
                raise
            self._detached_by = error
            self._writer.close()
            with self.reading():  # which refuses a newer format
                pass

    def _format_of(self, connection: sqlite3.Connection) -> int:
        if (version := _pragma(connection, "user_version")) > _schema.FORMAT:
            raise OptionError(
                f"{self.path} has index format {version}, and this release reads "
                f"{_schema.FORMAT}; upgrade streamchunk, or name another file"
            )
        return version

    def _create(self) -> None:
        with closing(self._connect()) as maker:
            maker.execute("BEGIN EXCLUSIVE")
            if _pragma(maker, "user_version"):  # another process was first
                return
            # The lock is kept until the journal has changed, which fails where others would wait.
            maker.execute("PRAGMA locking_mode = EXCLUSIVE")
            _schema.create(maker)
            maker.execute("COMMIT")
            maker.execute("PRAGMA journal_mode = WAL")

    def _migrate(self, connection: sqlite3.Connection) -> None:
        from ._migration import migrate

        # Blanking the old pages would need their room again in the log, and a scrub follows.
        connection.execute("PRAGMA secure_delete = OFF")
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            if self._format_of(connection) < _schema.FORMAT:  # or another process was first
                migrate(connection)

    def _reopen(self) -> None:
        """For a detached reader. An old format that cannot be written is migrated in a copy."""
        stamp = self._stamp_of_files()
        if self._is_copy and stamp == self._stamp:
            return
        self._reader.close()
        self._stamp, self._is_copy = stamp, False
        self._reader = self._connect_however_possible()
        if not (version := self._format_of(self._reader)):  # it could not even be made
            raise self._detached_by or sqlite3.DatabaseError("it has no format")
        if version < _schema.FORMAT and self._migrates:
            with closing(self._reader) as original:
                self._reader = _connection("")  # a private file, which SQLite deletes
                original.backup(self._reader)
            self._migrate(self._reader)
            self._is_copy = True

    def _connect_however_possible(self) -> sqlite3.Connection:
        log = f"{self._file}-wal"
        if not (os.path.exists(log) and os.path.getsize(log)):
            return self._connect("?immutable=1")
        # An immutable reader would miss the rows in the log.
        reader = self._connect()
        try:
            _pragma(reader, "user_version")  # by the side files of a writer that is at work
        except sqlite3.OperationalError:
            reader.close()
            reader = self._connect()
            reader.execute("PRAGMA locking_mode = EXCLUSIVE")  # which needs none
        return reader

    def _stamp_of_files(self) -> object:
        stamps = []
        for ending in ("", "-wal"):
            with suppress(FileNotFoundError):
                status = os.stat(self._file + ending)
                stamps.append((status.st_ino, status.st_size, status.st_mtime_ns))
        return stamps

    def state(self) -> object:
        """Within a reading: a value that changes whenever the index does."""
        return self._stamp if self._detached_by else _pragma(self._reader, "data_version")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One state of the index, whatever is written meanwhile."""
        with self._reading, self._explained():
            if _is_in_transaction(self._reader):
                yield self._reader
                return
            with self._attached(), self._reader:
                self._reader.execute("BEGIN")
                yield self._reader

    @contextmanager
    def _attached(self) -> Iterator[None]:
        if not self._detached_by:
            yield
            return
        try:
            self._reopen()
            yield
        except sqlite3.DatabaseError:
            if self._stamp != self._stamp_of_files():  # so it only seems damaged
                raise _faults.busy(self.path) from None
            raise
        finally:
            if not self._is_copy:
                self._reader.close()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is written, or none."""
        if self._detached_by and not self._is_closed:
            self._attach_if_free()
        with self._sole_writer(self.patience) as writer, writer:
            writer.execute("BEGIN IMMEDIATE")
            yield writer

    def _attach_if_free(self) -> None:
        """Another writer may have been in the way of the migration, and have left since."""
        with self._reading, self._explained():
            if self._detached_by and _faults.is_busy(self._detached_by):
                self._reader.close()
                self._reader, self._writer = self._connect(), self._connect()
                self._detached_by, self._is_copy = None, False
                self._prepare()

    @contextmanager
    def _sole_writer(self, patience: float) -> Iterator[sqlite3.Connection]:
        if not self._writing.acquire(timeout=patience):
            raise _faults.busy(self.path)
        try:
            with self._explained():
                if self._detached_by:
                    raise self._detached_by
                self._writer.execute(f"PRAGMA busy_timeout = {int(1000 * patience)}")
                self._writer.execute("PRAGMA synchronous = NORMAL")
                self._writer.execute("PRAGMA secure_delete = ON")
                yield self._writer
        finally:
            self._writing.release()

    def scrub(self) -> None:
        """Takes what was deleted out of the file's bytes. If it cannot now, the next call does."""
        with suppress(StreamchunkError, OSError):
            with self.reading() as reader:
                if _schema.read_setting(reader, "is_scrubbed"):
                    return
            with self._sole_writer(GLANCE) as writer:
                others_writes = _pragma(writer, "data_version")
                _rows.drop_remains(writer)
                # `secure_delete` misses the copies that a row leaves when it moves between pages.
                writer.execute("VACUUM")
                is_blocked, *_ = writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                with writer:
                    writer.execute("BEGIN IMMEDIATE")
                    if not is_blocked and others_writes == _pragma(writer, "data_version"):
                        _schema.write_settings(writer, is_scrubbed=True)

    def close(self) -> None:
        self._is_closed = True
        self._reader.close()
        self._writer.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._is_closed:
            raise StateError("the index is closed")
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not _faults.is_ours(error):
                raise
            raise _faults.explained(error, self.path) from None


def _connection(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, timeout=PATIENCE, isolation_level=None, check_same_thread=False, uri=True
    )


def _is_in_transaction(connection: sqlite3.Connection) -> bool:
    try:
        return connection.in_transaction
    except sqlite3.ProgrammingError:  # it is closed
        return False


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])
