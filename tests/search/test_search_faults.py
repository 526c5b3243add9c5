"""Each fault gets a clear message, and nothing is lost."""

import errno
import ntpath
import os
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PureWindowsPath

import pytest
from test_search import KILN, Words, docs, found, index, write

from streamchunk import HybridChunker, OptionError, StateError
from streamchunk.search import Index
from streamchunk.search._faults import explained
from streamchunk.search._paths import relative_if_possible, uri_of

__all__ = ["docs", "index"]  # fixtures
needs_posix = pytest.mark.skipif(os.name != "posix", reason="signals, users and modes of POSIX")
MANY = {f"{n:03}.md": f"# Pot {n}\n\nSlip {n}.\n\n## More\n\nSlip again." for n in range(100)}
KILLED = """
import os, signal, sys
from streamchunk.search import Index, _rows
def put(database, key, record, put=_rows.put):
    put(database, key, record)
    if _rows.get(database, key).id == "050.md:0":
        os.kill(os.getpid(), signal.SIGKILL)
_rows.put = put
Index(sys.argv[1]).update(sys.argv[2])
"""


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(statement)


@needs_posix
def test_a_killed_run_is_finished_by_the_next(tmp_path):
    folder = write(tmp_path / "d", MANY)
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "i.db", folder])
    assert killed.returncode == -signal.SIGKILL
    with Index(tmp_path / "i.db") as resumed, Index(tmp_path / "clean.db") as clean:
        assert (resumed.update(folder).added, clean.update(folder).added) == (100, 200)
        assert resumed.search("slip 50", 300) == clean.search("slip 50", 300)


def test_a_full_disk(index, docs):
    write(docs, {"kiln.md": " ".join(map(str, range(20_000)))})
    index._database._writer.execute("PRAGMA max_page_count = 20")
    with pytest.raises(OSError, match="free some space") as caught:
        index.update()
    assert caught.value.errno == errno.ENOSPC and found(index, "firing") == ["kiln.md:0"]
    index._database._writer.execute("PRAGMA max_page_count = 9999")
    assert index.update().deleted == 2


def test_a_second_writer_is_told_and_readers_go_on(index, docs, tmp_path, cli):
    write(docs, {"new.md": "Slip."})
    with Index(tmp_path / "index.db") as other, index._database.writing() as writer:
        writer.execute("INSERT INTO words (words) VALUES ('delete-all')")
        other._database.patience = 0.05
        with pytest.raises(StateError, match="busy"):
            other.update()
        assert found(other, "firing") == found(index, "firing") == ["kiln.md:0"]
        result = cli("search", "firing", "--index", "index.db")
        assert "busy" in result.err and "1000 degrees" in result.out


