"""Several settings on the same questions, ranked, with intervals that tell a gap from noise."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache as remembered
from statistics import fmean
from typing import TYPE_CHECKING, Any

from .. import Chunker, FixedChunker, OptionError
from .._settings.titles import TITLE_SOURCES, TitleFrom, check_title_from
from ._counting import VisibleWords
from ._measures import Budget, Scores, score, touches
from ._passages import OnError, Retrieved, Searchable, Splitter, build_index, takes_title
from ._questions import Question

if TYPE_CHECKING:
    from ._retrievers import Retriever

_RESAMPLES = 2000


@dataclass(frozen=True, kw_only=True)
class Result:
    """Means over the questions, as shares from 0 to 1."""

    name: str
    chunks: int  # how many were searched
    recall: float
    precision: float
    no_hit: float
    hit_rate: float
    mrr: float
    ndcg: float
    interval: tuple[float, float]  # 95%, of this recall minus the best one, by paired bootstrap
    recalls: tuple[float, ...] = field(repr=False)  # for each question
    truncated: int = 0  # chunks of which the dense model read only the start

    @property
    def within_noise(self) -> bool:
        """True if the questions cannot tell this setting from the best."""
        return self.interval[1] >= 0

    def interval_against(self, other: Result) -> tuple[float, float]:
        """The same interval against another result on the same questions."""
        import numpy as np

        differences = np.subtract(self.recalls, other.recalls)
        random = np.random.default_rng(0)
        means = [random.choice(differences, len(differences)).mean() for _ in range(_RESAMPLES)]
        low, high = np.percentile(means, [2.5, 97.5])
        return float(low), float(high)


def evaluate(
    documents: Mapping[str, str],
    questions: Sequence[Question],
    settings: Mapping[str, Splitter],
    *,
    budget: int = 1000,
    budget_unit: str | None = None,
    retriever: str = "bm25",
    model: str | None = None,
    query_prefix: str | None = None,
    passage_prefix: str | None = None,
    rerank: bool | str = False,
    language: str = "english",
    cache: str | os.PathLike[str] | None = None,
    title_from: TitleFrom = None,
    progress: Callable[[], object] | None = None,
    on_error: OnError | None = None,
    converted: Collection[str] = (),
) -> list[Result]:
    """Score each named chunker, or function from text to spans, and return the best first.

    The budget is by default in the tokens of the first chunker that has a tokenizer, or else in
    `approx-tokens`, which need no download. `progress` is called for each setting and question.
    All are scored on the visible words of the evidence. `title_from` is as for `chunk_folder`.
    `converted` names the documents whose text is from `to_markdown`, to be cut as their files are.
    With `on_error(name, error)`, a document on which a chunker fails is left out for that setting.
    """
    from ._retrievers import Retriever

    _check(documents, questions, settings)
    check_title_from(title_from)
    if title_from in TITLE_SOURCES and not any(map(takes_title, settings.values())):
        raise OptionError("none of the settings has headings, so none takes a title")
    allowance = make_budget(budget, budget_unit, settings)
    ranker = Retriever(retriever, model, rerank, language, cache, query_prefix, passage_prefix)
    return rank_settings(
        documents, questions, settings, allowance, ranker, progress, title_from, on_error, converted
    )


def rank_settings(
    documents: Mapping[str, str],
    questions: Sequence[Question],
    settings: Mapping[str, Splitter],
    allowance: Budget,
    ranker: Retriever,
    progress: Callable[[], object] | None = None,
    title_from: TitleFrom = None,
    on_error: OnError | None = None,
    converted: Collection[str] = (),
) -> list[Result]:
    counting = VisibleWords(documents)
    results = []
    for name, splitter in settings.items():
        index = build_index(splitter, documents, title_from, on_error, converted)
        by_document: dict[str, set[Retrieved]] = defaultdict(set)
        for passage in index.returned:
            by_document[passage.doc].add(passage)
        truncated = ranker.count_truncated(name, index.searched)
        rankings = ranker.rank(index.searched, [question.text for question in questions])
        scores = []
        for (_, evidence), ranking in zip(questions, rankings, strict=True):
            nearby = (p for doc in {span[0] for span in evidence} for p in by_document[doc])
            relevant = sum(touches(passage, evidence) for passage in nearby)
            scores.append(score(_passages(index, ranking), evidence, relevant, allowance, counting))
            if progress:
                progress()
        results.append(_result(name, len(index.searched), scores, truncated))

    results.sort(key=lambda result: -result.recall)
    return [replace(each, interval=each.interval_against(results[0])) for each in results]


def _check(
    documents: Mapping[str, str], questions: Sequence[Question], settings: Mapping[str, Splitter]
) -> None:
    if not questions or not settings:
        raise OptionError("evaluate needs at least one question and one setting")
    for text, evidence in questions:
        if not evidence or not all(
            0 <= a < b <= len(documents.get(doc, "")) for doc, a, b in evidence
        ):
            raise OptionError(f"the evidence {evidence!r} of {text!r} is not in the documents")


def make_budget(size: int, unit: str | None, settings: Mapping[str, Splitter]) -> Budget:
    if not isinstance(size, int) or size < 1:
        raise OptionError(f"budget must be an integer of at least 1, not {size!r}")
    chunkers = (each for each in settings.values() if isinstance(each, Chunker))
    tokenizer: Any = next((each.tokenizer for each in chunkers if each.unit == "tokens"), None)
    unit = unit or ("approx-tokens" if tokenizer is None else "tokens")
    whole = FixedChunker(
        size=10**9, overlap=0, unit=unit, tokenizer=tokenizer if unit == "tokens" else None
    )

    def count(text: str) -> int:
        return len(text) if unit == "chars" else sum(chunk.size for chunk in whole.chunk(text))

    return Budget(size, count, remembered(count))


def _passages(index: Searchable, ranking: Sequence[int]) -> Iterator[Retrieved]:
    """Each once, since several children return the same parent."""
    seen = set()
    for number in ranking:
        if (passage := index.returned[number]) not in seen:
            seen.add(passage)
            yield passage


def _result(name: str, chunks: int, scores: list[Scores], truncated: int) -> Result:
    """Its interval waits until the best is known."""
    means = dict(zip(Scores._fields, map(fmean, zip(*scores, strict=True)), strict=True))
    recalls = tuple(each.recall for each in scores)
    return Result(
        name=name, chunks=chunks, interval=(0, 0), recalls=recalls, truncated=truncated, **means
    )
