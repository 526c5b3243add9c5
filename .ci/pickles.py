"""Each build loads the other's pickles and checkpoints.

Run `write FILE` in one, and `read FILE` in the other.
"""

import json
import pickle
import sys
from pathlib import Path

from streamchunk import DecodeError, HybridChunker, ParentChildChunker, WindowChunker

document = (Path(__file__).parent.parent / "tests/golden/guide.md").read_bytes()
chunkers = [
    WindowChunker(size=20, markup="keep"),
    ParentChildChunker(size=20, keywords=2),
    HybridChunker(size=20, page_marker=True, slug="mkdocs"),
]
objects = chunkers, [chunker.chunk(document) for chunker in chunkers]
try:
    chunkers[0].chunk(document + b"\xff")
except DecodeError as raised:
    error = raised

streams = [chunker.incremental(resumable=True) for chunker in chunkers]
counts = [len(stream.push(document[:700])) for stream in streams]
saved = json.dumps([stream.checkpoint() for stream in streams])

action, path = sys.argv[1], Path(sys.argv[2])
if action == "write":
    path.write_bytes(pickle.dumps((objects, error, saved)))
else:
    loaded, other, saved = pickle.loads(path.read_bytes())
    assert loaded == objects and (str(other), other.chunks) == (str(error), error.chunks)
    for chunker, chunks, count, checkpoint in zip(*objects, counts, json.loads(saved), strict=True):
        stream = chunker.incremental(resume=checkpoint)
        assert stream.push(document[700:]) + stream.finish() == chunks[count:]
