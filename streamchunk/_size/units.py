"""The measure for each unit."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from . import Measure
from .characters import Characters
from .words import ApproximateTokens, Words

DEFAULT_TOKENIZER = "cl100k_base"


class Fit(NamedTuple):
    """How chunks fit an embedding model."""

    tokenizer: str | None  # None if the model has no tokenizer.json
    tokens: int  # that it reads, beside its prompt


def tokens_read(tokenizer: Any) -> int | None:
    """By the model that a tokenizer belongs to, if that is known."""
    if tokenizer is None:
        return None
    from .tokenizers import model_limit

    return model_limit(tokenizer)


def make_measure(unit: str, tokenizer: Any) -> Measure:
    if unit == "chars":
        return Characters()
    if unit != "tokens":
        return Words() if unit == "words" else ApproximateTokens()
    from .tokenizers import load_tokens

    return load_tokens(spelt_out(tokenizer))


def spelt_out(tokenizer: Any) -> Any:
    """As a config holds it."""
    if tokenizer is None:
        return DEFAULT_TOKENIZER
    return os.fspath(tokenizer) if isinstance(tokenizer, os.PathLike) else tokenizer
