"""Embedding what is new, with the same model as before, and finding the nearest vectors."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from operator import mul
from sqlite3 import Connection
from typing import Any

from .._errors import OptionError
from .._models.embedder import Batch, Vector, load_embedder, model_of
from .._text.words import without_surrogates
from . import _rows
from ._database import read_settings, write_settings

_PROBE = "In 1932, the quick brown fox jumped over a lazy dog: why was it there, and how?"
_SAME = 0.999  # the least cosine between two machines' vectors of one model


class Embedder:
    def __init__(self, embed: Any) -> None:
        self.given = embed
        self._call = dict.fromkeys(("query", "document"), embed)
        self.model = model_of(embed)
        self.name: str | None = embed if self.model else None
        if self.model:
            self._call = {role: partial(self.model.encode, role) for role in self._call}
        else:
            load_embedder(embed)

    def embed(self, role: str, texts: list[str]) -> list[Vector]:
        answer = Batch(self._call[role], [without_surrogates(text) for text in texts]).run()
        if isinstance(answer, Exception):
            raise answer
        return answer

    @cached_property
    def probe(self) -> list[float]:
        return list(self.embed("document", [_PROBE])[0])

    def check(self, stored: list[float] | None) -> None:
        if stored is not None and stored != self.probe:
            if len(stored) != len(self.probe) or sum(map(mul, stored, self.probe)) < _SAME:
                raise _another_model()

    def fill(self, database: Connection, ids: Sequence[int]) -> int:
        """Gives these chunks their vectors, and returns how many texts were embedded for it."""
        if (stored := read_settings(database).get("probe")) is None:
            write_settings(database, probe=self.probe)
        self.check(stored)
        select = f"SELECT hash, row FROM chunks WHERE id = ? AND {_LACKS_VECTOR}"
        rows = (each for key in ids for each in database.execute(select, (key,)))
        texts = {digest: _rows.restored(row).text for digest, row in rows}
        vectors = self.embed("document", list(texts.values())) if texts else []
        _check_width(database, vectors)
        packed = list(map(_rows.packed, vectors))
        database.executemany("INSERT INTO vectors VALUES (?, ?)", zip(texts, packed, strict=True))
        return len(texts)


_LACKS_VECTOR = (
    "hash IS NOT NULL AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.hash = chunks.hash)"
)


def lacking(database: Connection) -> list[int]:
    """The id of one chunk for each text that has no vector."""
    select = f"SELECT min(id) FROM chunks WHERE {_LACKS_VECTOR} GROUP BY hash ORDER BY 1"
    return [key for (key,) in database.execute(select)]


def _check_width(database: Connection, vectors: list[Vector]) -> None:
    """The probe says nothing of an embedder that gives it a zero vector."""
    select = "SELECT length(vector) / 4 FROM vectors WHERE length(vector) LIMIT 1"
    for (width,) in database.execute(select).fetchall():
        if any(vector and len(vector) != width for vector in vectors):
            raise _another_model()


def _another_model() -> OptionError:
    return OptionError(
        "the index holds the vectors of another model; give that one, or embed all again with "
        "`streamchunk index --rebuild` or `update(rebuild=True)`"
    )


class Matrix:
    """All the vectors, in memory."""

    def __init__(self, database: Connection) -> None:
        self.keys: list[_rows.Key] = []
        self._data = bytearray()
        for doc_id, key, vector in _rows.vectors(database):
            self.keys.append((doc_id, key))
            self._data += vector

    def nearest(self, query: Vector) -> Iterator[tuple[_rows.Key, float]]:
        """Keys with their cosines, best first, while those are above zero."""
        if not query or not self.keys:
            return
        if len(self._data) != 4 * len(query) * len(self.keys):
            raise _another_model()
        cosines: Any
        order: Any
        try:
            import numpy as np
        except ImportError:  # a callable embedder needs no extra
            rows = struct.iter_unpack(f"<{len(query)}f", self._data)
            cosines = [sum(map(mul, row, query)) for row in rows]
            order = sorted(range(len(cosines)), key=lambda n: -cosines[n])
        else:
            matrix = np.frombuffer(self._data, "<f4").reshape(-1, len(query))
            cosines = matrix @ np.array(query, "<f4")
            order = np.argsort(-cosines, kind="stable")
        for n in takewhile(lambda n: cosines[n] > 0, order):
            yield self.keys[n], float(cosines[n])
