"""The cleaning stage: walks the lines, and runs the rules without knowing what they do.

It is a loop over `state.mode`. Each step moves `state.index` on, and sets the next mode:

    LINE    match the open containers' markers, or copy whole blocks by a shortcut
    BLOCK   offer the line to the open leaf, and then to the rules for its first character
    TAG     the same behind a tag, for the rules that may follow one
    TEXT    copy up to the next mark, and offer that to the rules for spans
    CODE    copy to the line's end

A step that must see text which has not come raises `NeedMoreText` before it has changed anything,
and is tried again at the next `feed`. That is why the output does not depend on the pieces.
"""

import re
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

from ..._settings.plan import Plan
from ..._text.buffer import NeedMoreText
from ..._text.words import without_surrogates
from ..rewriter import Rewriter
from .dialects import grammar
from .inference import Levels
from .marks import Mark
from .numbering import Numbering
from .pages import PageWatcher
from .rules import ANY, INDENTED, Edge
from .source import Notes, Source, skip_indent
from .state import BLOCK, CODE, LINE, TAG, TEXT, State
from .writer import Writer

_BLANKS: Final = re.compile(r"[^\S\n]*")
# Text that the scanner would take for the start of a block that hides others, or for a heading.
_LOOKS_LIKE_BLOCK: Final = re.compile(
    r"#{1,6}\s|```+[^`]*\Z|~~~|<[!?]|<(?i:pre|script|style|textarea)\b|(?:=+|--+) *\n"
)
_MARKER: Final = re.compile(r"^ *(?:[-*+]|[0-9]+[.)]) \Z", re.M)
_HAS_FAST_PATHS = True  # the tests also turn them off


