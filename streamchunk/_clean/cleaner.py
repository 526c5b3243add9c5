"""The cleaning stage: walks the lines, and runs the rules without knowing what they do."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Final

from .._markdown.pages import read_page_marker
from .._settings.plan import Plan
from .._text.breaks import PageBreak
from .._text.buffer import NeedMoreText
from .._text.rewriter import Rewriter
from . import admonitions, blocks, elements, headings, math, mdx, tables
from .inference import Levels
from .inline import MARKS
from .marks import Mark
from .source import Source
from .state import BLOCK, CODE, LINE, TAG, TEXT, State
from .tags import BLOCKS, Tag
from .writer import Writer

Rule = Callable[[State], bool]  # False if it does not apply, and then it has changed nothing

# Each rule behind the characters that it can start with, in the order in which they are tried.
_RULES: list[tuple[str, Rule]] = [
    ("#", headings.atx_heading),
    ("`~", blocks.fence),
    (">", blocks.quote),
    ("-*_=", blocks.rule),
    ("-+*0123456789", blocks.item),
    (":", blocks.description),
    ("*_", headings.bold_heading),
    ("<{%", elements.hidden),
    ("<", elements.element),
    ("{", mdx.shortcode),
    ("ie", mdx.statement),
    (":/", admonitions.fenced_container),
    ("!?=", admonitions.indented_container),
    ("[", admonitions.callout),
    ("[", blocks.definition),
    ("$\\", math.formula),
]
_BY_FIRST: Final = {
    first: [rule for firsts, rule in _RULES if first in firsts]
    for first in "".join(firsts for firsts, _ in _RULES)
}
_AFTER_TAG: Final = "<{`$"

_UNSTORABLE: Final = re.compile("[\\x00\\ud800-\\udfff]")
_BLANKS: Final = re.compile(r"[^\S\n]*")
_HEADING_ON_NEW_PAGE: Final = re.compile(r"\f+#{1,6} ")
_UNFINISHED: Final = re.compile(r"(?:[^\W_]|[-,，、])[*_`)]{0,3}[ \t]{0,8}\Z")
# Text that the scanner would take for the start of a block that hides others, or for a heading.
_LOOKS_LIKE_BLOCK: Final = re.compile(
    r"#{1,6}\s|```+[^`]*\Z|~~~|<[!?]|<(?i:pre|script|style|textarea)\b|(?:=+|--+) *\n"
)
# Fast path: whole paragraphs and fences that no rule would change.
_PLAIN_LINE = rf"(?!import|export)[^\W\d_](?>(?:[^{MARKS}|\n]++|`[^`|\n]{{1,400}}+`(?!`))*)\n"
_PLAIN_TEXT: Final = re.compile(rf"(?>(?:[^{MARKS}!\n]++|`[^`\n]{{1,400}}+`(?=[^`])|!(?=[^\[]))*)")
_PLAIN_FENCE = r"```[\w, -]{0,64}\n(?>(?:(?![ \t]*```)[^\n]*+\n)*)```\n"
_PLAIN_LIST = rf"(?>(?:[-*] {_PLAIN_LINE}(?>(?:  {_PLAIN_LINE})*))+)(?=\n[#A-Za-z])"
_PLAIN_BLOCK = rf"(?:(?>(?:{_PLAIN_LINE})+)|{_PLAIN_FENCE}|{_PLAIN_LIST})(?=\n)"
_PLAIN_BLOCKS = re.compile(rf"{_PLAIN_BLOCK}(?>(?:\n{_PLAIN_BLOCK})*)")


class Cleaner(Rewriter):
    def __init__(self, plan: Plan, has_title: Callable[[], bool]) -> None:
        super().__init__()
        self._source = source = Source()
        levels = Levels(plan.heading_level, plan.infers_headings, has_title)
        self._state = State(source, Writer(source, self.map), levels, bool(plan.page_marker))
        self._page_marker = plan.page_marker
        self._page = 1
        self._skips_blanks = False

    def feed(self, text: str, final: bool) -> str:
        source, state = self._source, self._state
        if "\0" in text or not text.isascii():
            text = _UNSTORABLE.sub("\ufffd", text)
        if not source.extend(text + "\n" * final, final):
            return ""
        try:
            self._run()
        except NeedMoreText:
            pass
        if final:
            state.end_line()
            state.matched = 0
            state.start_block()
        else:
            # Code will want its indent.
            start = state.indent_start - source.base if state.mode is BLOCK else state.index
            state.index += source.release(start) - start
        return state.writer.take()

    def dropped_span(self) -> tuple[int, int]:
        """The input since the last of which anything was left."""
        return self._source.used_until, self._source.base

    def take_marks(self) -> list[Mark]:
        marks, self._state.marks = self._state.marks, []
        return marks

    def _run(self) -> None:
        state, length = self._state, len(self._source.text)
        while state.index < length:
            mode = state.mode
            if mode is LINE:
                self._start_line()
            elif mode is TEXT:
                self._read_text()
            elif mode is CODE:
                self._copy_code()
            else:
                self._start_block()

    def _start_line(self) -> None:
        state, source = self._state, self._source
        text, start = source.text, state.index
        end = start if text[start] == "\n" else source.line_end(start)
        if self._page_marker:
            if self._read_page_marker(self._page_marker, start, end):
                return
        elif start < end and state.may_copy_blocks and (plain := _PLAIN_BLOCKS.match(text, start)):
            state.begin_line(start)
            state.writer.copy(start, plain.end())
            state.is_line_begun, state.blanks, state.index = False, 1, plain.end() + 1
            return
        if start == end and not state.containers and not state.leaf:
            state.in_paragraph, state.blanks, state.index = False, 1, end + 1
            return
        if text[start] == "\f" and not isinstance(state.leaf, blocks.Fence):
            state.index += 1
            return
        index, column = blocks.skip_indent(text, start, 0)
        matched = content = 0
        for container in state.containers:
            if container.is_quoted:
                if text[index] != ">":
                    break
                start = index + 1 + text.startswith(" ", index + 1, source.line_end(index))
                source.line_end(start)
                (index, column), content = blocks.skip_indent(text, start, 0), 0
            elif container.column and text[index] != "\n":
                if column < container.column:
                    break
                content = container.content = container.content or column
            elif container.starts_empty and not container.is_written:
                break
            matched += 1
        state.matched, state.indent_start = matched, source.base + start
        state.index, state.mode, state.column, state.indent = index, BLOCK, column, column - content

    def _read_page_marker(self, pattern: re.Pattern[str], start: int, end: int) -> bool:
        state, text = self._state, self._source.text
        found = text[end] == "\n" and read_page_marker(pattern, text[start:end], 0)
        if not found:
            return False
        self._page = self._page + 1 if found.page is None else found.page
        state.marks.append(PageBreak(state.writer.length, state.writer.length, self._page))
        if state.in_paragraph:
            state.in_paragraph, state.blanks = False, 1
        state.is_after_page = True
        return state.go(end + 1, LINE)

    def _start_block(self) -> None:
        state, source = self._state, self._source
        text, index, is_after_tag = source.text, state.index, state.mode is TAG
        if is_after_tag and text[index].isspace():
            state.go(index + 1, LINE if text[index] == "\n" else TAG)
            return
        end = source.line_end(index)
        if not is_after_tag and (leaf := state.leaf):
            if leaf.take_line(state):
                return
            if not isinstance(leaf, tables.Table):
                state.leaf = None
                leaf.close(state)
        if index == end:
            self._read_blank_line()
            return
        if state.indent < 4 or state.is_loose:
            if not is_after_tag or text[index] in _AFTER_TAG:
                for rule in _BY_FIRST.get(text[index], ()):
                    if rule(state):
                        return
            may_be_table = not state.in_paragraph or text[index] == "|"
            if may_be_table and text.find("|", index, end) >= 0 and tables.pipe_table(state):
                return
        elif not state.in_paragraph and blocks.indented_code(state):
            return
        if not state.in_paragraph:
            is_row = isinstance(state.leaf, tables.PipeTable) and not state.leaf.is_interrupted
            if not (is_after_tag or is_row) and headings.underlined_heading(state):
                return
            state.start_block()
            state.in_paragraph = True
            state.inline.forget()
        self._skips_blanks = True
        state.mode = TEXT

    def _read_blank_line(self) -> None:
        state = self._state
        is_empty_item = bool(state.containers) and not state.containers[-1].is_written
        if not isinstance(state.leaf, tables.Table) or state.matched < len(state.containers):
            state.start_block()
        if not is_empty_item:
            state.blanks = 1
        state.go(state.index + 1, LINE)

    def _copy_code(self) -> None:
        state, text = self._state, self._source.text
        end = text.find("\n", state.index) + 1
        state.writer.copy(state.index, end or len(text))
        state.is_line_begun = not end
        state.go(end or len(text), LINE if end else CODE)

    def _read_text(self) -> None:
        """To the end of the line, or to a tag that ends the block."""
        state, source, inline = self._state, self._source, self._state.inline
        text = source.text
        while (index := state.index) < len(text):
            if self._skips_blanks and text[index].isspace():
                state.index = index = _BLANKS.match(text, index).end()  # type: ignore[union-attr]
                if index == len(text):
                    return
            self._skips_blanks = False
            if text[index] == "\n":
                self._end_text_line(index)
                return
            if (verbatim := inline.verbatim_until - source.base) > index:
                end = text.find("\n", index, verbatim)
                self._write(index, verbatim if end < 0 else end, None)
                continue
            if (end := _PLAIN_TEXT.match(text, index).end()) > index:  # type: ignore[union-attr]
                if not state.is_line_begun:
                    self._begin_text_line(index, True)
                if text.startswith("\n", end) and not self._page_marker:
                    state.writer.copy(index, end + 1)
                    state.is_line_begun, state.index, state.mode = False, end + 1, LINE
                    return
                state.writer.copy(index, end)
                state.index = end
                continue
            if text[index] == "\f" and source.match(_HEADING_ON_NEW_PAGE, index):
                state.end_line()
                state.go(index, LINE)
                return
            inline.at_line_start = not state.is_line_begun
            reading = inline.read(index)
            if not isinstance(reading, Tag):
                self._write(index, reading[0], reading[1])
            elif state.is_line_begun and (reading.name in BLOCKS or state.is_open(reading.name)):
                state.end_line()
                state.matched = len(state.containers)
                state.go(index, TAG)
                return
            else:
                self._write(index, reading.end, "")

    def _write(self, start: int, end: int, new: str | None) -> None:
        state, writer = self._state, self._state.writer
        if new is not None and not new.strip():
            self._skips_blanks = new == " " or not state.is_line_begun or writer.last == " "
            if not state.is_line_begun or writer.last == " ":
                new = ""
        if new != "" and not state.is_line_begun:
            self._begin_text_line(start, new is None)
        if new is None:
            writer.copy(start, end)
        elif new:
            writer.put(new, self._source.place(start, end))
        state.index = end

    def _begin_text_line(self, index: int, is_copied: bool) -> None:
        state, source = self._state, self._source
        is_block = (
            is_copied and source.text[index] in "#`~<=-" and source.match(_LOOKS_LIKE_BLOCK, index)
        )
        if state.is_line_end_owed and state.is_after_page and not state.containers:
            state.blanks = 0  # the sentence goes on
            if not source.text[index].isupper():
                state.is_line_end_owed = False
                last, before = state.writer.last, state.writer.tail[-2:-1]
                is_joined = last >= "\u2e80" or last == " " or (last == "-" and before.isalpha())
                state.writer.add("" if is_joined else " ")
        state.begin_line(index)
        if is_block:
            state.writer.put("\\", source.place(index, index))

    def _end_text_line(self, index: int) -> None:
        state = self._state
        if self._page_marker and state.is_line_begun and _UNFINISHED.search(state.writer.tail):
            state.is_line_begun, state.is_line_end_owed = False, True
        state.end_line(index)
        state.go(index + 1, LINE)
