"""Markup within text: what stays, what goes, and what takes its place."""

from __future__ import annotations

import re
from typing import Final

from .._markdown.inline import ENTITY, decode_entity
from .hidden import hidden_end
from .links import link_tail, wiki_link
from .source import Source
from .tags import BLOCKS, Tag, is_surely_markup, read_shortcode, read_tag

MARKS: Final = r"\\`\[\]<&{$%\xad\f"  # every rule starts at one of these, or at `![`
_NEXT_MARK: Final = re.compile(rf"[{MARKS}!\n]")
_ANY_MARK: Final = re.compile(rf"[{MARKS}\n]")

_ATTRIBUTE = r"""[\w-]+=(?:"[^"\n]*"|'[^'\n]*'|[^\s{}]+)"""
ATTRIBUTE_LIST: Final = re.compile(rf"\{{:? *+(?>(?:(?:[.#][^\W\d][\w:.-]*|{_ATTRIBUTE}),? *)+)\}}")
_JSX_BLANK: Final = re.compile(r"""\{(["']) \1\}""")
_BACKTICKS: Final = re.compile(r"`+")
_CODE_SPAN: Final = re.compile(r"(`++)(?>(?:[^`]++|(?!\1(?!`))`++)+)\1")
_DOLLAR_MATH: Final = re.compile(
    r"\$\$[^$]+\$\$|\$(?![^$]*(?:\]\(|`|</|<br))"
    r"(?:[^\s$][^$\n]*+(?<![\s\\])|(?=[^$]*[\\^_]) [^$\n]+ )\$(?!\d)"
)
_BRACKET_MATH: Final = re.compile(r"\\\(((?:(?!\\[()]).)*)\\\)|\\\[((?:(?!\\[\[\]]).)*)\\\]", re.S)
_IS_LATEX: Final = re.compile(r"\A\s.*\s\Z|\\[A-Za-z]|(?<!\\)[\^_]", re.S)
_AUTOLINK: Final = re.compile(
    r"<([A-Za-z][\w+.-]{1,31}://[^\s<>]*|(?:mailto:)?[\w.+-]+@[\w.-]+\.\w+)>"
)
_PUNCTUATION: Final = frozenset("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
_STARTS_BLOCK: Final = frozenset("#>-+=|$~<*_`")
_ITEM_NUMBER: Final = re.compile(r"(?:\A|\n)[ >*-]*\d+\Z")
_SHOWN: Final = ("title", "label", "name", "caption", "alt", "text", "description")

Reading = tuple[int, str | None]  # where it ends, and what replaces it; None keeps it


class Inline:
    def __init__(self, source: Source, for_title: bool = False) -> None:
        self._source = source
        self._for_title = for_title  # then what CommonMark knows is left for the title's reader
        self._tails: dict[int, int] = {}  # of the links whose text is being read, by position
        self.verbatim_until = 0  # the position at which an open code span or formula ends
        self.at_line_start = False

    def forget(self) -> None:
        self._tails.clear()
        self.verbatim_until = 0

    def read(self, index: int) -> Reading | Tag:
        """The markup at a mark. A tag that may open or close a block is for the caller."""
        source = self._source
        mark = source.text[index]
        if mark == "]":
            end = self._tails.pop(source.base + index, None)
            return (index + 1, None) if end is None else (end - source.base, "")
        if mark == "\xad":
            return index + 1, ""
        if mark == "\f":
            return index + 1, " "
        source.line_end(index, 1)
        if mark in "[!":
            return self._link(index)
        if mark == "`":
            found = source.match_paragraph(_CODE_SPAN, index) or source.match(_BACKTICKS, index)
            return self._verbatim(index, found)
        if mark == "$":
            return self._verbatim(index, source.match(_DOLLAR_MATH, index))
        if mark == "\\":
            return self._escape(index)
        if mark == "&":
            return self._entity(index)
        if (end := hidden_end(source, index, is_inline=True)) is not None:
            return end, ""
        return self._tag(index) if mark == "<" else self._brace(index)

    def _verbatim(self, index: int, found: re.Match[str] | None) -> Reading:
        if found:
            self.verbatim_until = self._source.base + found.end()
        return index + 1, None

    def _link(self, index: int) -> Reading:
        source = self._source
        is_image = source.text[index] == "!"
        if not source.text.startswith("[", bracket := index + is_image):
            return index + 1, None
        if source.text.startswith("[[", bracket, source.line_end(bracket)):
            if wiki := wiki_link(source, bracket):
                return wiki
        if not (tail := link_tail(source, bracket)):
            return bracket + 1, None
        if is_image and self._for_title and source.text[tail[0] + 1] == "(":
            return tail[1], None
        self._tails[source.base + tail[0]] = source.base + tail[1]
        return bracket + 1, ""

    def _escape(self, index: int) -> Reading:
        source = self._source
        text, escaped = source.text, source.text[index + 1]
        if escaped == "\n":
            return index + 1, None if self._for_title else ""
        if escaped not in _PUNCTUATION:
            return index + 1, None
        if escaped in "([" and (found := source.match_paragraph(_BRACKET_MATH, index)):
            if _IS_LATEX.search(found[1] or found[2] or ""):
                return self._verbatim(index, found)
        source.line_end(index, 2)
        if escaped == "_":
            is_needed = not (source.before(index).isalnum() and text[index + 2].isalnum())
        elif escaped in ".)":
            is_needed = bool(_ITEM_NUMBER.search(text[max(0, index - 16) : index]))
        else:
            is_needed = escaped in "*`" or (self.at_line_start and escaped in _STARTS_BLOCK)
        return index + 2, None if is_needed or self._for_title else escaped

    def _entity(self, index: int) -> Reading:
        found = self._source.match(ENTITY, index)
        if self._for_title or not found or not (decoded := decode_entity(found)):
            return index + 1, None
        if self.at_line_start and decoded in _STARTS_BLOCK:
            decoded = "\\" + decoded
        return found.end(), " " if decoded in "\n\r\t" else decoded.replace("\xad", "")

    def _tag(self, index: int) -> Reading | Tag:
        source = self._source
        if link := source.match(_AUTOLINK, index):
            return link.end(), None if self._for_title else link[1]
        tag = read_tag(source, index)
        if not tag or not is_surely_markup(source, tag):
            return index + 1, "\\<" if self._for_title else None
        if tag.name in BLOCKS or (tag.is_closer and tag.is_component):
            return tag
        if tag.name == "br":
            return tag.end, " "
        if tag.name == "sup" and source.before(index).isalnum() and not self._for_title:
            following = source.text[tag.end : source.line_end(tag.end, 1)]
            if tag.is_closer and following.isalpha() and source.before(index).isdigit():
                return tag.end, " "
            if not tag.is_closer and following and following in "-−0123456789":
                return tag.end, "^"  # or ten squared would read as 102
        return tag.end, "" if self._for_title else shown_attributes(tag)

    def _brace(self, index: int) -> Reading | Tag:
        source = self._source
        if shortcode := read_shortcode(source, index):
            if shortcode.is_closer:
                return shortcode
            return shortcode.end, shown_attributes(shortcode._replace(is_empty=True))
        if blank := source.match(_JSX_BLANK, index):
            return blank.end(), " "
        if found := source.match(ATTRIBUTE_LIST, index):
            is_attached = source.before(index) in ")]*_`:" or found[0][1] == ":"
            ends_line = source.text.startswith("\n", found.end())
            if is_attached or (ends_line and found[0].lstrip("{ ")[0] in ".#"):
                return found.end(), ""
        return index + 1, None


def shown_attributes(tag: Tag) -> str:
    """What a reader sees of an image, or of a component that has no content."""
    if not tag.is_empty or "Icon" in tag.name:
        return ""
    keys = ("alt",) if tag.name[0].islower() else _SHOWN
    values = (clean_text(tag.attributes.get(key, "")) for key in keys)
    return ": ".join(dict.fromkeys(filter(None, values)))


def clean_text(text: str, for_title: bool = False) -> str:
    """A cell, title or label, on one line."""
    if not _ANY_MARK.search(text):
        return text.strip()
    source = Source(text + "\n", final=True)
    inline, index, cleaned = Inline(source, for_title), 0, ""
    while (found := _NEXT_MARK.search(source.text, max(index, inline.verbatim_until))) is not None:
        cleaned += text[index : (index := found.start())]
        reading = (index + 1, " ") if found[0] == "\n" else inline.read(index)
        if isinstance(reading, Tag):
            reading = reading.end, " " * (reading.name in BLOCKS)
        end, new = reading
        if new == " " or (new == "" and cleaned.endswith(" ")):
            while text.startswith((" ", "\t"), end):
                end += 1
        is_second_space = new == " " and cleaned.endswith(" ")
        cleaned += text[index:end] if new is None else "" if is_second_space else new
        index = end
    return cleaned.replace("\n", " ").strip()
