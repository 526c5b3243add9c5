"""A set as a PDF converter would write it: headings at one level, tables as one line of HTML."""

import re
from bisect import bisect_right
from typing import NamedTuple

from markdown_it import MarkdownIt

from streamchunk.evaluation import Question
from streamchunk.evaluation._counting import VisibleWords

PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
CELL = re.compile(r"(?:\\.|[^|\\\n])+")
BARE_LESS_THAN = re.compile(r"<(?![A-Za-z/])")
MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|\]\([^()]*\)|&#?\w+;")


class Row(NamedTuple):
    start: int
    end: int
    header: tuple[str, ...]  # the cells of its table's first row


def convert_set(documents, questions):
    """The documents, the questions with their evidence moved, and each document's table rows."""
    copies = {name: Copy(text) for name, text in documents.items()}
    moved = [
        Question(text, tuple((d, copies[d].place(a), copies[d].place(b)) for d, a, b in evidence))
        for text, evidence in questions
    ]
    texts = {name: "".join(copy.parts) for name, copy in copies.items()}
    return texts, moved, {name: copy.rows for name, copy in copies.items()}


class Copy:
    def __init__(self, source):
        self.parts, self.rows = [], []
        self._source, self._length, self._taken = source, 0, 0
        self._pieces = []  # of copied source: start, end, and start in the copy
        lines = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", source)), len(source)]
        for token in PARSER.parse(source):
            if token.level == 0 and token.type == "heading_open" and "#" in token.markup:
                start = source.index("#", lines[token.map[0]])
                self._copy(self._taken, start)
                self._add("#")
                self._taken = start + len(token.markup)
            elif token.level == 0 and token.type == "table_open":
                first, last = token.map
                self._copy(self._taken, lines[first])
                self._table([lines[n : n + 2] for n in range(first, last) if n != first + 1])
                self._taken = lines[last]
        self._copy(self._taken, len(source))

    def place(self, position):
        start, end, at = self._pieces[bisect_right(self._pieces, position, key=lambda p: p[0]) - 1]
        return at + min(position, end) - start

    def _table(self, lines):
        self._add("\n<table>")
        header = None
        for start, end in lines:
            line = self._source[start:end].rstrip()
            cells = list(CELL.finditer(line, len(line) - len(line.lstrip())))
            row_start = self._length
            self._add("<tr>")
            for cell in cells:
                self._add("<td>")
                low = start + cell.end() - len(cell[0].lstrip())
                self._cell(low, low + len(cell[0].strip()))
                self._add("</td>")
            self._add("</tr>")
            if header is None:
                header = tuple(cell[0].strip() for cell in cells)
            else:
                self.rows.append(Row(row_start, self._length, header))
        self._add("</table>\n\n")

    def _cell(self, start, end):
        for found in BARE_LESS_THAN.finditer(self._source, start, end):
            self._copy(start, found.start())
            self._add("&lt;")
            start = found.end()
        self._copy(start, end)

    def _copy(self, start, end):
        self._pieces.append((start, end, self._length))
        self._add(self._source[start:end])

    def _add(self, text):
        self.parts.append(text)
        self._length += len(text)


class RowsWithHeaders(VisibleWords):
    """A table's row counts only in a text that also holds the words of its header, in order."""

    def __init__(self, documents, rows):
        super().__init__(documents)
        self._rows = rows

    def carried(self, passage, kept):
        shown = _words(passage.text[:kept])
        bare = [
            row
            for row in self._rows[passage.doc]
            if row.start < passage.end and passage.start < row.end
            if _words(" ".join(row.header)) not in shown
        ]
        for start, end in super().carried(passage, kept):
            for row in bare:
                yield start, min(end, row.start)
                start = max(start, row.end)
            yield start, end


def _words(text):
    return "".join(re.findall(r"[^\W_]+", MARKUP.sub("", text)))
