"""From index format 1, which held each chunk as its `to_dict()` and its terms as text."""

from __future__ import annotations

import sqlite3

from .._chunk import Chunk
from .._errors import OptionError
from .._models.named import usual_prefixes
from . import _rows, _schema
from ._records import HASH_LENGTH, Packer

_RENAMED = ("documents", "chunks", "vectors")
_DIGEST_LENGTH = 64  # hex digits at the end of the column


def migrate(database: sqlite3.Connection) -> None:
    """Within one transaction, so that a kill leaves format 1 as it was."""
    database.execute("DROP TABLE terms")
    for table in _RENAMED:
        database.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _schema.create(database)
    select = "SELECT number, doc_id, is_file, digest FROM old_documents"
    for number, doc_id, is_file, digest in database.execute(select):
        _rows.add(database, doc_id, is_file, number)
        if digest:  # with no `way`, the next update cuts the file again, for its outline and links
            digest = bytes.fromhex(digest[-_DIGEST_LENGTH:])[:HASH_LENGTH]
            _rows.note_reading(database, number, _rows.Reading(None, None, digest))
        _copy_chunks(database, number)
    database.execute(
        f"INSERT INTO vectors SELECT substr(hash, 1, {HASH_LENGTH}), vector FROM old_vectors"
    )
    for table in _RENAMED:
        database.execute(f"DROP TABLE old_{table}")
    # Its vectors were made without the prefixes that such a model now gets.
    if unused := usual_prefixes(str(_schema.read_setting(database, "model"))):
        _schema.write_settings(database, prefixes=dict.fromkeys(unused, ""))
    _rows.note_deletion(database)


def _copy_chunks(database: sqlite3.Connection, number: int) -> None:
    packer = Packer()
    select = "SELECT id, row FROM old_chunks WHERE id >= ? AND id < ?"
    keys = _rows.key_of(number, 0), _rows.key_of(number + 1, 0)
    for key, row in database.execute(select, keys):
        try:
            chunk = Chunk.from_dict(_schema.parsed(row))
        except OptionError as error:
            raise sqlite3.DatabaseError(str(error)) from None
        _rows.put(database, key, packer.pack(chunk))
