"""How well documents' names fit a query. A name's aliases count as it does, and tags as folders."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from sqlite3 import Connection

from .._settings.titles import title_of
from ._query import Query, all_of, any_of, parse

_OF_FOLDERS = 0.5  # a word in a document's folders, beside one in its name
_LONGEST_NAME = 200  # characters in which its words are counted


class Names:
    def __init__(self, database: Connection, query: Query) -> None:
        self._database, self._query = database, query
        self._typed = _plain(query.text)
        self._shares: dict[str, float] = defaultdict(float)  # of the query's words, by `doc_id`
        self._in_name: Counter[str] = Counter()
        for word in query.words:
            spellings = any_of([word, *query.parts.get(word, ())])
            if anywhere := self._matching(spellings):
                in_name = self._matching(f"name: ({spellings})")
                self._in_name.update(in_name)
                for doc_id in anywhere:
                    weight = 1 if doc_id in in_name else _OF_FOLDERS
                    self._shares[doc_id] += weight / len(query.words)
        self._in_order = self._matching(f'name: "{query.whole}"') if query.whole else None

    def _matching(self, expression: str) -> set[str]:
        select = "SELECT doc_id FROM names(?) CROSS JOIN documents ON number = names.rowid"
        return {doc_id for (doc_id,) in self._database.execute(select, (expression,))}

    def having(self, phrases: list[str]) -> set[str]:
        """The documents whose name or folders have all of them."""
        return self._matching(all_of(phrases)) if self._shares else set()

    def best_first(self) -> Iterator[str]:
        """The documents that have any word of the query."""
        yield from sorted(
            self._shares,
            key=lambda each: (not self._is_typed(each), -self._shares[each], len(each), each),
        )

    def fit(self, doc_id: str) -> float:
        """From 0 to 1. `Daily notes` fits "daily notes" better than `Daily notes to print` does."""
        if doc_id not in self._shares:
            return 0.0
        if self.is_the_query(doc_id):
            return 1.0
        fit = self._shares[doc_id]
        if matched := self._in_name[doc_id]:
            fit *= min(1, matched / _words_in_name(doc_id)) ** 0.25
        return fit

    def is_the_query(self, doc_id: str) -> bool:
        """Whether the name has the query's words, in their order, and no others."""
        if doc_id not in self._shares:
            return False
        if self._is_typed(doc_id):
            return True
        matched = self._in_name[doc_id]
        is_in_order = self._in_order is None or doc_id in self._in_order
        return is_in_order and matched == len(self._query.words) >= _words_in_name(doc_id)

    def _is_typed(self, doc_id: str) -> bool:
        """Whether the query is the end of its path, such as `kiln/README.md` or `readme`."""
        if self._typed not in (path := _plain(doc_id)):
            return False
        return path.endswith(self._typed) or posixpath.splitext(path)[0].endswith(self._typed)


def _plain(path: str) -> str:
    return "/" + path.strip().casefold().replace("_", " ").replace("-", " ")


def _words_in_name(doc_id: str) -> int:
    return len(parse((title_of(doc_id, True) or "")[:_LONGEST_NAME]).words) or 1
