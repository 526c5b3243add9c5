"""Every strategy, unit and option, under every guarantee and every way of delivering a document."""

import random

import pytest
from contract import check, keeping
from generated import DIALECTS, PAGED, bag_of_words, erratic_count, markdown, small_encoding
from hypothesis import given, settings
from hypothesis import strategies as st

from streamchunk import create_chunker

PAGES = r"<!-- PageBreak -->|\f|\{(\d+)\}-{3,}"
CONVERTED = {"markup": "clean", "infer_headings": True, "page_marker": True}
KEEP = {"markup": "keep"}
LINKS = {"markup": "clean", "links": True}
TEMPLATE = "{metadata.title}: {section}\nTags: {metadata.tags}\n\n"
SETTINGS = {
    "window": {"strategy": "window", **KEEP},
    "window-overlap": {
        "strategy": "window",
        "overlap": 0.4,
        "heading_level": 2,
        "keywords": 3,
        **KEEP,
    },
    "window-strip": {"strategy": "window", "markup": "strip", "overlap": 0.2},
    "window-pages": {"strategy": "window", "page_marker": PAGES, "prefix": False, **KEEP},
    "hybrid": {"strategy": "hybrid", **KEEP},
    "hybrid-overlap": {"strategy": "hybrid", "overlap": 0.3, "page_marker": PAGES, **KEEP},
    "hybrid-joined": {"strategy": "hybrid", "min_size": 0.6, "page_marker": PAGES, **KEEP},
    "hybrid-prefix": {"strategy": "hybrid", "prefix": "/".join, "heading_level": 1, **KEEP},
    "hybrid-slug": {"strategy": "hybrid", "slug": "mkdocs", **KEEP},
    "hierarchical": {"strategy": "hierarchical", "heading_level": 2, **KEEP},
    "sentence": {"strategy": "sentence", "overlap": 0.4, **KEEP},
    "parent_child": {"strategy": "parent_child", "overlap": 0.2, "page_marker": PAGES, **KEEP},
    "adaptive": {"strategy": "adaptive", **KEEP},
    "window-clean": {"strategy": "window", "markup": "clean", "overlap": 0.2, "page_marker": True},
    "hybrid-clean": {"strategy": "hybrid", "markup": "clean"},
    "hybrid-converted": {"strategy": "hybrid", "min_size": 0.4, "overlap": 0.2, **CONVERTED},
    "hierarchical-clean": {"strategy": "hierarchical", "markup": "clean", "heading_level": 2},
    "sentence-clean": {"strategy": "sentence", "markup": "clean", "overlap": 0.3},
    "parent_child-converted": {"strategy": "parent_child", **CONVERTED},
    "adaptive-clean": {"strategy": "adaptive", "markup": "clean"},
    "semantic": {"strategy": "semantic", "embed": bag_of_words, **KEEP},
    "semantic-converted": {
        "strategy": "semantic",
        "embed": bag_of_words,
        "overlap": 0.2,
        **CONVERTED,
    },
    "hybrid-repair": {"strategy": "hybrid", "overlap": 0.2, "repair": True, **CONVERTED},
    "window-repair": {"strategy": "window", "markup": "clean", "repair": True},
    "hybrid-template": {
        "strategy": "hybrid",
        "prefix": TEMPLATE,
        "stable": True,
        "overlap": 0.2,
        **KEEP,
    },
    "hybrid-links": {"strategy": "hybrid", "min_size": 0.3, "overlap": 0.2, **LINKS},
    "parent_child-links": {"strategy": "parent_child", "stable": True, "prefix": TEMPLATE, **LINKS},
    "window-links": {"strategy": "window", "page_marker": True, **LINKS},
    "recursive": {"strategy": "recursive"},
    "recursive-separators": {"strategy": "recursive", "separators": ["\n#", "。", ". ", ","]},
    "fixed": {"strategy": "fixed", "overlap": 0.25},
    "delimiter": {"strategy": "delimiter", "delimiter": ["\n\n", "--", "---", "。"]},
}
UNITS = {
    "words": ({"unit": "words"}, [1, 2, 5, 12, 40]),
    "approx-tokens": ({"unit": "approx-tokens"}, [1, 3, 8, 30]),
    "chars": ({"unit": "chars"}, [1, 2, 7, 25, 60, 200, 900]),
    "tiktoken": ({"tokenizer": small_encoding()}, [1, 3, 16, 50, 200]),
    "erratic": ({"tokenizer": erratic_count}, [2, 6, 16, 60]),
}


def build(setting, unit, size):
    options = SETTINGS[setting] | UNITS[unit][0]
    if "min_size" in options:
        options["min_size"] = int(options["min_size"] * size)
    return create_chunker(size=size, **options)


def pairs():
    """Each setting in each unit. Outside a release, in one unit that neighbours do not share."""
    for row, setting in enumerate(SETTINGS):
        for column, unit in enumerate(UNITS):
            is_light = (row + column) % len(UNITS) == 0
            yield pytest.param(setting, unit, marks=() if is_light else pytest.mark.release)


@pytest.mark.parametrize("setting, unit", list(pairs()))
def test_generated_markdown(setting, unit):
    rng = random.Random(f"{setting} {unit}")
    is_wild = SETTINGS[setting].get("markup") == "clean"
    for size in UNITS[unit][1]:
        for blocks in (2, 3, 8, 40 if size > 10 else 6):
            document = markdown(
                rng, blocks, is_wild, PAGED if "repair" in setting else DIALECTS * is_wild
            )
            check(build(setting, unit, size), document, rng)


@pytest.mark.parametrize("setting", SETTINGS)
@settings(max_examples=40)
@given(
    parts=st.lists(
        st.sampled_from([*"#`-=>|* \t\n\r窑a.", "\n\n", "```", "\r\n"]) | st.characters()
    ),
    unit=st.sampled_from(list(UNITS)),
    size=st.integers(1, 30),
)
def test_arbitrary_text(setting, parts, unit, size):
    check(build(setting, unit, size), "".join(parts), random.Random(0))


@pytest.mark.parametrize("blocks", [1, 6, 12, 30, 150, 700])
def test_adaptive_without_settings(blocks):
    rng = random.Random(blocks)
    for _ in range(3):
        check(keeping("adaptive"), markdown(rng, blocks), rng, thorough=blocks < 200)


@pytest.mark.parametrize("share", [8, pytest.param(1, marks=pytest.mark.release)])
@pytest.mark.parametrize("setting", SETTINGS)
def test_corpus(setting, share, corpus):
    """One document in `share`, others for each setting; every twelfth through every delivery."""
    rng = random.Random(setting)
    corpus = dict(list(corpus.items())[list(SETTINGS).index(setting) % share :: share])
    chunkers = [
        build(setting, "words", 40),
        build(setting, "chars", 300),
        build(setting, "chars", 3000),
    ]
    for name, document in corpus.items():
        try:
            check(rng.choice(chunkers), document, rng, thorough=rng.random() < 1 / 12)
        except AssertionError as error:
            error.add_note(name)
            raise


@pytest.mark.parametrize("setting", ["hybrid-clean", "hybrid-converted", "window-clean"])
def test_sites(setting, sites):
    rng = random.Random(setting)
    for name, document in sites.items():
        try:
            check(build(setting, "chars", 600), document, rng, thorough=rng.random() < 1 / 25)
        except AssertionError as error:
            error.add_note(name)
            raise
