"""Each adapter against the real library."""

import copy
import io
import json
import os
import pickle
import signal
import time
import zipfile
from pathlib import Path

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


def test_langchain_documents_of_one_source_get_distinct_ids():
    pytest.importorskip("langchain_text_splitters")
    from streamchunk.integrations.langchain import StreamchunkSplitter

    def ids(*metadatas):
        split = StreamchunkSplitter(CHUNKER).create_documents(["Same."] * len(metadatas), metadatas)
        assert len({part.metadata["uuid"] for part in split}) == len(split)
        return [part.metadata["chunk_id"] for part in split]

    first, second = ({"source": "a.pdf", "page": page} for page in (0, 1))
    assert ids(first, second) == ids(first) + ids(second) == ["a.pdf#page=0:0", "a.pdf#page=1:0"]
    assert ids({"source": "a#2"}, {"source": "a"}, {"source": "a"}) == ["a#2:0", "a:0", "a#3:0"]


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
        bag = chunk_files(CHUNKER, f"{paths[0].parent}/*.md", title_from=False)
        assert bag.map(die_once).compute() == wanted
    assert fuse.exists()


def test_dask_chains_only_the_ids_that_would_clash(tmp_path, monkeypatch):
    pytest.importorskip("dask.bag")
    from streamchunk.integrations.dask import chunk_files

    monkeypatch.chdir(tmp_path)
    for name in "ab":
        with zipfile.ZipFile(f"{name}.zip", "w") as archive:
            archive.writestr("README.md", f"about {name}")
            archive.writestr(f"{name}.md", name)

    def found(*paths):
        chunks = chunk_files(CHUNKER, paths).compute(scheduler="sync")
        return [(chunk.doc_id, chunk.body) for chunk in chunks]

    assert found("zip://*.md::a.zip", "zip://*.md::b.zip") == [
        ("zip://README.md::a.zip", "about a"),
        ("zip://a.md", "a"),
        ("zip://README.md::b.zip", "about b"),
        ("zip://b.md", "b"),
    ]
    again = ["zip://R*::./a.zip", f"simplecache::zip://a.md::file://{tmp_path}/a.zip"]
    assert found("zip://*.md::a.zip", *again) == [
        ("zip://README.md", "about a"),
        ("zip://a.md", "a"),
    ]


def test_dask_tells_hosts_apart_and_keeps_passwords_out_of_ids():
    pytest.importorskip("dask.bag")
    from streamchunk.integrations.dask import _locate

    place = _locate("ftp://me:secret@one/docs/*.md", "/docs/*.md")
    assert place.url("ftp:///docs/a.md") == "ftp://me@one/docs/a.md"
    assert place.identity != _locate("ftp://me:secret@two/docs/*.md", "/docs/*.md").identity


@pytest.mark.parametrize(
    "options", [{"chunker": HybridChunker(prefix=lambda _: "x ")}, {"id_func": lambda n, _: str(n)}]
)
def test_llama_index_never_pickles_an_option_away(llama, options):
    cloudpickle = pytest.importorskip("cloudpickle")
    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    parser = StreamchunkNodeParser(**options)
    with pytest.raises(pickle.PicklingError, match="lambda"):
        pickle.dumps(parser)
    for each in (parser, copy.deepcopy(parser), cloudpickle.loads(cloudpickle.dumps(parser))):
        if "chunker" in options:
            assert each.chunker.chunk(REPEATED)[0].text == "x same same"
        else:
            assert each.id_func(3, None) == "3"


@pytest.mark.parametrize("given", [{}, {"body": "mine"}])
def test_llama_index_links_carry_no_bodies(llama, given):
    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    parser = StreamchunkNodeParser(chunker=ParentChildChunker(size=1, prefix=False))
    for node in parser.get_nodes_from_documents([llama.Document(text=REPEATED, metadata=given)]):
        assert "same" in node.metadata["chunk_body" if given else "body"]
        assert len(node.relationships) > 2 and "same" not in str(node.relationships)


