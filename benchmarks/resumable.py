"""What a stream that can be saved costs, beside one that cannot.

python benchmarks/resumable.py FOLDER...

Times are multiples of the same stream's without `resumable`. The checkpoint is taken after 400
sections, and a `peek` follows every four characters of one document's first 10,000.
"""

import json
import sys
import time
from functools import partial

from common import interleave, read_folders, speedup, table, verdict

from streamchunk import HybridChunker, WindowChunker


def stream(chunker, documents, step, resumable):
    for document in documents:
        engine = chunker.incremental(resumable=resumable)
        for start in range(0, len(document), step):
            engine.push(document[start : start + step])
        engine.finish()


def checkpoint_size(chunker):
    engine = chunker.incremental(resumable=True)
    for number in range(400):
        engine.push(f"## Part {number}\n\n{'Fire the kiln slowly. ' * 109}\n\n")
    return len(json.dumps(engine.checkpoint()))


def peeking(chunker, answer):
    """Seconds for each peek, with one after every four characters."""
    engine, started = chunker.incremental(resumable=True), time.perf_counter()
    for start in range(0, len(answer), 4):
        engine.push(answer[start : start + 4])
        engine.peek()
    return (time.perf_counter() - started) / (len(answer) / 4)


def main():
    documents = read_folders(sys.argv[1:])
    answer = next(each for each in documents if len(each) > 10_000 and each.count("\n## ") > 3)
    rows = []
    chunkers = {"window": WindowChunker(markup="keep"), "clean": HybridChunker(size=300)}
    for name, chunker in chunkers.items():
        costs = []
        for step in (4, 4096):
            cases = {on: partial(stream, chunker, documents, step, on) for on in (False, True)}
            costs.append(speedup(interleave(cases, 7), False, True))
        size, seconds = checkpoint_size(chunker), peeking(chunker, answer[:10_000])
        is_met = max(costs) <= 1.25 and size < 32_000
        figures = [*(f"{cost:.2f}" for cost in costs), f"{size:,}", f"{seconds * 1e3:.2f}"]
        rows.append([name, *figures, verdict(is_met)])
    header = ["Time, pushes of 4", "Of 4,096", "Checkpoint, bytes", "A peek, ms", "Target"]
    table(["Resumable", *header], rows)


if __name__ == "__main__":
    main()
