"""Workers make the rows that one process makes, and a document is written whole or not at all."""

import os
import sqlite3
import warnings
from contextlib import closing

import pytest
from test_search import found, write

from streamchunk import HybridChunker, OptionError
from streamchunk.search import Index, _mirror, _rows, _writer

POTS = {f"{n:03}.md": f"# Pot {n}\n\nSlip {n}.\n\n## More\n\n[Glaze](g.md)." for n in range(70)}
LONG = "".join(f"## Part {n}\n\nClay number{n} " + "word " * 40 + "\n\n" for n in range(60))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(_writer, "_MOST_HELD", 5000)  # so that LONG streams
    return write(tmp_path / "d", POTS | {"010.md": LONG, "020.md": LONG, "030.md": ""})


def rows(path):
    tables = "SELECT * FROM chunks", "SELECT * FROM records", "SELECT * FROM outlines"
    others = "SELECT number, doc_id, way, digest FROM documents", "SELECT * FROM words_data"
    with closing(sqlite3.connect(path)) as database:
        return [database.execute(select).fetchall() for select in (*tables, *others)]


def test_workers_give_the_same_rows_counts_and_warnings(tmp_path, folder, monkeypatch):
    monkeypatch.setattr(_writer, "_LONGEST_HELD", float("inf"))

    def update(jobs):
        with warnings.catch_warnings(record=True, action="always") as caught:
            with Index(tmp_path / f"{jobs}.db") as index:
                counts = index.update(folder, jobs=jobs)
        return counts, [str(each.message) for each in caught], rows(tmp_path / f"{jobs}.db")

    assert (first := update(2)) == update(1) and first[0] == (254, 0, 0, 0)
    write(folder, {"000.md": "Other.", "010.md": "New\n\n" + LONG})
    (folder / "005.md").write_bytes(b"caf\xe9 au lait")
    (folder / "020.md").write_bytes(LONG.replace("Clay", "Loam").encode() * 9 + b"\xff.")
    assert (second := update(2)) == update(1)
    assert second[0] == (2, 60, 2, 0) and [each[-6:] for each in second[1]] == [" UTF-8"] * 2
    with Index(tmp_path / "2.db") as index:
        assert not found(index, "loam")
        assert [hit.chunk.id for hit in index.search("number7", include=["020.md"])] == ["020.md:7"]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("name", ["003.md", "010.md"])
def test_a_file_that_changes_before_its_rows_are_written(tmp_path, folder, monkeypatch, jobs, name):
    add, edits = _rows.add, ["Porcelain."]

    def add_and_edit(database, doc_id, is_file):
        if doc_id == name and edits:
            (folder / name).write_text(edits.pop())
        return add(database, doc_id, is_file)

    monkeypatch.setattr(_rows, "add", add_and_edit)
    with Index(tmp_path / "i.db") as index, Index(tmp_path / "clean.db") as clean:
        assert index.update(folder, jobs=jobs) == clean.update(folder)
        assert found(index, "porcelain") == [f"{name}:0"]


@pytest.mark.parametrize("name", ["003.md", "010.md"])
def test_a_refused_document_holds_back_no_other(tmp_path, folder, name):
    with Index(tmp_path / "i.db") as index, Index(tmp_path / "clean.db") as clean:
        with index.document(name) as sink:
            HybridChunker().chunk("Streamed.", doc_id=name, sink=sink)
        with pytest.warns(UserWarning, match="from `ingest` or a stream") as caught:
            counts = index.update(folder, jobs=2)
        assert len(caught) == 1 and counts == clean.update(folder, exclude=[name])
        assert found(index, "streamed") == [f"{name}:0"]


def test_an_interrupted_run_keeps_its_whole_documents(tmp_path, folder):
    def count(text):
        if "Slip 3." in text:
            raise KeyboardInterrupt
        return len(text)

    with Index(tmp_path / "i.db", HybridChunker(size=99, tokenizer=count)) as index:
        with pytest.raises(KeyboardInterrupt):
            index.update(folder)
        assert sorted(found(index, "slip")) == ["000.md:0", "001.md:0", "002.md:0"]


def test_touched_files_are_not_cut_again(tmp_path, folder, monkeypatch):
    with Index(tmp_path / "i.db") as index:
        index.update(folder)
        for path in folder.iterdir():
            os.utime(path, (0, 0))
        monkeypatch.setattr(_mirror, "FileCutter", None)
        assert index.update(jobs=2) == (0, 0, 0, 0)
        monkeypatch.setattr(_writer, "FileState", None)  # nor even read, the next time
        assert index.update() == (0, 0, 0, 0)


def test_wrong_jobs_are_refused(tmp_path, folder):
    with Index(tmp_path / "i.db") as index, pytest.raises(OptionError, match="jobs"):
        index.update(folder, jobs=0)


@pytest.mark.parametrize("command", [["index"], ["search", "slip"]])
def test_the_commands_take_jobs(cli, folder, command):
    result = cli(*command, folder, "--jobs", 2, PYTHONVERBOSE="1")
    assert "254 chunks added" in result.err and "_documents.pool" in result.err
