"""Whatever reads files reads these formats too, and an install without the extra says so."""

import json
import subprocess
import sys

import office_files as files
import pytest

from streamchunk import HybridChunker
from streamchunk._documents import folders
from streamchunk.convert import _formats, _process
from streamchunk.search import Index
from streamchunk.sync import chunk_folder


@pytest.fixture
def drive(tmp_path):
    (folder := tmp_path / "drive").mkdir()
    pages = [[("Port rules", 24), "They bind every ship."], [("Fees", 16), "Late payers owe more."]]
    files.pdf(folder / "rules.pdf", pages)
    files.word(folder / "dues.docx")
    (folder / "notes.md").write_text("Paint the hull.")
    (folder / "~$dues.docx").write_text("a lock")
    (folder / "fares.csv").write_text("Port,Fare\nAlder,2\n")
    return folder


def test_one_command_from_a_drive_to_a_cited_page(cli, drive):
    assert cli("search", "late payers", "drive").out.startswith(
        "drive/rules.pdf, p. 2  Port rules > Fees\n"
    )
    assert cli("search", "arrival", "drive").out.startswith("drive/dues.docx  Dues\n")


@pytest.mark.parametrize("jobs", [1, 2])
def test_chunk_gives_what_the_library_does(cli, drive, jobs):
    result = cli("chunk", drive, "--jobs", jobs)
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert rows == [chunk.to_dict() for chunk in chunk_folder(HybridChunker(), drive)]
    assert {row["doc_id"] for row in rows} == {"dues.docx", "notes.md", "rules.pdf"}
    assert "warning" not in result.err and "1 .csv" in result.err


def test_a_bad_file_and_a_scanned_page_are_named(cli, drive):
    (drive / "bad.docx").write_text("Tie up.")
    files.pdf(drive / "scan.pdf", [["Tie up."], None])
    for command in ("chunk", "stats", "index"):
        error = cli(command, "drive", status=1).err
        assert "drive/bad.docx" in error and "not a .docx file" in error
        assert "drive/scan.pdf: scanned pages have no text, and need OCR: 2" in error


def test_view_and_eval_read_the_converted_text(cli, drive):
    assert "Late payers owe more." in cli("view", "drive/rules.pdf").out
    question = {
        "question": "late payers",
        "evidence": [{"doc": "rules.pdf", "quote": "Late payers owe more."}],
    }
    (drive.parent / "q.jsonl").write_text(json.dumps(question))
    pytest.importorskip("bm25s")
    result = cli("eval", "drive", "q.jsonl", "--strategy", "hybrid", "--size", 50, "--json")
    assert json.loads(result.out)["results"][0]["recall"] == 1


def test_dask_reads_them(drive):
    pytest.importorskip("dask.bag")
    from streamchunk.integrations.dask import chunk_files

    chunks = chunk_files(HybridChunker(), drive / "*.pdf").compute(scheduler="synchronous")
    assert [(chunk.headings[-1], chunk.page) for chunk in chunks] == [
        ("Port rules", 1),
        ("Fees", 2),
    ]


def test_an_index_converts_only_what_changed(drive, tmp_path, monkeypatch):
    asked, ask = [], _process._Worker.ask
    with Index(tmp_path / "index.db") as index:
        index.update(drive)
        monkeypatch.setattr(
            _process._Worker, "ask", lambda *given: asked.append(given[1]) or ask(*given)
        )
        files.word(drive / "dues.docx", "Yachts moor free.")
        index.update()
        assert asked == [str(drive / "dues.docx")]
        assert index.search("yachts") and not index.search("arrival")


def test_without_the_extra(drive, tmp_path, monkeypatch):
    with Index(tmp_path / "index.db") as index:
        index.update(drive)
        for module in (_formats, _process, folders):
            monkeypatch.setattr(module, "is_installed", lambda: False)
        assert index.update().deleted == 0
        assert index.search("late payers")[0].chunk.doc_id == "rules.pdf"
    assert {chunk.doc_id for chunk in chunk_folder(HybridChunker(), drive)} == {"notes.md"}

    def chunk(path):
        hide = "import sys; sys.modules['liteparse'] = None; import streamchunk.cli as c; c.main()"
        result = subprocess.run([sys.executable, "-c", hide, "chunk", path], capture_output=True)
        return result.returncode, result.stderr.decode()

    status, error = chunk(drive)
    assert status == 0 and "2 that need a converter" in error
    assert "pip install '.[convert]'" in error
    status, error = chunk(drive / "rules.pdf")
    assert status == 1 and "pip install '.[convert]'" in error
