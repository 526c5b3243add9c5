"""The chunk: the one value that the library hands out."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._errors import OptionError, describe
from ._metadata import thaw

_UUID_NAMESPACE = bytes.fromhex("6f1c3a528d0e5b7a9c412e7d5a90b3f8")  # stored ids depend on it


class Origin(NamedTuple):
    """What all the chunks of one document share."""

    doc_id: str
    strategy: str
    metadata: Mapping[str, Any]


class Link(NamedTuple):
    """A link or image in a chunk's body, with its target as it was written."""

    text: str
    url: str
    is_image: bool


class Parts(NamedTuple):
    """A chunk's `text`, taken apart."""

    prefix: str
    opener: str  # repeated labels, a table's header or a fence
    body: str
    closer: str


@dataclass(frozen=True, init=False, repr=False)
class Chunk:
    """A piece of a document, ready to embed. Immutable, equal by value and picklable.

    Chunks come from a chunker or from `Chunk.from_dict`; the constructor is not public.
    """

    doc_id: str
    index: int
    text: str  # what to embed: the prefix, any repeated table header or fence, and the body
    body: str
    prefix_length: int  # characters at the start of `text`
    headings: tuple[str, ...]  # the plain titles above the body, outermost first
    anchor: str | None  # the link fragment of the innermost, without `#`
    kind: str  # text, code, table, list, heading or parent
    size: int  # the measure that the limit applies to, in the chunker's unit
    start: int
    end: int
    start_line: int
    end_line: int
    page: int | None
    end_page: int | None
    strategy: str
    parent_id: str | None
    keywords: tuple[str, ...]
    links: tuple[Link, ...]
    metadata: Mapping[str, Any]  # the front matter, overlaid by the caller's; read-only

    def __init__(self, *pickled: Any, **fields: Any) -> None:
        """Pickles of release 0.1 to 0.3 call it with values in a row."""
        if pickled:
            from ._stored_chunks import fields_of_pickle

            fields = fields_of_pickle(*pickled)
        vars(self).update(fields)

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Chunk:
        """Takes the dict for its own. Passing twenty keywords would take three times as long."""
        chunk = object.__new__(cls)
        object.__setattr__(chunk, "__dict__", fields)
        return chunk

    @property
    def id(self) -> str:
        return f"{self.doc_id}:{self.index}"

    @property
    def section(self) -> str:
        return " > ".join(self.headings)

    @property
    def content_hash(self) -> str:
        """The SHA-256 of `text` in UTF-8, as hex."""
        return hashlib.sha256(self.text.encode("utf-8", "surrogatepass")).hexdigest()

    @property
    def uuid(self) -> str:
        """Made from `doc_id`, `kind` and `text` alone, so it survives edits elsewhere."""
        return self._uuid(self.content_hash)

    def _uuid(self, content_hash: str) -> str:
        """Version 5, as `uuid.uuid5` makes it in four times the time."""
        name = f"{self.doc_id!a}:{self.kind}:{content_hash}".encode()
        h = hashlib.sha1(_UUID_NAMESPACE + name, usedforsecurity=False).hexdigest()
        variant = "89ab"[int(h[16], 16) & 3]
        return f"{h[:8]}-{h[8:12]}-5{h[13:16]}-{variant}{h[17:20]}-{h[20:32]}"

    def to_dict(self) -> dict[str, Any]:
        """Every attribute, as JSON values that the caller may change. This is format 4."""
        content_hash = self.content_hash
        return {
            "id": self.id,
            "doc_id": self.doc_id,
            "index": self.index,
            "text": self.text,
            "body": self.body,
            "headings": list(self.headings),
            "section": self.section,
            "anchor": self.anchor,
            "kind": self.kind,
            "size": self.size,
            "start": self.start,
            "end": self.end,
            "start_line": self.start_line,
            "end_line": self.end_line,
            "page": self.page,
            "strategy": self.strategy,
            "parent_id": self.parent_id,
            "keywords": list(self.keywords),
            "content_hash": content_hash,
            "uuid": self._uuid(content_hash),
            "metadata": thaw(self.metadata),
            "end_page": self.end_page,
            "links": [link._asdict() for link in self.links],
            "prefix_length": self.prefix_length,
        }

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Chunk:
        """Reverse `to_dict`. Derived and unknown keys are ignored; junk raises `OptionError`."""
        from ._stored_chunks import fields_of_row

        fields = fields_of_row(row)
        fields["links"] = tuple(Link(**link) for link in fields["links"])
        return cls._of(fields)

    def __hash__(self) -> int:
        return hash((self.doc_id, self.index, self.text))

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return f"Chunk(id={self.id!r}, kind={self.kind!r}, size={self.size}, text={shown!r})"


def parts(chunk: Chunk) -> Parts:
    """A heading's own chunk has only its body."""
    head, found, closer = chunk.text.rpartition(chunk.body) if chunk.body else ("", "", "")
    if chunk.kind == "heading" or not found:
        return Parts("", "", chunk.body, "")
    return Parts(head[: chunk.prefix_length], head[chunk.prefix_length :], chunk.body, closer)


def checked_chunks(name: str, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    expected = f"{name} must be an iterable of chunks (see Chunk.from_dict)"
    if not isinstance(chunks, Iterable):
        raise OptionError(f"{expected}, not {describe(chunks)}")
    for chunk in chunks:
        if not isinstance(chunk, Chunk):
            raise OptionError(f"{expected}, but holds {describe(chunk)}")
        yield chunk
