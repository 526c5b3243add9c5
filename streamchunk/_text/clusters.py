"""Grapheme clusters: what a reader takes for one character, and no cut should split.

The rules are those of Unicode's UAX #29. Where they differ, these keep more together.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Final

_FLAG_HALVES: Final = "".join(map(chr, range(0x1F1E6, 0x1F200)))
_MAX_AFTER_LINKER: Final = 4  # marks between a virama and the consonant that it joins
_INSIDE_CLUSTER: Final = r"""
    (?<=\S) (?:
        [\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\u200d]
      | (?<=\p{GCB=Prepend}) \S
      | (?<=\u200d) [^\s\x00-\u02ff]                                   # as in a family of emoji
      | (?<=\p{InCB=Linker} [[\p{M}\p{GCB=Extend}\u200d]--\u200c]*) \p{InCB=Consonant}
      | (?<=\p{GCB=L}) [\p{GCB=L}\p{GCB=V}\p{GCB=LV}\p{GCB=LVT}]       # Hangul, from its letters
      | (?<=[\p{GCB=V}\p{GCB=LV}\p{GCB=LVT}]) [\p{GCB=V}\p{GCB=T}]
      | (?<=\p{GCB=T}) \p{GCB=T}
      | (?<=[\ud800-\udbff]) [\udc00-\udfff]
    )
"""


@cache
def _inside_cluster() -> Any:
    import regex  # most text never needs it

    return regex.compile(_INSIDE_CLUSTER, regex.VERBOSE | regex.VERSION1)


def splits_cluster(text: str, floor: int, index: int) -> bool:
    """Whether `index` lies inside a cluster. One starts at `floor`."""
    if index <= floor or (text[index] < "\u0300" and text[index - 1] < "\u0600"):
        return False
    if text[index] in _FLAG_HALVES:
        before = text[floor:index]
        if (len(before) - len(before.rstrip(_FLAG_HALVES))) % 2:
            return True
    low = max(floor, index - _MAX_AFTER_LINKER)
    return _inside_cluster().match(text[low : index + 1], index - low) is not None


def last_cluster_start(text: str, after: int, top: int) -> int:
    """The last index in `(after, top]` at which a cluster starts, or else `top`."""
    return next((i for i in range(top, after, -1) if not splits_cluster(text, after, i)), top)


def first_cluster_start(text: str, floor: int, index: int, end: int) -> int:
    """The first index in `[index, end)` at which a cluster starts, or else `end`."""
    return next((i for i in range(index, end) if not splits_cluster(text, floor, i)), end)
