"""Documents and their chunks, within a transaction.

A chunk's id, in `chunks` and `terms`, is its document's number times 2**32 plus its index. Other
modules know only that neighbours' ids differ by one.
"""

from __future__ import annotations

import json
import sqlite3
import struct
from collections.abc import Callable, Iterator, Sequence
from sqlite3 import Connection

from .._chunk import Chunk
from .._errors import OptionError
from .._text.words import without_surrogates
from ._database import parsed, write_settings
from ._terms import any_of, indexed

Key = tuple[str, int]  # doc_id and the chunk's id: ties fall alike however the index grew

_SPAN = 1 << 32  # ids of one document
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def find(database: Connection, doc_id: str) -> tuple[int, bool] | None:
    """A document's number, and whether it is a file."""
    select = "SELECT number, is_file FROM documents WHERE doc_id = ?"
    return database.execute(select, (without_surrogates(doc_id),)).fetchone()  # type: ignore[no-any-return]


def file_stamps(database: Connection) -> dict[str, str | None]:
    """By `doc_id`, for all the documents that are files."""
    return dict(database.execute("SELECT doc_id, stamp FROM documents WHERE is_file"))


def note_deletion(database: Connection) -> None:
    """So that `Database.scrub` has work, even if this run is killed first."""
    write_settings(database, is_scrubbed=False)


def add(database: Connection, doc_id: str, is_file: bool) -> int:
    insert = "INSERT INTO documents (doc_id, is_file) VALUES (?, ?)"
    return database.execute(insert, (without_surrogates(doc_id), is_file)).lastrowid or 0


def remove(database: Connection, number: int) -> int:
    database.execute("DELETE FROM documents WHERE number = ?", (number,))
    note_deletion(database)
    return cut_off(database, number, 0)


def put(database: Connection, number: int, chunk: Chunk, key: int | None = None) -> int:
    """By default in the place of its index. A parent is not searched: its children lead to it."""
    row, key = chunk.to_dict(), key or key_of(number, chunk.index)
    digest = None if chunk.kind == "parent" else bytes.fromhex(row["content_hash"])
    stored = _ENCODE(row).encode("utf-8", "surrogatepass")
    database.execute("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?)", (key, digest, stored))
    if digest:
        insert = "INSERT OR REPLACE INTO terms (rowid, text) VALUES (?, ?)"
        # Headings say what a chunk is about, so they count once more than its text has them.
        database.execute(insert, (key, indexed(f"{chunk.section}\n{chunk.text}")))
    else:
        database.execute("DELETE FROM terms WHERE rowid = ?", (key,))
    return key


def key_of(number: int, index: int) -> int:
    return number * _SPAN + index


def free_key(database: Connection, number: int, index: int) -> int:
    """The place of that index or, if it is taken, a spare one beyond any chunk's."""
    if not _is_taken(database, key := key_of(number, index)):
        return key
    return _spare_key(database, number)


