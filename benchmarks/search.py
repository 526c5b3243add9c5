"""`streamchunk.search`: what it finds, how large its index is, and how long a query takes.

    python benchmarks/search.py recall SET...
    python benchmarks/search.py models SET...
    python benchmarks/search.py size FOLDER...
    python benchmarks/search.py queries OLDER_CHECKOUT FOLDER...

Recall is of visible words within 1,000 cl100k_base tokens, on the default chunker's chunks.
`models` needs the extra `dense`, and asks at most 100 evenly spaced questions of each set.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import fmean, median

from common import read_folders, table, verdict

from streamchunk import HybridChunker
from streamchunk.search import Index

MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2"
CHUNKER = HybridChunker(size=150)  # given, so that a model does not change the chunks
# Each checkout answers in a process of its own: a line with a query in, its CPU seconds out.
ANSWERING = """
import sys, time
from streamchunk import DelimiterChunker
from streamchunk.search import Index
with Index(sys.argv[1], DelimiterChunker()) as index:
    index.update(sys.argv[2])
    for query in sys.stdin:
        started = time.process_time()
        index.search(query)
        print(time.process_time() - started, flush=True)
"""


class Ranker:
    """An index in the place of `eval`'s retriever."""

    def __init__(self, index, documents):
        chunks = (c for name, text in documents.items() for c in CHUNKER.chunk(text, doc_id=name))
        self.index, self.places = index, {chunk.id: n for n, chunk in enumerate(chunks)}

    def count_truncated(self, *_):
        return 0

    def rank(self, _texts, questions):
        for question in questions:
            yield [self.places[hit.chunk.id] for hit in self.index.search(question, 60)]


def recalls(scratch, sets, ways, most=None):
    """A row for each set, and their mean. A way is the options of an `Index`, or None for BM25."""
    from retrieval import load

    from streamchunk.evaluation._evaluate import make_budget, rank_settings
    from streamchunk.evaluation._retrievers import Retriever

    rows, settings = [], {"hybrid": CHUNKER}
    for folder in map(Path, sets):
        documents, questions = load(folder)
        count = min(most or len(questions), len(questions))
        questions = [questions[n * len(questions) // count] for n in range(count)]
        given = documents, questions, settings, make_budget(1000, "tokens", settings)
        rows.append([folder.name])
        for options in ways:
            with Index(scratch / f"{folder.name}.db", CHUNKER, **options or {}) as index:
                index.update(folder / "docs", include="*", title_from=False)
                ranker = Retriever("bm25", None, False, "english", None)
                if options is not None:
                    ranker = Ranker(index, documents)
                (result,) = rank_settings(*given, ranker, title_from=False)
            rows[-1].append(round(100 * result.recall, 1))
        print(*rows[-1], file=sys.stderr)
    means = [round(fmean(column), 1) for column in list(zip(*rows, strict=True))[1:]]
    return [*rows, ["Mean", *means]]


def recall(scratch, *sets):
    table(["Recall, %", "`eval`'s BM25", "`Index`"], recalls(scratch, sets, [None, {}]))


def models(scratch, *sets):
    from streamchunk._models.reranker import load_reranker

    score, known = load_reranker(True), cache(lambda query: {})

    def rerank(query, texts):
        """The default model, which reads no pair twice."""
        if new := [text for text in texts if text not in known(query)]:
            known(query).update(zip(new, score(query, new), strict=True))
        return [known(query)[text] for text in texts]

    ways = [{}, {"rerank": rerank}, {"embed": MODEL}, {"embed": MODEL, "rerank": rerank}]
    rows = recalls(scratch, sets, ways, most=100)
    rows[-1][2] = f"{rows[-1][2]} {verdict(rows[-1][2] >= rows[-1][1] + 3)}"
    table(["Recall, %", "Words", "Reranked", "With vectors", "Both"], rows)


def size(scratch, *folders):
    rows = []
    for n, folder in enumerate(map(Path, folders)):
        with Index(scratch / f"{n}.db") as index:
            index.update(folder, include=["*.md", "*.mdx"])
        documents = sum(path.stat().st_size for path in folder.rglob("*.md*"))
        ratio = (scratch / f"{n}.db").stat().st_size / documents
        rows.append([folder.name, f"{documents / 1e6:.1f}", f"{ratio:.2f} {verdict(ratio <= 2.5)}"])
    table(["Folder", "MB", "The index, times that"], rows)


def queries(scratch, older, *folders):
    """Chunks are 100 running words, and queries seven."""
    words, rng, rows = re.findall(r"\w+", " ".join(read_folders(folders))), random.Random(0), []

    def passage(length):
        return " ".join(words[(start := rng.randrange(len(words) - length)) : start + length])

    def start(checkout, path, docs):
        return subprocess.Popen(
            [sys.executable, "-c", ANSWERING, path, docs],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=checkout,
            env=os.environ | {"PYTHONPATH": str(Path(checkout).resolve())},
        )

    def seconds(process, query):
        print(query, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    asked = [passage(7) for _ in range(101)]
    for count in (10_000, 100_000):
        (docs := scratch / str(count)).mkdir()
        for n in range(count // 100):
            (docs / f"{n}.txt").write_text("\n\n".join(passage(100) for _ in range(100)))
        with (
            start(Path(__file__).parents[1], scratch / f"new{count}.db", docs) as new,
            start(older, scratch / f"old{count}.db", docs) as old,
        ):
            times = [(seconds(new, query), seconds(old, query)) for query in asked]
        ratio = median(ours / theirs for ours, theirs in times)
        ours = 1000 * median(ours for ours, _ in times)
        rows.append([f"{count:,}", f"{ours:.1f}", f"{ratio:.2f} {verdict(ratio <= 1)}"])
    table(["Chunks", "A query, ms", "Times that of the older checkout"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        commands = {each.__name__: each for each in (recall, models, size, queries)}
        commands[sys.argv[1]](Path(name), *sys.argv[2:])
