"""What each strategy does beyond the common guarantees."""

import json
import logging
import random
import re
import statistics

import pytest
from case_checks import bodies, tables
from contract import keeping
from oracle import PARSER, leaves_fence_open

from streamchunk import (
    AdaptiveChunker,
    DelimiterChunker,
    FixedChunker,
    HierarchicalChunker,
    HybridChunker,
    ParentChildChunker,
    RecursiveChunker,
    SentenceChunker,
    WindowChunker,
)


def texts(chunker, document):
    return [chunk.text for chunk in chunker.chunk(document)]


def hybrid(size, document, **options):
    return texts(HybridChunker(size=size, unit="chars", markup="keep", **options), document)


def sentences(count, start=0):
    return " ".join(f"Sentence number {n} is about kilns." for n in range(start, start + count))


@pytest.mark.parametrize(
    "block",
    [
        "```py\na = 1\n\nb = 2\nc = 3\n```",
        "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |",
        "$$\nx = 1 \\\\\ny = 2 \\\\\nz = 3\n$$",
        "- one. Two.\n\n  three\n  - four\n  - five",
    ],
)
def test_a_block_that_fits_is_never_cut(block):
    for size in range(len(block), len(block) + 40):
        for overlap in (0, 12):
            parts = hybrid(
                size, f"Some text. Some more.\n\n{block}\n- last\n\nEnd.", overlap=overlap
            )
            assert any(block in part for part in parts), size


def test_a_table_is_cut_between_rows_under_its_squeezed_header():
    head = "| Name     | Heat   |\n|:---------|-------:|\n"
    chunks = HybridChunker(size=80, unit="chars", markup="keep").chunk(
        head + "".join(f"| cone {n} | 99{n} |\n" for n in range(6))
    )
    assert [chunk.text for chunk in chunks[1:]] == [
        "| Name | Heat |\n|:---|---:|\n| cone 2 | 992 |\n| cone 3 | 993 |",
        "| Name | Heat |\n|:---|---:|\n| cone 4 | 994 |\n| cone 5 | 995 |",
    ]
    assert {chunk.kind for chunk in chunks} == {"table"}


def test_code_is_cut_at_the_least_indent_and_refenced():
    functions = [f"@cached\ndef f{n}():\n    x = {n}\n\n    return x" for n in range(3)]
    parts = hybrid(80, "~~~py title=a\n" + "\n\n".join(functions) + "\n~~~")
    assert parts[1:] == [f"~~~py\n{function}\n~~~" for function in functions[1:]]
    assert parts[0] == f"~~~py title=a\n{functions[0]}\n~~~"


@pytest.mark.parametrize(
    ("first", "margin"),
    [("", ""), ("- ", "  "), ("> ", "> "), ("10. - ", "      "), ("> 1. ", ">    ")],
)
def test_every_part_of_a_nested_fence_parses_as_code(first, margin):
    lines = [f"    line_{n}()" for n in range(30)]
    document = first + f"\n{margin}".join(["```rust", *lines, "```"])
    for chunker in (
        HybridChunker(size=150, unit="chars", markup="keep"),
        HybridChunker(size=9, markup="keep"),
    ):
        found = []
        for part in texts(chunker, "# T\n\n" + document):
            (fence,) = [token for token in PARSER.parse(part) if token.type == "fence"]
            assert fence.info == "rust" and fence.content and not leaves_fence_open(part)
            found += fence.content.splitlines()
        assert found == lines


@pytest.mark.parametrize("fence", ["", "```"])
@pytest.mark.parametrize(
    ("data", "start"),
    [
        (
            json.dumps(
                [{"id": n, "a": ["x, y", {"b": n}]} for n in range(30)], separators=(",", ":")
            ),
            '{"id"',
        ),
        (json.dumps([{"id": n, "a": [1, 2]} for n in range(30)], indent=2), '{\n    "id"'),
        ("<all>" + "<row><a>One. Two.</a><b><c/></b></row>" * 30 + "</all>", "<row>"),
    ],
    ids=["minified", "indented", "xml"],
)
def test_data_is_cut_at_the_shallowest_element(fence, data, start):
    chunks = HybridChunker(size=200, unit="chars", markup="keep").chunk(f"{fence}\n{data}\n{fence}")
    assert len(chunks) > 3 and all(chunk.body.lstrip().startswith(start) for chunk in chunks[1:])


