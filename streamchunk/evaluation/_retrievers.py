"""Rankings of texts for questions: BM25, dense, both fused, and a cross-encoder on top."""

from __future__ import annotations

import os
import unicodedata
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from .. import OptionError
from .._errors import needs
from .._models.named import fusion_score
from .._models.reranker import DEPTH, load_reranker, reranked

with needs("eval", "bm25s PyStemmer"):
    import bm25s
    import numpy as np
    import Stemmer

from ._models import Embedder
from ._terms import TERM

DENSE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


class Retriever:
    def __init__(
        self,
        kind: str,
        model: str | None,
        rerank: bool | str,
        language: str,
        cache: str | os.PathLike[str] | None,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
    ) -> None:
        if kind not in ("bm25", "dense", "fused"):
            raise OptionError(f"retriever must be 'bm25', 'dense' or 'fused', not {kind!r}")
        dense = {"model": model, "query_prefix": query_prefix, "passage_prefix": passage_prefix}
        for name, value in dense.items():
            if kind == "bm25" and value:
                raise OptionError(
                    f"{name}={value!r} is only for the retrievers 'dense' and 'fused'"
                )
        if language not in (*Stemmer.algorithms(), "none"):
            known = ", ".join(Stemmer.algorithms())
            raise OptionError(f"language must be 'none' or one of {known}; not {language!r}")
        self._language = language
        self._lexical = kind != "dense"
        prefixes = {"query": query_prefix, "document": passage_prefix}
        self._embedder = Embedder(model or DENSE_MODEL, cache, prefixes) if kind != "bm25" else None
        self._reranker = load_reranker(rerank or None)

    def count_truncated(self, name: str, texts: Sequence[str]) -> int:
        """How many texts the embedder cuts short. It warns if there are any."""
        if not self._embedder or not (count := self._embedder.count_truncated(texts)):
            return 0
        tokenizer, size = self._embedder.fit() or (None, 0)
        cure = f"tokenizer={tokenizer!r} with size={size}" if tokenizer else "a smaller size"
        warnings.warn(
            f"{name}: the model reads only the start of {count:,} of {len(texts):,} chunks; "
            f"{cure} fits them",
            stacklevel=4,
        )
        return count

    def rank(self, texts: Sequence[str], questions: Sequence[str]) -> Iterator[Sequence[int]]:
        """For each question, indexes into `texts`, best first."""
        if not texts:
            yield from ([] for _ in questions)
            return
        sources = [self._by_terms(texts, questions)] if self._lexical else []
        if self._embedder:
            vectors = self._embedder.embed(texts, "document")
            sources.append(
                _best_first(vectors @ query) for query in self._embedder.embed(questions, "query")
            )
        for question, *rankings in zip(questions, *sources, strict=True):
            ranking = rankings[0] if len(rankings) == 1 else fuse(rankings, len(texts))
            if self._reranker and len(ranking):
                top = reranked(self._reranker, question, [texts[n] for n in ranking[:DEPTH]])
                ranking = np.concatenate([ranking[[place for place, _ in top]], ranking[DEPTH:]])
            yield ranking

    def _by_terms(self, texts: Sequence[str], questions: Sequence[str]) -> Iterator[Any]:
        def terms(strings: Sequence[str]) -> Any:
            return bm25s.tokenize(
                [unicodedata.normalize("NFC", string) for string in strings],
                token_pattern=TERM,
                stopwords="en" if self._language in ("english", "porter") else None,
                stemmer=None if self._language == "none" else Stemmer.Stemmer(self._language),
                return_ids=False,
                show_progress=False,
            )

        index, corpus = bm25s.BM25(), terms(texts)
        if has_terms := any(corpus):
            index.index(corpus, show_progress=False)
        for words in terms(questions):
            query = list(dict.fromkeys(words))  # a word that a question repeats is no more telling
            scores = index.get_scores(query) if query and has_terms else np.zeros(len(texts))
            yield _best_first(scores)[: np.count_nonzero(scores)]


def fuse(rankings: Sequence[Any], length: int) -> Any:
    scores = np.zeros(length)
    for ranking in rankings:
        scores[ranking] += fusion_score(np.arange(len(ranking)))
    return _best_first(scores)


def _best_first(scores: Any) -> Any:
    return np.argsort(-scores, kind="stable")
