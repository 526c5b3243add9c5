"""Files that users have stored still open. Those in stored/ never change."""

import json
import pickle
from pathlib import Path

import pinned
import pytest

from streamchunk import Chunk, HybridChunker, create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()


def stored_rows():
    with (HERE / "stored/chunks-1.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def test_stored_json_lines_and_config():
    rows = stored_rows()
    assert len(rows) > 3 and [Chunk.from_dict(row).to_dict() for row in rows] == rows
    chunker = create_chunker(**json.loads((HERE / "stored/config-1.json").read_text()))
    assert chunker == HybridChunker(size=80, keywords=2, page_marker="<!-- PageBreak -->")
    assert [chunk.uuid for chunk in chunker.chunk(DOCUMENT, doc_id="guide.md")] == [
        row["uuid"] for row in rows
    ]


def test_stored_parquet():
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet

    assert [
        chunk.to_dict() for chunk in read_parquet(HERE / "stored/chunks-1.parquet")
    ] == stored_rows()


def test_stored_pickles():
    chunkers, chunks = pickle.loads((HERE / "stored/objects-1.pickle").read_bytes())
    assert [chunk.to_dict() for chunk in chunks] == stored_rows()
    assert chunkers == [
        HybridChunker(size=80, keywords=2, page_marker="<!-- PageBreak -->"),
        *map(create_chunker, pinned.STRATEGIES),
    ]
    again = chunkers[0].chunk(DOCUMENT, doc_id="guide.md", metadata=chunks[0].metadata)
    assert again == chunks
