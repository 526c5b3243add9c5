"""PostgreSQL with pgvector as a store for `ingest`. Needs the `postgres` extra."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk
from .._errors import needs
from .._settings import checks
from ._fields import PAGE, restored, storable, whole

with needs("postgres", "'psycopg[binary]'"):
    from psycopg import sql
    from psycopg.rows import tuple_row

__all__ = ["PostgresStore"]

_CREATE = """
    CREATE TABLE {table} (
        uuid uuid PRIMARY KEY, doc_id text NOT NULL, text text NOT NULL, metadata jsonb NOT NULL,
        chunk text NOT NULL, embedding {vector}
    );
    CREATE INDEX ON {table} (doc_id, uuid)
"""
_SAVE = """
    INSERT INTO {table} VALUES (%s, %s, %s, %s::jsonb, %s, %s::vector) ON CONFLICT (uuid) DO UPDATE
    SET metadata = excluded.metadata, chunk = excluded.chunk, embedding = excluded.embedding
"""
_LOAD = """
    SELECT uuid, chunk, embedding::text FROM {table}
    WHERE doc_id = %s AND uuid > %s ORDER BY uuid LIMIT %s
"""
_BEFORE_ALL = "00000000-0000-0000-0000-000000000000"


class PostgresStore:
    """Takes a psycopg connection of its own, on which it commits. A missing table is made.

    Give `dimensions` if you will index the column `embedding`, since pgvector needs them for that.
    """

    def __init__(
        self, connection: Any, table: str = "chunks", dimensions: int | None = None
    ) -> None:
        self._connection, self._table = connection, sql.Identifier(*table.split("."))
        width = "" if dimensions is None else f"({checks.integer('dimensions', dimensions, 1)})"
        name = self._table.as_string(connection)
        with connection.transaction():
            # Workers may start together.
            connection.execute("SELECT pg_advisory_xact_lock(hashtext('streamchunk'))")
            if self._run("SELECT to_regclass(%s)", name) == [(None,)]:
                connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
                vector = sql.SQL("vector" + width)
                connection.execute(sql.SQL(_CREATE).format(table=self._table, vector=vector))

    def load(self, doc_id: str) -> Iterator[tuple[Chunk, Any]]:
        rows = self._run(_LOAD, storable(doc_id), _BEFORE_ALL, PAGE)
        while rows:
            yield from (
                (restored(chunk), vector and json.loads(vector)) for _, chunk, vector in rows
            )
            is_full = len(rows) == PAGE
            rows = self._run(_LOAD, storable(doc_id), rows[-1][0], PAGE) if is_full else []

    def save(self, chunks: list[Chunk], vectors: list[Any]) -> None:
        rows = [
            (
                chunk.uuid,
                storable(chunk.doc_id),
                storable(chunk.text),
                json.dumps(storable(chunk.to_dict()["metadata"])),
                whole(chunk),
                None if vector is None else json.dumps(vector),
            )
            for chunk, vector in zip(chunks, vectors, strict=True)
        ]
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.executemany(sql.SQL(_SAVE).format(table=self._table), rows)

    def remove(self, uuids: list[str]) -> None:
        self._run("DELETE FROM {table} WHERE uuid = ANY(%s::uuid[])", uuids)

    def doc_ids(self) -> list[str]:
        return [doc_id for (doc_id,) in self._run("SELECT DISTINCT doc_id FROM {table}")]

    def sample(self) -> tuple[Chunk, Any] | None:
        select = "SELECT chunk, embedding::text FROM {table} WHERE embedding IS NOT NULL LIMIT 1"
        return next(((restored(chunk), json.loads(v)) for chunk, v in self._run(select)), None)

    def _run(self, statement: str, *values: object) -> list[Any]:
        connection = self._connection
        with connection.transaction(), connection.cursor(row_factory=tuple_row) as cursor:
            cursor.execute(sql.SQL(statement).format(table=self._table), values)
            return list(cursor) if cursor.description else []
