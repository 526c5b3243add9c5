"""What OCR models, web readers and note apps leave in a document."""

import random
from unittest.mock import patch

import pytest
from test_clean import clean

from streamchunk import HybridChunker, Link
from streamchunk._rewrite.chain import Chain

UUID = "64f1c2aa-1b2c-4d3e-8f90-a1b2c3d4e5f6"
END = "<｜end▁of▁sentence｜>"
JINA = "Title: Tides\n\nURL Source: https://a.b/c\n\n"


def box(label):
    return f"<|ref|>{label}<|/ref|><|det|>[[1, 20, 300, 40], [5, 6, 7, 8]]<|/det|>"


def mark(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def lines(document, **options):
    clean(document, **options)  # which compares a character at a time with the whole
    text = Chain(HybridChunker(markup="clean", **options)._plan).feed(document, True).rstrip()
    return "\n".join(line.rstrip() for line in text.split("\n"))


CHANGED = [
    ("a ![[b.svg#icon]] c ![[d.png|left|300]] ![[e.png|A gull|20x30]]", "a c A gull"),
    ("[[#Tides]], [[Log#^a1b2c3]] and [[Log#Tides]]", "Tides, Log and Log#Tides"),
    ("Go ^abc123\n\n- b ^Xy7Kq2Lm\n- C. ^my-quote\n\n^123456\n\nd", "Go\n\n- b\n- C.\n\nd"),
    ("Meet at 10 ^3f9a1c\n\nIt is 2. ^abc123", "Meet at 10\n\nIt is 2."),
    (f"- a\n  id:: {UUID}\n  b\n\t- c\n\t  collapsed:: true\n\t  by:: d",
     "- a\n  b\n  - c\n    by:: d"),
    (f"{box('text')}\na\n{box('image_caption')}\nb{END}", "a\n\nb"),
    (f"{box('title')}# a\n{box('text')} b\n\n{END}\n", "# a\n\nb"),
    (f"{box('Total')}{box('due')}\n{box('net_pay')}", "Total due\nnet_pay"),
    (f"a.{mark('cite', 'turn0search3')} b{mark('filecite', 'turn1file0', 'L1-L5')}c", "a. b c"),
    ("At " + mark("entity", '["city", "Troms\\u00f8", 0]') + ".", "At Tromsø."),
    (mark("navlist", "More news", "turn0news1,turn0news2"), "More news"),
    ("a ![img-0.jpeg](img-0.jpeg) b![C:\\My files\\c.PNG](d)e", "a b e"),
    ("a ![my dog.png](x/my%20dog.png) [![b.gif](c)](d) ![e.png][f] g", "a g"),
    ("a ![Screenshot 2024-01-02 at 10.11.12 AM.png](b)", "a"),
    ("a ![][image1] b![][image2] ![][3]", "a b"),
    ('> [a](/b-\n> c_(d)-\n> e "f") g', "> a g"),
    ("![a](img/b-\nc.png)", "a"),
    ("[\n\n## a\n\nb\n\n](/c)[\n\n## d\n\ne\n\n](f)\n\ng", "## a\n\nb\n\n## d\n\ne\n\ng"),
    ("[![a](b)\n\n### c](https://d.e)\n\nf", "a\n\n### c\n\nf"),
    ("[### a\n\nb [1].](/c) d", "### a\n\nb [1]. d"),
    ("- [a\n\n  b](/c)\n- d", "- a\n\n  b\n- d"),
    ("[![](a)\\\\\n\\\\\n**b** \\\\\n\\\\\nc](d)", "**b**\nc"),
    ("[a\\\\\n### b\\\\\n\\\\\nc](/d)", "a\n\n### b\n\nc"),
    (JINA + "Published Time: 2024\n\nMarkdown Content:\na", "# Tides\n\na"),
    (JINA + "Markdown Content:\n\n# Tides\n\na", "# Tides\n\na"),
    (JINA + "Markdown Content:\nPort\n===\n\na", "Tides\n\n# Port\n\na"),
    (JINA + "Warning: 404\n\nMarkdown Content:\na", "# Tides\n\nWarning: 404\n\na"),
    ("Title: \n\nURL Source: http://a.b\n\nMarkdown Content:\na", "a"),
]  # fmt: skip
UNCHANGED = [
    "r ^2\n\nPin ^1.2.3\n\ngrep ^server1\n\nAgreed. ^Robert\n\nx^a1b2c3\n\na ^a1b2c3 b",
    "It is 2 ^abc123\n\nor x ^123abc\n\n(a + b) ^ab12cd\n\nmask = ^ff0000",
    "grep ^md5sum\n\nmatch ^win32api\n\nTry ^i18next",
    "id:: 7\ncollapsed:: in 1907\nrating:: 5",
    f"```\nid:: {UUID}\na ^a1b2c3\n{box('text')}\n{END}\n```",
    f"`{box('text')}` and {END} end a text, as <|ref|>a<|/ref|> does not.",
    "\ue200 is a boat, and \ue201 a buoy. " + mark("products", '{"name": "Oar"}'),
    "vec![][0] and int[][n] and ![][]",
    "[0, 5 is open.\n\nSo is 3](see below).",
    "[\n\n1, 2\n\n]\n\n(a)",
    "[\n\n```\n](/a)\n```",
    "[sic](and/\nor)",
    "[\n\n" + "a " * 2100 + "b](/c)",
    JINA + "The bar dries.",
    "Title: Mate\n\nMarkdown Content:\na",
]


@pytest.mark.parametrize("options", [{}, {"links": True, "page_marker": True}])
@pytest.mark.parametrize("document, cleaned", CHANGED)
def test_markup_goes(document, cleaned, options):
    assert lines(document, **options) == cleaned


@pytest.mark.parametrize("document", UNCHANGED, ids=range(len(UNCHANGED)))
def test_what_only_looks_like_it_stays(document):
    assert lines(document, size=5000) == document


@pytest.mark.parametrize(
    "document, cleaned",
    [
        ("![The plot in a.png](b.png) ![Node.js](c) [d.png](d.png)",
         "The plot in a.png Node.js d.png"),
        ("[a\n\nb](/c)\n\nd\n\n\\[e](/c)", "a\n\nb\n\nd\n\n[e](/c)"),
        ("[a](b) C:\\\\\nd", "a C:\\\nd"),
    ],
)  # fmt: skip
def test_text_beside_markup_stays(document, cleaned):
    assert lines(document) == cleaned


@pytest.mark.parametrize(
    "document",
    [
        JINA + "Markdown Content:\na",
        "# Tides ^a1b2c3\na",
        "# ![logo.png](b) Tides\na",
        "[\n\n# Tides](/b)\n\na",
        "# " + mark("entity", '["topic","Tides"]') + "\na",
    ],
)
def test_titles(document):
    assert [chunk.headings for chunk in clean(document)] == [("Tides",)]


@pytest.mark.parametrize(
    "document, link",
    [
        ("[a](/b-\nc)", Link("a", "/b-c", False)),
        ("a ![b.png](c.png)", Link("", "c.png", True)),
        ("[a\\\\\nb](c)", Link("a b", "c", False)),
        ("[\n\na\n\n](/b)", Link("", "/b", False)),
        ("[[#a]]", Link("a", "#a", False)),
    ],
)
def test_targets_are_noted(document, link):
    assert [chunk.links for chunk in clean(document, links=True)] == [(link,)]


@pytest.mark.parametrize("options", [{}, {"links": True, "page_marker": True, "repair": True}])
def test_mixtures_depend_neither_on_pieces_nor_on_fast_paths(options):
    rng = random.Random(1)
    parts = [line for document, _ in CHANGED for line in document.split("\n")]
    parts += ["[", "](/c)", "- ", "> ", "# ", "`", "|a|\n|-|\n|", "\f", "<div>", "---"] * 3
    for _ in range(300):
        chosen = rng.choices(parts, k=rng.randint(2, 9))
        document = "".join(part + rng.choice(["", " ", "\n", "\n\n"]) for part in chosen)
        chunks = clean(document, size=8, **options)
        with patch("streamchunk._rewrite.clean.cleaner._HAS_FAST_PATHS", False):
            assert clean(document, size=8, **options) == chunks, document


def test_a_stream_resumes_anywhere():
    chunker = HybridChunker(markup="clean", links=True)
    document = "\n\n".join(document for document, _ in CHANGED[-12:])
    whole, stream, chunks = chunker.chunk(document), chunker.incremental(resumable=True), []
    for start in range(0, len(document), 5):
        chunks += stream.push(document[start : start + 5])
        resumed = chunker.incremental(resume=stream.checkpoint())
        assert chunks + resumed.push(document[start + 5 :]) + resumed.finish() == whole
