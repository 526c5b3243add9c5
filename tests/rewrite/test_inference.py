"""`infer_headings` on books, saved pages and contracts."""

import pytest
from case_checks import bodies

from streamchunk import HybridChunker


def last_path(*blocks):
    document = "\n\nSome text.\n\n".join(blocks) + "\n\nThe end.\n"
    chunker = HybridChunker(infer_headings=True)
    bodies(chunker, document)
    return " > ".join(chunker.chunk(document)[-1].headings)


@pytest.mark.parametrize(
    "blocks, path",
    [
        (["# INTRODUCTION", "# The storm"], "The storm"),
        (["## Table of contents", "## Tides"], "Tides"),
        (["## Stock\n| a |\n|---|\n| 1 |", "## Crew"], "Crew"),
        (["# Storms", "## Wind", "# Calms", "## Fog"], "Calms > Fog"),
        (["### Sign in", "# Alder ferry", "## Fleet"], "Alder ferry > Fleet"),
        (["# Tides", "# Springs", "## Heights", "# Neaps"], "Tides > Neaps"),
        (["# Tides", "## Summary", "# 1 Springs"], "Tides > 1 Springs"),
        (["# T", "## 1 Load", "### 1. Lift", "## 2 Fire"], "T > 2 Fire"),
        (["# T", "## 5 Costs", "### 7.2 Fees"], "T > 7.2 Fees"),
        (["# T", "## 5 Costs", "### 5.1 Fees", "#### 5.2.1 Tolls"], "T > 5 Costs > 5.2.1 Tolls"),
        (["# T", "## 2 Ports", "### 3.5 mm jack"], "T > 2 Ports > 3.5 mm jack"),
        (["# T", "## Part 2", "### 3.1 Fees"], "T > Part 2 > 3.1 Fees"),
        (["# T", "## I. Rights", "## J. Area", "## K. Law"], "T > K. Law"),
        (["# T", "## I. Rights", "## A. Ours"], "T > I. Rights > A. Ours"),
    ],
)
def test_sound_levels_stand(blocks, path):
    assert last_path(*blocks) == path


@pytest.mark.parametrize(
    "blocks, path",
    [
        (["PART I", "Item 1. Business", "Item 1A. Risk Factors"], "PART I > Item 1A. Risk Factors"),
        (["PART I", "Item 4. Mines", "PART II", "**Item 5. Market**"], "PART II > Item 5. Market"),
        (["ARTICLE I", "Section 1.1 Terms", "ARTICLE II"], "ARTICLE II"),
        (["Article 1", "**Dues**"], "Article 1 > Dues"),
        (["Section 1", "Article 1", "Article 2 – Scope"], "Section 1 > Article 2 – Scope"),
        (["Article 9", "EXHIBIT A", "Schedule 1"], "Schedule 1"),
        (["§ 1 Zweck", "§ 2 Begriffe"], "§ 2 Begriffe"),
        (["## Article 1", "### Dues", "Article 2"], "Article 2"),
        (["1. ## Fares\n\n   1. ### Dogs\n\n      Free."], "1. Fares > 1. Dogs"),
    ],
)
def test_divisions_start_sections(blocks, path):
    assert last_path("# Code", *blocks) == f"Code > {path}"


@pytest.mark.parametrize(
    "line",
    [
        "Section 4 applies.",
        "Article 2. The master pays the dues.",
        "Item 7. Results ........ 31",
        "Item 7. Results 31",
        "Section 5 Of The Act,\nand the rest.",
        "Part A-Z",
        "Partial",
        "Chapter One Hundred",
        "> Article 2",
    ],
)
def test_references_and_contents_are_text(line):
    assert last_path("# Code", line) == "Code"


def test_without_inference_divisions_are_text():
    assert bodies(HybridChunker(), "Article 1\n\nPay.\n") == ["Article 1\n\nPay."]


@pytest.mark.parametrize(
    "document, anchor",
    [
        ("## Fire\n{:.wide #burn}\nGo.\n", "burn"),
        ("## Fire\n\n{: #burn}\nGo.\n", "fire"),
        ("## Fire [#burn]\n\nGo.\n", "burn"),
        ("## Fire [#12]\n\nGo.\n", "fire-12"),
    ],
)
def test_an_id_names_its_heading(document, anchor):
    assert bodies(HybridChunker(), document) == ["Go."]
    assert HybridChunker().chunk(document)[0].anchor == anchor


@pytest.mark.parametrize(
    "tags",
    ["[#urgent]", "[#wip]", "[#A]", "[#PORT-7]", "[#gh-1204]", "[#緊急]", "[#oars] [#sails]"],
)
def test_a_tag_or_a_ticket_stays_in_its_title(tags):
    assert HybridChunker().chunk(f"## Fix {tags}\n\nGo.\n")[0].headings == (f"Fix {tags}",)