def test_read_parquet_refuses_junk_and_keeps_its_cause(tmp_path):
    pa = pytest.importorskip("pyarrow")
    import pyarrow.parquet as pq

    from streamchunk.integrations.arrow import read_parquet

    def file(version=b"1", **changes):
        row = CHUNKER.chunk("text")[0].to_dict() | {"metadata": "{}"} | changes
        table = pa.Table.from_pylist([row], metadata={b"streamchunk.format": version})
        pq.write_table(table, buffer := io.BytesIO())
        return buffer.getvalue()

    for content, cause in [
        (b"", pa.ArrowInvalid),
        (b"# Not Parquet", pa.ArrowInvalid),
        (file()[:-9], pa.ArrowInvalid),
        (b"PAR1" + b"\xff" * 200 + file()[204:], OSError),
        (file(version=b"\xff"), UnicodeDecodeError),
        (file(metadata="{"), json.JSONDecodeError),
        (file(metadata="[" * 200_000), (RecursionError, json.JSONDecodeError)),
        (file(metadata=7), TypeError),
        (file(headings="Setup"), type(None)),
    ]:
        (tmp_path / "junk").write_bytes(content)
        with pytest.raises(OptionError) as raised:
            list(read_parquet(tmp_path / "junk"))
        assert isinstance(raised.value.__cause__, cause) and "\n" not in str(raised.value)
    with pytest.raises(FileNotFoundError):
        list(read_parquet(tmp_path / "missing"))


def test_a_page_number_too_large_for_arrow():
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import write_parquet

    chunks = HybridChunker(page_marker=r"p(\d+)").chunk(f"p{'9' * 30}\n\ntext")
    with pytest.raises(OptionError, match=r"page.*doc:0"):
        write_parquet(chunks, io.BytesIO())


@pytest.mark.parametrize("spell", [Path, str, Path.as_uri, lambda path: f"~/{path.name}"])
def test_write_parquet_keeps_the_old_file_until_the_new_is_whole(tmp_path, monkeypatch, spell):
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet, write_parquet

    monkeypatch.setenv("HOME", str(tmp_path))
    path, chunks = tmp_path / "my chunks.parquet", CHUNKER.chunk(REPEATED)
    write_parquet(chunks, spell(path))
    with pytest.raises(ConnectionError):
        write_parquet(failing(chunks[:1]), spell(path))
    assert list(read_parquet(path)) == chunks
    write_parquet((chunk for chunk in read_parquet(path) if chunk.index), spell(path))
    assert list(read_parquet(path)) == chunks[1:]
    assert os.listdir(tmp_path) == [path.name]


def failing(chunks):
    yield from chunks
    raise ConnectionError("dropped")


def test_write_parquet_leaves_an_open_file_unreadable_if_it_fails():
    pa = pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet, write_parquet

    chunks = CHUNKER.chunk(REPEATED)
    for file in (io.BytesIO(), pa.BufferOutputStream()):
        write_parquet(chunks, file)
        assert list(read_parquet(pa.BufferReader(file.getvalue()))) == chunks
    with pytest.raises(ConnectionError):
        write_parquet(failing(chunks), file := io.BytesIO())
    with pytest.raises(OptionError):
        list(read_parquet(file))


PAGED = HybridChunker(markup="clean", page_marker=True)
TWO_PAGES = "# A\n\nSee [the list](/list) for\n\n<!-- PageBreak -->\n\nall fares."


def test_arrow_has_one_schema_for_all_options(tmp_path):
    pa = pytest.importorskip("pyarrow")
    import pyarrow.parquet as pq

    from streamchunk.integrations.arrow import SCHEMA, chunk_table, read_parquet, write_parquet

    table, path = pa.table({"doc_id": ["a"], "text": [TWO_PAGES]}), tmp_path / "a.parquet"
    chunkers = [HybridChunker(markup="keep"), PAGED, HybridChunker(links=True)]
    for chunker in chunkers:
        for rows in (table, table[:0]):
            assert chunk_table(chunker, rows).schema.equals(SCHEMA, check_metadata=True)
    assert chunk_table(PAGED, table)["end_page"].to_pylist() == [2]

    mixed = [chunk for chunker in chunkers for chunk in chunker.chunk(TWO_PAGES + " [a](u)")]
    for chunks in ([], mixed):
        write_parquet(iter(chunks), path)
        assert pq.read_schema(path).metadata[b"streamchunk.format"] == b"4"
        assert list(read_parquet(path)) == chunks


def test_langchain_with_clean_pages():
    pytest.importorskip("langchain_text_splitters")
    from streamchunk.integrations.langchain import StreamchunkSplitter

    (part,) = StreamchunkSplitter(PAGED).create_documents([TWO_PAGES])
    assert part.page_content == "# A\n\nSee the list for all fares."
    assert [part.metadata[key] for key in ("start_index", "page", "end_page")] == [5, 1, 2]
    (part,) = StreamchunkSplitter(HybridChunker(markup="clean")).create_documents([TWO_PAGES])
    assert "end_page" not in part.metadata


def test_llama_index_with_clean_pages():
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document

    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    parser = StreamchunkNodeParser.from_dict(StreamchunkNodeParser(chunker=PAGED).to_dict())
    (node,) = parser.get_nodes_from_documents([Document(text=TWO_PAGES)])
    assert node.get_content("embed") == "# A\n\nSee the list for all fares."
    assert (node.start_char_idx, node.end_char_idx) == (5, len(TWO_PAGES))
    assert node.metadata["end_page"] == 2