class Cleaner(Rewriter):
    def __init__(self, plan: Plan, has_title: Callable[[], bool]) -> None:
        super().__init__()
        self._grammar = rules = grammar(_HAS_FAST_PATHS and not plan.links, plan.infers_headings)
        self._shortcuts = rules.shortcuts
        self._source = source = Source("", False, rules.block_start)
        kind_of_levels = Numbering if plan.infers_headings else Levels
        levels = kind_of_levels(plan.heading_level, plan.infers_headings, has_title)
        self._state = State(source, Writer(source, self.map), levels, rules)
        self._state.watcher = PageWatcher(plan.page_marker) if plan.page_marker else None
        if plan.links:
            source.notes = Notes()
            source.notes.links = {}
        self._leaps = _HAS_FAST_PATHS and not plan.page_marker  # any line may be a marker
        self._is_line_ended = False
        self._whole_lines = 0  # the index at which they end

    def feed(self, text: str, final: bool) -> str:
        source, state = self._source, self._state
        text = without_surrogates(text).replace("\0", "\ufffd")
        self._is_line_ended = text.endswith("\n") if text else self._is_line_ended
        source.padding = int(final and not self._is_line_ended)
        if not source.extend(text + "\n" * source.padding, final):
            return ""
        self._whole_lines = source.text.rfind("\n")
        with suppress(NeedMoreText):
            self._run()
        if final:
            state.end_line()
            state.matched = 0
            state.start_block()
            state.writer.finish()
        else:
            # Code will want its indent.
            start = state.indent_start - source.base if state.mode == BLOCK else state.index
            state.index += source.release(start) - start
        return state.writer.take()

    def note_rests(self) -> None:
        self._state.rests = deque()

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        rests = self._state.rests
        while rests and rests[0][0] < position:
            rests.popleft()
        if not rests or rests[0][0] > position:
            return False
        states["clean"] = rests.popleft()[1]
        return True

    def resume(self, states: dict[str, Any]) -> None:
        self._state.restore(states["clean"])

    def set_page(self, page: int) -> None:
        if isinstance(self._state.watcher, PageWatcher):
            self._state.watcher.page = page

    def take_notes(self) -> Notes:
        """From now on."""
        notes = self._source.notes = self._source.notes or Notes()
        notes.kept = []
        return notes

    def dropped_span(self) -> tuple[int, int]:
        """The input since the last of which anything was left."""
        return self._source.used_until, self._source.base

    def take_marks(self) -> list[Mark]:
        marks, self._state.marks = self._state.marks, []
        links, self._state.writer.links = self._state.writer.links, []
        return [*marks, *links] if links else marks

    def _run(self) -> None:
        state, length = self._state, len(self._source.text)
        while state.index < length:
            if (mode := state.mode) == LINE:
                self._start_line()
            elif mode == TEXT:
                self._read_text()
            elif mode == CODE:
                self._copy_code()
            else:
                self._start_block(-1)

    def _start_line(self) -> None:
        state, source = self._state, self._source
        text, start, containers = source.text, state.index, state.containers
        first = text[start]
        if state.watcher and state.watcher.take_line(state):
            return
        if first == "\n":
            if not (containers or state.leaf):
                state.in_paragraph, state.blanks, state.index = False, 1, start + 1
                state.inline.is_raw = False
                return
        elif first == "\f":
            if not (state.leaf and state.leaf.is_verbatim):
                state.index += 1
                return
        elif not (state.in_paragraph or state.inline.is_raw) and self._may_leap():
            is_past_raw = source.base + start > state.raw_closer  # which opens no code
            if is_past_raw and (plain := self._shortcuts.blocks.match(text, start)):
                end = plain.end()
                blanks = 1 if text[end - 2] == "\n" else 0
                state.begin_line(start)
                self._copy_plain(start, end - blanks, True)
                state.is_line_begun, state.blanks, state.index = False, blanks, end
                return
        end = source.line_end(start)
        index, column = skip_indent(text, start, 0) if first in " \t" else (start, 0)
        matched = content = 0
        for container in containers:
            if container.is_quoted:
                if text[index] != ">":
                    break
                has_space = text.startswith(" ", index + 1, source.line_end(index))
                start = index + (2 if has_space else 1)
                source.line_end(start)
                (index, column), content = skip_indent(text, start, 0), 0
            elif container.column and text[index] != "\n":
                if column < container.column:
                    break
                content = container.content = container.content or column
            elif container.starts_empty and not container.is_written:
                break
            matched += 1
        state.matched, state.indent_start = matched, source.base + start
        state.index, state.mode, state.column, state.indent = index, BLOCK, column, column - content
        self._start_block(end if text[end] == "\n" else -1)

    def _start_block(self, end: int) -> None:
        """`end` is the line's, if it is known."""
        state, source = self._state, self._source
        text, index, is_after_tag = source.text, state.index, state.mode == TAG
        if is_after_tag and text[index].isspace():
            state.go(index + 1, LINE if text[index] == "\n" else TAG)
            return
        if end < 0:
            end = source.line_end(index)
        if not is_after_tag and (leaf := state.leaf):
            if leaf.take_line(state):
                return
            if not leaf.is_lasting:
                state.leaf = None
                leaf.close(state)
        if index == end:
            is_empty_item = bool(state.containers) and not state.containers[-1].is_written
            if not (state.leaf and state.leaf.is_lasting) or state.matched < len(state.containers):
                state.start_block()
            state.inline.is_raw = False
            if not is_empty_item:
                state.blanks = 1
            state.go(index + 1, LINE)
            return
        if state.in_paragraph and source.base + index < state.inline.opaque_until:
            state.read_as_text()
            return
        first = text[index] if state.indent < 4 or state.is_loose else INDENTED
        rules = self._grammar.rules[state.in_paragraph][is_after_tag]
        if not (rules.get(first) or rules[ANY]).read(state, text, index, end + 1):
            state.read_as_text()

    def _may_leap(self) -> bool:
        """Whether whole lines can be copied as they stand."""
        state = self._state
        return self._leaps and not state.leaf and (not state.containers or state.is_unindented)

    def _copy_plain(self, start: int, end: int, has_items: bool) -> None:
        """What a fast path has taken, without its wrappers."""
        source, shortcuts, writer = self._source, self._shortcuts, self._state.writer
        text = source.text
        if shortcuts.wrapper.search(text, start, end + 1):
            for found in shortcuts.parts.finditer(text, start, end + 1):
                if not (group := found.lastindex):
                    continue
                stop, kept = found.start(), found.start(group)
                marker = _MARKER.search(text, max(start, stop - 16), stop) if has_items else None
                self._copy_text(start, marker.start() if marker else stop)
                if marker:  # as `begin_line` writes one that its text does not follow
                    source.keep(*marker.span())
                    writer.put(marker[0], source.place(marker.start(), kept))
                self._copy_text(kept, found.end(group))
                start = found.end()
        self._copy_text(start, end)

    def _copy_text(self, start: int, end: int) -> None:
        if start < end:
            state = self._state
            if not state.is_line_begun:
                state.index = start
                self._begin_text_line(start, True)
            state.writer.copy(start, end)

    def _copy_code(self) -> None:
        state, text = self._state, self._source.text
        end = text.find("\n", state.index) + 1
        state.writer.copy(state.index, end or len(text))
        state.is_line_begun = not end
        state.go(end or len(text), LINE if end else CODE)

    def _read_text(self) -> None:
        """To the end of the line, or to a tag that ends the block."""
        state, source, inline = self._state, self._source, self._state.inline
        text, shortcuts = source.text, self._shortcuts
        while (index := state.index) < len(text):
            if state.skips_blanks and text[index].isspace():
                state.index = index = _BLANKS.match(text, index).end()  # type: ignore[union-attr]
                if index == len(text):
                    return
            state.skips_blanks = False
            if text[index] == "\n":
                if state.watcher:
                    state.watcher.end_text(state)
                state.end_line(index)
                state.go(index + 1, LINE)
                return
            if (verbatim := inline.verbatim_until - source.base) > index:
                end = text.find("\n", index, verbatim)
                self._write(index, verbatim if end < 0 else end, None)
                continue
            if index >= self._whole_lines:
                plain = shortcuts.bare
            elif inline.tails:  # one of them may lie in what looks like a wrapper
                plain = shortcuts.unchanged
            elif state.column or not self._may_leap():
                plain = shortcuts.text
            else:
                plain = shortcuts.lines
            stop = self._whole_lines + 1 if index < self._whole_lines else len(text)
            if (end := plain.match(text, index, stop).end()) > index:  # type: ignore[union-attr]
                ends_line = text.startswith("\n", end) and not state.watcher
                if ends_line:
                    end += 1
                if plain is shortcuts.bare or plain is shortcuts.unchanged:
                    self._copy_text(index, end)
                else:
                    self._copy_plain(index, end, False)
                state.index = index = end
                if ends_line:
                    state.is_line_begun, state.mode = False, LINE
                    return
                if index == len(text) or text[index] == "\n":
                    continue
            # The plain text has stopped at a mark.
            inline.last = state.writer.last if state.is_line_begun else "\n"
            reading = inline.read(index)
            if not isinstance(reading, Edge):
                self._write(index, reading[0], reading[1])
            elif state.is_line_begun and (reading.is_block or state.is_open(reading.name)):
                state.end_line()
                state.matched = len(state.containers)
                state.go(index, LINE if reading.starts_line else TAG)
                return
            else:
                self._write(index, reading.end, "")

    def _write(self, start: int, end: int, new: str | None) -> None:
        state, writer = self._state, self._state.writer
        if new is not None and not new.strip():
            state.skips_blanks = new == " " or not state.is_line_begun or writer.last == " "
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
        may_mislead = is_copied and source.text[index] in "#`~<=-"
        may_mislead = may_mislead and source.base + index >= state.inline.opaque_until
        is_block = may_mislead and source.match(_LOOKS_LIKE_BLOCK, index)
        if state.watcher:
            state.watcher.begin_text(state, index)
        state.begin_line(index)
        if is_block:
            state.writer.put("\\", source.place(index, index + 1))
