"""`{% tags %}`, as GitBook, Markdoc and Jekyll's Liquid write them."""

import re
from itertools import dropwhile
from typing import Final

from ..boxes import Box
from ..hidden import hidden
from ..inline import Inline
from ..labels import TYPES, kind_of, label_of, shown_attributes
from ..pairs import Pair
from ..rules import Dialect, Edge, Found, Read, Reading, Rule, Span, Suffix
from ..shortcodes import arguments, bare_arguments, closers, is_paired
from ..source import MAX_INLINE, Source
from ..state import TAG, State
from ..tags import Tag
from .blocks import drop_line, write_code
from .tables import Table

_MAX_OPEN: Final = 64  # names of tags whose closers are awaited
_INSIDE: Final = r"""(?:"[^"\n]{0,900}"|[^%{]|%(?!\})|\{(?!%))"""
_TAG: Final = re.compile(rf"\{{%-?\s*+(/|end(?=\w))?(@?\w[\w-]*+(?:/[\w-]+)?)((?>{_INSIDE}*))%\}}")
_CLOSERS: Final = closers(r"\{%-?\s*(?:/|end)([\w-]*\w)\s*-?%\}")
_ENDS_LINE: Final = re.compile(r"[ \t]*(?:\n|\{%|```)")
_RAW_TAG: Final = re.compile(r"\{%-? *(?:end)?raw *-?%\}\n?")
_CONTROL: Final = frozenset(
    "assign else elsif elif when break continue increment decrement".split()
)
_STAND_ALONE: Final = _CONTROL | frozenset(
    "include include_relative include_cached render partial embed file page-ref seo feed_meta gist "
    "youtube toc".split()
)
_LOGIC: Final = frozenset("if unless for case capture tablerow block with".split())
_CALLOUTS: Final = ("hint", "callout", "note", "aside")
_SHOWN: Final = ("title", "caption", "alt", "text", "description", "content", "body", "message")
_WORDED: Final = ("tab", "details", "blockquote", "codeblock")  # their bare words are a title
_STYLES: Final = frozenset("default primary simple modern flat disabled no-icon".split())
_SETTING: Final = re.compile(r"[!-@\[-~]+|\S*[a-z][A-Z.]\S*|[A-Z_\d]+_[A-Z_\d]+", re.A)
_NO_WORD: Final = re.compile(r"(?<!\S)(?:[a-z_]+:[^\s%]+|[\"'])|[\"'](?![^\s%])|-?%\}\Z")
_LANGUAGE: Final = re.compile(r"\blang:([\w+#-]+)")


def _closer(name: str) -> str:
    return rf"\{{%-? *(?:end|/){name} *-?%\}}"


_CODE: Final = {name: Pair(_closer(name)) for name in ("highlight", "codeblock")}
_RAW: Final = Pair(_closer("raw"))
_NEAR: Final = {
    "raw": Pair(_closer("raw"), reach=MAX_INLINE, is_short=True),
    "hint": Pair(_closer("hint"), reach=MAX_INLINE, is_short=True, opener="(?!)"),
}


def _read(source: Source, index: int) -> Tag | None:
    if not (found := source.match_paragraph(_TAG, index)):
        return None
    inside = found[3].rstrip("- \n")
    values, name = arguments(inside.removesuffix("/")), "{%" + found[2].rstrip("-")
    if name[2:] in _CONTROL:
        values = {}  # what it assigns or compares is not shown
    bare = tuple(bare_arguments(inside)) if values else ()
    return Tag(name, bool(found[1]), inside.endswith("/"), values, index, found.end(), bare)


def _unless_raw(read: Read) -> Read:
    def guarded(reader: State | Inline, found: Found) -> object:
        inline = reader.inline if isinstance(reader, State) else reader
        is_raw = inline.source.base + found.start() < inline.literal_until
        return None if is_raw else read(reader, found)

    return guarded


def _block(state: State, found: Found) -> bool:
    source, inline = state.source, state.inline
    if not (tag := _read(source, state.index)):
        return False
    name, is_alone = tag.name[2:], source.match(_ENDS_LINE, tag.end)
    if is_alone and _is_between_rows(state, tag):
        return state.go(tag.end, TAG)
    if tag.is_closer:
        if (name == "raw" and not is_alone) or not _take_closer(inline, tag):
            return False
        if name != "raw":
            state.close(tag.name)
            state.blanks = 1
    elif name in _CODE and (closer := _CODE[name].closer(source, tag.end)):
        code = source.text[tag.end : closer.start()]
        language = tag.attributes.get("", "").replace("`", "")
        if name == "codeblock":
            language = "".join(_LANGUAGE.findall(source.text, tag.start, tag.end)[:1])
            state.write_block(inline.clean(_title(state, tag)), tag.end)
        for part in _RAW_TAG.split(code):
            source.keep(start := source.text.find(part, tag.end), start + len(part))
        return write_code(state, language, _RAW_TAG.sub("", code), tag.end, closer)
    elif not is_alone and not (name == "hint" and _NEAR[name].closer(source, tag.end)):
        return False
    elif name == "raw":
        if not (closer := _RAW.closer(source, tag.end)):
            return False
        inline.literal_until = source.base + closer.start()
    elif name not in _STAND_ALONE - {"embed", "file"} and _opens(state, tag):
        group = tag.attributes.pop("", "") if name == "tabs" else ""  # which its tabs repeat
        if title := _title(state, tag):
            summary = tag.attributes.get("summary", "")
            tag.attributes.update({"title": title, "subtitle": summary})
            tag = tag._replace(bare=())
        box = Box(tag.name, "" if name in _LOGIC else label_of(inline, tag))
        box.kind = group or kind_of(tag)
        box.is_sealed = bool(box.label) or name == "tab" or name in _CALLOUTS
        box.takes_title = name in _CALLOUTS and box.label == box.kind.capitalize()
        inline.awaited[tag.name] = inline.awaited.get(tag.name, 0) + 1
        state.open(box, tag.end)
    elif tag.is_empty or name in _STAND_ALONE or name[0] == "@":
        state.write_block(shown_attributes(inline, tag._replace(is_empty=True), _SHOWN), tag.end)
    else:
        return False
    return state.go(tag.end, TAG)


