"""Files to a Dask bag of chunks: the way past one machine. Needs the `dask` extra."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from .. import Chunk, Chunker, DecodeError
from .._errors import needs

with needs("dask", "'dask[distributed]'"):
    import dask.bag
    import fsspec

__all__ = ["chunk_files"]

_Path = str | os.PathLike[str]


def chunk_files(
    chunker: Chunker,
    paths: _Path | Iterable[_Path],
    *,
    metadata: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    storage_options: Mapping[str, Any] | None = None,
) -> Any:
    """A bag of the chunks of paths, globs or fsspec URLs, in order. Each file is streamed.

    A file's full path or URL is its `doc_id` and its `source`. Raises `FileNotFoundError` for a
    path that matches no file.
    """
    chunker.incremental(metadata=metadata, encoding=encoding)  # refuse here, not on a worker
    files: dict[str, Any] = {}
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        system, pattern = fsspec.core.url_to_fs(os.fspath(path), **(storage_options or {}))
        matches = (
            [pattern] if system.isfile(pattern) else filter(system.isfile, system.glob(pattern))
        )
        if not (names := sorted(matches)):
            raise FileNotFoundError(
                f"no file matches {os.fspath(path)!r}; for a folder, give a glob: 'docs/**/*.md'"
            )
        is_local = "file" in system.protocol
        for name in names:
            files[name if is_local else system.unstrip_protocol(name)] = fsspec.core.OpenFile(
                system, name
            )
    read = partial(_chunk_file, chunker, dict(metadata or {}), encoding)
    bag = dask.bag.from_sequence(files.items())  # type: ignore[no-untyped-call]
    return bag.map(read).flatten()


def _chunk_file(
    chunker: Chunker, metadata: dict[str, Any], encoding: str | None, named: tuple[str, Any]
) -> list[Chunk]:
    doc_id, opener = named
    with opener as file:
        try:
            metadata = {"source": doc_id, **metadata}
            return list(chunker.stream(file, doc_id=doc_id, metadata=metadata, encoding=encoding))
        except DecodeError as error:
            error.add_note(f"in {doc_id}")
            raise
