"""Chroma as a store for `ingest`. Needs the `chroma` extra."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk
from ..helpers import flat_metadata
from ._fields import PAGE, restored, storable, whole

__all__ = ["ChromaStore"]


class ChromaStore:
    """A row's document is the chunk's text, and its metadata is `flat_metadata` with `chunk`.

    Chroma needs a vector in each row, so parents go into a second collection, `NAME-parents`.
    """

    def __init__(self, client: Any, name: str) -> None:
        self.collection = client.get_or_create_collection(name, embedding_function=None)
        self.parents = client.get_or_create_collection(f"{name}-parents", embedding_function=None)
        self._most = client.get_max_batch_size()

    def load(self, doc_id: str) -> Iterator[tuple[Chunk, Any]]:
        for collection in (self.collection, self.parents):
            for page in _pages(
                collection, ["metadatas", "embeddings"], {"doc_id": storable(doc_id)}
            ):
                for fields, vector in zip(page["metadatas"], page["embeddings"], strict=True):
                    yield restored(fields["chunk"]), None if collection is self.parents else vector

    def save(self, chunks: list[Chunk], vectors: list[Any]) -> None:
        rows = list(zip(chunks, vectors, strict=True))
        self._upsert(self.collection, [row for row in rows if row[1] is not None])
        self._upsert(self.parents, [(chunk, [0.0]) for chunk, vector in rows if vector is None])

    def remove(self, uuids: list[str]) -> None:
        self.collection.delete(ids=uuids)
        self.parents.delete(ids=uuids)

    def doc_ids(self) -> set[str]:
        pages = (p for each in (self.collection, self.parents) for p in _pages(each, ["metadatas"]))
        rows = (fields or {} for page in pages for fields in page["metadatas"])
        return {fields["doc_id"] for fields in rows if "chunk" in fields}

    def sample(self) -> tuple[Chunk, Any] | None:
        page = self.collection.get(limit=1, include=["metadatas", "embeddings"])
        if page["ids"] and "chunk" in (fields := page["metadatas"][0] or {}):
            return restored(fields["chunk"]), page["embeddings"][0].tolist()
        return None

    def _upsert(self, collection: Any, rows: list[tuple[Chunk, Any]]) -> None:
        for start in range(0, len(rows), self._most):
            chunks, vectors = zip(*rows[start : start + self._most], strict=True)
            ids = [chunk.uuid for chunk in chunks]
            # An upsert keeps the keys that it does not name, so each old one is unset.
            old = collection.get(ids=ids, include=["metadatas"])
            unset = dict(zip(old["ids"], map(dict.fromkeys, old["metadatas"]), strict=True))
            collection.upsert(
                ids=ids,
                embeddings=list(vectors),
                documents=[storable(chunk.text) for chunk in chunks],
                metadatas=[unset.get(chunk.uuid, {}) | _fields(chunk) for chunk in chunks],
            )


def _fields(chunk: Chunk) -> dict[str, Any]:
    flat = storable(flat_metadata(chunk))
    del flat["body"]
    is_refused = ("$", "#", "chroma:")  # such keys are Chroma's own
    return {
        f"metadata_{key}" if key in ("", "chunk") or key.startswith(is_refused) else key: value
        for key, value in flat.items()
    } | {"chunk": whole(chunk)}


def _pages(collection: Any, include: list[str], where: Any = None) -> Iterator[Any]:
    """One `get` fails above 32,766 rows."""
    offset = 0
    while True:
        yield (page := collection.get(where=where, include=include, limit=PAGE, offset=offset))
        if len(page["ids"]) < PAGE:
            return
        offset += PAGE
