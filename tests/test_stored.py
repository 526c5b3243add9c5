"""Files that users have stored still open. Those in stored/ never change."""

import json
import pickle
from pathlib import Path

import pinned
import pytest

from streamchunk import Chunk, HybridChunker, Link, create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()
# The source of the samples of format 2.
TWO_PAGES = (
    "# Fares\n\nSee [this](/a) for\n\n<!-- PageBreak -->\n\nall fares.\n\n## Zones\n\nTwo.\n"
)
LASTING = f"---\ntitle: F\n---\n## Zones\n{TWO_PAGES}{'Pay 🎫. ' * 300}\n\n## Zones\nEnd."


def stored_rows(version=1):
    with (HERE / f"stored/chunks-{version}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def test_stored_json_lines_and_config():
    rows = stored_rows()
    assert len(rows) > 3 and [Chunk.from_dict(row).to_dict() for row in rows] == rows
    chunker = create_chunker(**json.loads((HERE / "stored/config-1.json").read_text()))
    assert chunker == HybridChunker(size=80, keywords=2, page_marker="<!-- PageBreak -->")
    assert [chunk.uuid for chunk in chunker.chunk(DOCUMENT, doc_id="guide.md")] == [
        row["uuid"] for row in rows
    ]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_parquet(version):
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet

    assert [
        chunk.to_dict() for chunk in read_parquet(HERE / f"stored/chunks-{version}.parquet")
    ] == stored_rows(version)


def test_stored_pickles():
    chunkers, chunks = pickle.loads((HERE / "stored/objects-1.pickle").read_bytes())
    assert [chunk.to_dict() for chunk in chunks] == stored_rows()
    assert chunkers == [
        HybridChunker(size=80, keywords=2, page_marker="<!-- PageBreak -->"),
        *map(create_chunker, pinned.STRATEGIES),
    ]
    again = chunkers[0].chunk(DOCUMENT, doc_id="guide.md", metadata=chunks[0].metadata)
    assert again == chunks


def test_stored_format_2():
    rows = stored_rows(2)
    chunker, chunks = pickle.loads((HERE / "stored/objects-2.pickle").read_bytes())
    assert [(chunk.page, chunk.end_page) for chunk in chunks] == [(1, 2), (2, 2)]
    assert [chunk.to_dict() for chunk in chunks] == rows
    assert [Chunk.from_dict(row) for row in rows] == chunks
    assert chunker == HybridChunker(markup="clean", infer_headings=True, page_marker=True)
    assert chunker == create_chunker(**json.loads((HERE / "stored/config-2.json").read_text()))
    assert chunker.chunk(TWO_PAGES, doc_id="fares.md") == chunks


@pytest.mark.parametrize("name", ["text", "bytes"])
def test_stored_checkpoints(name):
    """Each was taken within the second page. That of bytes stops inside a character."""
    saved = json.loads((HERE / f"stored/checkpoint-1-{name}.json").read_text())
    chunker = HybridChunker(size=2, markup="clean", infer_headings=True, page_marker=True)
    whole = LASTING if name == "text" else LASTING.encode("utf-16")
    stream = chunker.incremental(resume=saved)
    chunks = stream.push(whole[saved["taken"] :]) + stream.finish()
    assert saved["format"] == 1 and saved["point"] and saved["out"]
    expected = chunker.chunk(whole, doc_id="fares.md", metadata={"n": 1})
    assert chunks == expected[saved["point"]["index"] + len(saved["out"].split()) :]
    assert (chunks[-1].anchor, chunks[-1].page, chunks[-1].metadata["title"]) == ("zones-2", 2, "F")


def test_stored_format_3():
    rows = stored_rows(3)
    chunker, chunks = pickle.loads((HERE / "stored/objects-3.pickle").read_bytes())
    assert [chunk.links for chunk in chunks] == [(Link("this", "/a", False),), ()]
    assert [chunk.to_dict() for chunk in chunks] == rows
    assert [Chunk.from_dict(row) for row in rows] == chunks
    assert chunker == create_chunker(**json.loads((HERE / "stored/config-3.json").read_text()))
    assert chunker.chunk(TWO_PAGES, doc_id="fares.md") == chunks
