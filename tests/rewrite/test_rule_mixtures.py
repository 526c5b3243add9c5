"""No mixture of the rules' openers and closers makes the cleaner fail."""

import random

import pytest
from generated import DIALECTS, STANDARD, WILD

from streamchunk import HybridChunker
from streamchunk._rewrite.clean import dialects
from streamchunk._rewrite.clean.rules import Suffix

HALVES = [
    "{%", "{%-", "%}", "-%}", "/%}", "{% #", "{% end", "{% /", "{{<", ">}}", "{{%", "%}}", "{{< /",
    "{{< kbd", "{", "}", "{:", "{#a}", "{::comment}", "{:/}", "{/*", "*/}", '{" "}', "<!--", "-->",
    '<!-- FigureContent="', "<?", "?>", "<!DOCTYPE", "<svg>", "<svg a />", "</svg>", "<style>",
    "</style>", "<>", "</>", "<", ">", "/>", "<div hidden>", "<li hidden>", "<td hidden>", "</div>",
    "<span hidden>", "</span>", "<sup>", "</sup>", "<rt>", "<rp>(</rp>", "<v A>", "<xref:a>",
    "<a@b.c>",
    "<pre>", "</pre>", "<h2>", "</h2>", "<summary>", "[", "![", "]", "](", ")", "[[", "]]", "[a]:",
    "[a]: {{ b }}", "# {% $title %}", "`", "```", "~~~", "```{", ":::{", "{a}`", "^^^", "$", "\\(",
    "\\)", "\\[ ", "\\]", "\\end{a}", "\\", "&", "|", "|-|", ":", ":  a", "#", "-", "=", '"', "\f",
    "\f# a", '{attribution="a"}', "::: callout-tip", "::: {#thm-a}", "::: no-loc ", "a", "1",
    "```{=html}\n", "`<b>`{=html}", "+--+--+", "--- ---", "`a`{.b", "[]{#a}", ": a",
    "[# a", "](/a)",
    "<|ref|>a<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>", "collapsed:: true", "^a1b2c3",
]  # fmt: skip
PARTS = [*HALVES * 3, *DIALECTS, *WILD, *STANDARD]


def test_every_rule_has_an_opener_among_the_parts():
    """So that a new rule cannot stay out of the mixtures."""
    text = "\n".join(PARTS) + "\nThe <script> tag, and <svg> too\n"
    records = [
        each for rules in dialects.DIALECTS.values() for each in rules if type(each) is not Suffix
    ]
    assert [each.opener.pattern for each in records if not each.opener.search(text)] == []


@pytest.mark.parametrize("options", [{}, {"repair": True, "page_marker": True, "links": True}])
def test_mixtures_raise_nothing(options):
    rng, chunker = random.Random(1), HybridChunker(markup="clean", **options)
    for _ in range(12_000):
        parts = rng.choices(PARTS, k=rng.randint(2, 6))
        document = "".join(part + rng.choice(["", "", " ", " ", "\n", "\n\n"]) for part in parts)
        try:
            chunks = chunker.chunk(document)
        except Exception as error:
            error.add_note(repr(document))
            raise
        assert all(chunk.body.strip() for chunk in chunks), document
