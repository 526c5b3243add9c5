"""The chunk: the one value that the library hands out."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from ._errors import describe, option_error
from ._metadata import freeze, thaw
from ._text.rewriter import Place
from ._text.words import count_words

_UUID_NAMESPACE = bytes.fromhex("6f1c3a528d0e5b7a9c412e7d5a90b3f8")  # stored ids depend on it
_Value = TypeVar("_Value")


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


# A chunk's values are one plain tuple, which the garbage collector soon stops looking into. With
# a slot for each, a full collection among many chunks stalls an event loop several times as long.
Values = tuple[
    int,  # index
    str,  # text
    str,  # body
    tuple[str, ...],  # headings
    str | None,  # anchor
    Place,
    str,  # kind
    str | None,  # parent_id
    int | None,  # page
    tuple[str, ...],  # keywords
    *tuple[Any, ...],  # end_page, from format 2; links, in format 3
]


class Chunk:
    """A piece of a document, ready to embed. Immutable, equal by value and picklable.

    Chunks come from a chunker or from `Chunk.from_dict`; the constructor is not public.
    """

    __slots__ = ("_origin", "_prefix_length", "_size", "_values")

    def __init__(
        self, origin: Origin, values: Values, size: int | None, prefix_length: int | None = None
    ) -> None:
        self._origin = origin
        self._values = values
        self._size = size  # None: the words of the body, counted when asked for
        self._prefix_length = prefix_length  # None in a stored chunk, whose format lacks it

    @property
    def text(self) -> str:
        """What to embed: the heading prefix, any repeated table header or fence, and the body."""
        return self._values[1]

    @property
    def body(self) -> str:
        """`source[start:end]`, with line ends as `\\n` and base64 payloads left out; or cleaned."""
        return self._values[2]

    @property
    def doc_id(self) -> str:
        return self._origin.doc_id

    @property
    def index(self) -> int:
        return self._values[0]

    @property
    def id(self) -> str:
        return f"{self._origin.doc_id}:{self.index}"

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
        return f"{h[:8]}-{h[8:12]}-5{h[13:16]}-{'89ab'[int(h[16], 16) & 3]}{h[17:20]}-{h[20:32]}"

    @property
    def headings(self) -> tuple[str, ...]:
        """The plain-text titles above the body, outermost first."""
        return self._values[3]

    @property
    def section(self) -> str:
        return " > ".join(self.headings)

    @property
    def anchor(self) -> str | None:
        """The link fragment of the innermost heading, without `#`."""
        return self._values[4]

    @property
    def start(self) -> int:
        return self._values[5][0]

    @property
    def end(self) -> int:
        return self._values[5][1]

    @property
    def start_line(self) -> int:
        return self._values[5][2]

    @property
    def end_line(self) -> int:
        return self._values[5][3]

    @property
    def size(self) -> int:
        """The measure that the limit applies to, in the chunker's unit."""
        if self._size is None:
            self._size = count_words(self.body)
        return self._size

    @property
    def kind(self) -> str:
        """`text`, `code`, `table`, `list`, `heading` or `parent`."""
        return self._values[6]

    @property
    def strategy(self) -> str:
        return self._origin.strategy

    @property
    def parent_id(self) -> str | None:
        return self._values[7]

    @property
    def page(self) -> int | None:
        return self._values[8]

    @property
    def end_page(self) -> int | None:
        """The page on which the body ends. It is `page` unless the markup was cleaned."""
        return self._values[10] if len(self._values) > 10 else self.page  # type: ignore[misc,no-any-return,unused-ignore]

    @property
    def links(self) -> tuple[Link, ...]:
        """The links and images in the body, if they were asked for."""
        return self._values[11] if len(self._values) > 11 else ()  # type: ignore[misc,no-any-return,unused-ignore]

    @property
    def keywords(self) -> tuple[str, ...]:
        return self._values[9]

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The front matter, overlaid by the caller's metadata. Read-only."""
        return self._origin.metadata

    def to_dict(self) -> dict[str, Any]:
        """Every attribute, as JSON values that the caller may change."""
        doc_id, strategy, metadata = self._origin
        index, text, body, headings, anchor, place, kind, parent, page, keywords = self._values[:10]
        content_hash = self.content_hash
        row = {
            "id": f"{doc_id}:{index}", "doc_id": doc_id, "index": index, "text": text, "body": body,
            "headings": list(headings), "section": " > ".join(headings), "anchor": anchor,
            "kind": kind, "size": self.size, "start": place[0], "end": place[1],
            "start_line": place[2], "end_line": place[3], "page": page, "strategy": strategy,
            "parent_id": parent, "keywords": list(keywords), "content_hash": content_hash,
            "uuid": self._uuid(content_hash), "metadata": thaw(metadata),
        }  # fmt: skip
        if len(self._values) > 10:
            row["end_page"] = self.end_page
        if len(self._values) > 11:
            row["links"] = [link._asdict() for link in self.links]
        return row

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Chunk:
        """Reverse `to_dict`. Derived and unknown keys are ignored; junk raises `OptionError`."""
        stored = _StoredRow(row)
        text, number = stored.text, stored.number
        origin = Origin(text("doc_id"), text("strategy"), freeze(stored.value("metadata")))
        end_page = stored.optional(number, "end_page") if stored.has("end_page") else None
        values: Values = (
            number("index"),
            text("text"),
            text("body"),
            stored.texts("headings"),
            stored.optional(text, "anchor"),
            (number("start"), number("end"), number("start_line"), number("end_line")),
            text("kind"),
            stored.optional(text, "parent_id"),
            stored.optional(number, "page"),
            stored.texts("keywords"),
        )
        if stored.has("links") and (links := stored.optional(stored.links, "links")) is not None:
            values = (*values[:10], end_page, links)
        elif end_page is not None:
            values = (*values[:10], end_page)
        return cls(origin, values, stored.optional(number, "size"))

    def _state(self) -> tuple[Origin, Values, int]:
        return self._origin, self._values, self.size

    def __eq__(self, other: object) -> bool:
        return self._state() == other._state() if isinstance(other, Chunk) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.doc_id, self.index, self.text))

    def __reduce__(self) -> tuple[Any, ...]:
        return Chunk, (*self._state(), self._prefix_length)

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        return f"Chunk(id={self.id!r}, kind={self.kind!r}, size={self.size}, text={shown!r})"


