"""The measure for each unit."""

from __future__ import annotations

import os
from typing import Any

from . import Measure
from .characters import Characters
from .words import ApproximateTokens, Words

DEFAULT_TOKENIZER = "cl100k_base"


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
