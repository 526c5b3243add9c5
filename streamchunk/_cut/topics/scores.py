"""How clearly the topic changes before each sentence, from the few sentences on either side.

The score says by how many standard errors pairs on one side are more alike than pairs across. It
has no unit, so one threshold serves models whose similarities have very different ranges.
"""

from __future__ import annotations

import math

from ..._models.embedder import Vector, unequal_lengths
from ..._parse.document import TopicChange
from .sentences import Sentence

SIDE = 5  # sentences on each side of a gap
_PEAK = 2  # gaps on each side that a clear change must beat
_CLEAR = 2.5
_WITHIN_BLOCK = 1.0  # what a gap loses inside a paragraph, if one starts nearby


class Scorer:
    """Takes the sentences of a run in order. Nothing is compared across `end_run`."""

    def __init__(self, changes: list[TopicChange]) -> None:
        self._changes = changes
        self._dimensions = 0
        # Of the last few sentences: each one's similarity to those before it, nearest first.
        self._sentences: list[Sentence] = []
        self._vectors: list[Vector] = []
        self._similarities: list[list[float | None]] = []
        self._scores: list[float] = []
        self._decided = 0

    @property
    def undecided_from(self) -> int | None:
        return self._sentences[self._decided].start if self._sentences else None

    def add(self, sentence: Sentence, vector: Vector) -> None:
        self._dimensions = self._dimensions or len(vector)
        if vector and len(vector) != self._dimensions:
            raise unequal_lengths(self._dimensions, len(vector))
        # Between unit vectors this is the cosine, and `dist` is the fastest way to it.
        self._similarities.append(
            [
                1 - math.dist(vector, other) ** 2 / 2 if vector and other else None
                for other in self._vectors[: -2 * SIDE : -1]
            ]
        )
        self._sentences.append(sentence)
        self._vectors.append(vector)
        self._advance(len(self._sentences) - SIDE + 1, _PEAK)
        if self._decided > 2 * SIDE:
            del self._sentences[0], self._vectors[0], self._similarities[0], self._scores[0]
            self._decided -= 1

    def end_run(self) -> None:
        self._advance(len(self._sentences), 0)
        self._sentences, self._vectors, self._similarities, self._scores = [], [], [], []
        self._decided = 0

    def _advance(self, scorable: int, waiting: int) -> None:
        scores = self._scores
        while len(scores) < scorable:
            scores.append(self._score(len(scores)))
        while (gap := self._decided) < len(scores) - waiting:
            score = scores[gap]
            is_peak = all(score > other for other in scores[max(0, gap - _PEAK) : gap])
            is_peak = is_peak and score >= max(scores[gap : gap + _PEAK + 1])
            change = TopicChange(self._sentences[gap].start, score, is_peak and score >= _CLEAR)
            self._changes.append(change)
            self._decided += 1

    def _score(self, gap: int) -> float:
        first, stop = max(0, gap - SIDE), min(len(self._sentences), gap + SIDE)
        within: list[float] = []
        across: list[float] = []
        for later in range(first + 1, stop):
            for distance, value in enumerate(self._similarities[later][: later - first], 1):
                if value is not None:
                    (across if later - distance < gap <= later else within).append(value)
        if not (within and across):
            return 0.0
        both = within + across
        mean = sum(both) / len(both)
        variance = sum([(value - mean) ** 2 for value in both]) / len(both)
        if variance < 1e-12:  # rounding alone
            return 0.0
        contrast = sum(within) / len(within) - sum(across) / len(across)
        score = contrast / math.sqrt(variance * (1 / len(within) + 1 / len(across)))
        nearby = self._sentences[max(1, gap - _PEAK) : gap + _PEAK + 1]
        if not self._sentences[gap].starts_block and any(each.starts_block for each in nearby):
            score -= _WITHIN_BLOCK
        return round(score, 9)  # so that a tie is one on every processor
