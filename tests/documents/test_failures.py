"""One document's failure is named, stops no other, and never passes for a deletion."""

import json

import pytest
from test_search import found, write

from streamchunk import DecodeError, HybridChunker
from streamchunk.search import Index
from streamchunk.sync import chunk_bundle, chunk_folder

FILES = {"a.md": "Slip one.", "b.md": "# Boom\n\nSlip two.", "c.md": "Slip three."}
BUNDLE = "".join(f"===\nFILE: {name}\n===\n{text}\n" for name, text in FILES.items())
# Python runs this at its start, also in a worker.
FAULT = """
from streamchunk._chunk import Chunk
def make(fields, make=Chunk._of):
    if "Boom" in fields["text"]:
        raise IndexError("planted")
    return make(fields)
Chunk._of = staticmethod(make)
"""


def prefix(titles):
    if "Boom" in titles:
        raise IndexError("planted")
    return ""


@pytest.fixture
def faulty(cli, tmp_path):
    write(tmp_path / "docs", FILES)
    write(tmp_path, {"fault/sitecustomize.py": FAULT, "bundle.txt": BUNDLE})

    def run(*arguments, status=1):
        result = cli(*arguments, status=status, PYTHONPATH=str(tmp_path / "fault"))
        assert "b.md" in result.err and result.err.count("unexpected IndexError: planted") == 1
        return result.out

    return run


@pytest.mark.parametrize("given", [["docs"], ["docs", "--jobs", 2], ["bundle.txt", "--bundle"]])
def test_chunk_and_stats_go_on(faulty, given):
    *chunks, last = map(json.loads, faulty("chunk", *given).splitlines())
    assert [chunk["doc_id"] for chunk in chunks] == ["a.md", "c.md"] and "b.md" in last["error"]
    figures = json.loads(faulty("stats", *given, "--json"))
    assert (figures["chunks"], figures["failed"]) == (2, 1)


def test_eval_goes_on(faulty, tmp_path):
    pytest.importorskip("bm25s")
    write(tmp_path, {"q.jsonl": json.dumps({"question": "three", "evidence": "Slip three."})})
    assert json.loads(faulty("eval", "docs", "q.jsonl", "--json"))["results"][0]["recall"] == 1


def test_index_and_search_go_on(faulty):
    assert "Slip three." in faulty("search", "slip", "docs", status=0)
    faulty("index", "docs")


def test_an_update_warns_and_goes_on(tmp_path):
    with Index(tmp_path / "i.db", HybridChunker(prefix=prefix)) as index:
        with pytest.warns(UserWarning, match="b.md was not read.*IndexError"):
            index.update(write(tmp_path / "docs", FILES))
        assert sorted(found(index, "slip")) == ["a.md:0", "c.md:0"]


def test_a_folder_and_a_bundle_raise_once_the_others_are_done(tmp_path):
    chunker = HybridChunker(prefix=prefix)
    write(tmp_path, FILES | {"bb.md": "# Boom\n\nAgain."})
    for chunks, named in [
        (chunk_folder(chunker, tmp_path), r"(?s)in \S*/b\.md.*bb\.md failed too"),
        (chunk_bundle(chunker, BUNDLE), r"in b\.md"),
    ]:
        assert [next(chunks).doc_id, next(chunks).doc_id] == ["a.md", "c.md"]
        with pytest.raises(IndexError, match=named):
            next(chunks)


def test_the_cure_for_one_odd_file_is_utf_8(cli, tmp_path):
    (write(tmp_path, FILES) / "odd.md").write_bytes(b"caf\xe9 au lait")
    advice = cli("search", "slip").err
    assert "save it as UTF-8" in advice and "encoding" not in advice
    with pytest.raises(DecodeError, match=r"odd\.md: .*; save it as UTF-8$"):
        list(chunk_folder(HybridChunker(), tmp_path))


@pytest.mark.parametrize("output", ["new.jsonl", "new.parquet", None])
@pytest.mark.parametrize("content", [b"a\0b", b"# A\n\nRead.\n\n# B\n\nOn.\n\n# C\n\ncaf\xe9 noir"])
def test_diff_takes_no_unreadable_file_for_deleted(cli, tmp_path, output, content):
    if output == "new.parquet":
        pytest.importorskip("pyarrow")
    docs = write(tmp_path / "docs", FILES)
    cli("chunk", "docs", "-o", "old.jsonl")
    (docs / "b.md").write_bytes(content)
    if output:
        cli("chunk", "docs", "-o", output, status=1)
    else:
        (tmp_path / "printed").write_bytes(cli("chunk", "docs", status=1).stdout)
    result = cli("diff", "old.jsonl", output or "printed", status=1)
    assert "delete" not in result.out and "docs/b.md" in result.err
    # A store may well have been filled from such a run.
    assert '"add"' in cli("diff", output or "printed", "old.jsonl").out


def test_nor_a_missing_folder(cli, tmp_path):
    cli("chunk", write(tmp_path / "docs", FILES), "-o", "old.jsonl")
    printed = cli("chunk", "typo", status=1).stdout
    assert not cli("diff", "old.jsonl", "-", stdin=printed, status=1).out
