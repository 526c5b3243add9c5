"""With no option, everyone gets the same result, and it is our best."""

import json

import pytest
from test_cli import write

from streamchunk import HybridChunker, StreamingChunker, create_chunker
from streamchunk.search import Index
from streamchunk.sync import chunk_folder

MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2"
SHORT_MODEL = "hf:sentence-transformers/all-MiniLM-L12-v2"  # it reads 128 tokens
PAGES = "## Manual\n\n## 2 Engines\n\n## 2.1 Cooling\n\nCheck it.\n\fStart it.\n"


def test_the_library_the_command_and_the_index_agree(cli, tmp_path):
    text = "<!-- note -->\n\n" + "The kiln is hot. " * 50
    files = ["a.md", "b.qmd", ".c.md", "d.pdf.png", "e.png", "ignored.md", ".git/x.md"]
    texts = {f"docs/{name}": text.replace("hot", f"hot{n}") for n, name in enumerate(files)}
    write(tmp_path, texts | {"docs/.gitignore": "ignored.md"})
    chunks = list(chunk_folder(create_chunker(), tmp_path / "docs"))
    assert [(chunk.id, chunk.size) for chunk in chunks] == [
        (f"{name}:{n}", size) for name in files[:2] for n, size in enumerate((148, 52))
    ]
    run = cli("chunk", "docs")
    assert [json.loads(line)["uuid"] for line in run.out.splitlines()] == [c.uuid for c in chunks]
    skipped = "skipped 2 of other types (2 .png); 1 ignored by git (1 .md); 1 hidden (1 .md)"
    assert skipped in run.err and skipped in cli("index", "docs").err
    with Index(tmp_path / "docs/.streamchunk/index.db") as index:
        assert index.chunker == create_chunker() == HybridChunker()
        assert {hit.chunk.uuid for hit in index.search("kiln")} == {c.uuid for c in chunks}


@pytest.mark.anyio
async def test_a_streaming_chunker_slides_a_window():
    stream = StreamingChunker()
    chunks = await stream.push("<!-- a --> " + "word " * 400) + await stream.finish()
    assert [(chunk.strategy, chunk.size) for chunk in chunks] == [("window", 300), ("window", 115)]


@pytest.mark.parametrize(
    "options, size",
    [
        ({"unit": "chars"}, 1000),
        ({"unit": "approx-tokens"}, 200),
        ({"tokenizer": len}, 200),
        ({"strategy": "window", "tokenizer": len}, 400),
        ({"strategy": "recursive", "unit": "words"}, 150),
        ({"strategy": "adaptive", "unit": "words"}, 300),
    ],
)
def test_a_unit_alone_converts_the_size(options, size):
    assert create_chunker(**options).size == size


def test_a_tokenizer_alone_stays_within_its_model(models):
    assert HybridChunker(tokenizer=MODEL).size == 200
    assert HybridChunker(tokenizer=SHORT_MODEL).size == 128
    assert HybridChunker(tokenizer=SHORT_MODEL, size=300).size == 300


def test_chunks_fit_a_known_model_unless_a_size_was_given(models, tmp_path):
    pytest.importorskip("sentence_transformers")
    semantic = create_chunker("semantic", embed=SHORT_MODEL)
    assert (semantic.tokenizer, semantic.size) == (SHORT_MODEL, 128)
    write(tmp_path, {"docs/a.md": PAGES})
    for name, size, fitted in [("a.db", None, (SHORT_MODEL, 128)), ("b.db", 150, (None, 150))]:
        with Index(tmp_path / name, HybridChunker(repair=True, size=size)) as index:
            index.update(tmp_path / "docs")
        with Index(tmp_path / name, embed=SHORT_MODEL) as index:
            index.update()
        with Index(tmp_path / name) as index:
            assert (index.chunker.tokenizer, index.chunker.size) == fitted and index.chunker.repair


@pytest.mark.parametrize(
    "document, options, path, page",
    [
        (PAGES, {}, ("Manual", "2 Engines", "2.1 Cooling"), 1),
        (PAGES, {"infer_headings": False}, ("2.1 Cooling",), 1),
        (PAGES, {"page_marker": False}, ("Manual", "2 Engines", "2.1 Cooling"), None),
        (PAGES.replace("\f", ""), {}, ("2.1 Cooling",), None),
        (PAGES.replace("\f", ""), {"page_marker": True}, ("2.1 Cooling",), 1),
        (PAGES.replace("\f", "```\n<!-- PageBreak -->\n```\n"), {}, ("2.1 Cooling",), None),
        (PAGES.replace("\f", "Wait.\n" * 11_000 + "\f"), {}, ("2.1 Cooling",), None),
    ],
    ids=range(7),
)
def test_repair_decides_by_the_document(document, options, path, page):
    chunker = HybridChunker(repair=True, **options)
    chunks = chunker.chunk(document)
    assert (chunks[-1].headings, chunks[-1].page) == (path, page)
    assert list(chunker.stream(iter(document))) == chunks


def test_repair_alone_warns_of_no_note(cli, tmp_path):
    write(tmp_path, {"note.md": "## A\n\nText.\n"})
    assert cli("chunk", "note.md", "--repair", "-q").err == ""


@pytest.mark.parametrize(
    "name, text, sections",
    [
        ("Firing.md", "a\n\n## Cones\n\nb\n\n# Glaze\n\nc", ["Firing", "Firing > Cones", "Glaze"]),
        ("Firing.md", "---\ntitle: Heat\n---\na", ["Heat"]),
        ("Firing.md", "## firing\n\na", ["Firing"]),
        ("Firing b870eff4a1b24c6d8e0f123456789abc.md", "a", ["Firing"]),
        ("kilns/README.md", "a", ["kilns"]),
        ("index.md", "a", ["docs"]),
        ("report.pdf.md", "a", ["report"]),
        ("v1.2.md", "a", ["v1.2"]),
    ],
)
def test_a_files_name_is_its_title_until_it_gives_one(tmp_path, name, text, sections):
    write(tmp_path, {f"docs/{name}": text})
    assert [c.section for c in chunk_folder(HybridChunker(), tmp_path / "docs")] == sections


def test_no_title(cli, tmp_path):
    write(tmp_path, {"docs/Firing.md": "a"})
    (chunk,) = chunk_folder(HybridChunker(), tmp_path / "docs", title_from=False)
    assert chunk.text == json.loads(cli("chunk", "docs", "--title-from", "").out)["text"] == "a"
    assert json.loads(cli("chunk", "docs", "--strategy", "fixed").out)["text"] == "a"
