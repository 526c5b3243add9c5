"""Embedding what is new, with the same model as before, and finding the nearest vectors."""

from __future__ import annotations

import struct
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import takewhile
from operator import mul
from sqlite3 import Connection
from typing import Any

from .._errors import OptionError
from .._models.embedder import Batch, Vector, load_embedder, model_of
from .._models.named import Model
from .._text.words import without_surrogates
from . import _records, _rows
from ._candidates import COLUMNS, KEYS_OF_DOCUMENT, Candidate
from ._schema import read_setting, write_settings

_PROBE = "In 1932, the quick brown fox jumped over a lazy dog: why was it there, and how?"
_SAME = 0.999  # the least cosine between two machines' vectors of one model


class Embedder:
    def __init__(self, embed: Any, prefixes: Mapping[str, str] | None = None) -> None:
        """`prefixes` stand before each text, by its role, in place of a model's own prompts."""
        self.given, self.prefixes = embed, dict(prefixes or {})
        self.model = model_of(embed)
        self.name: str | None = embed if self.model else None
        if isinstance(self.model, Model):
            self.model = self.model.with_prefixes(self.prefixes)
        elif not self.model:
            load_embedder(embed)

    def embed(self, role: str, texts: list[str]) -> list[Vector]:
        prefix = "" if isinstance(self.model, Model) else self.prefixes.get(role, "")
        call = partial(self.model.encode, role) if self.model else self.given
        answer = Batch(call, [without_surrogates(prefix + text) for text in texts]).run()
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

    def fill(self, database: Connection, keys: Sequence[int]) -> int:
        """Gives these chunks their vectors, and returns how many texts were embedded for it."""
        if (stored := read_setting(database, "probe")) is None:
            write_settings(database, probe=self.probe)
        self.check(stored)
        select = (
            "SELECT hash, data FROM chunks CROSS JOIN records USING (id) "
            f"WHERE key = ? AND {_LACKS_VECTOR}"
        )
        rows = (each for key in keys for each in database.execute(select, (key,)))
        texts = {text_hash: _records.text_of(data) for text_hash, data in rows}
        vectors = self.embed("document", list(texts.values())) if texts else []
        _check_width(database, vectors)
        for text_hash, vector in zip(texts, vectors, strict=True):
            _rows.put_vector(database, text_hash, vector)
        return len(texts)


_LACKS_VECTOR = (
    "hash IS NOT NULL AND NOT EXISTS (SELECT 1 FROM vectors WHERE vectors.hash = chunks.hash)"
)


def lacking(database: Connection) -> list[int]:
    """The key of one chunk for each text that has no vector."""
    select = f"SELECT min(key) FROM chunks WHERE {_LACKS_VECTOR} GROUP BY hash ORDER BY 1"
    return [key for (key,) in database.execute(select)]


def _check_width(database: Connection, vectors: list[Vector]) -> None:
    """The probe says nothing of an embedder that gives it a zero vector."""
    select = "SELECT length(vector) / 4 FROM vectors WHERE length(vector) LIMIT 1"
    for (width,) in database.execute(select).fetchall():
        if any(vector and len(vector) != width for vector in vectors):
            raise _another_model()


def _another_model() -> OptionError:
    return OptionError(
        "the index holds the vectors of another model, or of another passage prefix; give that "
        "one, or embed all again with `streamchunk index --rebuild` or `update(rebuild=True)`"
    )


class Matrix:
    """All the vectors, in memory."""

    def __init__(self, database: Connection) -> None:
        self._chunks: list[Any] = []  # the fields of each one's `Candidate`
        self._data = bytearray()
        # In the order that settles ties.
        select = (
            f"SELECT vector, {COLUMNS} FROM documents CROSS JOIN chunks ON {KEYS_OF_DOCUMENT} "
            "CROSS JOIN vectors USING (hash) WHERE length(vector) ORDER BY doc_id, key"
        )
        for row in database.execute(select):
            self._data += row[0]
            self._chunks.append(row[1:])

    def nearest(self, query: Vector) -> Iterator[tuple[Candidate, float]]:
        """Chunks with their cosines, best first, while those are above zero."""
        if not query or not self._chunks:
            return
        if len(self._data) != 4 * len(query) * len(self._chunks):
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
            yield Candidate._make(self._chunks[n]), float(cosines[n])
