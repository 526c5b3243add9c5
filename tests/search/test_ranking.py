"""What comes first, what is left out, and what a reranker changes."""

import json
import random
from pathlib import Path

import pytest
from test_search import Words, found, write

from streamchunk import DelimiterChunker, OptionError
from streamchunk.cli._arguments import build_parser
from streamchunk.search import Index
from streamchunk.search._candidates import Finder
from streamchunk.search._query import matched_spans, parse

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
OTHERS = {f"other{n}.md": f"# Topic {n}\n\nNothing to see in number {n}." for n in range(5)}
PADDING = " ".join(f"filler{n}" for n in range(110))
MOORING = "Tie the stern line first when mooring."
FIXES = "fix the export crash on large files at startup"
SCATTERED = "Master key, harbour gate, pay."


@pytest.fixture(params=["words", "vectors"])
def best(tmp_path, request):
    """The `doc_id` of each hit, by words alone and with vectors."""

    def search(files, query, **options):
        embed = Words() if request.param == "vectors" else None
        with Index(tmp_path / "i.db", embed=embed) as index:
            index.update(write(tmp_path / "d", OTHERS | files))
            hits = index.search(query, **{"limit": 5} | options)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
        return [hit.chunk.doc_id for hit in hits]

    return search


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(best, case):
    hits = best(case["files"], case["query"])
    assert hits[0] == case["first"] if "first" in case else case["among"] in hits


def test_a_name_counts_though_a_title_heads_the_text(best):
    files = {"Allotment.md": "# Veg\n\nWater the beans.", "diary.md": "Allotment, allotment again."}
    assert best(files, "allotment")[:2] == ["Allotment.md", "diary.md"]


@pytest.mark.parametrize(
    "query, name, text, other, other_text",
    [
        ("vitamin D", "Vitamin D.md", "From the sun.", "Vitamin A.md", "Vitamin of carrots."),
        ("vitamin A", "z.md", f"Vitamin A. {PADDING}", "b.md", "Vitamin C."),
        ("Allotment.md", "Allotment.md", "Beans.", "a.md", "See Allotment.md."),
        ("readme", "kiln/README.md", "# Firing\nSlowly.", "a.md", "See the readme."),
        ("daily_notes", "daily notes.md", "# Journal\nOne a day.", "a.md", "Daily bread."),
        ("2024-05-03", "2024-05-03.md", "# Friday\nRain.", "2024-03-05.md", "# Tuesday\nSun."),
        ("milk chocolate", "z.md", "We bake milk chocolate.", "chocolate milk.md", "# X\nShake."),
        ("1.4.2", "release-1.4.2.md", "# Notes\nFixed.", "release-1.4.1.md", "In 1.4.1."),
        ("1.4.2 crash", "1.4.2/a.md", "Fixes the crash.", "2.4.1/a.md", "Crash, crash, crash."),
        ("kiln 2.0", "Kiln v2.0.0.md", "# New\nIt is out.", "a.md", "Under the GPL."),
        ("2024", "z.md", "On 15.03.2024.", "a.md", "On 15.03.2023."),
        ("PTO", "Time off.md", "---\naliases: [PTO]\n---\nAsk first.", "a.md", "Other."),
        ("postmortem", "z.md", "---\ntags: postmortem\n---\nIt fell.", "a.md", "# Postmortem"),
        ("unpaid invoices", "z.md", f"Invoices. {PADDING}", "a.md", "# Invoices"),
        ("harbour master pay", "z.md", f"Harbour master, pay. {PADDING}", "a.md", "Pay master."),
        ("harbour master pay", "z.md", f"Pay the harbour master. {PADDING}", "a.md", SCATTERED),
        ('"daily notes"', "Daily notes.md", "# Journal\nOne a day.", "a.md", "Notes, daily."),
        ("upgrade 1.4.2 2.0.0", "z.md", f"1.4.2 {PADDING}", "a.md", "Upgrade 1.4.1, 2.0.1."),
        (f"does 1.4.2 {FIXES}", "z.md", "1.4.2 fixes a crash.", "a.md", f"2.4.1 does {FIXES}"),
        ("stern", "guide.md", MOORING, "guide (1).md", MOORING),
    ],
)
def test_what_is_first(best, query, name, text, other, other_text):
    assert best({name: text, other: other_text}, query)[0] == name


def test_a_named_file_is_shown_from_its_start(tmp_path):
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"Fees.md": f"{PADDING}\n## More\nFees, fees."}))
        assert found(index, "fees") == ["Fees.md:0", "Fees.md:1"]


def test_include_takes_a_folders_name(best):
    files = {"hr/pay/a.md": "Slip.", "b.md": "Slip too."}
    assert (
        best(files, "slip", include="hr") == best(files, "slip", include="hr/pay/") == [*files][:1]
    )


def test_a_folder_counts(best):
    files = {"kitchen/a.md": "Soak the beans.", "garden/b.md": "Stake the beans."}
    assert best(files, "garden beans")[0] == "garden/b.md"


def test_a_name_does_not_beat_the_answer(best):
    files = {"Invoice.md": "Use the blue form.", "a.md": "The deadline for an invoice is Monday."}
    assert best(files, "invoice deadline")[0] == "a.md"


