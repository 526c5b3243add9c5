"""Memory on huge inputs, the gain from --jobs, and start-up time. Needs 1 GB of scratch space.

python benchmarks/scale.py FOLDER...
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import interleave, read_folders, speedup, table

COMMAND = str(Path(sys.executable).with_name("streamchunk"))
KEPT_WINDOW = ("--strategy=window", "--markup=keep")
STREAM = """
import sys, streamchunk
engine = streamchunk.WindowChunker(markup="keep").incremental()
piece = sys.argv[1] * int(sys.argv[2])
for _ in range(int(sys.argv[3])):
    engine.push(piece)
engine.finish()
"""
# A child's peak starts at its parent's size, so a small process stands in between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / (1e6 if sys.platform == "darwin" else 1e3))
"""


def peak_megabytes(*command):
    return float(subprocess.check_output([sys.executable, "-c", PEAK, *map(str, command)]))


def stream_growth(text, repeats, pieces):
    program = (sys.executable, "-c", STREAM, text, repeats)
    return peak_megabytes(*program, pieces) - peak_megabytes(*program, 0)


def runner(*command):
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    text = "\n\n".join(read_folders(parser.parse_args().folders))
    grown = stream_growth("some words\n" + "and more " * 10, 500, 4000)
    rows = [("Memory added by a 200 MB stream without headings", f"{grown:.1f} MB")]

    with tempfile.TemporaryDirectory() as scratch:
        huge, folder = Path(scratch, "huge.md"), Path(scratch, "small")
        with huge.open("wb") as file:
            while file.tell() < 10**9:
                file.write(text.encode())
        started = time.perf_counter()
        peak = peak_megabytes(COMMAND, "chunk", "-q", huge, *KEPT_WINDOW)
        speed = 1000 / (time.perf_counter() - started)
        rows.append(("`chunk` on a 1 GB file, to JSON Lines", f"{speed:.0f} MB/s in {peak:.0f} MB"))
        huge.unlink()

        folder.mkdir()
        for number in range(10_000):
            start = number * 2003 % max(1, len(text) - 2000)
            (folder / f"{number}.md").write_text(text[start : start + 2000], encoding="utf-8")
        flags = (
            COMMAND,
            "chunk",
            "-q",
            folder,
            *KEPT_WINDOW,
            "--size=256",
            "--unit=tokens",
            "--jobs",
        )
        gain = speedup(interleave({jobs: runner(*flags, jobs) for jobs in "12"}, 5), "2", "1")
        rows.append(("`--jobs 2` on 10,000 small files in tokens, against one job", f"{gain:.2f}"))

    starts = {"bare": runner(sys.executable, "-c", "pass"), "ours": runner(COMMAND, "--version")}
    cost = speedup(interleave(starts, 30), "bare", "ours")
    rows.append(("`streamchunk --version`, against a bare interpreter", f"{cost:.1f}"))
    table(["At scale", "Measured"], rows)


if __name__ == "__main__":
    main()
