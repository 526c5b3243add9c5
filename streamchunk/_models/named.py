"""What `evaluation` and `search` share: a model's prompts and reach, and fusion by rank."""

from __future__ import annotations

import copy
import math
import os
import re
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from .._errors import OptionError, needs
from .._size.units import Fit
from .._text.words import without_surrogates

_PROMPT_NAMES = {"query": ("query",), "document": ("document", "passage", "corpus")}
_E5 = re.compile(r"(?i)\be5-(?:small|base|large)(?![\w-]*instruct)")


def usual_prefixes(name: str) -> dict[str, str]:
    """By role. The E5 models were trained with these, but their files do not say so."""
    return {"query": "query: ", "document": "passage: "} if _E5.search(name) else {}


def fusion_score(rank: Any, constant: int = 60) -> Any:
    """Reciprocal rank fusion, for a rank from 0 or an array of them."""
    return 1 / (constant + 1 + rank)


def load_model(kind: str, name: str) -> Any:
    with needs("dense", "sentence-transformers"):
        import sentence_transformers
    try:
        return getattr(sentence_transformers, kind)(name)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise OptionError(
            f"cannot load the model {name!r}; check its name, or give a folder ({cause})"
        ) from error


class Model:
    """A sentence-transformers model. A role is `query` or `document`."""

    def __init__(self, name: str, prefixes: Mapping[str, str | None] | None = None) -> None:
        """`prefixes`, by role, take the place of the model's own prompts."""
        self._model = load_model("SentenceTransformer", name)
        self._lock = threading.Lock()  # its tokenizer must not be shared between threads
        usual = usual_prefixes(name)
        self.prefixes = {role: self._own_prompt(role) or usual.get(role) for role in _PROMPT_NAMES}
        self.prefixes |= {role: text for role, text in (prefixes or {}).items() if text is not None}
        self._tokenizer = f"hf:{name if '/' in name else f'sentence-transformers/{name}'}"
        if os.path.isdir(name):
            self._tokenizer = os.path.join(os.path.abspath(name), "tokenizer.json")

    def with_prefixes(self, prefixes: Mapping[str, str]) -> Model:
        """It shares the loaded weights."""
        model = copy.copy(self)
        model.prefixes = self.prefixes | dict(prefixes)
        return model

    def encode(self, role: str, texts: Sequence[str]) -> Any:
        """Unit vectors."""
        encode = getattr(self._model, f"encode_{role}")
        with self._lock:
            return encode(
                [without_surrogates(text) for text in texts],
                prompt=self.prefixes[role],
                normalize_embeddings=True,
                show_progress_bar=False,
            )

    def count_truncated(self, texts: Sequence[str]) -> int:
        """How many of these the model reads only the start of."""
        limit = self._limit()
        return sum(length > limit for length in self._lengths(texts)) if texts and limit else 0

    def fit(self) -> Fit | None:
        """With which it reads every chunk whole. None if it reads any length."""
        tokenizer = self._model.tokenizer
        special = tokenizer.num_special_tokens_to_add() if callable(tokenizer) else 0
        room = self._limit() - (self._lengths([""])[0] - special)
        return Fit(self._tokenizer, room) if room > 0 else None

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
        texts = [(self.prefixes["document"] or "") + text for text in texts]
        if callable(tokenizer):
            return [len(ids) for ids in tokenizer(texts, verbose=False)["input_ids"]]
        whole = type(tokenizer).from_str(tokenizer.to_str())
        whole.no_truncation()
        return [len(each.ids) for each in whole.encode_batch(texts, add_special_tokens=False)]


named_model = lru_cache(maxsize=2)(Model)
