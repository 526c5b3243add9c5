"""From a query to one ranking.

Words give scores by BM25, which are raised for words that stand together, for the chunk's context
and for its document's name. Vectors give a second ranking, and the two are fused. Then what was
asked for exactly moves to the top, bare headings move below text, and copies drop out.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf

from .._models.named import fusion_score
from ._candidates import Candidate, Finder, Scores
from ._names import Names
from ._query import Query

DEPTH = 100  # of each ranking
_OF_PAIRS = 1.0  # the share that a score gains if it has every pair of the query, and each is rare
_FEW = 2  # chunks; a pair that so many have counts half
_OF_DOCUMENT, _OF_NEIGHBOUR = 0.3, 0.1  # shares of their best scores that a chunk gains
_OF_NAME = 1.0  # the share of the best score that a document gains if its name is the query
_OF_LATER_CHUNKS = 0.5  # of that gain, for all but the document's best chunk
_OF_BARE = 0.3  # what is left of the score of a heading with no text, which its shortness inflates
_PER_PLACE = 0.9  # what is left for each place that a document has taken beyond its first few
_FREE_PLACES = 2
# With the usual 60, a middling place in both rankings beats the first in one.
_DAMPING = 10
_AMONG_COPIES = 1e-6  # of a place: just enough to keep their order
_OF_VECTORS = 0.8  # their weight beside words, which alone find more than a small model alone

Ranking = list[tuple[Candidate, float]]


def ranked(
    finder: Finder,
    names: Names,
    query: Query,
    depth: int,
    near: Iterable[tuple[Candidate, float]] | None,
) -> Ranking:
    """`near` gives the chunks by their vectors, best first, if there are any."""
    scores = finder.by_words(depth)
    exact = [(phrases, finder.having(phrases)) for phrases in _exact_phrases(query)]
    for phrases, ids in exact:
        if sum(each.id in ids for each in scores) < min(len(ids), depth // 2):
            scores |= finder.by_words(depth, among=phrases)  # BM25 had put them too low
    scores = _in_context(_with_pairs(_with_bare_lowered(scores), finder, query.pairs))
    scores = _with_names(_with_openings(scores, finder, names, depth // 2), names)
    if not query.is_sentence:  # whose answer is often several chunks of one document
        scores = _spread(scores)
    if near is not None:
        by_vectors = _first_texts((each for each in near if finder.admits(each[0])), depth)
        scores = _fused(scores, _in_context(_with_bare_lowered(by_vectors)))
    scores = _with_exact_first(scores, exact, names)
    if any(each.is_bare for each in scores):
        scores = _with_bare_below(scores, finder.having(query.words), names.having(query.words))
    return _best_first(scores)


def _exact_phrases(query: Query) -> list[list[str]]:
    """A chunk rises above the others for each of these lists that it has all of."""
    wanted = [[phrase] for phrase in (query.whole, query.tail, *query.numbers)]
    if len(query.words) == 3:  # two of them together, and the third anywhere
        wanted += [[pair, *query.words] for pair in query.pairs]
    return list(filter(any, wanted))


def without_copies(ranking: Iterable[tuple[Candidate, float]]) -> Iterator[tuple[Candidate, float]]:
    seen: set[bytes | int] = set()
    for candidate, score in ranking:
        marks = {candidate.hash, candidate.likeness or candidate.hash}
        if seen.isdisjoint(marks):
            yield candidate, score
        seen |= marks


def _first_texts(ranking: Iterable[tuple[Candidate, float]], count: int) -> Scores:
    """So many different ones, with their copies."""
    scores, texts = {}, set()
    for candidate, score in ranking:
        texts.add(candidate.likeness or candidate.hash)
        if len(texts) > count:
            break
        scores[candidate] = score
    return scores


def _with_bare_lowered(scores: Scores) -> Scores:
    return {each: score * _OF_BARE if each.is_bare else score for each, score in scores.items()}


def _with_pairs(scores: Scores, finder: Finder, pairs: list[str]) -> Scores:
    """A pair that many chunks have, such as a product's name, tells little."""
    gains: dict[int, float] = defaultdict(float)
    ids = {candidate.id for candidate in scores}
    for pair in pairs:
        rows = finder.having([pair])
        rarity = _FEW / (_FEW + len(rows))
        for row in rows & ids:
            gains[row] += _OF_PAIRS * rarity / len(pairs)
    return {each: score * (1 + gains.get(each.id, 0)) for each, score in scores.items()}


