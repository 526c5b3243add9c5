"""Evidence in an assembled context, beside the plain top chunks in the same budget.

    python benchmarks/context.py SET...

BM25 over `hybrid` chunks of 200 cl100k_base tokens, and a budget of 1,000. The figure is the
share of the evidence's characters in the context. `assemble` pays for its marks and headings.
"""

import argparse
from functools import cache
from pathlib import Path
from statistics import fmean

import peers
from common import table
from retrieval import SIZE, load

from streamchunk import HybridChunker
from streamchunk.context import assemble
from streamchunk.evaluation._retrievers import Retriever

BUDGET = 1000
count = cache(peers.token_counter())


def plain(hits, cuts_the_last):
    """The spans of the texts that fit, joined by blank lines."""
    left = BUDGET
    for hit in hits:
        if (cost := count(hit.text + "\n\n")) > left:
            prefix = count(hit.text.removesuffix(hit.body)) if hit.text.endswith(hit.body) else 0
            share = cuts_the_last * max(0, left - prefix) / max(1, cost - prefix)
            yield hit.doc_id, hit.start, hit.start + int(share * (hit.end - hit.start))
            return
        left -= cost
        yield hit.doc_id, hit.start, hit.end


WAYS = {
    "`assemble`": lambda hits: [
        (each.doc_id, each.start, each.end) for each in assemble(hits, BUDGET).passages
    ],
    "The top chunks that fit": lambda hits: plain(hits, False),
    "The same, filled up with part of the next": lambda hits: plain(hits, True),
}


def positions(spans):
    return {(doc, position) for doc, start, end in spans for position in range(start, end)}


def recalls(folder):
    documents, questions = load(folder)
    chunker = HybridChunker(size=SIZE, unit="tokens", markup="keep")
    chunks = [c for name, text in documents.items() for c in chunker.chunk(text, doc_id=name)]
    retriever = Retriever("bm25", None, False, "porter", None)
    rankings = retriever.rank([c.text for c in chunks], [q.text for q in questions])
    found = {name: [] for name in WAYS}
    for (_, evidence), ranking in zip(questions, rankings, strict=True):
        wanted, hits = positions(evidence), [chunks[n] for n in ranking[:100]]
        for name, way in WAYS.items():
            found[name].append(len(wanted & positions(way(hits))) / len(wanted))
    return {name: f"{100 * fmean(shares):.1f}" for name, shares in found.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    sets = parser.parse_args().sets
    results = [recalls(folder) for folder in sets]
    rows = [[name, *(result[name] for result in results)] for name in WAYS]
    table(["Evidence in the context, %", *(folder.name for folder in sets)], rows)


if __name__ == "__main__":
    main()
