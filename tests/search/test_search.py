"""`Index`: what it finds, and how it follows a folder and a stream."""

import asyncio
import os
import shutil
import zlib
from pathlib import Path

import pytest

from streamchunk import HybridChunker, OptionError, ParentChildChunker, StreamingChunker
from streamchunk.search import Index
from streamchunk.sync import chunk_folder

KILN = "# Kiln\n\n## Bisque\n\nThe first firing reaches 1000 degrees.\n\n## Glaze\n\nDip twice.\n"
SYNONYMS = {"oven": "kiln", "mud": "clay"}
MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2"


class Words:
    """A bag of hashed words, which knows two synonyms."""

    def __init__(self, seed=0):
        self.seed, self.texts = seed, []

    def __call__(self, texts):
        self.texts += texts
        vectors = [[0.0] * 256 for _ in texts]
        for vector, text in zip(vectors, texts, strict=True):
            for word in text.lower().split():
                vector[zlib.crc32(SYNONYMS.get(word, word).encode(), self.seed) % 256] += 1
        return vectors


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        os.utime(folder / name, (1e9, 1e9))
    return folder


def found(index, query, **options):
    return [hit.chunk.id for hit in index.search(query, **options)]


@pytest.fixture
def docs(tmp_path):
    return write(tmp_path / "docs", {"kiln.md": KILN, "a/clay.qmd": "# Clay\n\nWedge it well."})


@pytest.fixture
def index(tmp_path, docs):
    with Index(tmp_path / "index.db") as opened:
        assert opened.update(docs) == (3, 0, 0, 0)
        yield opened


def test_hits_are_the_folders_chunks_and_a_context_cites_them(index, docs):
    (hit,) = index.search("How hot are first firings?")
    assert hit.score > 0 and hit.chunk == next(chunk_folder(index.chunker, docs, include="kiln.md"))
    (passage,) = index.context("firing").passages
    assert (passage.start_line, passage.end_line, passage.anchor) == (5, 5, "bisque")
    assert passage.metadata == {"source": (docs / "kiln.md").as_posix()}
    assert "Dip twice" in index.context("firing", around=1).text
    assert len(index.context("kiln", 12, unit="words").text.split()) <= 12
    assert found(index, "kiln clay", include="a/*") == ["a/clay.qmd:0"]


@pytest.mark.parametrize(
    "query, wanted, other",
    [
        ("C++", "Written in C++17.", "Written in C# and C."),
        ("c#", "Written in C#.", "Written in C++ and C."),
        ("notepad", "Use Notepad++.", "Use a pad."),
        ("retry", "Set max_retry_count.", "Set max_count."),
        ("lodz", "In Łódź.", "In Lyon."),
        ("Ørsted", "By Orsted.", "By Ohm."),
        ("server", "Start HTTPServer.", "Start HTTP."),
        ("maxRetryCount", "Set max_retry_count.", "Set nothing."),
        ("fake timer", "Call useFakeTimers.", "Call use."),
        ("FINAL", "The ﬁnal one.", "The fin."),
        ("cafe\u0301 STRASSE", "Café Straße", "Caf Stra"),
        ("窑温", "第一次烧制的窑温很高", "温度和窑"),
        ("猫", "我的猫很好", "我的狗很好"),
        ("किताब", "यह किताब है", "यह कातिब है"),
        ("ΕΛΛΑΔΑ", "Ελλάδα", "Ελλάς"),
        ("שלום", "שָׁלוֹם", "שלם"),
        ("한국어", "한국어를 배워요", "영어를 배워요"),
        ("party", "🥳party", "part"),
        ("to be", "To be.", "Or not."),
        ("tide-table", "A tide table.", "A tidy tab."),
    ],
)
def test_the_analyser(tmp_path, query, wanted, other):
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"wanted.md": wanted, "other.md": other}))
        assert found(index, query) == ["wanted.md:0"]


def test_a_query_is_never_syntax(index):
    for query in ['"firing', "firing AND", "NEAR(firing", "x:firing*", "-firing\0", "\ud800firing"]:
        assert found(index, query) == ["kiln.md:0"]
    for query in ["", " ", '""', "*", "\0", "\u0301", "NOT", "'; DROP TABLE chunks"]:
        assert found(index, query) == []
    for query in ["word " * 200_000, " ".join(map(str, range(2000)))]:
        with pytest.raises(OptionError, match="a query may have"):
            index.search(query)


def test_ties_fall_alike_however_the_index_grew(index, docs):
    for name in "zbm":
        index.update(write(docs, {f"{name}.md": "Slip."}))
    assert found(index, "slip", limit=2) == ["b.md:0", "m.md:0"]


def test_of_equal_chunks_that_beside_a_better_one_is_first(index, docs):
    index.update(write(docs, {"z.md": "# A\nSlip.\n# B\nNo.\n# C\nSlip.\n# D\nSlip, trail."}))
    index.update(write(docs, {"b.md": "# E\nSlip."}))
    assert found(index, "slip trail") == ["z.md:3", "z.md:2", "z.md:0", "b.md:0"]