def test_a_chunk_that_starts_at_a_deeply_indented_fence_still_holds_a_fence():
    document = "1.  Some words go here first, and then some more.\n\n"
    document += "    ```py\n    y = 1\n    ```\n\n    Go on."
    last = texts(HybridChunker(size=10, markup="keep"), document)[-1]
    assert [t.content for t in PARSER.parse(last) if t.type in ("fence", "inline")] == [
        "y = 1\n",
        "Go on.",
    ]


def test_prose_is_not_cut_inside_a_link_or_code_span():
    document = "see [the docs. Really good](a.md) and `call it. Now` or else " * 6
    for size in range(36, 90):
        for part in hybrid(size, document):
            assert part.count("[") == part.count(")") and part.count("`") % 2 == 0


@pytest.mark.parametrize("lead", ["Run this:", "Table 2. Heat by cone", "**Like so:**"])
def test_a_lead_in_stays_with_its_block(lead):
    block = "```\n" + "code line\n" * 8 + "```"
    assert hybrid(130, f"{sentences(2)}\n\n{lead}\n\n{block}") == [
        sentences(2),
        f"{lead}\n\n{block}",
    ]


def test_a_lead_in_stays_with_the_first_item_of_a_list_that_must_be_cut():
    before, first = "Some text. " * 6, "- " + "Step one. " * 34
    document = f"{before}\n\nDo this:\n\n{first}\n\n- " + "Step two. " * 9
    assert hybrid(400, document)[:2] == [before.strip(), f"Do this:\n\n{first.strip()}"]


def test_a_caption_stays_with_the_figure_above_it():
    figure = "![kiln](k.png)\n\nFigure 1: The kiln at night."
    assert hybrid(60, f"One two three four five six seven.\n\n{figure}")[1] == figure


@pytest.mark.parametrize(
    ("lists", "margin"),
    [
        ("1. item\n", "    "),
        ("-\titem\n", "\t"),
        ("- a\n  - b\n", "    "),
        ("> 10. item\n>", ">     "),
        ("10. item\n", "    > "),
    ],
)
@pytest.mark.parametrize("size", [70, 80, 110])
def test_every_part_of_a_deeply_indented_table_parses_as_a_table(lists, margin, size):
    lines = ["|a|b|", "|-|-|", *["| x | y |"] * 12]
    parts = hybrid(size, lists + "".join(f"\n{margin}{line}" for line in lines))
    rows = [
        sum(token.type == "td_open" for token in PARSER.parse(part)) / 2 - part.count("| x")
        for part in parts
    ]
    assert len(parts) > 1 and not any(rows), parts


def test_a_cell_that_must_be_cut_starts_beside_its_key():
    table = "| name | note |\n|---|---|\n| kiln | " + "Hot day. " * 15 + "|"
    assert "| kiln | Hot day." in texts(HybridChunker(size=20, markup="keep"), table)[0]


def test_minified_data_right_under_a_line_of_text():
    data = json.dumps([{"id": n, "note": "Done. Next"} for n in range(6)], separators=(",", ":"))
    first, *rest = hybrid(80, f"Response:\n{data}")
    assert first.startswith("Response:\n[{") and all(part.startswith('{"id"') for part in rest)
    assert len(HierarchicalChunker(markup="keep").chunk(f"Response:\n{data}")) == 1


def test_a_sentence_that_a_converter_broke_stays_together():
    broken = "The kiln was left to cool for\n\nthree whole days, and then it was opened."
    assert hybrid(110, f"{sentences(2)}\n\n{broken}") == [sentences(2), broken]


def test_a_line_too_long_to_have_been_wrapped_is_a_paragraph():
    first, second = (f"{name}: " + "The kiln is hot. " * 11 + "Wait." for name in ("Ann", "Bo"))
    assert hybrid(300, f"{first}\n{second}") == [first, second]
    # Neither a wrapped line nor one that stops in mid-sentence beats a later sentence.
    for line in (first.replace("hot. ", "hot.\n"), first.removesuffix(".")):
        assert hybrid(300, f"{line}\n{second}" + " Then more." * 9)[0].startswith(f"{line}\nBo")