def _spare_key(database: Connection, number: int) -> int:
    first = key_of(number, _SPAN // 2)
    select = "SELECT max(id) FROM chunks WHERE id BETWEEN ? AND ?"
    (last,) = database.execute(select, (first, key_of(number + 1, -1))).fetchone()
    return int(last or first) + 2  # so that it is no neighbour


def _is_taken(database: Connection, key: int) -> bool:
    return bool(database.execute("SELECT 1 FROM chunks WHERE id = ?", (key,)).fetchone())


def settle(database: Connection, number: int, misplaced: list[tuple[int, int]]) -> None:
    """Moves chunks from where they are to where they belong. A document with none is removed."""

    def move(old: int, new: int) -> int:
        database.execute("UPDATE chunks SET id = ? WHERE id = ?", (new, old))
        database.execute("UPDATE terms SET rowid = ? WHERE rowid = ?", (new, old))
        return new

    # All step aside first, since one may stand in another's place.
    aside = [(move(key, _spare_key(database, number)), own) for key, own in misplaced]
    for key, own in aside:
        if not _is_taken(database, own):
            move(key, own)
    if next(chunks(database, number), None) is None:
        remove(database, number)


def delete(database: Connection, key: int) -> None:
    database.execute("DELETE FROM terms WHERE rowid = ?", (key,))
    database.execute("DELETE FROM chunks WHERE id = ?", (key,))
    note_deletion(database)


def streamed_ids(database: Connection) -> list[str]:
    return [each for (each,) in database.execute("SELECT doc_id FROM documents WHERE NOT is_file")]


def get(database: Connection, key: int) -> Chunk | None:
    found = database.execute("SELECT row FROM chunks WHERE id = ?", (key,)).fetchone()
    return restored(found[0]) if found else None


def cut_off(database: Connection, number: int, count: int) -> int:
    """Keeps so many of a document's chunks, and returns how many went."""
    span = (key_of(number, count), key_of(number + 1, -1))
    database.execute("DELETE FROM terms WHERE rowid BETWEEN ? AND ?", span)
    deleted = database.execute("DELETE FROM chunks WHERE id BETWEEN ? AND ?", span).rowcount
    if deleted:
        note_deletion(database)
    return deleted


def chunks(database: Connection, number: int) -> Iterator[Chunk]:
    select = "SELECT row FROM chunks WHERE id BETWEEN ? AND ? ORDER BY id"
    for (row,) in database.execute(select, (key_of(number, 0), key_of(number + 1, -1))):
        yield restored(row)


def matching(
    database: Connection, terms: list[str], limit: int, is_wanted: Callable[[str], bool] | None
) -> dict[Key, float]:
    """The best by BM25, in order, of the documents whose `doc_id` is wanted."""
    database.create_function("is_wanted", 1, is_wanted)
    select = (
        "SELECT doc_id, terms.rowid, bm25(terms) FROM terms "
        f"CROSS JOIN documents ON number = terms.rowid / {_SPAN} WHERE terms MATCH ? "
        f"{'AND is_wanted(doc_id)' if is_wanted else ''} ORDER BY 3, 1, 2 LIMIT ?"
    )
    rows = database.execute(select, (any_of(terms), limit))
    return {(doc_id, key): -score for doc_id, key, score in rows}


def vectors(database: Connection) -> Iterator[tuple[str, int, bytes]]:
    """Each behind its chunk's key, in the order that settles ties."""
    return database.execute(
        "SELECT doc_id, id, vector FROM documents "
        f"CROSS JOIN chunks ON id BETWEEN number * {_SPAN} AND (number + 1) * {_SPAN} - 1 "
        "CROSS JOIN vectors USING (hash) WHERE length(vector) ORDER BY doc_id, id"
    )


def with_vectors(
    database: Connection, number: int
) -> Iterator[tuple[int, Chunk, tuple[float, ...] | None]]:
    """A document's chunks, each with its key and any vector."""
    select = (
        "SELECT id, row, vector FROM chunks LEFT JOIN vectors USING (hash) WHERE id BETWEEN ? AND ?"
    )
    for key, row, data in database.execute(select, (key_of(number, 0), key_of(number + 1, -1))):
        yield (
            key,
            restored(row),
            None if data is None else struct.unpack(f"<{len(data) // 4}f", data),
        )


def put_vector(database: Connection, chunk: Chunk, vector: Sequence[float]) -> None:
    values = bytes.fromhex(chunk.content_hash), packed(vector)
    database.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", values)


def packed(vector: Sequence[float]) -> bytes:
    return struct.pack(f"<{len(vector)}f", *vector)


def drop_unused_vectors(database: Connection) -> None:
    unused = "NOT EXISTS (SELECT 1 FROM chunks WHERE chunks.hash = vectors.hash)"
    delete = f"DELETE FROM vectors WHERE hash IN (SELECT hash FROM vectors WHERE {unused})"
    if database.execute(delete).rowcount:
        note_deletion(database)


def restored(row: bytes) -> Chunk:
    try:
        return Chunk.from_dict(parsed(row))
    except OptionError as error:
        raise sqlite3.DatabaseError(str(error)) from None
