"""A dialect is added in one place, and the core keeps every guarantee for it."""

import random
from unittest.mock import patch

import pytest
from contract import check
from generated import WILD, markdown
from test_contract import SETTINGS, build

from streamchunk import HybridChunker
from streamchunk._rewrite.clean.dialects import DIALECTS
from streamchunk._rewrite.clean.hidden import hidden
from streamchunk._rewrite.clean.rules import Rule
from streamchunk._rewrite.clean.state import LINE, Container


def begin(state, found):
    state.open(Container("box", label=state.inline.clean(found[1])), found.end() - 1)
    return state.go(found.end(), LINE)


def end(state, found):
    state.close("box")
    return state.go(found.end(), LINE)


# The block pair looks like prose, and the inline pair starts at a character that no rule had.
RULES = [
    Rule("B", r"BOX (.+)\n", begin),
    Rule("E", r"END\n", end),
    *hidden("(", r"\(\{", r"\}\)"),
]
PARTS = ["BOX Wind", "END", "A ({aside}) word", "a ({", "}) b", "- BOX Item", "Lead\nBOX A\nb\nEND"]


@pytest.fixture(autouse=True)
def registered():
    with patch.dict(DIALECTS, {"box": RULES} | DIALECTS, clear=True):
        yield


@pytest.mark.parametrize(
    "document, text",
    [
        ("Lead\n\nBOX Wind\nHot ({no}) pan\nEND\n\nAfter", "Lead\n\n**Wind**\n\nHot pan\n\nAfter"),
        ("Lead\nBOX Wind\n---\nHot\nEND\n", "Lead\n\n**Wind**\n\nHot"),
        ("- BOX Wind\n- Hot\n\nAfter", "- **Wind**\n\n- Hot\n\nAfter"),
        ("| a ({no}) |\n|-|\n| (b) |", "| a |\n|---|\n| (b) |"),
    ],
)
def test_it_is_read(document, text):
    assert [chunk.text for chunk in HybridChunker(markup="clean").chunk(document)] == [text]


@pytest.mark.parametrize("setting", [n for n, s in SETTINGS.items() if s.get("markup") == "clean"])
def test_it_passes_the_contract(setting):
    rng = random.Random(setting)
    for size in (7, 60, 200):
        for _ in range(3):
            parts = [*rng.choices(PARTS, k=6), *rng.choices(WILD, k=2), markdown(rng, 2)]
            rng.shuffle(parts)
            document = "".join(part + rng.choice(["\n", "\n\n"]) for part in parts)
            check(build(setting, "chars", size), document, rng)
