"""`repair=True`: whole PDFs without what their pages did to them."""

import json
import tracemalloc

import pytest
from contract import deliver
from test_clean import clean

from streamchunk import HybridChunker, OptionError
from streamchunk._rewrite.survey import survey

REPAIR = {"markup": "clean", "page_marker": True, "repair": True}
TOPICS = "clay glaze kiln wheel slip cone shelf bisque".split()


def paged(page, count=8):
    return "\f".join(page.format(n=n + 1, topic=TOPICS[n % 8]) for n in range(count))


def told(document, **options):
    return "\n".join(chunk.text for chunk in clean(document, **REPAIR | options))


@pytest.mark.parametrize(
    "footer",
    [
        "{n}",
        "F-{n}",
        "- {n} -",
        "Page {n} of 8",
        "Acme Ltd {n} / 8",
        "Acme Ltd | 4{n}",
        "On {topic} making {n}",
    ],
)
def test_footers_go(footer):
    body = "About {topic}.\n\nMore on {topic}.\n\n"
    assert told(paged(body + footer + "\n")) == told(paged(body))


@pytest.mark.parametrize(
    "page",
    [
        "## Step {n}\n\nDo the {topic}.\n",
        "Article {n}\n\nOf the {topic}.\n",
        "# {n} The {topic}\n\nSee {topic}.\n",
        "The {topic}.\n\nFigure {n}\n",
        "The {topic}.\n\n{n} See the {topic} book.\n",
        "```\nmake all\n{topic}\n```\n",
        "All lines are alike\n",
        "## Problem {n} [10 points]\n\nDo the {topic}.\n",
        "Aufgabe {n} (10 Punkte)\n\nDo the {topic}.\n",
        "{n} Solve {topic} for x\n\nShow the {topic}.\n",
        "Schedule {n}\n\nOf the {topic}.\n",
        "Exhibit 1{n}\n\nOf the {topic}.\n",
        "The {topic}.\n\nFiscal year 202{n}\n",
        "The {topic}.\n\nSee Schedule {n}\n",
        "## {n}\n\nThe {topic}.\n",
        "**201{n}**\n\nThe {topic}.\n",
        "Day {n}\n\nThe {topic}.\n",
        "## Contents\n\nBolts {n}9\nNuts 4\nWashers 2\n{topic}\n",
    ],
)
def test_the_body_stays(page):
    document = paged(page, 8 if "Contents" not in page else 1)
    for infers in (True, False):
        repaired = told(document, infer_headings=infers)
        assert repaired == told(document, infer_headings=infers, repair=False)


@pytest.mark.parametrize(
    "line, count",
    [
        ("Dose: {n} mg", 2),
        ("Dose: {n} mg", 3),
        ("Price: 50{n} EUR", 3),
        ("What is 1+{n}?", 2),
        ("Total due 50{n}", 2),
        ("Dose: {n} mg", 8),
        ("Take {n} tablets", 8),
        ("Total due 50{n}", 8),
        ("Invoice No. {n}", 8),
        ("4{n} Baker Street", 8),
        ("Balance: {n}", 8),
        ("{n} March 2024", 8),
        ("2024-03-0{n}", 8),
        ("{n}.50", 8),
        ("{n} %", 8),
        ("201{n}", 8),
        ("Question {n} of 8", 8),
    ],
)
def test_a_value_that_rises_with_the_pages_stays(line, count):
    document = paged("On {topic}.\n\n" + line + "\n", count)
    assert told(document) == told(document, repair=False)


@pytest.mark.parametrize(
    "footer, count",
    [
        ("Acme Ltd report {n}", 2),
        ("Acme Ltd, page 4{n}, confidential", 2),
        ("{n} Acme Ltd report", 3),
        ("Acme Ltd {n} Confidential", 4),
    ],
)
def test_a_numbered_footer_goes_from_a_few_pages(footer, count):
    body = "About {topic}.\n\nMore on {topic}.\n\n"
    assert told(paged(body + footer + "\n", count)) == told(paged(body, count))


