"""What every ingestion worker needs: flat metadata, citations, batches and re-ingesting."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncGenerator, AsyncIterable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from urllib.parse import quote
from uuid import UUID

from ._chunk import Chunk
from ._errors import OptionError, describe
from ._settings.checks import integer
from ._stream.asynchronous import ClosingGenerator, PieceSource

if TYPE_CHECKING:
    from .context import Passage

__all__ = ["Changes", "batched", "citation", "citation_link", "compare", "flat_metadata"]

_Item = TypeVar("_Item")
_RENAMED = {"id": "chunk_id", "index": "chunk_index"}
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>&~|]")


def flat_metadata(chunk: Chunk, total_chunks: int | None = None) -> dict[str, str | int | float]:
    """Every field but `text`, and the chunk's metadata, for stores that take only scalars.

    None is left out, and lists and mappings become JSON. `source` is the metadata's, or else the
    `doc_id`. A metadata key that a field also has is kept as `metadata_KEY`.
    """
    row = chunk.to_dict()
    metadata = row.pop("metadata")
    del row["text"]
    flat = {_RENAMED.get(name, name): value for name, value in row.items()}
    flat["total_chunks"] = total_chunks
    flat["source"] = metadata.pop("source", None) or chunk.doc_id
    flat |= {f"metadata_{key}" if key in flat else key: value for key, value in metadata.items()}
    return {
        key: json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        for key, value in flat.items()
        if value is not None
    }


def citation(chunk: Chunk | Passage, *, pages: bool = False) -> str:
    """`[doc_id § section]`, as plain text. `pages` adds those that it lies on, if it knows them."""
    return f"[{_label(chunk, pages)}]"


def citation_link(chunk: Chunk | Passage, url: str | None = None, *, pages: bool = False) -> str:
    """The citation as a Markdown link to the chunk's anchor in `url`, by default its `doc_id`.

    With `pages`, a link to a PDF leads to the page.
    """
    if url is None:
        is_address = chunk.doc_id.startswith(("http://", "https://"))
        url = chunk.doc_id if is_address else quote(chunk.doc_id, errors="replace")
    target = quote(url, safe="%/:?#@!$&'*+,;=", errors="replace")
    document = target.partition("#")[0]
    if pages and chunk.page is not None and document.partition("?")[0].lower().endswith(".pdf"):
        target = f"{document}#page={chunk.page}"
    elif chunk.anchor:
        target = f"{document}#{quote(chunk.anchor, errors='replace')}"
    label = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(_label(chunk, pages).split()))
    return "[" + label.replace(" \\> ", " > ") + f"]({target})"


def _label(chunk: Chunk | Passage, pages: bool) -> str:
    label = f"{chunk.doc_id} § {' > '.join(chunk.headings)}" if chunk.headings else chunk.doc_id
    if not pages or chunk.page is None:
        return label
    if chunk.end_page in (None, chunk.page):
        return f"{label}, p. {chunk.page}"
    return f"{label}, pp. {chunk.page}-{chunk.end_page}"


def batched(chunks: AsyncIterable[_Item], count: int) -> AsyncGenerator[list[_Item], None]:
    """Lists of `count` chunks, and then what is left, also before an error. Closes `chunks`."""
    source = PieceSource(chunks)
    return ClosingGenerator(_batches(source, integer("count", count, 1)), source)


async def _batches(source: PieceSource, count: int) -> AsyncGenerator[list[Any], None]:
    batch: list[Any] = []
    failure = None
    try:
        while True:
            try:
                batch.append(await anext(source))
            except Exception as error:
                failure = None if isinstance(error, StopAsyncIteration) else error
                break
            if len(batch) == count:
                yield batch
                batch = []
        if batch:
            yield batch
        if failure:
            raise failure
    finally:
        await source.aclose()


class Changes(NamedTuple):
    added: list[Chunk]  # embed these
    kept: list[Chunk]  # their vectors hold, but their offsets and index may have moved
    removed: list[str]  # delete these uuids


def compare(stored: Iterable[str], chunks: Iterable[Chunk]) -> Changes:
    """What a new run changes, given the stored `uuid`s. Of twins, only the first is listed."""
    if isinstance(stored, str | bytes | UUID):
        raise OptionError(
            f"stored must be a collection of uuids, not the single {describe(stored)}"
        )
    known = dict.fromkeys(map(str, stored))
    current: dict[str, Chunk] = {}
    for chunk in chunks:
        current.setdefault(chunk.uuid, chunk)
    return Changes(
        added=[chunk for uuid, chunk in current.items() if uuid not in known],
        kept=[chunk for uuid, chunk in current.items() if uuid in known],
        removed=[uuid for uuid in known if uuid not in current],
    )
