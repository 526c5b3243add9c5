"""What `clean` drops whole takes no reader's words with it, and it says what it dropped."""

import html
import random
import re
from collections import Counter

import pytest
from cleaned import OPEN_HEAD
from test_clean import clean

from streamchunk import HybridChunker
from streamchunk._rewrite.survey import survey

OPENERS = [
    "<!--", "{/*", "%%", "<?php", "<!DOCTYPE", "<svg>", "<script>", "<style>", '<a href="',
    "<A b={", "![a](data:x,", "[a](http://b", '[a](b "', "{{< a", "<rt>",
]  # fmt: skip
CLOSERS = [
    "-->", "*/}", "%%", "?>", ">", "</svg>", "</script>", "</style>", '">', "}>", ")", '")', ">}}",
    "</rt>",
]  # fmt: skip
HEADINGS = ["\n# w3\n", "\n\n## w3\n\n", "\n\nw3\n---\n", "\n<h2>w3</h2>\n"]
IN_CODE = ["w5 `{}` w6", "```\nw5 {}\nw6\n```", "- w5\n  ~~~\n  {} w6\n  ~~~", "```\nw5 {} w6"]
PLACES = ["w5 {} w6", "- w5\n\n      {} w6", *IN_CODE]
WORDS = {f"w{n}" for n in range(1, 7)}


def words_of(document):
    return set(re.findall(r"w\d", "".join(chunk.text for chunk in clean(document))))


@pytest.mark.parametrize("opener", OPENERS)
def test_an_opener_in_prose_takes_no_later_words(opener):
    rng = random.Random(opener)
    for closer in CLOSERS:
        for heading in HEADINGS:
            margin, place = rng.choice(["", "- ", "> "]), rng.choice(PLACES).format(closer)
            document = f"{margin}w1 {opener} w2{heading}w4\n\n{place}\n"
            assert words_of(document) == WORDS, document


@pytest.mark.parametrize("opener, closer", list(zip(OPENERS[:8], CLOSERS, strict=False)))
@pytest.mark.parametrize("place", IN_CODE)
def test_a_closer_in_code_closes_nothing(opener, closer, place):
    assert words_of(f"w1\n\n{opener}\nw2\n\n# w3\n\nw4\n\n{place.format(closer)}\n") == WORDS


def struck(document, **options):
    chunker = HybridChunker(markup="clean", size=10**6, **options)
    return survey(chunker._plan, document).dropped, chunker.chunk(document)


@pytest.mark.parametrize(
    "document, dropped",
    [
        ("<table><tr><th>A<th>B<tr><td>A<td>2</table>",
         "<table><tr><th>|<th>|<tr><td>|<td>|</table>"),
        ('<Tab id="go" title="go">\r\n1.  [a](a)\r\n</Tab>',
         '<Tab id="go" title="|">|[|](a)|</Tab>'),
        (f"a\n\n<svg>{'<g/>' * 1100}</svg>", f"<svg>{'<g/>' * 1100}</svg>"),
        ("## A `b` {#c}\n| d | [e](f) |\n|--|--|", "{#c}|[|](f)"),
        ("::: {.callout-tip}\n" + "a " * 200 + "<!-- tip -->", "::: {.callout-|}|<!-- tip -->"),
    ],
)  # fmt: skip
def test_the_dropped_spans(document, dropped):
    assert "|".join(document[start:end] for start, end in struck(document)[0]) == dropped


def letters(text):
    return Counter(re.findall(r"[^\W_]", text.casefold()))


def test_on_real_pages_the_rest_is_what_the_chunks_hold(sites):
    """By letters, since a tag may part or join words. Cells that span are written again."""
    for name, document in sites.items():
        document = re.sub(r"(?s)\A---\n.*?\n---(\n|\Z)", "", document)
        dropped, chunks = struck(document, heading_level=1)
        edges = [0, *(edge for span in dropped for edge in span), len(document)]
        rest = " ".join(document[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        told = " ".join(c.body if c.kind == "heading" else c.text for c in chunks)
        if "/myst/" in name:  # Sphinx words these labels itself
            told = re.sub(r"(?<=\*\*)(Added|Changed) in version", "", told)
            told = told.replace("**See also", "**seealso")
        whole = told.casefold()
        for word in re.findall(r"[^\W_]+", html.unescape(rest)):
            assert word.casefold() in whole, (name, word)
        if OPEN_HEAD.search(document):  # a group's name is written for each of its columns
            continue
        if not re.search(r"span=|<ol|&#?\w+;|default=|^# .*\n(?s:.*)^# ", document, re.M):
            assert not letters(told) - letters(rest + " ".join(c.section for c in chunks)), name


@pytest.mark.parametrize(
    "document",
    [
        "In R, 5 %% 2 is 1 and 6 %% 2 is 0.",
        "Both x %% y and n %% k are remainders.",
        "Use %% for a percent sign, and %% again.",
        "Use %% for x, then %% again",
        "Match {/*.js,/*.ts} here.\nAlso {src/**/} files.",
        "The <svg> element holds shapes and\nends with </svg> always.",
        "<svg> holds shapes up to </svg> always.",
        "Put code between <script> and </script> tags.",
    ],
)
def test_delimiters_that_are_spoken_of_stay(document):
    assert [chunk.body for chunk in clean(document)] == [document]


@pytest.mark.parametrize("opener, closer", [("<think>", "</think>"), ("[THINK]", "[/THINK]")])
def test_a_peek_shows_no_reasoning_that_is_still_open(opener, closer):
    stream = HybridChunker(markup="clean").incremental(resumable=True)
    assert stream.push(f"{opener}\nsecret\n\n# Plan\n\nsecret") == stream.peek() == []
    stream.push(f"{closer}\nSix")
    assert [chunk.text for chunk in stream.peek()] == ["Six"]
