"""Documents, their chunks and their terms, within a transaction.

A chunk's key is its document's number times 2**32 plus its index. Other modules know only that
neighbours' keys differ by one. The full-text tables keep no text, so to delete from them, the same
terms are made again from the stored record.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from .._chunk import Chunk
from .._parse.outline import OutlineEntry
from .._text.words import without_surrogates
from . import _records
from ._records import Record
from ._schema import read_setting, write_settings
from ._terms import EDITION

SPAN = 1 << 32  # keys of one document
_ADD_TERMS = "INSERT INTO words (rowid, text, above) VALUES (?, ?, ?)"
_ADD_NAME = "INSERT INTO names (rowid, name, folders) VALUES (?, ?, ?)"
_FORGET_NAME = "INSERT INTO names (names, rowid, name, folders) VALUES ('delete', ?, ?, ?)"
_WHOLE_CHUNKS = (
    "chunks CROSS JOIN records USING (id) CROSS JOIN origins ON origins.id = origin "
    f"CROSS JOIN documents ON number = key / {SPAN}"
)
_UNUSED_VECTORS = "SELECT hash FROM vectors EXCEPT SELECT hash FROM chunks"
_CHUNK = "doc_id, origins.data, records.data"


class Found(NamedTuple):
    number: int
    is_file: bool


class Reading(NamedTuple):
    """What is known of the file that a document's rows were cut from, as hashes."""

    way: bytes | None
    stamp: bytes | None
    digest: bytes | None


def find(database: Connection, doc_id: str) -> Found | None:
    select = "SELECT number, is_file FROM documents WHERE doc_id = ?"
    row = database.execute(select, (without_surrogates(doc_id),)).fetchone()
    return Found(*row) if row else None


def origin(database: Connection, origin_id: int) -> bytes:
    row = database.execute("SELECT data FROM origins WHERE id = ?", (origin_id,)).fetchone()
    return bytes(row[0]) if row else b""


def doc_ids(database: Connection) -> list[str]:
    return [each for (each,) in database.execute("SELECT doc_id FROM documents ORDER BY 1")]


def streamed_ids(database: Connection) -> list[str]:
    return [each for (each,) in database.execute("SELECT doc_id FROM documents WHERE NOT is_file")]


def readings(database: Connection) -> dict[str, Reading]:
    """By `doc_id`, for all the documents that are files."""
    select = "SELECT doc_id, way, stamp, digest FROM documents WHERE is_file"
    return {doc_id: Reading(*hashes) for doc_id, *hashes in database.execute(select)}


def reading_of(database: Connection, number: int) -> Reading:
    select = "SELECT way, stamp, digest FROM documents WHERE number = ?"
    return Reading(*database.execute(select, (number,)).fetchone())


def note_reading(database: Connection, number: int, reading: Reading) -> None:
    update = "UPDATE documents SET way = ?, stamp = ?, digest = ? WHERE number = ?"
    database.execute(update, (*reading, number))


def add(database: Connection, doc_id: str, is_file: bool, number: int | None = None) -> int:
    _renew_terms(database)
    doc_id = without_surrogates(doc_id)
    insert = "INSERT INTO documents (number, doc_id, is_file) VALUES (?, ?, ?)"
    number = database.execute(insert, (number, doc_id, is_file)).lastrowid or 0
    database.execute(_ADD_NAME, (number, *_name_terms(database, number)))
    return number


def _name_terms(database: Connection, number: int) -> tuple[str, str]:
    select = "SELECT doc_id, aliases, tags FROM documents WHERE number = ?"
    return _records.name_terms(*database.execute(select, (number,)).fetchone())


def _relabel(database: Connection, number: int, labels: tuple[str, str]) -> None:
    select = "SELECT aliases, tags FROM documents WHERE number = ?"
    if (old := database.execute(select, (number,)).fetchone()) == labels:
        return
    database.execute(_FORGET_NAME, (number, *_name_terms(database, number)))
    update = "UPDATE documents SET aliases = ?, tags = ? WHERE number = ?"
    database.execute(update, (*labels, number))
    database.execute(_ADD_NAME, (number, *_name_terms(database, number)))
    if any(old):
        note_deletion(database)


def remove(database: Connection, number: int) -> int:
    """Returns how many chunks went with the document."""
    _renew_terms(database)
    deleted = cut_off(database, number, 0)
    database.execute(_FORGET_NAME, (number, *_name_terms(database, number)))
    database.execute("DELETE FROM documents WHERE number = ?", (number,))
    put_outline(database, number, None)
    note_deletion(database)
    return deleted


def put_outline(database: Connection, number: int, packed: bytes | None) -> None:
    delete = "DELETE FROM outlines WHERE number = ? AND data IS NOT ?"
    if database.execute(delete, (number, packed)).rowcount:
        note_deletion(database)
    if packed:
        database.execute("INSERT OR IGNORE INTO outlines VALUES (?, ?)", (number, packed))


def outline(database: Connection, number: int) -> list[OutlineEntry]:
    row = database.execute("SELECT data FROM outlines WHERE number = ?", (number,)).fetchone()
    return _records.unpacked_outline(row[0]) if row else []


def key_of(number: int, index: int) -> int:
    return number * SPAN + index


def _keys_of(number: int, first_index: int = 0) -> tuple[int, int]:
    return key_of(number, first_index), key_of(number + 1, -1)


