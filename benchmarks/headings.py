"""A million headings against a tenth as many, for every strategy and unit, each in a new process.

    python benchmarks/headings.py [--only TEXT] [--jobs N]

The caps and the ratio are those of `extremes.py`. Tracing allocations would take hours at this
length, so memory is the process's own peak. Exits with 1 if a case misses.
"""

import argparse
import resource
import sys
from concurrent.futures import ProcessPoolExecutor

from common import table, verdict
from extremes import INPUTS, MAX_RATIO, cap, cases, run, time_ratio

from streamchunk import create_chunker

_, HEADING = INPUTS["headings"]
PUSH = 256  # characters
MAX_GROWTH = 10  # MB


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(options):
    chunker, short, long = create_chunker(**options), HEADING * 100_000, HEADING * 1_000_000
    run(chunker, short[:100_000], PUSH)
    before = peak_megabytes()
    pushed, _ = time_ratio(chunker, short, long, PUSH, rounds=3)
    grown = peak_megabytes() - before
    whole, _ = time_ratio(chunker, short, long, len(long), rounds=3)
    return whole, pushed, grown


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="cases whose options hold this text")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    chosen = [case for case, name in cases() if name == "headings" and arguments.only in str(case)]
    chosen.sort(key=lambda options: options["unit"])  # every strategy is heard from early
    table(["Case", "Time ratio, whole", "In small pushes", "Memory growth, MB", ""], [])
    all_met = True
    with ProcessPoolExecutor(arguments.jobs, initializer=cap, max_tasks_per_child=1) as pool:
        for options, (whole, pushed, grown) in zip(chosen, pool.map(measure, chosen), strict=True):
            is_met = max(whole, pushed) <= MAX_RATIO and grown < MAX_GROWTH
            all_met &= is_met
            figures = f"{whole:.1f} | {pushed:.1f} | {grown:.1f}"
            print(f"| {options} | {figures} | {verdict(is_met)} |", flush=True)
    sys.exit(not all_met)


if __name__ == "__main__":
    main()
