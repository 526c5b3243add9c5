"""Runs the rules for markup within text, without knowing what they do."""

import re
from typing import Final

from .grammar import Grammar
from .rules import Edge, Reading
from .source import MAX_DROPPED, Source

_NEAR: Final = 256  # characters after a part of a word, in which the same as a whole word is meant


class Inline:
    def __init__(self, source: Source, grammar: Grammar, for_title: bool = False) -> None:
        self.source, self.grammar = source, grammar
        self.for_title = for_title  # then what CommonMark knows is left for the title's reader
        self.last = "\n"  # the character that was written last
        self.is_quoted = self.is_cell = False  # the lines of a cell, title or label are no blocks
        self.is_raw = False  # in an HTML block, where a backslash escapes nothing
        # For markup whose text is being read: the reading of its closer, by position.
        self.tails: dict[int, tuple[int, str]] = {}
        self.last_tail = (-1, "")  # the position after the last of them, and its source
        # For a link around blocks: its closer, the position after that, and after its line.
        self.card_closer, self.card_end, self.card_until = "", 0, 0
        self.awaited: dict[str, int] = {}  # the closers that a dialect counts on, by name
        self.literal_until = 0  # the position up to which a dialect reads none of its tags
        self.verbatim_until = 0  # the position at which an open code span or formula ends
        self.opaque_until = 0  # the same, if no block can start in it
        self.code_end = -1  # the position after the last code span that braces follow

    def read(self, index: int) -> Reading | Edge:
        source = self.source
        if self.tails and (tail := self.tails.pop(source.base + index, None)):
            self.last_tail = tail[0], source.text[index : tail[0] - source.base]
            return tail[0] - source.base, tail[1]
        text, end = source.text, source.line_end(index) + 1
        reading: Reading | Edge | None = self.grammar.spans[text[index]].read(
            self, text, index, end
        )
        return reading or (index + 1, None)

    def close_with(self, start: int, end: int, text: str) -> None:
        """Replace a closer when it is reached. It must start with a span's opener."""
        self.tails[self.source.base + start] = self.source.base + end, text

    def open_card_closer(self) -> str:
        """Known by its text, since in a title or a cell it has no position."""
        return self.card_closer if self.source.used_until <= self.card_until else ""

    def verbatim(self, start: int, end: int) -> Reading:
        self.verbatim_until = self.source.base + end
        return start + 1, None

    def follows_code(self, index: int) -> bool:
        """As opposed to backticks that close nothing, which are text."""
        return self.source.base + index == self.code_end

    def space(self, neighbour: str) -> str:
        """What keeps a word of its own, such as alt text, apart from a neighbouring character."""
        if not (neighbour.isalnum() and neighbour < "\u2e80"):
            return ""
        return "\xa0" if self.for_title else " "  # a title's is folded, and is in no anchor

    def keep(self, text: str, start: int) -> None:
        """Say that this text, which is written in another form, is the next such from `start`."""
        notes = self.source.notes
        if notes is not None and text and (notes.kept is not None or "[" in text or "<" in text):
            source, whole = self.source.text, re.compile(rf"(?<![\w/-]){re.escape(text)}(?![\w=])")
            first = source.find(text, start, start + len(text) + MAX_DROPPED)
            found = first >= 0 and whole.search(source, first, first + len(text) + _NEAR)
            self.clean(text, found.start() if found else first)

    def clean(self, text: str, at: int = -1, for_title: bool = False, is_raw: bool = False) -> str:
        """A cell, title or label, on one line. With `at`, its index, what stays of it is noted."""
        next_mark, line = self.grammar.next_mark, text + "\n"
        if self.grammar.shortcuts.unchanged.match(line).end() == len(text):  # type: ignore[union-attr]
            self.source.keep(at, at + len(text))
            return text.strip()
        source = Source(line, True, self.grammar.block_start)
        if at >= 0:
            source.base, source.notes = self.source.base + at, self.source.notes
        inline, index, cleaned = Inline(source, self.grammar, for_title), 0, ""
        inline.is_raw, inline.is_cell, inline.last = is_raw, True, " "
        inline.card_closer = self.open_card_closer()
        while found := next_mark.search(
            source.text, max(index, inline.verbatim_until - source.base)
        ):
            source.keep(index, found.start())
            cleaned += text[index : (index := found.start())]
            inline.last = cleaned[-1:] or " "
            reading = (index + 1, " ") if found[0] == "\n" else inline.read(index)
            if isinstance(reading, Edge):
                reading = reading.end, " " if reading.is_block else ""
            end, new = reading
            if new is None:
                source.keep(index, end)
            elif new == " " or (new == "" and cleaned.endswith(" ")):
                while text.startswith((" ", "\t"), end):
                    end += 1
            is_second_space = new == " " and cleaned.endswith(" ")
            cleaned += text[index:end] if new is None else "" if is_second_space else new
            index = end
        return cleaned.replace("\n", " ").strip()