@pytest.mark.parametrize(
    "marker, titles",
    [
        ("<!-- Slide number: {} -->\n", "Deck Results Risks Results Plans Results"),
        ("<!-- Slide number: {} -->\n", "Deck Results Results Risks Results Results"),
        ("\f", "Deck Results Risks Results Plans Results"),
    ],
)
def test_slides_keep_a_title_that_comes_back_and_lose_their_footer(marker, titles):
    slides = list(zip(titles.split(), TOPICS, strict=False))
    document = "".join(
        f"{marker.format(n)}# {title}\n\nOn {topic}.\n\nAcme Ltd, confidential\n\n"
        for n, (title, topic) in enumerate(slides, 1)
    )
    for infers, above in ((False, ""), (None, "Deck > ")):
        found = [(c.section, c.body) for c in clean(document, **REPAIR, infer_headings=infers)]
        assert found[0] == ("Deck", "On clay.\n\nAcme Ltd, confidential")
        assert found[1:] == [(above + title, f"On {topic}.") for title, topic in slides[1:]]


@pytest.mark.parametrize("line", ["1 March 2024", "Physics Paper 1"])
@pytest.mark.parametrize("page", ["On {topic}.\n\n{n}\n", "{n}\n\nOn {topic}.\n"])
def test_a_line_with_the_pages_number_stays_among_bare_numbers(line, page):
    document = f"{line}\n\n" + paged(page).removeprefix("1\n")
    assert told(document) == told(f"{line}\n\n" + paged("On {topic}.\n"))


@pytest.mark.parametrize(
    "document",
    [
        "01.03. Miete 850,00-\n02.03. Strom 64,20-\nSumme 914,20-",
        "甲方：北京华信科技有限公司\n乙方：上海明达贸易有限公司\n法定代表人：张三",
        "# Contents\n\n| Item | Qty |\n|---|---|\n| Screws | 4 |\n| Nuts | 8 |\n| Bolts | 9 |",
        "# Contents\n\nScrews 4\nNuts 8\nBolts 9",
        "# Table of Doses\n\nChild 5\nYouth 10\nAdult 20",
        "# Index\n\nBerlin 42\nDelhi 180\nLondon 35",
        "# Price Index\n\nBread ..... 104\nMilk ..... 110\nTea ..... 121",
        "# Register\n\nAdams, 42\nBaker, 18\nCole, 35",
    ],
)
def test_statements_forms_and_packing_lists_stay(document):
    assert told(document) == document


def test_a_running_line_stays_once_and_starts_no_section():
    document = "# Guide\n\nFirst.\n\f" + paged("**Acme Ltd**\n\nOn {topic}.\n")
    (chunk,) = clean(document, **REPAIR, infer_headings=True)
    assert chunk.body.startswith("First.\n\nAcme Ltd\n\nOn clay.") and chunk.body.count("Acme") == 1


def test_a_running_line_goes_whole_if_a_heading_has_its_words():
    assert "ACME" not in told("# The Acme Guide\n\nA.\n\f" + paged("ACME GUIDE\n\nOn {topic}.\n"))


@pytest.mark.parametrize(
    "first, page, last",
    [
        ("We need", "{topic} and", "more."),
        ("| A | B |\n|---|---|\n| x | y |", "| {topic} | z |", "| y | x |"),
    ],
)
def test_the_first_copy_parts_no_sentence_or_table(first, page, last):
    def document(footer):
        return f"{first}\n{footer}\f" + paged(f"{page}\n{footer}", 5) + f"\f{last}\n"

    assert told(document("\nAcme Ltd\n\n")) == told(document("")) + "\n\nAcme Ltd"


def test_alternating_headers_go_though_they_are_headings():
    document = "# Manual\n\nFirst.\n" + "".join(
        f"\f## {('Acme Kilns', 'Safe Firing')[n % 2]}\n\nOn {topic}.\n"
        for n, topic in enumerate(TOPICS)
    )
    assert told(document).count("Kilns") + told(document).count("Firing") <= 2


