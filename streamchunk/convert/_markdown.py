"""Writes a document's own text as Markdown in which it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable

_MARKS = re.compile(r"[\\`*\[<{|~]|&(?=#?\w+;)|\$(?=\$)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"\A(?:[#>=:]|[-+](?![^\s+-]))")

# The parsers escape CommonMark, but do not know the dialects that `clean` drops.
_MATH = r"\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)"  # and no text between two amounts
_VERBATIM = r"^[ >]*(?P<fence>`{3,}|~{3,})(?s:.*?)^[ >]*(?P=fence)|`[^`\n]+`|\\.|" + _MATH
_DIALECT = (
    r"%(?=%)|\{(?=[%{/#.:])|\[(?=\[)|(?<= )\^(?=[\w-]+$)"
    r"|^(?::(?=::)|!(?=!!)|\?(?=\?\?)|/(?=//)|(?=(?:im|ex)port )[ie])"
)
_IN_MARKDOWN = re.compile(rf"(?P<kept>{_VERBATIM})|{_DIALECT}", re.M)
_WITH_TAGS = re.compile(rf"(?P<kept>{_VERBATIM}|<br>)|{_DIALECT}|<(?=[!?/A-Za-z])", re.M)


def without_dialects(markdown: str, *, has_tags: bool = True) -> str:
    """A parser's output, with what would pass for markup escaped. `has_tags`: it writes HTML."""

    def escape(found: re.Match[str]) -> str:
        return found["kept"] or (f"&#{ord(found[0])};" if found[0].isalpha() else f"\\{found[0]}")

    return (_IN_MARKDOWN if has_tags else _WITH_TAGS).sub(escape, markdown)


def escaped(text: str) -> str:
    """As one line."""
    line = _MARKS.sub(r"\\\g<0>", " ".join(text.split()))
    return without_dialects(_OPENS_BLOCK.sub(r"\\\g<0>", line))


def row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |\n"


def header(cells: list[str], width: int) -> str:
    return row(cells + [""] * (width - len(cells))) + "|" + "---|" * width + "\n"


def table(rows: list[list[str]]) -> str:
    if not any(map(any, rows)):
        return ""
    return header(rows[0], max(map(len, rows))) + "".join(map(row, rows[1:]))


def slide(number: int, title: str, blocks: Iterable[str], notes: list[str]) -> str:
    """The title and the notes are plain text, and the blocks are Markdown."""
    parts = [f"<!-- Slide number: {number} -->", title.strip() and f"## {escaped(title)}", *blocks]
    if lines := list(filter(None, map(escaped, notes))):
        parts.append("\n> ".join(["> [!note] Speaker notes", "\n>\n> ".join(lines)]))
    return "".join(f"{part.rstrip()}\n\n" for part in parts if part.strip())
