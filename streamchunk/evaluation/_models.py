"""Embeddings, cached by model and content hash."""

from __future__ import annotations

import hashlib
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from .. import OptionError
from .._models.named import Model

_BATCH = 256  # texts stored at a time, so that an interrupted run keeps its work


class Embedder(Model):
    def __init__(
        self, name: str, cache: str | os.PathLike[str] | None, prefixes: Mapping[str, str | None]
    ) -> None:
        super().__init__(name, prefixes)
        self._name = name
        if os.path.isdir(name):  # a folder may be trained again under the same name
            changed = max(path.stat().st_mtime_ns for path in Path(name).rglob("*"))
            self._name = f"{os.path.abspath(name)}@{changed}"
        default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "streamchunk")
        self._path = Path(cache or default, "embeddings.sqlite")
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def embed(self, texts: Sequence[str], role: str) -> Any:
        """Unit vectors. `role` is `query` or `document`, which some models embed differently."""
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database:
                return self._embed(database, texts, role)
        except sqlite3.DatabaseError as error:
            raise OptionError(
                f"cannot use the cache {self._path} ({error}); it is safe to delete"
            ) from None

    def _embed(self, database: sqlite3.Connection, texts: Sequence[str], role: str) -> Any:
        database.execute(
            "CREATE TABLE IF NOT EXISTS vectors "
            "(model, role, content_hash, vector, PRIMARY KEY (model, role, content_hash))"
        )
        select = "SELECT vector FROM vectors WHERE model = ? AND role = ? AND content_hash = ?"
        prefix = self.prefixes[role]
        keys = {
            text: (
                self._name,
                role if prefix is None else f"{role}:{prefix}",
                hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest(),
            )
            for text in texts
        }
        missing = [
            text for text, key in keys.items() if not database.execute(select, key).fetchone()
        ]
        missing.sort(key=len)  # like lengths need the least padding
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            vectors = self.encode(role, batch)
            rows = [
                (*keys[text], v.astype("<f4").tobytes())
                for text, v in zip(batch, vectors, strict=True)
            ]
            with database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
        return np.stack(
            [np.frombuffer(database.execute(select, keys[t]).fetchone()[0], "<f4") for t in texts]
        )