def test_a_title_that_a_few_slides_repeat_stays_once():
    titles = "Agenda Results Results Results Plans Questions".split()
    document = "\f".join(
        f"{title}\n\nOn {topic}.\n" for title, topic in zip(titles, TOPICS, strict=False)
    )
    assert told(document).count("Results") == 1


def test_a_chapters_own_heading_stays():
    document = "# Safety\n\nFirst.\n\f" + paged("# Safety\n\nOn {topic}.\n")
    (chunk,) = clean(document, **REPAIR)
    assert chunk.text.count("Safety") == 1 and chunk.headings == ("Safety",)


@pytest.mark.parametrize(
    "entries",
    [
        "## Inhaltsverzeichnis\n\n1 Ton 3\n2 Glasur 7\n3 Ofen 12",
        "# 目 录\n\n陶土……3\n釉……7",
        "**List of Figures**\n\n| 1 | Kiln | 3 |\n|---|---|---|\n| 2 | Cone | 4 |\n| 3 | Pot | 9 |",
        "Index\n\nC\n\nclay, 3, 8\ncone, 4\n\nK\n\nkiln, 7-9\nkneading, 2",
    ],
)
@pytest.mark.parametrize("pages", [True, None])
def test_contents_go(entries, pages):
    text = told(f"{entries}\n\n# Chapter 1\n\nIt costs 3\n", page_marker=pages)
    assert text == "# Chapter 1\n\nIt costs 3"


@pytest.mark.parametrize(
    "document, mended",
    [
        ("The stoneware is stone-\n\n\f\nware.", "The stoneware is stoneware."),
        (
            "indem-\nnify and termi-\nnate, notwith-\nstanding war-\nranties at a flat-\nrate",
            "indemnify and terminate, notwithstanding warranties at a flat-rate",
        ),
        (
            "We pay the\n\n1 See Smith.\n\fSupplier in full.",
            "We pay the\nSupplier in full.\n\n1 See Smith.",
        ),
        (
            "先把陶土放在木板上反复揉压的办\n法如下：用力",
            "先把陶土放在木板上反复揉压的办法如下：用力",
        ),
        ("Grow in Asia\n<!-- Slide number: 2 -->\niPhone sales", "Grow in Asia\niPhone sales"),
        ("A third-\nparty calcula-\ntion of 20-\n30", "A third-party calculation of 20-30"),
        (
            "An option or an op- tion, pre- and post-war",
            "An option or an option, pre- and post-war",
        ),
        ("```\noption op-\ntion ﬁ\n```\n\n`ﬁ` ﬁ", "```\noption op-\ntion ﬁ\n```\n\n`ﬁ` fi"),
        (
            "第一章 陶土的准备工作\n先把陶土放在木板上反复\n揉压。",
            "第一章 陶土的准备工作\n先把陶土放在木板上反复揉压。",
        ),
    ],
)
def test_words(document, mended):
    assert told(document) == mended


def test_a_chapters_name_goes_below_its_number():
    document = (
        "# Spec\na\n# Terms\nb\n## Chapter 1\n# Clay\nc\n#### 1.1 Wedging\nd\n"
        "###### CHAPTER 1. CLAY\ne\n## Chapter 2\n# Fire\n#### 2.1 Cones\nf\n# Sources\ng"
    )
    chunks = clean(document, **REPAIR, infer_headings=True)
    paths = {chunk.body: chunk.section.removeprefix("Spec > ") for chunk in chunks}
    assert paths["d"] == "Chapter 1 > Clay > 1.1 Wedging"
    assert (paths["f"], paths["g"]) == ("Chapter 2 > Fire > 2.1 Cones", "Sources")


def test_chinese_chapters_are_numbers():
    document = "## 手册\n## 第一章 土\n## 第一节 揉\n甲\n## 第二节 晾\n乙\n## 第二章 火\n丙"
    paths = [chunk.headings[1:] for chunk in clean(document, **REPAIR, infer_headings=True)]
    assert paths == [("第一章 土", "第一节 揉"), ("第一章 土", "第二节 晾"), ("第二章 火",)]


