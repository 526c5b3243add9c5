"""`markup="strip"`: the sliding window, run over plain words and mapped back to their source."""

from __future__ import annotations

import re
from bisect import bisect_right
from typing import Final

from .._parse.document import Document
from .._parse.headings import Section
from .._parse.inline import Run
from .._parse.plain import next_segment
from .._settings.plan import Plan
from .._text.buffer import Buffer
from .._text.source_map import Place
from .cut import Cut
from .window import Window

MAX_MARKUP: Final = 16384  # characters; more without a word ends a chunk, to bound its source
_SPARSE: Final = 64  # characters of source for each plain one, from which places take less room
_NON_BLANK: Final = re.compile(r"\S+")


class StrippedWindow:
    def __init__(self, plan: Plan, document: Document) -> None:
        self._document = document
        self._plain = Buffer()
        self._window = Window(plan, self._plain)
        # For each unbroken piece of plain text: where it starts, and in the source its own start
        # (None for an entity), its length, and its span with the markup around it.
        self._starts: list[int] = []
        self._pieces: list[tuple[int | None, int, int, int]] = []
        self._places: dict[int, Place] = {}  # of plain characters whose source has been let go

    def begin(self, section: Section, start: int) -> None:
        self._section = section
        self._read = self._last_word = start
        self._after_blank = False
        self._window.begin(section, self._plain.end)
        self._starts.clear()
        self._pieces.clear()
        self._places.clear()

    @property
    def needed_from(self) -> int:
        return self._pieces[0][2] if self._pieces else self._read

    @property
    def due(self) -> int:
        """At the earliest: plain text is no longer than its source."""
        return self._read + max(0, self._window.due - self._plain.end)

    def cut(self, stop: int, closed: bool, ends_section: bool = True) -> list[Cut]:
        cuts: list[Cut] = []
        view = self._document.buffer.view(self._read, max(stop, self._read), closed)
        while (start := self._read - view.base) < view.end:
            segment = next_segment(view, self._document.outline, start)
            if segment is None:
                break
            self._add(segment[0])
            self._read += segment[1]
            if self._read - self._last_word > MAX_MARKUP:
                cuts += self._cut_plain(True)
                self.begin(self._section, self._read)
        cuts += self._cut_plain(closed)
        if self._pieces:
            plain_length = self._plain.end - self._starts[0]
            if self._read - self.needed_from > MAX_MARKUP + _SPARSE * plain_length:
                self._let_go_of_source()
        return cuts

    def _let_go_of_source(self) -> None:
        for start, piece in zip(self._starts, self._pieces, strict=True):
            for position in range(start, start + piece[1]):
                self._places[position] = self._place(position)
        self._starts.clear()
        self._pieces.clear()

    def _place(self, position: int) -> Place:
        return self._places.get(position) or self._document.locate(*self._locate(position))

    def _add(self, runs: list[Run]) -> None:
        texts = []
        position, base = self._plain.end, self._read
        for run in runs:
            text = run.text
            is_literal = len(text) == run.end - run.start
            for word in _NON_BLANK.finditer(text):
                start, end = word.span()
                if (self._pieces or self._places) and (start or self._after_blank):
                    texts.append(" ")
                    position += 1
                own_start = base + run.start + start
                self._last_word = base + run.outer_end
                if end < len(text) and is_literal:
                    self._last_word = own_start + end - start
                outer_start = own_start if start and is_literal else base + run.outer_start
                self._starts.append(position)
                self._pieces.append(
                    (own_start if is_literal else None, end - start, outer_start, self._last_word)
                )
                texts.append(word[0])
                position += end - start
            if text:
                self._after_blank = text[-1].isspace()
        self._plain.append("".join(texts))

    def _cut_plain(self, closed: bool) -> list[Cut]:
        cuts = self._window.cut(self._plain.end, closed)
        for cut in cuts:
            first, last = self._place(cut.start), self._place(cut.end - 1)
            cut.place = first[0], last[1], first[2], last[3]
        needed = self._window.needed_from
        if cuts:
            self._places = {at: place for at, place in self._places.items() if at >= needed}
            stale = max(0, bisect_right(self._starts, needed) - 1)
            del self._starts[:stale], self._pieces[:stale]
        if self._plain.worth_releasing(needed):
            self._plain.release(needed)
        return cuts

    def _locate(self, position: int) -> tuple[int, int]:
        """The source span of one plain character."""
        number = bisect_right(self._starts, position) - 1
        own_start, length, outer_start, outer_end = self._pieces[number]
        offset = position - self._starts[number]
        if own_start is None:
            return outer_start, outer_end
        start = own_start + offset if offset else outer_start
        return start, own_start + offset + 1 if offset + 1 < length else outer_end