def _in_context(scores: Scores) -> Scores:
    """An answer often lies beside the text that is most like the question."""
    by_key = {candidate.key: score for candidate, score in scores.items()}
    best: dict[str, float] = {}
    raised = {}
    for candidate, score in _best_first(scores):
        beside = max(by_key.get(candidate.key - 1, 0), by_key.get(candidate.key + 1, 0))
        of_document = best.setdefault(candidate.doc_id, score)
        raised[candidate] = score + _OF_DOCUMENT * of_document + _OF_NEIGHBOUR * beside
    return raised


def _with_openings(scores: Scores, finder: Finder, names: Names, count: int) -> Scores:
    """A document that only its name finds is there by its first text, with no score yet."""
    known = {candidate.doc_id for candidate in scores}
    quoting = names.having(finder.quoted) if finder.quoted else set()
    unknown = (doc_id for doc_id in names.best_first() if doc_id not in known)
    openings = (finder.opening(doc_id, doc_id in quoting) for doc_id in unknown)
    return scores | dict.fromkeys(islice(filter(None, openings), count), 0.0)


def _with_names(scores: Scores, names: Names) -> Scores:
    """By the cube of the fit, so that one word of a long question counts for little."""
    fits = {doc_id: names.fit(doc_id) for doc_id in {each.doc_id for each in scores}}
    if not any(fits.values()):
        return scores
    unit = _OF_NAME * (max(scores.values()) or 1.0)
    raised, seen = {}, set()
    for candidate, score in _best_first(scores):
        gain = unit * fits[candidate.doc_id] ** 3
        if candidate.doc_id in seen:
            gain *= _OF_LATER_CHUNKS
        raised[candidate] = score + (gain * _OF_BARE if candidate.is_bare else gain)
        seen.add(candidate.doc_id)
    return raised


def _spread(scores: Scores) -> Scores:
    """So that one long page does not take every place from others that are nearly as good."""
    taken: dict[str, int] = defaultdict(int)
    lowered = {}
    for candidate, score in _best_first(scores):
        taken[candidate.doc_id] += 1
        lowered[candidate] = score * _PER_PLACE if taken[candidate.doc_id] > _FREE_PLACES else score
    return lowered


def _fused(by_words: Scores, by_vectors: Scores) -> Scores:
    scores: Scores = defaultdict(float)
    for each, weight in ((by_words, 1.0), (by_vectors, _OF_VECTORS)):
        texts = set()
        for place, (candidate, _) in enumerate(_best_first(each)):
            texts.add(candidate.likeness or candidate.hash)
            rank = len(texts) - 1 + place * _AMONG_COPIES  # they take no place from other texts
            scores[candidate] += weight * fusion_score(rank, _DAMPING)
    return scores


def _with_exact_first(
    scores: Scores, exact: list[tuple[list[str], set[int]]], names: Names
) -> Scores:
    """`exact` has phrases, with the ids of the chunks that have them. A path may have them too."""
    step, raised = max(scores.values(), default=0), dict(scores)
    for phrases, ids in exact:
        doc_ids = names.having(phrases)
        for candidate in scores:
            if candidate.id in ids or candidate.doc_id in doc_ids:
                raised[candidate] += step
    for doc_id in filter(names.is_the_query, {each.doc_id for each in scores}):
        own = (each for each in scores if each.doc_id == doc_id)
        first = min(own, key=lambda each: (each.is_bare, each.key))
        raised[first] = scores[first] + step * (len(exact) + 1)
    return raised


def _with_bare_below(scores: Scores, ids: set[int], doc_ids: set[str]) -> Scores:
    """A heading with all of the query's words goes below each such text; any other, below all.

    The chunks and the names that have all of them are given.
    """
    complete = {each.id for each in scores if each.id in ids or each.doc_id in doc_ids}
    texts = {each: score for each, score in scores.items() if not each.is_bare}
    lowest = min(texts.values(), default=inf)
    lowest_complete = min((texts[each] for each in texts if each.id in complete), default=inf)
    highest = max(score for each, score in scores.items() if each.is_bare)
    lowered = dict(scores)
    for candidate in scores.keys() - texts.keys():
        ceiling = lowest_complete if candidate.id in complete else lowest
        lowered[candidate] *= min(1, 0.999 * ceiling / highest)  # which keeps their own order
    return lowered


def _best_first(scores: Scores) -> Ranking:
    """Ties fall alike however the index grew, and `guide.md` comes before `guide (1).md`."""
    return sorted(
        scores.items(), key=lambda each: (-each[1], each[0].doc_id.replace(".", "\0"), each[0].key)
    )
