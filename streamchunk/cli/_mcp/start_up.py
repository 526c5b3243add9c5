"""All that is done before the handshake, for which a client waits only seconds.

So it loads no model, reads no document, migrates no index, and takes only a glance at the folder.
"""

from __future__ import annotations

import argparse
import os
from contextlib import closing
from typing import Any, NamedTuple

from ... import OptionError
from ..._documents.folders import NOT_SEEN, walk
from ..._models.embedder import check_name
from ..._settings.titles import title_of
from ...search import _rows
from ...search._database import Database
from ...search._settings import Settings
from .._arguments import chunker_flags
from .._config import build
from .._index import chunker_options, index_path, update_keywords

_GLANCE = 10_000  # files and folders, which take some tenths of a second


class Contents(NamedTuple):
    name: str
    doc_ids: list[str]
    is_whole: bool  # or the folder has more than a glance shows


def checked_contents(arguments: argparse.Namespace) -> Contents:
    """Raises for wrong usage, which should end the command and not each call."""
    if arguments.folder and not os.path.isdir(arguments.folder):
        raise OptionError(f"{arguments.folder} is not a folder")
    with closing(Database(index_path(arguments), migrates=False)) as database:
        settings = _checked_settings(arguments, database)
        keywords = settings.keywords() | update_keywords(arguments)
        with database.reading() as reader:
            streamed = _rows.streamed_ids(reader)
        if arguments.index and not arguments.folder:
            folder = settings.folder()
        else:
            folder = settings.own_folder(arguments.folder or os.curdir, False)
    if folder is None:
        return Contents(os.path.basename(arguments.index), streamed, True)
    documents, skipped = walk(
        folder,
        keywords["include"],
        keywords["exclude"],
        gitignore=keywords["gitignore"],
        stays_inside=True,
        most=_GLANCE,
    )
    doc_ids = sorted([each.doc_id for each in documents if not each.error] + streamed)
    return Contents(os.path.basename(os.path.abspath(folder)), doc_ids, NOT_SEEN not in skipped)


def _checked_settings(arguments: argparse.Namespace, database: Database) -> Settings:
    """The stored ones, once the flags for the model and the chunker are seen to go with them."""
    flags = chunker_flags(arguments)
    prefixes = {"query": arguments.query_prefix, "document": arguments.passage_prefix}
    if embed := flags.pop("embed", None):
        check_name(embed)
        prefixes = {}  # which would be refused, since that model is left out here
    settings = Settings(database, None, None, embed == "", prefixes)
    if flags or arguments.config:
        config, flags, source = chunker_options(settings, flags, embed, arguments.config)
        chunker = build(_without_models(config), _without_models(flags), source)
        chunker.incremental(title=title_of("", arguments.title_from))
    return settings


def _without_models(options: dict[str, Any]) -> dict[str, Any]:
    """With callables in their place, which are never called."""
    stand_ins: dict[str, Any] = {}
    if options.get("embed"):
        check_name(options["embed"])
        stand_ins["embed"] = list
    if str(options.get("tokenizer")).startswith("hf:"):
        stand_ins["tokenizer"] = len
    return options | stand_ins
