"""The chunk: the one value that the library hands out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ._errors import OptionError
from ._metadata import freeze, thaw
from ._text.words import count_words

# The order of `to_dict`, and so of stored JSON Lines.
_FIELDS = (
    "id", "doc_id", "index", "text", "body", "headings", "section", "anchor", "kind", "size",
    "start", "end", "start_line", "end_line", "page", "strategy", "parent_id", "keywords",
    "content_hash", "uuid", "metadata",
)  # fmt: skip
_UUID_NAMESPACE = "6f1c3a52-8d0e-5b7a-9c41-2e7d5a90b3f8"  # stored ids depend on it


class Origin(NamedTuple):
    """What all the chunks of one document share."""

    doc_id: str
    strategy: str
    metadata: Mapping[str, Any]


Place = tuple[int, int, int, int]  # start, end, start_line, end_line


class Chunk:
    """A piece of a document, ready to embed. Immutable, equal by value and picklable.

    Chunks come from a chunker or from `Chunk.from_dict`; the constructor is not public.
    """

    __slots__ = (
        "_anchor", "_body", "_headings", "_index", "_keywords", "_kind", "_origin", "_page",
        "_parent_id", "_place", "_size", "_text",
    )  # fmt: skip

    def __init__(
        self,
        origin: Origin,
        index: int,
        text: str,
        body: str,
        headings: tuple[str, ...],
        anchor: str | None,
        place: Place,
        size: int | None,
        kind: str,
        parent_id: str | None,
        page: int | None,
        keywords: tuple[str, ...],
    ) -> None:
        self._origin = origin
        self._index = index
        self._text = text
        self._body = body
        self._headings = headings
        self._anchor = anchor
        self._place = place
        self._size = size  # None: the words of the body, counted when asked for
        self._kind = kind
        self._parent_id = parent_id
        self._page = page
        self._keywords = keywords

    @property
    def text(self) -> str:
        """What to embed: the heading prefix, any repeated table header or fence, and the body."""
        return self._text

    @property
    def body(self) -> str:
        """`source[start:end]`, with line ends as `\\n` and base64 payloads left out."""
        return self._body

    @property
    def doc_id(self) -> str:
        return self._origin.doc_id

    @property
    def index(self) -> int:
        return self._index

    @property
    def id(self) -> str:
        return f"{self._origin.doc_id}:{self._index}"

    @property
    def content_hash(self) -> str:
        """The SHA-256 of `text` in UTF-8, as hex."""
        import hashlib

        return hashlib.sha256(self._text.encode("utf-8", "surrogatepass")).hexdigest()

    @property
    def uuid(self) -> str:
        """Made from `doc_id`, `kind` and `text` alone, so it survives edits elsewhere."""
        import uuid

        name = f"{self.doc_id!a}:{self._kind}:{self.content_hash}"
        return str(uuid.uuid5(uuid.UUID(_UUID_NAMESPACE), name))

    @property
    def headings(self) -> tuple[str, ...]:
        """The plain-text titles above the body, outermost first."""
        return self._headings

    @property
    def section(self) -> str:
        return " > ".join(self._headings)

    @property
    def anchor(self) -> str | None:
        """The link fragment of the innermost heading, without `#`."""
        return self._anchor

    @property
    def start(self) -> int:
        return self._place[0]

    @property
    def end(self) -> int:
        return self._place[1]

    @property
    def start_line(self) -> int:
        return self._place[2]

    @property
    def end_line(self) -> int:
        return self._place[3]

    @property
    def size(self) -> int:
        """The measure that the limit applies to, in the chunker's unit."""
        if self._size is None:
            self._size = count_words(self._body)
        return self._size

    @property
    def kind(self) -> str:
        """`text`, `code`, `table`, `list`, `heading` or `parent`."""
        return self._kind

    @property
    def strategy(self) -> str:
        return self._origin.strategy

    @property
    def parent_id(self) -> str | None:
        return self._parent_id

    @property
    def page(self) -> int | None:
        return self._page

    @property
    def keywords(self) -> tuple[str, ...]:
        return self._keywords

    @property
    def metadata(self) -> Mapping[str, Any]:
        """The front matter, overlaid by the caller's metadata. Read-only."""
        return self._origin.metadata

    def to_dict(self) -> dict[str, Any]:
        """Every attribute, as JSON values that the caller may change."""
        row = {name: getattr(self, name) for name in _FIELDS}
        row["headings"] = list(self._headings)
        row["keywords"] = list(self._keywords)
        row["metadata"] = thaw(self.metadata)
        return row

    @classmethod
    def from_dict(cls, row: Mapping[str, Any]) -> Chunk:
        """Reverse `to_dict`. Derived and unknown keys are ignored; a missing one raises."""
        try:
            return cls(
                Origin(row["doc_id"], row["strategy"], freeze(row["metadata"])),
                row["index"],
                row["text"],
                row["body"],
                tuple(row["headings"]),
                row["anchor"],
                (row["start"], row["end"], row["start_line"], row["end_line"]),
                row["size"],
                row["kind"],
                row["parent_id"],
                row["page"],
                tuple(row["keywords"]),
            )
        except KeyError as missing:
            raise OptionError(f"not a stored chunk: the key {missing} is missing") from None

    def _values(self) -> tuple[Any, ...]:
        return (
            self._origin, self._index, self._text, self._body, self._headings, self._anchor,
            self._place, self.size, self._kind, self._parent_id, self._page, self._keywords,
        )  # fmt: skip

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if isinstance(other, Chunk) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.doc_id, self._index, self._text))

    def __reduce__(self) -> tuple[Any, ...]:
        return Chunk, self._values()

    def __repr__(self) -> str:
        shown = self._text if len(self._text) <= 60 else self._text[:57] + "..."
        return f"Chunk(id={self.id!r}, kind={self._kind!r}, size={self.size}, text={shown!r})"
