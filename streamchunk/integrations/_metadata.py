"""A chunk's fields beside the metadata of the framework's document that it came from."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from .. import Chunk
from .._settings.checks import choice, refuse
from ..helpers import flat_metadata

_ALWAYS_OURS = ("chunk_id", "chunk_index", "total_chunks")
_FIELDS = (
    *_ALWAYS_OURS,
    "doc_id",
    "source",
    "body",
    "headings",
    "section",
    "anchor",
    "kind",
    "size",
    "start",
    "end",
    "start_line",
    "end_line",
    "page",
    "end_page",
    "strategy",
    "parent_id",
    "keywords",
    "content_hash",
    "uuid",
    "links",
    "prefix_length",
)


def check_fields(fields: object, *more: str) -> list[str] | None:
    if fields is None:
        return None
    if isinstance(fields, str) or not isinstance(fields, Collection):
        refuse("fields", "a list of names", fields)
    known = (*_FIELDS, *more)
    renamed = {f"chunk_{name}": name for name in _FIELDS}  # as where the input has taken the name
    names = (renamed.get(name, name) if isinstance(name, str) else name for name in fields)
    return sorted({choice("each of fields", name, known) for name in names})


def merged_metadata(
    given: Mapping[str, Any], chunk: Chunk, total_chunks: int, fields: Collection[str] | None
) -> dict[str, Any]:
    """What was given stays as it is. A field whose name it has taken becomes `chunk_NAME`."""
    merged, flat = dict(given), flat_metadata(chunk, total_chunks)
    for name, value in flat.items():
        is_front_matter = chunk.metadata.get(name) is not None and f"metadata_{name}" not in flat
        if fields is not None and name in _FIELDS and not (name in fields or is_front_matter):
            continue
        if name not in given or name in _ALWAYS_OURS:
            merged[name] = value
        elif name != "source" and given[name] != value:
            merged[f"chunk_{name}"] = value
    return merged
