"""The measures on cases worked out by hand, the questions file, and `streamchunk eval`."""

import json
import math
import sqlite3
from contextlib import closing

import pytest

from streamchunk import (
    HybridChunker,
    OptionError,
    ParentChildChunker,
    WindowChunker,
    create_chunker,
)
from streamchunk.evaluation import Question, QuestionError, evaluate, read_questions

DOCUMENTS = {
    "kiln.md": "# Kiln\n\nOpen it only when it’s **cold**;\nor pots crack.\n\n"
    "# Glaze\n\nStir well. Stir well.",
    "sub/clay.md": "# Clay\n\nWedge it to drive out air. Stir well.",
}
COLD = ("kiln.md", 8, 40)
WEDGE = ("sub/clay.md", 8, 16)


@pytest.fixture
def bm25():
    pytest.importorskip("bm25s")


def lines(text):
    return [(n, n + 19) for n in range(0, len(text), 20)]


# Four lines of 19 characters. For "fox" they rank 2, 0, 1; line 3 is not retrieved.
FOXES = {
    "d": "fox fox cat cat cat\nfox cat cat cat cat\nfox fox fox cat cat\nowl owl owl owl owl\n"
}


def test_measures_worked_out(bm25):
    evidence = (("d", 4, 14), ("d", 60, 70))  # eight letters each in lines 0 and 3
    questions = [Question("fox", evidence), Question("fox", (("d", 60, 70),))]
    (result,) = evaluate(FOXES, questions, {"lines": lines}, budget=28, budget_unit="chars")
    # Line 2 costs 19, which leaves 9 of line 0: characters 4 to 9 hold 4 of the 16 letters.
    assert result.recalls == (4 / 16, 0)
    assert result.precision == pytest.approx(4 / (15 + 7) / 2)
    assert (result.hit_rate, result.no_hit, result.mrr, result.chunks) == (0.5, 0.5, 0.25, 4)
    assert result.ndcg == pytest.approx((1 / math.log2(3)) / (1 + 1 / math.log2(3)) / 2)


def test_prefixes_cost_budget_overlaps_count_once_and_size_is_no_free_win(bm25):
    settings = {
        "whole": lambda text: [(0, len(text))],
        "prefixed": lambda text: [(60, 79, "owl owl: " + text[60:79])],
        "twice": lambda text: [(60, 67), (64, 71)],
    }
    results = evaluate(
        FOXES, [Question("owl", (("d", 60, 79),))], settings, budget=14, budget_unit="chars"
    )
    assert [(r.name, r.recall) for r in results] == [
        ("twice", 9 / 15),
        ("prefixed", 4 / 15),
        ("whole", 0),
    ]


def test_a_heading_counts_as_found_if_the_prefix_carries_it(bm25):
    documents = {"d": "# Clay\n\nWedge it well."}
    settings = {"prefix": HybridChunker(), "none": HybridChunker(prefix=False)}
    results = evaluate(documents, [Question("wedge", (("d", 0, 22),))], settings)
    assert [result.recall for result in results] == [1, 11 / 15]


def test_a_quotation_copied_from_the_rendered_page(tmp_path):
    documents = {"d": "> See [the manual](http://x/y)\n> for <b>more</b>."}
    (tmp_path / "q.csv").write_text("question,quote\nWhere?,See the manual for more.")
    assert read_questions(tmp_path / "q.csv", documents)[0].evidence == (("d", 2, 49),)


def test_children_are_searched_and_parents_returned(bm25):
    settings = {
        "family": ParentChildChunker(size=5, parent_size=20),
        "alone": HybridChunker(size=5),
    }
    family, alone = evaluate(FOXES, [Question("owl", (("d", 0, 10),))], settings)
    assert (family.name, family.recall, family.chunks, alone.recall) == ("family", 1, 4, 0)


def test_intervals_tell_noise_from_a_gap(bm25):
    settings = {"lines": lines, "no owls": lambda text: lines(text)[:3]}
    fox, owl = Question("fox", (("d", 0, 3),)), Question("owl", (("d", 60, 63),))
    _, close = evaluate(FOXES, [fox] * 29 + [owl], settings)
    best, far = evaluate(FOXES, [fox] * 15 + [owl] * 15, settings)
    assert close.within_noise and not far.within_noise and best.interval == (0, 0)
    # The standard error of half of thirty is 0.091.
    assert far.interval == pytest.approx((-0.5 - 0.18, -0.5 + 0.18), abs=0.03)


