"""Pandoc's own Markdown: its tables become pipe tables, and its attributes leave nothing."""

import pytest

from streamchunk import HybridChunker

FARES = "| Port | Fare |\n|---|---|\n| Alder | 20 |\n| Birch | 31 |"
SIMPLE = "  Port    Fare\n  ------- ------\n  Alder   20\n  Birch   31\n"
RULER, RULE = "  ------- ------\n", "  --------------\n"
BORDER, DOUBLE = "+-------+------+\n", "+=======+======+\n"
HEAD, ALDER, BIRCH = "| Port  | Fare |\n", "| Alder | 20   |\n", "| Birch | 31   |\n"
GRID = BORDER + HEAD + DOUBLE + ALDER + BORDER + BIRCH + BORDER


def within(margin, text):
    return "".join(margin + line for line in text.splitlines(keepends=True))


REWRITTEN = {
    "simple": (SIMPLE + "\nAfter.", FARES + "\n\nAfter."),
    "simple, unindented": ("Port   Fare\n-----  ----\nAlder    20\nBirch    31", FARES),
    "simple, in a quote": (within("> ", SIMPLE), within("> ", FARES)),
    "simple, above prose": (SIMPLE + "Children go free.", FARES + "\n\nChildren go free."),
    "empty corner below a list": (
        "-   a\n\n          2020\n" + RULER + "  Alder   20\n",
        "- a\n\n| | 2020 |\n|---|---|\n| Alder | 20 |",
    ),
    "empty row": (SIMPLE.replace("20\n", "20\n" + " " * 10 + "\n"), FARES),
    "word over its column": (SIMPLE + "  Cedarwood  4", FARES + "\n| Cedarwood | 4 |"),
    "pipe in a cell": (SIMPLE + "  a|b     4", FARES + "\n| a\\|b | 4 |"),
    "wide characters": (SIMPLE + "  港口港  4 5", FARES + "\n| 港口港 | 4 5 |"),
    "one column": ("  Port\n  -------\n  Alder\n", "| Port |\n|---|\n| Alder |"),
    "box": (
        RULE + "  Mind the\n  gap\n\n" + RULE + "\nAfter.",
        "| Mind the gap |\n|---|\n\nAfter.",
    ),
    "headerless": (RULER + SIMPLE.replace(RULER, "") + RULER, FARES),
    "multiline": (
        RULE
        + "  Port    Full\n          fare\n"
        + RULER
        + "  Old     20\n  quay\n\n  Birch   31\n"
        + RULE,
        "| Port | Full fare |\n|---|---|\n| Old quay | 20 |\n| Birch | 31 |",
    ),
    "multiline, without blank lines": (RULE + SIMPLE + RULE, FARES),
    "multiline, left open": (
        RULE + SIMPLE.replace("20\n", "20\n\n") + "\nAfter.",
        FARES + "\n\nAfter.",
    ),
    "caption": (SIMPLE + "\n  : Fares {#tbl:fares}\n", FARES + "\n\nFares"),
    "grid": (GRID + "\nAfter.", FARES + "\n\nAfter."),
    "grid, in an item": ("- " + within("  ", GRID)[2:], "- " + within("  ", FARES)[2:]),
    "grid of a database": (BORDER + HEAD + BORDER + ALDER + BIRCH + BORDER, FARES),
    "grid with blocks": (
        GRID + "| Old\\  | > a  |\n| quay  | > b  |\n" + BORDER,
        FARES + "\n| Old quay | a b |",
    ),
    "grid, wide characters": (
        GRID + "| 港口  | 4    |\n| 北    |      |\n" + BORDER,
        FARES + "\n| 港口北 | 4 |",
    ),
    "grid, out of line": (GRID + "| Cedarwood | 4 |\n" + BORDER, FARES + "\n| Cedarwood | 4 |"),
    "cell over columns": (GRID + "| No boat + bus|\n" + BORDER, FARES + "\n| No boat + bus | |"),
    "cell over rows": (
        GRID + "| Cedar | 4    |\n|       +------+\n|       | 5    |\n" + BORDER,
        FARES + "\n| Cedar | 4 |\n| | 5 |",
    ),
    "chopped words": (
        GRID + "| S     | the  |\n| ystem | fare |\n| Conti |      |\n| nuous |      |\n" + BORDER,
        FARES + "\n| System Continuous | the fare |",
    ),
    "words that fill a column": (
        GRID + "| Old   | 4    |\n| ferry |      |\n" + BORDER,
        FARES + "\n| Old ferry | 4 |",
    ),
    "wrapped span": ("A [b\nc]{.underline} d", "A b\nc d"),
    "empty spans": ("[]{#a.xhtml#b}\n\nAt []{#7 .page}dawn", "At dawn"),
    "span in a heading": ("# [Tides]{.underline}", "# Tides"),
    "span with brackets": ('[\\[]{.a}1[\\]]{.b\nepub:type="c\nd"}', "[1]"),
    "wrapped list": ('> ![A](a.png){width="1in"\n> height="2in"} b `c`{.d\n> .e}', "> A b `c`"),
    "raw spans": ("a`<br>`{=html}b `<b>`{=html}c`</b>`{=html} `\\d`{=tex}", "a b c `\\d`"),
    "raw block": (
        "```{=html}\n<p>Seen</p>\n\nToo\n\n```\nText\n\n```\nx\n```",
        "Seen\n\nToo\n\nText\n\n```\nx\n```",
    ),
    "raw script": ("a\n\n```{=html}\n<script>\nb\n\nc\n</script>\n```\nd", "a\n\nd"),
    "raw table": (
        "```{=html}\n<table><tr><th>Port<th>Fare<tr><td>Alder<td>20\n<tr><td>Birch<td>31</table>\n```\nAfter.",
        FARES + "\n\nAfter.",
    ),
    "raw block of another language": ("```{=latex}\n\\a\n```", "```latex\n\\a\n```"),
    "div": (
        '::: {.cell a="{\\"b\\":1}"}\nc\n:::\n\n::: {role="d" aria-label="e"}\nf\n:::',
        "c\n\nf",
    ),
    "code before attributes": ("a `[b](c)`{l=md} d\n", "a `[b](c)` d"),
    "spaced rule": ("--- --- ---\nSome text", "Some text"),
}
UNCHANGED = [
    "Code:\n\n" + within("    ", SIMPLE).rstrip(),
    "Code:\n\n" + within("    ", GRID).rstrip(),
    "+-+-+-+\n|a|b|c|\n+-+-+-+",
    "+---+   +---+\n| a |-->| b |\n+---+   +---+",
    "+---+\nText",
    "A set `a`{1,\n2} and f(x){a=1\nb} and int[]{1, 2}",
    ": no caption",
    "Write ```{=html} to open a raw block.",
    "Write ```{=latex} or ```{=html} above it.",
    "Write ```{.python} above it, or ```{#lst-a}",
    "A lone `{=tex} closes nothing.",
]


