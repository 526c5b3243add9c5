"""Pandoc's raw blocks and spans: code that is marked `{=html}`, and is markup rather than code."""

from typing import Final

from ..inline import Inline
from ..pairs import Pair
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..state import LINE, State
from .blocks import drop_line

_FENCE_LINE: Final = Pair(r"\n[ \t>]*```+[ \t]*\n", stop=r"\n[ \t>]*```")


def _block(state: State, found: Found) -> bool:
    """What it holds is read as any HTML is. The rule for fences drops its closer."""
    closer = _FENCE_LINE.closer(state.source, found.end() - 1)
    if not closer or closer[0].count("`") != len(found[1]):
        return False
    state.raw_closer = state.source.base + closer.start() + closer[0].index("`")
    if state.leaf and state.leaf.is_lasting:  # a table may come as one block for each tag
        return state.go(found.end(), LINE)
    return drop_line(state, found)


def _format(inline: Inline, found: Found) -> Reading | None:
    """Of any other language, whose text stays as code."""
    return (found.end(), "") if inline.follows_code(found.start()) else None


RULES: Final[Dialect] = [
    Rule("`", r"(`{3,}+) *\{=html[45]?\} *\n", _block, interrupts=UNSURE),
    Span("{", r"\{=[a-z]\w*\}", _format),
]
