"""`streamchunk index`, and the opening and refreshing that `search` and `mcp` share with it."""

from __future__ import annotations

import argparse
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from .. import Chunk, DecodeError, OptionError, StreamchunkError
from .._errors import describe
from .._parse.outline import OutlineEntry
from .._text.decoder import check_encoding
from ..search import Counts, Index, _rows
from ..search._candidates import IsWanted
from ..search._database import GLANCE
from ..search._faults import BusyError
from ..search._mirror import UnreadableWarning, listed, unlisted
from ..search._paths import relative_if_possible
from ..search._settings import Settings
from ..search._stored import local_config
from ..search._where import Where
from ._arguments import chunker_flags
from ._inputs import explain
from ._skipped import describe_skipped
from ._terminal import as_flags, counted, progress_bar, report, reporting_warnings

_OPTIONS = ("rerank", "query_prefix", "passage_prefix")  # of `Index`, which not each command has


class Document(NamedTuple):
    """As the index holds it. Each call gives the same."""

    chunks: Callable[[], Iterator[Chunk]]  # with their links, if it is a file
    outline: Callable[[], list[OutlineEntry]]  # empty for a stream


def run(arguments: argparse.Namespace) -> int:
    try:
        with CommandIndex(arguments) as index:
            counts, failures = index.update_as_told()
    except BusyError as error:
        report(str(error))
        return 1
    if not arguments.quiet:
        index.summarise(counts)
    return 1 if failures else 0


