"""`semantic` beside `hybrid` and chonkie's semantic chunker, all with all-MiniLM-L6-v2.

python benchmarks/topics.py cuts FOLDER...   # against the places of removed headings
python benchmarks/topics.py recall SET...    # as benchmarks/retrieval.py

`cuts` joins up to eight sections of prose without their headings, cuts at 400 of the model's
tokens, and asks how near the cuts fall to the joins. Pk is an error rate, and F1 counts a cut
within 100 characters of a join. Our threshold was chosen on the pages of aws-dev.
"""

import argparse
import random
import time
from bisect import bisect_right
from pathlib import Path
from statistics import fmean

import chonkie
import numpy as np
from common import read_folders, table
from retrieval import SIZE, load, located
from sentence_transformers import SentenceTransformer

from streamchunk import HierarchicalChunker, HybridChunker, SemanticChunker
from streamchunk.evaluation import evaluate

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DOCUMENTS, SECTIONS, LIMIT = 15, 8, 400
NEAR = 100  # characters from a true boundary within which a cut counts as right


class Model(chonkie.SentenceTransformerEmbeddings):
    """Remembers its vectors, so that a second run shows the time outside it."""

    def __init__(self):
        super().__init__(SentenceTransformer(MODEL))
        self.vectors, self.characters = {}, 0

    def embed_batch(self, texts):
        self.characters += sum(map(len, texts))
        if new := [text for text in dict.fromkeys(texts) if text not in self.vectors]:
            self.vectors.update(zip(new, self.model.encode(new), strict=True))
        return np.array([self.vectors[text] for text in texts])


def chunkers(model, size):
    def theirs(**options):
        chunker = chonkie.SemanticChunker(model, chunk_size=size, **options)
        return located(lambda text: [chunk.text for chunk in chunker.chunk(text)])

    tokens = {"size": size, "tokenizer": f"hf:{MODEL}", "markup": "keep"}
    return {
        "`semantic`": SemanticChunker(embed=model.embed_batch, **tokens),
        "`hybrid`": HybridChunker(**tokens),
        "chonkie semantic": theirs(),
        "chonkie semantic, `threshold=0.2`": theirs(threshold=0.2),
    }


def sections(folder):
    """For each document, the prose of each section that has 60 to 300 words of it."""
    for document in read_folders([folder]):
        found = {}
        for chunk in HierarchicalChunker(markup="clean").chunk(document):
            if chunk.kind == "text" and chunk.body[0].isalpha():
                found.setdefault(chunk.anchor, []).append(" ".join(chunk.body.split()))
        yield [each for each in found.values() if 60 <= len(" ".join(each).split()) <= 300]


def joined(folder, are_neighbours, between):
    """Texts, and where their sections meet: those of one document in order, or of several."""
    rng, documents = random.Random(0), [each for each in sections(folder) if each]
    if are_neighbours:
        long = [each[:SECTIONS] for each in documents if len(each) >= 4]
        chosen = rng.sample(long, min(len(long), DOCUMENTS))
    else:
        chosen = [list(map(rng.choice, rng.sample(documents, SECTIONS))) for _ in range(DOCUMENTS)]
    for parts in chosen:
        texts = [between.join(paragraphs) + between for paragraphs in parts]
        yield "".join(texts), list(np.cumsum([len(text) for text in texts[:-1]]))


def starts(chunker, text):
    if callable(chunker):
        return [start for start, _ in chunker(text)][1:]
    return [chunk.start for chunk in chunker.chunk(text)][1:]


def pk(length, true, found):
    """How often two places, half a section apart, are wrongly put together or apart."""
    step = length // (len(true) + 1) // 2

    def are_together(cuts, at):
        return bisect_right(cuts, at) == bisect_right(cuts, at + step)

    places = range(0, length - step, 10)
    return fmean(are_together(true, at) != are_together(found, at) for at in places)


def f1(true, found):
    hits = sum(any(abs(cut - place) <= NEAR for cut in found) for place in true)
    return 2 * hits / (len(true) + len(found))


def cuts(model, folders):
    shapes = {
        "Unrelated sections": (False, "\n\n"),
        "The same as one paragraph": (False, " "),
        "Neighbouring sections": (True, "\n\n"),
    }
    cases = {
        name: [c for f in folders for c in joined(f, *shape)] for name, shape in shapes.items()
    }
    texts = [text for each in cases.values() for text, _ in each]
    length, rows = sum(map(len, texts)), []
    for name, chunker in chunkers(model, LIMIT).items():
        row = [name]
        for each in cases.values():
            found = [(len(text), true, starts(chunker, text)) for text, true in each]
            row.append(
                f"{fmean(pk(*f) for f in found):.2f}, {fmean(f1(*f[1:]) for f in found):.2f}"
            )
        model.characters, started = 0, time.process_time()
        for text in texts:
            starts(chunker, text)
        seconds = time.process_time() - started
        rows.append([*row, f"{model.characters / length:.2f}", f"{1e6 * seconds / length:.1f}"])
    table(["Pk, F1", *cases, "Text embedded, times", "Outside the model, s/MB"], rows)


def recall(model, folders):
    settings = chunkers(model, SIZE)
    rows = {name: [name] for name in settings}
    for folder in folders:
        scored = evaluate(*load(folder), settings, language="porter", title_from=False)
        results = {result.name: result for result in scored}
        for name, result in results.items():
            low, high = result.interval_against(results["`hybrid`"])
            gap = f" ({100 * low:+.1f} to {100 * high:+.1f})" * (name != "`hybrid`")
            rows[name].append(f"{100 * result.recall:.1f}{gap}")
        model.vectors.clear()
    table(["Recall, % (95% interval against `hybrid`)", *(f.name for f in folders)], rows.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("cuts", "recall"))
    parser.add_argument("folders", nargs="+", type=Path)
    arguments = parser.parse_args()
    {"cuts": cuts, "recall": recall}[arguments.measure](Model(), arguments.folders)
