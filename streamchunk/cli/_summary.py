"""Figures about a run of chunks, in memory that does not grow with their number."""

from __future__ import annotations

from collections import Counter
from itertools import accumulate
from typing import Any, NamedTuple

from .. import Chunk, Chunker

_BINS = 10


class Measured(NamedTuple):
    starts_document: bool
    kind: str
    size: int
    start: int
    end: int
    text_length: int
    body_length: int


def measure(chunk: Chunk) -> Measured:
    lengths = len(chunk.text), len(chunk.body)
    return Measured(chunk.index == 0, chunk.kind, chunk.size, chunk.start, chunk.end, *lengths)


class Summary:
    """Parents are counted among the kinds, but not measured: only their children are embedded."""

    def __init__(self, chunker: Chunker) -> None:
        self._may_overlap = chunker.overlap != 0
        self._sizes: Counter[int] = Counter()
        self._kinds: Counter[str] = Counter()
        self._text = self._framing = self._overlap = self._last_end = 0

    def add(self, chunk: Measured) -> None:
        self._kinds[chunk.kind] += 1
        if chunk.starts_document:
            self._last_end = 0
        if chunk.kind == "parent":
            return
        self._sizes[chunk.size] += 1
        self._text += chunk.text_length
        self._framing += max(0, chunk.text_length - chunk.body_length)
        # Cleaned chunks may share source, such as a table's row, without sharing any text.
        if self._may_overlap and (shared := min(self._last_end, chunk.end) - chunk.start) > 0:
            # In proportion, since a body is shorter than its span by markup, CRs and payloads.
            self._overlap += round(chunk.body_length * shared / (chunk.end - chunk.start))
        self._last_end = chunk.end

    def to_dict(self) -> dict[str, Any]:
        count = self._sizes.total()
        total = sum(size * times for size, times in self._sizes.items())
        return {
            "chunks": self._kinds.total(),
            "kinds": dict(self._kinds.most_common()),
            "size": {
                "total": total,
                "mean": round(total / count, 1) if count else 0,
                "min": min(self._sizes, default=0),
                **{f"p{share}": self._percentile(share) for share in (10, 50, 90, 99)},
                "max": max(self._sizes, default=0),
            },
            "characters": {"text": self._text, "overlap": self._overlap, "prefix": self._framing},
            "histogram": self._histogram(),
        }

    def _percentile(self, share: int) -> int:
        sizes = sorted(self._sizes)
        seen = zip(sizes, accumulate(self._sizes[size] for size in sizes), strict=True)
        return next((size for size, n in seen if n * 100 >= share * self._sizes.total()), 0)

    def _histogram(self) -> list[dict[str, int]]:
        largest = max(self._sizes, default=0)
        width = max(1, -(-largest // _BINS))
        bins = [
            {"from": low + 1, "to": low + width, "chunks": 0} for low in range(0, largest, width)
        ]
        for size, times in self._sizes.items() if bins else ():
            bins[max(0, size - 1) // width]["chunks"] += times
        return bins
