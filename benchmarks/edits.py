"""How many chunks are new after one row, item or paragraph is inserted into a long run of them.

    python benchmarks/edits.py FOLDER...

The text is the folders' paragraphs. All cut at 256 cl100k_base tokens, with no overlap.
"""

import random
import re
import statistics
import sys

import peers
from common import read_folders, table, verdict

from streamchunk import HybridChunker

SIZE, DOCUMENTS, EDITS = 256, 4, 8


def shapes(paragraphs):
    """For each, its opening, and what makes one more part."""

    def words(rng, least, most):
        return " ".join(rng.choice(paragraphs).split()[: rng.randint(least, most)])

    return {
        "table": (
            "| Part | Note | Count |\n|---|---|---|\n",
            lambda rng: f"| {words(rng, 1, 3)} | {words(rng, 3, 8)} | {rng.randrange(999)} |\n",
        ),
        "list": ("", lambda rng: f"- {words(rng, 4, 20)}\n"),
        "prose": ("", lambda rng: f"{rng.choice(paragraphs)}\n\n"),
    }


def measure(split, opening, part):
    """The mean number of new chunks, and of all chunks."""
    new, counts = [], []
    for seed in range(DOCUMENTS):
        rng = random.Random(seed)
        parts = [part(rng) for _ in range(400)]
        before = split(opening + "".join(parts))
        counts.append(len(before))
        for _ in range(EDITS):
            at = rng.randrange(len(parts))
            after = split("".join([opening, *parts[:at], part(rng), *parts[at:]]))
            new.append(len(set(after) - set(before)))
    return statistics.mean(new), statistics.mean(counts)


def ours(**options):
    chunker = HybridChunker(size=SIZE, unit="tokens", markup="keep", **options)
    return lambda text: [chunk.text for chunk in chunker.chunk(text)]


def main():
    blocks = (block for document in read_folders(sys.argv[1:]) for block in document.split("\n\n"))
    paragraphs = [" ".join(b.split()) for b in blocks if re.fullmatch(r"[A-Z][^|<]{80,}\.", b)]
    splitters = {
        "streamchunk `hybrid`, `stable`": ours(stable=True),
        "streamchunk `hybrid`": ours(),
        "LangChain recursive": peers.langchain_recursive(SIZE, tokens=True),
        "chonkie recursive": peers.chonkie_recursive(SIZE, tokens=True),
        "semchunk": peers.semchunk(SIZE, tokens=True),
        "semantic-text-splitter": peers.semantic_text_splitter(SIZE, tokens=True),
    }
    results = {
        name: [measure(split, *shape) for shape in shapes(paragraphs).values()]
        for name, split in splitters.items()
    }
    rows = [[name, *(f"{a:.1f} of {b:.0f}" for a, b in each)] for name, each in results.items()]
    pairs = zip(*list(results.values())[:2], strict=True)
    rows.append(["Target", *(verdict(a[0] <= 3.5 and a[1] <= 1.4 * b[1]) for a, b in pairs)])
    table(["New chunks after one insertion", *shapes(paragraphs)], rows)


if __name__ == "__main__":
    main()