def test_no_sliver_at_the_end_of_a_section():
    assert [part.count(".") for part in hybrid(350, sentences(11))] == [7, 4]


def test_min_size_joins_under_the_common_headings():
    document = (
        f"# Guide\n## A\none\n## B\n{sentences(2)}\n## C\n{sentences(3)}\n# Other\n{sentences(9)}"
    )
    chunks = HybridChunker(size=50, min_size=5, markup="keep").chunk(document)
    assert chunks[0].text == f"# Guide\n\n## A\none\n## B\n{sentences(2)}"
    assert [chunk.section for chunk in chunks] == ["Guide", "Guide > C", "Other", "Other"]


@pytest.mark.parametrize("gap", ["\n\f\n", "\n" * 1100], ids=["page", "blanks"])
@pytest.mark.parametrize(("inner", "path"), [("", "A"), ("### In\n", "A > In")])
def test_a_heading_that_a_break_parts_from_its_text_is_not_joined_away(gap, inner, path):
    chunker = HybridChunker(min_size=9, page_marker="\f", markup="keep")
    document = f"## A{gap}{inner}one\n## B\ntwo"
    assert texts(chunker, document) == [f"# {path}\n\none", "# B\n\ntwo"]


def test_a_shortened_heading_is_joined_whole_or_not_at_all():
    title = " ".join(f"word{n}" for n in range(100))
    chunker = AdaptiveChunker(size=20, unit="words", markup="keep")
    assert title in texts(chunker, f"one\n# {title}")[-1]


def test_hierarchical_kinds():
    document = "# T\nText.\n\n- a\n\n- ```\n  b\n  ```\n\n| a |\n|---|"
    document += "\n```\nc\n```\n\n    d\n\n> e\n>\n> f"
    chunks = HierarchicalChunker(markup="keep").chunk(document)
    assert [chunk.kind for chunk in chunks] == ["text", "list", "table", "code", "code", "text"]
    assert chunks[4].body == "    d"


def test_sentences_pack_across_paragraphs_and_overlap_whole():
    chunker = SentenceChunker(size=20, overlap=8, markup="keep")
    parts = texts(chunker, sentences(2) + "\n\n" + sentences(3, 2))
    assert [re.findall(r"\d", part) for part in parts] == [["0", "1", "2"], ["2", "3", "4"]]
    assert parts[1] == sentences(3, 2)


def test_parents_are_hybrid_chunks_followed_by_their_children():
    document = "# T\n\n" + "\n\n".join(sentences(n) for n in (3, 9, 1, 14))
    chunks = ParentChildChunker(size=12, markup="keep").chunk(document)
    assert [c.text for c in chunks if c.kind == "parent"] == texts(
        HybridChunker(size=60, markup="keep"), document
    )
    for chunk in chunks:
        parent = chunk if chunk.kind == "parent" else parent  # noqa: F821
        assert chunk.parent_id == (None if chunk is parent else parent.id)


def sample(rng, length, headings):
    parts = []
    while sum(map(len, parts)) < length:
        parts.append(f"{'#' * rng.randint(1, 3)} Title\n\n" if rng.random() < headings else "")
        parts.append(sentences(rng.choice([1, 1, 2, 5, 20])) + "\n\n")
    return "".join(parts)[:length].strip()


@pytest.mark.parametrize("headings", [0, 0.3, 1])
def test_adaptive_tiers(headings):
    rng, chunker = random.Random(4), AdaptiveChunker(markup="keep")
    for low, high, fewest, most in ((210, 599, 1, 1), (603, 999, 1, 3), (1003, 3000, 3, 5)):
        for _ in range(60):
            chunks = chunker.chunk(sample(rng, rng.randint(low, high), headings))
            assert fewest <= len(chunks) <= most
            assert min(len(chunk.text) for chunk in chunks) >= 200
    for length, largest, has_parents in (
        (7000, 1200, False),
        (30_000, 1500, True),
        (90_000, 2000, True),
    ):
        chunks = chunker.chunk(sample(rng, length, headings))
        sizes = [chunk.size for chunk in chunks if chunk.kind != "parent"]
        assert min(sizes) >= 200 and max(sizes) <= largest
        assert headings or statistics.median(sizes) > largest / 2
        assert (len(sizes) < len(chunks)) is has_parents


