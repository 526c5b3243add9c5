"""HTML and JSX where a block may start: containers, lists, headings, code and tables."""

from __future__ import annotations

import re
from typing import Final

from .._markdown.inline import ENTITY, decode_entity
from .blocks import write_code
from .headings import html_heading
from .hidden import hidden_end
from .html_tables import PARTS, table_part
from .inline import clean_text, shown_attributes
from .labels import TYPES, label_of
from .source import MAX_DROPPED, MAX_INLINE
from .state import TAG, Container, State
from .tags import BLOCKS, Tag, is_closed_in_section, is_surely_markup, read_tag

_ALONE: Final = re.compile(r"[ \t]*(?:\n|</?[A-Z])")
_SENTENCE_GOES_ON: Final = re.compile(r" [a-z(]|[:,.] ")
_FRAGMENT: Final = re.compile(r"</?>(?=[ \t]*\n)")
_PRE_END: Final = re.compile(r"</pre>", re.I)
_SUMMARY_END: Final = re.compile(r"</summary>", re.I)
_IN_PRE: Final = re.compile(
    r"</?(?:code|span|b|i|u|em|strong|a|font|samp|kbd|var|mark)(?:\s[^<>]*)?>"
)
_LANGUAGE: Final = re.compile(r"""lang(?:uage)?(?:-|=["'])([\w+#-]+)""")
_HEADINGS: Final = frozenset(f"h{level}" for level in range(1, 7))
_SELF_ENDING: Final = frozenset({"p", "li", "dt", "dd", "td", "th", "tr"})  # the next one ends it


def hidden(state: State) -> bool:
    end = hidden_end(state.source, state.index, is_inline=False)
    if end is None:
        return False
    if state.in_paragraph and not state.source.match(_ALONE, end):
        return False  # the sentence goes on
    if not state.leaf:
        state.start_block(apart=state.in_paragraph)
    return state.go(end, TAG)


def element(state: State) -> bool:
    if fragment := state.source.match(_FRAGMENT, state.index):
        return state.go(fragment.end(), TAG)
    tag = read_tag(state.source, state.index)
    if not tag or not _is_block(state, tag):
        return False
    if tag.name in PARTS and table_part(state, tag):
        return True
    if tag.is_closer:
        state.close(tag.name)
        if tag.name != "li" and not (tag.name in ("ul", "ol") and state.is_open("li")):
            state.blanks = 1
    elif tag.name in _HEADINGS and html_heading(state, tag):
        return True
    elif tag.name == "pre" and _pre(state, tag):
        return True
    elif tag.name == "summary" and _summary(state, tag):
        return True
    elif tag.is_empty:
        state.start_block(apart=True)
        shown, named = shown_attributes(tag), label_of(tag) * _is_named(tag)
        if text := named if named.startswith(f"{shown} (") else shown or named:
            state.write_line(text, state.source.place(state.index, tag.end))
            state.blanks = 1
    else:
        _open(state, tag)
    return state.go(tag.end, TAG)


def _is_named(tag: Tag) -> bool:
    return tag.is_component and "Icon" not in tag.name and tag.name.lower() not in TYPES


def _is_block(state: State, tag: Tag) -> bool:
    source = state.source
    if tag.is_closer:
        return tag.name in BLOCKS or state.is_open(tag.name) or _is_alone(state, tag)
    if tag.name in BLOCKS:  # unless it is a placeholder, as in `<address> is where to send it`
        return not source.match(_SENTENCE_GOES_ON, tag.end) or is_surely_markup(source, tag)
    if not tag.is_component or tag.name.isupper():
        return False
    if _is_alone(state, tag):
        return True
    if not tag.is_empty and tag.name.lower() in TYPES:
        return True
    if tag.is_empty or state.in_paragraph:
        return False
    if not is_closed_in_section(source, tag):
        return any(tag.attributes.values())
    # As in `<Badge>New</Badge> in this release`, it may be only the start of a sentence.
    closer = source.text.index(f"</{tag.name}>", tag.end) + len(tag.name) + 3
    return bool(source.match(_ALONE, closer))


def _is_alone(state: State, tag: Tag) -> bool:
    return tag.is_component and state.source.match(_ALONE, tag.end) is not None


def _open(state: State, tag: Tag) -> None:
    name, leaf, blanks = tag.name, state.leaf, state.blanks
    if name == "table":
        state.leaf = None  # or opening its container would end it
    state.start_block()
    containers = state.containers
    if name in _SELF_ENDING:
        for depth in range(len(containers) - 1, -1, -1):
            if containers[depth].name == name:
                state.close_from(depth)
            elif containers[depth].name == "p":
                continue
            break
    marker = "> " if name == "blockquote" else "- " if name == "li" else ""
    if name == "li" and containers and containers[-1].count:
        marker = f"{containers[-1].count}. "
        containers[-1].count += 1
    container = Container(name, marker, label_of(tag) if tag.is_component else "")
    container.is_loose = True
    container.label_place = state.source.place(state.index, tag.end)
    if name == "ol":
        start = tag.attributes.get("start", "")
        container.count = int(start) if start.isdecimal() and len(start) < 9 else 1
    is_tight = name in ("ul", "ol") and state.is_open("li")
    state.open(container)
    if is_tight or name == "blockquote":
        state.blanks = blanks if is_tight else 1
    if name == "table":
        state.leaf = leaf


def _pre(state: State, tag: Tag) -> bool:
    text = state.source.text
    if not (closer := state.source.find(_PRE_END, tag.end, MAX_DROPPED)):
        return False
    language = _LANGUAGE.search(text[state.index : closer.start()].partition("\n")[0][:256])
    code = re.sub(r"<br ?/?>", "\n", _IN_PRE.sub("", text[tag.end : closer.start()]))
    code = ENTITY.sub(lambda entity: decode_entity(entity) or entity[0], code)
    write_code(state, language[1] if language else "", code, tag.end, closer.end())
    return True


def _summary(state: State, tag: Tag) -> bool:
    source, containers = state.source, state.containers
    closer = source.find(_SUMMARY_END, tag.end, MAX_INLINE)
    if not closer or not containers or containers[-1].name != "details" or containers[-1].has_label:
        return False
    label = " ".join(clean_text(source.text[tag.end : closer.start()]).split())
    state.start_block(apart=True)
    if containers and not containers[-1].label:
        state.set_label(containers[-1], label.lstrip("# "), source.place(tag.end, closer.start()))
        return state.go(closer.end(), TAG)
    return False
