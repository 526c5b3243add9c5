"""`Index`: the one public class, which joins the folder, the rows, the vectors and `assemble`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from glob import has_magic
from itertools import islice
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from .. import __version__
from .._chunk import Chunk
from .._documents.folders import InputFile, Skipped, is_excluded, matches
from .._documents.workers import checked_jobs
from .._errors import OptionError, StreamchunkError
from .._metadata import FrozenDict, freeze, thaw
from .._models import reranker
from .._settings import checks
from .._settings.titles import TitleFrom, check_title_from, title_of
from .._text.decoder import check_encoding
from . import _ranking, _records, _rows
from ._candidates import Candidate, Finder, IsWanted
from ._database import Database
from ._mirror import Counts, Mirror, has_changed, is_gone, listed
from ._names import Names
from ._query import parse
from ._schema import read_setting
from ._settings import KEYWORDS, Settings, differs
from ._where import Where, as_test

if TYPE_CHECKING:
    from .._stream.chunker import Chunker
    from ..context import Context
    from ._vectors import Matrix

_STORED: Any = ...  # a keyword that was not given
TOKENS_PER_HIT = 25  # few hits have less, so that a budget is filled
_BATCH = 64  # texts embedded in one transaction
_FEW = 10  # hits that leave room for their parents and neighbours


class Hit(NamedTuple):
    chunk: Chunk
    score: float  # higher is better; it compares only within one search


class Index:
    """A folder's and streams' chunks in one SQLite file, which is made if it is missing.

    What is not given is as the index remembers it. `embed=""` asks for no model, in place of
    the remembered one. `rerank` is never remembered. Threads may share an index.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        chunker: Chunker | None = None,
        embed: Any = None,
        *,
        rerank: bool | str | reranker.Score | None = None,
        query_prefix: str | None = None,
        passage_prefix: str | None = None,
    ) -> None:
        if chunker is not None:
            from .._stream.chunker import Chunker

            if not isinstance(chunker, Chunker):
                checks.refuse("chunker", "a Chunker", chunker)
        embedder, wants_none = None, isinstance(embed, str) and not embed
        if embed is not None and not wants_none:
            from ._vectors import Embedder

            embedder = Embedder(embed)
        prefixes = _by_role(query_prefix, passage_prefix)
        self._reranker = reranker.load_reranker(rerank)
        self._database = Database(os.fspath(path))
        try:
            self._settings = Settings(self._database, chunker, embedder, wants_none, prefixes)
        except BaseException:
            self.close()
            raise
        self._spelt: str | None = None  # the folder, as `update` was given it
        self._skipped: Counter[Skipped] = Counter()  # by the last update
        self._withheld: set[str] = set()  # documents whose rows are due to be deleted
        self._matrix: tuple[object, Matrix] | None = None  # with the state that it is of

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def chunker(self) -> Chunker:
        """The one given, the stored one or the default. With no size, it fits the model."""
        return self._settings.chunker()

    def update(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        include: Sequence[str] = _STORED,
        exclude: Sequence[str] = _STORED,
        title_from: TitleFrom = _STORED,
        metadata: Mapping[str, Any] | None = _STORED,
        encoding: str | None = _STORED,
        gitignore: bool = _STORED,
        rebuild: bool = False,
        jobs: int | None = 1,
    ) -> Counts:
        """Brings the index in step with its folder, and warns of each file that it cannot read.

        The keywords are those of `chunk_folder`. `rebuild` cuts and embeds everything again, and
        allows another folder or model. `jobs` is not remembered.
        """
        jobs = checked_jobs(jobs)
        stored = self._settings.stored()
        given = (include, exclude, title_from, metadata, encoding, gitignore)
        earlier = self._settings.keywords()
        keywords = _checked(
            earlier | {k: v for k, v in zip(KEYWORDS, given, strict=True) if v is not _STORED}
        )
        settings = self._settings.cutting()
        settings.update(keywords=keywords, release=__version__)
        folder = self._settings.own_folder(folder, checks.flag("rebuild", rebuild))
        documents: list[InputFile] = []
        if folder:
            settings["folder"] = self._settings.storable_folder(folder)
            # New globs may be mistyped, and a bare folder may be a disk that is not mounted.
            is_as_before = keywords == earlier and settings["folder"] == stored.get("folder")
            may_be_empty = is_as_before and bool(os.listdir(folder))
            documents, self._skipped = listed(folder, keywords, may_be_empty)
        chunker = cache(self._settings.chunker)
        if rebuild or differs(settings, stored):
            # Refuse before any change.
            chunker().incremental(title=title_of("", keywords["title_from"]))
        self._settings.remember(settings, rebuild)
        mirror = Mirror(self._database, settings, chunker, jobs)
        try:
            if folder:
                self._spelt = folder
                mirror.run(documents, self._shown)
            counts, embedded = mirror.counts, self._fill()
        finally:
            if mirror.has_misread and not mirror.has_read:  # the encoding was a wrong guess
                self._settings.remember({"keywords": keywords | {"encoding": earlier["encoding"]}})
            self._database.scrub()
        return Counts(counts["add"], counts["update"], counts["delete"], embedded)

    def search(
        self,
        query: str,
        limit: int = 10,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        *,
        where: Where = None,
    ) -> list[Hit]:
        """The best chunks, best first.

        `include` and `exclude` take globs of `doc_id`. `where` takes a mapping of the values that
        the metadata must have, or a callable on the metadata.
        """
        limit = checks.integer("limit", limit, 0)
        with self._found(query, limit, self._filter(include, exclude, where)) as hits:
            return hits

    def is_stale(self, doc_id: str) -> bool:
        """Whether the document's file has changed since it was indexed, or cannot be read."""
        with self._database.reading() as reader:
            folder, found = self._settings.folder(), _rows.find(reader, doc_id)
            if folder and found and found.is_file:
                return has_changed(_rows.reading_of(reader, found.number), folder, doc_id)
        return False

    def _filter(
        self, include: Sequence[str], exclude: Sequence[str], where: Where
    ) -> IsWanted | None:
        """Which chunks a search wants; None for all."""
        include, exclude = checks.globs("include", include), checks.globs("exclude", exclude)
        folders = [each for each in include if not has_magic(each)]  # a plain name may be one
        test = as_test(where)

        @cache
        def is_wanted(doc_id: str, origin: int) -> bool:
            if doc_id in self._withheld or is_excluded(doc_id, exclude):
                return False
            if include and not (matches(doc_id, include) or is_excluded(doc_id, folders)):
                return False
            if not test:
                return True
            with self._database.reading() as reader:
                metadata = _records.shared(_rows.origin(reader, origin)).metadata
                return bool(test(self._with_source(reader, doc_id, metadata)))

        return is_wanted if include or exclude or test or self._withheld else None

    @contextmanager
    def _found(self, text: str, limit: int, is_wanted: IsWanted | None) -> Iterator[list[Hit]]:
        """Within the block, the index reads as it did for the hits."""
        query = parse(text)
        if not (query.terms and limit):
            yield []
            return
        embedder = self._settings.embedder if self._settings.has_vectors() else None
        vector = embedder.embed("query", [text])[0] if embedder else ()
        with self._database.reading() as reader:
            near = None
            if embedder:
                embedder.check(read_setting(reader, "probe"))
                near = self._current_matrix(reader).nearest(vector)
            depth = max(2 * limit, _ranking.DEPTH)
            finder, names = Finder(reader, query, is_wanted), Names(reader, query)
            ranking = _ranking.ranked(finder, names, query, depth, near)
            distinct = _ranking.without_copies(self._still_there(reader, ranking))
            count = max(limit, reranker.DEPTH) if self._reranker else limit
            hits = [
                Hit(chunk, score)
                for candidate, score in islice(distinct, count)
                if (chunk := self._chunk(reader, candidate.key))
            ]
            yield _reranked(self._reranker, text, hits)[:limit] if self._reranker else hits

    def _still_there(
        self, reader: Connection, ranking: _ranking.Ranking
    ) -> Iterator[tuple[Candidate, float]]:
        """Without files deleted since the last update. With no folder, there are only the rows."""
        folder = self._settings.folder()
        if folder and not os.path.isdir(folder):
            folder = None
        for candidate, score in ranking:
            doc_id = candidate.doc_id
            if not (folder and _is_file(reader, doc_id) and is_gone(folder, doc_id)):
                yield candidate, score

    def context(
        self,
        query: str,
        budget: int = 2000,
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        where: Where = None,
        unit: str | None = None,
        tokenizer: Any = None,
        lookup: Callable[[str], Chunk | None] | None = None,
        around: int = 0,
    ) -> Context:
        """`assemble` on the hits. The budget is in `approx-tokens` unless told otherwise."""
        from ..context import assemble

        unit = checks.unit(unit, tokenizer, "approx-tokens")
        limit = _FEW + checks.integer("budget", budget, 0) // TOKENS_PER_HIT
        is_wanted = self._filter(include, exclude, where)
        with self._found(query, limit, is_wanted) as found:
            hits = [hit.chunk for hit in found]
            if around or any(hit.parent_id for hit in hits):
                del hits[_FEW:]
            options: dict[str, Any] = {"lookup": lookup or self._look_up, "around": around}
            return assemble(hits, budget, unit=unit, tokenizer=tokenizer, **options)

    @contextmanager
    def document(self, doc_id: str, *, resumed: bool = False) -> Iterator[Callable[[Chunk], None]]:
        """A sink for a stream. Each chunk is searchable when it returns.

        A stream of no chunks empties the document, unless it is a `resumed` one.
        """
        checks.flag("resumed", resumed)
        with self._database.reading() as reader:
            has_replaced = self._streamed(reader, doc_id) is not None
        settings, count = self._settings, 0  # of the chunks that stay
        settings.remember_for_streams()

        packer = _records.Packer()

        def sink(chunk: Chunk) -> None:
            nonlocal count, has_replaced
            if not isinstance(chunk, Chunk) or chunk.doc_id != doc_id:
                given = getattr(chunk, "doc_id", chunk)
                checks.refuse("the doc_id of a chunk for this sink", repr(doc_id), given)
            with self._database.writing() as writer:
                number = self._streamed(writer, doc_id) or _rows.add(writer, doc_id, False)
                key = _rows.key_of(number, chunk.index)
                _rows.put(writer, key, packer.pack(chunk))
                if settings.embedder:
                    settings.embedder.fill(writer, [key])
            has_replaced |= chunk.index < count
            count = chunk.index + 1

        try:
            yield sink
            if count or not resumed:
                with self._database.writing() as writer:
                    if number := self._streamed(writer, doc_id):
                        _rows.cut_off(writer, number, count)
        finally:
            # Only now, since a later chunk may have a replaced one's text. It hides no other error.
            with suppress(StreamchunkError, OSError):
                if has_replaced and settings.has_vectors():
                    with self._database.writing() as writer:
                        _rows.drop_unused_vectors(writer)
            self._database.scrub()

    def delete(self, doc_id: str) -> None:
        """Removes a streamed document, if it is there."""
        with self._database.writing() as writer:
            if number := self._streamed(writer, doc_id, True):
                _rows.remove(writer, number)
                _rows.drop_unused_vectors(writer)
        self._database.scrub()

    def _shown(self, items: Sequence[Any], noun: str) -> Iterable[Any]:
        """The steps of long work, for a subclass that shows progress."""
        return items

    def _fill(self) -> int:
        """Vectors come after the rows, so that a moved file finds its own, and batches are full."""
        if not self._settings.has_vectors():
            return 0
        from ._vectors import lacking

        with self._database.reading() as reader:
            keys, has_unused = lacking(reader), _rows.has_unused_vectors(reader)
        if has_unused:
            with self._database.writing() as writer:
                _rows.drop_unused_vectors(writer)
        count = 0
        if keys and (embedder := self._settings.embedder):
            for start in self._shown(range(0, len(keys), _BATCH), "batch"):
                with self._database.writing() as writer:
                    count += embedder.fill(writer, keys[start : start + _BATCH])
        return count

    def _current_matrix(self, reader: Connection) -> Matrix:
        from ._vectors import Matrix

        state = self._database.state()
        if not self._matrix or self._matrix[0] != state:
            self._matrix = None  # not two in memory
            self._matrix = state, Matrix(reader)
        return self._matrix[1]

    def _streamed(self, database: Connection, doc_id: str, is_leaving: bool = False) -> int | None:
        """The number of a streamed document, if it has one."""
        if not isinstance(doc_id, str):
            checks.refuse("doc_id", "a string", doc_id)
        found, folder = _rows.find(database, doc_id), self._settings.folder()
        is_on_disk = not is_leaving and folder and os.path.isfile(os.path.join(folder, doc_id))
        if found.is_file if found else is_on_disk:
            raise OptionError(f"the doc_id {doc_id!r} is a file's, which only `update` changes")
        return found.number if found else None

    def _look_up(self, chunk_id: str) -> Chunk | None:
        doc_id, _, index = chunk_id.rpartition(":")
        with self._database.reading() as reader:
            found = _rows.find(reader, doc_id)
            return self._chunk(reader, _rows.key_of(found.number, int(index))) if found else None

    def _chunk(self, reader: Connection, key: int) -> Chunk | None:
        if not (chunk := _rows.get(reader, key)):
            return None
        metadata = self._with_source(reader, chunk.doc_id, chunk.metadata)
        return Chunk(**vars(chunk) | {"metadata": metadata})

    def _with_source(
        self, reader: Connection, doc_id: str, metadata: Mapping[str, Any]
    ) -> Mapping[str, Any]:
        """A file's `source` is stored as its `doc_id`, since the folder may move."""
        if metadata.get("source") != doc_id or not _is_file(reader, doc_id):
            return metadata
        path = os.path.normpath(os.path.join(self._spelt or self._settings.folder() or "", doc_id))
        return FrozenDict(metadata, source=InputFile(path, doc_id).source)


