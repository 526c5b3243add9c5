"""Reading a corpus, and timing in a way that a busy machine does not skew."""

import gc
import statistics
import time
from pathlib import Path


def read_folders(folders):
    paths = sorted(path for folder in folders for path in Path(folder).rglob("*.md*"))
    if not paths:
        raise SystemExit(f"no .md or .mdx files in {', '.join(map(str, folders))}")
    return [path.read_bytes().decode("utf-8", "replace") for path in paths]


def interleave(cases, rounds):
    """Seconds for each case in each round. An untimed first round pays for imports."""
    times = {name: [] for name in cases}
    for number in range(rounds + 1):
        for name, case in cases.items():
            gc.collect()
            started = time.perf_counter()
            case()
            if number:
                times[name].append(time.perf_counter() - started)
    return times


def speedup(times, ours, theirs):
    """The median, over the rounds, of how many times as fast one case was as another."""
    return statistics.median(b / a for a, b in zip(times[ours], times[theirs], strict=True))


def table(header, rows):
    print(
        "\n"
        + "\n".join(
            f"| {' | '.join(map(str, r))} |" for r in [header, ["---"] * len(header), *rows]
        )
    )


def verdict(is_met):
    return "met" if is_met else "MISSED"