def test_fusion_adds_reciprocal_ranks(bm25):
    import numpy as np

    from streamchunk.evaluation._retrievers import fuse

    # 1/61 + 1/63 for text 0, 2/62 for text 1, 1/61 for text 2.
    assert list(fuse([np.array([0, 1]), np.array([2, 1, 0])], 3)) == [0, 1, 2]


def test_wrong_arguments(bm25):
    question = Question("fox", (("d", 0, 3),))
    for keywords in ({"budget": 0}, {"retriever": "x"}, {"language": "x"}, {"model": "x"}):
        with pytest.raises(OptionError, match=next(iter(keywords))):
            evaluate(FOXES, [question], {"lines": lines}, **keywords)


@pytest.mark.filterwarnings("default")
def test_real_models_find_a_paraphrase_and_cache_embeddings(bm25, models, tmp_path):
    pytest.importorskip("sentence_transformers")
    documents = {
        "d": "# One\nThe automobile needs petrol.\n# Two\nA car park closes at nine.\n"
        "# Three\nCats purr."
    }
    questions = [Question("What fuel does the car use?", (("d", 6, 34),))]

    def mrr(**options):
        return evaluate(documents, questions, {"w": WindowChunker()}, cache=tmp_path, **options)[
            0
        ].mrr

    assert (mrr(), mrr(retriever="dense"), mrr(retriever="fused")) == (0, 1, 0.5)
    assert mrr(retriever="fused", rerank=True) == 1
    # Spoil the cached vector of the answer, to see that the cache is what is read.
    answer = WindowChunker().chunk(documents["d"])[0].content_hash
    with closing(sqlite3.connect(tmp_path / "embeddings.sqlite")) as database, database:
        database.execute(
            "UPDATE vectors SET vector = zeroblob(1536) WHERE content_hash = ?", [answer]
        )
    assert mrr(retriever="dense") < 1
    assert mrr(retriever="dense", query_prefix="query: ", passage_prefix="passage: ") == 1


