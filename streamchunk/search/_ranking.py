"""Chunks for a query: by BM25, and fused with those of the nearest vectors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from sqlite3 import Connection

from .._retrieval import fusion_score
from ._terms import any_of

DEPTH = 200  # of each ranking
_OF_DOCUMENT, _OF_NEIGHBOUR = 0.3, 0.1  # shares of their best scores that a chunk gains
Key = tuple[str, int]  # doc_id and the chunk's id: ties fall alike however the index grew
Ranking = list[tuple[Key, float]]


def by_terms(
    database: Connection, terms: list[str], limit: int, is_wanted: Callable[[str], bool] | None
) -> Ranking:
    database.create_function("is_wanted", 1, is_wanted)
    select = (
        "SELECT doc_id, terms.rowid, bm25(terms) FROM terms "
        "CROSS JOIN documents ON number = terms.rowid >> 32 WHERE terms MATCH ? "
        f"{'AND is_wanted(doc_id)' if is_wanted else ''} ORDER BY 3, 1, 2 LIMIT ?"
    )
    rows = database.execute(select, (any_of(terms), limit))
    return in_context({(doc_id, key): -score for doc_id, key, score in rows})


def in_context(scores: dict[Key, float]) -> Ranking:
    """An answer often lies beside the text that is most like the question."""
    best: dict[str, float] = {}
    raised = {}
    for (doc_id, key), score in scores.items():  # best first
        beside = max(scores.get((doc_id, key + step), 0) for step in (-1, 1))
        gain = _OF_DOCUMENT * best.setdefault(doc_id, score) + _OF_NEIGHBOUR * beside
        raised[doc_id, key] = score + gain
    return _best_first(raised)


def fused(*rankings: Ranking) -> Ranking:
    scores: dict[Key, float] = defaultdict(float)
    for ranking in rankings:
        for rank, (key, _) in enumerate(ranking):
            scores[key] += fusion_score(rank)
    return _best_first(scores)


def _best_first(scores: dict[Key, float]) -> Ranking:
    return sorted(scores.items(), key=lambda each: (-each[1], each[0]))
