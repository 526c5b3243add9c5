"""What the index is asked for one search: the chunks that may be hits, and facts about them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import log
from sqlite3 import Connection, OperationalError
from typing import NamedTuple

from .._settings.titles import title_of
from ._query import Query, all_of, any_of, parse
from ._rows import SPAN, key_of

_OF_HEADINGS = 2  # they say what a chunk is about, so a word in them counts twice
_OF_FOLDERS = 0.5  # a word in a document's folders, beside one in its name
_MOST_NAMED = 20  # documents that their names alone bring to the ranking
_LIGHT = 0.4  # of a query's weight: a chunk whose terms have less is hardly among the best
_FEW_TO_SCORE = 2000  # chunks, for which it takes longer to pass some over
_WIDENING = 8  # how many times more rows to ask for, when too few could be used
COLUMNS = "doc_id, key, id, origin, hash, likeness, is_bare"
CHUNKS = f"chunks CROSS JOIN documents ON number = key / {SPAN}"


class Candidate(NamedTuple):
    """In this order, so that ties fall alike however the index grew."""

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
        self._quoting = self.having(query.quoted) if query.quoted else None

    def admits(self, candidate: Candidate) -> bool:
        if self._quoting is not None and candidate.id not in self._quoting:
            return False
        return not self._is_wanted or self._is_wanted(candidate.doc_id, candidate.origin)

    def having(self, phrases: list[str]) -> set[int]:
        """The ids of the chunks that have all of them."""
        rows = self._database.execute("SELECT rowid FROM terms(?)", (all_of(phrases),))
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
        if self._is_wanted or self._query.quoted or len(self._query.terms) < 2:
            return ""
        (total,) = self._database.execute("SELECT count(*) FROM chunks").fetchone()
        if total < _FEW_TO_SCORE:
            return ""
        select = "SELECT count(*) FROM terms(?)"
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
        if quoted := self._query.quoted:
            expression = f"({any_of([*self._query.terms, *quoted])}) AND {all_of(quoted)}"
        tables, conditions, values = "terms", "terms MATCH ?", [expression]
        if only:  # not in the expression, where it would count in the scores
            conditions += " AND +terms.rowid IN (SELECT rowid FROM terms(?))"
            values.append(only)
        if self._is_wanted:
            tables += f" CROSS JOIN {CHUNKS}"
            conditions += " AND id = terms.rowid AND is_wanted(doc_id, origin)"
        best = (
            f"SELECT terms.rowid AS found, -bm25(terms, 1, {_OF_HEADINGS}) AS score "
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

    def by_names(self, found: Iterable[Candidate]) -> tuple[dict[str, float], list[Candidate]]:
        """How well each document's name and path fit the query, from 0 to 1, by `doc_id`.

        Also gives a chunk of each of the best named, if `found` has none.
        """
        shares: dict[tuple[str, int], float] = defaultdict(float)
        in_name: dict[str, int] = defaultdict(int)
        select = "SELECT doc_id, number FROM names(?) CROSS JOIN documents ON number = names.rowid"
        words = self._query.words
        for word in words:
            if not (documents := self._database.execute(select, (f'"{word}"',)).fetchall()):
                continue
            named = set(self._database.execute(select, (f'name: "{word}"',)))
            for document in documents:
                shares[document] += (1 if document in named else _OF_FOLDERS) / len(words)
            for doc_id, _ in named:
                in_name[doc_id] += 1
        known = {candidate.doc_id for candidate in found}
        order = sorted(shares, key=lambda each: (-shares[each], len(each[0]), each))
        others = list(self._openings(each for each in order if each[0] not in known))
        known.update(candidate.doc_id for candidate in others)
        fits = {
            doc_id: share * _share_of_name(doc_id, in_name[doc_id])
            for (doc_id, _), share in shares.items()
            if doc_id in known
        }
        return fits, others

    def _openings(self, documents: Iterable[tuple[str, int]]) -> Iterator[Candidate]:
        """The first text of each, or else its first heading."""
        select = (
            f"SELECT {COLUMNS} FROM {CHUNKS} WHERE key >= ? AND key < ? AND hash IS NOT NULL "
            "AND is_bare = ? ORDER BY key LIMIT 1"
        )
        left = _MOST_NAMED
        for _, number in documents:
            keys = key_of(number, 0), key_of(number + 1, 0)
            rows = (self._database.execute(select, (*keys, is_bare)) for is_bare in (False, True))
            row = next((row for each in rows for row in each), None)
            if row and self.admits(candidate := Candidate._make(row)):
                yield candidate
                if not (left := left - 1):
                    return


def _has_enough(scores: Scores, count: int) -> bool:
    """Of different texts. The last row may tie with some that were cut, so its ties are out."""
    lowest = min(scores.values())
    texts = {each.likeness or each.hash for each, score in scores.items() if score > lowest}
    return len(texts) >= count


def _share_of_name(doc_id: str, matched: int) -> float:
    """`Daily notes` fits "daily notes" better than `Daily notes to print out` does."""
    if not matched:
        return 1.0
    words = parse((title_of(doc_id, True) or "")[:200]).words
    return float(min(1.0, matched / max(1, len(words))) ** 0.25)
