"""Reading Markdown: sections, titles and anchors."""

import json
import random
import re
import sys
import threading

import mistletoe
import pytest
from generated import STANDARD
from markdown_it import MarkdownIt
from mistletoe.span_token import SpanToken
from oracle import (
    MARKDOWN_IT_DEPARTS,
    expected_headings,
    has_fence_in_html,
    inline_text,
    scanned_headings,
)

from streamchunk import HierarchicalChunker, HybridChunker, WindowChunker
from streamchunk._parse.headings import plain_title
from streamchunk._parse.inline import plain_text


def sections(document, **options):
    return [
        (chunk.headings, chunk.body)
        for chunk in WindowChunker(markup="keep", **options).chunk(document)
    ]


@pytest.mark.parametrize("markup", ["keep", "clean"])
@pytest.mark.parametrize("kind", [WindowChunker, HybridChunker, HierarchicalChunker])
def test_heading_cases(data, kind, markup):
    chunker = kind(markup=markup)
    cases = json.loads((data / "heading-cases.json").read_text(encoding="utf-8"))
    assert len(cases) == 53
    for case in cases:
        chunks = chunker.chunk(case["markdown"])
        for word, headings in case["expect"].items():
            assert {c.headings for c in chunks if word in c.body} == {tuple(headings)}, case["name"]
        assert not [word for word in case["absent"] for chunk in chunks if word in chunk.text]


def test_spec_examples_agree_with_markdown_it(spec_examples):
    assert len(spec_examples) == 655
    examples = [example for example in spec_examples if not has_fence_in_html(example["markdown"])]
    assert len(examples) == 654
    for example in examples:
        document = "Lead.\n\n" + example["markdown"]
        assert scanned_headings(document) == expected_headings(document), document
        # What follows an example shows whether the scanner was left in the right state.
        for probed in (document + tail for tail in ("# After\n", "===\n", "\n# After\n")):
            found, expected = scanned_headings(probed), expected_headings(probed)
            assert [h[:2] for h in found] == [h[:2] for h in expected], probed


def test_combinations_of_blocks_agree_with_markdown_it():
    rng = random.Random(1)
    for _ in range(4000):
        document = "Lead.\n\n" + "".join(
            block + rng.choice(["\n", "\n", "\n\n"]) for block in rng.choices(STANDARD, k=5)
        )
        if not MARKDOWN_IT_DEPARTS.search(document) and not has_fence_in_html(document):
            assert scanned_headings(document) == expected_headings(document), document


def test_near_misses_of_the_usual_blocks_are_read_as_the_plain_scanner_reads_them():
    rng = random.Random(3)
    starts = ["", "", "", "- ", "- ", "* ", "  ", " ", "-", "# ", "```", "<!--", "<", "+ ", "> "]
    rests = ["", "a", "a", "a b", "a|b", "-|-", "-->", ">", "p>", "[a]: b", '{"', "**", "#", "\t"]
    rests += ["a ", "a #", "a#", "`", "``"]
    for _ in range(6000):
        lines = (rng.choice(starts) + rng.choice(rests) for _ in range(6))
        scanned_headings("".join(line + rng.choice(["\n", "\n\n"]) for line in lines) + "end")


def test_an_indented_line_lazily_continues_a_nested_quote():
    assert scanned_headings("> > a\n    # b\nc\n===\n") == []


def test_tabs_in_nested_quotes_stop_at_the_lines_own_columns():
    assert scanned_headings(">  > \t* \t>\t text, not code\nlazy\n==\n") == []


def test_markers_beyond_the_nesting_limit_are_text():
    assert scanned_headings("> " * 32 + "# Quoted\nTitle\n---\n") == [(3, 2, "Title")]
    assert scanned_headings("> " * 33 + "# Text\nlazy\n---\n") == []


@pytest.mark.parametrize("target", ["/a)", "/a(", "/a(b)", "/a\\)", "(((a)))", "/a\\"])
def test_a_definitions_target_has_balanced_parentheses(target):
    document = f"[ref]: {target}\n===\n"
    assert scanned_headings(document) == expected_headings(document)


def test_a_definitions_title_may_be_lazy():
    assert scanned_headings('> [a]: /b\n"title"\n===\n') == []


def test_corpus_titles_agree_with_markdown_it(corpus):
    for name, document in corpus.items():
        if not document.startswith("---") and "$$" not in document:
            assert scanned_headings(document) == expected_headings(document), name


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("The **fast** `ramp` mode", "The fast ramp mode"),
        ("[Batch](a.md) ![alt](b.png) <i>x</i>", "Batch alt x"),
        ("a[i][j] and `Vec<T>` `&amp;`", "a[i][j] and Vec<T> &amp;"),
        ("Q&amp;A ?a=1&copy=2 &notit; &#35;", "Q&A ?a=1&copy=2 &notit; #"),
        ("x<br>y <!-- a -- b --> z", "x y z"),
        ("\\*a\\* \\\\`b` ~~c~~ <https://d.e>", "*a* \\b c https://d.e"),
        ("Named { #id }", "Named"),
        ("Keeps {braces} and `{#this}`", "Keeps {braces} and {#this}"),
        ("*" * 400 + "a" + "*" * 400, "*" * 400 + "a" + "*" * 400),
    ],
)
def test_titles_are_plain_text(source, title):
    assert sections(f"# {source}\ntext") == [((title,), "text")]


def test_simple_spans_in_titles_equal_the_parser():
    rng = random.Random(2)
    parser = MarkdownIt()
    parts = ["`", "`", "a", "a", "é", " ", " ", "*", "**", "_", ".", "<c>", " *a*", " **a b**"]
    for _ in range(8000):
        source = "".join(rng.choices(parts, k=rng.randint(1, 9))).strip()
        assert plain_title(source) == " ".join(plain_text(source).split()), source
        if set(source) <= set("`a "):
            assert plain_title(source) == inline_text(parser.parseInline(source)[0]), source


