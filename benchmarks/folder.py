"""What a user waits for: a folder, by the clock, in whole processes and interleaved rounds.

    python benchmarks/folder.py FOLDER... [--megabytes N] [--rounds N] [--no-model]

The folders' Markdown is copied until there is enough. Run it on an idle machine. Each peer writes
JSON Lines too, in one process as it comes, and in a `multiprocessing.Pool` with one for each core.
"""

import argparse
import filecmp
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from common import interleave, read_folders, speedup, table, verdict
from folder_peer import PEERS

from streamchunk._documents.workers import usable_cores
from streamchunk.search import Index
from streamchunk.sync import chunk_folder

OURS = [sys.executable, "-m", "streamchunk"]
PEER = [sys.executable, Path(__file__).with_name("folder_peer.py")]
MINILM = "hf:sentence-transformers/all-MiniLM-L6-v2"
SMALL, SAMPLE = 200_000, 100_000  # bytes of the small folder, and of what is embedded
SHORT_ROUNDS = 9  # for runs of under a second
NOISE = 0.05  # by which two such runs of the same work may differ


def make_folder(folder, texts, size):
    """Each copy of the texts has a subfolder. Returns the folder."""
    for number, text in enumerate(itertools.cycle(texts)):
        if size <= 0:
            break
        copy, name = divmod(number, len(texts))
        (folder / str(copy)).mkdir(parents=True, exist_ok=True)
        size -= (folder / str(copy) / f"{name}.md").write_bytes(text.encode())
    return folder


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def chunk(path, output, *flags):
    run(*OURS, "chunk", "-q", path, "-o", output, *flags)


def first_index(folder, home):
    shutil.rmtree(home, ignore_errors=True)
    home.mkdir()
    run(*OURS, "index", "-q", folder, "--index", home / "index.db")


def chunkers(folder, scratch, cores):
    """By name and number of processes: the run, and the file that it writes."""
    cases = {}
    for name, flags in {"streamchunk": (), "streamchunk, `keep`": ("--markup", "keep")}.items():
        for processes, jobs in ((1, ("--jobs", 1)), (cores, ())):
            output = scratch / f"{len(cases)}.jsonl"
            cases[name, processes] = partial(chunk, folder, output, *flags, *jobs), output
    for name, processes in itertools.product(PEERS, (1, cores)):
        output = scratch / f"{len(cases)}.jsonl"
        cases[name, processes] = partial(run, *PEER, name, processes, folder, output), output
    return cases


def short_runs(path, scratch):
    """How many times as fast the default is as one job."""
    case = partial(chunk, path, scratch / "short.jsonl")
    times = interleave({"default": case, "one": partial(case, "--jobs", 1)}, SHORT_ROUNDS)
    return speedup(times, "default", "one")


def share_of_an_ingestion(sample, scratch):
    """In this process, with the model loaded."""
    with Index(scratch / "warm.db", embed=MINILM) as index:
        index.update(make_folder(scratch / "warm", ["# A heading\n\nSome words."], 1))
    with Index(scratch / "sample.db", embed=MINILM) as index:
        chunker = index.chunker
        chunking = interleave({"chunk": lambda: list(chunk_folder(chunker, sample))}, 3)["chunk"]
        started = time.perf_counter()
        index.update(sample)
        return statistics.median(chunking) / (time.perf_counter() - started)


def measure(texts, scratch, arguments):
    cores = usable_cores()
    folder = make_folder(scratch / "large", texts, arguments.megabytes * 1e6)
    spread = texts[:: max(1, len(texts) // 40)]
    small = make_folder(scratch / "small", spread, SMALL)
    cases = chunkers(folder, scratch, cores)
    runs = {key: case for key, (case, _) in cases.items()}
    runs["index"] = partial(first_index, folder, scratch / "index")
    times = {key: [] for key in runs}
    for case, _ in chunkers(small, scratch, 1).values():  # warms the caches, at little cost
        case()
    for _, (key, case) in itertools.product(range(arguments.rounds), runs.items()):
        started = time.perf_counter()
        case()
        times[key].append(time.perf_counter() - started)

    def seconds(key):
        return f"{statistics.median(times[key]):.1f}"

    default, one = ("streamchunk", cores), ("streamchunk", 1)
    if not filecmp.cmp(cases[default][1], cases[one][1], shallow=False):
        raise SystemExit("the default and --jobs 1 wrote different bytes")
    gain, indexing = speedup(times, default, one), speedup(times, one, "index")
    rows = [
        (f"`chunk` on {arguments.megabytes} MB", f"{gain:.2f} times as fast", verdict(gain >= 1.5)),
        (
            f"The first `index` ({seconds('index')} s)",
            f"{indexing:.2f} times as long",
            verdict(indexing <= 2),
        ),
    ]
    for name, path in {"a small folder": small, "one file": small / "0" / "0.md"}.items():
        ratio = short_runs(path, scratch)
        rows.append(
            (f"`chunk` on {name}", f"{ratio:.2f} times as fast", verdict(ratio > 1 - NOISE))
        )
    table([f"With no flag, on {cores} cores", "Against `chunk --jobs 1`", "Target"], rows)

    files = sum(1 for _ in folder.rglob("*.md"))
    header = [f"Seconds for {files:,} files", "One process", f"{cores} processes", "MB written"]
    rows = [
        (name, seconds((name, 1)), seconds((name, cores)), f"{output.stat().st_size / 1e6:.0f}")
        for (name, processes), (_, output) in cases.items()
        if processes == 1
    ]
    table(header, rows)
    if not arguments.no_model:
        share = share_of_an_ingestion(make_folder(scratch / "sample", spread, SAMPLE), scratch)
        print(f"\nChunking is {share:.1%} of the time to index with all-MiniLM-L6-v2.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER")
    parser.add_argument("--megabytes", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-model", action="store_true", help="leave out the ingestion")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(read_folders(arguments.folders), Path(scratch), arguments)


if __name__ == "__main__":
    main()
