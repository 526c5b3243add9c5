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
    """`kind` names a class of sentence-transformers. No code that comes with a model is run."""
    with needs("dense", "sentence-transformers"):
        import sentence_transformers
    try:
        model = getattr(sentence_transformers, kind)(name, trust_remote_code=False)
    except (OSError, ValueError, ImportError) as error:
        if "trust_remote_code" in str(error):
            raise _needs_own_code(name) from error
        cause = str(error).strip().partition("\n")[0]
        advice = "" if os.path.isdir(name) else "; check its name, or give a folder"
        raise OptionError(f"cannot load the model {name!r}{advice} ({cause})") from error
    # In these two cases the library makes do with a stand-in, whose vectors mean nothing.
    if _names_unknown_network(model):
        raise _needs_own_code(name)
    if _lacks_vocabulary(model):
        raise OptionError(
            f"the model {name!r} has no tokenizer.json, nor any other file with its vocabulary; "
            "get the whole model, or choose another"
        )
    return model


def _needs_own_code(name: str) -> OptionError:
    return OptionError(
        f"the model {name!r} needs remote code (trust_remote_code), which streamchunk never runs; "
        "choose another model or, if you trust this one, load it in Python and pass a function"
    )


def _names_unknown_network(model: Any) -> bool:
    """Some models still name their own code, though transformers has since taken it in."""
    import transformers

    for module in model.modules():
        if isinstance(module, transformers.PreTrainedModel):
            code = getattr(module.config, "auto_map", None) or {}
            networks = [path for role, path in code.items() if role.startswith("AutoModel")]
            is_known = any(hasattr(transformers, path.rpartition(".")[2]) for path in networks)
            return bool(networks) and not is_known
    return False


def _lacks_vocabulary(model: Any) -> bool:
    tokenizer = getattr(model, "tokenizer", None)
    special = getattr(tokenizer, "all_special_ids", None)
    return special is not None and len(tokenizer) <= len(special)  # type: ignore[arg-type]


def _tokenizer_of(name: str) -> str | None:
    """A model's tokenizer as a chunker takes it. None if the model has no tokenizer.json."""
    if os.path.isdir(name):
        path = os.path.join(os.path.abspath(name), "tokenizer.json")
        return path if os.path.isfile(path) else None
    from huggingface_hub import try_to_load_from_cache

    repository = name if "/" in name else f"sentence-transformers/{name}"
    # Loading the model has asked for the file, and the cache remembers a file that does not exist.
    cached = try_to_load_from_cache(repository, "tokenizer.json")
    is_absent = cached is not None and not isinstance(cached, str)
    return None if is_absent else f"hf:{repository}"


class Model:
    """A sentence-transformers model. A role is `query` or `document`."""

    def __init__(self, name: str, prefixes: Mapping[str, str | None] | None = None) -> None:
        """`prefixes`, by role, take the place of the model's own prompts."""
        self._model = load_model("SentenceTransformer", name)
        self._lock = threading.Lock()  # its tokenizer must not be shared between threads
        usual = usual_prefixes(name)
        self.prefixes = {role: self._own_prompt(role) or usual.get(role) for role in _PROMPT_NAMES}
        self.prefixes |= {role: text for role, text in (prefixes or {}).items() if text is not None}
        self._tokenizer = _tokenizer_of(name)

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