def cleaned(markdown):
    return "\n\n".join(chunk.body for chunk in HybridChunker(markup="clean").chunk(markdown))


@pytest.mark.parametrize("name", REWRITTEN)
def test_rewritten(name):
    markdown, expected = REWRITTEN[name]
    assert cleaned(markdown).rstrip() == expected


@pytest.mark.parametrize("markdown", UNCHANGED)
def test_unchanged(markdown):
    assert cleaned(markdown).split() == markdown.split()


@pytest.mark.parametrize("heading", ["--------\nTides\n--------", "  Tides\n  -----"])
def test_an_underlined_heading_is_no_table(heading):
    (chunk,) = HybridChunker(markup="clean").chunk(heading + "\n  Text")
    assert (list(chunk.headings), chunk.body) == (["Tides"], "Text")


def test_a_wrapped_cell_keeps_its_link():
    markdown = GRID + "| [Old  | 4    |\n| q](u) |      |\n" + BORDER
    (chunk,) = HybridChunker(markup="clean", links=True).chunk(markdown)
    assert [(link.text, link.url) for link in chunk.links] == [("Old q", "u")]


@pytest.mark.parametrize("options", [{}, {"page_marker": True, "repair": True, "links": True}])
def test_characters_give_the_chunks_of_batch(options):
    chunker = HybridChunker(markup="clean", size=20, **options)
    for markdown in [*(source for source, _ in REWRITTEN.values()), *UNCHANGED]:
        assert list(chunker.stream(iter(markdown))) == chunker.chunk(markdown), markdown