def _is_between_rows(state: State, tag: Tag) -> bool:
    """Logic that chooses or repeats a table's rows does not end the table."""
    name, awaited = tag.name[2:], state.inline.awaited
    if not isinstance(state.leaf, Table) or state.leaf.is_interrupted:
        return False
    if tag.is_closer:
        boxes = [each for each in state.containers if each.name == tag.name]
        return awaited.get(tag.name, 0) > len(boxes) and _take_closer(state.inline, tag)
    if name in _LOGIC and _opens(state, tag):
        awaited[tag.name] = awaited.get(tag.name, 0) + 1
        return True
    return name in _CONTROL


def _title(state: State, tag: Tag) -> str:
    """One that no naming attribute gives: bare words, or an endpoint, a status or a date."""
    values, name, words = tag.attributes, tag.name[2:], list[str]()
    if name not in _LOGIC and list(values) == [""]:
        written = state.source.text[tag.start : tag.end].partition(name)[2]
        words = _NO_WORD.sub("", written).split()
        if len(words) > 1 and any(each.kind == words[0] for each in state.containers[-1:]):
            del words[0]
        if name not in _WORDED:
            words = _without_settings(name, words)
    elif "title" not in values and values.keys() & {"method", "status", "date"}:
        keys = ("method", "path", "status", "date", "label", "name")
        words = [values[key] for key in keys if values.get(key)]
    for word in words:
        state.inline.keep(word, tag.start)
    return " ".join(words)


def _without_settings(name: str, words: list[str]) -> list[str]:
    """Settings come first, as in `{% note warning flat Hot surface %}`, and look like code."""
    if name in _CALLOUTS or name in TYPES:
        return list(dropwhile(lambda word: word in TYPES or word in _STYLES, words))
    return list(dropwhile(_SETTING.fullmatch, words))


def _opens(state: State, tag: Tag) -> bool:
    if tag.is_empty or len(state.inline.awaited) >= _MAX_OPEN:
        return False
    return is_paired(state.source, _CLOSERS, tag.name[2:], tag.end, 0)


def _take_closer(inline: Inline, tag: Tag) -> bool:
    """False if its opener was left as text, as it then is too."""
    count = inline.awaited.get(tag.name, 0)
    if tag.name == "{%raw":
        return inline.literal_until == inline.source.base + tag.start > 0
    if count > 1:
        inline.awaited[tag.name] -= 1
    elif count:
        del inline.awaited[tag.name]
    return count > 0


def _span(inline: Inline, found: Found) -> Reading | Edge | None:
    source = inline.source
    if not (tag := _read(source, found.start())):
        return None
    name = tag.name[2:]
    has_lines = inline.is_cell and source.text.find("\n") < len(source.text) - 1
    if has_lines and (name in _LOGIC or name in _STAND_ALONE):
        if source.starts_line(tag.start) and source.match(_ENDS_LINE, tag.end):
            return tag.end, ""  # alone on its line
    if tag.is_closer:
        if name == "raw":
            return (tag.end, "") if _take_closer(inline, tag) else None
        return Edge(tag.name, tag.end, False) if tag.name in inline.awaited else None
    if name not in _NEAR:
        return None
    pair = _RAW if name == "raw" and source.match(_ENDS_LINE, tag.end) else _NEAR[name]
    if not (closer := pair.closer(source, tag.end)):
        return None
    if name == "raw":
        inline.literal_until = source.base + closer.start()
    else:
        inline.close_with(closer.start(), closer.end(), "")
    return tag.end, ""


_VALUE: Final = r"""[.#][\w-]+|[\w-]+=(?:"[^"\n]*"|[\w.$-]+|\{[^{}\n]*\}|\[[^\[\]\n]*\])"""
RULES: Final[Dialect] = [
    *hidden(
        "{",
        r"\{%-? *comment *-?%\}",
        _closer("comment"),
        far_closer=r"(?<=\n)|[^}]*\}[ \t]*\n",
        guard=_unless_raw,
    ),
    *hidden(
        "{", r"\{%-? *#(?![\w-]+(?: *-?%| +[.#]|[^%]*=))", "%\\}", guard=_unless_raw
    ),  # no `#id`
    Rule(
        "{", r"\{%", _unless_raw(_block), interrupts=r"\{%[^\n]{0,900}%\}[ \t]*\n", follows_tag=True
    ),
    Rule("#", r"# +\{% *\$[\w.]*\btitle *%\} *\n", drop_line),  # the front matter's heads the path
    Rule("[", r"\[[^\[\]\n]+\]: *\{[%{][^\n]*[%}]\}\S* *\n", drop_line),
    Span(
        "{", rf"\{{% *(?:(?:{_VALUE}) *)++%\}}(?=[ \t]*\n)", _unless_raw(lambda _, f: (f.end(), ""))
    ),
    Span("{", r"\{%", _unless_raw(_span)),
    Suffix(rf"(?<=\S )\{{%(?!-? *(?:end)?(?:raw|comment|hint)\b){_INSIDE}*%\}}"),
]
