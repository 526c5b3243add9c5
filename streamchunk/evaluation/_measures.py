"""How well one ranking answers one question."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ._counting import VisibleWords
from ._passages import Retrieved
from ._questions import Evidence

HIT_DEPTH = 5
RANK_DEPTH = 10


class Scores(NamedTuple):
    recall: float  # the share of evidence characters found within the budget
    precision: float  # the share of the characters retrieved within the budget that are evidence
    no_hit: float  # 1 if the budget held no evidence at all
    hit_rate: float  # 1 if any of the first HIT_DEPTH passages touches evidence
    mrr: float
    ndcg: float


class Budget(NamedTuple):
    size: int
    count: Callable[[str], int]
    count_passage: Callable[[str], int]  # the same, remembered

    def fill(self, ranking: Iterable[Retrieved]) -> Iterator[tuple[Retrieved, int]]:
        """The passages that it pays for, each with how many characters of its text."""
        left = self.size
        for passage in ranking:
            text = passage.text
            cost = self.count_passage(text)
            if cost > left:
                lengths = range(1, len(text))
                yield passage, bisect_right(lengths, left, key=lambda n: self.count(text[:n]))
                return
            yield passage, len(text)
            left -= cost
            if not left:
                return


def touches(passage: Retrieved, evidence: Sequence[Evidence]) -> bool:
    return any(
        start < high and low < end
        for doc, start, end in evidence
        if doc == passage.doc
        for low, high in passage.spans(len(passage.text))
    )


def score(
    ranking: Iterator[Retrieved],
    evidence: Sequence[Evidence],
    relevant: int,
    budget: Budget,
    counting: VisibleWords,
) -> Scores:
    """`relevant` is how many passages touch the evidence in all, which the ideal ranking needs."""
    top = list(islice(ranking, RANK_DEPTH))
    ranks = [rank for rank, passage in enumerate(top, 1) if touches(passage, evidence)]
    ideal = _gain(range(1, min(relevant, RANK_DEPTH) + 1))

    wanted = counting.wanted(evidence)
    found, retrieved = set(), 0
    for passage, kept in budget.fill(chain(top, ranking)):
        retrieved += counting.length(passage.text[:kept])
        if touches(passage, evidence):
            found |= wanted & {
                (passage.doc, n) for span in counting.carried(passage, kept) for n in range(*span)
            }
    return Scores(
        recall=len(found) / len(wanted),
        precision=min(1.0, len(found) / max(1, retrieved)),
        no_hit=float(not found),
        hit_rate=float(bool(ranks) and ranks[0] <= HIT_DEPTH),
        mrr=1 / ranks[0] if ranks else 0.0,
        ndcg=_gain(ranks) / ideal if ideal else 0.0,
    )


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(rank + 1) for rank in ranks)
