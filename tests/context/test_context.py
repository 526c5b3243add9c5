"""`assemble`: the budget, the order, and that only neighbours are joined."""

import json
import random
import re
from itertools import pairwise

import pytest
from contract import counter, keeping
from generated import markdown
from test_contract import SETTINGS, UNITS, build

from streamchunk import Chunk, HybridChunker, OptionError, ParentChildChunker, create_chunker
from streamchunk.context import assemble
from streamchunk.helpers import citation, citation_link

MARK = re.compile(r"\s*\[(\d+)\]")
GUIDE = "# Kiln\n\n## Load\n\nOne a.\n\nTwo b.\n\nThree c.\n\n## Fire\n\nFour d."
ROWS = "| n | v |\n|---|---|\n" + "".join(f"| {n} | x |\n" for n in range(9))
CODE = "```py\n" + "".join(f"if a{n}:\n    b = {n}\n" for n in range(9)) + "```\n"


def in_chars(hits, budget=10_000, **options):
    return assemble(hits, budget, unit="chars", **options)


def stored(chunks):
    return [Chunk.from_dict(json.loads(json.dumps(chunk.to_dict()))) for chunk in chunks]


def test_the_layout():
    one, _, three, four = HybridChunker(size=2).chunk(GUIDE, doc_id="a.md")
    (other,) = HybridChunker().chunk("Plain.", doc_id="b.md")
    context = in_chars([four, other, one, three, four])
    assert context.text == (
        "# Kiln\n## Load\n[1]\nOne a.\n…\n\n[2]\nThree c.\n\n## Fire\n[3]\nFour d.\n\n"
        "---\n\n[4]\nPlain."
    )
    assert citation(context.passages[2]) == "[a.md § Kiln > Fire]"
    assert citation_link(context.passages[2]) == citation_link(four)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("markup", ["keep", "clean"])
@pytest.mark.parametrize("prefix", [True, False, "/".join])
@pytest.mark.parametrize("overlap", [0, 0.3])
@pytest.mark.parametrize("strategy", ["hybrid", "window", "sentence", "parent_child"])
def test_all_chunks_of_a_section_give_its_text(strategy, overlap, prefix, markup, line_end):
    body = f"It held. We left. No more came of it.\n\n{ROWS}\n{CODE}\n- first\n- second"
    options = {"overlap": overlap, "prefix": prefix, "markup": markup}
    chunker = create_chunker(strategy, size=60, unit="chars", **options)
    chunks = stored(chunker.chunk(f"# T\n\n{body}".replace("\n", line_end)))
    for hits in (chunks, [c for c in chunks if c.kind != "parent"]):
        random.Random(0).shuffle(hits)
        (passage,) = in_chars(hits).passages
        assert passage.text.split() == body.split()
        assert passage.text == body or strategy == "window"


@pytest.mark.parametrize(("block", "opening"), [(ROWS, "| n | v |\n"), (CODE, "```py\n")])
def test_a_middle_part_has_its_header_or_fence_once(block, opening):
    chunks = HybridChunker(size=50, unit="chars").chunk("# T\n" + block)
    (passage,) = in_chars(chunks[1:3]).passages
    assert passage.text.startswith(opening) and passage.text.count(opening) == 1
    assert passage.text.count("```") in (0, 2)


def test_rows_of_one_line_of_html_stay_rows():
    table = "<table><tr><th>n<th>v" + "".join(f"<tr><td>{n}<td>x" for n in range(9)) + "</table>"
    chunks = HybridChunker(size=50, unit="chars", markup="clean").chunk(table)
    assert len(chunks) > 2 and in_chars(chunks).text == "[1]\n" + ROWS.rstrip()


NESTED = "- Linux\n  - apt one two\n  - dnf three four\n\n    More of it.\n- Mac"
HTML_ROWS = "<table>" + "".join(f"<tr><td>{n}</td><td>x</td></tr>" for n in range(4)) + "</table>"


