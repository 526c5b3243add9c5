"""Shapes that public bug reports describe, under released options."""

import random

import pytest
import regex
from case_checks import check_case, read_cases, tables

from streamchunk import HybridChunker, SentenceChunker, WindowChunker, create_chunker

CASES = read_cases("faults.json")


def bodies(chunker, document):
    chunks = chunker.chunk(document)
    assert list(chunker.stream(iter(document))) == chunks
    return [chunk.body for chunk in chunks]


@pytest.mark.parametrize("name", CASES)
def test_case(name, request):
    if "tokenizer" in CASES[name]["options"]:
        request.getfixturevalue("vocabularies")
    check_case(CASES[name])


@pytest.mark.parametrize("chunker", [WindowChunker(), HybridChunker()], ids=repr)
@pytest.mark.parametrize(
    "lead",
    [
        "<Note>\nRun:\n~~~sh\n\n# no\n~~~\n</Note>\n\n",
        "$$\na\n\n$$\n",
        "$$a\n\nb\n$$\n",
        "So $$a\nb\n$$\n",
        "b\n$$\n```\n\n# no\n```\n",
        "$$\n# no\n$$\n",
    ],
)
def test_code_and_math_neither_make_nor_hide_a_heading(chunker, lead):
    assert [c.headings for c in chunker.chunk(lead + "# Yes\nText")] == [(), ("Yes",)]


@pytest.mark.parametrize("strategy", ["hybrid", "hierarchical", "parent_child"])
@pytest.mark.parametrize("margin", ["", "> "])
def test_the_parts_of_a_row_keep_their_columns(strategy, margin):
    row = "| North \\| 1 | " + " | ".join(f"{word} " * 25 for word in ("aa", "bb", "cc")) + " |"
    document = "".join(f"{margin}{line}\n" for line in ["| K | aa | bb | cc |", "|-|-|-|-|", row])
    for size in range(80, 200, 7):
        chunker = create_chunker(strategy, size=size, unit="chars")
        chunks = chunker.chunk(document)
        assert list(chunker.stream(iter(document))) == chunks
        for chunk in chunks:
            ((header, *rows),) = tables(chunk.text)
            for cells in rows:
                assert cells[0] == "North | 1"
                assert all(
                    set(c.split()) <= {h} for h, c in zip(header[1:], cells[1:], strict=True)
                )


@pytest.mark.parametrize("strategy", ["hybrid", "sentence", "parent_child", "hierarchical"])
@pytest.mark.parametrize("overlap", [0, 0.3])
def test_no_chunk_ends_on_a_deeper_heading(strategy, overlap):
    rng = random.Random(0)
    parts = [rng.choice(["### H\n", "### H\n#### H\n"]) + "Fire it. " * n for n in range(1, 30)]
    for size in (40, 90, 250):
        chunker = create_chunker(
            strategy, size=size, unit="chars", heading_level=1, overlap=overlap
        )
        assert not [body for body in bodies(chunker, "\n\n".join(parts)) if body.endswith("# H")]


@pytest.mark.parametrize(
    "sentences",
    [
        ["See Fig. 3.", "It is hot."],
        ["It is hot.", "2.1. It is."],
        ["Il dit « Oui. »", "Elle part donc."],
        ["値は３．１４である．", "次はこれである．"],
        ["བཀྲ་ཤིས་བདེ་ལེགས།", "ཁྱེད་རང་བདེ་པོ།"],
        ["Really so‽", "Yes it is."],
    ],
)
def test_sentence_ends(sentences):
    chunker = SentenceChunker(size=max(map(len, sentences)) + 6, unit="chars")
    assert bodies(chunker, " ".join(sentences)) == sentences


CLUSTERS = [
    "น้ำ",
    "ที่",
    "ก",
    "क्षि",
    "ស្តី",
    "각",
    "\u1100\u1161\u11a8",
    "🇩🇪",
    "👨‍👩‍👧",
    "é",
    "👍🏽",
    "窑",
    "a",
]


@pytest.mark.parametrize("strategy", ["window", "recursive", "hybrid", "sentence", "delimiter"])
@pytest.mark.parametrize("unit", ["words", "approx-tokens", "chars"])
def test_no_cut_splits_a_cluster(strategy, unit):
    rng = random.Random(strategy + unit)
    for size in range(6, 20):
        document = "".join(rng.choices(CLUSTERS, k=150))
        edges = {0, *(found.end() for found in regex.finditer(r"\X", document))}
        chunker = create_chunker(strategy, size=size, unit=unit, overlap=rng.randrange(size))
        chunks = chunker.chunk(document)
        assert {edge for chunk in chunks for edge in (chunk.start, chunk.end)} <= edges
        assert list(chunker.stream(iter(document))) == chunks


def test_a_form_feed_ends_the_line_but_not_its_number():
    document = "a\fb\n\f# T\nc\f\fd\n\fPage 9\ne"
    chunker = HybridChunker(page_marker=r"\f(?:Page (\d+))?")
    assert bodies(chunker, document) == [document[c.start : c.end] for c in chunker.chunk(document)]
    assert [(c.body, c.section, c.page, c.start_line) for c in chunker.chunk(document)] == [
        ("a", "", 1, 1), ("b", "", 2, 1), ("c", "T", 3, 3), ("d", "T", 5, 3), ("e", "T", 9, 5),
    ]  # fmt: skip


@pytest.mark.parametrize("wrap", ["\n", "\r\n", "\n    ", " ", "&#10;", "%0A", "%2B"])
@pytest.mark.parametrize("last", ["QQ==", "QQ%3D%3D", "QUJD"])
def test_a_payload_may_be_wrapped_or_percent_encoded(wrap, last):
    document = f"![a](data:;base64,{('QUJD' * 19 + wrap) * 5}{last})\nAn hour."
    assert bodies(WindowChunker(), document) == ["![a](data:;base64,)\nAn hour."]
    (chunk,) = WindowChunker().chunk(document)
    assert (chunk.end, chunk.end_line) == (len(document), document.count("\n") + 1)


def test_words_after_a_payload_stay():
    document = f"[a]: data:;base64,{('QUJD' * 19 + chr(10)) * 5}Done\nhere"
    assert bodies(WindowChunker(), document) == ["[a]: data:;base64,\nDone\nhere"]


@pytest.mark.parametrize(
    "title, anchor", [("m² and ½", "m-and-"), ("![Logo](a) Kiln", "-kiln"), ("`![a](b)`", "ab")]
)
def test_anchors_follow_github(title, anchor):
    assert WindowChunker().chunk(f"# {title}\nText")[0].anchor == anchor


@pytest.mark.parametrize(
    "lead, part",
    [
        ("<table>", "<tr><td><b>Cone 6</b><td><i>1222</i>"),
        ("<ul>", "<li><b>Cone 6</b><BR>"),
        ("<p>", "<b>Cone</b><i>"),
        ("```\n", "fire(a, "),
    ],
)
def test_what_is_never_closed_gives_no_slivers(lead, part):
    found = bodies(HybridChunker(size=1000, unit="chars"), lead + part * 400)
    assert min(map(len, found[:-2])) > 900
    assert all(body.startswith(part[:4]) for body in found[1:] if lead in ("<table>", "<ul>"))
