"""What site generators run and never show: MDX statements and Hugo shortcodes."""

from __future__ import annotations

import re
from typing import Final

from .blocks import write_code
from .hidden import statement_end
from .inline import shown_attributes
from .labels import label_of
from .source import MAX_DROPPED
from .state import TAG, Container, State
from .tags import Tag, read_shortcode

_MAX_PASSED: Final = (
    256  # closers, fences and headings on the way to a closer; then it counts as closed
)
_NEXT: Final = re.compile(r"\{\{[<%]\s*/\s*([\w./-]+)\s*[>%]\}\}|\n[ \t]*(```|~~~)|\n(#{1,6}) ")
_CODE_END: Final = re.compile(r"\{\{[<%]\s*/\s*highlight\s*[>%]\}\}")
_TAB_END: Final = re.compile(r"(\{\{< ?/ ?tab ?>\}\})|```|\{\{[<%]")
_ENDS_LINE: Final = re.compile(r"[ \t]*(?:\n|\{\{[<%])")


def statement(state: State) -> bool:
    if state.in_paragraph or state.column or not state.is_top_level:
        return False
    if (end := statement_end(state.source, state.index)) is None:
        return False
    state.start_block(apart=True)
    return state.go(end, TAG)


def shortcode(state: State) -> bool:
    source = state.source
    if not (tag := read_shortcode(source, state.index)):
        return False
    if tag.is_closer:
        state.close(tag.name)
        state.blanks = 1
    elif tag.name == "{{tab" and _code_tab(state, tag):
        return True
    elif tag.name == "{{highlight" and (closer := source.find(_CODE_END, tag.end, MAX_DROPPED)):
        code = source.text[tag.end : closer.start()]
        language = "".join(tag.attributes.get("", "").replace("`", "").split()[:1])
        write_code(state, language, code, tag.end, closer.end())
        return True
    elif not tag.is_empty and _is_paired(state, tag):
        _open(state, tag)
    elif source.match(_ENDS_LINE, tag.end):
        state.start_block(apart=True)
        if text := shown_attributes(tag._replace(is_empty=True)):
            state.write_line(text, source.place(state.index, tag.end))
            state.blanks = 1
    else:
        return False
    return state.go(tag.end, TAG)


def _open(state: State, tag: Tag) -> None:
    container = Container(tag.name, label=label_of(tag))
    container.is_loose, container.label_place = True, state.source.place(state.index, tag.end)
    state.open(container)


def _code_tab(state: State, tag: Tag) -> bool:
    """A tab that names a language holds bare code, unless it has fences of its own."""
    source = state.source
    language = "".join(tag.attributes.get("codelang", tag.attributes.get("lang", "")).split()[:1])
    if not language.isalnum() or tag.is_empty or tag.attributes.get("text") == "true":
        return False
    closer = source.find(_TAB_END, tag.end, MAX_DROPPED)
    if source.text[state.index + 2] == "%" or not closer or not closer[1]:
        return False
    _open(state, tag)
    write_code(state, language, source.text[tag.end : closer.start()], tag.end, closer.end())
    state.close(tag.name)
    return True


def _is_paired(state: State, tag: Tag) -> bool:
    index, fence = tag.end, ""
    for _ in range(_MAX_PASSED):
        if not (found := state.source.find(_NEXT, index, tag.end + MAX_DROPPED - index)):
            return False
        index = found.end()
        if found[1] == tag.name[2:]:
            break
        if found[2] and fence in ("", found[2]):
            fence = "" if fence else found[2]
        elif found[3] and not fence and len(found[3]) <= state.levels.current:
            return False
    return True
