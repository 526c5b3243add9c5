"""Each adapter against the real library."""

import os
import pickle
import signal
import time

import pytest

from streamchunk import HybridChunker, OptionError, ParentChildChunker, WindowChunker

# The libraries warn about their own dependencies.
pytestmark = pytest.mark.filterwarnings("default")
CHUNKER = HybridChunker(size=80, keywords=2)
REPEATED = "# A\nsame same\n# B\nsame same"


@pytest.fixture(params=["small", "corpus"])
def documents(request):
    if request.param == "small":
        return {"a.md": REPEATED, "empty.md": "", "b.md": "---\nv: [1]\n---\ntext"}
    return dict(list(request.getfixturevalue("corpus").items())[::7])


def expected(documents):
    return [chunk for name, text in documents.items() for chunk in CHUNKER.chunk(text, doc_id=name)]


def test_langchain(documents):
    pytest.importorskip("langchain_text_splitters")
    from langchain_core.documents import Document

    from streamchunk.integrations.langchain import StreamchunkSplitter

    splitter = StreamchunkSplitter(CHUNKER)
    given = [
        Document(text, metadata={"source": n, "kind": ["mine"]}) for n, text in documents.items()
    ]
    split = splitter.split_documents(given)
    assert split == splitter.transform_documents(given)
    assert split == splitter.create_documents(list(documents.values()), [d.metadata for d in given])
    for document, chunk in zip(split, expected(documents), strict=True):
        assert document.page_content == chunk.text
        assert document.metadata.items() >= {
            "source": chunk.doc_id, "start_index": chunk.start, "uuid": chunk.uuid,
            "kind": ["mine"], "chunk_kind": chunk.kind, "section": chunk.section,
        }.items()  # fmt: skip
    assert splitter.split_text(REPEATED) == ["# A\n\nsame same", "# B\n\nsame same"]
    with pytest.raises(OptionError, match="give the tokenizer to the chunker"):
        StreamchunkSplitter.from_tiktoken_encoder()


@pytest.fixture
def llama():
    return pytest.importorskip("llama_index.core.schema")


def test_llama_index(documents, llama):
    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    parser = pickle.loads(pickle.dumps(StreamchunkNodeParser(chunker=CHUNKER)))
    parser = StreamchunkNodeParser.from_dict(parser.to_dict())
    given = [
        llama.Document(text=text, id_=name, metadata={"by": "me"})
        for name, text in documents.items()
    ]
    nodes = parser.get_nodes_from_documents(given)
    for number, (node, chunk) in enumerate(zip(nodes, expected(documents), strict=True)):
        assert node.get_content(llama.MetadataMode.EMBED) == chunk.text
        assert (node.start_char_idx, node.end_char_idx) == (chunk.start, chunk.end)
        assert (node.ref_doc_id, node.metadata["by"], node.metadata["uuid"]) == (
            chunk.doc_id,
            "me",
            chunk.uuid,
        )
        if chunk.index:
            assert node.prev_node.node_id == nodes[number - 1].node_id
            assert nodes[number - 1].next_node.node_id == node.node_id
        else:
            assert node.prev_node is None


def test_llama_index_parents_and_the_ingestion_cache(llama):
    from llama_index.core.ingestion import IngestionCache, IngestionPipeline

    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    cache = IngestionCache()

    def run(chunker):
        parser = StreamchunkNodeParser(chunker=chunker)
        documents = [llama.Document(text=REPEATED, id_="d")]
        return IngestionPipeline(transformations=[parser], cache=cache).run(documents=documents)

    parent, first, second, *_ = run(ParentChildChunker(size=1, prefix=False))
    assert first.parent_node.node_id == second.parent_node.node_id == parent.node_id
    assert [child.node_id for child in parent.child_nodes] == [first.node_id, second.node_id]
    assert (first.start_char_idx, second.start_char_idx) == (4, 9)
    # Ids are random, so the same id shows that the cache answered.
    assert run(ParentChildChunker(size=1, prefix=False))[0].node_id == parent.node_id
    assert run(WindowChunker(prefix=lambda _: "x "))[0].text == "x same same"
    assert run(WindowChunker(prefix=lambda _: "y "))[0].text == "y same same"
    with pytest.raises(ValueError, match="chunk_size"):
        StreamchunkNodeParser(chunk_size=3)


def test_arrow(documents, tmp_path):
    pa = pytest.importorskip("pyarrow")
    import pyarrow.parquet as pq

    from streamchunk.integrations.arrow import SCHEMA, chunk_table, read_parquet

    table = pa.table({"doc_id": [*documents, None], "text": [*documents.values(), None]})
    chunks = chunk_table(CHUNKER, table)
    pq.write_table(chunks, tmp_path / "chunks.parquet")
    assert list(read_parquet(tmp_path / "chunks.parquet")) == expected(documents)
    assert chunks.schema == chunk_table(CHUNKER, table.slice(0, 0)).schema == SCHEMA
    assert SCHEMA.names == list(expected(documents)[0].to_dict())

    batch = pa.record_batch({"key": [7], "content": [b"text"]})
    assert chunk_table(CHUNKER, batch, "content", "key")["id"].to_pylist() == ["7:0"]
    with pytest.raises(OptionError, match=r"text_column='text'.*'content'"):
        chunk_table(CHUNKER, batch)


def test_dask_urls_and_missing_files():
    pytest.importorskip("dask.bag")
    import fsspec

    from streamchunk.integrations.dask import chunk_files

    fsspec.filesystem("memory").pipe("/docs/a[1].md", REPEATED.encode("utf-16"))
    for path in ("memory://docs/*.md", ["memory://docs/a[1].md"]):
        chunks = chunk_files(CHUNKER, path).compute(scheduler="sync")
        assert [chunk.id for chunk in chunks] == [
            "memory:///docs/a[1].md:0",
            "memory:///docs/a[1].md:1",
        ]
    with pytest.raises(FileNotFoundError, match="nothing"):
        chunk_files(CHUNKER, "memory://nothing/*.md")


def test_dask_survives_a_killed_worker(data, tmp_path):
    distributed = pytest.importorskip("distributed")
    from streamchunk.integrations.dask import chunk_files

    paths = sorted((data / "corpus" / "fastapi-en").resolve().glob("*.md"))
    wanted = [
        chunk
        for path in paths
        for chunk in CHUNKER.chunk(
            path.read_bytes(), doc_id=str(path), metadata={"source": str(path)}
        )
    ]
    victim, fuse = wanted[len(wanted) // 2].id, tmp_path / "killed"

    def die_once(chunk):
        if chunk.id == victim and not fuse.exists():
            fuse.touch()
            os.kill(os.getpid(), signal.SIGKILL)  # the worker that this test started
            time.sleep(10)
        return chunk

    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path,
    )
    with cluster, distributed.Client(cluster):
        bag = chunk_files(CHUNKER, f"{paths[0].parent}/*.md")
        assert bag.map(die_once).compute() == wanted
    assert fuse.exists()
