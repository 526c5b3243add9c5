"""Reads one HTML or JSX tag, and says whether it is one or only looks so."""

import re
from typing import Final, NamedTuple

from ..._parse.syntax import BLOCK_TAGS
from .brackets import script_end
from .pairs import Pair
from .source import MAX_INLINE, Source

# A tag that exceeds either is text, so that an unclosed `<` costs a bounded search.
_MAX_VALUES: Final = 64  # in quotes or braces, in one tag
_MAX_BARE: Final = 1024  # characters between two of them

BLOCKS: Final = BLOCK_TAGS | {"pre", "hgroup"}
_VOID: Final = {*"area base br col embed hr img input link meta param source track wbr".split()}
# These are tags even if nothing closes them. `<path>`, `<title>` or `<input>` may be a placeholder.
_NEVER_TEXT: Final = frozenset(
    "b br center dd details div dl dt em hr i li ol p picture small span strong sub summary sup "
    "tbody td tfoot th thead tr u ul wbr".split()
)
_NAME: Final = re.compile(r"<(/?)([A-Za-z][\w.:-]{0,63})(?=[\s/>])")
_NEXT_IN_TAG: Final = re.compile(r"""[<>"'{]|\n[ \t]*[\n#]""")
_BARE: Final = re.compile(r"(?:\s+(?>[\w:@#.-]+)(?:\s*=(?:\s*+[^\s`]++)?+)?+)*\s*/?")
_BARE_ATTRIBUTE: Final = re.compile(r"([\w:@#.-]+)(?:\s*=\s*(\S*))?")
_QUOTES: Final = {mark: Pair(mark, stop=r"\n[ \t]*\n") for mark in "\"'"}
_LITERAL: Final = re.compile(
    r"""\{\s*(?:(["'`])((?:(?!\1).)*)\1|(<.*>)|(-?[\d.]+|false))\s*\}""", re.S
)
_FRAGMENT: Final = re.compile("</?>")
_TAG_LINE: Final = re.compile(r"[ \t]*<")
_HEADING: Final = re.compile(r"\n[ \t]*#{1,6} ")


class Tag(NamedTuple):
    name: str  # HTML's in lower case
    is_closer: bool
    is_empty: bool
    attributes: dict[str, str]  # a shortcode's first positional argument has the key ""
    start: int
    end: int
    bare: tuple[str, ...] = ()  # all of a shortcode's arguments that have no name

    @property
    def is_component(self) -> bool:
        return self.name[0].isupper()


def read_tag(source: Source, index: int) -> Tag | None:
    if not (found := source.match(_NAME, index)):
        return None
    text, name, position = source.text, found[2], found.end()
    if name.isupper() and len(name) > 1 and name.lower() in BLOCKS | _NEVER_TEXT | _VOID:
        name = name.lower()
    attributes: dict[str, str] = {}
    if text[position] == ">":  # as in every closer
        return Tag(name, bool(found[1]), name in _VOID, attributes, index, position + 1)
    for _ in range(_MAX_VALUES):
        if not (mark := source.find(_NEXT_IN_TAG, position, _MAX_BARE)):
            return None
        bare, key = text[position : mark.start()], ""
        if bare:
            if not _BARE.fullmatch(bare if position == found.end() else " " + bare):
                return None
            for key, value in _BARE_ATTRIBUTE.findall(bare.removesuffix("/")):
                attributes[key] = value
        if mark[0] == ">":
            is_empty = bare.endswith("/") or name in _VOID
            return Tag(name, bool(found[1]), is_empty, attributes, index, mark.end())
        if mark[0] == "{":
            if (end := script_end(source, mark.start(), is_statement=False)) is None:
                return None
            literal = _LITERAL.fullmatch(text, mark.start(), end)
            value = literal and (literal[2] or _FRAGMENT.sub("", literal[3] or "") or literal[4])
            attributes[key], position = value or "\n", end
        elif mark[0] in _QUOTES and bare.rstrip().endswith("="):
            if not (closer := _QUOTES[mark[0]].closer(source, mark.end())):
                return None
            attributes[key], position = text[mark.end() : closer.start()] or "\n", closer.end()
        else:
            return None
    return None


def is_surely_markup(source: Source, tag: Tag) -> bool:
    """`Vec<T>`, `<your-key>` and `a <b and c> d` are not."""
    if tag.is_closer or any(tag.attributes.values()) or source.text[tag.end - 2] == "/":
        return True
    is_known = tag.name in _NEVER_TEXT and not tag.attributes
    if is_known or is_closed(source, tag, end := source.line_end(tag.end)):
        return True
    if end == tag.end and source.starts_line(end - len(tag.name) - 2):
        return is_closed_in_section(source, tag)
    end = source.paragraph_end(tag.end)
    if source.text.startswith("\n", end, tag.end + MAX_INLINE) and source.match(_TAG_LINE, end + 1):
        return is_closed_in_section(source, tag)
    return is_closed(source, tag, end)


def is_closed_in_section(source: Source, tag: Tag) -> bool:
    heading = source.find(_HEADING, tag.end, MAX_INLINE)
    return is_closed(source, tag, heading.start() if heading else tag.end + MAX_INLINE)


def is_closed(source: Source, tag: Tag, stop: int) -> bool:
    return source.text.find(f"</{tag.name}>", tag.end, min(stop, tag.end + MAX_INLINE)) >= 0
