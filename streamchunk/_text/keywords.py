"""A chunk's most telling terms, from its own text alone, so that edits elsewhere change nothing."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from .words import UNSPACED, pattern

_MAX_TERM = 40  # longer ones are hashes and the like
_NOISE = re.compile(r"\w{2,9}://[^\s)>]+|\]\([^()\s]{0,500}\)|</?[A-Za-z][^<>]{0,500}>|&\w{1,30};")
_MARKS = "\u0300-\u036f\u0610-\u065f\u0900-\u0963\u0966-\u0dff"  # accents and Indic vowel signs
_LETTER = f"(?:[^\\W{UNSPACED}]|[{_MARKS}])"
_TERM = f"([ァ-ヿ]+)|[ぁ-ゟ]+|((?:(?![ぁ-ヿ])[{UNSPACED}])+)|{_LETTER}+(?:['’-]{_LETTER}+)*"
_CHINESE_FUNCTION_WORDS = re.compile(
    "可以|我们|你们|他们|一个|这个|那个|这些|如果|因为|所以|但是|以及|或者|没有|什么|[的了和是在也都就而及与或把被你我他她它这那吗呢]"
)
_STOP_WORDS = frozenset(
    """
    a about above across after again against all almost along already also although always am among
    an and another any anything are around as at be because become been before being below between
    both but by can cannot could did do does doing done down during each either else enough etc
    even ever every few for from further get gets getting given had has have having he her here
    hers herself him himself his how however i if in inside instead into is it its itself just less
    let like made make makes many may me might more most much must my myself need needs neither
    never no nor not now of off often on once one only onto or other others otherwise our ours out
    over own per rather really same see several shall she should since so some something still such
    than that the their theirs them themselves then there therefore these they this those though
    through thus to too two under unless until up upon us use used uses using very via want was way
    we well were what when where whether which while who whom whose why will with within without
    would yes yet you your yours yourself
    aber als auch auf aus bei das dass dem den der des die ein eine einer für ist mit nicht oder
    sich sie sind und von werden wird zu au aux avec ce dans de du elle en est et il la le les ne
    par pas pour que qui sont sur un une con del el es las los para por se su una
    """.split()
)


def extract_keywords(body: str, headings: Sequence[str], count: int) -> tuple[str, ...]:
    """Frequent, long terms win; a term that a heading also has counts double. Ties go by order."""
    frequencies = Counter(_terms(_NOISE.sub(" ", body)))
    in_headings = set(_terms(" ".join(headings)))

    def weight(term: str) -> float:
        length = math.sqrt(min(len(term) if term.isascii() else 3 * len(term), 10))
        return frequencies[term] * (2 if term in in_headings else 1) * (1 + length / 4)

    return tuple(sorted(frequencies, key=weight, reverse=True)[:count])


def _terms(text: str) -> Iterator[str]:
    for found in pattern(_TERM).finditer(text.lower()):
        if found[2]:  # no spaces to go by, so every pair of characters is a candidate
            for run in _CHINESE_FUNCTION_WORDS.split(found[2]):
                yield from (run[index : index + 2] for index in range(len(run) - 1))
            continue
        term = found[0].replace("’", "'").strip("_")
        stem, _, ending = term.partition("'")
        if ending in ("s", "ll", "re", "ve", "d", "m"):
            term = stem
        is_word = 1 < len(term) <= _MAX_TERM and term[0].isalpha() and not "ぁ" <= term[0] <= "ゟ"
        if is_word and ending != "t" and term not in _STOP_WORDS:
            yield term
