"""Qdrant as a store for `ingest`. Needs the `qdrant` extra."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from typing import Any

from .._chunk import Chunk
from .._errors import OptionError, needs
from ._fields import PAGE, restored, storable, whole

with needs("qdrant", "qdrant-client"):
    from qdrant_client import models

__all__ = ["QdrantStore"]
_SAVED_AT_ONCE = 128  # a server takes 32 MB in a request


class QdrantStore:
    """A point's payload has `doc_id`, `text`, `kind`, `metadata` and the whole `chunk`.

    With `dimensions`, a collection that is missing is made, for the cosine.
    """

    def __init__(self, client: Any, name: str, dimensions: int | None = None) -> None:
        self._client, self._name = client, name
        if not client.collection_exists(name):
            if dimensions is None:
                raise OptionError(f"there is no collection {name!r}; give `dimensions` to make it")
            vectors = models.VectorParams(size=dimensions, distance=models.Distance.COSINE)
            client.create_collection(name, vectors_config=vectors)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Payload indexes have no effect")  # when embedded
            for field in ("doc_id", "kind"):  # a strict server filters by no other fields
                client.create_payload_index(name, field, models.PayloadSchemaType.KEYWORD)

    def load(self, doc_id: str) -> Iterator[tuple[Chunk, Any]]:
        own = models.Filter(must=[_is("doc_id", storable(doc_id))])
        for point in self._points(scroll_filter=own, with_payload=["chunk"], with_vectors=True):
            yield restored(point.payload["chunk"]), point.vector or None

    def save(self, chunks: list[Chunk], vectors: list[Any]) -> None:
        points = [
            models.PointStruct(id=chunk.uuid, vector=vector or {}, payload=_payload(chunk))
            for chunk, vector in zip(chunks, vectors, strict=True)
        ]
        for start in range(0, len(points), _SAVED_AT_ONCE):
            self._client.upsert(self._name, points[start : start + _SAVED_AT_ONCE], wait=True)

    def remove(self, uuids: list[str]) -> None:
        # By a filter, since the embedded client fails on an id that it never had.
        named = models.Filter(must=[models.HasIdCondition(has_id=list(uuids))])
        self._client.delete(self._name, models.FilterSelector(filter=named), wait=True)

    def doc_ids(self) -> set[str]:
        payloads = (point.payload for point in self._points(with_payload=["doc_id"]))
        return {payload["doc_id"] for payload in payloads if "doc_id" in payload}

    def sample(self) -> tuple[Chunk, Any] | None:
        others = models.Filter(must_not=[_is("kind", "parent")])
        points, _ = self._client.scroll(self._name, others, limit=1, with_vectors=True)
        rows = (point for point in points if "chunk" in point.payload)
        return next(((restored(point.payload["chunk"]), point.vector) for point in rows), None)

    def _points(self, **options: Any) -> Iterator[Any]:
        offset = None
        while True:
            points, offset = self._client.scroll(self._name, limit=PAGE, offset=offset, **options)
            yield from points
            if offset is None:
                return


def _is(key: str, value: str) -> Any:
    return models.FieldCondition(key=key, match=models.MatchValue(value=value))


def _payload(chunk: Chunk) -> dict[str, Any]:
    row = chunk.to_dict()
    shown = {name: storable(row[name]) for name in ("doc_id", "text", "kind", "metadata")}
    return shown | {"chunk": whole(chunk)}