class CommandIndex(Index):
    """The index that the flags name, which reports to the terminal."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments, flags = arguments, chunker_flags(arguments)
        embed = flags.pop("embed", None)
        with reporting_warnings():
            options = {name: getattr(arguments, name, None) for name in _OPTIONS}
            super().__init__(index_path(arguments), embed=embed, **options)
        try:
            if flags or arguments.config:
                from ._config import build

                asked = chunker_options(self._settings, flags, embed, arguments.config)
                self._settings.given_chunker = build(*asked)
        except BaseException:
            self.close()
            raise

    def refresh(self) -> str:
        """With anything to answer from, a failure is only a warning, which is also returned."""
        has_rows = self._has_rows()
        if (folder := self._folder()) is None and has_rows:
            return ""  # of streams alone
        self._spelt = self._settings.own_folder(folder or os.curdir, False)
        if has_rows:
            self._database.patience = GLANCE
        try:
            counts, _ = self.update_as_told()
        except (StreamchunkError, OSError) as error:
            if not (has_rows or self._has_rows()):
                raise
            self._withhold_unlisted(folder or os.curdir)
            cause = getattr(error, "strerror", None) or as_flags(str(error))
            state = f"the index may be out of date, as {self._spelt} was not refreshed"
            report(warning := f"warning: {state}: {cause}")
            return warning
        if any(counts) and not self._arguments.quiet:
            self.summarise(counts)
        return ""

    def summarise(self, counts: Counts) -> None:
        report(_summary(counts))
        if self._skipped:
            report(describe_skipped(self._skipped))

    def _withhold_unlisted(self, folder: str) -> None:
        """Hides the rows that a refresh would have deleted."""
        keywords = self._settings.keywords() | update_keywords(self._arguments)
        try:
            documents, _ = listed(folder, keywords)
        except OSError:
            documents = []
        with self._database.reading() as reader:
            self._withheld = unlisted(_rows.readings(reader), documents, keywords["exclude"])

    def _filter(
        self, include: Sequence[str], exclude: Sequence[str], where: Where
    ) -> IsWanted | None:
        """A stale file may have lost the value, such as a permission, that `where` asks for."""
        is_wanted, is_stale = super()._filter(include, exclude, where), cache(self.is_stale)
        if not (where and is_wanted):
            return is_wanted
        return lambda doc_id, origin: is_wanted(doc_id, origin) and not is_stale(doc_id)

    def stale_among(self, doc_ids: Iterable[str]) -> list[str]:
        return list(filter(self.is_stale, dict.fromkeys(doc_ids)))

    def update_as_told(self) -> tuple[Counts, int]:
        """Also gives the number of files that could not be read."""
        keywords, failures = update_keywords(self._arguments), 0
        is_of_streams = keywords.get("rebuild") and self._has_rows()
        folder = self._folder() or (None if is_of_streams else os.curdir)

        def show(warning: Warning | str, *_place: object) -> None:
            nonlocal failures
            if isinstance(warning, UnreadableWarning) and (error := warning.document.error):
                failures += 1
                cause = explain(error, takes_encoding=False)
                if isinstance(error, DecodeError) and self._arguments.command == "index":
                    cause += " (--encoding is for all files of the index)"
                report(f"{warning.document.source}: {cause}")
            else:
                report(f"warning: {as_flags(str(warning))}")

        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = show  # type: ignore[assignment]
            return self.update(folder, jobs=self._arguments.jobs, **keywords), failures

    def doc_ids(self) -> list[str]:
        with self._database.reading() as reader:
            return [each for each in _rows.doc_ids(reader) if each not in self._withheld]

    @contextmanager
    def reading(self, doc_id: str) -> Iterator[Document]:
        with self._database.reading() as reader:
            if doc_id in self._withheld or not (found := _rows.find(reader, doc_id)):
                raise OptionError(
                    f"the index has no document {describe(doc_id)}; `outline` lists them all"
                )
            yield Document(
                partial(_rows.chunks, reader, found.number, with_links=True),
                partial(_rows.outline, reader, found.number),
            )

    def _has_rows(self) -> bool:
        with self._database.reading() as reader:
            return bool(reader.execute("SELECT 1 FROM chunks LIMIT 1").fetchone())

    def _folder(self) -> str | None:
        if self._arguments.folder or not self._arguments.index:
            return str(self._arguments.folder or os.curdir)
        return (own := self._settings.folder()) and relative_if_possible(own)

    def _shown(self, items: Sequence[Any], noun: str) -> Iterator[Any]:
        with progress_bar(not self._arguments.quiet, total=len(items), unit=noun, delay=0.3) as bar:
            for item in items:
                yield item
                if bar is not None:
                    bar.update()


def index_path(arguments: argparse.Namespace) -> str:
    """Refuses wrong usage first, so that it leaves no index behind."""
    check_encoding(arguments.encoding or None)
    if arguments.command != "index" and arguments.index and not arguments.folder:
        if not os.path.exists(arguments.index):
            raise OptionError(f"there is no index {arguments.index}; to make it, name its folder")
    return arguments.index or _own_file(arguments.folder or os.curdir)


def _own_file(folder: str) -> str:
    if not os.path.isdir(folder):
        hint = "" if os.path.exists(folder) else "; put a query of several words in quotes"
        raise OptionError(f"{folder} is not a folder{hint}")
    home = Path(folder, ".streamchunk")
    try:
        home.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        cause = f"cannot keep an index there ({error.strerror}); name a file with --index"
        raise OSError(error.errno, cause, folder) from None
    with suppress(OSError), open(home / ".gitignore", "x") as file:
        file.write("*\n")
    return str(home / "index.db")


def chunker_options(
    settings: Settings, flags: dict[str, Any], embed: str | None, paths: list[str]
) -> tuple[dict[str, Any], dict[str, Any], str]:
    """For `build`: the config, the flags that override it, and where the config is from."""
    from ._config import defaults_of, read_config

    if len(paths) > 1:
        raise OptionError("an index takes --config at most once")
    if paths:
        config = read_config(paths[0])
    else:
        config = settings.asked_options()
        if "strategy" in flags:
            taken = defaults_of(flags["strategy"])
            config = {name: value for name, value in config.items() if name in taken}
        given = {*flags, "embed"} if embed else set(flags)
        kept = {name: value for name, value in config.items() if name not in given}
        config |= local_config(kept, settings.folder())
    is_semantic = (config | flags).get("strategy") == "semantic"
    flags = flags | ({"embed": embed} if embed and is_semantic else {})
    return config, flags, paths[0] if paths else "of the index"


def update_keywords(arguments: argparse.Namespace) -> dict[str, Any]:
    """For `update`, from the flags that were given. An empty value unsets one."""
    given = vars(arguments) | {"metadata": arguments.meta}
    readers: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(("include", "exclude"), lambda globs: list(filter(None, globs))),
        "title_from": lambda source: source,
        "encoding": lambda name: name or None,
        **dict.fromkeys(("gitignore", "rebuild"), bool),
        "metadata": lambda pairs: dict(filter(None, pairs)),
    }
    return {
        name: read(given[name]) for name, read in readers.items() if given.get(name) is not None
    }


def _summary(counts: Counts) -> str:
    return (
        f"{counted(counts.added, 'chunk')} added, {counts.updated:,} updated, "
        f"{counts.deleted:,} deleted, {counts.embedded:,} embedded"
    )