def _is_file(reader: Connection, doc_id: str) -> bool:
    found = _rows.find(reader, doc_id)
    return bool(found and found.is_file)


def _reranked(score: reranker.Score, query: str, hits: list[Hit]) -> list[Hit]:
    """It reads no bare heading. What it does not read follows in its order, with lower scores."""
    chunks = [hit.chunk for hit in hits]
    read = [chunk for chunk in chunks[: reranker.DEPTH] if chunk.kind != "heading"]
    if not read:
        return hits
    texts = [chunk.text for chunk in read]
    best = [Hit(read[n], value) for n, value in reranker.reranked(score, query, texts)]
    rest = enumerate((chunk for chunk in chunks if chunk not in read), 1)
    return best + [Hit(chunk, best[-1].score - distance) for distance, chunk in rest]


def _by_role(query_prefix: str | None, passage_prefix: str | None) -> dict[str, str]:
    for name, prefix in (("query_prefix", query_prefix), ("passage_prefix", passage_prefix)):
        if not isinstance(prefix, str | None):
            checks.refuse(name, "a string", prefix)
    given = {"query": query_prefix, "document": passage_prefix}
    return {role: prefix for role, prefix in given.items() if prefix is not None}


def _checked(keywords: dict[str, Any]) -> dict[str, Any]:
    """As JSON holds them."""
    check_title_from(keywords["title_from"])
    if keywords["title_from"] is None:
        keywords["title_from"] = True
    check_encoding(keywords["encoding"])
    checks.flag("gitignore", keywords["gitignore"])
    globs = {name: list(checks.globs(name, keywords[name])) for name in ("include", "exclude")}
    return keywords | globs | {"metadata": thaw(freeze(keywords["metadata"]))}