def test_adaptive_keeps_a_cv_together_and_says_why(caplog):
    cv = "# A. Potter\n\n" + "".join(f"## Post {n}\n\n{'Threw pots. ' * 10}\n\n" for n in range(14))
    with caplog.at_level(logging.INFO, "streamchunk"):
        assert 3 <= len(AdaptiveChunker(markup="keep").chunk(cv)) <= 5
    assert "chose hybrid" in caplog.text and "because it has only 1,8" in caplog.text
    assert max(chunk.size for chunk in AdaptiveChunker(size=300, markup="keep").chunk(cv)) <= 300
    assert len(AdaptiveChunker(min_size=0, markup="keep").chunk(cv)) == 14


def test_plain_text_strategies():
    assert texts(FixedChunker(size=4, overlap=1), "abcdefghij") == ["abcd", "defg", "ghij"]
    assert texts(FixedChunker(size=3, overlap=0), " a b     c ") == [" a ", "b  ", "c "]
    assert texts(DelimiterChunker(delimiter="。"), "第一段。第二段。。第三段") == [
        "第一段",
        "第二段",
        "第三段",
    ]
    assert texts(DelimiterChunker(delimiter=["-", "->"], size=5), "a->b-cc dd ee") == [
        "a",
        "b",
        "cc dd",
        "ee",
    ]
    paragraphs = ["First paragraph.", "Second one.", "And the third."]
    assert texts(RecursiveChunker(size=20, overlap=0), "\n\n".join(paragraphs)) == paragraphs
    assert texts(RecursiveChunker(size=4, overlap=0), "가나다라마바사아자차") == [
        "가나다라",
        "마바사아",
        "자차",
    ]
    assert texts(RecursiveChunker(size=12, overlap=5), "one two three four") == [
        "one two",
        "two three",
        "three four",
    ]
    assert texts(RecursiveChunker(size=5, overlap=2), "abcdefgh") == ["abcde", "defgh"]


def test_an_overlap_that_gives_way_leaves_no_fragment():
    second = "Ten eleven twelve. Thirteen fourteen."
    assert (
        texts(RecursiveChunker(size=40, overlap=16), f"Alpha beta gamma delta.\n\n{second}")[1]
        == second
    )


def test_a_part_is_out_as_soon_as_its_delimiter_is():
    engine = DelimiterChunker(delimiter="<END>").incremental()
    assert engine.push("one<EN") == []
    assert [chunk.text for chunk in engine.push("D>")] == ["one"]


def test_keywords():
    document = (
        "# Glaze\n\nThe kiln and the kiln shelf: it's a [glaze](https://x.org/spam). Kiln 42."
    )
    document += "\n# 窑\n窑温很高，窑温的控制"
    english, chinese = WindowChunker(keywords=3, markup="keep").chunk(document)
    assert english.keywords == ("kiln", "glaze", "shelf")
    assert chinese.keywords[0] == "窑温"


@pytest.mark.parametrize(
    ("pattern", "marker", "pages"),
    [
        ("<!-- PageBreak -->", "<!-- PageBreak -->", [1, 2, 3]),
        (r"\f", "\f", [1, 2, 3]),
        (r"\{(\d+)\}-+", "{7}------", [1, 7, 7]),
        ("-{3,}", "-----", [1, 2, 3]),
    ],
)
def test_pages(pattern, marker, pages):
    chunks = HybridChunker(page_marker=pattern, markup="keep").chunk(
        f"# T\none\n{marker}\ntwo\n\n{marker}\nthree"
    )
    assert [chunk.text for chunk in chunks] == ["# T\n\none", "# T\n\ntwo", "# T\n\nthree"]
    assert [chunk.page for chunk in chunks] == pages


