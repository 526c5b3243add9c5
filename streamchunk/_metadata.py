"""Metadata as chunks hold it: JSON values, read-only at every depth, shared by a document."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from typing import Any, NoReturn

from ._errors import OptionError, describe

MAX_DEPTH = 32  # deeper values are bombs or cycles
_MAX_INTEGER_BITS = 4096  # Python refuses to print much longer integers


def _refuse(*_arguments: object, **_keywords: object) -> NoReturn:
    raise TypeError("chunk metadata is read-only; chunk.to_dict() gives a copy that you can change")


class FrozenDict(dict[str, Any]):
    """A dict, so that it compares and serialises as one, without the methods that change it."""

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


class FrozenList(list[Any]):
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenList, (list(self),)


EMPTY = FrozenDict()


def freeze(metadata: object) -> FrozenDict:
    """Copy a mapping into read-only JSON values. Raises `OptionError` for what has no JSON form."""
    if metadata is None:
        return EMPTY
    if not isinstance(metadata, Mapping):
        raise OptionError(f"metadata must be a mapping, not {describe(metadata)}")
    frozen: FrozenDict = _freeze(metadata, "metadata", 0)
    return frozen


def _freeze(value: Any, path: str, depth: int) -> Any:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        if value.bit_length() > _MAX_INTEGER_BITS:
            raise OptionError(f"{path} is an integer too long for JSON")
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if depth > MAX_DEPTH:
        raise OptionError(f"metadata is nested deeper than {MAX_DEPTH} levels")
    if isinstance(value, Mapping):
        return FrozenDict(
            (str(_freeze(key, path, depth + 1)), _freeze(item, f"{path}[{key!r}]", depth + 1))
            for key, item in value.items()
        )
    if isinstance(value, list | tuple):
        return FrozenList(_freeze(item, path, depth + 1) for item in value)
    if isinstance(value, set | frozenset):
        return FrozenList(sorted((_freeze(item, path, depth + 1) for item in value), key=repr))
    return _as_text(value, path)


def _as_text(value: object, path: str) -> str:
    import datetime
    import decimal
    import uuid

    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, os.PathLike | uuid.UUID | decimal.Decimal):
        return str(value)
    raise OptionError(f"{path} must be a JSON value or a date, not {describe(value)}")


def thaw(value: Any) -> Any:
    """A deep copy in plain dicts and lists."""
    if isinstance(value, dict):
        return {key: item if type(item) is str else thaw(item) for key, item in value.items()}
    if isinstance(value, list):
        return [thaw(item) for item in value]
    return value
