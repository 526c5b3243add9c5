"""Index format 2: that it holds chunks whole and small, and that format 1 becomes it."""

import asyncio
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from test_search import KILN, Words, found, write
from test_search_faults import change, count, needs_posix, read_only

from streamchunk import Chunk, HybridChunker, create_chunker
from streamchunk.ingest import ingest
from streamchunk.search import Index, _rows
from streamchunk.sync import chunk_folder

__all__ = ["read_only"]  # a fixture
STORED = Path(__file__).parents[1] / "stored"
RICH = (
    "---\ntags: [a, b]\n---\n# Kiln\n\nSee [the chart](chart.md) for 窑温 in v1.4.2.\n\f\n"
    "## Empty\n\n## Table\n\n| Cone | Heat |\n|---|---|\n"
    + "| six | very hot |\n" * 9
    + "\n```py\nx = 1\n```\n"
)
KILLED_MIGRATING = """
import os, signal, sqlite3, sys
from streamchunk.search import Index
def connect(*arguments, connect=sqlite3.connect, **keywords):
    connection = connect(*arguments, **keywords)
    connection.set_trace_callback(
        lambda statement: sys.argv[2] in statement and os.kill(os.getpid(), signal.SIGKILL)
    )
    return connection
sqlite3.connect = connect
Index(sys.argv[1])
"""


def all_chunks(index):
    with index._database.reading() as reader:
        keys = [key for (key,) in reader.execute("SELECT key FROM chunks ORDER BY key")]
        return [index._chunk(reader, key) for key in keys]


def indexed_terms(path):
    """Each with the place of every chunk or document that the full-text tables give for it."""
    with closing(sqlite3.connect(path)) as database:
        for table in ("words", "names"):
            database.execute(
                f"CREATE VIRTUAL TABLE temp.of_{table} USING fts5vocab(main, {table}, instance)"
            )
        select = (
            "SELECT term, doc_id, key & 0xFFFFFFFF, col, offset FROM of_words "
            "LEFT JOIN chunks ON id = doc LEFT JOIN documents ON number = key >> 32 UNION ALL "
            "SELECT term, doc_id, -1, col, offset FROM of_names LEFT JOIN documents ON number = doc"
        )
        return sorted(database.execute(select), key=repr)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 12},
        {"size": 12, "links": True, "keywords": 2, "page_marker": True},
        {"size": 12, "prefix": "{metadata.tags}: {section}\n", "markup": "keep"},
        {"strategy": "parent_child", "size": 8},
        {"strategy": "window", "size": 8, "overlap": 2, "markup": "strip"},
        {"strategy": "fixed", "size": 40},
    ],
)
def test_chunks_come_back_whole(tmp_path, options):
    chunker, folder = create_chunker(**options), write(tmp_path / "d", {"a.md": RICH})
    with Index(tmp_path / "i.db", chunker) as index:
        index.update(folder)
        assert all_chunks(index) == list(chunk_folder(chunker, folder))


def test_a_streams_chunks_come_back_whole_each_with_its_own_metadata(tmp_path):
    first, second = HybridChunker().chunk("# A\nLone \ud800.\n# B\nTwo.", metadata={"a": [1]})
    chunks = [first, Chunk.from_dict(second.to_dict() | {"metadata": {"b": 2}, "body": "Other."})]
    with Index(tmp_path / "i.db") as index, index.document("doc") as sink:
        list(map(sink, chunks))
        assert all_chunks(index) == chunks and found(index, "lone two", where={"b": 2}) == ["doc:1"]


@pytest.mark.parametrize("folder", ["rust-book", "fastapi-zh"])
def test_an_index_is_at_most_two_and_a_half_times_its_documents(data, tmp_path, folder):
    with Index(tmp_path / "i.db") as index:
        index.update(data / "corpus" / folder)
    size = sum(path.stat().st_size for path in (data / "corpus" / folder).rglob("*.md"))
    assert (tmp_path / "i.db").stat().st_size <= 2.5 * size


def test_front_matter_is_stored_once(tmp_path):
    rng = random.Random(0)
    front = "".join(f"key{n}: x{rng.randbytes(45).hex()}\n" for n in range(200))
    text = f"---\n{front}---\n" + "".join(
        f"# Pot {n}\n\n{'Slip and fire. ' * 9}\n" for n in range(300)
    )
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"a.md": text}))
        assert len(index.search("slip")[0].chunk.metadata) == 201
    assert (tmp_path / "i.db").stat().st_size <= 3 * len(text)  # of which 50 kB are empty tables


def test_after_any_edits_the_terms_are_those_of_a_new_index(tmp_path):
    rng, lines = random.Random(0), [*RICH.splitlines(), "maxRetry C++ Łódź", "# Glaze", ""]
    tops = ["", "---\naliases: [Oven]\n---\n", "---\ntags: hot\n---\n"]
    folder = write(tmp_path / "d", {"kept.md": KILN})
    with Index(tmp_path / "old.db", HybridChunker(size=9)) as index:
        for _ in range(25):
            path = folder / rng.choice(["a.md", "sub/b c.md", "窑.md"])
            write(
                folder,
                {path.relative_to(folder): rng.choice(tops) + "\n".join(rng.choices(lines, k=12))},
            )
            if rng.random() < 0.3:
                path.unlink()
            index.update(folder)
    with Index(tmp_path / "new.db", HybridChunker(size=9)) as index:
        index.update(folder)
    assert indexed_terms(tmp_path / "old.db") == indexed_terms(tmp_path / "new.db")
    assert count(tmp_path / "old.db", "origins") == count(tmp_path / "new.db", "origins")


