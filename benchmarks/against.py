"""The speed of `hybrid` with `clean` on one core, as a multiple of an older checkout's.

    python benchmarks/against.py OLD FOLDER[,FOLDER...]... [--new NEW] [--rounds N] [--size WORDS]

OLD and NEW each hold a `streamchunk` package, plain or compiled; NEW is this checkout by default.
Each runs in a process of its own, and they take turns at a few documents, so that a busy machine
slows both alike. The times are CPU time. Exits with 1 if a set misses the target.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from common import read_folders, speedup, table, verdict

TARGET = 0.95
DOCUMENTS_IN_TURN = 10


def use_checkout(checkout):
    sys.path.insert(0, str(checkout))


def seconds_to_chunk(documents, size):
    from streamchunk import HybridChunker

    chunker = HybridChunker(markup="clean", size=size)
    started = time.process_time()
    for document in documents:
        [chunk.text for chunk in chunker.chunk(document)]
    return time.process_time() - started


def one_round(workers, documents, size):
    seconds, order = dict.fromkeys(workers, 0.0), list(workers)
    for start in range(0, len(documents), DOCUMENTS_IN_TURN):
        turn = documents[start : start + DOCUMENTS_IN_TURN]
        for name in order:
            seconds[name] += workers[name].submit(seconds_to_chunk, turn, size).result()
        order.reverse()
    return seconds


def measure(checkouts, documents, size, rounds):
    """Seconds for each checkout in each round. The first pays for imports and patterns."""
    context = multiprocessing.get_context("spawn")
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(ProcessPoolExecutor(1, context, use_checkout, (checkout,)))
            for name, checkout in checkouts.items()
        }
        results = [one_round(workers, documents, size) for _ in range(rounds + 1)]
    return {name: [seconds[name] for seconds in results] for name in checkouts}


def checkout(path):
    if not Path(path, "streamchunk", "__init__.py").is_file():
        raise argparse.ArgumentTypeError(f"{path} holds no streamchunk package")
    return Path(path).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("old", type=checkout)
    parser.add_argument("sets", nargs="+")
    parser.add_argument("--new", type=checkout, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--size", type=int, default=150)
    options = parser.parse_args()

    rows, is_met = [], True
    for folders in (each.split(",") for each in options.sets):
        checkouts = {"old": options.old, "new": options.new}
        times = measure(checkouts, read_folders(folders), options.size, options.rounds)
        warm = {name: seconds[1:] for name, seconds in times.items()}
        ratio = speedup(warm, "new", "old")
        is_met = is_met and ratio >= TARGET
        rows.append(
            [
                ", ".join(Path(folder).name for folder in folders),
                *(f"{statistics.median(seconds):.3f}" for seconds in warm.values()),
                f"{ratio:.2f}",
                verdict(ratio >= TARGET),
                f"{times['old'][0] / times['new'][0]:.2f}",
            ]
        )
    table(["Set", "Old, s", "New, s", "Speed", f"{TARGET} or more", "In the first round"], rows)
    sys.exit(0 if is_met else 1)


if __name__ == "__main__":
    main()
