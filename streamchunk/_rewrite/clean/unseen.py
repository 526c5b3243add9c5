"""HTML elements that a browser does not show: those with `hidden` or `display: none`.

A closed tab is hidden in the same way, but its reader can open it, so it is content.
"""

import re
from functools import cache
from typing import Final

from .pairs import Pair
from .source import Source
from .tags import BLOCKS, Tag, read_tag

_PHRASES: Final = frozenset(
    "a abbr b bdi bdo big button cite code data del dfn em font i img input ins kbd label mark "
    "picture q s samp select small span strike strong sub sup textarea time tt u var video".split()
)
_HIDING_ATTRIBUTES: Final = frozenset(["hidden", "style"])
# In CSS, and in the object that JSX takes for it.
_HIDING_STYLE: Final = re.compile(
    r"""(?<![\w-])(?:display\s*:\s*["']?none|visibility\s*:\s*["']?hidden)\b""", re.I
)
_MAY_HIDE: Final = re.compile("hidden|none", re.I)
_JSX_STYLE: Final = re.compile(r"\sstyle=\{\{([^{}]*)\}\}")
_JSX_CONDITION: Final = re.compile(r"\shidden=\{(?!\s*true\s*\})")
_OPENED_BY_READER: Final = re.compile(
    r"(?<![a-z])(?:tabs?|tab(?:bed|content|item|panel?)|accordion|collaps\w+|spoiler)(?![a-z])",
    re.I,
)
# Elements whose end tag may be left out, and the tags that then end them.
_ENDED_BY: Final = {
    "p": "p|/?(?:div|section|h[1-6])",
    "li": "li|/[ou]l",
    "dt": "d[dt]|/dl",
    "dd": "d[dt]|/dl",
    "tr": "tr|/?t(?:body|foot|head)|/table",
    "td": "t[dh]|/?tr|/table",
    "th": "t[dh]|/?tr|/table",
}


def end_if_unseen(source: Source, tag: Tag, starts_block: bool) -> int | None:
    """The end of the element that a tag opens, if no reader sees it. One left open is text."""
    if not tag.attributes or not _is_unseen(source, tag):
        return None
    name = tag.name.lower()
    if tag.is_empty:
        return tag.end
    closer = _implied_end(name).closer(source, tag.end) if name in _ENDED_BY else None
    closer = closer or _end_tag(name, starts_block).closer(source, tag.end)
    return closer.end() if closer else None


def opens_unseen(written: str) -> bool:
    """For a whole tag, apart from its document."""
    source = Source(written + "\n", final=True)
    tag = read_tag(source, 0) if _MAY_HIDE.search(written) else None
    return tag is not None and _is_unseen(source, tag)


def _is_unseen(source: Source, tag: Tag) -> bool:
    if _HIDING_ATTRIBUTES.isdisjoint(map(str.lower, tag.attributes)):
        return False
    is_html = tag.name in BLOCKS or tag.name in _PHRASES
    if tag.is_closer or not (is_html or (tag.name.isupper() and tag.name.lower() in _PHRASES)):
        return False
    values = {key.lower(): value for key, value in tag.attributes.items()}
    if _OPENED_BY_READER.search(f"{values.get('role')} {values.get('class')}"):
        return False
    if "hidden" in values and values["hidden"].lower() not in ("until-found", "false"):
        return not _JSX_CONDITION.search(source.text, tag.start, tag.end)
    in_jsx = _JSX_STYLE.search(source.text, tag.start, tag.end)
    return _HIDING_STYLE.search(in_jsx[1] if in_jsx else values.get("style", "")) is not None


@cache
def _end_tag(name: str, crosses_blocks: bool) -> Pair:
    opener = rf"(?i:<{name}(?=[\s>])(?![^<>\n]{{0,900}}/>))"
    return Pair(rf"(?i:</{name}\s?>)", is_short=not crosses_blocks, opener=opener, nests=True)


@cache
def _implied_end(name: str) -> Pair:
    """Unless a list or table within it comes first, whose tags are not its own."""
    closer = rf"(?i:</{name}>|(?=<(?:{_ENDED_BY[name]})[\s>]))"
    return Pair(closer, r"(?i:<(?:[dou]l|table)[\s>])|\n[ \t]*\n", opener="(?!)")
