"""CommonMark's own blocks: quotes, items, code, rules and link definitions."""

from __future__ import annotations

import re
from typing import Final

from .._markdown import syntax
from .._markdown.containers import MAX_NESTING
from .._text.breaks import MAX_BLANKS
from .state import BLOCK, CODE, LINE, TAG, Container, Leaf, State

_INDENT: Final = re.compile(r"[ \t]{0,1000}")
_ITEM: Final = re.compile(r"[-+*](?=[ \t\n])|(\d{1,9})[.)](?=[ \t]+\S)", re.A)
_DESCRIPTION: Final = re.compile(r": {2,3}(?=\S)")
_RULE: Final = re.compile(r"(?:(?:\*[ \t]*){3,}|(?:-[ \t]*){3,}|(?:_[ \t]*){3,})\n")
_UNDERLINE: Final = re.compile(r"(?:=+|-+)[ \t]*\n")
_FENCE: Final = re.compile(r"(`{3,}+(?=[^`]*\Z)|~{3,}+)([^\n]*)")
_FENCE_CLASS: Final = re.compile(r" *\{ *\.([\w+#-]+)[^{}\"]*\} *")
_CODE_LINES: Final = re.compile(r"(?>(?:(?![ \t]*(?:```|~~~))[^\n]*+\n)+)")
_AFTER_FENCE: Final = re.compile(r"[ \t]*(?=(\n)|</|\{\{[<%] */)")
_DEFINITION_START: Final = re.compile(r"\[(?!\^)[^\[\]\n]+\]:")


def skip_indent(text: str, index: int, column: int) -> tuple[int, int]:
    """The index and column after the blanks at `index`."""
    if text[index] not in " \t":
        return index, column
    blanks = _INDENT.match(text, index)[0]  # type: ignore[index]
    width = len((" " * column + blanks).expandtabs(4)) if "\t" in blanks else column + len(blanks)
    return index + len(blanks), width


def after_columns(text: str, index: int, columns: int) -> int:
    """The index after an indent of at most so many columns."""
    column = 0
    while column < columns and text[index] in " \t":
        column += 1 if text[index] == " " else 4 - column % 4
        index += 1
    return index


def quote(state: State) -> bool:
    if state.matched >= MAX_NESTING:
        return False
    source = state.source
    start = state.index + 1 + source.text.startswith(" ", state.index + 1)
    source.line_end(start)
    container = Container("", "> ")
    container.is_quoted = True
    state.open(container)
    index, state.column = skip_indent(source.text, start, 0)
    state.go(index, BLOCK)
    state.indent_start, state.indent = source.base + start, state.column
    return True


def item(state: State) -> bool:
    source = state.source
    if state.matched >= MAX_NESTING or not (found := source.match(_ITEM, state.index)):
        return False
    source.line_end(found.end())
    marker_end = state.column + len(found[0])
    index, column = skip_indent(source.text, found.end(), marker_end)
    is_empty = source.text[index] == "\n"
    if state.in_paragraph and state.matched == len(state.containers) and not state.is_loose:
        if is_empty or (found[1] and int(found[1]) != 1):
            return False
    container = Container("", found[0] + " ")
    container.starts_empty = is_empty
    is_far = is_empty or column - marker_end > 4
    container.column = container.content = marker_end + 1 if is_far else column
    state.open(container)
    state.column = column
    return state.go(index, BLOCK)


def description(state: State) -> bool:
    """Of a term in a definition list. Its indented blocks are no code."""
    if not (found := state.source.match(_DESCRIPTION, state.index)):
        return False
    container = Container("")
    state.column = container.column = container.content = state.column + len(found[0])
    state.open(container)
    return state.go(found.end(), BLOCK)


def rule(state: State) -> bool:
    """Or the underline of a paragraph that is too long, or too deep, to be a heading."""
    found = state.source.match(_RULE, state.index)
    if not found and state.in_paragraph and state.matched == len(state.containers):
        found = state.source.match(_UNDERLINE, state.index)
    if not found:
        return False
    state.start_block(apart=True)
    return state.go(found.end(), LINE)


