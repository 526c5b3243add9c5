"""`streamchunk index`, and the opening and refreshing that `search` and `mcp` share with it."""

from __future__ import annotations

import argparse
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from .. import OptionError, StreamchunkError
from .._text.decoder import check_encoding
from ..search import Counts, Index
from ..search._database import BusyError
from ..search._mirror import UnreadableWarning
from ..search._stored import local_config
from ._arguments import chunker_flags
from ._inputs import explain
from ._terminal import as_flags, counted, progress_bar, report, reporting_warnings

_GLANCE = 0.2  # seconds for which a search waits to refresh


def run(arguments: argparse.Namespace) -> int:
    try:
        with open_index(arguments) as index:
            is_of_streams = arguments.rebuild and _has_rows(index)
            folder = _folder(index, arguments) or (None if is_of_streams else os.curdir)
            counts, failures = _update(index, arguments, folder)
    except BusyError as error:
        report(str(error))
        return 1
    if not arguments.quiet:
        report(_summary(counts))
    return int(bool(failures))


def open_index(arguments: argparse.Namespace) -> Index:
    flags = chunker_flags(arguments)
    embed = flags.pop("embed", None)
    check_encoding(arguments.encoding)
    if arguments.command != "index" and arguments.index and not arguments.folder:
        if not os.path.exists(arguments.index):
            raise OptionError(f"there is no index {arguments.index}; to make it, name its folder")
    with reporting_warnings():
        index = Index(arguments.index or _own_file(arguments.folder or os.curdir), embed=embed)
    try:
        if flags or arguments.config:
            index._given = _chunker(index, flags, embed, arguments.config)
    except BaseException:
        index.close()
        raise
    index._shown = partial(_shown, not arguments.quiet)
    return index


def _own_file(folder: str) -> str:
    if not os.path.isdir(folder):
        hint = "; put a query of several words in quotes" * (not os.path.exists(folder))
        raise OptionError(f"{folder} is not a folder{hint}")
    home = Path(folder, ".streamchunk")
    try:
        home.mkdir(exist_ok=True)
    except OSError as error:
        cause = f"cannot keep an index there ({error.strerror}); name a file with --index"
        raise OSError(error.errno, cause, folder) from None
    with suppress(OSError), open(home / ".gitignore", "x") as file:
        file.write("*\n")
    return str(home / "index.db")


def _chunker(index: Index, flags: dict[str, Any], embed: str | None, paths: list[str]) -> Any:
    from ._config import build, defaults_of, read_config

    if len(paths) > 1:
        raise OptionError("an index takes --config at most once")
    if paths:
        config = read_config(paths[0])
    else:
        config = dict(index._cutting(index._settings())["chunker"])
        if "strategy" in flags:
            taken = defaults_of(flags["strategy"])
            config = {name: value for name, value in config.items() if name in taken}
        kept = {name: value for name, value in config.items() if name not in flags}
        config |= local_config(kept, index._folder())
    is_semantic = (config | flags).get("strategy") == "semantic"
    flags = flags | ({"embed": embed} if embed and is_semantic else {})
    return build(config, flags, paths[0] if paths else "of the index")


def refresh(index: Index, arguments: argparse.Namespace) -> str:
    """With anything to answer from, a failure is only a warning, which is also returned."""
    if (folder := _folder(index, arguments)) is None and _has_rows(index):
        return ""  # of streams alone
    folder = index._own_folder(folder or os.curdir, False) or os.curdir
    index._spelt = folder
    if has_rows := _has_rows(index):
        index._database.patience = _GLANCE
    try:
        counts, _ = _update(index, arguments, folder)
    except (StreamchunkError, OSError) as error:
        if not (has_rows or _has_rows(index)):
            raise
        cause = getattr(error, "strerror", None) or as_flags(str(error))
        warning = f"warning: the index may be out of date, as {folder} was not refreshed: {cause}"
        report(warning)
        return warning
    if any(counts) and not arguments.quiet:
        report(_summary(counts))
    return ""


def _has_rows(index: Index) -> bool:
    with index._database.reading() as reader:
        return bool(reader.execute("SELECT 1 FROM chunks LIMIT 1").fetchone())


def _folder(index: Index, arguments: argparse.Namespace) -> str | None:
    if arguments.folder or not arguments.index:
        return str(arguments.folder or os.curdir)
    return (own := index._folder()) and os.path.relpath(own)


def _update(index: Index, arguments: argparse.Namespace, folder: str | None) -> tuple[Counts, int]:
    """Also gives the number of files that could not be read."""
    given = vars(arguments) | {"metadata": arguments.meta and dict(arguments.meta)}
    names = ("include", "exclude", "title_from", "metadata", "encoding", "gitignore", "rebuild")
    keywords: dict[str, Any] = {name: given[name] for name in names if given.get(name) is not None}
    for name in keywords.keys() & {"include", "exclude"}:
        keywords[name] = [glob for glob in keywords[name] if glob]
    failures = 0

    def show(warning: Warning | str, *_place: object) -> None:
        nonlocal failures
        if isinstance(warning, UnreadableWarning) and (error := warning.document.error):
            failures += 1
            cause = str(error) if isinstance(error, FileExistsError) else explain(error)
            report(f"{warning.document.source}: {cause}")
        else:
            report(f"warning: {as_flags(str(warning))}")

    with warnings.catch_warnings(action="always", category=UserWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        return index.update(folder, **keywords), failures


def _shown(wanted: bool, items: Sequence[Any], noun: str) -> Iterator[Any]:
    with progress_bar(wanted, total=len(items), unit=noun, delay=0.3) as bar:
        for item in items:
            yield item
            if bar is not None:
                bar.update()


def _summary(counts: Counts) -> str:
    return (
        f"{counted(counts.added, 'chunk')} added, {counts.updated:,} updated, "
        f"{counts.deleted:,} deleted, {counts.embedded:,} embedded"
    )
