"""Index format 2: the tables, in which each thing is stored once, and the settings among them."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

from ._terms import EDITION, TOKENIZER

FORMAT = 2
APPLICATION_ID = int.from_bytes(b"sChk")

_TABLES = (
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # A file's `way`, `stamp` and `digest` are hashes of how it was cut, of its size and times, and
    # of its bytes. `aliases` and `tags` are those that `names` has.
    """CREATE TABLE documents (
        number INTEGER PRIMARY KEY, doc_id TEXT NOT NULL UNIQUE, is_file INTEGER NOT NULL,
        way BLOB, stamp BLOB, digest BLOB,
        aliases TEXT NOT NULL DEFAULT '', tags TEXT NOT NULL DEFAULT ''
    )""",
    "CREATE TABLE outlines (number INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    # What chunks share, above all their metadata, under its hash.
    "CREATE TABLE origins (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    # Only what a ranking needs, so that it reads few pages. The ids are dense, which keeps the
    # full-text index small. A parent has no hash, since it is not searched.
    """CREATE TABLE chunks (
        id INTEGER PRIMARY KEY, key INTEGER NOT NULL UNIQUE, origin INTEGER NOT NULL,
        hash BLOB, likeness INTEGER, is_bare INTEGER NOT NULL
    )""",
    "CREATE TABLE records (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE vectors (hash BLOB NOT NULL UNIQUE, vector BLOB NOT NULL)",
    # These two keep no copy of their text: `words` by a chunk's id, `names` by a document's number.
    # Neither is called `terms`, so that a process of format 1 fails rather than misread them.
    f"""CREATE VIRTUAL TABLE words USING fts5(text, above, content='', tokenize="{TOKENIZER}")""",
    f"""CREATE VIRTUAL TABLE names USING fts5(
        name, folders, content='', columnsize=0, tokenize="{TOKENIZER}"
    )""",
)


def create(database: sqlite3.Connection) -> None:
    for statement in _TABLES:
        database.execute(statement)
    write_settings(database, is_scrubbed=True, edition=EDITION)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT}")


def parsed(stored: str | bytes) -> Any:
    try:
        return json.loads(stored)
    except (ValueError, TypeError, RecursionError):
        raise sqlite3.DatabaseError("a row is not JSON") from None


def read_settings(database: sqlite3.Connection) -> dict[str, Any]:
    return {name: parsed(value) for name, value in database.execute("SELECT * FROM settings")}


def read_setting(database: sqlite3.Connection, name: str) -> Any:
    found = database.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return parsed(found[0]) if found else None


def write_settings(database: sqlite3.Connection, **settings: Any) -> None:
    rows = [(name, json.dumps(value)) for name, value in settings.items()]
    database.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)
