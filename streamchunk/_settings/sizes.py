"""Default sizes in other units than their own."""

from __future__ import annotations

# What 150 words come to, in round figures for English Markdown.
_EQUAL_SIZES = {"words": 150, "approx-tokens": 200, "tokens": 200, "chars": 1000}


def converted(size: int, unit: str, to: str) -> int:
    return round(size * _EQUAL_SIZES[to] / _EQUAL_SIZES[unit])
