"""One contract for every store, each for real."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing

import pytest
from rigs import document, embed, fresh, vector_of

from streamchunk import DelimiterChunker, OptionError, ParentChildChunker
from streamchunk.ingest import ingest
from streamchunk.ingest._index_store import IndexStore
from streamchunk.search import Index

pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture(scope="session")
def postgres():
    psycopg = pytest.importorskip("psycopg")
    if not (programs := os.environ.get("STREAMCHUNK_POSTGRES")):
        pytest.skip("STREAMCHUNK_POSTGRES is not set")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as free:
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses root
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [f"{programs}/{program}", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        try:
            yield lambda: psycopg.connect(
                host="127.0.0.1", port=port, user="test", dbname="postgres"
            )
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


class Rig:
    """`of_team` gives the doc_ids that the store's own filter finds, and is None for an index."""

    def __init__(self, store, of_team=None):
        self.store, self.of_team = store, of_team

    def ingest(self, documents, embed=embed, chunker=None, **options):
        if self.of_team:
            return asyncio.run(
                ingest(documents, self.store, embed=embed, chunker=chunker, **options)
            )
        with Index(self.store, chunker, embed) as index:
            return asyncio.run(ingest(documents, index, **options))

    def rows(self):
        if self.of_team:
            return [row for doc_id in self.store.doc_ids() for row in self.store.load(doc_id)]
        with Index(self.store, embed=embed) as index:
            store = IndexStore(index, None, None)
            return [row for doc_id in store.doc_ids() for row in store.load(doc_id)]

    def chunks(self):
        return {chunk.uuid: chunk for chunk, _ in self.rows()}


@pytest.fixture(params=["index", "chroma", "qdrant", "postgres"])
def rig(request, tmp_path):
    if request.param == "index":
        yield Rig(tmp_path / "index.db")
    elif request.param == "chroma":
        chromadb = pytest.importorskip("chromadb")
        from streamchunk.ingest.chroma import ChromaStore

        client = chromadb.PersistentClient(tmp_path, chromadb.Settings(anonymized_telemetry=False))
        store = ChromaStore(client, "docs")
        yield Rig(
            store,
            lambda team: {
                m["doc_id"] for m in store.collection.get(where={"team": team})["metadatas"]
            },
        )
    elif request.param == "qdrant":
        qdrant = pytest.importorskip("qdrant_client")
        from streamchunk.ingest.qdrant import QdrantStore, _is

        def of_team(team):
            points, _ = client.scroll(
                "docs", qdrant.models.Filter(must=[_is("metadata.team", team)])
            )
            return {point.payload["doc_id"] for point in points}

        with closing(qdrant.QdrantClient(":memory:")) as client:
            yield Rig(QdrantStore(client, "docs", 16), of_team)
    else:
        connect = request.getfixturevalue("postgres")
        from streamchunk.ingest.postgres import PostgresStore

        def of_team(team):
            select = 'SELECT doc_id FROM "my chunks" WHERE metadata @> %s'
            with connect() as other:  # which sees only what is committed
                return {doc_id for (doc_id,) in other.execute(select, [json.dumps({"team": team})])}

        with connect() as connection:
            yield Rig(PostgresStore(connection, "my chunks", 16), of_team)
            connection.execute('DROP TABLE "my chunks"')


def test_edits_and_pruning_leave_what_a_fresh_run_gives(rig):
    first = [("it's %s", document("kiln", "clay", "clay", "slip")), ("b", document("glaze"))]
    assert rig.ingest(first).saved == 4 and rig.chunks() == fresh(first)
    assert rig.ingest(first).saved == 0
    second = [("it's %s", document("cone", "slip", "kiln"))]
    report = rig.ingest(second, prune=True)
    assert (report.embedded, report.saved, report.removed) == (1, 3, 2)
    assert rig.chunks() == fresh(second)
    for chunk, vector in rig.rows():
        wanted = vector_of(chunk.text)  # a store may scale it
        assert [x * wanted[0] / vector[0] for x in vector] == pytest.approx(wanted, rel=1e-4)


def test_a_failed_source_leaves_the_old_rows(rig):
    def breaking():
        yield document("cone", "clay", "kiln", "slip")
        raise ConnectionError

    rig.ingest(old := [("a", document("kiln", "clay"))])
    assert rig.ingest([("a", breaking())], batch=1, on_done=print).failed.keys() == {"a"}
    assert rig.chunks() == fresh(old)


def test_a_parent_has_no_vector(rig):
    chunker, documents = (
        ParentChildChunker(size=5, parent_size=20),
        [("a", "Wedge the clay well. " * 3)],
    )
    rig.ingest(documents, chunker=chunker, batch=1)
    assert rig.chunks() == fresh(documents, chunker)
    assert {(c.kind, vector is None) for c, vector in rig.rows()} == {
        ("parent", True),
        ("text", False),
    }
    assert rig.ingest(documents, chunker=chunker).saved == 0


def test_metadata_comes_back_whole_and_filters(rig):
    odd = {"$schema": "x", "chunk": 1, "big": 2**70, "nul": "\0\ud800", "deep": {"a": [1, None]}}
    rig.ingest([("a", "Kiln.", odd | {"team": "red"}), ("b", "Clay.", {"team": "blue"})])
    assert {c.doc_id: c.to_dict()["metadata"] for c, _ in rig.rows()}["a"] == odd | {"team": "red"}
    assert not rig.of_team or rig.of_team("red") == {"a"}
    assert rig.ingest([("a", "Kiln.")]).embedded == 0
    assert not rig.of_team or rig.of_team("red") == set()


def test_another_model_is_refused_before_a_new_document(rig):
    rig.ingest([("a", "Kiln.")])
    with pytest.raises(OptionError, match="another model"):
        rig.ingest([("b", "Clay.")], embed=lambda texts: [vector_of(text, "b") for text in texts])
    assert len(rig.rows()) == 1


@pytest.mark.slow
def test_more_rows_than_a_page(rig):
    text, chunker = "\n\n".join(map(str, range(2100))), DelimiterChunker()
    assert rig.ingest([("a", text)], chunker=chunker, batch=700).saved == len(rig.rows()) == 2100
    assert rig.ingest([("a", "0")], chunker=chunker).removed == 2099


def test_an_index_finds_replaced_text_with_its_neighbours(tmp_path):
    with Index(tmp_path / "a.db", embed=embed) as index:
        asyncio.run(ingest([("a", document("kiln", "secretive"))], index))
        asyncio.run(ingest([("a", document("cone", "glaze", "kiln"))], index))
        assert [index._look_up(f"a:{n}").section for n in range(3)] == ["cone", "glaze", "kiln"]
        assert index.search("kiln")[0].chunk.index == 2
        with pytest.raises(OptionError, match="its own embedder"):
            asyncio.run(ingest([], index, embed=len))
    assert b"secretive" not in (tmp_path / "a.db").read_bytes()
