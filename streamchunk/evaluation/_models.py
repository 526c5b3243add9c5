"""sentence-transformers models, and embeddings cached by model and content hash."""

from __future__ import annotations

import hashlib
import math
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from .. import OptionError
from .._topics.embedder import load_model

_BATCH = 256  # texts stored at a time, so that an interrupted run keeps its work
_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}


class Embedder:
    def __init__(
        self, name: str, cache: str | os.PathLike[str] | None, prefixes: Mapping[str, str | None]
    ) -> None:
        """`prefixes`, by role, take the place of the model's own prompts."""
        self._model = load_model("SentenceTransformer", name)
        self._prefixes = {
            role: self._own_prompt(role) if prefix is None else prefix
            for role, prefix in prefixes.items()
        }
        self._name = name
        self._tokenizer = f"hf:{name if '/' in name else f'sentence-transformers/{name}'}"
        if os.path.isdir(name):  # a folder may be trained again under the same name
            self._tokenizer = os.path.join(name, "tokenizer.json")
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

    def count_truncated(self, texts: Sequence[str]) -> int:
        """How many of these the model reads only the start of."""
        limit = self._limit()
        return sum(length > limit for length in self._lengths(texts)) if texts and limit else 0

    def fitting_options(self) -> tuple[str, int]:
        """The `tokenizer` and `size` with which it reads every chunk whole."""
        tokenizer = self._model.tokenizer
        special = tokenizer.num_special_tokens_to_add() if callable(tokenizer) else 0
        return self._tokenizer, self._limit() - (self._lengths([""])[0] - special)

    def _own_prompt(self, role: str) -> str | None:
        """Left to itself, the model would take an empty `document` prompt over its `passage`."""
        return next(filter(None, map(self._model.prompts.get, _PROMPT_NAMES[role])), None)

    def _limit(self) -> int:
        """In tokens, or 0 for none."""
        tokenizer = getattr(self._model, "tokenizer", None)
        if not callable(tokenizer):  # a static model reads all that its bare tokenizer gives it
            return int((getattr(tokenizer, "truncation", None) or {}).get("max_length", 0))
        limit = self._model.max_seq_length
        return int(limit) if limit and math.isfinite(limit) else 0

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        tokenizer = self._model.tokenizer
        texts = [(self._prefixes["document"] or "") + text for text in texts]
        if callable(tokenizer):
            return [len(ids) for ids in tokenizer(texts, verbose=False)["input_ids"]]
        whole = type(tokenizer).from_str(tokenizer.to_str())
        whole.no_truncation()
        return [len(each.ids) for each in whole.encode_batch(texts, add_special_tokens=False)]

    def _embed(self, database: sqlite3.Connection, texts: Sequence[str], role: str) -> Any:
        database.execute(
            "CREATE TABLE IF NOT EXISTS vectors "
            "(model, role, content_hash, vector, PRIMARY KEY (model, role, content_hash))"
        )
        select = "SELECT vector FROM vectors WHERE model = ? AND role = ? AND content_hash = ?"
        prefix = self._prefixes[role]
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
        encode = getattr(self._model, f"encode_{role}")
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            vectors = encode(
                batch, prompt=prefix, normalize_embeddings=True, show_progress_bar=False
            )
            rows = [
                (*keys[text], v.astype("<f4").tobytes())
                for text, v in zip(batch, vectors, strict=True)
            ]
            with database:
                database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
        return np.stack(
            [np.frombuffer(database.execute(select, keys[t]).fetchone()[0], "<f4") for t in texts]
        )
