"""From the scores of chunks, by BM25 or by their vectors, to one ranking."""

from __future__ import annotations

from collections import defaultdict

from .._models.named import fusion_score
from ._rows import Key

DEPTH = 200  # of each ranking
_OF_DOCUMENT, _OF_NEIGHBOUR = 0.3, 0.1  # shares of their best scores that a chunk gains
# With the usual 60, a middling place in both rankings beats the first in one.
_DAMPING = 10
_OF_VECTORS = 0.8  # their weight beside words, which alone find more than a small model alone
Ranking = list[tuple[Key, float]]


def in_context(scores: dict[Key, float]) -> Ranking:
    """An answer often lies beside the text that is most like the question."""
    best: dict[str, float] = {}
    raised = {}
    for (doc_id, key), score in scores.items():  # best first
        beside = max(scores.get((doc_id, key + step), 0) for step in (-1, 1))
        gain = _OF_DOCUMENT * best.setdefault(doc_id, score) + _OF_NEIGHBOUR * beside
        raised[doc_id, key] = score + gain
    return _best_first(raised)


def fused(by_words: Ranking, by_vectors: Ranking) -> Ranking:
    scores: dict[Key, float] = defaultdict(float)
    for ranking, weight in ((by_words, 1.0), (by_vectors, _OF_VECTORS)):
        for rank, (key, _) in enumerate(ranking):
            scores[key] += weight * fusion_score(rank, _DAMPING)
    return _best_first(scores)


def _best_first(scores: dict[Key, float]) -> Ranking:
    return sorted(scores.items(), key=lambda each: (-each[1], each[0]))
