"""What is excluded, ignored or gone is never a hit, and leaves the index's bytes."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from test_search import KILN, docs, found, index, write
from test_search_commands import COMMAND
from test_search_faults import KILLED, MANY, needs_posix

from streamchunk.search import Index

__all__ = ["docs", "index"]  # fixtures
SECRET = "zq7731xk"


def stored_bytes(folder):
    """Read by another process, since closing a file would drop this one's locks on it."""
    cat = "import sys; sys.stdout.buffer.writelines(open(p, 'rb').read() for p in sys.argv[1:])"
    command = [sys.executable, "-c", cat, *folder.glob("index*.db*")]
    return subprocess.run(command, capture_output=True).stdout


def test_search_only_asks(cli, tmp_path):
    write(tmp_path / "my docs", {"a.md": "Slip.", "private/b.md": "Slip."})
    for flags in ("--no-gitignore --markup keep", "--encoding cp1252", "--meta size=3 --pages"):
        refusal = cli("search", "slip", "my docs", *flags.split(), status=2).err
        assert f"streamchunk index 'my docs' {flags}\n" in refusal
    assert not (tmp_path / "my docs/.streamchunk").exists()
    for flags in (["--exclude", "private"], ["--exclude", "private/*"], ["--include", "a.md"]):
        assert cli("search", "slip", "my docs", *flags).out == "my docs/a.md:1  a\n  Slip.\n"
        assert "private/b.md" in cli("search", "slip", "my docs").out


def test_no_such_file_is_a_hit_while_another_process_writes(index, docs, cli):
    names = ["kept.md", "gone.md", "ignored.md", "private/a.md", "changed.md"]
    index.update(write(docs, dict.fromkeys(names, "Slip.")))
    write(docs, {".gitignore": "ignored.md", "changed.md": "Glaze."})
    (docs / "gone.md").unlink()
    with index._database.writing():
        result = cli("search", "slip", "--index", "index.db", "--exclude", "private/*", "--json")
    hits = [json.loads(line) for line in result.out.splitlines()]
    staleness = {hit["chunk"]["doc_id"]: hit.get("stale") for hit in hits}
    assert "busy" in result.err and staleness == {"kept.md": None, "changed.md": True}


def test_a_folder_that_is_shut_keeps_its_rows_unless_they_are_excluded(index, docs, monkeypatch):
    def scandir(path, scandir=os.scandir):
        if path == str(docs / "a"):
            raise PermissionError(path)
        return scandir(path)

    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="was not read"):
        patch.setattr(os, "scandir", scandir)
        assert (index.update().deleted, index.update(exclude=["a/*"]).deleted) == (0, 1)


def test_a_folders_last_file(cli, tmp_path):
    write(tmp_path, {"a.md": SECRET})
    assert SECRET in cli("search", SECRET).out
    (tmp_path / "a.md").unlink()
    assert not cli("search", SECRET).out
    assert SECRET.encode() not in stored_bytes(tmp_path / ".streamchunk")


@needs_posix
def test_a_deleted_file_is_no_hit_before_the_next_update(index, docs):
    index.update(write(docs, {os.fsdecode(b"caf\xe9.md"): "Firing."}))
    (docs / "kiln.md").unlink()
    assert found(index, "firing") == ["caf\\xe9.md:0"] and not index.is_stale("caf\\xe9.md")


def test_a_stream_with_no_chunks_empties_its_document(index):
    for text, expected in [("Celadon.", ["answer:0"]), ("", [])]:
        with index.document("answer") as sink:
            index.chunker.chunk(text, doc_id="answer", sink=sink)
        assert found(index, "celadon") == expected


@needs_posix
def test_an_index_is_its_owners_alone(index, tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored/index-1.db", tmp_path)
    (tmp_path / "index-1.db").chmod(0o644)
    with Index(tmp_path / "index-1.db"):
        modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("index*")]
    assert modes == [0o600] * 6  # with the side files


@pytest.mark.parametrize("way", ["edit", "delete", "exclude", "rebuild", "stream", "restream"])
def test_deleted_text_leaves_the_bytes(index, docs, tmp_path, way):
    text = f"The password is {SECRET}."
    if way in ("stream", "restream"):
        with index.document("answer") as sink:
            index.chunker.chunk(text, doc_id="answer", sink=sink)
    else:
        write(docs, {"050a.md": text})
    index.update(write(docs, MANY))
    assert SECRET.encode() in stored_bytes(tmp_path)
    if way == "stream":
        index.delete("answer")
    elif way == "restream":
        with index.document("answer") as sink:
            index.chunker.chunk("Slip.", doc_id="answer", sink=sink)
    elif way == "exclude":
        index.update(exclude=["050a.md"])
    elif way == "delete":
        (docs / "050a.md").unlink()
        index.update()
    else:
        index.update(write(docs, {"050a.md": "Slip."}), rebuild=way == "rebuild")
    assert SECRET.encode() not in stored_bytes(tmp_path) and found(index, "firing")


@needs_posix
@pytest.mark.parametrize("was_killed", [False, True])
def test_a_full_disk_is_searched(tmp_path, was_killed):
    import resource

    folder = write(tmp_path / "d", MANY)
    if was_killed:  # its rows are still in the log
        subprocess.run([sys.executable, "-c", KILLED, tmp_path / "i.db", folder])
        (tmp_path / "i.db-shm").unlink()
    else:
        with Index(tmp_path / "i.db") as made:
            made.update(folder)
    write(folder, {"new.md": KILN})
    result = subprocess.run(
        [*COMMAND, "search", "slip 7", "--index", tmp_path / "i.db"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert "Slip 7." in result.stdout and "free some space" in result.stderr, result.stderr
