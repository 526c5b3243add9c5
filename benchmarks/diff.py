"""Time and peak memory of `streamchunk diff`, where every chunk is new: its worst case.

python benchmarks/diff.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import table

from streamchunk import HybridChunker


def write_chunks(path, count):
    row = HybridChunker().chunk("# Title\n\nText.")[0].to_dict()
    with path.open("w") as file:
        for n in range(count):
            text = f"Text {n} of {path.stem}."
            print(json.dumps(row | {"doc_id": f"{n // 20}.md", "text": text}), file=file)


def measure(count):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("old.jsonl", "new.jsonl")]
        for path in paths:
            write_chunks(path, count)
        command = [sys.executable, "-m", "streamchunk", "diff", *paths]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return f"{count:,}", f"{usage.ru_utime + usage.ru_stime:.1f}", f"{usage.ru_maxrss / 1024:.0f}"


if __name__ == "__main__":
    table(["Chunks on each side", "Seconds", "Peak memory, MB"], map(measure, (10**5, 10**6)))
