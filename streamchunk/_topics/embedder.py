"""The user's embedder: loading it, calling it once for a batch, and checking its answer."""

from __future__ import annotations

import math
import threading
from array import array
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from .._errors import OptionError, attributes_of, describe, needs, option_error, set_attributes
from .._settings.checks import refuse
from .._settings.plan import Embed
from .._text.words import without_surrogates

Vector = tuple[float, ...]  # of length 1, or empty for a zero vector


def load_model(kind: str, name: str) -> Any:
    with needs("dense", "sentence-transformers"):
        import sentence_transformers
    try:
        return getattr(sentence_transformers, kind)(name)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise OptionError(
            f"cannot load the model {name!r}; check its name, or give a folder ({cause})"
        ) from error


def load_embedder(embed: object) -> Embed:
    if isinstance(embed, str) and embed.startswith("hf:") and embed[3:]:
        return _load_named(embed[3:])
    # A model object is callable too, but wants tensors.
    if not callable(embed) or hasattr(embed, "forward"):
        expected = "'hf:ORG/MODEL' or a callable (texts to vectors, as model.encode)"
        if embed is None:
            raise OptionError(f"embed is required: {expected}")
        refuse("embed", expected, embed)
    return embed


@lru_cache(maxsize=2)
def _load_named(name: str) -> Embed:
    encode = partial(load_model("SentenceTransformer", name).encode, show_progress_bar=False)
    lock = threading.Lock()  # its tokenizer must not be shared between threads

    def embed(texts: list[str]) -> object:
        with lock:
            return encode([without_surrogates(text) for text in texts])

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
                    answer = _drawn_out(self._call())
                except Exception as error:
                    self._answer = _failure(error)
                else:
                    self._answer = _read(answer, self._count)
            return self._answer


def embedder_error(message: str) -> OptionError:
    error: Any = OptionError(message)
    error.chunks = []  # as `DecodeError` has them
    return error  # type: ignore[no-any-return]


def _failure(cause: Exception) -> Exception:
    """It is still of the cause's type, so that a handler for a rate limit goes on working."""
    message = f"the embedder raised {type(cause).__name__}: {cause}"
    error = OptionError(message)
    # Either of these would pass for the end of the chunks.
    if not isinstance(cause, StopIteration | StopAsyncIteration):
        grouped = cause.exceptions if isinstance(cause, ExceptionGroup) else ()
        with suppress(TypeError):  # a type that cannot be derived from
            error = option_error(type(cause), message, grouped)
    set_attributes(error, attributes_of(cause) | {"chunks": []})
    error.__cause__ = cause
    return error


def _drawn_out(answer: Any) -> Any:
    """A lazy answer, or a lazy vector, does its work and raises only when it is read."""
    if hasattr(answer, "__await__") or not isinstance(rows := _listed(answer), list):
        return answer
    return [_listed(row) for row in rows]


def _read(answer: Any, count: int) -> list[Vector] | Exception:
    if hasattr(answer, "__await__") or hasattr(answer, "__anext__"):
        getattr(answer, "close", int)()  # or Python warns that it was never awaited
        return embedder_error("embed must be a plain callable, not an async one")
    try:
        rows = [array("d", list(row)) for row in answer]
    except (TypeError, ValueError, OverflowError):
        return embedder_error(f"embed must return vectors, but returned {describe(answer)}")
    if len(rows) != count:
        return embedder_error(f"embed must return {count} vectors, one a text, not {len(rows)}")
    vectors: list[Vector] = []
    for row in rows:
        if len(row) != len(rows[0]) or not row:
            return unequal_lengths(len(rows[0]), len(row))
        if not math.isfinite(norm := math.hypot(*row)):
            return embedder_error("embed must return finite numbers, not NaN or infinity")
        vectors.append(tuple([x / norm for x in row]) if norm else ())
    return vectors


def unequal_lengths(one: int, other: int) -> Exception:
    return embedder_error(f"embed must return vectors of one length above 0, not {one} and {other}")


def _listed(values: Any) -> Any:
    if hasattr(values, "tolist"):
        return values.tolist()
    # Text and mappings stay as they are, for the message that refuses them.
    is_series = isinstance(values, Iterable) and not isinstance(values, str | bytes | dict)
    return list(values) if is_series else values
