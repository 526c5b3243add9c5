"""Small inline markup: code spans, escapes, entities, attribute lists and odd characters."""

import re
from typing import Final

from ...._parse.inline import ENTITY, decode_entity
from ..inline import Inline
from ..rules import Dialect, Edge, Found, Reading, Span, Suffix

_KEY: Final = r"[\w-]+(?::[\w-]+)?="
_VALUE: Final = r""""(?:[^"\\\n]|\\.)*+"(?=[ ,}\n])|"[^"\n]*"|'[^'\n]*'|[^\s{}]+"""
_NAME: Final = r"[.#][^\W\d][\w:.#-]*"  # a class or an id
_ATTRIBUTES: Final = rf"(?>(?:(?:{_NAME}|{_KEY}(?:{_VALUE})),? *)+)"
ATTRIBUTE_LIST: Final = rf"\{{:? *+{_ATTRIBUTES}\}}"
# Pandoc wraps the list behind a link, an image or code as it does text, even within a value.
_FIRST_LINE_OF_LIST: Final = rf"(?<=[)`])\{{(?:{_NAME}|{_KEY})"
_WRAPPED_VALUE: Final = r'"(?:[^"\\]|\\.)*+"'
WRAPPED_LIST: Final = re.compile(
    rf"\{{(?>(?:(?:{_NAME}|#\d[\w:.#-]*|{_KEY}(?:{_WRAPPED_VALUE}|{_VALUE})) *(?:\n[ \t>]*)?)+)\}}"
)
_RAW_HTML: Final = re.compile(r"\{=html[45]?\}")
_LINE_BREAK: Final = re.compile(r"<br\b", re.I)
_SHOWN: Final = re.compile(r"""[{ ](?:attribution|caption|\w+-cap|fig-alt)=("[^"]*"|'[^']*')""")
_CODE_SPAN: Final = re.compile(r"(`++)(?>(?:[^`]++|(?!\1(?!`))`++)+)\1")
_STARTS_BLOCK: Final = frozenset("#>-+=|$~<*_`")
_ITEM_NUMBER: Final = re.compile(r"(?:\A|\n)[ >*-]*\d+\Z")


def _code(inline: Inline, found: Found) -> Reading:
    source = inline.source
    code = source.match_paragraph(_CODE_SPAN, found.start())
    # Braces behind three backticks are those of a fence that the sentence speaks of.
    if code and source.text.startswith("{", code.end()) and not code[1].startswith("```"):
        inline.code_end = source.base + code.end()
        if raw := source.match(_RAW_HTML, code.end()):
            html = source.text[code.end(1) : code.end() - len(code[1])]
            shown = inline.clean(html, code.end(1), is_raw=True)
            return raw.end(), shown or (" " if _LINE_BREAK.match(html) else "")
    return inline.verbatim(*(code or found).span())


def _escape(inline: Inline, found: Found) -> Reading:
    source, index, escaped = inline.source, found.start(), found[0][1]
    if inline.is_raw:
        return index + 1, "\\\\" if inline.for_title else None
    if escaped == "\n":
        return index + 1, None if inline.for_title else ""
    if escaped == "_":
        is_needed = not (source.before(index).isalnum() and source.text[index + 2].isalnum())
    elif escaped in ".)":
        is_needed = bool(_ITEM_NUMBER.search(source.text[max(0, index - 16) : index]))
    else:
        is_needed = escaped in "*`" or (inline.last == "\n" and escaped in _STARTS_BLOCK)
    source.keep(index + 1, index + 2)
    return index + 2, None if is_needed or inline.for_title else escaped


def decoded_entity(entity: Found) -> str:
    """As browsers read it: numbers from 128 to 159 are Windows-1252's."""
    decoded = decode_entity(entity) or ""
    if "\x80" <= decoded <= "\x9f":
        return decoded.encode("latin-1").decode("cp1252", "ignore") or decoded
    return decoded


def _entity(inline: Inline, found: Found) -> Reading | None:
    decoded = decoded_entity(found)
    if not decoded or (inline.for_title and decoded == decode_entity(found)):
        return None
    if inline.last == "\n" and decoded in _STARTS_BLOCK:
        decoded = "\\" + decoded
    return found.end(), " " if decoded in "\n\r\t" else decoded.replace("\xad", "")


def _attributes(inline: Inline, found: Found) -> Reading | None:
    before = inline.source.before(found.start())
    if before == "`" and not inline.follows_code(found.start()):
        return None
    is_attached = before in ")]*_`:" or found[0][1] == ":"
    ends_line = inline.source.text.startswith("\n", found.end())
    is_markup = is_attached or (ends_line and found[0].lstrip("{ ")[0] in ".#")
    if not is_markup:
        return None
    shown = shown_in_list(inline, found)
    return found.end(), f" {shown}" if shown and not inline.last.isspace() else shown


def _wrapped_attributes(inline: Inline, found: Found) -> Reading | None:
    whole = inline.source.match_paragraph(WRAPPED_LIST, found.start())
    return _attributes(inline, whole) if whole else None


def shown_in_list(inline: Inline, attributes: Found) -> str:
    """The values that a reader sees, such as a quote's attribution."""
    values = _SHOWN.finditer(inline.source.text, *attributes.span())
    return " ".join([inline.clean(value[1][1:-1], value.start(1) + 1) for value in values])


RULES: Final[Dialect] = [
    Span("`", "`+", _code, usual=r"`[^`\n]{1,400}+`(?=[^`{])"),
    Span("\\", r"\\[!-/:-@\[-`{-~\n]", _escape),
    Span("&", ENTITY.pattern, _entity),
    Span("{", ATTRIBUTE_LIST, _attributes),
    Span("{", _FIRST_LINE_OF_LIST, _wrapped_attributes),
    Suffix(rf"(?<!\])(?:{ATTRIBUTE_LIST}|\{{:? *#[^{{}}]+\}})"),  # behind `]` it is a span's
    Span("\xad", "\xad", lambda _, found: (found.end(), "")),
    Span("\f", r"\f+#{1,6} ", lambda _, found: Edge("", found.start() + 1, True, True)),
    Span("\f", "\f", lambda _, found: (found.end(), " ")),
]