def test_anchors():
    titles = [
        "Set up!",
        "Set up",
        "Set up-1",
        "Own {#set-up-9}",
        "Café & 茶",
        "हिन्दी",
        "🎉",
        "Set up",
    ]
    chunks = WindowChunker(markup="keep").chunk(
        "before\n" + "".join(f"# {title}\nx\n" for title in titles)
    )
    assert [chunk.anchor for chunk in chunks] == [
        None, "set-up", "set-up-1", "set-up-1-1", "set-up-9", "café--茶", "हिन्दी", None, "set-up-2",
    ]  # fmt: skip


def test_repeated_anchors_are_numbered_as_github_numbers_them():
    rng = random.Random(6)
    for _ in range(200):
        titles, taken, counters = (
            rng.choices(["a", "a", "a-1", "a-2", "a-1-1", "a-01"], k=9),
            [],
            {},
        )
        for title in titles:
            anchor = title
            while anchor in taken:
                counters[title] = counters.get(title, 0) + 1
                anchor = f"{title}-{counters[title]}"
            taken.append(anchor)
        assert [
            c.anchor
            for c in WindowChunker(markup="keep").chunk("".join(f"# {t}\n" for t in titles))
        ] == taken


def test_deeper_headings_stay_in_the_body_but_number_anchors():
    chunks = WindowChunker(heading_level=1, markup="keep").chunk("# A\n## B\nx\n# B\ny")
    assert [(c.body, c.anchor) for c in chunks] == [("## B\nx", "a"), ("y", "b-1")]


def test_a_heading_alone_is_a_chunk():
    first, second = WindowChunker(markup="keep").chunk("# A\n## *B*  \n\nC\n-\n")
    assert (first.kind, first.text, first.body) == ("heading", "# A > B", "## *B*")
    assert (second.text, second.body, second.start_line, second.end_line) == (
        "# A > C",
        "C\n-",
        4,
        5,
    )
    assert WindowChunker(prefix=False, markup="keep").chunk("# A\n## B")[0].text == "B"


def test_an_empty_title_cuts_but_adds_nothing():
    assert sections("# A\nx\n##\ny\n#\nz\n#\n") == [(("A",), "x"), (("A",), "y"), ((), "z")]
    assert sections("# A\n##\n") == [(("A",), "##")]


@pytest.mark.parametrize(
    ("body", "is_heading"),
    [
        ("# " + "a" * 1022, True),
        ("# " + "a" * 1023, False),
        ("a" * 256 + "\n===", True),
        ("a" * 257 + "\n===", False),
        ("#\u3000Wide", True),
        ("a\u2028# b", False),
        ("$$\n# a\n$$", False),
        ("\\[\na\n=\n\\]", False),
        ("$$\nx\n\n# a", True),
        ("$$ x\ny\n$$\n# a", True),
        ("<!-- " + "x " * 2000 + "-->\n# a", True),
        ("> " * 50 + "```\n# a", True),
        ("# a | b\n--|--", True),
    ],
    ids=lambda value: str(value)[:20],
)
def test_departures_and_limits(body, is_heading):
    assert bool(sections(f"Lead.\n\n{body}\n\nend")[-1][0]) is is_heading


def test_long_payloads_are_left_out():
    short, long = "A" * 255, "A" * 254 + "=="
    document = f"![a](data:image/png;base64,{short}) ![b](data:image/png;base64,{long}) end"
    (chunk,) = WindowChunker(markup="keep").chunk(document)
    assert chunk.body == document.replace(long, "")
    assert (chunk.start, chunk.end) == (0, len(document))


def test_a_long_run_of_blanks_ends_a_chunk():
    assert [body for _, body in sections("a" + " " * 1024 + "b" + "\n" * 1025 + "c")] == [
        "a" + " " * 1024 + "b",
        "c",
    ]


class Mention(SpanToken):
    pattern = re.compile(r"@(\w+)")


class HostRenderer(mistletoe.HtmlRenderer):
    def __init__(self):
        super().__init__(Mention)

    def render_mention(self, token):
        return "<mention>"


def test_threads_share_a_chunker_beside_a_host_that_uses_mistletoe():
    chunker, wrong = WindowChunker(markup="keep"), []

    def chunk(number):
        for _ in range(400):
            (chunk,) = chunker.chunk(f"# *a* `code {number}` @bob a[i][j] &copy x\ntext")
            if chunk.headings != (f"a code {number} @bob a[i][j] &copy x",):
                wrong.append(chunk.headings)

    threads = [threading.Thread(target=chunk, args=(number,)) for number in range(3)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with HostRenderer() as renderer:
            for thread in threads:
                thread.start()
            while any(thread.is_alive() for thread in threads):
                page = renderer.render(mistletoe.Document("`host` @ann <b>x</b>"))
                assert page == "<p><code>host</code> <mention> <b>x</b></p>\n"
    finally:
        sys.setswitchinterval(interval)
        for thread in threads:
            thread.join()
    assert wrong == []


@pytest.mark.parametrize("kind", [WindowChunker, HybridChunker])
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
def test_code_and_math_neither_make_nor_hide_a_heading(kind, lead):
    chunker = kind(markup="keep")
    assert [c.headings for c in chunker.chunk(lead + "# Yes\nText")] == [(), ("Yes",)]


@pytest.mark.parametrize(
    "title, anchor", [("m² and ½", "m-and-"), ("![Logo](a) Kiln", "-kiln"), ("`![a](b)`", "ab")]
)
def test_anchors_follow_github(title, anchor):
    assert WindowChunker(markup="keep").chunk(f"# {title}\nText")[0].anchor == anchor
