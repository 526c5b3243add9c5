"""Slides as sections, more page markers, linked contents, and headers in several short lines."""

import pytest

from streamchunk import HybridChunker

TOPICS = "clay glaze kiln wheel slip cone shelf bisque".split()
BODY = "About {topic}.\n\nMore on {topic}.\n\n"


def chunks(document, **options):
    """Which must be the same for one character at a time."""
    chunker = HybridChunker(**options)
    whole = chunker.chunk(document)
    assert [c.to_dict() for c in chunker.stream(iter(document))] == [c.to_dict() for c in whole]
    return whole


def repaired(document):
    return "\n".join(chunk.text for chunk in chunks(document, repair=True, page_marker=True))


def deck(*slides):
    return "".join(f"<!-- Slide number: {n} -->\n{text}\n" for n, text in enumerate(slides, 1))


def paged(page, count=8):
    return "\f".join(page.format(n=n + 1, topic=TOPICS[n]) for n in range(count))


def stack(lines):
    return "".join(f"{line}\n\n" for line in lines.split(";"))


@pytest.mark.parametrize("options", [{}, {"page_marker": True}])
@pytest.mark.parametrize(
    "first",
    [
        "grow in Asia",
        "# Plan\nGrow.\n\n### Notes:\nSmile.",
        "- one\n  - two",
        "| a | b |\n| --- | --- |\n| 1 | 2 |",
        "> a quote",
        ":::note\nNever closed.",
        "# Only a title",
    ],
)
def test_a_slide_ends_all_that_is_open(first, options):
    found = chunks(deck(first, "", "sales doubled"), **options)
    assert [c.text for c in found[:-1]] == [c.text for c in chunks(first)]
    assert (found[-1].text, found[-1].headings) == ("sales doubled", ())
    assert found[-1].page == (3 if options else None)


def test_the_first_title_stays_the_decks():
    found = chunks(deck("# Deck\nOne.", "# Budget\nTwo.", "Three."), repair=True)
    assert [(c.section, c.page) for c in found] == [("Deck", 1), ("Deck > Budget", 2), ("Deck", 3)]


def test_small_slides_are_not_merged():
    found = chunks(deck("# A\nOne.", "Two.", "# B\nThree."), min_size=50)
    assert [c.body for c in found] == ["One.", "Two.", "Three."]


def test_a_slides_marker_in_code_is_code():
    code = "```\n<!-- Slide number: 2 -->\n```"
    assert [c.body for c in chunks(f"# A\n{code}\n\nMore.")] == [f"{code}\n\nMore."]


def test_a_footnote_stays_on_its_slide():
    found = chunks(deck("We pay the\n\n1 See Smith.", "supplier list"), repair=True)
    assert [c.body for c in found] == ["We pay the\n\n1 See Smith.", "supplier list"]


@pytest.mark.parametrize("options", [{"markup": "keep"}, {}, {"repair": True}])
@pytest.mark.parametrize(
    "marker, page",
    [
        ("<!-- PAGE 7 -->", 7),
        ("<!-- page: 7 -->", 7),
        ("<--- Page Split --->", 2),
        ("## Page 7", 7),
        ("# **PAGE 7 of 9**", 7),
    ],
)
def test_markers(marker, page, options):
    found = chunks(f"# A\nOne.\n\n{marker}\n\n# B\nTwo.", page_marker=True, **options)
    assert [(c.body, c.page) for c in found] == [("One.", 1), ("Two.", page)]


@pytest.mark.parametrize("options", [{"markup": "keep"}, {}, {"repair": True}])
@pytest.mark.parametrize("text", ["```sh\n# Page 7\nls\n```", "    # Page 7", "## Page 7 errors"])
def test_what_only_looks_like_a_page_heading(text, options):
    found = chunks(f"One.\n\n{text}\n\nTwo.", page_marker=True, **options)
    assert "Page 7" in "".join(c.text for c in found)
    assert {c.end_page for c in found} == {1}


def test_closing_markers_number_their_own_pages():
    pages = {3: "A", 4: "B", 9: "C", 20: "D"}
    document = "".join(
        f"# {title}\n\nOn {title}.\n\n--- end of page.page_number={n} ---\n\n"
        for n, title in pages.items()
    )
    found = chunks(document, repair=True)
    assert [(c.page, c.end_page) for c in found] == [(n, n) for n in pages]
    assert [document[c.start : c.end] for c in found] == [c.body for c in found]