def test_two_writers_at_once(tmp_path):
    folder, added = write(tmp_path / "d", MANY), []

    def update():
        with Index(tmp_path / "i.db") as index:
            added.append(index.update(folder).added)

    threads = [threading.Thread(target=update) for _ in range(2)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(added) == 2 and sum(added) == 200


def test_a_second_writer_cannot_come_between_the_steps_that_make_an_index(tmp_path, monkeypatch):
    connect, path, tries = sqlite3.connect, tmp_path / "i.db", []

    def come_between(statement):
        if "journal_mode" in statement:
            tries.append(statement)
            with suppress(sqlite3.OperationalError):
                other.execute("BEGIN IMMEDIATE")

    def watched(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.set_trace_callback(come_between)
        return connection

    with closing(connect(path, timeout=0, isolation_level=None)) as other:
        monkeypatch.setattr(sqlite3, "connect", watched)
        Index(path).close()
        assert tries and other.execute("PRAGMA user_version").fetchone() == (2,)
        assert other.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_an_embedder_that_fails_half_way(tmp_path):
    words = Words()

    def limited(texts):
        if len(words.texts) > 100:
            raise ConnectionError("too many requests")
        return words(texts)

    with Index(tmp_path / "i.db", embed=limited) as index:
        with pytest.raises(ConnectionError, match="too many requests"):
            index.update(write(tmp_path / "d", MANY))
    with Index(tmp_path / "i.db", embed=Words()) as index:
        assert index.update() == (0, 0, 0, 200 - 128)


def test_a_file_edited_while_it_is_read(tmp_path, docs):
    edits = [KILN.replace("1000", "9999")]

    def count(text):
        if "firing" in text and edits:
            (docs / "kiln.md").write_text(edits.pop())
        return len(text)

    with Index(tmp_path / "i.db", HybridChunker(size=99, tokenizer=count)) as index:
        assert index.update(docs).added == 3
        assert (found(index, "9999"), found(index, "1000")) == (["kiln.md:0"], [])


def test_a_file_edited_within_the_clocks_resolution(index, docs, monkeypatch):
    monkeypatch.setattr("streamchunk.search._cutter.short_hash", lambda _: b"one tick")
    for number in ("1111", "2222"):
        (docs / "kiln.md").write_text(KILN.replace("1000", number))
        index.update()
        assert found(index, number) == ["kiln.md:0"]


def test_an_unreadable_file_keeps_its_rows(index, docs, cli):
    (docs / "kiln.md").write_bytes(b"caf\xe9 au lait")
    with pytest.warns(UserWarning, match="kiln.md was not read"):
        assert index.update(write(docs, {"new.md": "Slip."})) == (1, 0, 0, 0)
    assert "--encoding" in cli("index", "--index", "index.db", status=1).err
    assert found(index, "firing") == ["kiln.md:0"]


def test_a_missing_or_empty_folder_deletes_nothing(index, docs, tmp_path, cli):
    docs.rename(tmp_path / "away")
    with pytest.raises(FileNotFoundError):
        index.update(docs)
    docs.mkdir()
    with pytest.raises(OptionError, match="no files"):
        index.update(docs, rebuild=True)
    result = cli("search", "firing", "--index", "index.db")
    assert "not refreshed" in result.err and not result.out
    (tmp_path / "away").replace(docs)
    assert index.update(docs) == (0, 0, 0, 0) and found(index, "firing") == ["kiln.md:0"]


@pytest.fixture
def read_only():
    """Within its block, nothing in its `folder` can be written."""

    @contextmanager
    def block():
        user = os.geteuid()
        for path in folder.glob("*.db*"):
            path.chmod(0o444)
        folder.chmod(0o555)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            yield
        finally:
            os.seteuid(user)
            folder.chmod(0o755)
            for path in folder.glob("*.db*"):
                path.chmod(0o644)

    with tempfile.TemporaryDirectory() as name:  # which, unlike `tmp_path`, another user reaches
        block.folder = folder = Path(name)
        yield block


@needs_posix
def test_a_read_only_folder(read_only):
    folder = write(read_only.folder, {"kiln.md": KILN})
    with Index(folder / "i.db") as index:
        index.update(folder)
    write(folder, {"new.md": "Slip."})
    with read_only():
        with Index(folder / "i.db") as old:
            assert found(old, "firing") == ["kiln.md:0"]
            with pytest.raises(PermissionError, match="read-only"):
                old.update(folder)
        with pytest.raises(PermissionError, match="read-only"):
            Index(folder / "new.db")


@needs_posix
def test_a_reader_that_cannot_write_sees_the_owners_updates(read_only):
    folder = write(read_only.folder, {"kiln.md": KILN})
    with Index(folder / "i.db", embed=Words()) as owner:
        owner.update(folder)
        assert found(owner, "oven")
    with read_only():
        reader = Index(folder / "i.db", embed=Words())
        assert not found(reader, "mud")
    with reader:
        for name, files in [("a.md", MANY), ("b.md", {"kiln.md": "Gone."})]:
            with Index(folder / "i.db", embed=Words()) as owner:
                owner.update(write(folder, files | {name: f"clay {name}"}))
            with read_only():
                assert f"{name}:0" in found(reader, "mud") and found(reader, "slip")


def test_paths_on_windows():
    share, drive = PureWindowsPath(r"\\nas\share\my #1.db"), PureWindowsPath(r"C:\a?b\i.db")
    assert uri_of(share) == "file:////nas/share/my%20%231.db"
    assert uri_of(drive) == "file:///C:/a%3Fb/i.db"
    assert relative_if_possible(r"D:\docs", r"C:\indexes", ntpath) == r"D:\docs"
    assert relative_if_possible(r"\\nas\share\docs", r"C:\a", ntpath) == r"\\nas\share\docs"
    assert relative_if_possible(r"C:\docs", r"C:\indexes", ntpath) == r"..\docs"


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 26, 0))
    with pytest.raises(OptionError, match=r"SQLite 3\.26\.0, and an index needs 3\.27"):
        Index(tmp_path / "i.db")


@needs_posix
def test_a_mount_with_no_shared_memory_is_named_and_still_read(index, docs, tmp_path, monkeypatch):
    def connect(path, connect=sqlite3.connect, **options):
        """By SQLite's own driver for such file systems."""
        return connect(f"{path}{'&' if '?' in path else '?'}vfs=unix-dotfile", **options)

    index.close()
    monkeypatch.setattr(sqlite3, "connect", connect)
    with Index(tmp_path / "index.db") as mounted:
        assert found(mounted, "firing") == ["kiln.md:0"]
        with pytest.raises(OSError, match=r"no shared memory.*local disk"):
            mounted.update(write(docs, {"new.md": "Slip."}))