def test_the_note_of_that_name_beats_a_long_page(best):
    page = "".join(f"## Daily notes {n}\n\nDaily notes are notes, daily.\n\n" for n in range(9))
    files = {"Plugins.md": page, "Daily notes.md": f"# Journal\n\nOne a day. {PADDING}"}
    files["Daily notes to print out.md"] = "Paper."
    assert best(files, "what are daily notes")[0] == "Daily notes.md"


@pytest.mark.parametrize(
    "query, exact, loose",
    [
        ("harbour master", "The harbour master.", "Master the harbour."),
        ("cost of living", "The cost of living.", "Living cost."),
        ("1.4.2", "Since v1.4.2.", "1.4.20 and 1.4.3 and 11.4.2 and 2.4.1"),
        ("v1.4", "Since 1.4.", "1.4.2"),
        ("crash in 10.0.0.1", "At 10.0.0.1.", "A crash in 10.0.1.0."),
        ("窑温很高", "窑温很高。", "很高，窑温，温很。"),
    ],
)
def test_what_was_typed_ranks_first_even_in_a_long_text(best, query, exact, loose):
    files = {"long.md": f"{PADDING} {exact}", "a.md": loose}
    assert best(files, query)[:2] == ["long.md", "a.md"]


def test_an_exact_phrase_is_found_below_hundreds_of_better_scores(best):
    page = "".join(f"# N{n}\n\nMaster of a harbour {n}.\n" for n in range(300))
    files = {"many.md": page, "long.md": f"{PADDING} harbour master"}
    assert best(files, "harbour master")[0] == "long.md"


@pytest.mark.parametrize(
    "query, expected",
    [
        ('"harbour master"', ["a.md"]),
        ("gate “Harbour Masters”", ["a.md"]),
        ('"master key" "harbour gate"', ["b.md"]),
        ('harbour "gate"', ["b.md"]),
        ('"github actions"', ["c.md"]),
        ('"很高"', ["c.md"]),
        ('"master harbour"', []),
        ('"master', ["a.md", "b.md"]),
        ('a 5" key and a 3" report', ["a.md", "b.md"]),
        ('one two three four five six seven "so called" key', ["b.md"]),  # a pasted sentence
        ('one two three four five six seven "wrote a report" key', ["a.md"]),
        ('"gate master"', []),  # which only the added parts of `master_key` would make
    ],
)
def test_quoted_words_must_stand_together(tmp_path, query, expected):
    files = {
        "a.md": "The harbour master wrote a report.",
        "b.md": "The master key and master_key open the harbour gate",
        "c.md": "GitHub Actions 窑温很高",
    }
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", files))
        assert sorted(found(index, query)) == [f"{name}:0" for name in expected]


def test_neither_a_vector_nor_a_name_brings_what_lacks_a_quoted_phrase(best):
    files = {"a.md": "The harbour master.", "b.md": "master harbour", "Harbour.md": "# X\nNo."}
    assert best(files, '"harbour master"') == ["a.md"]


def test_hundreds_of_copies_take_one_place(best):
    files = {f"v{n:03}/guide.md": MOORING for n in range(250)}
    files |= {"guide (1).md": MOORING, "fees.md": f"Each mooring costs a pound. {PADDING}"}
    hits = [each for each in best(files, "mooring") if each not in OTHERS]
    assert len(hits) == 2 and "fees.md" in hits


def test_short_texts_are_copies_only_under_the_names_of_copies(best):
    names = ["Rain.md", "Rain (1).md", "Copy of Rain.md", "Rain copy 2.md", "Monday.md"]
    assert sorted(best(dict.fromkeys(names, "Wet day."), "wet")[:2]) == ["Monday.md", "Rain.md"]


def test_the_copy_that_is_asked_for_is_the_one_shown(best):
    files = {f"{name}/guide.md": MOORING for name in ("dock", "quay")}
    assert best(files, "quay mooring")[0] == "quay/guide.md"
    assert best(files, "mooring", exclude="dock")[0] == "quay/guide.md"


def test_a_copy_stands_in_for_one_that_is_gone(tmp_path):
    with Index(tmp_path / "i.db") as index:
        index.update(write(tmp_path / "d", {"a/x.md": MOORING, "b/x.md": MOORING}))
        (tmp_path / "d/a/x.md").unlink()
        assert found(index, "mooring") == ["b/x.md:0"]


def test_one_body_under_other_headings_is_no_copy(best):
    files = {"a.md": f"# Yachts\n{MOORING}", "b.md": f"# Barges\n{MOORING}"}
    assert best(files, "stern")[:2] == ["a.md", "b.md"]
    files = {
        f"{name}.md": f"# {name}\n## Diet\nNo nuts, no shellfish and no eggs." for name in "AB"
    }
    assert best(files, "shellfish")[:2] == ["A.md", "B.md"]