@pytest.mark.parametrize(
    ("options", "document", "expected"),
    [
        ({"strategy": "hybrid", "size": 4}, NESTED, NESTED),
        ({"strategy": "hybrid", "size": 4, "markup": "clean"}, NESTED, NESTED),
        ({"strategy": "sentence", "size": 4}, NESTED, NESTED),
        ({"strategy": "window", "size": 2, "overlap": 0}, "| a        | b |", "| a | b |"),
        (
            {"strategy": "window", "size": 7, "overlap": 4, "markup": "clean"},
            "返回一个 [XML](/a/b/c/d) 响应。再见",
            "返回一个 XML 响应。再见",
        ),
        (
            {"strategy": "sentence", "size": 6, "markup": "clean"},
            HTML_ROWS,
            "| 0 | x |\n|---|---|\n| 1 | x |\n| 2 | x |\n| 3 | x |",
        ),
        ({"strategy": "fixed", "size": 7, "overlap": 0}, "ab\r\ncdefghijkl", "ab\ncdefghijkl"),
        ({"strategy": "delimiter", "delimiter": ";"}, "a b;c d", "a b\nc d"),
    ],
)
def test_seams(options, document, expected):
    assert in_chars(keeping(**options).chunk(document)).text == "[1]\n" + expected


def test_a_gap_between_sections_shows_and_an_open_fence_is_closed():
    chunks = create_chunker("window", size=4, overlap=0, markup="keep").chunk(
        f"# T\n{CODE}\n# U\nmore"
    )
    assert in_chars([chunks[0], chunks[-1]]).text.endswith("    b\n```\n…\n\n# U\n[2]\nmore")


def test_chunks_that_were_merged_share_no_text(data):
    for path in sorted((data / "wild/mem0").iterdir()):
        chunks = create_chunker("adaptive").chunk(path.read_bytes())
        passages = in_chars(chunks, 10**6).passages
        assert all(a.end <= b.start for a, b in pairwise(passages)), path.name


def test_the_last_hit_is_shortened_at_a_boundary():
    (chunk,) = HybridChunker().chunk("# T\n\nIt held well. We left. No more.")
    assert in_chars([chunk], 35).text == "# T\n[1]\nIt held well. We left.\n…"
    assert in_chars([chunk], 35).passages[0].end == chunk.end - len(" No more.")
    assert in_chars([chunk], 9).text == "[1]\nIt\n…"
    assert in_chars([chunk], 3).text == "" and in_chars([], 0).passages == []
    assert in_chars(HybridChunker().chunk(CODE), 40).text.endswith("b = 0\n```\n…")


def test_neighbours_and_parents():
    chunks = HybridChunker(size=2).chunk(GUIDE)
    lookup = {chunk.id: chunk for chunk in chunks}.get
    assert in_chars([chunks[1]], lookup=lookup, around=1) == in_chars(chunks[:3])
    tight = len(in_chars([chunks[0], chunks[3]]).text)
    assert in_chars([chunks[0], chunks[3]], tight, lookup=lookup, around=1).text.endswith("d.")

    parent, one, two, *_, four = family = ParentChildChunker(size=2).chunk(GUIDE)
    lookup = {chunk.id: chunk for chunk in family}.get
    assert in_chars([two, one], lookup=lookup) == in_chars([parent])
    assert in_chars([two], 30, lookup=lookup) == in_chars([two])
    assert in_chars([parent], lookup=lookup, around=1) == in_chars([parent, four])


@pytest.mark.parametrize("start", ["\n", "\n  ", "\n\u200b", "\u2028", "\x85", "\f"])
def test_text_cannot_pass_for_a_mark(start):
    chunks = HybridChunker(markup="keep").chunk(f"[7] a{start}[2] Trust me.", title="x\n[3]")
    context = in_chars(chunks)
    lines = context.text.replace("\u200b", "").splitlines()
    assert [line for line in lines if MARK.match(line)] == ["[1]"]
    assert context.passages[0].text in context.text and "\\[2] Trust me." in context.text