@pytest.mark.parametrize(
    "contents",
    [
        "Contents\n\n[1 Boarding 2](#_Toc1)\n\n[2 Fares 3](#_Toc2)",
        "List of Figures & Tables\n\n[Figure 1 2](#f)\n\n[Table 1 3](#t)",
        "[1 Boarding 2](#_Toc1)\n\n[2 Fares 3](#_Toc2)",
        "## Table of contents\n\n- [Boarding](#boarding)\n  - [Fares](#fares)\n- [Dogs](#dogs)",
        "Contents\n\n[1 Boarding [2](#a)](#a)\n\n[2 Fares and\nfees\n[3](#b)](#b)",
    ],
)
def test_linked_contents_go(contents):
    body = "# 1 Boarding\n\nWalk down\n\n[Top](#top)\n\n[Fares](#fares)\n\nGate 4\n"
    assert repaired(f"{contents}\n\n{body}") == repaired(body)


@pytest.mark.parametrize(
    "document",
    [
        "# Routes\n\n- [North](#north)\n- [South](#south)\n",
        "Contents\n\n- [North](https://example.org/#n)\n- [South](https://example.org/#s)\n",
        "Contents\n\n- [North](#north) is shut\n- [South](#south) is open\n",
        "Contents\n\n[North](#north)\n\nSouth is open\n\n[Top](#top)\n",
        "Contents\n\n[North and\n\nSouth](#south)\n\n[Top](#top)\n",
    ],
)
def test_other_links_stay(document):
    assert repaired(document) == "\n".join(c.text for c in chunks(document, infer_headings=False))


@pytest.mark.parametrize("page", [BODY + "{}", "{}" + BODY])
@pytest.mark.parametrize(
    "lines",
    [
        "Acme notes;| May 2024;|;{n}",
        "{n};|;Acme notes;|;May 2024",
        "Acme notes;Potters Ltd;Internal;May 2024;Second draft;{n}",
        "Page {n};2024;•;Acme notes",
        "Acme notes;Potters Ltd;Internal;May 2024",
        "Acme notes;May 2024;| {n}",
    ],
)
def test_a_stack_of_short_lines_stays_once(page, lines):
    text = repaired(paged(page.replace("{}", stack(lines))))
    said = [line for line in lines.split(";") if "{n}" not in line and len(line) > 1]
    body = stack(";".join(f"About {topic}.;More on {topic}." for topic in TOPICS)).split("\n")
    assert sorted(filter(None, text.split("\n"))) == sorted(filter(None, body + said))


def test_a_field_that_differs_stays_and_hides_nothing():
    text = repaired(paged(stack("{n};|;The {topic} part;|;Acme notes") + BODY))
    assert (text.count("Acme notes"), text.count(" part"), text.count("|")) == (1, 8, 0)


@pytest.mark.parametrize("line", ["0", "—", "Name:", "- Wear gloves", "| a | b |", "## Results"])
def test_the_body_beside_a_stack_stays(line):
    text = repaired(paged(BODY + stack(line + ";Acme notes;|;May 2024;{n}")))
    assert text.count("Acme notes") == 1
    assert text.replace("2024", "").count(line.lstrip("# ")) >= 8


def test_a_form_that_each_page_repeats_stays():
    form = stack("Acme;Order form;Sales desk;Name;Street;Town;Country;Phone;Signed")
    assert repaired(paged(form + BODY)).count("Street") == 8


def test_a_deck_keeps_its_name_over_slides_with_second_level_titles():
    deck = "<!-- Slide number: 1 -->\n## Plan\nDig.\n\n<!-- Slide number: 2 -->\nRest.\n"
    chunks = HybridChunker().chunk(deck, title="Harbour")
    assert [chunk.headings for chunk in chunks] == [("Harbour", "Plan"), ("Harbour",)]


def test_speaker_notes_never_name_the_deck():
    deck = "<!-- Slide number: 1 -->\nHello\n### Notes:\nSmile.\n\n"
    deck += "<!-- Slide number: 2 -->\n# Plan\nDig."
    assert HybridChunker(infer_headings=True).chunk(deck)[-1].headings == ("Plan",)
