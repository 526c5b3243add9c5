"""Hugo's shortcodes."""

import re
from typing import Final

from ..inline import Inline
from ..labels import open_labelled, shown_attributes
from ..pairs import Pair
from ..rules import Dialect, Edge, Found, Reading, Rule, Span
from ..shortcodes import arguments, bare_arguments, closers, is_paired
from ..source import Source
from ..state import TAG, State
from ..tags import Tag
from .blocks import write_code

_SHORTCODE: Final = re.compile(r"\{\{[<%]-?\s*(/?)\s*([\w./-]*\w)([^{}]*?)(/?)\s*[>%]\}\}")
_CLOSERS: Final = closers(r"\{\{[<%]\s*/\s*([\w./-]+)\s*[>%]\}\}")
_CODE: Final = Pair(r"\{\{[<%]\s*/\s*highlight\s*[>%]\}\}")
_TAB: Final = Pair(r"\{\{< ?/ ?tab ?>\}\}", stop=r"```|\{\{[<%]")
_ENDS_LINE: Final = re.compile(r"[ \t]*(?:\n|\{\{[<%])")


def _read(source: Source, index: int) -> Tag | None:
    if not (found := source.match_paragraph(_SHORTCODE, index)):
        return None
    name, values, bare = found[2], arguments(found[3]), tuple(bare_arguments(found[3]))
    if name == "kbd":  # Quarto's, which may name other keys for each system
        keys = [f"{value} ({system})" for system, value in values.items() if system]
        values, bare = {"text": ", ".join([*bare, *reversed(keys)])}, ()
    return Tag("{{" + name, bool(found[1]), bool(found[4]), values, index, found.end(), bare)


def _block(state: State, found: Found) -> bool:
    source = state.source
    if not (tag := _read(source, state.index)):
        return False
    if tag.is_closer:
        state.close(tag.name)
        state.blanks = 1
    elif tag.name == "{{tab" and found[0] == "{{<" and _code_tab(state, tag):
        return True
    elif tag.name == "{{highlight" and (closer := _CODE.closer(source, tag.end)):
        language = "".join(tag.attributes.get("", "").replace("`", "").split()[:1])
        return write_code(state, language, source.text[tag.end : closer.start()], tag.end, closer)
    elif not tag.is_empty and is_paired(
        source, _CLOSERS, tag.name[2:], tag.end, state.levels.current
    ):
        open_labelled(state, tag)
    elif source.match(_ENDS_LINE, tag.end):
        state.write_block(shown_attributes(state.inline, tag._replace(is_empty=True)), tag.end)
    else:
        return False
    return state.go(tag.end, TAG)


def _span(inline: Inline, found: Found) -> Reading | Edge | None:
    if not (tag := _read(inline.source, found.start())):
        return None
    if tag.is_closer:
        return Edge(tag.name, tag.end, False)
    return tag.end, shown_attributes(inline, tag._replace(is_empty=True))


def _code_tab(state: State, tag: Tag) -> bool:
    """A tab that names a language holds bare code, unless it has fences of its own."""
    language = "".join(tag.attributes.get("codelang", tag.attributes.get("lang", "")).split()[:1])
    if not language.isalnum() or tag.is_empty or tag.attributes.get("text") == "true":
        return False
    if not (closer := _TAB.closer(state.source, tag.end)):
        return False
    open_labelled(state, tag)
    write_code(state, language, state.source.text[tag.end : closer.start()], tag.end, closer)
    state.close(tag.name)
    return True


RULES: Final[Dialect] = [
    Rule(
        "{", r"\{\{[<%]", _block, interrupts=r"\{\{[<%][^\n]{0,900}\}\}[ \t]*\n", follows_tag=True
    ),
    Span("{", r"\{\{[<%]", _span),
]
