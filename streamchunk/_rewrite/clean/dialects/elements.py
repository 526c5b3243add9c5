"""HTML and JSX: containers, lists, headings, code and tables, and what is hidden."""

import re
from typing import Final

from ...._parse.inline import ENTITY
from ..hidden import ALONE, drop_block, hidden
from ..inline import Inline
from ..labels import TYPES, label_of, shown_attributes
from ..pairs import Pair
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..source import MAX_INLINE
from ..state import TAG, Container, State
from ..tags import BLOCKS, Tag, is_closed_in_section, is_surely_markup, read_tag
from ..unseen import end_if_unseen
from .blocks import write_code
from .headings import html_heading
from .html_tables import PARTS, table_part
from .spans import decoded_entity

_SENTENCE_GOES_ON: Final = re.compile(r" [a-z(]|[:,.] ")
_PRE: Final = Pair("(?i:</pre>)")
_SUMMARY: Final = Pair("(?i:</summary>)", reach=MAX_INLINE)
_MENTIONED: Final = Pair("</(?:svg|script|style)>", "[<{=;`]", MAX_INLINE, is_short=True)
_FIGURE_CONTENT: Final = Pair('" ?-->', "-->", MAX_INLINE)
_IN_PRE: Final = re.compile(
    r"</?(?:code|span|b|i|u|em|strong|a|font|samp|kbd|var|mark)(?:\s[^<>]*)?>"
)
_LANGUAGE: Final = re.compile(r"""lang(?:uage)?(?:-|=["'])([\w+#-]+)""")
_SELF_ENDING: Final = frozenset({"p", "li", "dt", "dd", "td", "th", "tr"})  # the next one ends it


def _element(state: State, found: Found) -> bool:
    tag = read_tag(state.source, state.index)
    if tag and (end := end_if_unseen(state.source, tag, starts_block=True)):
        is_phrase = tag.name not in BLOCKS
        if is_phrase and (state.in_paragraph or not state.source.match(ALONE, end)):
            if not state.source.has_block_start(tag.end, end):
                return False  # it is a part of a sentence
        return drop_block(state, end)
    if not tag or not _is_block(state, tag):
        return False
    if not tag.is_component and not tag.is_closer:
        state.inline.is_raw = "markdown" not in tag.attributes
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
        shown = shown_attributes(state.inline, tag)
        named = label_of(state.inline, tag) if is_named else ""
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
    if not (closer := _PRE.closer(state.source, tag.end)):
        return False
    language = _LANGUAGE.search(text[state.index : closer.start()].partition("\n")[0][:256])
    code = re.sub(r"<br ?/?>", "\n", _IN_PRE.sub("", text[tag.end : closer.start()]))
    code = ENTITY.sub(lambda entity: decoded_entity(entity) or entity[0], code)
    edges = [n for found in _IN_PRE.finditer(text, tag.end, closer.start()) for n in found.span()]
    for start, end in zip([tag.end, *edges[1::2]], [*edges[::2], closer.start()], strict=True):
        state.source.keep(start, end)
    return write_code(state, language[1] if language else "", code, tag.end, closer)


def _summary(state: State, tag: Tag) -> bool:
    source, containers = state.source, state.containers
    closer = _SUMMARY.closer(source, tag.end)
    if not closer or not containers or containers[-1].name != "details" or containers[-1].has_label:
        return False
    written = source.text[tag.end : closer.start()]
    label = " ".join(state.inline.clean(written, tag.end, is_raw=state.inline.is_raw).split())
    state.start_block(apart=True)
    if not containers or containers[-1].label:
        return False
    state.set_label(containers[-1], label.lstrip("# "), tag.end, closer.start())
    return state.go(closer.end(), TAG)


def _mention(inline: Inline, found: Found) -> Reading | None:
    """A sentence about a hidden element, which names both of its tags."""
    if inline.for_title or not (closer := _MENTIONED.closer(inline.source, found.end())):
        return None
    inline.source.keep(*closer.span())
    inline.close_with(closer.start(), closer.end(), closer[0])
    return found.end(), None


def _figure_content(inline: Inline, found: Found) -> Reading | None:
    """Azure Document Intelligence puts the words of a figure into a comment."""
    if not (closer := _FIGURE_CONTENT.closer(inline.source, found.end())):
        return None
    text = inline.clean(inline.source.text[found.end() : closer.start()], found.end(), is_raw=True)
    return closer.end(), text


_READ_WHOLE: Final = {f"h{n}": html_heading for n in range(1, 7)} | {
    "pre": _pre,
    "summary": _summary,
}
_BLOCK_TAG: Final = (
    rf"<!|</?(?:{'|'.join(sorted(BLOCKS))}|(?=[A-Z])(?i:{'|'.join(sorted(TYPES))}))(?=[\s/>])"
    r"|</?[A-Z]\w+(?:[^\n]{0,900}>[ \t]*|[^>\n]{0,900})\n"
)
_NO_PROSE: Final = r"(?!>(?: [a-z]+){3}|>[,.:] )"
RULES: Final[Dialect] = [
    Span("<", r"<svg>(?=[,.:]? \w)|(?<=\w )<(?:script|style)>(?=,?(?: [a-z]+)+[ ,\n])", _mention),
    Rule("<", '<!-- ?FigureContent="', lambda state, _: state.read_as_text(), follows_tag=True),
    Span("<", '<!-- ?FigureContent="', _figure_content),
    *hidden("<", "<!(?=--)", "-->"),  # `<!-->` is a comment too
    *hidden("<", r"<\?", r"\?>", far_stop=r"\n[ \t]*(?:\n|#{1,6} )"),
    *hidden("<", "<!(?i:doctype)", ">", far_stop=r"\n[ \t]*(?:\n|#{1,6} )"),
    *hidden("<", r"<svg\s[^<>]*(?=/>)", "/>", interrupts=UNSURE),
    *hidden(
        "<",
        r"<(?i:svg)(?=[\s>])(?!>[,.:]? \w|[^<>\n]{0,900}/>)",
        "(?i:</svg>)",
        far=r"(?![^<>]*>[ \t]*[^\s<{])",
        nests=True,
        own="</?(?:title|style|script|div|p)|<!--",
        interrupts=UNSURE,
    ),
    *hidden("<", r"<(?i:script)(?=[\s>])", "(?i:</script>)", far=_NO_PROSE),
    *hidden("<", r"<(?i:style)(?=[\s>])", "(?i:</style>)", far=_NO_PROSE),
    Rule(
        "<", r"</?>(?=[ \t]*\n)", lambda state, found: state.go(found.end(), TAG), follows_tag=True
    ),
    Rule("<", "<", _element, interrupts=_BLOCK_TAG, follows_tag=True),
]
