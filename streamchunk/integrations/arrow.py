"""Chunks as Arrow tables and Parquet files, in one fixed schema. Needs the `arrow` extra."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from .. import Chunk, Chunker, DecodeError, OptionError
from .._errors import needs

with needs("arrow", "pyarrow"):
    import pyarrow as pa
    import pyarrow.parquet as pq

__all__ = ["SCHEMA", "chunk_table", "read_parquet", "write_parquet"]

_FORMAT_KEY, _FORMAT = b"streamchunk.format", b"1"
_BATCH_CHUNKS, _BATCH_CHARACTERS = 8192, 4_000_000  # bounds memory, and Arrow's 32-bit offsets

_TEXT, _NUMBER, _TEXTS = pa.string(), pa.int64(), pa.list_(pa.field("element", pa.string()))
# The keys of `Chunk.to_dict`. `metadata` is JSON text, since its keys differ between documents.
SCHEMA = pa.schema(
    {
        "id": _TEXT, "doc_id": _TEXT, "index": _NUMBER, "text": _TEXT, "body": _TEXT,
        "headings": _TEXTS, "section": _TEXT, "anchor": _TEXT, "kind": _TEXT, "size": _NUMBER,
        "start": _NUMBER, "end": _NUMBER, "start_line": _NUMBER, "end_line": _NUMBER,
        "page": _NUMBER, "strategy": _TEXT, "parent_id": _TEXT, "keywords": _TEXTS,
        "content_hash": _TEXT, "uuid": _TEXT, "metadata": _TEXT,
    },
    metadata={_FORMAT_KEY: _FORMAT},
)  # fmt: skip


def chunk_table(
    chunker: Chunker, table: Any, text_column: str = "text", id_column: str = "doc_id"
) -> Any:
    """One row for each chunk of a table's or record batch's documents, in `SCHEMA`."""
    for option, name in (("text_column", text_column), ("id_column", id_column)):
        if name not in table.column_names:
            raise OptionError(f"{option}={name!r} is not among the columns {table.column_names}")
    chunks = _chunk_rows(chunker, table[text_column], table[id_column])
    return pa.Table.from_batches(_batches(chunks), SCHEMA)


def _chunk_rows(chunker: Chunker, texts: Any, ids: Any) -> Iterator[Chunk]:
    for row, (text, doc_id) in enumerate(zip(texts, ids, strict=True)):
        if (document := text.as_py()) in (None, "", b""):
            continue
        if not doc_id.is_valid:
            raise OptionError(f"row {row} has text but its id is null")
        try:
            yield from chunker.chunk(document, doc_id=str(doc_id.as_py()))
        except DecodeError as error:
            error.add_note(f"in row {row}")
            raise


def write_parquet(chunks: Iterable[Chunk], where: Any) -> None:
    """Write to a path or an open binary file, a row group at a time."""
    with pq.ParquetWriter(where, SCHEMA, compression="zstd") as writer:
        for batch in _batches(chunks):
            writer.write_batch(batch)


def read_parquet(where: Any) -> Iterator[Chunk]:
    """The chunks of a Parquet file in `SCHEMA`."""
    with pq.ParquetFile(where) as file:
        version = (file.schema_arrow.metadata or {}).get(_FORMAT_KEY, _FORMAT)
        if version != _FORMAT:
            raise OptionError(
                f"this file has format {version.decode()}; upgrade streamchunk to read it"
            )
        for batch in file.iter_batches(1024):
            for row in batch.to_pylist():
                yield Chunk.from_dict(row | {"metadata": json.loads(row.get("metadata") or "{}")})


def _batches(chunks: Iterable[Chunk]) -> Iterator[Any]:
    rows: list[dict[str, Any]] = []
    characters = 0
    for chunk in chunks:
        row = chunk.to_dict()
        row["metadata"] = json.dumps(row["metadata"])
        rows.append(row)
        characters += len(chunk.text) + len(row["metadata"])
        if len(rows) >= _BATCH_CHUNKS or characters >= _BATCH_CHARACTERS:
            yield _batch(rows)
            rows, characters = [], 0
    if rows:
        yield _batch(rows)


def _batch(rows: list[dict[str, Any]]) -> Any:
    try:
        return pa.RecordBatch.from_pylist(rows, SCHEMA)
    except UnicodeEncodeError as error:
        near = error.object[max(0, error.start - 20) : error.end]
        raise OptionError(
            f"Arrow cannot hold the lone surrogate in {near!a}; use JSON Lines"
        ) from None
