"""The SQLite file: its format, its transactions, and its errors in the user's terms."""

from __future__ import annotations

import errno
import json
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from .._errors import OptionError, StateError
from ._terms import TOKENIZER

FORMAT = 1
PATIENCE = 5.0  # seconds for which a writer waits for another
_APPLICATION_ID = int.from_bytes(b"sChk")
_SCHEMA = f"""
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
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
        if os.path.isdir(path):
            raise OptionError(f"the index must be a file, and {path} is a folder")
        if not os.path.isdir(os.path.dirname(path) or os.curdir):
            raise FileNotFoundError(errno.ENOENT, "the index's folder does not exist", path)
        with self._explained():
            if os.path.exists(path) and os.path.getsize(path):
                self._refuse_foreign()
            self._reader, self._writer = self._connect(), self._connect()
            try:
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

    def _prepare(self) -> None:
        try:
            version = _pragma(self._reader, "user_version")
        except sqlite3.OperationalError as error:
            if not _is_read_only(error) or os.path.exists(f"{self.path}-wal"):
                raise
            self._reader.close()  # in a read-only folder, there can be no file to lock by
            self._reader = self._connect("?immutable=1")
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
        if not self._writing.acquire(timeout=self.patience):
            raise self._busy()
        try:
            with self._explained(), self._writer:
                self._writer.execute(f"PRAGMA busy_timeout = {int(1000 * self.patience)}")
                self._writer.execute("PRAGMA synchronous = NORMAL")
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
        finally:
            self._writing.release()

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
            if "FULL" in name or "IOERR" in name:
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
