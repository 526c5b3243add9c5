"""The analyser. Python folds the text and adds terms; FTS5 splits and stems them.

A text's words stay in their order, so that a phrase can be found. What else should find the text,
such as the parts of `maxRetryCount`, comes after them.
"""

from __future__ import annotations

import re
import unicodedata
from itertools import chain
from typing import NamedTuple

from .._text.words import UNSPACED, pattern

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
# An index whose terms were made under another edition makes them again. Count the first number up
# whenever a text would get other terms, here or in `_records`.
EDITION = f"1 {unicodedata.unidata_version}"
# Scripts without spaces are indexed by the character, and asked for in pairs. Korean is among
# them, since its particles are joined to its words.
PAIRED = f"{UNSPACED}\uac00-\ud7a3"
DOTTED = r"[0-9]+(?:\.[0-9]+)+"

# Invisible characters, accents, and the vowel points of Hebrew and Arabic.
_IGNORED = (
    "[\xad\u200c\u200d\u2060\ufe00-\ufe0f\ufeff"
    "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u05c7\u0640\u064b-\u0652]"
)
# Accents that Unicode does not take apart.
_STROKED = dict(zip("ŁłØøĐđĦħı", "LlOoDdHhi", strict=True))
_BLANK = "[\ud800-\udfff\u2190-\u2bff\U0001f000-\U0001faff]"  # FTS5 takes new symbols for letters
_COMPOUND = re.compile(r"\b(?=[A-Za-z0-9]*?(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}))\w+", re.A)
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SIGNED = re.compile(r"\b(?:([a-z])(\+\+|#(?!\w))|([a-z]+)\+\+)")
_HAS_DOTTED = re.compile(r"\.(?<=[0-9]\.)[0-9]")  # which starts with a literal, and so is quick
_VERSION = re.compile(rf"(?:\b[vV]|(?<![0-9]))({DOTTED})")
_DOT = "dot"  # FTS5 would split at a real one
_SEAM = " 0q0 "  # no word, so that no phrase runs on from the text into what is added
_MOST_PARTS = 4  # of a dotted number by which it is found, as in an IP address


class Analysed(NamedTuple):
    words: str  # in their order
    compounds: list[str]  # each as its parts, with spaces between them
    numbers: list[str]  # those of the words that are dotted numbers


def indexed(text: str) -> str:
    words, compounds, numbers = analysed(text)
    others = [*compounds, " ".join(chain.from_iterable(map(relatives, numbers)))]
    return _SEAM.join([spaced(words), *filter(None, others)])


def relatives(number: str) -> list[str]:
    """What else finds a dotted number: 1.4.2 is not 2.4.1, but it is one of 1.4, and of 1."""
    first, *rest = parts = number.split(_DOT)
    families = [family(_DOT.join(parts[:n])) for n in range(2, min(len(parts), _MOST_PARTS))]
    year = [rest[1]] if len(rest) == 2 and len(rest[1]) == 4 else []  # as in 15.03.2024
    return [*families, *year] if first == "0" else [first, *families, *year]


def is_decimal(number: str) -> bool:
    return number.count(_DOT) == 1


def family(number: str) -> str:
    """The term of the longer numbers that begin with this one."""
    return number + _DOT


def spaced(words: str) -> str:
    """With a space around each character of a script that has none."""
    if words.isascii():
        return words
    return str(pattern(f"[{PAIRED}]+").sub(lambda run: f" {' '.join(run[0])} ", words))


def analysed(text: str) -> Analysed:
    compounds: list[str] = []
    numbers: list[str] = []

    def whole_number(found: re.Match[str]) -> str:
        numbers.append(found[1].replace(".", _DOT))
        return f" {numbers[-1]} "

    def whole_compound(found: re.Match[str]) -> str:
        parts = _HUMP.sub("_", found[0]).replace("_", " ").split()
        if len(parts) < 2:
            return found[0]
        compounds.append(" ".join(parts).lower())
        return "".join(parts)

    text = text if text.isascii() else _folded(text)
    if _HAS_DOTTED.search(text):
        text = _VERSION.sub(whole_number, text)
    text = _COMPOUND.sub(whole_compound, text).casefold()
    if "++" in text or "#" in text:
        text = _SIGNED.sub(_spelt_out, text)
    return Analysed(text, compounds, numbers)


def _folded(text: str) -> str:
    text = pattern(_IGNORED).sub("", unicodedata.normalize("NFKD", text))
    text = unicodedata.normalize("NFC", text)
    text = pattern(f"[{''.join(_STROKED)}]").sub(lambda found: _STROKED[found[0]], text)
    return str(pattern(_BLANK).sub(" ", text))


def _spelt_out(found: re.Match[str]) -> str:
    """C++ and C# are neither C nor each other, but Notepad++ is also Notepad."""
    letter, sign, word = found.groups()
    return (
        f"{word} {word}plusplus " if word else f"{letter}{'sharp' if sign == '#' else 'plusplus'} "
    )