def test_a_bare_heading_is_below_text_but_above_a_stray_word(best):
    files = {"Invoices.md": "# Invoices", "a.md": f"{PADDING} invoices"}
    assert best(files, "invoices")[:2] == ["a.md", "Invoices.md"]
    files = {"plans.md": "# Zeppelin trip", "b.md": f"{PADDING} trip"}
    assert best(files, "zeppelin trip")[0] == "plans.md"


def test_ties_beyond_the_depth_fall_alike_however_the_index_grew(tmp_path):
    names = [f"n{n:03}" for n in range(260)]
    random.Random(0).shuffle(names)
    with Index(tmp_path / "i.db") as index:
        for name in names:
            with index.document(name) as sink:
                index.chunker.chunk(f"Slip {name}x.", doc_id=name, sink=sink)
        assert found(index, "slip", limit=2) == ["n000:0", "n001:0"]


def test_passing_over_the_commonest_words_changes_no_hit(tmp_path, monkeypatch):
    rng, words = random.Random(0), [f"w{n}x" for n in range(300)]

    def some(count):
        return " ".join(rng.choices(words, [1 / (n + 1) for n in range(300)], k=count))

    files = {f"{n}.txt": "\n\n".join(some(20) for _ in range(50)) for n in range(50)}
    with Index(tmp_path / "i.db", DelimiterChunker()) as index:
        index.update(write(tmp_path / "d", files))
        queries = [some(4) for _ in range(30)]
        with index._database.reading() as reader:
            assert sum(bool(Finder(reader, parse(q), None)._rare_enough(100)) for q in queries) > 9
        quick = [found(index, query, limit=3) for query in queries]
        monkeypatch.setattr(Finder, "_rare_enough", lambda *_: "")
        assert quick == [found(index, query, limit=3) for query in queries]


def test_the_words_that_matched():
    text = "Use v1.4.2 of maxRetry, not 2.4.1. 窑温很高"
    spans = matched_spans("1.4.2 retry 窑温", text)
    assert [text[start:end] for start, end in spans] == ["v1.4.2", "maxRetry", "窑温"]


POTS = {f"{n:02}.md": f"Slip {'again ' * n}and pot{n}." for n in range(30)}


def test_a_reranker_puts_no_bare_heading_above_text(tmp_path):
    with Index(tmp_path / "i.db", rerank=lambda _, texts: [-len(t) for t in texts]) as index:
        index.update(write(tmp_path / "d", {"a.md": "# Slip", "b.md": "Slip is wet clay."}))
        assert found(index, "slip") == ["b.md:0", "a.md:0"]


@pytest.mark.parametrize(
    "words", ["slip --rerank docs", "--rerank slip docs", "slip docs --rerank"]
)
def test_the_word_after_rerank_need_not_be_a_model(tmp_path, monkeypatch, words):
    monkeypatch.chdir(write(tmp_path, {"docs/a.md": "Slip."}))
    arguments = build_parser().parse_args(["search", *words.split()])
    assert (arguments.query, arguments.folder, arguments.rerank) == ("slip", "docs", True)


def test_a_reranker_orders_the_best_twenty(tmp_path):
    asked = []

    def longest(query, texts):
        asked.append((query, len(texts)))
        return map(len, texts)

    with Index(tmp_path / "i.db", rerank=longest) as index:
        index.update(write(tmp_path / "d", POTS))
        assert found(index, "slip", limit=2) == ["19.md:0", "18.md:0"]
        hits = index.search("slip", 22)
        assert [hit.chunk.doc_id for hit in hits[19:]] == ["00.md", "20.md", "21.md"]
        assert hits[19].score > hits[20].score > hits[21].score
        assert "pot19" in index.context("slip", 50).text and not found(index, "nothing")
    assert set(asked) == {("slip", 20)}
    with Index(tmp_path / "i.db") as index:
        assert found(index, "slip", limit=1) == ["00.md:0"]


@pytest.mark.parametrize(
    "rerank, cause",
    [
        (3, "rerank must be"),
        (lambda query, texts: [1], "20 scores"),
        (lambda query, texts: None, "must return numbers"),
        (lambda query, texts: [float("nan")] * 20, "finite"),
    ],
)
def test_a_wrong_reranker(tmp_path, rerank, cause):
    with pytest.raises(OptionError, match=cause), Index(tmp_path / "i.db", rerank=rerank) as index:
        index.update(write(tmp_path / "d", POTS))
        index.search("slip")


def test_a_real_reranker_finds_the_answer(models, cli, tmp_path):
    pytest.importorskip("sentence_transformers")
    files = {
        "a.md": "How hot, how hot? The kiln, the kiln! So goes the song about a hot kiln.",
        "b.md": "A kiln gets to a temperature of 1,200 degrees Celsius.",
    }
    write(tmp_path / "docs", OTHERS | files)
    query = "how hot is a kiln in degrees fahrenheit"
    with Index(tmp_path / "i.db") as index:
        index.update(tmp_path / "docs")
        by_words = {hit.chunk.doc_id: hit.score for hit in index.search(query)}
    hits = map(json.loads, cli("search", query, "--rerank", "docs", "--json").out.splitlines())
    assert by_words["a.md"] > by_words["b.md"]
    assert [hit["chunk"]["doc_id"] for hit in hits] == ["b.md", "a.md"]
