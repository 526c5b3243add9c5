"""Files to a Dask bag of chunks: the way past one machine. Needs the `dask` extra."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from .. import Chunk, Chunker, DecodeError
from .._documents.folders import InputFile
from .._documents.reading import file_chunks
from .._errors import ConversionError, needs
from .._settings.titles import TitleFrom, check_title_from, title_of
from ..convert._formats import format_of

with needs("dask", "'dask[distributed]'"):
    import dask.bag
    import fsspec

__all__ = ["chunk_files"]

_Path = str | os.PathLike[str]
_PASSWORD = re.compile(r"^(?!github:)(\w+://[^/:@]*):[^/]*@")  # github://org:repo@ref has none


def chunk_files(
    chunker: Chunker,
    paths: _Path | Iterable[_Path],
    *,
    metadata: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    title_from: TitleFrom = None,
    storage_options: Mapping[str, Any] | None = None,
) -> Any:
    """A bag of the chunks of paths, globs or fsspec URLs, in order. Each file is streamed.

    A file's full path or URL is its `doc_id` and its `source`; its archive or host is added only
    where two files would share an id. Raises `FileNotFoundError` for a path that matches no file.
    """
    check_title_from(title_from)
    title = title_of("", title_from)
    # Refuse here, not on a worker.
    chunker.incremental(metadata=metadata, encoding=encoding, title=title)
    files: dict[tuple[str, object], tuple[str, Any]] = {}  # short id and place: full URL and file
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
        place = _locate(os.fspath(path), pattern)
        for name in names:
            url = system.unstrip_protocol(name)
            files.setdefault(
                (name if is_local else url, (url, place.identity)),
                (place.url(url), fsspec.core.OpenFile(system, name)),
            )
    uses = Counter(short for short, _ in files)
    named = [(url if uses[short] > 1 else short, file) for (short, _), (url, file) in files.items()]
    read = partial(_chunk_file, chunker, dict(metadata or {}), encoding, title_from)
    bag = dask.bag.from_sequence(named)  # type: ignore[no-untyped-call]
    return bag.map(read).flatten()


class _Place(NamedTuple):
    """What fsspec leaves out of a file's URL."""

    host: str
    archives: tuple[str, ...]  # the rest of a chained URL

    @property
    def identity(self) -> object:
        """The same however a local archive's path is spelt."""
        return self.host, *(
            fsspec.core.strip_protocol(url)
            if fsspec.core.split_protocol(url)[0] in (None, "file", "local")
            else url
            for url in self.archives
        )

    def url(self, short: str) -> str:
        if self.host:
            protocol, _, path = short.partition("://")
            short = f"{protocol}://{self.host}/{path.lstrip('/')}"
        return "::".join(_PASSWORD.sub(r"\1@", url) for url in (short, *self.archives))


def _locate(path: str, pattern: str) -> _Place:
    # A link that is only a protocol, such as a cache, leads to the same file.
    protocols = fsspec.available_protocols()
    links = [link for link in path.split("::") if link.removesuffix("://") not in protocols]
    first, *archives = links or [path]
    address, inner = first.partition("://")[2], pattern.lstrip("/")
    host = address.removesuffix(inner).strip("/") if address.endswith(inner) else ""
    return _Place(host, tuple(archives))


def _chunk_file(
    chunker: Chunker,
    metadata: dict[str, Any],
    encoding: str | None,
    title_from: TitleFrom,
    named: tuple[str, Any],
) -> list[Chunk]:
    doc_id, opener = named
    with opener as file:
        try:
            metadata, title = {"source": doc_id, **metadata}, title_of(opener.path, title_from)
            keywords: dict[str, Any] = {"doc_id": doc_id, "metadata": metadata, "title": title}
            if not format_of(opener.path):
                return list(chunker.stream(file, encoding=encoding, **keywords))
            with tempfile.TemporaryDirectory() as folder:  # the parsers read local files
                path = os.path.join(folder, os.path.basename(opener.path))
                with open(path, "wb") as copy:
                    shutil.copyfileobj(file, copy)
                return list(file_chunks(chunker, InputFile(path, doc_id), encoding, keywords))
        except (DecodeError, ConversionError) as error:
            error.add_note(f"in {doc_id}")
            raise
