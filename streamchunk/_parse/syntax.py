"""The shapes of single lines in CommonMark 0.31, GFM tables and display math. No state."""

from __future__ import annotations

import re
from typing import Final

ATX: Final = re.compile(r"(#{1,6})(?:[ \xa0\u3000]|$)")
FENCE: Final = re.compile(r"(`{3,})(?=[^`]*$)|(~{3,})")
UNDERLINE: Final = re.compile(r"(?:=+|-+) *$")
RULE: Final = re.compile(r"(?:(?:\* *){3,}|(?:- *){3,}|(?:_ *){3,})$")
LIST_MARKER: Final = re.compile(r"(?:[-+*]|([0-9]{1,9})[.)])(?= |$)")
MATH: Final = re.compile(r"\$\$(?: *$|\\(?!.*\$\$))|\\\[ *$")
DATA: Final = re.compile(
    r'\{(?: {0,8}"|(?![^\n]))|\[(?: {0,8}[{"]|\[[\d{"]|(?![^\n]))|<\w[^<>\n]{0,200}><'
)
_SHORT_DATA: Final = 64  # characters

_LABEL = r"\[(?!\s*\])(?:[^\[\]\\]|\\.)+\]:"
_BARE = r"[^\s()\\]++|\\[\\()]?+"
_IN_PARENTHESES = rf"\((?:{_BARE}|\((?:{_BARE}|\((?:{_BARE})*\))*\))*\)"  # three deep, as required
_DESTINATION = rf"(?:<(?:[^<>\\\n]|\\.)*>|(?!<)(?>(?:{_BARE}|{_IN_PARENTHESES})+))"
_TITLE = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))"""
DEFINITION: Final = re.compile(
    rf"[ \t]*{_LABEL}\s*{_DESTINATION}(?:\s+({_TITLE}))?[ \t]*(?:\n|\Z)", re.S
)
DEFINITION_TITLE: Final = re.compile(rf"{_TITLE} *$")

_BLOCK_TAGS = (
    "address article aside base basefont blockquote body caption center col colgroup dd details "
    "dialog dir div dl dt fieldset figcaption figure footer form frame frameset h1 h2 h3 h4 h5 h6 "
    "head header hr html iframe legend li link main menu menuitem nav noframes ol optgroup option "
    "p param search section summary table tbody td tfoot th thead title tr track ul"
)
BLOCK_TAGS: Final = frozenset(_BLOCK_TAGS.split())
_TAG_NAME: Final = re.compile(r"</?([A-Za-z][A-Za-z0-9]*)(?= |>|/>|$)")
_ATTRIBUTE = r""" +[A-Za-z_:][A-Za-z0-9_.:-]*(?: *= *(?:[^ "'=<>`]+|'[^']*'|"[^"]*"))?"""
_LONE_TAG: Final = re.compile(
    rf"(?:<[A-Za-z][A-Za-z0-9-]*(?:{_ATTRIBUTE})* */?>|</[A-Za-z][A-Za-z0-9-]* *>) *$"
)
_RAW_TAGS: Final = frozenset({"pre", "script", "style", "textarea"})
_RAW_END: Final = re.compile(r"</(?:pre|script|style|textarea)>", re.I | re.A)
_SPECIAL_HTML: Final = (
    (re.compile(r"<!--"), re.compile(r"-->")),
    (re.compile(r"<\?"), re.compile(r"\?>")),
    (re.compile(r"<![A-Za-z]"), re.compile(r">")),
    (re.compile(r"<!\[CDATA\["), re.compile(r"\]\]>")),
)
LONGEST_HTML_END: Final = len("</textarea>")
INVISIBLE_HTML: Final = re.compile(r"<(?:!--|script|style)", re.I)

_DELIMITER_CELL: Final = re.compile(r" *:?-+:? *")
_CELL_BORDER: Final = re.compile(r"(?<!\\)\|")


def html_start(text: str, in_paragraph: bool) -> re.Pattern[str] | bool:
    """How the HTML block that `text` opens will end: at a pattern, or (True) at a blank line."""
    if tag := _TAG_NAME.match(text):
        name = tag[1].lower()
        if name in BLOCK_TAGS:
            return True
        if name in _RAW_TAGS and text[1] != "/" and not text.startswith("/", tag.end()):
            return _RAW_END
    elif text.startswith(("<!", "<?")):
        return next((end for start, end in _SPECIAL_HTML if start.match(text)), False)
    return not in_paragraph and _LONE_TAG.match(text) is not None


def atx_title(rest: str) -> str:
    """What follows a heading's opening hashes, without its closing ones."""
    title = rest.rstrip(" ")
    bare = title.rstrip("#")
    return bare if not bare or bare[-1] == " " else title


def is_minified(line: str, truncated: bool) -> bool:
    """Whether a line is data from end to end, and too long to be part of a sentence."""
    if len(line) <= _SHORT_DATA or not DATA.match(line):
        return False
    return truncated or line.rstrip().endswith(("]", "}", ">"))


def language(info: str) -> str:
    return "".join(info.split()[:1])[:64]


def cells(row: str) -> list[str]:
    row = row.strip()
    parts = _CELL_BORDER.split(row) if "\\" in row else row.split("|")
    return parts[0 if parts[0] else 1 : None if parts[-1] else -1]


def is_table_head(header: str, delimiter: str, truncated: bool) -> bool:
    """Whether two lines open a table. Of truncated lines, the cells cannot be counted."""
    if len(delimiter) < 2 or delimiter.startswith("- ") or delimiter.strip("|-: "):
        return False
    columns = cells(delimiter)
    if truncated:
        return "|" in delimiter and "-" in delimiter
    return 0 < len(columns) == len(cells(header)) and all(map(_DELIMITER_CELL.fullmatch, columns))


def squeeze_table_head(header: str, delimiter: str | None) -> tuple[str, str]:
    """The two lines without padding. A delimiter row that was not read whole is made anew."""
    header = " ".join(header.split())
    if delimiter is None:
        return header, "|" + "---|" * len(cells(header))
    return header, re.sub("-{4,}", "---", " ".join(delimiter.split()))
