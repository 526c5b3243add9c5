"""CommonMark's own blocks: quotes, items, code, rules and link definitions."""

import re
from typing import Final

from ...._parse import syntax
from ...._parse.containers import MAX_NESTING
from ...._parse.definitions import Target, target_of
from ...._text.breaks import MAX_BLANKS
from ..rules import INDENTED, NEVER, Dialect, Found, Rule
from ..source import skip_indent
from ..state import BLOCK, CODE, LINE, TAG, Container, Leaf, State

_RULE: Final = r"(?:(?:\*[ \t]*){3,}|(?:-[ \t]*){3,}|(?:_[ \t]*){3,})\n"
_FORM_FEEDS: Final = re.compile(r"(?<=[\s\S])(?:\n\f)+\n\Z")
_FENCE_CLASS: Final = re.compile(r" *\{ *[.=]([\w+#-]+)[^{}\"]*\} *")
_CODE_LINES: Final = re.compile(r"(?>(?:(?![ \t]*(?:```|~~~))[^\n]*+\n)+)")
_AFTER_FENCE: Final = re.compile(r"[ \t]*(?=(\n|\{%-? *end)|</|\{\{[<%] */)")


def after_columns(text: str, index: int, columns: int) -> int:
    """The index after an indent of at most so many columns."""
    column = 0
    while column < columns and text[index] in " \t":
        column += 1 if text[index] == " " else 4 - column % 4
        index += 1
    return index


def _quote(state: State, found: Found) -> bool:
    if state.matched >= MAX_NESTING:
        return False
    source = state.source
    start = state.index + (2 if source.text.startswith(" ", state.index + 1) else 1)
    source.line_end(start)
    container = Container("", "> ")
    container.is_quoted = True
    state.open(container)
    index, state.column = skip_indent(source.text, start, 0)
    state.go(index, BLOCK)
    state.indent_start, state.indent = source.base + start, state.column
    return True


def _item(state: State, found: Found) -> bool:
    source = state.source
    if state.matched >= MAX_NESTING:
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
    source.keep(*found.span())
    is_far = is_empty or column - marker_end > 4
    container.column = container.content = marker_end + 1 if is_far else column
    state.open(container)
    state.column = column
    return state.go(index, BLOCK)


def _description(state: State, found: Found) -> bool:
    """Of a term in a definition list. Its indented blocks are no code."""
    container = Container("")
    state.column = container.column = container.content = state.column + len(found[0])
    state.open(container)
    return state.go(found.end(), BLOCK)


def drop_line(state: State, found: Found) -> bool:
    state.start_block(apart=True)
    return state.go(found.end(), LINE)


def _underline(state: State, found: Found) -> bool:
    """Of a paragraph that is too long, or too deep, to be a heading."""
    return state.in_paragraph and state.matched == len(state.containers) and drop_line(state, found)


def _definition(state: State, found: Found) -> bool:
    source = state.source
    whole = syntax.DEFINITION.match(source.text, state.index, source.paragraph_end(state.index))
    if not whole or not _is_definition(state, whole):
        return False
    state.start_block()
    state.definitions_end = source.base + whole.end()
    return state.go(whole.end() - 1 if whole[0].endswith("\n") else whole.end(), TAG)


def _is_definition(state: State, whole: Found) -> bool:
    """A target that may as well be a word counts only beside a definition."""
    source, target = state.source, target_of(whole[0])
    if target is not Target.NAME:
        return target is Target.ADDRESS
    if state.definitions_end == state.indent_start:
        return True
    below = source.match(syntax.DEFINITION, whole.end()) if whole[0].endswith("\n") else None
    return below is not None and target_of(below[0]) is Target.ADDRESS


class Fence(Leaf):
    is_verbatim = True

    def __init__(self, marks: str, column: int, is_plain: bool, ends: str) -> None:
        self._ends = ends  # the name of a container that is its own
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
                if self._ends:
                    state.close(self._ends)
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
        end = min(state.index, len(state.source.text) - state.source.padding)
        if pages := _FORM_FEEDS.search(state.source.text, max(0, end - 48), end):
            end = pages.start()  # their line ends are not the source's
        state.write_line(self._marks, state.source.place(end - 1, end))


