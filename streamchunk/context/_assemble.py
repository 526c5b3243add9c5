"""What goes into the budget: the hits, then their parents, then their neighbours."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice, zip_longest
from typing import Any

from .._chunk import Chunk, checked_chunks
from .._errors import OptionError
from .._settings import checks
from .._size import Measure
from .._size.units import make_measure
from ._excerpts import Excerpt, Shortener, excerpt
from ._layout import Context, lay_out

Lookup = Callable[[str], Chunk | None]


def assemble(
    hits: Iterable[Chunk],
    budget: int = 3000,
    *,
    unit: str | None = None,
    tokenizer: Any = None,
    lookup: Lookup | None = None,
    around: int = 0,
) -> Context:
    """A context from chunks, best first, whose whole text is within `budget`.

    `unit` and `tokenizer` are as for chunkers, and count `cl100k_base` tokens by default.
    `lookup` gives the chunk with an id, or None. With it, what the hits leave of the budget goes
    to their parents, and then to `around` neighbours on each side.
    """
    budget = checks.integer("budget", budget, 0)
    around = checks.integer("around", around, 0)
    if lookup is not None and not callable(lookup):
        checks.refuse("lookup", "a callable, such as a dict's get", lookup)
    if around and lookup is None:
        raise OptionError(f"around={around} needs lookup, by which neighbours are found")
    unit = checks.unit(unit, tokenizer, "tokens")
    is_named = isinstance(tokenizer, str | None)
    selection = _Selection((_named_measure if is_named else make_measure)(unit, tokenizer), budget)

    if left_over := selection.take(checked_chunks("hits", hits)):
        selection.take_start(left_over)
    elif lookup:
        taken = [each.first for each in selection.excerpts]
        for parent_id in dict.fromkeys(hit.parent_id for hit in taken if hit.parent_id):
            if parent := _look_up(lookup, parent_id):
                selection.take([parent])
        sides = [islice(_beside(hit, step, lookup), around) for hit in taken for step in (1, -1)]
        selection.take(chunk for ring in zip_longest(*sides) for chunk in ring if chunk)
    return selection.context


_named_measure = lru_cache(maxsize=8)(make_measure)  # loading a tokenizer takes longer than a call


class _Selection:
    """Whether something fits is learnt only by counting the whole text with it."""

    def __init__(self, measure: Measure, budget: int) -> None:
        self._measure = measure
        self._budget = budget
        self.excerpts: list[Excerpt] = []
        self.context = Context("", [])

    def take(self, chunks: Iterable[Chunk]) -> Excerpt | None:
        """In order, while they fit. Returns the first that does not."""
        rest, waiting, step = map(excerpt, chunks), list[Excerpt](), 1
        # In steps that double and then halve, so that a large budget is counted few times.
        while waiting := waiting + list(islice(rest, max(0, step - len(waiting)))):
            if context := self._fit(waiting[:step]):
                self.excerpts += waiting[:step]
                self.context, waiting, step = context, waiting[step:], 2 * step
            elif step == 1:
                return waiting[0]
            else:
                step = max(1, step // 4)
        return None

    def take_start(self, whole: Excerpt) -> None:
        """As much as fits. Alone in the context, it may even go without its headings."""
        shortener = Shortener(whole)
        for with_headings in (True, False):
            if not with_headings and (context := self._fit([whole], False)):
                self.context = context
                return
            low, high = 0, len(whole.body)
            while high - low > 1:
                part = shortener.within(middle := (low + high) // 2)
                context = self._fit([part], with_headings) if part else None
                if context or not part:
                    self.context, low = context or self.context, middle
                else:
                    high = middle
            if self.context.passages:
                return

    def _fit(self, more: list[Excerpt], with_headings: bool = True) -> Context | None:
        context = lay_out(self.excerpts + more, with_headings)
        return context if self._measure.count(context.text) <= self._budget else None


def _look_up(lookup: Lookup, chunk_id: str) -> Chunk | None:
    if not isinstance(found := lookup(chunk_id), Chunk | None):
        checks.refuse("what lookup returns", "a Chunk or None", found)
    return found


def _beside(hit: Chunk, step: int, lookup: Lookup) -> Iterator[Chunk]:
    """Its neighbours on one side, nearest first. Those of a parent are parents."""
    index = hit.index
    while (index := index + step) >= 0 and (chunk := _look_up(lookup, f"{hit.doc_id}:{index}")):
        if not (chunk.parent_id if hit.kind == "parent" else chunk.kind == "parent"):
            yield chunk
