"""Each build loads the other's pickles: run `write FILE` in one, and `read FILE` in the other."""

import pickle
import sys
from pathlib import Path

from streamchunk import DecodeError, HybridChunker, ParentChildChunker, WindowChunker

document = (Path(__file__).parent.parent / "tests/golden/guide.md").read_bytes()
chunkers = [
    WindowChunker(size=20),
    ParentChildChunker(size=20, keywords=2),
    HybridChunker(size=20, markup="clean", page_marker=True, slug="mkdocs"),
]
objects = chunkers, [chunker.chunk(document) for chunker in chunkers]
try:
    chunkers[0].chunk(document + b"\xff")
except DecodeError as raised:
    error = raised

action, path = sys.argv[1], Path(sys.argv[2])
if action == "write":
    path.write_bytes(pickle.dumps((objects, error)))
else:
    loaded, other = pickle.loads(path.read_bytes())
    assert loaded == objects and (str(other), other.chunks) == (str(error), error.chunks)