def test_update_follows_edits_and_reads_no_other_file(index, docs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", None)
        assert index.update() == (0, 0, 0, 0)
    write(docs, {"kiln.md": KILN.replace("1000", "950")})
    (docs / "a/clay.qmd").unlink()
    assert index.update(docs) == (1, 1, 2, 0)
    assert (found(index, "950"), found(index, "1000 wedge")) == (["kiln.md:0"], [])


def test_an_index_remembers_and_moves_with_its_folder(tmp_path, docs):
    chunker = HybridChunker(size=40)
    with Index(docs / "i.db", chunker) as index:
        index.update(docs, exclude="a", metadata={"v": 2})
    moved = shutil.move(docs, tmp_path / "moved")
    with Index(moved / "i.db") as index:
        assert index.chunker == chunker and index.update() == (0, 0, 0, 0)
        assert index.search("dip")[0].chunk.metadata == {"v": 2, "source": f"{moved}/kiln.md"}
        assert index.update(exclude=()).added == 1
        with pytest.raises(OptionError, match=r"mirrors.*--rebuild"):
            index.update(write(docs, {"new.md": "Slip."}))
        assert index.update(docs, rebuild=True) == (1, 0, 0, 0) and not found(index, "dip")


def test_an_open_index_follows_a_chunker_that_another_stored(index, docs, tmp_path):
    with Index(tmp_path / "index.db", HybridChunker(size=3)) as other:
        other.update()
    assert index.update(write(docs, {"b.md": "One two. Three four."})).added == 2


def test_another_tokenizer_object_cuts_again(tmp_path):
    tiktoken = pytest.importorskip("tiktoken")
    single = {bytes([byte]): byte for byte in range(256)}
    write(tmp_path / "docs", {"a.md": "ab " * 40})
    for name, ranks in [("pairs", single | {b"ab": 256}), ("bytes", single)]:
        encoding = tiktoken.Encoding(
            name, pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={}
        )
        with Index(tmp_path / "a.db", HybridChunker(size=20, tokenizer=encoding)) as index:
            index.update(tmp_path / "docs")
            sizes = [len(encoding.encode(hit.chunk.text)) for hit in index.search("ab")]
        assert 18 <= max(sizes) <= 20


def test_a_chunker_with_a_callable_must_be_given_again(tmp_path, docs):
    with Index(tmp_path / "i.db", HybridChunker(size=99, tokenizer=len)) as index:
        index.update(docs)
    with Index(tmp_path / "i.db") as index:
        assert found(index, "dip") == ["kiln.md:1"]
        with pytest.raises(OptionError, match="give the chunker again"):
            index.update(docs)


def test_children_are_found_and_parents_shown(tmp_path):
    with Index(tmp_path / "i.db", ParentChildChunker(size=4, overlap=0)) as index:
        index.update(write(tmp_path / "d", {"a.md": "Wedge the clay. Then throw it."}))
        assert [hit.chunk.body for hit in index.search("wedge")] == ["Wedge the clay."]
        assert "Then throw it." in index.context("wedge").text


def test_gitignore_and_links(tmp_path, cli):
    names = ["a.md", "no.md", "build/a.md", "sub/no.md", "sub/own.md", "own.md", "sub/deep/own.md"]
    docs = write(tmp_path / "docs", {name: f"Slip {n}." for n, name in enumerate(names)})
    rules = {".gitignore": "\ufeffno.md\r\n!\r\nbuild/", "docs/sub/.gitignore": "!no.md\n/own.md"}
    rules["docs/.gitignore"] = "sub/deep/**\n!sub/deep/own.md"
    write(tmp_path, rules | {".git/HEAD": "", "secret.md": "Slip."})
    kept = ["a.md", "own.md", "sub/deep/own.md", "sub/no.md"]
    assert [c.doc_id for c in chunk_folder(HybridChunker(), docs, gitignore=True)] == kept
    assert cli("chunk", "docs", "--gitignore").out.count("\n") == len(kept)
    assert len(list(chunk_folder(HybridChunker(), docs / "build", gitignore=True))) == 1
    (docs / "out.md").symlink_to(tmp_path / "secret.md")
    with Index(tmp_path / "i.db") as index:
        index.update(docs)
        assert sorted(found(index, "slip")) == [f"{name}:0" for name in kept]
        assert index.update(gitignore=False).added == 3


def test_a_stream_is_searchable_at_once_and_survives_a_resume(index, docs):
    async def answer():
        with pytest.raises(ConnectionError), index.document("answer") as sink:
            stream = StreamingChunker(index.chunker, doc_id="answer", sink=sink, resumable=True)
            await stream.push("# A\nCeladon.\n# B\nTen")
            assert found(index, "celadon") == ["answer:0"]
            raise ConnectionError
        with index.document("answer") as sink:
            stream = StreamingChunker(index.chunker, resume=stream.checkpoint(), sink=sink)
            await stream.consume(["moku."])

    asyncio.run(answer())
    assert index.update(docs) == (0, 0, 0, 0)
    assert found(index, "celadon tenmoku") == ["answer:0", "answer:1"]
    with index.document("answer") as sink:
        index.chunker.chunk("Shino.", doc_id="answer", sink=sink)
        with pytest.raises(OptionError, match="doc_id"):
            index.chunker.chunk("Other.", sink=sink)
    assert found(index, "celadon tenmoku shino") == ["answer:0"]
    index.delete("answer")
    assert found(index, "shino") == []
    with pytest.raises(OptionError, match="is a file's"), index.document("kiln.md"):
        pass


def test_a_word_counts_for_more_in_a_heading(tmp_path):
    pages = {"a.md": "# Fire\n\nGlaze the pot.", "b.md": "# Glaze\n\nFire the pot."}
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", pages))
        assert found(index, "glaze") == ["b.md:0", "a.md:0"]


def test_vectors_are_fused_kept_and_guarded(tmp_path, docs, index):
    path, embed = tmp_path / "index.db", Words()
    with Index(path, embed=embed) as fused:
        assert fused.update() == (0, 0, 0, 3)
        assert found(fused, "mud") == ["a/clay.qmd:0"] and found(fused, "mud", include="k*") == []
        assert found(fused, "oven dip") == ["kiln.md:1", "kiln.md:0"]
        (docs / "kiln.md").rename(docs / "z.md")
        assert fused.update() == (2, 0, 2, 0)
        with fused.document("answer") as sink:
            fused.chunker.chunk("Wet clay", doc_id="answer", sink=sink)
        assert found(fused, "mud")[0] == "answer:0"
    with Index(path, HybridChunker(size=99, markup="clean", keywords=1), embed) as fused:
        assert fused.update() == (0, 3, 0, 0)
    with Index(path, embed=Words(1)) as other:
        for call in (other.update, lambda: other.search("mud")):
            with pytest.raises(OptionError, match=r"another model.*--rebuild.*rebuild=True"):
                call()
        assert other.update(rebuild=True).embedded == 4
    with Index(path) as bare, pytest.warns(UserWarning, match="words alone"):
        assert found(bare, "dip oven") == ["z.md:1"]
        with pytest.raises(OptionError, match="would lose the vectors"):
            bare.update(rebuild=True)


def test_a_real_model_is_remembered_and_fits_its_chunks(models, docs, tmp_path):
    pytest.importorskip("sentence_transformers")
    with Index(tmp_path / "i.db", embed=MODEL) as index:
        assert index.update(docs).embedded == 3
        assert (index.chunker.tokenizer, index.chunker.size) == (MODEL, 200)
    with Index(tmp_path / "i.db") as index:
        assert found(index, "temperature of the initial bake")[0] == "kiln.md:0"
        assert index.update(write(docs, {"b.md": "Slip."})) == (1, 0, 0, 1)


def test_prefixes_are_embedded_and_remembered(tmp_path, docs):
    path, embed = tmp_path / "i.db", Words()
    with Index(path, embed=embed, query_prefix="query: ", passage_prefix="passage: ") as index:
        index.update(docs)
    with Index(path, embed=embed) as index:
        assert index.update(write(docs, {"b.md": "Slip."})).embedded == 1
        assert index.search("slip")[0].chunk.text == "# b\n\nSlip."
    assert {text.split()[0] for text in embed.texts} == {"query:", "passage:"}
    with Index(path, embed=embed, passage_prefix="") as index:
        with pytest.raises(OptionError, match=r"another passage prefix.*--rebuild"):
            index.update()
        assert index.update(rebuild=True).embedded == 4 and "# b\n\nSlip." in embed.texts
    with pytest.raises(OptionError, match="give embed too"):
        Index(tmp_path / "other.db", query_prefix="query: ")


def test_e5_gets_its_prefixes_unless_others_are_given(models, docs, tmp_path):
    pytest.importorskip("sentence_transformers")
    name, usual = "hf:intfloat/e5-small-v2", {"query": "query: ", "document": "passage: "}
    with Index(tmp_path / "i.db", embed=name) as index:
        index.update(docs)
    with Index(tmp_path / "i.db") as index:
        assert index._settings.embedder.model.prefixes == usual
        assert found(index, "temperature of the initial bake")[0] == "kiln.md:0"
    with Index(tmp_path / "i.db", passage_prefix="") as index:
        assert index.update(rebuild=True).embedded == 3
    with Index(tmp_path / "i.db") as index:
        assert index._settings.embedder.model.prefixes == usual | {"document": ""}


def test_stored_format_1(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "stored/index-1.db", tmp_path)
    with Index(tmp_path / "index-1.db", embed=Words()) as index:
        assert index.chunker == HybridChunker(size=150, markup="clean")
        assert found(index, "oven firings") == ["kiln.md:0", "kiln.md:1"]
        assert index.search("窑温 C++ retry")[0].chunk.body == "窑温 in C++, by max_retry_count."
        docs = write(tmp_path / "docs", {"kiln.md": KILN, "draft.md": "Left out."})
        assert index.update(docs) == (0, 0, 0, 0)
        assert found(index, "retry")[0] == "answer:0"  # a streamed document
        assert found(index, "oven")[0].startswith("kiln.md")  # which only its vector can find
        index.update(write(docs, {"note.md": "Slip."}))
        assert index.search("slip")[0].chunk.text == "Slip."  # it gave no titles, and gives none
