"""Containers that are not tags: `:::`, `///`, `!!!`, `???`, `===` and callouts in quotes."""

from __future__ import annotations

import re
from typing import Final

from .labels import TYPES, label
from .state import LINE, Container, State

_COLONS: Final = re.compile(
    r":{3,}+ *(?:\{?\.?(?:callout-)?([A-Za-z][\w.-]*+)\}?([^\n]*)|\{[^\n]*\} *)?\n"
)
_SLASHES: Final = re.compile(r"/{3,}+ *(?:([a-z][\w-]*) *(?:\|([^\n]*))?)?\n")
_OPTION: Final = re.compile(
    r" {4,}(?:(?:open|new|select): (?i:true|false)|type: \w+|attrs: \{.*\}) *\n"
)
_MAX_OPTIONS: Final = 4
_INDENTED: Final = re.compile(r"(?:!!!|\?\?\?\+?|===[!+]{0,2}) *+([A-Za-z-]*)([^\n]*)\n")
_QUOTED_TITLE: Final = re.compile(r"""[a-z -]*(?:"(.*)"|'(.*)')\s*|(?: inline| end)*\s*""")
_TITLE: Final = re.compile(
    r"""\s*\[(.*)\](?:\{.*\})?\s*\Z|.*?\b(?:title|label)="([^"]*)"|\s*\{.*|.*\}\Z"""
)
_CALLOUT: Final = re.compile(r"\[!([A-Za-z-]+)\][+-]?([^\n]*)\n")


def fenced_container(state: State) -> bool:
    source = state.source
    name = source.text[state.index] * 3
    if not (found := source.match(_COLONS if name == ":::" else _SLASHES, state.index)):
        return False
    kind, title = found[1] or "", (found[2] or "").rstrip(": ")
    end = found.end()
    if not found[0].strip(name + " \n"):
        state.close(name)
        state.blanks = 1
    elif "." in kind:  # mkdocstrings names an object, and has no closer
        state.start_block(apart=True)
        state.write_line(kind + title, source.place(state.index, found.end() - 1))
        state.blanks = 1
    else:
        if name == ":::" and (bracketed := _TITLE.match(title)):
            title = bracketed[1] or bracketed[2] or ""
        container = _labelled(state, name, label(kind, title), found)
        container.is_loose = True
        if name == "///":
            end = _after_options(state, end)
        state.open(container)
        if found[0].rstrip().endswith(" :::"):
            state.close(name)
    return state.go(end, LINE)


def _after_options(state: State, index: int) -> int:
    for _ in range(_MAX_OPTIONS):
        if not (option := state.source.match(_OPTION, index)):
            break
        index = option.end()
    return index


def indented_container(state: State) -> bool:
    if not (found := state.source.match(_INDENTED, state.index)):
        return False
    kind, quoted = found[1], _QUOTED_TITLE.fullmatch(found[2])
    title = (quoted[1] or quoted[2] or "") if quoted else found[2]
    if found[0][0] == "=" and (kind or not quoted):
        return False
    if not (kind or title) or (not quoted and kind.lower() not in TYPES):
        return False
    if found[0][found.start(1) - found.start() - 1] != " " and kind and kind not in TYPES:
        return False  # `!!!Hurray`
    container = _labelled(state, "!!!", label(kind, title) or kind.capitalize(), found)
    container.column = state.column + 1
    state.open(container)
    return state.go(found.end(), LINE)


def callout(state: State) -> bool:
    containers = state.containers
    if not containers or not containers[-1].is_quoted or containers[-1].is_written:
        return False
    if state.matched < len(containers) or not (found := state.source.match(_CALLOUT, state.index)):
        return False
    container = containers[-1]
    if container.name:
        return False
    container.name, container.marker, container.margin = "[!", "", ""
    text = label(found[1], found[2]) or found[1].capitalize()
    state.set_label(container, text, state.source.place(state.index, found.end() - 1))
    return state.go(found.end(), LINE)


def _labelled(state: State, name: str, text: str, line: re.Match[str]) -> Container:
    container = Container(name, label=text)
    container.label_place = state.source.place(line.start(), line.end() - 1)
    return container