def static_model(folder, prompts, limit=None):
    """Each of its words is an axis."""
    library = pytest.importorskip("sentence_transformers")
    import numpy as np
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = {word: number for number, word in enumerate(["?", "fox", "owl", "passage"])}
    tokenizer = Tokenizer(models.WordLevel(words, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    if limit:
        tokenizer.enable_truncation(limit)
    module = StaticEmbedding(tokenizer, np.eye(len(words), dtype="f4"))
    library.SentenceTransformer(modules=[module], prompts=prompts).save(
        str(folder), create_model_card=False
    )
    return str(folder)


@pytest.mark.parametrize("name", ["document", "passage", "corpus"])
def test_a_static_model_and_its_own_prompt(bm25, tmp_path, name):
    documents = {"a": "fox " * 9, "b": "owl"}
    # The shorter text is nearer to the prompt, but only if the prompt is applied.
    questions = [Question("passage", (("b", 0, 3),))]
    model = static_model(tmp_path / "model", {name: "passage "})
    options = {"retriever": "dense", "model": model, "cache": tmp_path}
    for prefix, mrr in [("", 0.5), (None, 1)]:
        settings = {"w": WindowChunker()}
        (result,) = evaluate(
            documents, questions, settings, passage_prefix=prefix, title_from=False, **options
        )
        assert (result.mrr, result.truncated) == (mrr, 0)


def test_a_static_model_whose_tokenizer_truncates(bm25, tmp_path):
    model = static_model(tmp_path / "model", {"passage": "passage "}, limit=8)
    options = {"retriever": "dense", "model": model, "cache": tmp_path}
    documents, questions = {"a": "fox " * 8, "b": "owl " * 7}, [Question("owl", (("b", 0, 3),))]
    with pytest.warns(UserWarning, match="1 of 2 chunks.*size=7"):
        evaluate(documents, questions, {"w": WindowChunker()}, title_from=False, **options)


def test_titles_are_searched(bm25, cli, tmp_path):
    (tmp_path / "docs/pots").mkdir(parents=True)
    (tmp_path / "docs/pots/kiln.md").write_text("Let it cool.")
    (tmp_path / "q.csv").write_text("question,quote\nkiln?,Let it cool.\npots?,Let it cool.")

    def recalls(*flags):
        result = cli("eval", "docs", "q.csv", "--strategy=hybrid,recursive", "--json", *flags)
        return [row["recall"] for row in json.loads(result.out)["results"]]

    assert recalls("--title-from=") == [0, 0]
    assert recalls() == recalls("--title-from=name") == [0.5, 0]
    assert recalls("--title-from=path") == [1, 0]
    flags = "--strategy=fixed", "--title-from=name"
    assert "takes a title" in cli("eval", "docs", "q.csv", *flags, status=2).err


def test_chunks_that_the_model_cuts_short_are_counted(bm25, models, cli, tmp_path):
    pytest.importorskip("sentence_transformers")
    (tmp_path / "d.md").write_text("# A\n" + "Kilns glow. " * 150 + "\n# B\nCats purr.")
    (tmp_path / "q.csv").write_text("question,quote\nWho purrs?,Cats purr.")
    flags = ["--retriever=dense", "--passage-prefix=passage: ", "--cache=.", "--size=300"]
    flags += ["--strategy=hybrid"]
    result = cli("eval", "d.md", "q.csv", "--json", *flags)
    assert json.loads(result.out)["results"][0]["truncated"] == 1
    cure = "--tokenizer 'hf:sentence-transformers/all-MiniLM-L6-v2' with --size 254"
    assert f"only the start of 1 of 2 chunks; {cure} fits them" in result.err

    settings = {"h": create_chunker("window", size=254, tokenizer=cure.split("'")[1])}
    documents = {"d.md": (tmp_path / "d.md").read_text()}
    questions = read_questions(tmp_path / "q.csv", documents)
    options = {"retriever": "dense", "passage_prefix": "passage: ", "cache": tmp_path}
    assert evaluate(documents, questions, settings, **options)[0].truncated == 0
    with pytest.raises(OptionError, match="query_prefix"):
        evaluate(documents, questions, settings, query_prefix="query: ")


@pytest.mark.parametrize(
    "content",
    [
        '{"question": "When?", "evidence": [{"doc": "kiln.md", "start": 8, "end": 40}]}\n\n'
        '{"question": "Why, é?", "evidence": ["Wedge it"]}',
        '{"question": "When?", "quote": "open it only when it\'s cold;"}\r\n'
        '{"Question": "Why, é?", "doc": "clay.md", "evidence": "Wedge it"}',
        'question,quote\nWhen?,Open it only when it’s **cold**;\n"Why, é?",Wedge it\n',
        "\ufeffsep=;\r\nMy questions;;\r\n Question ;QUOTATION;Doc\r\n;;\r\n"
        'When?;"Open it only\nwhen it’s cold;";\r\n'
        "Why, é?;Wedge it;sub\\clay.md\r\n\r\n",
        "question\tdoc\tstart\tend\nWhen?\tkiln.md\t8\t40.0\nWhy, é?\tsub/clay.md\t8\t16".encode(
            "utf-16"
        ),
        'question,quote\nWhen?,Open it only when it’s cold;\n"Why, é?",Wedge it'.encode("cp1252"),
    ],
)
def test_questions_as_people_write_them(tmp_path, content):
    (tmp_path / "q").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert read_questions(tmp_path / "q", DOCUMENTS) == [
        Question("When?", (COLD,)),
        Question("Why, é?", (WEDGE,)),
    ]


def test_every_problem_is_reported_with_its_line(tmp_path):
    rows = [
        '"two\nlines",Wedge it,',
        "a,Stir well,",
        "",
        "b,Not there,",
        "c,Wedge it,x.md",
        ",Wedge it,",
        "d,,",
        "e,f,g,h",
    ]
    (tmp_path / "q.csv").write_text("\n".join(["question,quote,doc", *rows]))
    with pytest.raises(QuestionError) as raised:
        read_questions(tmp_path / "q.csv", DOCUMENTS)
    causes = {
        4: "occurs 3 times",
        6: "not found",
        7: "'x.md'",
        8: "no question",
        9: "'quote'",
        10: "more cells",
    }
    for problem, (line, cause) in zip(str(raised.value).splitlines(), causes.items(), strict=True):
        assert f"line {line}:" in problem and cause in problem


def test_the_command(bm25, cli, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/d.md").write_text(FOXES["d"])
    (tmp_path / "q.csv").write_text("question,quote\nowl?,owl owl owl owl owl\n")
    flags = [
        "eval",
        "docs",
        "q.csv",
        "--strategy",
        "window,hybrid",
        "--size",
        "5,20",
        "--budget",
        8,
        "--title-from=",
    ]
    report = json.loads(cli(*flags, "--json", "--save-best", "best.json").out)
    assert [(r["config"]["size"], r["recall"]) for r in report["results"]] == [
        (5, 1),
        (5, 1),
        (20, 0),
        (20, 0),
    ]
    assert len(cli("chunk", "docs", "--config", "best.json").out.splitlines()) == 4
    table = cli(*flags).out
    assert (
        "100.0" in table
        and "worse" in table
        and json.loads(table.splitlines()[-1]) == report["best"]
    )
    for precious in ("q.csv", "docs/d.md"):
        assert "both an input" in cli(*flags, "--save-best", precious, status=2).err
    assert (
        len(json.loads(cli("eval", "docs", "q.csv", "--unit", "chars", "--json").out)["results"])
        == 9
    )
    (tmp_path / "q.csv").write_text("question,quote\nowl?,hen\n")
    assert "q.csv, line 2" in cli(*flags, status=1).err


@pytest.mark.parametrize(
    ("documents", "advice"),
    [({"a": "Stir. Stir."}, "more of it"), ({"a": "Stir.", "b": "Stir."}, "name its 'doc'")],
)
def test_naming_the_document_is_advised_only_where_it_helps(tmp_path, documents, advice):
    (tmp_path / "q.csv").write_text("question,quote\nHow?,Stir")
    with pytest.raises(QuestionError, match=f"{advice}$"):
        read_questions(tmp_path / "q.csv", documents)


@pytest.mark.parametrize(
    ("language", "other", "answer", "question"),
    [
        ("hindi", "पानी पीना", "किताबें मेरी हैं", "किताबें"),
        ("tamil", "பூனை", "நாய் ஓடியது", "நாய்"),
        ("none", "পানি", "আমি ভাত খাই", "ভাত"),
        ("none", "كِتَاب", "قَلَم", "قَلَم"),
        ("none", "ឆ្មា", "ខ្ញុំចូលចិត្តសៀវភៅណាស់", "សៀវភៅ"),
        ("french", "un the", "un the\u0301", "thé"),
    ],
)
def test_words_keep_their_marks(bm25, language, other, answer, question):
    documents = {"other": other, "answer": answer}
    questions = [Question(question, (("answer", 0, len(answer)),))]
    (result,) = evaluate(documents, questions, {"w": WindowChunker()}, language=language)
    assert (result.recall, result.mrr) == (1, 1)


LINKED = "[fox](http://a.example/" + "x" * 200 + ") <b>cat</b> owl [hen](http://a.example/hen)"


@pytest.mark.parametrize(
    ("budget", "kept", "cleaned"), [(1000, 1, 1), (3, 2 / 12, 3 / 12), (100, 3 / 12, 1)]
)
def test_only_visible_words_count(bm25, budget, kept, cleaned):
    questions = [Question("fox", (("d", 0, len(LINKED)),))]
    settings = {markup: HybridChunker(markup=markup) for markup in ("keep", "clean")}
    results = evaluate(
        {"d": LINKED}, questions, settings, budget=budget, budget_unit="chars", title_from=False
    )
    assert {r.name: r.recall for r in results} == {"keep": kept, "clean": cleaned}


def test_a_cleaned_chunk_that_the_budget_cuts_gets_no_credit_for_its_rest(bm25):
    document = "fox cat [owl](http://a.example/" + "x" * 200 + ") hen"
    questions = [Question("fox", (("d", start, start + 3),)) for start in (4, 9)]
    settings = {"clean": HybridChunker(markup="clean")}
    (result,) = evaluate(
        {"d": document}, questions, settings, budget=7, budget_unit="chars", title_from=False
    )
    assert result.recalls == (1, 0)


def test_the_command_compares_markups(bm25, cli, tmp_path):
    (tmp_path / "d.md").write_text(LINKED)
    (tmp_path / "q.csv").write_text("question,quote\nfox,fox cat owl\n")
    flags = ("--strategy", "hybrid", "--markup", "keep,clean", "--budget-unit", "chars")
    report = json.loads(cli("eval", "d.md", "q.csv", *flags, "--budget", 50, "--json").out)
    assert [row["recall"] for row in report["results"]] == [1, 1 / 3]
    assert report["best"]["markup"] == "clean"