def open_fence(state: State, marks: str, ends: str = "") -> None:
    state.start_block()
    state.begin_line(state.index)
    is_plain = not state.column and state.is_unindented and not state.watcher
    state.leaf = Fence(marks, state.column, is_plain, ends)


def _fence(state: State, found: Found) -> bool:
    source, index = state.source, state.index
    if source.base + index == state.raw_closer:
        if not state.leaf:
            state.start_block(apart=True)
        return state.go(found.end(), TAG)
    open_fence(state, found[1])
    if language := _FENCE_CLASS.fullmatch(found[2]):
        state.writer.put(found[1] + language[1], source.place(index, found.end()))
        source.keep(*found.span(1))
        state.inline.keep(language[1], found.start(2))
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


def _indented_code(state: State, found: Found) -> bool:
    state.start_block(apart=True)
    state.leaf = IndentedCode()
    return state.leaf.take_line(state)


def write_verbatim(state: State, lines: list[str], start: int, end: int) -> None:
    """Lines that stand for those of a span, one for one."""
    text = state.source.text
    for line in lines:
        stop = text.find("\n", start, end)
        state.write_line(line, state.source.place(start, end if stop < 0 else max(stop, start + 1)))
        start = start if stop < 0 else stop + 1


def write_code(state: State, language: str, code: str, content: int, closer: Found) -> bool:
    """A fence for an element from the index to its closer, whose `code` starts at `content`."""
    source, end = state.source, closer.end()
    state.start_block(apart=True)
    if code.strip():
        marks = "`" * max(3, *(len(run) + 1 for run in ["", *re.findall("`+", code)]))
        state.inline.keep(language, state.index)
        if source.text.startswith(code, content):
            source.keep(content, content + len(code))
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
    return state.go(end, TAG)


_LINES_OF_CODE: Final = r"(?>(?:(?![ \t]*```)[^\n]*+\n)*)"
_USUAL_FENCE: Final = r"{start}```(?! *\{)[^`\n]{0,900}+\n" + _LINES_OF_CODE + r"```\n\n?"
_TEXT: Final = r"(?![\s\d+-]|\* )[^\n]*+\n"
_TIDY_ITEMS: Final = "|".join(
    rf"{marker} {_TEXT}(?:{margin}{_TEXT})*(?:{margin}[-*+] {_TEXT})*"
    for marker, margin in [("[-*+]", "  "), ("[0-9][.)]", "   "), ("[0-9]{2}[.)]", "    ")]
)
# Some rules for tags ask which container is the innermost, even if their line has ended it.
_USUAL_LIST: Final = (
    rf"(?=(?>(?:{_TIDY_ITEMS})+)\n+(?:[^\s<{{]|</))"
    r"(?>(?: *+(?:{start}(?:[-*+]|[0-9]+[.)]) )?{line}\n)+)\n"
)
_ITEM: Final = r"[-+*](?=[ \t\n])|([0-9]{1,9})[.)](?=[ \t]+(?a:\S))"
_SURE_ITEM: Final = r"(?:[-*+]|1[.)])[ \t]+\S"
_UNDERLINE: Final = r"(?:=+|-+)[ \t]*\n"
RULES: Final[Dialect] = [
    Rule(
        "`",
        r"(`{3,}+)(?![^`\n]*`)([^\n]*)",
        _fence,
        interrupts=r"```+[^`\n]{0,900}\n",
        follows_tag=True,
        usual=_USUAL_FENCE,
    ),
    Rule("~", r"(~{3,}+)([^\n]*)", _fence, interrupts="~~~"),
    Rule(">", ">", _quote),
    Rule("-*_", _RULE, drop_line, interrupts=r"(?:[*_] *+){3,}+\n"),
    Rule("-=", _UNDERLINE, _underline),
    Rule("-+*0123456789", _ITEM, _item, interrupts=_SURE_ITEM, usual=_USUAL_LIST),
    Rule(":", r": {2,3}(?=\S)", _description),
    Rule("[", r"\[(?!\^)[^\[\]\n]+\]:", _definition, interrupts=NEVER),
    Rule(INDENTED, "", _indented_code, interrupts=NEVER),
]
