"""HTML and JSX: containers, lists, headings, code, tables, and tags within text."""

import re
from typing import Final

from ..._markdown.inline import ENTITY, decode_entity
from ..hidden import ALONE, hidden
from ..inline import Inline
from ..labels import TYPES, label_of, shown_attributes
from ..rules import UNSURE, Dialect, Edge, Found, Reading, Rule, Span
from ..source import MAX_INLINE, Pair
from ..state import TAG, Container, State
from ..tags import BLOCKS, Tag, is_closed_in_section, is_surely_markup, read_tag
from .blocks import write_code
from .headings import html_heading
from .html_tables import PARTS, table_part

_SENTENCE_GOES_ON: Final = re.compile(r" [a-z(]|[:,.] ")
_PRE: Final = Pair("(?i)</pre>")
_SUMMARY: Final = Pair("(?i)</summary>", reach=MAX_INLINE)
_IN_PRE: Final = re.compile(
    r"</?(?:code|span|b|i|u|em|strong|a|font|samp|kbd|var|mark)(?:\s[^<>]*)?>"
)
_AUTOLINK: Final = r"<([A-Za-z][\w+.-]{1,31}://[^\s<>]*|(?:mailto:)?[\w.+-]+@[\w.-]+\.\w+)>"
_LANGUAGE: Final = re.compile(r"""lang(?:uage)?(?:-|=["'])([\w+#-]+)""")
_SELF_ENDING: Final = frozenset({"p", "li", "dt", "dd", "td", "th", "tr"})  # the next one ends it


def _element(state: State, found: Found) -> bool:
    tag = read_tag(state.source, state.index)
    if not tag or not _is_block(state, tag):
        return False
    if tag.name in PARTS and table_part(state, tag):
        return True
    if tag.is_closer:
        state.close(tag.name)
        if tag.name != "li" and not (tag.name in ("ul", "ol") and state.is_open("li")):
            state.blanks = 1
    elif tag.name in _READ_WHOLE and _READ_WHOLE[tag.name](state, tag):
        return True
    elif tag.is_empty:
        is_named = tag.is_component and "Icon" not in tag.name and tag.name.lower() not in TYPES
        shown, named = shown_attributes(state.inline, tag), label_of(state.inline, tag) * is_named
        state.write_block(named if named.startswith(f"{shown} (") else shown or named, tag.end)
    else:
        _open(state, tag)
    return state.go(tag.end, TAG)


def _is_block(state: State, tag: Tag) -> bool:
    source = state.source
    if tag.is_closer:
        return tag.name in BLOCKS or state.is_open(tag.name) or _is_alone(state, tag)
    if tag.name in BLOCKS:  # unless it is a placeholder, as in `<address> is where to send it`
        return not source.match(_SENTENCE_GOES_ON, tag.end) or is_surely_markup(source, tag)
    if not tag.is_component or tag.name.isupper():
        return False
    if _is_alone(state, tag) or (not tag.is_empty and tag.name.lower() in TYPES):
        return True
    if tag.is_empty or state.in_paragraph:
        return False
    if not is_closed_in_section(source, tag):
        return any(tag.attributes.values())
    # As in `<Badge>New</Badge> in this release`, it may be only the start of a sentence.
    closer = source.text.index(f"</{tag.name}>", tag.end) + len(tag.name) + 3
    return bool(source.match(ALONE, closer))


def _is_alone(state: State, tag: Tag) -> bool:
    return tag.is_component and state.source.match(ALONE, tag.end) is not None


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
    label = label_of(state.inline, tag) if tag.is_component else ""
    container = Container(name, marker, label, loose=True)
    if name == "ol":
        start = tag.attributes.get("start", "")
        container.count = int(start) if start.isdecimal() and len(start) < 9 else 1
    is_tight = name in ("ul", "ol") and state.is_open("li")
    state.open(container, tag.end)
    if is_tight or name == "blockquote":
        state.blanks = blanks if is_tight else 1
    if name == "table":
        state.leaf = leaf


def _pre(state: State, tag: Tag) -> bool:
    text = state.source.text
    if not (closer := state.source.closer(_PRE, tag.end)):
        return False
    language = _LANGUAGE.search(text[state.index : closer.start()].partition("\n")[0][:256])
    code = re.sub(r"<br ?/?>", "\n", _IN_PRE.sub("", text[tag.end : closer.start()]))
    code = ENTITY.sub(lambda entity: decode_entity(entity) or entity[0], code)
    return write_code(state, language[1] if language else "", code, tag.end, closer)


def _summary(state: State, tag: Tag) -> bool:
    source, containers = state.source, state.containers
    closer = source.closer(_SUMMARY, tag.end)
    if not closer or not containers or containers[-1].name != "details" or containers[-1].has_label:
        return False
    label = " ".join(state.inline.clean(source.text[tag.end : closer.start()]).split())
    state.start_block(apart=True)
    if not containers or containers[-1].label:
        return False
    state.set_label(containers[-1], label.lstrip("# "), tag.end, closer.start())
    return state.go(closer.end(), TAG)


def _tag(inline: Inline, found: Found) -> Reading | Edge:
    source, index = inline.source, found.start()
    tag = read_tag(source, index)
    if not tag or not is_surely_markup(source, tag):
        return index + 1, "\\<" if inline.for_title else None
    if tag.name in BLOCKS or (tag.is_closer and tag.is_component):
        return Edge(tag.name, tag.end, tag.name in BLOCKS)
    if tag.name == "br":
        return tag.end, " "
    if tag.name == "sup" and source.before(index).isalnum() and not inline.for_title:
        following = source.text[tag.end : source.line_end(tag.end, 1)]
        if tag.is_closer and following.isalpha() and source.before(index).isdigit():
            return tag.end, " "
        if not tag.is_closer and following and following in "-−0123456789":
            return tag.end, "^"  # or ten squared would read as 102
    return tag.end, "" if inline.for_title else shown_attributes(inline, tag)


_READ_WHOLE: Final = {f"h{n}": html_heading for n in range(1, 7)} | {
    "pre": _pre,
    "summary": _summary,
}
_BLOCK_TAG: Final = rf"<[!?]|</?(?:[A-Z]\w+|{'|'.join(sorted(BLOCKS - {'hgroup'}))}|script|style)\b"
RULES: Final[Dialect] = [
    *hidden("<", "<!(?=--)", "-->"),  # `<!-->` is a comment too
    *hidden("<", r"<\?", r"\?>", is_short=True),
    *hidden("<", "<!(?i:doctype)", ">"),
    *hidden("<", r"<svg\s[^<>]*(?=/>)", "/>"),
    *hidden("<", r"<(?i:svg)(?!(?<=<svg)\s[^<>]*/>)(?=[\s>])", "(?i:</svg>)"),
    *hidden("<", r"<(?i:script)(?=[\s>])", "(?i:</script>)"),
    *hidden("<", r"<(?i:style)(?=[\s>])", "(?i:</style>)"),
    Rule("<", r"</?>(?=[ \t]*\n)", lambda state, found: state.go(found.end(), TAG), UNSURE, True),
    Rule("<", "<", _element, _BLOCK_TAG, follows_tag=True),
    Span("<", _AUTOLINK, lambda at, found: (found.end(), None if at.for_title else found[1])),
    Span("<", "<", _tag),
]
