"""Chunks as Arrow tables and Parquet files, in a fixed schema. Needs the `arrow` extra."""

from __future__ import annotations

import io
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from .. import Chunk, Chunker, DecodeError, OptionError
from .._documents.output_files import replacing
from .._errors import describe, needs

with needs("arrow", "pyarrow"):
    import pyarrow as pa
    import pyarrow.fs
    import pyarrow.parquet as pq

__all__ = ["SCHEMA", "chunk_table", "read_failures", "read_parquet", "write_parquet"]

_FORMAT_KEY = b"streamchunk.format"
_FAILURES_KEY = b"streamchunk.failures"
_BATCH_CHUNKS, _BATCH_CHARACTERS = 8192, 4_000_000  # bounds memory, and Arrow's 32-bit offsets
_URI = re.compile(r"[A-Za-z][\w+.-]+:/")  # one letter is a Windows drive
_READ_ERRORS = (pa.ArrowException, ValueError, TypeError, OverflowError, RecursionError, OSError)

_TEXT, _NUMBER, _TEXTS = pa.string(), pa.int64(), pa.list_(pa.field("element", pa.string()))
_LINK = pa.struct({"text": _TEXT, "url": _TEXT, "is_image": pa.bool_()})

# The keys of `Chunk.to_dict`. `metadata` is JSON text, since its keys differ between documents.
SCHEMA = pa.schema(
    {
        "id": _TEXT,
        "doc_id": _TEXT,
        "index": _NUMBER,
        "text": _TEXT,
        "body": _TEXT,
        "headings": _TEXTS,
        "section": _TEXT,
        "anchor": _TEXT,
        "kind": _TEXT,
        "size": _NUMBER,
        "start": _NUMBER,
        "end": _NUMBER,
        "start_line": _NUMBER,
        "end_line": _NUMBER,
        "page": _NUMBER,
        "strategy": _TEXT,
        "parent_id": _TEXT,
        "keywords": _TEXTS,
        "content_hash": _TEXT,
        "uuid": _TEXT,
        "metadata": _TEXT,
        "end_page": _NUMBER,
        "links": pa.list_(pa.field("element", _LINK)),
        "prefix_length": _NUMBER,
    },
    metadata={_FORMAT_KEY: b"4"},
)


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


def write_parquet(chunks: Iterable[Chunk], where: Any, *, failures: Sequence[str] = ()) -> None:
    """Write to a path, a URI or an open binary file, a row group at a time.

    After a failure, a path or URI keeps its old file, and an open file is not valid Parquet.
    `failures` are messages on the documents that the chunks lack. It may grow until they end.
    """
    with _open_to_write(where) as file:
        outlet = _Outlet(file)
        with pq.ParquetWriter(outlet, SCHEMA, compression="zstd") as writer:
            try:
                for batch in _batches(chunks):
                    writer.write_batch(batch)
                if failures:
                    writer.add_key_value_metadata({_FAILURES_KEY: json.dumps(list(failures))})
            except BaseException:
                outlet.is_cut_off = True
                raise


class _Outlet:
    """Arrow's writer always ends with a footer, which would pass a part off as the whole."""

    closed = is_cut_off = False

    def __init__(self, file: Any) -> None:
        self._file = file

    def write(self, data: bytes) -> None:
        if not self.is_cut_off:
            self._file.write(data)


def _open_to_write(where: Any) -> AbstractContextManager[Any]:
    if not isinstance(where, str | os.PathLike):
        if isinstance(where, io.TextIOBase) or not hasattr(where, "write"):
            message = f"where must be a path or an open binary file, not {describe(where)}"
            raise OptionError(message)
        return nullcontext(where)
    path = os.path.expanduser(os.fsdecode(where))
    if _URI.match(path) and not os.path.exists(path):
        system, path = pyarrow.fs.FileSystem.from_uri(path)
        if not isinstance(system, pyarrow.fs.LocalFileSystem):
            return _uploading(system, path)
    return replacing(path)


@contextmanager
def _uploading(system: Any, path: str) -> Iterator[Any]:
    """Arrow cannot abandon an upload, so none starts before the file is whole."""
    with tempfile.TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        with system.open_output_stream(path, compression=None) as remote:
            shutil.copyfileobj(draft, remote)


def read_parquet(where: Any) -> Iterator[Chunk]:
    """The chunks of a Parquet file of format 1 to 4. Any other content raises `OptionError`."""
    try:
        yield from _read_chunks(where)
    except _READ_ERRORS as error:
        # Arrow reports damage as a bare OSError. One from the system says nothing of the content.
        is_system = isinstance(error, OSError) and (error.errno or type(error) is not OSError)
        if is_system or isinstance(error, OptionError | MemoryError):
            raise
        cause = " ".join(str(error).split())
        message = f"cannot read chunks from {describe(where)}: {cause}"
        raise OptionError(message) from error


def read_failures(where: Any) -> list[str]:
    """A message for each document that the run which wrote this file could not chunk."""
    footer = pq.read_metadata(where).metadata or {}
    return list(json.loads(footer.get(_FAILURES_KEY, "[]")))


def _read_chunks(where: Any) -> Iterator[Chunk]:
    with pq.ParquetFile(where) as file:
        version = (file.schema_arrow.metadata or {}).get(_FORMAT_KEY, b"1")
        if version not in (b"1", b"2", b"3", b"4"):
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
    except OverflowError:
        numbers = [field.name for field in SCHEMA if field.type == _NUMBER]
        _, name, where = max((abs(row.get(n) or 0), n, row["id"]) for row in rows for n in numbers)
        raise OptionError(
            f"the {name} of {where!r} is too large for Arrow; use JSON Lines"
        ) from None
