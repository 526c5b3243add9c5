"""What the adapters store of a chunk."""

from __future__ import annotations

import json
import math
from typing import Any

from .._chunk import Chunk
from .._text.words import without_surrogates

PAGE = 1000  # rows that are read at once


def whole(chunk: Chunk) -> str:
    """In ASCII, which every store keeps as it is."""
    return json.dumps(chunk.to_dict())


def restored(stored: str) -> Chunk:
    return Chunk.from_dict(json.loads(stored))


def storable(value: Any) -> Any:
    """For filtering and showing: without what databases refuse."""
    if isinstance(value, dict):
        return {storable(key): storable(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(storable, value))
    if isinstance(value, str):
        return without_surrogates(value).replace("\0", "\ufffd")
    is_odd = isinstance(value, int | float) and not (abs(value) < 2**63 and math.isfinite(value))
    return str(value) if is_odd else value
