"""`markup="strip"`."""

import random
import re
from collections import Counter

import pytest
from generated import prose
from oracle import PARSER, inline_text

from streamchunk import WindowChunker

WHOLE = WindowChunker(size=10**6, markup="strip", prefix=False, heading_level=1)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("See **bold** and [a link](u)", "See bold and a link"),
        ("```py\nx = a*b*c &amp; <y>\n```\nafter", "x = a*b*c &amp; <y> after"),
        ("    a_b_ `c`", "a_b_ `c`"),
        ("> - one\n>   two\n> 1. three", "one two three"),
        ("| a | b |\n|:--|--:|\n| `c\\|d` | *e* |", "a b c\\|d e"),
        ("## Deep *one* ##\nUnder\n---\n***\ntext", "Deep one Under text"),
        ("<div class='x'>\n<b>in</b>side &lt; a*b*c</div>", "inside < a*b*c"),
        ("<!--\nhidden\n\nmore -->shown\n\n<script>\nx()\n</script>\nend", "shown end"),
        ("[ref]: /target\n  'title'\n[^1]: note", "[^1]: note"),
        ("a\\\nb  \nc&nbsp;d ![alt](i.png) &copy=2", "a b c d alt &copy=2"),
    ],
)
def test_plain_words(source, words):
    assert [chunk.body for chunk in WHOLE.chunk(source)] == [words]


def test_sizes_count_plain_words_and_spans_enclose_their_markup():
    document = "# T\n\nSee **bold** and [a link](u)"
    chunks = WindowChunker(size=1, markup="strip").chunk(document)
    assert [document[c.start : c.end] for c in chunks] == [
        "See",
        "**bold**",
        "and",
        "[a",
        "link](u)",
    ]
    assert chunks[1].text == "# T\n\nbold"


def test_a_section_of_markup_alone_is_its_heading():
    (chunk,) = WindowChunker(markup="strip").chunk("# T\n<!-- " + "x " * 30_000 + "-->\n")
    assert (chunk.kind, chunk.text) == ("heading", "# T")


def test_long_paragraphs_agree_with_markdown_it():
    rng = random.Random(3)
    for _ in range(60):
        source = "Start " + prose(rng, 600).replace("\x00", "")
        (chunk,) = WHOLE.chunk(source)
        assert chunk.body == inline_text(PARSER.parseInline(source)[0])


def test_the_corpus_keeps_the_words_that_markdown_it_shows(corpus):
    chunker = WindowChunker(size=50, overlap=0, markup="strip")
    for name, document in corpus.items():
        chunks = chunker.chunk(document)
        ours = " ".join([*(chunk.body for chunk in chunks), *(chunk.section for chunk in chunks)])
        tokens = PARSER.parse(document[chunks[0].start if chunks and chunks[0].metadata else 0 :])
        shown = [
            inline_text(token) if token.type == "inline" else token.content
            for before, token in zip([None, *tokens], tokens, strict=False)
            if token.type in ("inline", "fence", "code_block")
            and not (before and before.tag.startswith("h"))
        ]
        missing = Counter(re.findall("[A-Za-z]", " ".join(shown))) - Counter(ours)
        assert not missing, name
