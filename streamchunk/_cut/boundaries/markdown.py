"""Markdown's boundaries: between blocks by depth, then inside a block by its kind."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from ..._parse.blocks import FENCE, HEADING, MATH, PARAGRAPH, TABLE, Block, Outline
from ..._text.buffer import View, trim_end
from .code import element_candidates, line_boundaries
from .keep_with_next import keep_with_next
from .prose import Prose
from .ranks import (
    BLOCKS,
    ELEMENTS,
    LINES,
    LONG_LINE,
    SENTENCE,
    STEP,
    TURN,
    WORST,
    Boundaries,
    Candidate,
    Candidates,
    best_first,
)
from .turns import last_turn_start

_CELL_START: Final = re.compile(r"(?s).*[^\\]\|\s*(?=[^\s|])")


class Blocks(Boundaries):
    fills = True
    balances = True

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def candidates(self, view: View, origin: int, after: int, top: int) -> Candidates:
        outline, base = self._outline, view.base
        last = outline.index_at(base + top)
        for rank, after in self._between_blocks(view, last, after):  # noqa: B020
            yield rank, after
        if after < top:
            block = outline.blocks[last]
            end = min(outline.end_of(last) - base, view.end)
            origin = max(origin, view.skip_blanks(max(origin, block.start - base)))
            yield from self._inside(view, block, origin, after, top, end)

    def amend(self, view: View, after: int, top: int, chosen: Candidate) -> Candidate | None:
        """A heading or label ends no chunk: it goes with the next, or takes some of its text."""
        outline, base, index = self._outline, view.base, chosen[1]
        number = outline.index_at(base + trim_end(view.text, after, index) - 1)
        if outline.end_of(number) > base + index or not self._leads(number):
            return chosen
        while self._leads(number):
            block = outline.blocks[number]
            if (start := view.skip_blanks(max(after, block.start - base))) == after:
                later = next(self.candidates(view, after, index, top), None)
                if not later or later[0] == WORST:
                    return None
                below = outline.at(base + index)
                if below.follows_label and base + later[1] <= below.content:
                    return None  # it would take only an item's marker
                return self.amend(view, after, top, later)
            number -= 1
        return block.depth * STEP, start

    def _leads(self, number: int) -> bool:
        blocks = self._outline.blocks
        return blocks[number].kind is HEADING or blocks[number + 1].follows_label

    def _between_blocks(self, view: View, last: int, after: int) -> list[Candidate]:
        """As `best_first`, but asks `keep_with_next`, which is slow, only where it could matter."""
        blocks, base = self._outline.blocks, view.base
        found: list[Candidate] = []
        best = WORST
        while best and last and (index := (block := blocks[last]).start - base) > after:
            last -= 1
            if (rank := block.depth * STEP) < best:
                if view.text[index].isspace():
                    index = view.skip_blanks(index)
                rank += keep_with_next(view, blocks[last], block, after, index)
                if rank < best:
                    found.insert(0, (rank, index))
                    best = rank
        return found

    def _inside(
        self, view: View, block: Block, origin: int, after: int, top: int, end: int
    ) -> Candidates:
        text = view.text
        if not block.kind.is_prose:
            lines = self._lines(view, block, after, top, end)
            for rank, after in best_first(lines, LINES):
                yield rank, after
            if block.kind is TABLE:
                if after < top and (cell := _CELL_START.match(text, after, top + 1)):
                    after = cell.end()
                    yield ELEMENTS + 1, after
            elif after < top and block.kind is not MATH:
                elements = element_candidates(text, origin, after, top, end)
                for rank, after in elements:
                    yield rank, after
            origin = max(origin, text.rfind("\n", origin, after) + 1)
        elif block.kind is PARAGRAPH and self._outline.has_turns:
            if (turn := last_turn_start(view, block, after, top)) is not None:
                after = turn
                yield TURN, turn
        if after < top:
            yield from Prose(view, origin, end).candidates(after, top)

    def _lines(self, view: View, block: Block, after: int, top: int, end: int) -> Candidates:
        """Line boundaries, last first. None leaves a part with only a fence or a header row."""
        text, base = view.text, view.base
        is_table = block.kind is TABLE
        for rank, index in line_boundaries(text, after, top, end, block.margin):
            line_start = base + text.rfind("\n", after, index) + 1
            above_end = base + trim_end(text, after, index)
            if is_table:
                is_bare = line_start == block.closing or block.closing < above_end <= block.resume
                rank = LINES
            else:
                is_bare = bool(block.closer) and (
                    above_end <= block.content or line_start == block.closing
                )
            if not is_bare:
                yield rank, index
            elif is_table and line_start != block.closing:
                yield LINES + 1, index

    def overlap_start(self, view: View, start: int, earliest: int, end: int) -> int | None:
        outline, base = self._outline, view.base
        number = outline.index_at(base + earliest)
        block, block_end = outline.blocks[number], min(outline.end_of(number) - base, end)
        first = view.skip_blanks(max(start, block.start - base))
        if first >= earliest:
            return self.with_indent(view, earliest, first)
        prose = Prose(view, first, block_end)
        if block.kind.is_prose:
            sentences = prose.sentence_starts()
            if (found := next((i for i in sentences if i >= earliest), None)) is not None:
                return found
        else:
            for line in _line_starts(view.text, earliest, block_end):
                if not block.closing <= base + line <= block.resume:
                    return self.with_indent(view, line, view.skip_blanks(line))
        if block_end < end:
            return self.with_indent(view, block_end, view.skip_blanks(block_end))
        return self._partial_overlap(prose, block, earliest, end)

    def _partial_overlap(self, prose: Prose, block: Block, earliest: int, end: int) -> int | None:
        return prose.word_start(earliest, end) if block.kind.is_prose else None

    def with_indent(self, view: View, floor: int, start: int) -> int:
        block = self._outline.at(view.base + start)
        if block.kind.chunk_kind != "code":
            return start
        if block.kind is FENCE and view.base + start < block.content:
            is_item = view.text[start] not in "`~>"
            if not block.margin or is_item:
                return start
        line = max(view.text.rfind("\n", floor, start) + 1, block.start - view.base)
        is_indent = line >= floor and view.text[line:start].isspace()
        starts_line = view.base + line == block.start or view.starts_line(line)
        return line if is_indent and starts_line else start


class Sentences(Blocks):
    """The end of a sentence is as good as the end of a block."""

    balances = False

    def candidates(self, view: View, origin: int, after: int, top: int) -> Candidates:
        last = self._outline.index_at(view.base + top)
        block = self._outline.blocks[last]
        start = view.skip_blanks(max(after, block.start - view.base))
        best = start if start > after else None
        for rank, index in super().candidates(view, origin, start, top):
            if rank in (LONG_LINE, SENTENCE) and block.kind.is_prose:
                best = index
                continue
            if best is not None:
                yield BLOCKS, best
                best = None
            yield rank, index
        if best is not None:
            yield BLOCKS, best

    def _partial_overlap(self, prose: Prose, block: Block, earliest: int, end: int) -> int | None:
        return None


def _line_starts(text: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find("\n", start - 1, end - 1) + 1) > 0:
        yield start
        start += 1
