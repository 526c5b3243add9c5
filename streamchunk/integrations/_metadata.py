"""A chunk's fields beside the metadata of the framework's document that it came from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .. import Chunk
from ..helpers import flat_metadata

_ALWAYS_OURS = ("chunk_id", "chunk_index", "total_chunks")


def merged_metadata(given: Mapping[str, Any], chunk: Chunk, total_chunks: int) -> dict[str, Any]:
    """What was given stays as it is. A field whose name it has taken becomes `chunk_NAME`."""
    merged = dict(given)
    for name, value in flat_metadata(chunk, total_chunks).items():
        if name not in given or name in _ALWAYS_OURS:
            merged[name] = value
        elif name != "source" and given[name] != value:
            merged[f"chunk_{name}"] = value
    return merged
