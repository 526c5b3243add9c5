"""Microsoft Learn: tabs, `:::image`, zones, rows, and directives in brackets."""

import re
from typing import Final
from urllib.parse import unquote_plus

from ..inline import Inline
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..state import LINE, TAG, Container, State
from .admonitions import unquote
from .blocks import drop_line

_TAB: Final = "#tab"


def _tab(state: State, found: Found) -> bool:
    state.close(_TAB)
    text = state.inline.clean(found[1], found.start(1))
    state.open(Container(_TAB, "", text), found.end() - 1)
    return state.go(found.end(), LINE)


def _end_of_tabs(state: State, found: Found) -> bool:
    if not any(each.name == _TAB for each in state.containers[: state.matched]):
        return False
    state.close(_TAB)
    return drop_line(state, found)


def _layout(state: State, found: Found) -> bool:
    if found[2]:
        state.close(f":::{found[1]}")
    else:
        state.open(Container(f":::{found[1]}", loose=True))
    state.blanks = 1
    return state.go(found.end(), LINE)


def _shown(inline: Inline, found: Found) -> str:
    values = {key: value[1:-1] for key, value in re.findall(_ATTRIBUTE, found[1])}
    text = values.get("alt-text") or values.get("text") or values.get("title") or ""
    inline.keep(text, found.start())
    return inline.clean(text)


def _block(state: State, found: Found) -> bool:
    state.write_block(_shown(state.inline, found), found.end() - 1)
    return state.go(found.end(), LINE)


def _wrapped(state: State, _: Found) -> bool:
    if not (found := state.source.match_paragraph(_WRAPPED, state.index)):
        return False
    state.write_block(_shown(state.inline, found), found.end())
    return state.go(found.end(), TAG)


def _span(inline: Inline, found: Found) -> Reading:
    return found.end(), _shown(inline, found)


def _in_quote(state: State, found: Found) -> bool:
    unquote(state)
    return drop_line(state, found)


def _reference(inline: Inline, found: Found) -> Reading:
    shown = 2 if found[2] else 1
    inline.source.keep(*found.span(shown))
    return found.end(), unquote_plus(found[2]) if found[2] else found[1]


# A quote within a value is not escaped.
_ATTRIBUTE: Final = (
    r"""([\w-]+)=("[^\n]{0,2000}?"|'[^\n]{0,2000}?')(?=[\s>]+[\w-]+=|\s*(?::::|\Z))"""
)
_NAME: Final = "::: ?(?:image|no-loc|code|video|notebook)"
_SINGLE: Final = rf"{_NAME}((?: +(?>{_ATTRIBUTE}))++) *:::"
_WRAPPED: Final = re.compile(rf"{_NAME}((?:[\s>]+(?>{_ATTRIBUTE}))++)\s*:::")
_INCLUDE: Final = (
    r"\[!(?i:include|code(?:-[\w#+-]+)?|notebook-[\w-]+) *\[[^\]\n]*\] ?(?>\([^\n]*?\) *\])"
)
RULES: Final[Dialect] = [
    Rule("#", r"#{1,6} +\[([^\n]+)\]\(#tab/[^()\s]*\)[ #]*\n", _tab, interrupts=UNSURE),
    Rule("-*", r"(?:---+|\*\*\*+)[ \t]*\n", _end_of_tabs, interrupts=UNSURE),
    Rule(":", rf"{_SINGLE}[ \t]*\n", _block, interrupts=UNSURE),
    # It starts a sentence, and would otherwise open a container.
    Rule(":", _SINGLE, lambda state, _: state.read_as_text(), interrupts=UNSURE),
    Rule(":", rf"{_NAME}\s", _wrapped, interrupts=UNSURE),
    Rule(
        ":", r"::: ?(row|column)(?:(-end)|(?: [^:\n]*)?) *:::[ \t]*\n", _layout, interrupts=UNSURE
    ),
    Rule(
        ":", r"::: ?(?:(?:zone|moniker|image)-end|(?:zone|moniker) +\w+=[^\n]*)[: ]*\n", drop_line
    ),
    Rule("[", r"\[!(?i:div|video) [^\]\n]*\][ \t]*\n", _in_quote),
    Rule("[", rf"{_INCLUDE}[ \t]*\n", drop_line),
    Span(":", _SINGLE, _span),
    Span("[", _INCLUDE, lambda _, found: (found.end(), "")),
    Span("<", r"<xref:([^<>\s?*%(]+)(?:[^<>\s]*?[?&]text=([^<>\s&]+))?[^<>\s]*>", _reference),
]
