"""What releases promise to keep: the boundaries, and the files that users have stored.

A change to golden/boundaries.json makes users embed again. Write it anew, with
`python tests/test_golden.py`, only for a new setting or to correct a wrong result.
The files in stored/ were written by earlier releases, and never change.
"""

import hashlib
import json
from pathlib import Path

import pytest
from test_contract import SETTINGS, build

from streamchunk import Chunk, HybridChunker, create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()
BOUNDARIES = HERE / "golden/boundaries.json"
SIZES = {"words": 20, "approx-tokens": 32, "chars": 130, "tiktoken": 110}
CASES = [f"{setting} {unit}" for setting in SETTINGS for unit in SIZES]
CASES += [f"{strategy} default" for strategy in sorted({s["strategy"] for s in SETTINGS.values()})]
CASES += ["window cl100k_base", "hybrid cl100k_base"]


def snapshot(case):
    """The spans, to read, and a digest of every field."""
    setting, unit = case.split()
    if unit == "default":
        chunks = create_chunker(setting).chunk(DOCUMENT * 4)
    elif unit == "cl100k_base":
        chunks = create_chunker(setting, size=50, tokenizer=unit).chunk(DOCUMENT)
    else:
        chunks = build(setting, unit, SIZES[unit]).chunk(DOCUMENT)
    digest = hashlib.sha256(json.dumps([chunk.to_dict() for chunk in chunks]).encode()).hexdigest()
    return " ".join(f"{chunk.start}-{chunk.end}" for chunk in chunks) + f" #{digest[:8]}"


@pytest.mark.parametrize("case", CASES)
def test_boundaries_have_not_moved(case, request):
    if "cl100k_base" in case:
        request.getfixturevalue("vocabularies")
    assert snapshot(case) == json.loads(BOUNDARIES.read_text())[case]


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


if __name__ == "__main__":
    BOUNDARIES.write_text(json.dumps({case: snapshot(case) for case in CASES}, indent=0) + "\n")