def test_dask_with_clean_pages(tmp_path):
    pytest.importorskip("dask.bag")
    from streamchunk.integrations.dask import chunk_files

    (tmp_path / "a.md").write_text(TWO_PAGES)
    (chunk,) = chunk_files(PAGED, tmp_path / "a.md").compute(scheduler="sync")
    assert (chunk.body, chunk.end_page) == ("See the list for all fares.", 2)


LINKING = HybridChunker(markup="clean", links=True)
LINKED = "# A\nSee [the fares](/fares).\n# B\nNone."
LINKS = [[{"text": "the fares", "url": "/fares", "is_image": False}], []]


@pytest.mark.parametrize("fields", [None, ["links"]])
def test_langchain_with_links(fields):
    pytest.importorskip("langchain_text_splitters")
    from streamchunk.integrations.langchain import StreamchunkSplitter

    parts = StreamchunkSplitter(LINKING, fields=fields).create_documents([LINKED])
    assert [json.loads(part.metadata["links"]) for part in parts] == LINKS


@pytest.mark.parametrize("fields", [None, ["links"]])
def test_llama_index_with_links(llama, fields):
    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    stored = StreamchunkNodeParser(chunker=LINKING, fields=fields).to_dict()
    parser = StreamchunkNodeParser.from_dict(stored)
    nodes = parser.get_nodes_from_documents([llama.Document(text=LINKED)])
    assert [json.loads(node.metadata["links"]) for node in nodes] == LINKS
    assert nodes[0].get_content("embed") == "# A\n\nSee the fares."


def test_dask_with_links(tmp_path):
    pytest.importorskip("dask.bag")
    from streamchunk.integrations.dask import chunk_files

    (tmp_path / "a.md").write_text(LINKED)
    bag = chunk_files(LINKING, tmp_path / "a.md")
    chunks = bag.compute(scheduler="processes", num_workers=1)  # so that all is pickled
    assert [chunk.to_dict()["links"] for chunk in chunks] == LINKS


FRONT_MATTER = "---\naudience: all\nsource: web\nkind: note\n---\n# A\ntext"


def test_fields_are_all_that_langchain_adds():
    pytest.importorskip("langchain_text_splitters")
    from streamchunk.integrations.langchain import StreamchunkSplitter

    def metadata(*fields):
        splitter = StreamchunkSplitter(CHUNKER, fields=fields)
        return splitter.create_documents([FRONT_MATTER], [{"size": "XL"}])[0].metadata

    kept = {"size": "XL", "audience": "all", "source": "web", "metadata_kind": "note"}
    assert metadata() == kept
    assert metadata("anchor", "size", "start_index", "total_chunks", "page") == kept | {
        "anchor": "a",
        "chunk_size": 1,
        "start_index": FRONT_MATTER.index("text"),
        "total_chunks": 1,
    }
    for wrong in ("section", ["sektion"], [["section"]]):
        with pytest.raises(OptionError, match="fields must"):
            StreamchunkSplitter(fields=wrong)


def test_langchains_index_embeds_little_after_an_edit():
    pytest.importorskip("langchain_text_splitters")
    from langchain_core.embeddings import DeterministicFakeEmbedding
    from langchain_core.indexing import InMemoryRecordManager, index
    from langchain_core.vectorstores import InMemoryVectorStore

    from streamchunk.integrations.langchain import StreamchunkSplitter

    splitter = StreamchunkSplitter(CHUNKER, fields=["section", "anchor"])
    state = InMemoryRecordManager("docs"), InMemoryVectorStore(DeterministicFakeEmbedding(size=4))
    rest = "".join(f"\n## Cone {n}\nIt bends." for n in range(50))
    runs = [splitter.create_documents([lead + rest]) for lead in ("Lead.", "A longer\nlead.")]
    added = [index(run, *state, cleanup="full", key_encoder="sha256")["num_added"] for run in runs]
    assert added == [51, 1]


def test_fields_are_all_that_llama_index_adds():
    pytest.importorskip("llama_index.core")
    from llama_index.core import Document

    from streamchunk.integrations.llama_index import StreamchunkNodeParser

    parser = StreamchunkNodeParser(fields=["section"])
    for each in (parser, copy.deepcopy(parser), StreamchunkNodeParser.from_dict(parser.to_dict())):
        (node,) = each.get_nodes_from_documents([Document(text=FRONT_MATTER, metadata={"v": 1})])
        assert node.metadata.keys() == {"v", "section", "audience", "source", "metadata_kind"}
    assert StreamchunkNodeParser().to_dict()["fields"] is None
