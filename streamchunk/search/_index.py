"""`Index`: the one public class, which joins the folder, the rows, the vectors and `assemble`."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from itertools import islice
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from .. import __version__
from .._chunk import Chunk
from .._errors import MissingExtraError, OptionError
from .._folders import TITLE_SOURCES, Document, matches
from .._metadata import freeze, thaw
from .._settings import checks
from .._text.decoder import check_encoding
from . import _ranking, _rows, _stored
from ._database import Database, read_settings, write_settings
from ._mirror import Counts, Mirror, listed
from ._terms import query_terms

if TYPE_CHECKING:
    from .._chunker import Chunker
    from ..context import Context
    from ._vectors import Embedder, Matrix

_STORED: Any = ...  # a keyword that was not given
_KEYWORDS: dict[str, Any] = {
    "include": [], "exclude": [], "title_from": None, "metadata": {}, "encoding": None,
    "gitignore": True,
}  # fmt: skip
TOKENS_PER_HIT = 25  # few hits have less, so that a budget is filled
_BATCH = 64  # texts embedded in one transaction
_FEW = 10  # hits that leave room for their parents and neighbours


class Hit(NamedTuple):
    chunk: Chunk
    score: float  # higher is better; it compares only within one search


class Index:
    """A folder's and streams' chunks in one SQLite file, which is made if it is missing.

    What is not given is as the index remembers it. Threads may share one.
    """

    def __init__(
        self, path: str | os.PathLike[str], chunker: Chunker | None = None, embed: Any = None
    ) -> None:
        if chunker is not None:
            from .._chunker import Chunker

            if not isinstance(chunker, Chunker):
                checks.refuse("chunker", "a Chunker", chunker)
        self._given, self._embed = chunker, embed
        if embed is not None:
            self._embedder  # noqa: B018 - refuse at once
        self._database = Database(os.fspath(path))
        self._home = os.path.dirname(os.path.realpath(path))
        self._spelt: str | None = None  # the folder, as `update` was given it
        self._matrix: tuple[int, Matrix] | None = None  # with the state that it is of
        self._shown: Callable[[Sequence[Any], str], Iterable[Any]] = lambda items, _noun: items

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def chunker(self) -> Chunker:
        """The one given, else the stored one, else `hybrid` with `clean`."""
        return self._chunker(self._cutting(self._settings())["chunker"])

    def _chunker(self, config: dict[str, Any]) -> Chunker:
        if self._given:
            return self._given
        from .._strategies import create_chunker

        return create_chunker(**_stored.local_config(config, self._folder()))

    def update(
        self,
        folder: str | os.PathLike[str] | None = None,
        *,
        include: Sequence[str] = _STORED,
        exclude: Sequence[str] = _STORED,
        title_from: str | None = _STORED,
        metadata: Mapping[str, Any] | None = _STORED,
        encoding: str | None = _STORED,
        gitignore: bool = _STORED,
        rebuild: bool = False,
    ) -> Counts:
        """Brings the index in step with its folder, and warns of each file that it cannot read.

        The keywords are those of `chunk_folder`. `rebuild` cuts and embeds everything again, and
        allows another folder or model.
        """
        stored = self._settings()
        given = (include, exclude, title_from, metadata, encoding, gitignore)
        keywords = _checked(
            (stored.get("keywords") or _KEYWORDS)
            | {k: v for k, v in zip(_KEYWORDS, given, strict=True) if v is not _STORED}
        )
        settings = self._cutting(stored)
        settings.update(keywords=keywords, release=__version__)
        folder = self._own_folder(folder, checks.flag("rebuild", rebuild))
        documents = listed(folder, keywords) if folder else []
        if folder:
            relative = os.path.relpath(os.path.realpath(folder), self._home)
            settings["folder"] = relative.replace(os.sep, "/")
        chunker = cache(partial(self._chunker, settings["chunker"]))
        if rebuild or any(stored.get(name) != value for name, value in settings.items()):
            chunker().incremental(title=keywords["title_from"])  # refuse before any change
        self._remember(stored, settings, rebuild)
        mirror = Mirror(self._database, settings, chunker)
        if folder:
            self._spelt = folder
            mirror.run(documents, self._shown)
        counts = mirror.counts
        return Counts(counts["add"], counts["update"], counts["delete"], self._fill(bool(counts)))

    def search(self, query: str, limit: int = 10, include: Sequence[str] = ()) -> list[Hit]:
        """The best chunks, best first. `include` takes globs of `doc_id`."""
        with self._found(query, checks.integer("limit", limit, 0), include) as hits:
            return hits

    @contextmanager
    def _found(self, query: str, limit: int, include: Sequence[str]) -> Iterator[list[Hit]]:
        """Within the block, the index reads as it did for the hits."""
        terms = query_terms(query)
        globs = checks.globs("include", include)
        is_wanted = cache(partial(matches, globs=globs)) if globs else None
        if not terms:
            yield []
            return
        embedder = self._embedder if self._settings().get("probe") is not None else None
        vector = embedder.embed("query", [query])[0] if embedder else ()
        with self._database.reading() as reader:
            depth = max(limit, _ranking.DEPTH)
            ranking = _ranking.in_context(_rows.matching(reader, terms, depth, is_wanted))
            if embedder:
                embedder.check(read_settings(reader).get("probe"))
                near = self._current_matrix(reader).nearest(vector)
                wanted = (each for each in near if not is_wanted or is_wanted(each[0][0]))
                ranking = _ranking.fused(ranking, _ranking.in_context(dict(islice(wanted, depth))))
            found = [self._chunk(reader, *key) for key, _ in ranking[:limit]]
            yield [Hit(c, score) for c, (_, score) in zip(found, ranking, strict=False) if c]

    def context(
        self,
        query: str,
        budget: int = 2000,
        *,
        include: Sequence[str] = (),
        unit: str | None = None,
        tokenizer: Any = None,
        lookup: Callable[[str], Chunk | None] | None = None,
        around: int = 0,
    ) -> Context:
        """`assemble` on the hits. The budget is in `approx-tokens` unless told otherwise."""
        from ..context import assemble

        unit = checks.unit(unit, tokenizer, "approx-tokens")
        limit = _FEW + checks.integer("budget", budget, 0) // TOKENS_PER_HIT
        with self._found(query, limit, include) as found:
            hits = [hit.chunk for hit in found]
            if around or any(hit.parent_id for hit in hits):
                del hits[_FEW:]
            options: dict[str, Any] = {"lookup": lookup or self._look_up, "around": around}
            return assemble(hits, budget, unit=unit, tokenizer=tokenizer, **options)

    @contextmanager
    def document(self, doc_id: str) -> Iterator[Callable[[Chunk], None]]:
        """A sink for a stream. Each chunk is searchable when it returns."""
        with self._database.reading() as reader:
            self._streamed(reader, doc_id)
        stored = self._settings()
        self._remember(stored, {} if "chunker" in stored else self._cutting(stored), False)
        count = 0

        def sink(chunk: Chunk) -> None:
            nonlocal count
            if not isinstance(chunk, Chunk) or chunk.doc_id != doc_id:
                given = getattr(chunk, "doc_id", chunk)
                checks.refuse("the doc_id of a chunk for this sink", repr(doc_id), given)
            with self._database.writing() as writer:
                number = self._streamed(writer, doc_id) or _rows.add(writer, doc_id, False)
                key = _rows.put(writer, number, chunk)
                if self._embedder:
                    self._embedder.fill(writer, [key])
            count = chunk.index + 1

        yield sink
        if count:
            with self._database.writing() as writer:
                if number := self._streamed(writer, doc_id):
                    _rows.cut_off(writer, number, count)

    def delete(self, doc_id: str) -> None:
        """Removes a streamed document, if it is there."""
        with self._database.writing() as writer:
            if number := self._streamed(writer, doc_id, True):
                _rows.remove(writer, number)
                _rows.drop_unused_vectors(writer)

    def _settings(self) -> dict[str, Any]:
        with self._database.reading() as reader:
            return read_settings(reader)

    def _folder(self) -> str | None:
        stored = self._settings().get("folder")
        return os.path.normpath(os.path.join(self._home, stored)) if stored else None

    def _own_folder(self, given: str | os.PathLike[str] | None, rebuild: bool) -> str | None:
        if (own := self._folder()) is None and given is None and not rebuild:
            raise OptionError("this index mirrors no folder yet, so name one")
        if given is None:
            return own
        if own and not rebuild and os.path.realpath(given) != os.path.realpath(own):
            raise OptionError(
                f"this index mirrors {own}, not {given}; name another file for it, or start over "
                "with `streamchunk index --rebuild` or `update(rebuild=True)`"
            )
        return os.fspath(given) or os.curdir

    def _cutting(self, stored: dict[str, Any]) -> dict[str, Any]:
        """The chunker's config. One that nobody chose follows the model."""
        if self._given:
            return {"chunker": _stored.config_of(self._given), "is_chosen": True}
        config, is_chosen = stored.get("chunker", _stored.DEFAULT), stored.get("is_chosen", False)
        _stored.check_whole(config)
        if not is_chosen and self._embed and self._embedder and self._embedder.model:
            tokenizer, reach = self._embedder.model.fitting_options()
            if reach > 0:
                size = min(reach, _stored.DEFAULT_TOKENS)
                tokenizer = os.path.realpath(tokenizer) if os.path.isfile(tokenizer) else tokenizer
                config = _stored.DEFAULT | {"tokenizer": tokenizer, "size": size}
        return {"chunker": config, "is_chosen": is_chosen}

    def _remember(self, stored: dict[str, Any], settings: dict[str, Any], rebuild: bool) -> None:
        if rebuild or self._embed is not None:
            if embedder := self._embedder:
                embedder.check(None if rebuild else stored.get("probe"))
                if rebuild or stored.get("probe") is None:
                    settings = settings | {"probe": embedder.probe}
            elif stored.get("probe") is not None:
                raise OptionError(
                    "a rebuild would lose the vectors: give their embedder or another, "
                    f"or delete {self._database.path} to go by words alone"
                )
            if isinstance(self._embed, str):
                settings = settings | {"model": _stored.storable_model(self._embed)}
            elif rebuild and self._embed:
                settings = settings | {"model": None}
        if rebuild or any(stored.get(name) != value for name, value in settings.items()):
            with self._database.writing() as writer:
                write_settings(writer, **settings)
                if rebuild and settings.get("folder") != stored.get("folder"):
                    select = "SELECT number FROM documents WHERE is_file"
                    for (number,) in writer.execute(select).fetchall():
                        _rows.remove(writer, number)
                if rebuild:
                    writer.execute("UPDATE documents SET stamp = NULL, digest = NULL")
                    writer.execute("DELETE FROM vectors")

    @cached_property
    def _embedder(self) -> Embedder | None:
        settings = self._settings() if self._embed is None else {}
        if self._embed is None and settings.get("probe") is None:
            return None
        from ._vectors import Embedder

        if self._embed is not None:
            return Embedder(self._embed)
        cause = "the index's embedder was a callable, which must be given again"
        if name := settings.get("model"):
            try:
                return Embedder(f"hf:{_stored.local_model(name, self._folder())}")
            except (OptionError, MissingExtraError) as error:
                cause = str(error)
        warnings.warn(f"going by words alone, without the vectors: {cause}", stacklevel=4)
        return None

    def _fill(self, has_changed: bool) -> int:
        """Vectors come after the rows, so that a moved file finds its own, and batches are full."""
        if self._settings().get("probe") is None:
            return 0
        from ._vectors import lacking

        if has_changed:
            with self._database.writing() as writer:
                _rows.drop_unused_vectors(writer)
        with self._database.reading() as reader:
            ids = lacking(reader)
        count = 0
        if ids and (embedder := self._embedder):
            for start in self._shown(range(0, len(ids), _BATCH), "batch"):
                with self._database.writing() as writer:
                    count += embedder.fill(writer, ids[start : start + _BATCH])
        return count

    def _current_matrix(self, reader: Connection) -> Matrix:
        from ._vectors import Matrix

        (state,) = reader.execute("PRAGMA data_version").fetchone()
        if not self._matrix or self._matrix[0] != state:
            self._matrix = None  # not two in memory
            self._matrix = state, Matrix(reader)
        return self._matrix[1]

    def _streamed(self, database: Connection, doc_id: str, is_leaving: bool = False) -> int | None:
        """The number of a streamed document, if it has one."""
        if not isinstance(doc_id, str):
            checks.refuse("doc_id", "a string", doc_id)
        found, folder = _rows.find(database, doc_id), self._folder()
        is_on_disk = not is_leaving and folder and os.path.isfile(os.path.join(folder, doc_id))
        if found[1] if found else is_on_disk:
            raise OptionError(f"the doc_id {doc_id!r} is a file's, which only `update` changes")
        return found[0] if found else None

    def _look_up(self, chunk_id: str) -> Chunk | None:
        doc_id, _, index = chunk_id.rpartition(":")
        with self._database.reading() as reader:
            found = _rows.find(reader, doc_id)
            return found and self._chunk(reader, doc_id, _rows.key_of(found[0], int(index)))

    def _chunk(self, reader: Connection, doc_id: str, key: int) -> Chunk | None:
        """A file's `source` is stored as its `doc_id`, since the folder may move."""
        chunk, found = _rows.get(reader, key), _rows.find(reader, doc_id)
        if not (chunk and found and found[1] and chunk.metadata.get("source") == doc_id):
            return chunk
        path = os.path.normpath(os.path.join(self._spelt or self._folder() or "", doc_id))
        row = chunk.to_dict()
        row["metadata"]["source"] = Document(path, doc_id).source
        return Chunk.from_dict(row)


def _checked(keywords: dict[str, Any]) -> dict[str, Any]:
    """As JSON holds them."""
    if keywords["title_from"] is not None:
        checks.choice("title_from", keywords["title_from"], TITLE_SOURCES)
    check_encoding(keywords["encoding"])
    checks.flag("gitignore", keywords["gitignore"])
    globs = {name: list(checks.globs(name, keywords[name])) for name in ("include", "exclude")}
    return keywords | globs | {"metadata": thaw(freeze(keywords["metadata"]))}
