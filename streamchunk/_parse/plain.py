"""Blocks to plain words, one bounded segment at a time, for `markup="strip"`."""

from __future__ import annotations

import re
from typing import Final

from .._text.buffer import View
from .blocks import HTML, TABLE, Block, Outline
from .inline import WITHIN_MAX_MARKS, Run, parse

# A segment is parsed whole, but of a longer block only its first half is used. So a link or code
# span of up to half a segment is always seen entire.
SEGMENT: Final = 1024

_TABLE_MARKUP: Final = re.compile(r"(?<!\\)\|(?: *:?-{3,}:? *(?=\|))?")
_WORD_END: Final = re.compile(r"\S(?=\s)")


def next_segment(view: View, outline: Outline, start: int) -> tuple[list[Run], int] | None:
    """The plain text from `start` on, placed relative to it, and how much source it used up.

    None if more text must arrive first. A block's last run is followed by a space.
    """
    number = outline.index_at(view.base + start)
    block, end = outline.blocks[number], outline.end_of(number) - view.base
    if end >= view.end:
        if not view.closed and view.end - start <= SEGMENT:
            return None
        end = view.end
    source = _blank_out_markup(
        view.text[start : min(end, start + SEGMENT)], view.base + start, block
    )

    spans: list[tuple[int, int]] = []
    if block.kind.is_verbatim:
        runs = [Run(source, 0, len(source))]
    else:
        source = WITHIN_MAX_MARKS.match(source)[0]  # type: ignore[index]
        runs, spans = parse(source, html_only=block.kind is HTML)
    if start + len(source) == end:
        return [*runs, Run(" ", len(source), len(source))], len(source)

    used = _stopping_point(source, spans)
    runs = [run for run in runs if run.start < used]
    if runs and runs[-1].end > used:
        runs[-1] = Run(runs[-1].text[: used - runs[-1].start], runs[-1].start, used)
    return runs, used


def _blank_out_markup(source: str, position: int, block: Block) -> str:
    """Replace block markup by spaces, so that the rest keeps its place."""
    for start, end in ((block.start, block.content), (block.closing, block.resume)):
        start, end = max(0, start - position), min(len(source), end - position)
        if start < end:
            source = source[:start] + " " * (end - start) + source[end:]
    if quotes := block.margin.count(">"):
        source = re.sub(rf"\n(?:[ \t]*>){{1,{quotes}}}", _spaces, source)
    if block.kind is TABLE:
        source = _TABLE_MARKUP.sub(_spaces, source)
    return source


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _stopping_point(source: str, spans: list[tuple[int, int]]) -> int:
    """Near the middle: outside every token and entity, and at the end of a word if possible."""
    middle = max(1, len(source) // 2)
    for start, end in spans:
        if start < middle < end:
            return end
    for word in reversed(list(_WORD_END.finditer(source, 0, middle + 1))):
        if not any(start < word.end() < end for start, end in spans):
            return word.end()
    entity = source.rfind("&", max(1, middle - 40), middle)
    return entity if entity > 0 and not any(s < entity < e for s, e in spans) else middle
