"""A chunk as the index stores it, and back. Nothing here needs the database, so workers can pack.

What a document's chunks share is their origin, which is stored once. The rest is compressed.
"""

from __future__ import annotations

import hashlib
import json
import posixpath
import re
import sqlite3
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from .._chunk import Chunk, Link
from .._metadata import freeze
from .._parse.outline import OutlineEntry
from .._settings.titles import title_of
from .._text.words import without_surrogates
from ._schema import parsed
from ._terms import indexed

HASH_LENGTH = 16  # bytes of a SHA-256
_SHORTEST_COPY = 30  # characters; two notes may have a shorter body in common by chance
_OF_A_COPY = re.compile(r"(?i)^copy of | (?:- )?copy(?: \d+)?$| ?\(\d{1,2}\)$")  # in a file's name
_LONGEST_LABELS = 1000  # characters of aliases, and of tags, by which a document is found
_ENCODE = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Origin(NamedTuple):
    id: int
    data: bytes


class Record(NamedTuple):
    position: int  # the chunk's `index`
    origin: Origin
    hash: bytes | None  # of its text; None for a parent, to which only its children lead
    likeness: int | None  # equal for chunks that differ only by their files' names
    is_bare: bool  # a heading with no text
    data: bytes
    terms: tuple[str, str] | None  # of its text, and of what stands above that
    labels: tuple[str, str]  # the document's aliases and tags, in its first chunk


class Shared(NamedTuple):
    strategy: str
    metadata: dict[str, Any]
    hides_links: bool  # they were not asked for, and are kept only for reading the document
    odd_id: str | None  # a `doc_id` with lone surrogates, which SQLite's text cannot hold


class _Fields(NamedTuple):
    """Stored in this order."""

    position: int
    text: str
    body: str | tuple[int, int]  # its place in `text`, if it has one
    prefix_length: int
    headings: tuple[str, ...]
    anchor: str | None
    kind: str
    size: int
    start: int
    end: int
    start_line: int
    end_line: int
    page: int | None
    end_page: int | None
    parent_id: str | None
    keywords: tuple[str, ...]
    links: tuple[Link, ...]


_AS_THEY_ARE = _Fields._fields[3:]


class Packer:
    """For the chunks of one document, whose origin it encodes once."""

    def __init__(self, hides_links: bool = False) -> None:
        self._hides_links = hides_links
        self._last: tuple[Chunk, Origin] | None = None

    def pack(self, chunk: Chunk, is_titled_by_name: bool = False) -> Record:
        start = chunk.text.rfind(chunk.body)
        body = chunk.body if start < 0 else (start, start + len(chunk.body))
        fields = [chunk.index, chunk.text, body, *(getattr(chunk, name) for name in _AS_THEY_ARE)]
        is_searched = chunk.kind != "parent"
        return Record(
            position=chunk.index,
            origin=self._origin(chunk),
            hash=hash_of(chunk) if is_searched else None,
            likeness=_likeness(chunk) if is_searched and is_titled_by_name else None,
            is_bare=chunk.kind == "heading",
            data=_compressed(fields),
            terms=_terms(chunk) if is_searched else None,
            labels=("", "") if chunk.index else labels_of(chunk),
        )

    def _origin(self, chunk: Chunk) -> Origin:
        if self._last:
            last, origin = self._last
            if last.metadata is chunk.metadata and last.strategy == chunk.strategy:
                return origin
        odd_id = None if chunk.doc_id == without_surrogates(chunk.doc_id) else chunk.doc_id
        data = _encoded(Shared(chunk.strategy, dict(chunk.metadata), self._hides_links, odd_id))
        self._last = chunk, Origin(_number_for(data), data)
        return self._last[1]


def _likeness(chunk: Chunk) -> int:
    """`guide.md` and `guide (1).md` head the same text with different titles."""
    title = _OF_A_COPY.sub("", chunk.headings[0]) if len(chunk.body) < _SHORTEST_COPY else ""
    return _number_for(_encoded([title, chunk.headings[1:], chunk.text[chunk.prefix_length :]]))


def labels_of(chunk: Chunk) -> tuple[str, str]:
    """The aliases and the tags in its metadata, each on a line."""

    def lines(*keys: str) -> str:
        values = (chunk.metadata.get(key) for key in keys)
        items = (
            each for value in values for each in (value if isinstance(value, list) else [value])
        )
        text = "\n".join(each for each in items if isinstance(each, str))
        return without_surrogates(text[:_LONGEST_LABELS])

    return lines("aliases", "alias"), lines("tags", "keywords")


def hash_of(chunk: Chunk) -> bytes:
    return bytes.fromhex(chunk.content_hash)[:HASH_LENGTH]


def unpacked(doc_id: str, origin: bytes, data: bytes, *, with_links: bool = False) -> Chunk:
    """The chunk that was packed; `with_links`, also with those that were not asked for."""
    fields, (strategy, metadata, hides_links, odd_id) = _fields(data), shared(origin)
    values = fields._asdict()
    if not isinstance(fields.body, str):
        values["body"] = fields.text[fields.body[0] : fields.body[1]]
    if hides_links and not with_links:
        values["links"] = ()
    index = values.pop("position")
    return Chunk(
        doc_id=odd_id or doc_id, index=index, strategy=strategy, metadata=metadata, **values
    )


@lru_cache(maxsize=16)
def shared(origin: bytes) -> Shared:
    stored: Shared = _checked(parsed(origin), Shared)
    return stored._replace(metadata=freeze(stored.metadata))


def text_of(data: bytes) -> str:
    return _fields(data).text


def terms_of(data: bytes) -> tuple[str, str]:
    """Those that the record was packed with. FTS5 must be told them, to forget them."""
    return _terms(_fields(data))


def name_terms(doc_id: str, aliases: str, tags: str) -> tuple[str, str]:
    """Of a document's names, and of the folders and tags that it is under."""
    title, (folders, file) = title_of(doc_id, True) or "", posixpath.split(doc_id)
    own = "" if title in file else posixpath.splitext(file)[0]  # a README's title is its folder's
    return indexed(f"{title}\n{aliases}"), indexed(f"{folders}\n{own}\n{tags}")


def packed_outline(outline: list[OutlineEntry]) -> bytes | None:
    return _compressed(outline) if outline else None


def unpacked_outline(data: bytes) -> list[OutlineEntry]:
    # The compiled `OutlineEntry` has lost the annotations that msgspec would read.
    entries = _checked(_decompressed(data), list[tuple[int, str, str | None, int, int]])
    return [OutlineEntry(*entry) for entry in entries]


def _terms(chunk: Chunk | _Fields) -> tuple[str, str]:
    section, prefix = " > ".join(chunk.headings), chunk.text[: chunk.prefix_length]
    above = prefix if section in prefix else f"{section}\n{prefix}"
    return indexed(chunk.text[chunk.prefix_length :]), indexed(above)


def _fields(data: bytes) -> _Fields:
    fields: _Fields = _checked(_decompressed(data), _Fields)
    return fields


def _encoded(value: object) -> bytes:
    return _ENCODE(value).encode("utf-8", "surrogatepass")


def _compressed(value: object) -> bytes:
    return zlib.compress(_encoded(value))


def _decompressed(data: bytes) -> Any:
    try:
        return parsed(zlib.decompress(data))
    except (zlib.error, TypeError):
        raise sqlite3.DatabaseError("a row cannot be unpacked") from None


def _checked(value: Any, shape: Any) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise sqlite3.DatabaseError(f"a row has the wrong shape: {error}") from None


def _number_for(data: bytes) -> int:
    """A hash that fits an INTEGER."""
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)
