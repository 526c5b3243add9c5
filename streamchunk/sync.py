"""Keeping an index in step with a folder: chunk it, and find what differs from the stored rows."""

from __future__ import annotations

import hashlib
import json
import logging
import os
import re
import warnings
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Literal, NamedTuple
from uuid import UUID

from ._chunk import Chunk, checked_chunks
from ._documents.bundles import Bundle
from ._documents.failures import SETUP_ERRORS, Failure, raise_first
from ._documents.folders import InputFile, require_documents, walk
from ._documents.reading import file_chunks
from ._documents.workers import checked_jobs, each_result, jobs_for
from ._metadata import freeze
from ._settings import checks
from ._settings.titles import TitleFrom, check_title_from, title_of
from ._stream.chunker import Chunker
from ._stream.sources import Piece, read_pieces, slices
from ._text.decoder import check_encoding

__all__ = ["Change", "chunk_bundle", "chunk_folder", "diff"]

_DIGEST = 16  # bytes


class Change(NamedTuple):
    """What to do to the row whose key is `uuid`."""

    action: Literal["add", "update", "delete"]
    uuid: str
    chunk: Chunk | None  # the new one; None for a delete
    vector_from: str | None  # for an add: an old row with the same text, or None to embed it


def chunk_folder(
    chunker: Chunker,
    folder: str | os.PathLike[str],
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    title_from: TitleFrom = None,
    metadata: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    gitignore: bool = True,
    jobs: int | None = 1,
) -> Iterator[Chunk]:
    """The chunks that `streamchunk chunk FOLDER` gives, a piece of a file at a time.

    A document that fails raises its error once the others are done, and a folder that is missing
    or in which nothing matches raises at once, so that none can pass for a deletion.
    `jobs` processes give the same chunks. None means one for each core, if there is enough work.
    """
    if not isinstance(chunker, Chunker):
        checks.refuse("chunker", "a Chunker", chunker)
    check_title_from(title_from)
    title = title_of("", title_from)
    chunker.incremental(metadata=metadata, encoding=encoding, title=title)  # refuse at once
    include, exclude = checks.globs("include", include), checks.globs("exclude", exclude)
    jobs = jobs_for(chunker, checked_jobs(jobs))
    folder = os.fspath(folder)
    documents, _ = walk(folder, include, exclude, gitignore=checks.flag("gitignore", gitignore))
    require_documents(folder, documents, include)
    work = partial(_chunks_or_failure, chunker, title_from, freeze(metadata), encoding)
    return _failures_last(each_result(work, documents, jobs))


def _chunks_or_failure(
    chunker: Chunker,
    title_from: TitleFrom,
    metadata: Mapping[str, Any],
    encoding: str | None,
    document: InputFile,
) -> Iterator[Chunk | Failure]:
    try:
        if document.error:
            raise document.error
        yield from file_chunks(chunker, document, encoding, document.keywords(title_from, metadata))
    except SETUP_ERRORS:
        raise
    except Exception as error:
        yield Failure(document.source, error)


def _failures_last(events: Generator[Chunk | Failure, None, None]) -> Iterator[Chunk]:
    failures = []
    with closing(events):
        for event in events:
            if isinstance(event, Failure):
                failures.append(event)
            else:
                yield event
    raise_first(failures)


def chunk_bundle(
    chunker: Chunker,
    pieces: Iterable[Piece] | Piece,
    separator: str | re.Pattern[str] | None = None,
    metadata: Mapping[str, Any] | None = None,
    encoding: str | None = None,
) -> Iterator[Chunk]:
    """The chunks of each document in an `llms-full.txt` or a repository's digest, as it arrives."""
    if not isinstance(chunker, Chunker):
        checks.refuse("chunker", "a Chunker", chunker)
    # An engine that is never fed refuses wrong metadata at once, and later a wrong piece.
    accept = chunker.incremental(metadata=metadata)._engine.accept
    pattern = None if separator is None else checks.line_pattern("separator", separator)
    bundle = Bundle(chunker, pattern, metadata, check_encoding(encoding))
    return _chunk_bundle(bundle, map(accept, read_pieces(pieces)))


def _chunk_bundle(bundle: Bundle, pieces: Iterable[str | bytes]) -> Iterator[Chunk]:
    for piece in pieces:
        for part in slices(piece):
            yield from bundle.push(part)
    yield from bundle.finish()
    raise_first(bundle.failures)
    if not bundle.starts:
        warnings.warn(
            "no start of a document was found, so the bundle is one document", stacklevel=2
        )
    if bundle.skipped:
        logging.getLogger("streamchunk").info(
            "%d files were skipped by their ending", bundle.skipped
        )


def diff(old: Iterable[Chunk], new: Iterable[Chunk]) -> Iterator[Change]:
    """The changes that turn the old rows into the new ones. Of twins, only the first counts.

    Adds and updates come as `new` is read. Deletes come only after its end, so every row that a
    `vector_from` names is still there, and an error in `new` deletes nothing.
    """
    comparison = Comparison()
    for chunk in checked_chunks("old", old):
        comparison.take_old(chunk)
    yield from filter(None, map(comparison.change_for, checked_chunks("new", new)))
    yield from comparison.deletes()


class Comparison:
    """The steps of `diff`, for a caller that must wait between them."""

    def __init__(self) -> None:
        # Integers, because they take half the memory of the same digests as text.
        self._rows: dict[int, int | None] = {}  # by uuid: a digest, or None once it was seen again
        self._by_text: dict[int, int] = {}

    def take_old(self, chunk: Chunk) -> None:
        key, text, digest = _digests(chunk.to_dict())
        self._rows.setdefault(key, digest)
        if chunk.kind != "parent" or text not in self._by_text:  # a parent seldom has a vector
            self._by_text[text] = key

    def change_for(self, chunk: Chunk) -> Change | None:
        key, text, digest = _digests(row := chunk.to_dict())
        is_new, old = key not in self._rows, self._rows.get(key)
        self._rows[key] = None
        if is_new:
            source = str(UUID(int=self._by_text[text])) if text in self._by_text else None
            return Change("add", row["uuid"], chunk, source)
        return None if old in (None, digest) else Change("update", row["uuid"], chunk, None)

    def deletes(self) -> Iterator[Change]:
        for key, left in self._rows.items():
            if left is not None:
                yield Change("delete", str(UUID(int=key)), None, None)


def _digests(row: dict[str, Any]) -> tuple[int, int, int]:
    """Of its uuid, its text and all its fields."""
    whole = hashlib.blake2b(json.dumps(row, sort_keys=True).encode(), digest_size=_DIGEST)
    key, text = row["uuid"].replace("-", ""), row["content_hash"][: 2 * _DIGEST]
    return int(key, 16), int(text, 16), int.from_bytes(whole.digest())