@pytest.mark.parametrize("marker, pages", [("\f", 4), ("", 0)])
def test_it_waits_four_pages_or_none(marker, pages):
    page = "# T{0}\n\nText.\n" + marker
    document = "".join(page.format(f"{n * n:03}") for n in range(20))
    # With an option left open, it would wait for a marker.
    chunker = HybridChunker(repair=True, page_marker=bool(marker), infer_headings=False)
    chunks, times = deliver(chunker, document)
    assert times[0] <= (pages + 2) * len(page.format("000")) and len(chunks) == 20


@pytest.mark.slow
def test_memory_is_flat():
    stream, peaks = HybridChunker(**REPAIR).incremental(), []
    tracemalloc.start()
    try:
        for part in range(2):
            for n in range(1500 * part, 1500 * (part + 1)):
                stream.push(
                    f"Manual\n\nOn {TOPICS[n % 8]} and the fir-\ning, {n * n} times.\n\n{n}\n\f"
                )
            peaks.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 100_000


def test_it_is_never_silent(cli, tmp_path):
    document = paged("Acme Manual\n\nAbout {topic}.\n\n{n}\n")
    (tmp_path / "a.md").write_text(document)
    advice = json.loads(cli("stats", "a.md", "--json").out)["advice"][-1]
    assert (advice["count"], advice["option"]) == (15, "--repair")
    shown = cli("stats", "a.md", *advice["option"].split()).out
    assert "15 lines of running headers" in shown and "7 x Acme Manual" in shown
    dropped = "".join(
        document[a:b] for a, b in survey(HybridChunker(**REPAIR)._plan, document).dropped
    )
    assert dropped.count("Acme Manual") == 7 and "About" not in dropped


def test_options():
    with pytest.raises(OptionError, match="'clean' when repair"):
        HybridChunker(markup="keep", repair=True)
    assert HybridChunker().to_config()["repair"] is None
    assert HybridChunker(**REPAIR).to_config()["repair"] is True


@pytest.mark.parametrize("line", ["This Agreement is dated 1 May 2024", "May 2024"])
def test_a_date_below_the_contents_stays(line):
    body = f"{line}\n\nBetween us."
    assert told(f"# Contents\n\nTerms ..... 2\nPay ..... 3\nLaw ..... 5\n\n{body}") == body


def test_a_table_of_figures_is_no_index():
    document = "# Index\n\n| Name | Level |\n|---|---|\n| DAX | 158 |\n| FTSE | 76 |\n| SMI | 33 |"
    assert told(document) == document


@pytest.mark.parametrize("word", ["Exhibit", "Step", "Week", "Aufgabe"])
def test_the_first_of_a_series_is_no_title(word):
    document = "Cover.\n\f" + paged(f"## {word} {{n}}\n\nOn {{topic}}.\n", 3)
    paths = [chunk.headings for chunk in clean(document, **REPAIR, infer_headings=True)]
    assert paths == [(), *[(f"{word} {n}",) for n in (1, 2, 3)]]


@pytest.mark.parametrize(
    "titles",
    [
        ("ARTICLE 1 TERMS", "1.1 Fee", "1.2 Tax", "ARTICLE 2 LAW", "2.1 Court"),
        ("ARTICLE I", "Section 1.1", "Section 1.2", "ARTICLE II", "Section 2.1"),
    ],
)
def test_sections_go_under_their_article(titles):
    a, b, c, d, e = titles
    document = f"## Deal\n## {a}\n## {b}\nx\n## {c}\ny\n## {d}\n## {e}\nz"
    paths = [chunk.headings for chunk in clean(document, **REPAIR, infer_headings=True)]
    assert paths == [("Deal", a, b), ("Deal", a, c), ("Deal", d, e)]


def test_a_page_break_within_a_word_goes_with_neither_half():
    chunks = clean("e-\f\nw", **REPAIR, size=1, unit="chars")
    places = [(chunk.body, chunk.start, chunk.end, chunk.end_line) for chunk in chunks]
    assert places == [("e", 0, 1, 1), ("-", 1, 2, 1), ("w", 4, 5, 2)]
