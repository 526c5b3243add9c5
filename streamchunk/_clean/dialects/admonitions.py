"""Containers that are not tags: `:::`, `///`, `!!!`, `???`, `===` and callouts; and `%%`."""

import re
from typing import Final

from ..hidden import hidden
from ..labels import TYPES, label
from ..rules import UNSURE, Dialect, Found, Rule
from ..state import LINE, Container, State

_OPTION: Final = re.compile(
    r" {4,}(?:(?:open|new|select): (?i:true|false)|type: \w+|attrs: \{.*\}) *\n"
)
_MAX_OPTIONS: Final = 4
_QUOTED_TITLE: Final = re.compile(r"""[a-z -]*(?:"(.*)"|'(.*)')\s*|(?: inline| end)*\s*""")
_TITLE: Final = re.compile(
    r"""\s*\[(.*)\](?:\{.*\})?\s*\Z|.*?\b(?:title|label)="([^"]*)"|\s*\{.*|.*\}\Z"""
)


def _fenced(state: State, found: Found) -> bool:
    name = found[0][:3]
    kind, title = found[1] or "", (found[2] or "").rstrip(": ")
    end = found.end()
    if not found[0].strip(name + " \n"):
        state.close(name)
        state.blanks = 1
    elif "." in kind:  # mkdocstrings names an object, and has no closer
        state.write_block(kind + title, found.end() - 1)
    else:
        if name == ":::" and (bracketed := _TITLE.match(title)):
            title = bracketed[1] or bracketed[2] or ""
        for _ in range(_MAX_OPTIONS if name == "///" else 0):
            end = option.end() if (option := state.source.match(_OPTION, end)) else end
        state.open(Container(name, "", label(state.inline, kind, title), True), found.end() - 1)
        if found[0].rstrip().endswith(" :::"):
            state.close(name)
    return state.go(end, LINE)


def _indented(state: State, found: Found) -> bool:
    kind, quoted = found[1], _QUOTED_TITLE.fullmatch(found[2])
    title = (quoted[1] or quoted[2] or "") if quoted else found[2]
    is_bad_tab = found[0][0] == "=" and (kind or not quoted)
    if is_bad_tab or not (kind or title) or (not quoted and kind.lower() not in TYPES):
        return False
    if found[0][found.start(1) - found.start() - 1] != " " and kind and kind not in TYPES:
        return False  # `!!!Hurray`
    container = Container("!!!", "", label(state.inline, kind, title) or kind.capitalize())
    container.column = state.column + 1
    state.open(container, found.end() - 1)
    return state.go(found.end(), LINE)


def _callout(state: State, found: Found) -> bool:
    if not 0 < state.matched == len(state.containers):
        return False
    quote = state.containers[-1]
    if not quote.is_quoted or quote.is_written or quote.name:
        return False
    quote.name, quote.marker, quote.margin = "[!", "", ""
    text = label(state.inline, found[1], found[2]) or found[1].capitalize()
    state.set_label(quote, text, state.index, found.end() - 1)
    return state.go(found.end(), LINE)


_COLONS: Final = r":{3,}+ *(?:\{?\.?(?:callout-)?([A-Za-z][\w.-]*+)\}?([^\n]*)|\{[^\n]*\} *)?\n"
RULES: Final[Dialect] = [
    Rule(":", _COLONS, _fenced, ":::", ends_span=":::"),
    Rule("/", r"/{3,}+ *(?:([a-z][\w-]*) *(?:\|([^\n]*))?)?\n", _fenced, UNSURE, ends_span="///"),
    Rule("!?=", r"(?:!!!|\?\?\?\+?|===[!+]{0,2}) *+([A-Za-z-]*)([^\n]*)\n", _indented, UNSURE),
    Rule("[", r"\[!([A-Za-z-]+)\][+-]?([^\n]*)\n", _callout, UNSURE),
    # Not `100%%`, and a notebook's `%%time` closes no later paragraph.
    *hidden("%", r"(?<!\S)%%(?=\s)", r"%%(?!\w)"),
    *hidden("%", r"(?<!\S)%%(?=\S)", r"%%(?!\w)", is_short=True),
]
