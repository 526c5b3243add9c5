"""What an index remembers, and how that gives way to the chunker and embedder that it is given."""

from __future__ import annotations

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .._errors import MissingExtraError, OptionError
from .._settings.upgrade import upgraded
from . import _rows, _stored
from ._database import Database
from ._paths import relative_if_possible
from ._schema import read_setting, read_settings, write_settings

if TYPE_CHECKING:
    from .._stream.chunker import Chunker
    from ._vectors import Embedder


KEYWORDS: dict[str, Any] = {
    "include": [],
    "exclude": [],
    "title_from": True,
    "metadata": {},
    "encoding": None,
    "gitignore": True,
}


class Settings:
    """Nothing stored is kept in memory, since another process may change it."""

    def __init__(
        self,
        database: Database,
        chunker: Chunker | None,
        embedder: Embedder | None,
        wants_none: bool,
        prefixes: dict[str, str],
    ) -> None:
        self.given_chunker, self._given_embedder = chunker, embedder
        self._wants_none = wants_none  # of an embedder, whichever is stored
        self._database = database
        self._home = os.path.dirname(os.path.realpath(database.path))
        self._given_prefixes = prefixes
        if embedder:
            self._given_embedder = type(embedder)(embedder.given, self._prefixes(embedder.name))
        elif any(prefixes.values()) and (wants_none or not self.has_vectors()):
            raise OptionError("query_prefix and passage_prefix are for a model, so give embed too")

    def _prefixes(self, model: str | None) -> dict[str, str]:
        """By role. The stored ones do not pass to a model of another name."""
        is_same = (model and _stored.storable_model(model)) == self._one("model") or not model
        return ((is_same and self._one("prefixes")) or {}) | self._given_prefixes

    def _one(self, name: str) -> Any:
        with self._database.reading() as reader:
            return read_setting(reader, name)

    def stored(self) -> dict[str, Any]:
        with self._database.reading() as reader:
            return read_settings(reader)

    def has_vectors(self) -> bool:
        return self._one("probe") is not None

    def folder(self) -> str | None:
        stored = self._one("folder")
        return os.path.normpath(os.path.join(self._home, stored)) if stored else None

    def storable_folder(self, folder: str) -> str:
        """Relative to the index, so that the two can move together."""
        return relative_if_possible(os.path.realpath(folder), self._home).replace(os.sep, "/")

    def own_folder(self, given: str | os.PathLike[str] | None, rebuild: bool) -> str | None:
        if (own := self.folder()) is None and given is None and not rebuild:
            raise OptionError("this index mirrors no folder yet, so name one")
        if given is None:
            return own
        if own and not rebuild and os.path.realpath(given) != os.path.realpath(own):
            raise OptionError(
                f"this index mirrors {own}, not {given}; name another file for it, or start over "
                "with `streamchunk index --rebuild` or `update(rebuild=True)`"
            )
        return os.fspath(given) or os.curdir

    def keywords(self) -> dict[str, Any]:
        """Those of the last update."""
        keywords: dict[str, Any] = self.stored().get("keywords") or KEYWORDS
        # None is from release 0.3, in which it meant no title.
        return keywords | {"title_from": keywords["title_from"] or False}

    def asked_options(self) -> dict[str, Any]:
        """The stored chunker's options, without a size if nobody gave one."""
        stored = self.stored()
        if stored.get("unsized") is not None:
            return dict(stored["unsized"])
        was_chosen = "unsized" in stored or stored.get("is_chosen")  # the latter in release 0.3
        return upgraded(stored["chunker"]) if was_chosen else {"strategy": "hybrid"}

    def cutting(self) -> dict[str, Any]:
        """What is stored of the chunker: its config and, if that follows the model, its options."""
        stored = self.stored()
        if "chunker" in stored and not self._may_change():
            _stored.check_whole(stored["chunker"])
            return {"chunker": stored["chunker"]}
        asked = self._asked()
        unsized = asked._unsized
        if unsized is not None:
            unsized = _stored.storable({"strategy": asked.strategy, **unsized})
        return {"chunker": _stored.storable(self.chunker().to_config()), "unsized": unsized}

    def chunker(self) -> Chunker:
        """The one given, else the stored one. With no size of its own, it fits the model."""
        stored = self.stored()
        if "chunker" in stored and not self._may_change():
            return self._built(stored["chunker"])
        asked = self._asked()
        if asked._unsized is None or not (self._given_embedder or stored.get("model")):
            return asked
        model = self.embedder.model if self.embedder else None
        return asked._fitted(model.fit()) if model else asked

    def _may_change(self) -> bool:
        has_model = self._given_embedder and self._given_embedder.model
        return bool(self.given_chunker or has_model or self._wants_none or self._given_prefixes)

    def _asked(self) -> Chunker:
        return self.given_chunker or self._built(self.asked_options())

    def _built(self, config: dict[str, Any]) -> Chunker:
        from .._strategies import create_chunker

        given = self._given_embedder and self._given_embedder.name
        if given and str(config.get("embed")).startswith(f"{given}#"):
            config = config | {"embed": _stored.storable_model(given)}  # it is trusted anew
        return create_chunker(**_stored.local_config(config, self.folder()))

    @cached_property
    def embedder(self) -> Embedder | None:
        if self._given_embedder or self._wants_none or not self.has_vectors():
            return self._given_embedder
        from ._vectors import Embedder

        cause = "the index's embedder was a callable, which must be given again"
        if name := self.stored().get("model"):
            try:
                return Embedder(_stored.usable_model(name, self.folder()), self._prefixes(None))
            except (OptionError, MissingExtraError) as error:
                cause = str(error)
        warnings.warn(f"going by words alone, without the vectors: {cause}", stacklevel=4)
        return None

    def remember_for_streams(self) -> None:
        """A stream changes no stored chunker."""
        self.remember({} if "chunker" in self.stored() else self.cutting())

    def remember(self, settings: dict[str, Any], rebuild: bool = False) -> None:
        """These, and the embedder. A rebuild also voids what the earlier ones made."""
        stored = self.stored()
        settings = settings | self._embedding(stored.get("probe"), rebuild)
        if not (rebuild or differs(settings, stored)):
            return
        with self._database.writing() as writer:
            write_settings(writer, **settings)
            if rebuild and settings.get("folder") != stored.get("folder"):
                select = "SELECT number FROM documents WHERE is_file"
                for (number,) in writer.execute(select).fetchall():
                    _rows.remove(writer, number)
            if rebuild:
                writer.execute("UPDATE documents SET way = NULL, stamp = NULL, digest = NULL")
                writer.execute("DELETE FROM vectors")
                _rows.note_deletion(writer)

    def _embedding(self, probe: list[float] | None, rebuild: bool) -> dict[str, Any]:
        """What is to be stored of the embedder. Raises if it does not go with the vectors."""
        if self._wants_none:
            if probe is not None and not rebuild:
                raise OptionError(
                    "embed='' would drop the vectors that the index holds, so it needs "
                    "`streamchunk index --rebuild` or `update(rebuild=True)`"
                )
            return {"probe": None, "model": None, "prefixes": None}
        given = self._given_embedder
        embedder = self.embedder if rebuild or self._given_prefixes else given
        if not embedder:
            if rebuild and probe is not None:
                raise OptionError(
                    "a rebuild would lose the vectors: give their embedder or another, "
                    "or embed='' to go by words alone"
                )
            return {}
        settings: dict[str, Any] = {"prefixes": embedder.prefixes or None}
        if rebuild or probe is None:
            settings["probe"] = embedder.probe
        else:
            embedder.check(probe)
        if given and (given.name or rebuild):
            settings["model"] = given.name and _stored.storable_model(given.name)
        return settings


def differs(settings: dict[str, Any], stored: dict[str, Any]) -> bool:
    return any(stored.get(name) != value for name, value in settings.items())