def test_terms_of_another_edition_are_made_again_before_any_is_deleted(tmp_path, monkeypatch):
    folder = write(tmp_path / "d", {"a.md": "Slip.", "b.md": "Secret."})
    with monkeypatch.context() as patch, Index(tmp_path / "i.db") as index:
        patch.setattr("streamchunk.search._records.indexed", lambda text: text[::-1])
        index.update(folder)
    change(tmp_path / "i.db", """UPDATE settings SET value = '"0"' WHERE name = 'edition'""")
    (folder / "b.md").unlink()
    with Index(tmp_path / "i.db") as index:
        index.update()
    assert {term for term, *_ in indexed_terms(tmp_path / "i.db")} == {"a", "slip"}


def rows_of_format_1():
    with closing(
        sqlite3.connect(f"{(STORED / 'index-1.db').as_uri()}?immutable=1", uri=True)
    ) as old:
        rows = old.execute("SELECT row FROM chunks ORDER BY id").fetchall()
        vectors = sorted(vector for (vector,) in old.execute("SELECT vector FROM vectors"))
    return [Chunk.from_dict(json.loads(row)) for (row,) in rows], vectors


def assert_holds_all_of_format_1(path):
    chunks, vectors = rows_of_format_1()
    with Index(path, embed=Words()) as index, index._database.reading() as reader:
        keys = [key for (key,) in reader.execute("SELECT key FROM chunks ORDER BY key")]
        assert [_rows.get(reader, key) for key in keys] == chunks
        assert sorted(each for (each,) in reader.execute("SELECT vector FROM vectors")) == vectors
        assert found(index, "retry")[0] == "answer:0"


def test_format_1_is_migrated_whole(tmp_path):
    path = shutil.copy(STORED / "index-1.db", tmp_path)
    assert_holds_all_of_format_1(path)
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
        assert database.execute("PRAGMA freelist_count").fetchone() == (0,)
    with Index(path) as index:
        write(tmp_path / "docs", {"kiln.md": KILN})
        assert not index.is_stale("kiln.md")


@needs_posix
@pytest.mark.parametrize("step", ["INSERT INTO records", "DROP TABLE old_vectors", "VACUUM"])
def test_a_migration_survives_a_kill(tmp_path, step):
    path = shutil.copy(STORED / "index-1.db", tmp_path)
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATING, path, step])
    assert killed.returncode == -signal.SIGKILL
    assert_holds_all_of_format_1(path)


def test_a_migration_that_met_a_writer_is_made_up_for(tmp_path, monkeypatch):
    monkeypatch.setattr("streamchunk.search._database.PATIENCE", 0.05)
    path = shutil.copy(STORED / "index-1.db", tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as older:
        older.execute("BEGIN IMMEDIATE")
        with Index(path, embed=Words()) as index:
            assert found(index, "retry")[0] == "answer:0"
            older.execute("ROLLBACK")
            index.delete("answer")
            assert not found(index, '"retry"')
        with pytest.raises(sqlite3.OperationalError, match="no such table"):
            older.execute("SELECT rowid FROM terms('kiln')")  # as release 0.3 would go on


def test_odd_ids_of_streams(tmp_path):
    documents = [("u\udc80", "Slip."), ("nul\0", "Slip too.")]
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"a.md": "Glaze."}))
        assert [asyncio.run(ingest(documents, index)).saved for _ in range(2)] == [2, 0]
        assert {hit.chunk.doc_id for hit in index.search("slip")} == dict(documents).keys()


def test_the_vector_of_deleted_text_goes_after_an_interrupted_update(tmp_path, monkeypatch):
    folder = write(tmp_path / "d", {"a.md": "Slip.", "b.md": "Secret."})
    with Index(tmp_path / "i.db", embed=Words()) as index:
        index.update(folder)
        (folder / "b.md").unlink()
        with monkeypatch.context() as patch, pytest.raises(TypeError):
            patch.setattr(Index, "_fill", None)
            index.update()
        assert index.update() == (0, 0, 0, 0) and count(tmp_path / "i.db", "vectors") == 1


@needs_posix
def test_format_1_opens_where_it_cannot_be_written(read_only):
    path = shutil.copy(STORED / "index-1.db", read_only.folder)
    assert_holds_all_of_format_1(shutil.copy(path, f"{path}.copy"))  # imports what it needs
    with read_only():
        assert_holds_all_of_format_1(path)
    assert Path(path).read_bytes() == (STORED / "index-1.db").read_bytes()


def test_stored_format_2(tmp_path):
    path = shutil.copy(STORED / "index-2.db", tmp_path)
    with Index(path, embed=Words()) as index:
        assert index.chunker == HybridChunker(size=40)
        assert found(index, "oven firings") == ["kiln.md:0", "kiln.md:1"]
        (hit,) = index.search('"max_retry_count" 窑温 1.4.2', where={"groups": "eng"})
        assert (hit.chunk.id, hit.chunk.body) == ("answer:0", "窑温 in v1.4.2, by max_retry_count.")
        with index._database.reading() as reader:
            number = _rows.find(reader, "kiln.md").number
            assert [each.anchor for each in _rows.outline(reader, number)] == [
                "kiln",
                "bisque",
                "glaze",
            ]
        docs = write(tmp_path / "docs", {"kiln.md": KILN, "draft.md": "Left out."})
        assert index.update(docs) == (0, 0, 0, 0)
        os.remove(docs / "kiln.md")
        index.update(docs)
        index.delete("answer")
    assert indexed_terms(path) == []