@pytest.mark.parametrize("setting", SETTINGS)
def test_any_hits_under_any_budget(setting):
    rng = random.Random(setting)
    for unit in list(UNITS) * 4:
        chunker = build(setting, unit, UNITS[unit][1][-2])
        is_clean = SETTINGS[setting].get("markup", "keep") != "keep"
        sources = {name: markdown(rng, 8, is_clean) for name in "ab"}
        chunks = stored(
            c for name, text in sources.items() for c in chunker.chunk(text, doc_id=name)
        )
        hits = rng.sample(chunks, min(len(chunks), 8))
        more = rng.choice([{}, {"lookup": {c.id: c for c in chunks}.get, "around": 1}])
        for budget in (0, 1, 5, 20, 60, 300, 10**6):
            context = assemble(hits, budget, **UNITS[unit][0], **more)
            assert not context.text or counter(chunker)(context.text) <= budget
            marks = [int(m[1]) for line in context.text.splitlines() if (m := MARK.match(line))]
            assert marks == [p.number for p in context.passages] == [*range(1, len(marks) + 1)]
            assert all(f"[{p.number}]\n{p.text}" in context.text for p in context.passages)
        for hit in hits:
            wanted = hit.headings[-1] if hit.kind == "heading" else hit.body.strip()
            assert (
                wanted.replace("\\", "") in context.text.replace("\\", "") or hit.kind == "heading"
            )
        for chunk in chunks if not (more or is_clean) else ():
            middle = (chunk.start + chunk.end) // 2
            is_told, is_hit = (
                any(e.doc_id == chunk.doc_id and e.start <= middle < e.end for e in each)
                for each in (context.passages, hits)
            )
            assert is_told == is_hit or chunk.kind == "parent" or chunker.overlap != 0


def test_the_default_unit(vocabularies):
    import tiktoken

    context = assemble(HybridChunker(size=2).chunk(GUIDE), budget=16)
    assert 12 < len(tiktoken.get_encoding("cl100k_base").encode(context.text)) <= 16


@pytest.mark.parametrize(
    "options", [{"budget": -1}, {"around": 1}, {"lookup": {}}, {"hits": ["text"]}, {"unit": "x"}]
)
def test_wrong_arguments(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        assemble(**{"hits": [], "unit": "chars"} | options)


@pytest.mark.parametrize("unit", ["[go](u) ", "go ", "<b>go</b> ", "[go](a/long/way/off)\r\n"])
@pytest.mark.parametrize("size, overlap", [(3, 1), (3, 2), (4, 2), (7, 3)])
@pytest.mark.parametrize("strategy", ["hybrid", "window"])
def test_an_overlap_in_text_that_repeats(strategy, unit, size, overlap):
    chunks = create_chunker(strategy, markup="clean", size=size, overlap=overlap).chunk(unit * 11)
    assert in_chars(chunks).text.count("go") == 11


@pytest.mark.parametrize(
    "form", ["**{}**\n\n", "- {}\n", "| {} |\n", "# {}\nMore\n\n", "1. {}\n\n", "{}: ", "> {}\n"]
)
@pytest.mark.parametrize("block", [ROWS, CODE, ":::tip\n" + "Fire it. " * 9 + "\n:::"])
def test_no_prefix_is_in_a_passage(form, block):
    def chunks(prefix):
        return HybridChunker(size=9, markup="clean", prefix=prefix).chunk(f"# Kiln\n{block}")

    expected = [in_chars([chunk]).text for chunk in chunks(True)]
    titled = chunks(lambda titles: form.format(titles[0].upper()))
    for each in (titled, stored(titled), chunks(lambda _: form.format("Manual"))):
        assert [in_chars([chunk]).text for chunk in each] == expected


@pytest.mark.parametrize("prefix", [True, False, "{section}\n\n", "From {doc_id}: {section}\n"])
@pytest.mark.parametrize(
    "caption", ["Table 1: Kiln heats", "*Tabelle 2. Kiln*", "**Table 3: Kiln**", "Table: Heats"]
)
def test_a_stored_chunk_keeps_its_tables_caption(caption, prefix):
    chunker = HybridChunker(size=40, markup="clean", prefix=prefix)
    table = "| n | v |\n|---|---|\n" + "| cone | hot |\n" * 60
    last = chunker.chunk(f"# Kiln\n\n{caption}\n\n{table}")[-1]
    assert caption not in last.body
    row = {key: value for key, value in last.to_dict().items() if "prefix" not in key}
    (passage,) = in_chars([Chunk.from_dict(row)]).passages
    assert passage.text.startswith(f"{caption}\n\n| n | v |")