def checked_chunks(name: str, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    expected = f"{name} must be an iterable of chunks (see Chunk.from_dict)"
    if not isinstance(chunks, Iterable):
        raise option_error(TypeError, f"{expected}, not {describe(chunks)}")
    for chunk in chunks:
        if not isinstance(chunk, Chunk):
            raise option_error(TypeError, f"{expected}, but holds {describe(chunk)}")
        yield chunk


class _StoredRow:
    """Typed values from the forms that JSON, databases and data frames give."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row = row

    def value(self, key: str) -> Any:
        try:
            return self._row[key]
        except LookupError as error:
            also = ValueError if isinstance(error, KeyError) else type(error)
            raise option_error(also, f"not a stored chunk: the key {key!r} is missing") from None
        except TypeError:
            raise _wrong_type("it", "a mapping", self._row) from None

    def has(self, key: str) -> bool:
        return hasattr(self._row, "keys") and key in self._row.keys()

    def text(self, key: str) -> str:
        if not isinstance(value := self.value(key), str):
            raise _wrong_type(key, "a string", value)
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.value(key)
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
            items = tuple(value)
            if all(isinstance(item, str) for item in items):
                return items
        raise _wrong_type(key, "a list of strings", value)

    def links(self, key: str) -> tuple[Link, ...]:
        value, links = self.value(key), []
        if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping):
            raise _wrong_type(key, "a list of links", value)
        for link in map(_StoredRow, value):
            if link.value("is_image") not in (True, False):
                raise _wrong_type("is_image", "true or false", link.value("is_image"))
            links.append(Link(link.text("text"), link.text("url"), bool(link.value("is_image"))))
        return tuple(links)

    def number(self, key: str) -> int:
        if type(value := self.value(key)) is int:
            return value
        with suppress(TypeError, ValueError, ArithmeticError):
            if not isinstance(value, bool) and int(value) == value:
                return int(value)
        raise _wrong_type(key, "an integer", value)

    def optional(self, read: Callable[[str], _Value], key: str) -> _Value | None:
        value = self.value(key)
        is_nan = isinstance(value, float) and value != value  # a data frame's null
        return None if value is None or is_nan else read(key)


def _wrong_type(name: str, expected: str, value: object) -> Exception:
    message = f"not a stored chunk: {name} must be {expected}, not {describe(value)}"
    return option_error(TypeError, message)
