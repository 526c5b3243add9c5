"""A query, taken apart into the terms and phrases that the index is asked for.

Each is a string of analysed words with spaces between them, and holds no quotation mark.
"""

from __future__ import annotations

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from .._errors import OptionError
from .._settings import checks
from .._text.words import pattern
from ._terms import (
    DOTTED,
    PAIRED,
    TOKENIZER,
    analysed,
    family,
    indexed,
    is_decimal,
    relatives,
    spaced,
)

MAX_QUERY = 10_000  # characters
_MAX_TERMS = 500
# Each phrase, and each word of one, costs a look into the index. So many are enough to go by.
_MOST_PHRASES, _LONGEST_PHRASE = 32, 32
# With more words than this outside its quotes, a query is a pasted sentence or a full question.
_MOST_KEYWORDS = 6
# A mark that follows a letter or digit opens nothing, as in `a 5" nail and a 3" screw`.
_QUOTED = re.compile(r'(?<![A-Za-z0-9])["“„]([^"“”„]+)["”“]')
_CONTRACTED = re.compile(r"(?<=\w)['\u2019](d|ll|m|re|s|t|ve)\b")  # unlike the D of a vitamin
_STOP_WORDS = frozenset(
    """
    a am an and are as at be been but by can could did do does for had has have how i if in into
    is it its me my of on or should so such that the their then there these they this
    to was we were what when where which who why will with would you your
    """.split()
)


class Query(NamedTuple):
    text: str
    terms: list[str]  # any of these finds a chunk
    words: list[str]  # those of them that were typed, and not derived
    parts: dict[str, list[str]]  # of the words that are compounds or dotted: another spelling
    quoted: list[str]  # a chunk must have all of these
    numbers: list[str]  # dotted ones, which put a chunk first
    pairs: list[str]  # each two words that follow each other, with any stop words between them
    whole: str  # from its first word to its last, if it has several
    tail: str  # the same with the stop words that follow, if any do, as in "vitamin A"
    is_sentence: bool  # and not a few keywords


def parse(query: str) -> Query:
    if not isinstance(query, str):
        checks.refuse("query", "a string", query)
    if len(query) > MAX_QUERY:
        raise OptionError(f"a query may have {MAX_QUERY:,} characters, not {len(query):,}")
    text, compounds, numbers = analysed(query)
    typed, stop_words = _split(text), _STOP_WORDS.union(_CONTRACTED.findall(text))
    places = [n for n, word in enumerate(typed) if word not in stop_words] or range(len(typed))
    words = _unique(term for n in places for term in _terms_of(typed[n]))
    # Beside other words, `SageMaker` must not count as three.
    derived = " ".join(compounds).split() if len(words) == 1 else list(compounds)
    derived += [term for number in numbers for term in (family(number), *relatives(number))]
    terms = _unique([*words, *(each for each in derived if each not in stop_words)])
    if len(terms) > _MAX_TERMS:
        raise OptionError(f"a query may have {_MAX_TERMS} different words, not {len(terms):,}")
    parts = {each.replace(" ", ""): [each] for each in compounds}
    parts |= {number: [family(number)] for number in numbers}
    quoted = _unique(_phrase(_words_of(each)) for each in _QUOTED.findall(query))
    unquoted = _words_of(_QUOTED.sub(" ", query)) if quoted else typed
    if is_sentence := len(set(unquoted) - stop_words) > _MOST_KEYWORDS:
        quoted = [each for each in quoted if " " in each]  # one word is only "so-called"
        numbers = [each for each in numbers if not is_decimal(each)]  # one fact among others
    pairs = _unique(_phrase(typed[first : last + 1]) for first, last in pairwise(places))
    has_tail = bool(places) and places[-1] < len(typed) - 1
    return Query(
        text=query,
        terms=terms,
        words=words,
        parts=parts,
        quoted=quoted[:_MOST_PHRASES],
        numbers=_unique(numbers)[:_MOST_PHRASES],
        pairs=pairs[:_MOST_PHRASES],
        whole=_phrase(typed[places[0] : places[-1] + 1]) if len(words) > 1 else "",
        tail=_phrase(typed[places[0] :]) if has_tail else "",
        is_sentence=is_sentence,
    )


def any_of(terms: Iterable[str]) -> str:
    """An expression for MATCH."""
    return " OR ".join(f'"{term}"' for term in terms)


def all_of(terms: Iterable[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def matched_spans(query: str, text: str) -> list[tuple[int, int]]:
    """Where the words of a text are that a query finds, in order."""
    terms = parse(query).terms
    word = f"[{PAIRED}]|[vV]?{DOTTED}|[^\\W{PAIRED}]+(?:\\+\\+|#)?"
    words = [found.span() for found in pattern(word).finditer(text)]
    pairs = [found.span(1) for found in pattern(f"(?=([{PAIRED}]{{2}}))").finditer(text)]
    spans = sorted(words + pairs) if terms else []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f'CREATE VIRTUAL TABLE words USING fts5(word, tokenize="{TOKENIZER}")')
        rows = [(n, indexed(text[start:end])) for n, (start, end) in enumerate(spans)]
        database.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", rows)
        found = database.execute("SELECT rowid FROM words(?)", (any_of(terms) or '""',))
        return [spans[n] for (n,) in found]


def _words_of(text: str) -> list[str]:
    return _split(analysed(text).words)


def _split(text: str) -> list[str]:
    """As FTS5 would, but a run of a script without spaces is one word."""
    if not text.isascii():
        text = pattern(f"[{PAIRED}]+").sub(r" \g<0> ", text)
    return "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text).split()


def _terms_of(word: str) -> Iterator[str]:
    characters = spaced(word).split()
    yield from map(" ".join, pairwise(characters)) if characters[1:] else characters


def _phrase(words: list[str]) -> str:
    return " ".join(spaced(" ".join(words)).split()[:_LONGEST_PHRASE])


def _unique(terms: Iterable[str]) -> list[str]:
    return list(filter(None, dict.fromkeys(terms)))
