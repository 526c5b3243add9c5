"""Boundaries in code and data: between lines by indent, and within a line by nesting."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from .ranks import ELEMENTS, LINES, STEP, Candidate, Candidates, best_first

_MAX_LEVEL: Final = 500  # deeper indents and nestings rank alike
# Ever deeper boundaries in one chunk; more mean that nothing is being closed.
_MAX_DESCENT: Final = 12

_CONTINUES: Final = re.compile(r"[)\]}]|</|(?:else|elif|except|finally|catch|end|fi|done|esac)\b")
_INTRODUCES: Final = (
    "@",
    "#",
    "//",
    "/*",
    "* ",
    "*/",
    "-- ",
)  # a decorator or comment, above its code
_BRACKETS: Final = re.compile(r'"(?:[^"\\]|\\.)*"?|[\[{(]|[\]})]|[,;]\s*(?=\S)')
_STRING_TAIL: Final = re.compile(r'(?:[^"\\{\[]|\\.)*(?<![:,\s])"(?=[,\]}])')
_TAGS: Final = re.compile(r"<(/?)(\w[\w:.-]*+)?[^<>]*?(/?)>(\s*(?=<[^/]))?")
_ADJACENT_TAGS: Final = re.compile(r">\s*<[A-Za-z]")
_VOID_TAGS: Final = frozenset({"br", "hr", "img", "input", "col", "wbr"})
_CELLS, _TERMS = ("td", "th"), ("dt", "dd")
# What a start tag ends, beside an element of its own name.
_ENDS: Final = {
    "td": _CELLS,
    "th": _CELLS,
    "tr": _CELLS,
    "dt": _TERMS,
    "dd": _TERMS,
    "li": (),
    "p": (),
}
_SCOPES: Final = frozenset({"table", "tr", "td", "th", "ul", "ol", "dl", "li"})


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


def element_candidates(text: str, origin: int, after: int, top: int, end: int) -> list[Candidate]:
    """Where XML elements or JSON values begin in `(after, top]`, by their depth."""
    origin = max(origin, text.rfind("\n", origin, after) + 1)
    stop = min(top + 2, end)
    is_xml = text.startswith("<", origin) and bool(_ADJACENT_TAGS.search(text, origin, end))
    is_xml = is_xml or text.count("><", origin, end) > text.count('":', origin, end)
    found = list(_elements(text, origin, stop, end) if is_xml else _values(text, origin, stop))
    candidates = best_first(
        (ELEMENTS + max(-_MAX_LEVEL, min(depth, _MAX_LEVEL)) * STEP, index)
        for depth, index in reversed(found)
        if after < index <= top
    )
    return candidates if len(candidates) <= _MAX_DESCENT else [(ELEMENTS, candidates[-1][1])]


def _elements(text: str, start: int, stop: int, end: int) -> Iterator[tuple[int, int]]:
    names: list[str] = []  # of the open elements
    depth = 0
    for tag in _TAGS.finditer(text, start, end):
        if tag.start() >= stop:
            return
        closing, name, empty, before_next = tag.groups()
        if name and not empty and (name := name.lower()) not in _VOID_TAGS:
            if closing:
                closed = names[::-1].index(name) + 1 if name in names else 0
                depth -= closed or 1
            elif closed := name in _ENDS and _ended_by(name, names):
                depth -= closed
                yield depth, tag.start()
            del names[max(0, len(names) - closed) :]
            if not closing:
                names.append(name)
                depth += 1
        if before_next is not None:
            yield depth, tag.end()


def _ended_by(name: str, names: list[str]) -> int:
    """How many open elements a start tag ends, where HTML leaves out their end tags."""
    ended = 0
    for count, above in enumerate(reversed(names), 1):
        if above == name or (above in _ENDS[name] and name != "tr"):
            return count
        if above in _ENDS[name]:
            ended = count + 1  # and their row, which began out of sight
        elif above in _SCOPES:
            break
    return ended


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
