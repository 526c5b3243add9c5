"""Every dialect, as a list of records, in the order in which they are tried."""

from functools import cache

from ..grammar import Grammar
from . import (
    admonitions,
    blocks,
    cards,
    chatgpt,
    clauses,
    deepseek,
    elements,
    headings,
    hugo,
    jina,
    kramdown,
    learn,
    links,
    liquid,
    math,
    mdx,
    myst,
    note_apps,
    pandoc_grids,
    pandoc_raw,
    pandoc_tables,
    phrases,
    quarto,
    slides,
    spans,
    tables,
    vitepress,
)

# Where two rules match, the earlier one is tried first. So the particular comes before the general.
DIALECTS = {
    # Template tags, which may stand around any other markup.
    "liquid": liquid.RULES,
    # Each of these gives a meaning of its own to a `<div>`, a fence, `:::` or a heading.
    "kramdown": kramdown.RULES,
    "myst": myst.RULES,
    "quarto": quarto.RULES,
    "learn": learn.RULES,
    "vitepress": vitepress.RULES,
    "mdx": mdx.RULES,
    "hugo": hugo.RULES,
    # What models, readers and note apps leave.
    "deepseek": deepseek.RULES,
    "chatgpt": chatgpt.RULES,
    "jina": jina.RULES,
    "note_apps": note_apps.RULES,
    # A comment that means something.
    "slides": slides.RULES,
    # HTML: what is hidden or a block, and then any other tag.
    "elements": elements.RULES,
    "phrases": phrases.RULES,
    # Any other `:::`, and formulas, whose lines may look like the blocks below.
    "admonitions": admonitions.RULES,
    "math": math.RULES,
    # Headings that look like a paragraph, a bold line or an item.
    "clauses": clauses.RULES,
    # Its borders and rulers would be read as rules and underlines, and its raw blocks as code.
    "pandoc": [*pandoc_raw.RULES, *pandoc_grids.RULES, *pandoc_tables.RULES],
    # CommonMark and GFM. A delimiter row is no underline, so tables come before headings.
    "blocks": blocks.RULES,
    "tables": tables.RULES,
    "headings": headings.RULES,
    "cards": cards.RULES,
    "links": links.RULES,
    "spans": spans.RULES,
}
# These open at common capitals, so every paragraph would pay for them.
_ONLY_IF_INFERRING = {"clauses"}


def grammar(unwraps: bool, infers_headings: bool = False) -> Grammar:
    return _derive(tuple(DIALECTS), unwraps, infers_headings)


@cache
def _derive(names: tuple[str, ...], unwraps: bool, infers_headings: bool) -> Grammar:
    used = [name for name in names if infers_headings or name not in _ONLY_IF_INFERRING]
    return Grammar(tuple([record for name in used for record in DIALECTS[name]]), unwraps)
