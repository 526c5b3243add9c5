"""What the index is asked for one search: the chunks that may be hits, and facts about them."""

from __future__ import annotations

from collections.abc import Callable
from math import log
from sqlite3 import Connection, OperationalError
from typing import NamedTuple

from ._query import Query, all_of, any_of
from ._rows import SPAN

_OF_HEADINGS = 2  # they say what a chunk is about, so a word in them counts twice
_LIGHT = 0.4  # of a query's weight: a chunk whose terms have less is hardly among the best
_FEW_TO_SCORE = 2000  # chunks, for which it takes longer to pass some over
_WIDENING = 8  # how many times more rows to ask for, when too few could be used
COLUMNS = "doc_id, key, id, origin, hash, likeness, is_bare"
CHUNKS = f"chunks CROSS JOIN documents ON number = key / {SPAN}"
KEYS_OF_DOCUMENT = f"key BETWEEN number * {SPAN} AND (number + 1) * {SPAN} - 1"


class Candidate(NamedTuple):
    doc_id: str
    key: int
    id: int
    origin: int
    hash: bytes
    likeness: int | None
    is_bare: bool


Scores = dict[Candidate, float]
IsWanted = Callable[[str, int], bool]  # of a chunk's `doc_id` and origin


class Finder:
    """Asks within one reading, and gives only chunks that are wanted and have what was quoted."""

    def __init__(self, database: Connection, query: Query, is_wanted: IsWanted | None) -> None:
        self._database, self._query, self._is_wanted = database, query, is_wanted
        self.quoted = query.quoted
        self._quoting = self.having(query.quoted) if query.quoted else None
        if query.is_sentence and not self._quoting:  # its quotes were only punctuation
            self.quoted, self._quoting = [], None

    def admits(self, candidate: Candidate, name_has_quoted: bool = False) -> bool:
        if not (self._quoting is None or name_has_quoted or candidate.id in self._quoting):
            return False
        return not self._is_wanted or self._is_wanted(candidate.doc_id, candidate.origin)

    def having(self, phrases: list[str]) -> set[int]:
        """The ids of the chunks that have all of them."""
        rows = self._database.execute("SELECT rowid FROM words(?)", (all_of(phrases),))
        return {row for (row,) in rows}

    def by_words(self, depth: int, among: list[str] | None = None) -> Scores:
        """The best by BM25: so many different texts, with their copies.

        With `among`, only of the chunks that have all of those phrases.
        """
        limit = depth
        only = all_of(among) if among else self._rare_enough(depth)
        while True:
            scores = self._best(limit, only)
            if only and not among and len(scores) < limit:  # as when the others are copies
                only = ""
                continue
            if len(scores) < limit or _has_enough(scores, depth // 2):
                return scores
            limit *= _WIDENING

    def _rare_enough(self, depth: int) -> str:
        """An expression for the chunks that are worth a score, or none if all are.

        Scoring takes most of a search's time, and most chunks have only the commonest terms. Those
        are passed over, as long as such terms are a small part of the query's weight.
        """
        if self._is_wanted or self.quoted or len(self._query.terms) < 2:
            return ""
        (total,) = self._database.execute("SELECT count(*) FROM chunks").fetchone()
        if total < _FEW_TO_SCORE:
            return ""
        select = "SELECT count(*) FROM words(?)"
        counts = {
            term: count
            for term in self._query.terms
            if (count := self._database.execute(select, (all_of([term]),)).fetchone()[0])
        }
        weights = {term: log(total / count) for term, count in counts.items()}
        spare = _LIGHT * sum(weights.values())
        rare = sorted(counts, key=lambda term: (counts[term], term))
        while len(rare) > 1 and counts[rare[-2]] >= depth and weights[rare[-1]] <= spare:
            spare -= weights[rare.pop()]
        return any_of(rare) if len(rare) < len(counts) else ""

    def _best(self, limit: int, only: str) -> Scores:
        expression = any_of(self._query.terms)
        if quoted := self.quoted:
            expression = f"({any_of([*self._query.terms, *quoted])}) AND {all_of(quoted)}"
        tables, conditions, values = "words", "words MATCH ?", [expression]
        if only:  # not in the expression, where it would count in the scores
            conditions += " AND +words.rowid IN (SELECT rowid FROM words(?))"
            values.append(only)
        if self._is_wanted:
            tables += f" CROSS JOIN {CHUNKS}"
            conditions += " AND id = words.rowid AND is_wanted(doc_id, origin)"
        best = (
            f"SELECT words.rowid AS found, -bm25(words, 1, {_OF_HEADINGS}) AS score "
            f"FROM {tables} WHERE {conditions} ORDER BY score DESC LIMIT ?"
        )
        select = f"SELECT score, {COLUMNS} FROM ({best}) CROSS JOIN {CHUNKS} WHERE id = found"
        rows = self._filtered_rows(select, [*values, limit])
        return {Candidate._make(row[1:]): row[0] for row in rows}

    def _filtered_rows(self, select: str, values: list[object]) -> list[tuple[float, ...]]:
        """SQLite would hide the exception of a user's callable."""
        errors: list[BaseException] = []

        def is_wanted(doc_id: str, origin: int) -> bool:
            try:
                return not self._is_wanted or self._is_wanted(doc_id, origin)
            except BaseException as error:
                errors.append(error)
                raise

        if self._is_wanted:
            self._database.create_function("is_wanted", 2, is_wanted)
        try:
            return self._database.execute(select, values).fetchall()
        except OperationalError:
            if not errors:
                raise
        raise errors[0]

    def opening(self, doc_id: str, name_has_quoted: bool) -> Candidate | None:
        """A document's first text, or else its first heading, if that is admitted."""
        select = (
            f"SELECT {COLUMNS} FROM documents CROSS JOIN chunks ON {KEYS_OF_DOCUMENT} "
            "WHERE doc_id = ? AND hash IS NOT NULL AND is_bare = ? ORDER BY key LIMIT 1"
        )
        for is_bare in (False, True):
            if row := self._database.execute(select, (doc_id, is_bare)).fetchone():
                candidate = Candidate._make(row)
                return candidate if self.admits(candidate, name_has_quoted) else None
        return None


def _has_enough(scores: Scores, count: int) -> bool:
    """Of different texts. The last row may tie with some that were cut, so its ties are out."""
    lowest = min(scores.values())
    texts = {each.likeness or each.hash for each, score in scores.items() if score > lowest}
    return len(texts) >= count
