"""Writes a document's own text as Markdown in which it stays text."""

from __future__ import annotations

import re
from collections.abc import Iterable

_MARKS = re.compile(r"[\\`*\[<{|~]|&(?=#?\w+;)|%(?=%)|\$(?=\$)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_BLOCK = re.compile(r"\A(?:[#>=:]|[-+](?![^\s+-])|!(?=!!)|\?(?=\?\?)|/(?=//))")


def escaped(text: str) -> str:
    """As one line."""
    return _OPENS_BLOCK.sub(r"\\\g<0>", _MARKS.sub(r"\\\g<0>", " ".join(text.split())))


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