def put(database: Connection, key: int, record: Record) -> None:
    """In the place of any chunk that has the key."""
    _renew_terms(database)
    if not record.position:
        _relabel(database, key // SPAN, record.labels)
    select = "SELECT origin, data FROM chunks CROSS JOIN records USING (id) WHERE key = ?"
    if old := database.execute(select, (key,)).fetchone():
        if old == (record.origin.id, record.data):
            return
        _delete(database, key, key)
    database.execute("INSERT OR IGNORE INTO origins VALUES (?, ?)", record.origin)
    values = key, record.origin.id, record.hash, record.likeness, record.is_bare
    row = database.execute("INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?, ?)", values).lastrowid
    database.execute("INSERT INTO records VALUES (?, ?)", (row, record.data))
    if record.terms:
        database.execute(_ADD_TERMS, (row, *record.terms))


def get(database: Connection, key: int) -> Chunk | None:
    row = database.execute(f"SELECT {_CHUNK} FROM {_WHOLE_CHUNKS} WHERE key = ?", (key,)).fetchone()
    return _records.unpacked(*row) if row else None


def chunks(database: Connection, number: int, *, with_links: bool = False) -> Iterator[Chunk]:
    select = f"SELECT {_CHUNK} FROM {_WHOLE_CHUNKS} WHERE key BETWEEN ? AND ? ORDER BY key"
    for row in database.execute(select, _keys_of(number)):
        yield _records.unpacked(*row, with_links=with_links)


def delete(database: Connection, key: int) -> None:
    _renew_terms(database)
    _delete(database, key, key)


def cut_off(database: Connection, number: int, count: int) -> int:
    """Keeps so many of a document's chunks, and returns how many went."""
    _renew_terms(database)
    if not count:
        _relabel(database, number, ("", ""))
    return _delete(database, *_keys_of(number, count))


def _delete(database: Connection, first: int, last: int) -> int:
    select = (
        "SELECT id, hash, data FROM chunks CROSS JOIN records USING (id) WHERE key BETWEEN ? AND ?"
    )
    forget = "INSERT INTO words (words, rowid, text, above) VALUES ('delete', ?, ?, ?)"
    rows = []
    for row, is_searched, data in database.execute(select, (first, last)):
        rows.append((row,))
        if is_searched:
            database.execute(forget, (row, *_records.terms_of(data)))
    if rows:
        database.executemany("DELETE FROM records WHERE id = ?", rows)
        database.executemany("DELETE FROM chunks WHERE id = ?", rows)
        note_deletion(database)
    return len(rows)


def _renew_terms(database: Connection) -> None:
    """Terms that another release or another Unicode made could not be made again, to delete."""
    if read_setting(database, "edition") == EDITION:
        return
    for table in ("words", "names"):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
    select = "SELECT id, data FROM chunks CROSS JOIN records USING (id) WHERE hash IS NOT NULL"
    for row, data in database.execute(select):
        database.execute(_ADD_TERMS, (row, *_records.terms_of(data)))
    for (number,) in database.execute("SELECT number FROM documents"):
        database.execute(_ADD_NAME, (number, *_name_terms(database, number)))
    write_settings(database, edition=EDITION)


def note_deletion(database: Connection) -> None:
    """So that `Database.scrub` has work, even if this run is killed first."""
    write_settings(database, is_scrubbed=False)


def drop_remains(database: Connection) -> None:
    """Of what was deleted. Its words stay in a full-text table until the segments are merged."""
    database.execute("DELETE FROM origins WHERE id NOT IN (SELECT origin FROM chunks)")
    for table in ("words", "names"):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def free_key(database: Connection, number: int, index: int) -> int:
    """The place of that index or, if it is taken, a spare one beyond any chunk's."""
    if not is_taken(database, key := key_of(number, index)):
        return key
    return _spare_key(database, number)


def _spare_key(database: Connection, number: int) -> int:
    first, last = _keys_of(number, SPAN // 2)
    select = "SELECT max(key) FROM chunks WHERE key BETWEEN ? AND ?"
    (taken,) = database.execute(select, (first, last)).fetchone()
    return int(taken or first) + 2  # so that it is no neighbour


def is_taken(database: Connection, key: int) -> bool:
    return bool(database.execute("SELECT 1 FROM chunks WHERE key = ?", (key,)).fetchone())


def settle(database: Connection, number: int, misplaced: list[tuple[int, int]]) -> None:
    """Moves chunks from where they are to where they belong. A document with none is removed."""

    def move(old: int, new: int) -> int:
        database.execute("UPDATE chunks SET key = ? WHERE key = ?", (new, old))
        return new

    # All step aside first, since one may stand in another's place.
    aside = [(move(key, _spare_key(database, number)), own) for key, own in misplaced]
    for key, own in aside:
        if not is_taken(database, own):
            move(key, own)
    if first := next(chunks(database, number), None):
        _renew_terms(database)
        _relabel(
            database, number, _records.labels_of(first)
        )  # a failed attempt may have left its own
    else:
        remove(database, number)


def with_vectors(
    database: Connection, number: int
) -> Iterator[tuple[int, Chunk, tuple[float, ...] | None]]:
    """A document's chunks, each with its key and any vector."""
    select = (
        f"SELECT key, vector, {_CHUNK} FROM {_WHOLE_CHUNKS} LEFT JOIN vectors USING (hash) "
        "WHERE key BETWEEN ? AND ? ORDER BY key"
    )
    for key, data, *row in database.execute(select, _keys_of(number)):
        vector = None if data is None else struct.unpack(f"<{len(data) // 4}f", data)
        yield key, _records.unpacked(*row), vector


def put_vector(database: Connection, text_hash: bytes, vector: Sequence[float]) -> None:
    packed = struct.pack(f"<{len(vector)}f", *vector)
    database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", (text_hash, packed))


def has_unused_vectors(database: Connection) -> bool:
    return bool(database.execute(_UNUSED_VECTORS).fetchone())


def drop_unused_vectors(database: Connection) -> None:
    if database.execute(f"DELETE FROM vectors WHERE hash IN ({_UNUSED_VECTORS})").rowcount:
        note_deletion(database)
