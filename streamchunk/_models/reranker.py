"""The reranker of `search` and `evaluation`: it reads a question beside each of the best texts."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from .._errors import OptionError, describe
from .._settings.checks import abandon, refuse
from .._text.words import without_surrogates
from .named import load_model

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEPTH = 20  # texts that it reads; its time grows with them, and its gain hardly does

Score = Callable[[str, list[str]], Any]


def load_reranker(rerank: object) -> Score | None:
    """`rerank` is a flag, the name or folder of a cross-encoder, or a callable."""
    if rerank is None or rerank is False:
        return None
    if rerank is True:
        return _cross_encoder(MODEL)
    if isinstance(rerank, str) and rerank.removeprefix("hf:"):
        return _cross_encoder(rerank.removeprefix("hf:"))
    # A model object is callable too, but wants tensors.
    if not callable(rerank) or hasattr(rerank, "forward"):
        refuse("rerank", "True, a model's name, or a callable (query, texts) -> scores", rerank)
    return rerank


def reranked(score: Score, query: str, texts: Sequence[str]) -> list[tuple[int, float]]:
    """Places in `texts` with their scores, best first. Ties keep their order."""
    if not texts:
        return []
    answer = score(without_surrogates(query), list(map(without_surrogates, texts)))
    if hasattr(answer, "__await__"):
        abandon(answer)
        raise OptionError("rerank must be a plain callable, not an async one")
    try:
        scores = [float(each) for each in answer]
    except (TypeError, ValueError):
        raise OptionError(f"rerank must return numbers, but returned {describe(answer)}") from None
    if len(scores) != len(texts):
        raise OptionError(f"rerank must return {len(texts)} scores, one a text, not {len(scores)}")
    if not all(map(math.isfinite, scores)):
        raise OptionError("rerank must return finite numbers, not NaN or infinity")
    return sorted(enumerate(scores), key=lambda each: -each[1])


@lru_cache(maxsize=1)
def _cross_encoder(name: str) -> Score:
    model = load_model("CrossEncoder", name)
    lock = threading.Lock()  # its tokenizer must not be shared between threads

    def score(query: str, texts: list[str]) -> Any:
        with lock:
            return model.predict([(query, text) for text in texts], show_progress_bar=False)

    return score
