"""`streamchunk.search`: recall beside `eval`'s BM25, and times beside `chunk` and `--version`.

    python benchmarks/search.py recall [--model] SET...
    python benchmarks/search.py folder FOLDER...
    python benchmarks/search.py queries FOLDER...

Recall is of visible words within 1,000 cl100k_base tokens, on the default chunker's chunks.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median

from common import interleave, read_folders, speedup, table, verdict

from streamchunk import DelimiterChunker, HybridChunker
from streamchunk.search import Index

MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2"
CHUNKER = HybridChunker()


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


def recall(scratch, *sets):
    from retrieval import load

    from streamchunk.evaluation._evaluate import make_budget, rank_settings
    from streamchunk.evaluation._retrievers import Retriever

    embeds, rows = [None, MODEL][: 1 + ("--model" in sets)], []
    for folder in (Path(each) for each in sets if each != "--model"):
        (documents, questions), settings = load(folder), {"hybrid": CHUNKER}
        given = documents, questions, settings, make_budget(1000, "tokens", settings)
        results = rank_settings(
            *given, Retriever("bm25", None, False, "english", None), title_from=False
        )
        for embed in embeds:
            with Index(scratch / f"{folder.name}.db", CHUNKER, embed) as index:
                index.update(folder / "docs", include="*", title_from=False)
                results += rank_settings(*given, Ranker(index, documents), title_from=False)
        rows.append([folder.name, *(round(100 * result.recall, 1) for result in results)])
        print(*rows[-1], file=sys.stderr)
    theirs, *ours = (round(fmean(column), 1) for column in list(zip(*rows, strict=True))[1:])
    means = [f"{x} {verdict(x >= theirs + lead)}" for x, lead in zip(ours, (-1, 4), strict=False)]
    header = ["Recall, %", "`eval`'s BM25", "`Index`", "With the model"][: 2 + len(embeds)]
    table(header, [*rows, ["Mean", theirs, *means]])


def run(*arguments):
    """Seconds, and the peak in MB."""
    started, command = time.perf_counter(), [sys.executable, "-m", "streamchunk", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert not process.returncode
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def folder(scratch, *folders):
    texts, rows = read_folders(folders), []
    for count in (500, 5000):
        docs = scratch / str(count)
        for n in range(count):
            (path := docs / f"{n // 100}/{n}.md").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{texts[n % len(texts)]}\n\nFile {n}.", encoding="utf-8")
            os.utime(path, (1e9, 1e9))
        chunking, _ = run("chunk", docs, "-q", "-o", scratch / "chunks.jsonl")
        indexing, peak = run("index", docs, "-q")
        cases = {
            "search": lambda docs=docs: run("search", "how do I return a custom response", docs),
            "version": lambda: run("--version"),
        }
        first, later = indexing / chunking, speedup(interleave(cases, 7), "version", "search")
        judged = [f"{first:.1f} {verdict(first <= 3)}", f"{later:.1f} {verdict(later <= 5)}"]
        rows.append([count, *judged, f"{peak:.0f}"])
    table(["Files", "`index`, times `chunk`", "`search`, times `--version`", "Peak MB"], rows)


def queries(scratch, *folders):
    """Chunks are 100 running words. Vectors are random, since only their number matters."""
    import numpy as np

    words, rng, rows = re.findall(r"\w+", " ".join(read_folders(folders))), random.Random(0), []
    generator = np.random.default_rng(0)

    def passage(length):
        return " ".join(words[(start := rng.randrange(len(words) - length)) : start + length])

    def embed(texts):
        return generator.normal(size=(len(texts), 384)) if texts[1:] else np.ones((1, 384))

    asked = [passage(7) for _ in range(31)]
    for count in (10_000, 100_000):
        (docs := scratch / str(count)).mkdir()
        for n in range(count // 100):
            (docs / f"{n}.txt").write_text("\n\n".join(passage(100) for _ in range(100)))
        rows.append([f"{count:,}"])
        for embedder in (None, embed):
            with Index(scratch / f"{count}.db", DelimiterChunker(), embedder) as index:
                index.update(docs)
                times = []
                for query in asked:
                    started = time.perf_counter()
                    index.search(query)
                    times.append(1000 * (time.perf_counter() - started))
            rows[-1].append(f"{median(times):.1f}")
        rows[-1].append(f"{times[0]:.0f}")
    table(["Chunks", "A query, ms", "With vectors", "The first, which loads them"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        {f.__name__: f for f in (recall, folder, queries)}[sys.argv[1]](Path(name), *sys.argv[2:])
