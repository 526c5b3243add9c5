"""What an index remembers, and how that gives way to the chunker and embedder that it is given."""

from __future__ import annotations

import os
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .._errors import MissingExtraError, OptionError
from . import _rows, _stored
from ._database import Database, read_settings, write_settings

if TYPE_CHECKING:
    from .._chunker import Chunker
    from ._vectors import Embedder


class Settings:
    """Nothing stored is kept in memory, since another process may change it."""

    def __init__(
        self,
        database: Database,
        chunker: Chunker | None,
        embedder: Embedder | None,
        wants_none: bool,
    ) -> None:
        self.given_chunker, self._given_embedder = chunker, embedder
        self._wants_none = wants_none  # of an embedder, whichever is stored
        self._database = database
        self._home = os.path.dirname(os.path.realpath(database.path))

    def stored(self) -> dict[str, Any]:
        with self._database.reading() as reader:
            return read_settings(reader)

    def has_vectors(self) -> bool:
        return self.stored().get("probe") is not None

    def folder(self) -> str | None:
        stored = self.stored().get("folder")
        return os.path.normpath(os.path.join(self._home, stored)) if stored else None

    def storable_folder(self, folder: str) -> str:
        """Relative to the index, so that the two can move together."""
        return os.path.relpath(os.path.realpath(folder), self._home).replace(os.sep, "/")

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

    def cutting(self) -> dict[str, Any]:
        """The chunker's config. One that nobody chose follows the model."""
        if self.given_chunker:
            return {"chunker": _stored.config_of(self.given_chunker), "is_chosen": True}
        stored = self.stored()
        config, is_chosen = stored.get("chunker", _stored.DEFAULT), stored.get("is_chosen", False)
        _stored.check_whole(config)
        if not is_chosen and self._wants_none:
            config = _stored.DEFAULT
        if not is_chosen and self._given_embedder and (model := self._given_embedder.model):
            tokenizer, reach = model.fitting_options()
            if reach > 0:
                size = min(reach, _stored.DEFAULT_TOKENS)
                tokenizer = os.path.realpath(tokenizer) if os.path.isfile(tokenizer) else tokenizer
                config = _stored.DEFAULT | {"tokenizer": tokenizer, "size": size}
        return {"chunker": config, "is_chosen": is_chosen}

    def chunker(self, config: dict[str, Any]) -> Chunker:
        from .._strategies import create_chunker

        return self.given_chunker or create_chunker(**_stored.local_config(config, self.folder()))

    @cached_property
    def embedder(self) -> Embedder | None:
        if self._given_embedder or self._wants_none or not self.has_vectors():
            return self._given_embedder
        from ._vectors import Embedder

        cause = "the index's embedder was a callable, which must be given again"
        if name := self.stored().get("model"):
            try:
                return Embedder(f"hf:{_stored.local_model(name, self.folder())}")
            except (OptionError, MissingExtraError) as error:
                cause = str(error)
        warnings.warn(f"going by words alone, without the vectors: {cause}", stacklevel=4)
        return None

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
                writer.execute("UPDATE documents SET stamp = NULL, digest = NULL")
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
            return {"probe": None, "model": None}
        given = self._given_embedder
        embedder = self.embedder if rebuild else given
        if not embedder:
            if rebuild and probe is not None:
                raise OptionError(
                    "a rebuild would lose the vectors: give their embedder or another, "
                    "or embed='' to go by words alone"
                )
            return {}
        settings: dict[str, Any] = {}
        if rebuild or probe is None:
            settings["probe"] = embedder.probe
        else:
            embedder.check(probe)
        if given and (given.name or rebuild):
            settings["model"] = given.name and _stored.storable_model(given.name)
        return settings


def differs(settings: dict[str, Any], stored: dict[str, Any]) -> bool:
    return any(stored.get(name) != value for name, value in settings.items())
