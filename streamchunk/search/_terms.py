"""The analyser. Python folds the text and adds terms; FTS5 splits and stems them."""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Callable
from contextlib import closing

from .._errors import OptionError
from .._settings import checks
from .._text.words import UNSPACED, pattern

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
MAX_QUERY = 10_000  # characters
_MAX_TERMS = 500
# Invisible characters, accents, and the vowel points of Hebrew and Arabic.
_IGNORED = (
    "[\xad\u200c\u200d\u2060\ufe00-\ufe0f\ufeff"
    "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u05c7\u0640\u064b-\u0652]"
)
# Accents that Unicode does not take apart.
_STROKED = dict(zip("ŁłØøĐđĦħı", "LlOoDdHhi", strict=True))
_BLANK = "[\ud800-\udfff\u2190-\u2bff\U0001f000-\U0001faff]"  # FTS5 takes new symbols for letters
_PAIRED = f"{UNSPACED}\uac00-\ud7a3"  # Korean too, whose particles are joined to its words
_RUN = f"[{_PAIRED}]+"
_COMPOUND = re.compile(r"\b(?=[A-Za-z0-9]*?(?:_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}))\w+", re.A)
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_SIGNED = re.compile(r"\b(?:([a-z])(\+\+|#(?!\w))|([a-z]+)\+\+)")
_STOP_WORDS = frozenset(
    """
    a am an and are as at be been but by can could d did do does for had has have how i if in into
    is it its ll m me my of on or re s should so such t that the their then there these they this
    to ve was we were what when where which who why will with would you your
    """.split()
)


def indexed(text: str) -> str:
    """Single characters are terms too, so that a query of one finds them."""
    return _analysed(text, lambda run: [*_pairs(run), *run])


def query_terms(query: str) -> list[str]:
    if not isinstance(query, str):
        checks.refuse("query", "a string", query)
    if len(query) > MAX_QUERY:
        raise OptionError(f"a query may have {MAX_QUERY:,} characters, not {len(query):,}")
    text = _analysed(query, lambda run: _pairs(run) or [run])
    words = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()
    terms = list(dict.fromkeys([word for word in words if word not in _STOP_WORDS] or words))
    if len(terms) > _MAX_TERMS:
        raise OptionError(f"a query may have {_MAX_TERMS} different words, not {len(terms):,}")
    return terms


def any_of(terms: list[str]) -> str:
    """An expression for MATCH. Terms hold no quotation marks."""
    return " OR ".join(f'"{term}"' for term in terms)


def matched_spans(query: str, text: str) -> list[tuple[int, int]]:
    """Where the words of a text are that a query finds, in order."""
    terms = query_terms(query)
    word = f"[{_PAIRED}]|[^\\W{_PAIRED}]+(?:\\+\\+|#)?"
    words = [found.span() for found in pattern(word).finditer(text)]
    pairs = [found.span(1) for found in pattern(f"(?=([{_PAIRED}]{{2}}))").finditer(text)]
    spans = sorted(words + pairs) if terms else []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{TOKENIZER}")')
        rows = [(n, indexed(text[start:end])) for n, (start, end) in enumerate(spans)]
        database.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", rows)
        found = database.execute("SELECT rowid FROM words(?)", (any_of(terms) or '""',))
        return [spans[n] for (n,) in found]


def _analysed(text: str, of_run: Callable[[str], list[str]]) -> str:
    if not text.isascii():
        text = pattern(_IGNORED).sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
        text = pattern(f"[{''.join(_STROKED)}]").sub(lambda found: _STROKED[found[0]], text)
        text = pattern(_BLANK).sub(" ", text)
        text = pattern(_RUN).sub(lambda found: f" {' '.join(of_run(found[0]))} ", text)
    text = _COMPOUND.sub(_whole_and_parts, text).casefold()
    return _SIGNED.sub(_spelt_out, text) if "++" in text or "#" in text else text


def _pairs(run: str) -> list[str]:
    return [run[n : n + 2] for n in range(len(run) - 1)]


def _whole_and_parts(found: re.Match[str]) -> str:
    parts = _HUMP.sub("_", found[0]).replace("_", " ").split()
    return " ".join(["".join(parts), *parts]) if parts[1:] else found[0]


def _spelt_out(found: re.Match[str]) -> str:
    """C++ and C# are neither C nor each other, but Notepad++ is also Notepad."""
    letter, sign, word = found.groups()
    return (
        f"{word} {word}plusplus " if word else f"{letter}{'sharp' if sign == '#' else 'plusplus'} "
    )
