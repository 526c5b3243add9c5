"""Runs the rules for markup within text, without knowing what they do."""

from .grammar import Grammar
from .rules import Edge, Found, Reading
from .source import Source


class Inline:
    def __init__(self, source: Source, grammar: Grammar, for_title: bool = False) -> None:
        self.source, self.grammar = source, grammar
        self.for_title = for_title  # then what CommonMark knows is left for the title's reader
        self.tails: dict[int, int] = {}  # what is dropped behind the text being read, by position
        self.verbatim_until = 0  # the position at which an open code span or formula ends
        self.at_line_start = False

    def read(self, index: int) -> Reading | Edge:
        text, end = self.source.text, self.source.line_end(index) + 1
        for span in self.grammar.spans[text[index]]:
            if found := span.opener.match(text, index, end):
                reading: Reading | Edge | None = span.read(self, found)
                if reading is not None:
                    return reading
        return index + 1, None

    def verbatim(self, found: Found | None) -> Reading | None:
        if not found:
            return None
        self.verbatim_until = self.source.base + found.end()
        return found.start() + 1, None

    def clean(self, text: str, for_title: bool = False) -> str:
        """A cell, title or label, on one line."""
        next_mark = self.grammar.next_mark
        if not next_mark.search(text):
            return text.strip()
        source = Source(text + "\n", True, self.grammar.span_end)
        inline, index, cleaned = Inline(source, self.grammar, for_title), 0, ""
        while found := next_mark.search(source.text, max(index, inline.verbatim_until)):
            cleaned += text[index : (index := found.start())]
            reading = (index + 1, " ") if found[0] == "\n" else inline.read(index)
            if isinstance(reading, Edge):
                reading = reading.end, " " * reading.is_block
            end, new = reading
            if new == " " or (new == "" and cleaned.endswith(" ")):
                while text.startswith((" ", "\t"), end):
                    end += 1
            is_second_space = new == " " and cleaned.endswith(" ")
            cleaned += text[index:end] if new is None else "" if is_second_space else new
            index = end
        return cleaned.replace("\n", " ").strip()
