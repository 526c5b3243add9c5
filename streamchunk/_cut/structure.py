"""Markdown's boundaries: between blocks by depth, then inside a block by its kind."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._markdown.blocks import (
    DEFINITION,
    FENCE,
    HEADING,
    INDENTED,
    MATH,
    PARAGRAPH,
    RULE,
    TABLE,
    Block,
    Outline,
)
from .._text.tape import View, trim_end
from .._text.words import first_word_start
from .boundaries import STEP, WORST, Boundaries, Ladder, Rung
from .code import ELEMENTS, LINES, element_boundaries, line_boundaries, staircase
from .glue import glue
from .prose import LONG_LINE, SENTENCE, Prose

_CODE = (FENCE, INDENTED)
_PROSE = (PARAGRAPH, HEADING, DEFINITION, RULE)
_CELL_START = re.compile(r"(?s).*[^\\]\|\s*(?=[^\s|])")


class Structure(Boundaries):
    fills = balances = True

    def __init__(self, outline: Outline) -> None:
        self._outline = outline

    def ladder(self, view: View, origin: int, after: int, top: int) -> Ladder:
        outline, base = self._outline, view.base
        last = outline.index_at(base + top)
        for rank, after in self._between_blocks(view, last, after):  # noqa: B020
            yield rank, after
        if after < top:
            block = outline.blocks[last]
            end = min(outline.end_of(last) - base, view.end)
            origin = max(origin, view.skip_blanks(max(origin, block.start - base)))
            yield from self._inside(view, block, origin, after, top, end)

    def _between_blocks(self, view: View, last: int, after: int) -> list[Rung]:
        """A `staircase` that asks for `glue`, which is slow, only where it could matter."""
        blocks, base = self._outline.blocks, view.base
        rungs: list[Rung] = []
        best = WORST
        while best and last and (index := (block := blocks[last]).start - base) > after:
            last -= 1
            if (rank := block.depth * STEP) < best:
                if view.text[index].isspace():
                    index = view.skip_blanks(index)
                if (rank := rank + glue(view, blocks[last], block, after, index)) < best:
                    rungs.insert(0, (rank, index))
                    best = rank
        return rungs

    def _inside(
        self, view: View, block: Block, origin: int, after: int, top: int, end: int
    ) -> Ladder:
        text = view.text
        if block.kind not in _PROSE:
            lines = self._lines(view, block, after, top, end)
            for rank, after in staircase(lines, LINES):
                yield rank, after
            if block.kind is TABLE:
                if after < top and (cell := _CELL_START.match(text, after, top + 1)):
                    after = cell.end()
                    yield ELEMENTS + 1, after
            elif after < top and block.kind is not MATH:
                elements = element_boundaries(text, origin, after, top, end)
                for rank, after in staircase(elements):
                    yield rank, after
            origin = max(origin, text.rfind("\n", origin, after) + 1)
        if after < top:
            yield from Prose(view, origin, end).ladder(after, top)

    def _lines(self, view: View, block: Block, after: int, top: int, end: int) -> Ladder:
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
                is_bare = block.kind is FENCE and (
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
        if block.kind in _PROSE:
            sentences = Prose(view, first, block_end).sentence_starts()
            if (found := next((i for i in sentences if i >= earliest), None)) is not None:
                return found
        else:
            for line in _line_starts(view.text, earliest, block_end):
                if not block.closing <= base + line <= block.resume:
                    return self.with_indent(view, line, view.skip_blanks(line))
        if block_end < end:
            return self.with_indent(view, block_end, view.skip_blanks(block_end))
        return self._partial_overlap(view, block, earliest, end)

    def _partial_overlap(self, view: View, block: Block, earliest: int, end: int) -> int | None:
        return first_word_start(view.text, earliest, end) if block.kind in _PROSE else None

    def opener(self, view: View, start: int, with_header: bool) -> str:
        position = view.base + start
        block = self._outline.at(position)
        if block.kind is TABLE:
            return block.lead if position < block.closing else block.opener if with_header else ""
        if block.kind is not FENCE:
            return ""
        if block.content <= position < block.resume:
            return block.opener + ("" if _at_line_start(view, start) else block.margin)
        return block.lead if position == block.start else ""

    def closer(self, view: View, start: int, end: int) -> str:
        block = self._outline.at(view.base + end - 1)
        if block.kind is not FENCE or view.base + end > block.closing:
            return ""
        is_whole = block.content > view.base + start and end == view.end
        return "" if is_whole and view.ends_section else block.closer

    def with_indent(self, view: View, floor: int, start: int) -> int:
        block = self._outline.at(view.base + start)
        if block.kind not in _CODE:
            return start
        if block.kind is FENCE and view.base + start < block.content:
            is_item = view.text[start] not in "`~>"
            if not block.margin or is_item:
                return start
        line = max(view.text.rfind("\n", floor, start) + 1, block.start - view.base)
        is_indent = line >= floor and view.text[line:start].isspace()
        return line if is_indent and _at_line_start(view, line, block) else start

    def kind(self, start: int, end: int) -> str:
        outline = self._outline
        first = outline.index_at(start)
        if (block := outline.blocks[first]).kind is PARAGRAPH and not block.listed:
            return "text"
        kinds = set()
        for block in outline.blocks[first : outline.index_at(end - 1) + 1]:
            kind = "code" if block.kind in _CODE else "table" if block.kind is TABLE else "text"
            if kind == "text" and not block.listed:
                return "text"
            kinds.add((kind, block.listed))
        if len(kinds) == 1 and kind != "text" and not (block.listed and block.start >= start):
            return kind
        return "list" if all(listed for _, listed in kinds) else "text"


class Sentences(Structure):
    """The end of a sentence is as good as the end of a block, and nothing is repeated."""

    balances = False

    def ladder(self, view: View, origin: int, after: int, top: int) -> Ladder:
        last = self._outline.index_at(view.base + top)
        block = self._outline.blocks[last]
        start = view.skip_blanks(max(after, block.start - view.base))
        best = start if start > after else None
        for rank, index in super().ladder(view, origin, start, top):
            if rank in (LONG_LINE, SENTENCE) and block.kind in _PROSE:
                best = index
                continue
            if best is not None:
                yield 0, best
                best = None
            yield rank, index
        if best is not None:
            yield 0, best

    def _partial_overlap(self, view: View, block: Block, earliest: int, end: int) -> int | None:
        return None

    def opener(self, view: View, start: int, with_header: bool) -> str:
        return ""

    def closer(self, view: View, start: int, end: int) -> str:
        return ""


def _line_starts(text: str, start: int, end: int) -> Iterator[int]:
    while (start := text.find("\n", start - 1, end - 1) + 1) > 0:
        yield start
        start += 1


def _at_line_start(view: View, index: int, block: Block | None = None) -> bool:
    if block is not None and view.base + index == block.start:
        return True
    return index == 0 or view.text[index - 1] == "\n"
