"""The SQLite file: its format, its transactions, and its errors in the user's terms."""

from __future__ import annotations

import errno
import json
import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .._errors import OptionError, StateError, StreamchunkError
from ._terms import TOKENIZER

FORMAT = 1
PATIENCE = 5.0  # seconds for which a writer waits for another
GLANCE = 0.2  # seconds to wait for what can as well be done next time
_APPLICATION_ID = int.from_bytes(b"sChk")
_SCHEMA = f"""
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    INSERT INTO settings VALUES ('is_scrubbed', 'true');
    CREATE TABLE documents (
        number INTEGER PRIMARY KEY, doc_id TEXT NOT NULL UNIQUE, is_file INTEGER NOT NULL,
        stamp TEXT, digest TEXT
    );
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, hash BLOB, row BLOB NOT NULL);
    CREATE INDEX chunks_by_hash ON chunks (hash);
    CREATE VIRTUAL TABLE terms USING fts5(text, tokenize="{TOKENIZER}");
    CREATE TABLE vectors (hash BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT}
"""


class BusyError(StateError):
    """Another writer holds the index."""


class Database:
    """It reads and writes by different connections, so that no thread's search waits either."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.patience = PATIENCE
        self._uri = Path(path).absolute().as_uri()
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._is_closed = False
        self._cannot_write: sqlite3.Error | None = None  # why it was opened only to read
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
        return sqlite3.connect(
            self._uri + query,
            timeout=PATIENCE,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )

    def _refuse_foreign(self) -> None:
        """As immutable, or SQLite would mend another program's journal."""
        with closing(self._connect("?immutable=1")) as glance:
            glance.execute("PRAGMA writable_schema = ON")  # a writer may be lengthening the file
            if _pragma(glance, "application_id") != _APPLICATION_ID:
                raise OptionError(f"{self.path} is not a streamchunk index; name another file")

    def _make_private(self) -> None:
        """It holds copies of files that others may not read. New side files take its mode."""
        for ending in ("", "-wal", "-shm"):
            path = os.path.realpath(self.path) + ending
            with suppress(OSError):  # it is not there, or not ours to change
                status = os.lstat(path)
                if stat.S_ISREG(status.st_mode) and status.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                    os.chmod(path, status.st_mode & stat.S_IRWXU)

    def _read_without_side_files(self) -> None:
        """In a read-only folder or on a full disk, the file that readers lock by cannot be made."""
        self._reader.close()
        log = f"{os.path.realpath(self.path)}-wal"
        if os.path.exists(log) and os.path.getsize(log):
            # An immutable reader would miss the rows that a killed writer left in the log.
            self._reader = self._connect()
            self._reader.execute("PRAGMA locking_mode = EXCLUSIVE")
        else:
            self._reader = self._connect("?immutable=1")

    def _prepare(self) -> None:
        try:
            version = _pragma(self._reader, "user_version")
        except sqlite3.OperationalError as error:
            if not (_is_read_only(error) or _is_full(error)):
                raise
            self._cannot_write = error
            self._read_without_side_files()
            version = _pragma(self._reader, "user_version")
        if version > FORMAT:
            raise OptionError(
                f"{self.path} has index format {version}, and this release reads {FORMAT}; "
                "upgrade streamchunk, or name another file"
            )
        if not version:
            self._create()

    def _create(self) -> None:
        with closing(self._connect()) as maker:
            maker.execute("BEGIN EXCLUSIVE")
            if _pragma(maker, "user_version"):  # another process was first
                return
            # The lock is kept until the journal has changed, which fails where others would wait.
            maker.execute("PRAGMA locking_mode = EXCLUSIVE")
            for statement in _SCHEMA.split(";"):
                maker.execute(statement)
            maker.execute("COMMIT")
            maker.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One state of the index, whatever is written meanwhile."""
        with self._reading, self._explained():
            if self._reader.in_transaction:
                yield self._reader
                return
            with self._reader:
                self._reader.execute("BEGIN")
                yield self._reader

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of it is written, or none."""
        with self._sole_writer(self.patience) as writer, writer:
            writer.execute("BEGIN IMMEDIATE")
            yield writer

    @contextmanager
    def _sole_writer(self, patience: float) -> Iterator[sqlite3.Connection]:
        if not self._writing.acquire(timeout=patience):
            raise self._busy()
        try:
            with self._explained():
                if self._cannot_write:
                    raise self._cannot_write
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
                if read_settings(reader).get("is_scrubbed"):
                    return
            with self._sole_writer(GLANCE) as writer:
                others_writes = _pragma(writer, "data_version")
                # Deleted words stay in the full-text index until its segments are merged, and
                # `secure_delete` misses the copies that a row leaves when it moves between pages.
                writer.execute("INSERT INTO terms (terms) VALUES ('optimize')")
                writer.execute("VACUUM")
                is_blocked, *_ = writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
                with writer:
                    writer.execute("BEGIN IMMEDIATE")
                    if not is_blocked and others_writes == _pragma(writer, "data_version"):
                        write_settings(writer, is_scrubbed=True)

    def close(self) -> None:
        self._is_closed = True
        self._reader.close()
        self._writer.close()

    def _busy(self) -> BusyError:
        return BusyError(f"the index {self.path} is busy with another writer; try again")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._is_closed:
            raise StateError("the index is closed")
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if "BUSY" in name:
                raise self._busy() from None
            if _is_full(error):
                code = errno.ENOSPC if "FULL" in name else errno.EIO
                cause = f"cannot write the index ({error}); free some space, and run again"
                raise OSError(code, cause, self.path) from None
            if _is_read_only(error):
                cause = "cannot write the index: it or its folder is read-only; keep it elsewhere"
                raise OSError(errno.EACCES, cause, self.path) from None
            if "NOTADB" in name:
                raise OptionError(
                    f"{self.path} is not a streamchunk index; if it was one, delete it"
                ) from None
            if "fts5" in str(error) and "no such module" in str(error):
                raise OptionError("this Python's SQLite was built without FTS5") from None
            raise OptionError(
                f"the index {self.path} is damaged ({error}); delete it, and index again"
            ) from None


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return int(connection.execute(f"PRAGMA {name}").fetchone()[0])


def _is_read_only(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN"))


def _is_full(error: sqlite3.Error) -> bool:
    """SQLite reports a quota, or no room for a side file, as an I/O error."""
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))


def parsed(stored: str | bytes) -> Any:
    try:
        return json.loads(stored)
    except (ValueError, TypeError, RecursionError):
        raise sqlite3.DatabaseError("a row is not JSON") from None


def read_settings(connection: sqlite3.Connection) -> dict[str, Any]:
    return {name: parsed(value) for name, value in connection.execute("SELECT * FROM settings")}


def write_settings(connection: sqlite3.Connection, **settings: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in settings.items()]
    connection.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)