@pytest.mark.parametrize(
    "name, cause", [("IOERR_SHMMAP", "no shared memory"), ("IOERR_READ", "the disk failed")]
)
def test_an_io_error_is_not_taken_for_a_full_disk(name, cause):
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorname = f"SQLITE_{name}"
    assert cause in str(explained(error, "i.db"))


def test_what_is_not_our_index_is_never_changed(index, tmp_path):
    index.close()
    ours = (tmp_path / "index.db").read_bytes()
    change(tmp_path / "index.db", "PRAGMA user_version = 3")
    change(tmp_path / "foreign.db", "CREATE TABLE chunks (a)")
    (tmp_path / "text.db").write_text(KILN * 9)
    (tmp_path / "cut.db").write_bytes(ours[:9000])
    (tmp_path / "torn.db").write_bytes(ours[:4096] + b"\xff" * (len(ours) - 4096))
    causes = {"index": "format 3", "foreign": "not a streamchunk", "text": "not a streamchunk"}
    for name, cause in (causes | {"cut": "damaged", "torn": "damaged"}).items():
        before = (path := tmp_path / f"{name}.db").read_bytes()
        with pytest.raises(OptionError, match=cause), Index(path) as opened:
            opened.update(tmp_path / "docs", rebuild=True)
        assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["hf:nobody/nothing", "hf:{docs}/a", "hf:docs/a"])
def test_a_stored_name_loads_only_from_the_cache(index, docs, tmp_path, monkeypatch, name):
    pytest.importorskip("huggingface_hub")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("streamchunk._models.named.load_model", None)
    values = f"""('probe', '[1]'), ('model', '"{name.format(docs=docs)}"')"""
    change(tmp_path / "index.db", f"REPLACE INTO settings VALUES {values}")
    with Index(tmp_path / "index.db") as cloned, pytest.warns(match="not in the local cache"):
        assert found(cloned, "firing") == ["kiln.md:0"]


def count(path, table):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_an_encoding_that_read_nothing_is_not_remembered(tmp_path):
    folder = write(tmp_path / "d", {"a.md": "Café."})
    with Index(tmp_path / "i.db") as index:
        with pytest.warns(UserWarning, match="not read"):
            index.update(folder, encoding="ascii", exclude="draft*")
        assert index.update(write(folder, {"draft.md": "Slip."})) == (1, 0, 0, 0)
        (folder / "a.md").write_bytes(b"Th\xe9.")
        index.update(encoding="cp1252")
        with pytest.warns(UserWarning, match="not read"):
            index.update(encoding="utf-8")
        (folder / "b.md").write_bytes(b"Cr\xe8me.")
        assert index.update() == (1, 0, 0, 0) and found(index, "crème") == ["b.md:0"]


def test_an_empty_embed_drops_the_vectors_but_only_in_a_rebuild(tmp_path, docs, cli):
    with Index(path := tmp_path / "i.db", embed=Words()) as index:
        index.update(docs)
    assert "--embed ''" in cli("index", "--index", path, "--rebuild", status=2).err
    assert "--rebuild" in cli("index", "--index", path, "--embed", "", status=2).err
    assert count(path, "vectors") == 3
    cli("index", "--index", path, "--embed", "", "--rebuild")
    result = cli("search", "firing", "--index", path)
    assert "1000 degrees" in result.out and not result.err and count(path, "vectors") == 0
    with Index(path, embed=Words(1)) as index:
        assert index.update().embedded == 3


def test_a_stream_leaves_no_vectors_of_what_it_replaced(tmp_path):
    with Index(path := tmp_path / "i.db", embed=(words := Words())) as index:
        for text in ("# A\none\n# B\ntwo\n# C\nthree", "# D\nfour\n# A\none"):
            with index.document("doc") as sink:
                index.chunker.chunk(text, sink=sink)
        assert count(path, "vectors") == 2 and words.texts.count("# A\n\none") == 1
        with pytest.raises(ConnectionError), index.document("doc") as sink:
            index.chunker.chunk("# E\nfive", sink=sink)
            raise ConnectionError
        assert count(path, "vectors") == count(path, "chunks") == 2


def test_a_resumed_stream_that_completes_no_chunk_keeps_its_rows(tmp_path):
    with Index(path := tmp_path / "i.db", embed=Words()) as index:
        stream = index.chunker.incremental(resumable=True)
        for piece in ("# A\nCeladon.\n# B\nTen", "mo"):  # a block for each, as for each request
            stream = index.chunker.incremental(resume=stream.checkpoint())
            with index.document("doc", resumed=True) as sink:
                list(map(sink, stream.push(piece)))
        assert found(index, "celadon") == ["doc:0"]
        index.delete("doc")
        assert count(path, "chunks") == count(path, "vectors") == 0
