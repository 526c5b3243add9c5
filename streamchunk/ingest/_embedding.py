"""The embedder: so many calls at a time, with checked answers, from the store's own model."""

from __future__ import annotations

import math
from operator import mul
from typing import Any

import anyio

from .._errors import OptionError
from .._models.embedder import checked_rows, drawn_out, load_embedder, unequal_lengths
from ._calls import called, in_thread
from ._stores import Row, Vector

_SAME = 0.995  # the least cosine between a stored vector and a new one; stores may round


class OtherModelError(OptionError):
    """It ends the run, since it would be the same for every document."""


class Embedding:
    def __init__(self, embed: Any, calls: int, is_checked: bool = False) -> None:
        """`is_checked`: it is an index's, which checks its answers and its model itself."""
        self._embed, self._is_checked = load_embedder(embed), is_checked
        self.calls = anyio.Semaphore(calls)
        self._is_same_model, self._comparing = is_checked, anyio.Lock()
        self._width = 0

    async def vectors(self, texts: list[str]) -> list[Vector]:
        """The caller holds one of `calls`."""
        answer = await called(self._embed, texts, abandon=True)
        if self._is_checked:
            return list(answer)
        vectors = await in_thread(lambda: checked_rows(drawn_out(answer), len(texts)), abandon=True)
        self._width = self._width or len(vectors[0])
        if len(vectors[0]) != self._width:
            raise unequal_lengths(self._width, len(vectors[0]))
        return [vector.tolist() for vector in vectors]

    async def compare(self, row: Row | None) -> None:
        """Once in a run, a stored text is embedded again. A model may change under its name."""
        if self._is_same_model or row is None or (stored := row[1]) is None or not any(stored):
            return
        async with self._comparing:
            if self._is_same_model:
                return
            async with self.calls:
                (new,) = await self.vectors([row[0].text])
            lengths = math.hypot(*stored) * math.hypot(*new)
            if len(new) != len(stored) or sum(map(mul, stored, new)) <= _SAME * lengths:
                raise OtherModelError(
                    "the store holds the vectors of another model, and the two cannot be "
                    "compared; give that model, or an empty store"
                )
            self._is_same_model = True
