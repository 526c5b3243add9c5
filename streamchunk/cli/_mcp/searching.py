"""The tool `search`: the best passages, within a budget of tokens and a room of bytes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..._size.words import ApproximateTokens
from ...search._where import Test
from .._index import CommandIndex
from .limits import size_of
from .names import NUMBER_LINE, cited, paragraphs, staleness

MAX_BUDGET = 5_000  # approximate tokens, which in English fill a result
_SMALL_BUDGET = 50  # with less, a match may not have room for one word
_CITATION = 80  # bytes that the place of a passage usually takes


def search(
    index: CommandIndex,
    room: int,
    query: str,
    budget: int,
    include: Sequence[str],
    where: Test | None,
) -> str:
    budget, allowed = min(budget, MAX_BUDGET), room
    while True:
        count = _counter(budget, allowed)
        context = index.context(query, budget, include=include, where=where, tokenizer=count)
        if not context.passages:
            return _nothing_found(budget, is_filtered=bool(include or where))
        stale = index.stale_among(passage.doc_id for passage in context.passages)
        answer = paragraphs(cited(context), *staleness(stale))
        if size_of(answer) <= room:
            return answer
        # Long names and warnings took more than was thought. The weakest hits make way.
        allowed = _likely_size(context.text) * room // size_of(answer) - _CITATION


def _counter(budget: int, allowed: int) -> Callable[[str], int]:
    """Approximate tokens count words, however long. So too many bytes count as over budget."""

    def count(text: str) -> int:
        return ApproximateTokens().count(text) if _likely_size(text) <= allowed else budget + 1

    return count


def _likely_size(text: str) -> int:
    return size_of(text) + _CITATION * len(NUMBER_LINE.findall(text))


def _nothing_found(budget: int, is_filtered: bool) -> str:
    if budget < _SMALL_BUDGET:
        return "No passage matches, or none fits. Try a larger budget."
    if is_filtered:
        return "No passage matches. Try other words, or leave out `include` and `where`."
    return "No passage matches. Try other words."