def definition(state: State) -> bool:
    source = state.source
    if state.in_paragraph or not source.match(_DEFINITION_START, state.index):
        return False
    found = syntax.DEFINITION.match(source.text, state.index, source.paragraph_end(state.index))
    if not found:
        return False
    state.start_block()
    return state.go(found.end() - found[0].endswith("\n"), TAG)


class Fence(Leaf):
    def __init__(self, marks: str, column: int, is_plain: bool) -> None:
        self._is_plain = is_plain  # its lines are copied as they are
        self._marks = marks
        self._column = column

    def take_line(self, state: State) -> bool:
        source, index = state.source, state.index
        text = source.text
        if state.matched < len(state.containers):
            return False
        if text.startswith(self._marks, index) and state.column < self._column + 4:
            line = text[index : source.line_end(index)]
            end = index + len(line) - len(line.lstrip(self._marks[0]))
            after = source.match(_AFTER_FENCE, end)
            if after and (after[1] or state.is_loose):
                state.leaf = None
                state.begin_line(index)
                state.writer.copy(index, end)
                state.end_line(end if text[end] == "\n" else None)
                return state.go(after.end(), TAG)
        start = after_columns(text, state.indent_start - source.base, self._column)
        state.begin_line(start)
        if self._is_plain and (lines := _CODE_LINES.match(text, start)):
            state.writer.copy(start, lines.end())
            state.is_line_begun = False
            return state.go(lines.end(), LINE)
        return state.go(start, CODE)

    def close(self, state: State) -> None:
        """It was left open."""
        end = min(state.index, len(state.source.text) - 1)
        state.write_line(self._marks, state.source.place(end, end))


def fence(state: State) -> bool:
    source, index = state.source, state.index
    if not (found := source.match(_FENCE, index)):
        return False
    state.start_block()
    state.begin_line(index)
    is_plain = not state.column and state.is_unindented and not state.has_page_markers
    state.leaf = Fence(found[1], state.column, is_plain)
    if language := _FENCE_CLASS.fullmatch(found[2]):
        state.writer.put(found[1] + language[1], source.place(index, found.end()))
        index = found.end()
    return state.go(index, CODE)


class IndentedCode(Leaf):
    def take_line(self, state: State) -> bool:
        source = state.source
        if state.matched < len(state.containers):
            return False
        if source.text[state.index] == "\n":
            state.blanks = min(state.blanks + 1, MAX_BLANKS)
            return state.go(state.index + 1, LINE)
        if state.indent < 4:
            return False
        columns = state.column - state.indent
        start = after_columns(source.text, state.indent_start - source.base, columns)
        state.begin_line(start)
        return state.go(start, CODE)

    def close(self, state: State) -> None:
        state.blanks = min(state.blanks, 1)


def indented_code(state: State) -> bool:
    state.start_block(apart=True)
    state.leaf = IndentedCode()
    return state.leaf.take_line(state)


def write_verbatim(state: State, lines: list[str], start: int, end: int) -> None:
    """Lines that stand for those of a span, one for one."""
    text = state.source.text
    for line in lines:
        stop = text.find("\n", start, end)
        state.write_line(line, state.source.place(start, end if stop < 0 else stop))
        start = start if stop < 0 else stop + 1


def write_code(state: State, language: str, code: str, content: int, end: int) -> None:
    """A fence for an element from the index to `end`, whose `code` starts at `content`."""
    source = state.source
    state.start_block(apart=True)
    if code.strip():
        marks = "`" * max(3, *(len(run) + 1 for run in ["", *re.findall("`+", code)]))
        state.write_line(marks + language, source.place(state.index, content))
        first, *lines = code.rstrip().split("\n")
        if first.strip():
            lines.insert(0, first)
        else:
            content = source.text.find("\n", content, end) + 1 or content
        lines[:] = [line[after_columns(line + "\n", 0, state.column) :] for line in lines]
        write_verbatim(state, lines, content, end)
        state.write_line(marks, source.place(end - 1, end))
        state.blanks = 1
    state.go(end, TAG)
