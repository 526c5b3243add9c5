"""The user's embedder: loading it, calling it once for a batch, and checking its answer."""

from __future__ import annotations

import math
import re
import threading
from array import array
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from .._errors import OptionError, describe
from .._settings.checks import abandon, refuse
from .._settings.plan import Embed
from .named import Model, named_model
from .service import PREFIX, Service

Vector = tuple[float, ...]  # of length 1, or empty for a zero vector
_NAME = re.compile(f"(?s)(?:hf:|{PREFIX}).")


def model_of(embed: object) -> Model | Service | None:
    """The one that `hf:ORG/MODEL` or `openai:MODEL` names."""
    if not (isinstance(embed, str) and _NAME.match(embed)):
        return None
    if embed.startswith(PREFIX):
        return Service(embed.removeprefix(PREFIX))
    return named_model(embed.removeprefix("hf:"))


def check_name(embed: object) -> None:
    """Raises as `load_embedder` does for what names no model, but loads none."""
    if not (isinstance(embed, str) and _NAME.match(embed)):
        load_embedder(embed)


def load_embedder(embed: object) -> Embed:
    if model := model_of(embed):
        return partial(model.encode, "document")
    # A model object is callable too, but wants tensors.
    if not callable(embed) or hasattr(embed, "forward"):
        expected = (
            "'hf:ORG/MODEL', 'openai:MODEL' or a callable (texts to vectors, as model.encode)"
        )
        if embed is None:
            raise OptionError(f"embed is required: {expected}")
        refuse("embed", expected, embed)
    return embed


class Batch:
    """Sentences to embed. Any thread may `run` it, any number of times, for one call in all."""

    def __init__(self, embed: Embed, texts: list[str]) -> None:
        self._call: Callable[[], object] = partial(embed, texts)
        self._count = len(texts)
        self._lock = threading.Lock()
        self._answer: list[Vector] | Exception | None = None

    def run(self) -> list[Vector] | Exception:
        with self._lock:
            if self._answer is None:
                try:
                    rows = checked_rows(drawn_out(self._call()), self._count)
                    self._answer = list(map(_unit_vector, rows))
                except Exception as error:
                    self._answer = error
            return self._answer


def drawn_out(answer: Any) -> Any:
    """A lazy answer, or a lazy vector, does its work and raises only when it is read."""
    if hasattr(answer, "__await__") or not isinstance(rows := _listed(answer), list):
        return answer
    return [_listed(row) for row in rows]


def checked_rows(answer: Any, count: int) -> list[array[float]]:
    if hasattr(answer, "__await__") or hasattr(answer, "__anext__"):
        abandon(answer)
        raise OptionError("embed must be a plain callable, not an async one")
    try:
        rows = [array("d", list(row)) for row in answer]
    except (TypeError, ValueError, OverflowError):
        raise OptionError(f"embed must return vectors, but returned {describe(answer)}") from None
    if len(rows) != count:
        raise OptionError(f"embed must return {count} vectors, one a text, not {len(rows)}")
    for row in rows:
        if len(row) != len(rows[0]) or not row:
            raise unequal_lengths(len(rows[0]), len(row))
        if not math.isfinite(math.hypot(*row)):
            raise OptionError("embed must return finite numbers, not NaN or infinity")
    return rows


def _unit_vector(row: array[float]) -> Vector:
    norm = math.hypot(*row)
    return tuple([x / norm for x in row]) if norm else ()


def unequal_lengths(one: int, other: int) -> Exception:
    return OptionError(f"embed must return vectors of one length above 0, not {one} and {other}")


def _listed(values: Any) -> Any:
    if hasattr(values, "tolist"):
        return values.tolist()
    # Text and mappings stay as they are, for the message that refuses them.
    is_series = isinstance(values, Iterable) and not isinstance(values, str | bytes | dict)
    return list(values) if is_series else values
