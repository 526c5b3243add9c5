"""Grapheme clusters: what a reader takes for one character, and no cut should split.

The rules are those of Unicode's UAX #29. Where they differ, these keep more together.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Final

_LEADS, _VOWELS = "\u1100-\u115f\ua960-\ua97c", "\u1160-\u11a7\ud7b0-\ud7c6"  # of Hangul
_TAILS, _SYLLABLES = "\u11a8-\u11ff\ud7cb-\ud7fb", "\uac00-\ud7a3"
_KIRAT_RAI_VOWELS: Final = "\U00016d63\U00016d67-\U00016d6a"
_FLAG_HALVES: Final = "".join(map(chr, range(0x1F1E6, 0x1F200)))
_MAX_AFTER_LINKER: Final = 4  # marks between a virama and the consonant that it joins


@cache
def _inside_cluster() -> re.Pattern[str]:
    from .unicode import CONSONANTS, JOINS_NEXT, JOINS_PREVIOUS, LINKERS

    mark = f"(?!\u200c)[{JOINS_PREVIOUS}]"
    linked = "|".join(f"(?<=[{LINKERS}]{mark * n})" for n in range(_MAX_AFTER_LINKER))
    return re.compile(
        f"(?<=\\S)(?:[{JOINS_PREVIOUS}]|(?<=[{JOINS_NEXT}])\\S|(?<=\u200d)[^\\s\x00-\u02ff]"
        f"|(?=[{CONSONANTS}])(?:{linked})|(?<=[{_LEADS}])[{_LEADS}{_VOWELS}{_SYLLABLES}]"
        f"|(?<=[{_VOWELS}{_SYLLABLES}{_KIRAT_RAI_VOWELS}])[{_VOWELS}{_TAILS}{_KIRAT_RAI_VOWELS}]"
        f"|(?<=[{_TAILS}])[{_TAILS}]|(?<=[\\ud800-\\udbff])[\\udc00-\\udfff])"
    )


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
