"""Boundaries in code and data: between lines by indent, and within a line by nesting."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .ranks import ELEMENTS, LINES, STEP, Candidates

_MAX_LEVEL = 500  # deeper indents and nestings rank alike

_CONTINUES = re.compile(r"[)\]}]|</|(?:else|elif|except|finally|catch|end|fi|done|esac)\b")
_INTRODUCES = ("@", "#", "//", "/*", "* ", "*/", "-- ")  # a decorator or comment, above its code
_BRACKETS = re.compile(r'"(?:[^"\\]|\\.)*"?|[\[{(]|[\]})]|[,;]\s*(?=\S)')
_STRING_TAIL = re.compile(r'(?:[^"\\{\[]|\\.)*(?<![:,\s])"(?=[,\]}])')
_TAGS = re.compile(r"<(/?)(\w[\w:.-]*+)?[^<>]*?(/?)>(\s*(?=<[^/]))?")
_ADJACENT_TAGS = re.compile(r">\s*<[A-Za-z]")
_VOID_TAGS = frozenset({"br", "hr", "img", "input", "col", "wbr"})


def line_boundaries(text: str, after: int, top: int, end: int, margin: str) -> Candidates:
    """Line starts in `(after, top]`, last first. The least indented, after a blank, are best."""
    ignored = " \t>" if ">" in margin else " \t"
    lines = text[after : min(top + 80, end)].split("\n")
    start = after + sum(map(len, lines)) + len(lines)
    for number in range(len(lines) - 1, 0, -1):
        line = lines[number]
        start -= len(line) + 1
        code = line.lstrip(ignored)
        index = start + len(line) - len(line.lstrip())
        if index > top or not code.strip():
            continue
        indent = len(line[: len(line) - len(code)].expandtabs(4))
        above = lines[number - 1].lstrip(ignored)
        if _CONTINUES.match(code):
            level = 3 * (indent + 8) + 2  # it belongs to the deeper lines above it
        else:
            level = 3 * indent + (0 if not above else 2 if above.startswith(_INTRODUCES) else 1)
        yield LINES + min(level, _MAX_LEVEL) * STEP, index


def element_boundaries(text: str, origin: int, after: int, top: int, end: int) -> Candidates:
    """Where XML elements or JSON values begin in `(after, top]`, last first, by their depth."""
    origin = max(origin, text.rfind("\n", origin, after) + 1)
    is_xml = text.startswith("<", origin) and bool(_ADJACENT_TAGS.search(text, origin, end))
    is_xml = is_xml or text.count("><", origin, end) > text.count('":', origin, end)
    found = list((_elements if is_xml else _values)(text, origin, min(top + 2, end)))
    for depth, index in reversed(found):
        if after < index <= top:
            yield ELEMENTS + max(-_MAX_LEVEL, min(depth, _MAX_LEVEL)) * STEP, index


def _elements(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth = 0
    for tag in _TAGS.finditer(text, start, end):
        closing, name, empty, before_next = tag.groups()
        if name and not empty and name not in _VOID_TAGS:
            depth += -1 if closing else 1
        if before_next is not None:
            yield depth, tag.end()


def _values(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    # If the last cut fell inside a string, its closing quote must not open another.
    if tail := _STRING_TAIL.match(text, start, end):
        start = tail.end() if tail.end() > start + 1 else start
    depth = 0
    for token in _BRACKETS.finditer(text, start, end):
        mark = token[0][0]
        if mark in ",;":
            yield depth, token.end()
        elif mark != '"':
            depth += 1 if mark in "[{(" else -1
