"""What users have stored still opens, and keeps its meaning. The files in stored/ never change."""

import json
import pickle
from pathlib import Path

import pytest

from streamchunk import Chunk, HybridChunker, Link, OptionError, create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()
# The source of the samples of formats 2 to 4.
TWO_PAGES = (
    "# Fares\n\nSee [this](/a) for\n\n<!-- PageBreak -->\n\nall fares.\n\n## Zones\n\nTwo.\n"
)
LASTING = f"---\ntitle: F\n---\n## Zones\n{TWO_PAGES}{'Pay 🎫. ' * 300}\n\n## Zones\nEnd."
# The source of the samples in defaults-*.jsonl, which each release made with its own defaults.
FARES = "## Fares\n\nSee [this](/a) <!-- c --> now.\n\n<!-- PageBreak -->\n\n**Zones**\n\n"
FARES += "Pay on board. " * 70
FORMATS = [1, 2, 3, 4]


def stored(name):
    with (HERE / f"stored/{name}.jsonl").open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def assert_whole(chunks, rows):
    """Each stored value is there, and what a later format added is filled in."""
    assert len(chunks) == len(rows) > 1
    for chunk, row in zip(chunks, rows, strict=True):
        assert chunk.to_dict().items() >= row.items()
        assert chunk.to_dict().keys() == stored("chunks-4")[0].keys()
        assert chunk.end_page == row.get("end_page", row["page"])
        assert (
            chunk.text[: chunk.prefix_length].endswith(f"{chunk.section}\n\n")
            or chunk.kind == "heading"
        )


@pytest.mark.parametrize("version", FORMATS)
def test_json_lines(version):
    rows = stored(f"chunks-{version}")
    assert_whole([Chunk.from_dict(row) for row in rows], rows)


@pytest.mark.parametrize("version", FORMATS)
def test_parquet(version):
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet

    chunks = list(read_parquet(HERE / f"stored/chunks-{version}.parquet"))
    assert_whole(chunks, stored(f"chunks-{version}"))


@pytest.mark.parametrize("version", FORMATS)
def test_pickles_and_configs(version):
    chunker, chunks = pickle.loads((HERE / f"stored/objects-{version}.pickle").read_bytes())
    chunker = chunker[0] if version == 1 else chunker
    assert_whole(chunks, stored(f"chunks-{version}"))
    config = json.loads((HERE / f"stored/config-{version}.json").read_text())
    assert chunker == create_chunker(**config)
    source = DOCUMENT if version == 1 else TWO_PAGES
    assert chunker.chunk(source, doc_id=chunks[0].doc_id, metadata=chunks[0].metadata) == chunks
    assert chunks[0].links == ((Link("this", "/a", False),) if version > 2 else ())


@pytest.mark.parametrize("sample", [row for n in (1, 2, 3) for row in stored(f"defaults-{n}")])
def test_old_defaults_keep_their_meaning(sample):
    chunker = create_chunker(**sample["config"])
    assert pickle.loads(sample["pickle"].encode("latin-1")) == chunker
    assert create_chunker(**chunker.to_config()) == chunker
    chunks = chunker.chunk(FARES)
    assert [[chunk.uuid, chunk.page] for chunk in chunks] == sample["chunks"]
    if checkpoint := sample.get("checkpoint"):
        stream = chunker.incremental(resume=checkpoint)
        assert stream.push(FARES[checkpoint["taken"] :]) + stream.finish() == chunks


def test_an_old_config_keeps_its_meaning_under_the_command(cli, tmp_path):
    sample = stored("defaults-1")[1]
    (tmp_path / "old.json").write_text(json.dumps(sample["config"]))
    flags = ["--config", "old.json", "--strategy", "sentence"]
    assert "<!-- c -->" in cli("chunk", "-", *flags, stdin=FARES.encode()).out


def test_a_partial_config_gets_todays_defaults():
    assert create_chunker("hybrid", size=300, overlap=0).markup == "clean"


def test_an_old_checkpoint_is_refused_by_new_defaults():
    with pytest.raises(OptionError, match="made with markup='keep', and not 'clean'"):
        HybridChunker(size=300).incremental(resume=stored("defaults-3")[1]["checkpoint"])


@pytest.mark.parametrize("name", ["text", "bytes"])
def test_checkpoints(name):
    """Each was taken within the second page. That of bytes stops inside a character."""
    saved = json.loads((HERE / f"stored/checkpoint-1-{name}.json").read_text())
    chunker = HybridChunker(size=2, infer_headings=True, page_marker=True)
    whole = LASTING if name == "text" else LASTING.encode("utf-16")
    stream = chunker.incremental(resume=saved)
    chunks = stream.push(whole[saved["taken"] :]) + stream.finish()
    assert saved["format"] == 1 and saved["point"] and saved["out"]
    expected = chunker.chunk(whole, doc_id="fares.md", metadata={"n": 1})
    assert chunks == expected[saved["point"]["index"] + len(saved["out"].split()) :]
    assert (chunks[-1].anchor, chunks[-1].page, chunks[-1].metadata["title"]) == ("zones-2", 2, "F")