def test_corpus_fences_and_tables_read_on_their_own(corpus, vocabularies):
    import tiktoken

    encode = tiktoken.get_encoding("cl100k_base").encode_ordinary
    chunker, cut_tables = HybridChunker(size=256, unit="tokens", markup="keep"), 0
    for name, document in corpus.items():
        lines = document.split("\n")
        tables = [token.map for token in PARSER.parse(document) if token.type == "table_open"]
        for chunk in chunker.chunk(document):
            assert not leaves_fence_open(chunk.text) or leaves_fence_open(document), (name, chunk)
            parsed = sum(token.type == "table_open" for token in PARSER.parse(chunk.text))
            touched = [
                first for first, end in tables if chunk.start_line <= end and chunk.end_line > first
            ]
            cut_tables += any(chunk.start_line > first + 1 for first in touched)
            if parsed < len(touched):
                heads = ["\n".join(lines[first : first + 2]) for first in touched]
                squeezed = [re.sub("-{4,}", "---", re.sub(" +", " ", head)) for head in heads]
                assert max(len(encode(head)) for head in squeezed) > 128, (name, chunk)
    assert cut_tables > 100


@pytest.mark.parametrize("overlap", [0, 0.2])
def test_corpus_blocks_that_fit_are_whole(corpus, overlap):
    chunker, checked = (
        HybridChunker(size=500, unit="chars", overlap=overlap, prefix=False, markup="keep"),
        0,
    )
    for name, document in corpus.items():
        lines, chunks = document.split("\n"), chunker.chunk(document)
        for token in [] if "$$" in document else PARSER.parse(document):
            if token.type in ("table_open", "fence", "code_block", "list_item_open"):
                block = "\n".join(lines[slice(*token.map)]).rstrip(" >\n")
                if (
                    len(block) <= 490
                    and ";base64," not in block
                    and token.map[0] >= chunks[0].start_line
                ):
                    assert any(block.strip() in chunk.body for chunk in chunks), (name, block)
                    checked += 1
    assert checked > 3000


@pytest.mark.parametrize("strategy", ["hybrid", "hierarchical", "parent_child"])
@pytest.mark.parametrize("margin", ["", "> "])
def test_the_parts_of_a_row_keep_their_columns(strategy, margin):
    row = "| North \\| 1 | " + " | ".join(f"{word} " * 25 for word in ("aa", "bb", "cc")) + " |"
    document = "".join(f"{margin}{line}\n" for line in ["| K | aa | bb | cc |", "|-|-|-|-|", row])
    for size in range(80, 200, 7):
        chunker = keeping(strategy, size=size, unit="chars")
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
        chunker = keeping(strategy, size=size, unit="chars", heading_level=1, overlap=overlap)
        assert not [body for body in bodies(chunker, "\n\n".join(parts)) if body.endswith("# H")]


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
    found = bodies(HybridChunker(size=1000, unit="chars", markup="keep"), lead + part * 400)
    assert min(map(len, found[:-2])) > 900
    assert all(body.startswith(part[:4]) for body in found[1:] if lead in ("<table>", "<ul>"))


@pytest.mark.parametrize(
    "line", ["| {} | fired |\n", "- Pot {} was fired\n", "Pot {} was fired.\n\n"]
)
def test_stable_cuts_fall_back_into_step(line):
    lines = ["| a | b |\n|-|-|\n" * (line[0] == "|"), *(line.format(n * n) for n in range(600))]
    edited = [*lines[:9], line.format("new"), *lines[9:]]

    def new_chunks(**options):
        before, after = (hybrid(300, "".join(each), **options) for each in (lines, edited))
        assert all(text.endswith(("|", "fired", ".")) for text in after)
        return len(set(after) - set(before))

    assert new_chunks(stable=True) <= 3 < new_chunks()


def test_stable_takes_no_worse_boundary_and_leaves_sections_that_fit():
    paragraph = "It held. " * 9 + "End."
    assert all(t.endswith("End.") for t in hybrid(200, f"{paragraph}\n\n" * 30, stable=True))
    sections = f"# A\n{paragraph}\n\n{paragraph}\n" * 3
    assert hybrid(200, sections, stable=True) == hybrid(200, sections)
