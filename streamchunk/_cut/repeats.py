"""What a part of a block repeats so that it reads on its own, by kind of block."""

from __future__ import annotations

import re
from typing import Final

from .._parse.blocks import FENCE, MATH, PARAGRAPH, TABLE, Block, Outline
from .._parse.document import MAX_ROW
from .._text.buffer import View
from .._text.clusters import last_cluster_start
from .boundaries.turns import Speakers
from .frame import NO_OPENER, Opener

_MAX_FIRST_CELL: Final = 200  # characters that are repeated
_ITEM_MARKER: Final = re.compile(r" *(?:(?:[-+*]|\d+[.)]) )+")
_ROW_START: Final = re.compile(r"[ \t>]*(\|?)((?:[^|]+|(?<=\\)\|)*)")


def _reopen_fence(block: Block, view: View, start: int, with_header: bool) -> Opener:
    position = view.base + start
    if block.opener and block.content <= position < block.resume:
        return Opener(block.opener + ("" if view.starts_line(start) else block.margin))
    return Opener(block.lead) if position == block.start else NO_OPENER


def _reopen_table(block: Block, view: View, start: int, with_header: bool) -> Opener:
    text = view.text
    if view.base + start < block.closing:
        return Opener(block.lead)
    if not with_header:
        return NO_OPENER
    if view.base + start <= block.resume:
        return Opener(block.opener)
    line = text.rfind("\n", max(0, block.resume - view.base, start - MAX_ROW), start) + 1
    if not line:
        return NO_OPENER  # no header is better than cells under the wrong ones
    row = _ROW_START.match(text, line, start)
    assert row
    borders = text.count("|", row.end(), start) - text.count("\\|", row.end(), start)
    is_at_border = text[start] == "|" and text[start - 1] != "\\" and (row[1] or row[2])
    if not borders and not is_at_border:
        return Opener(block.opener)
    cell = " ".join(row[2].split())
    if len(cell) > _MAX_FIRST_CELL:
        cell = cell[: last_cluster_start(cell, 0, _MAX_FIRST_CELL)]
    trimmed = block.opener.rpartition("\n")[2]
    margin = block.margin[len(trimmed) :] if trimmed else "> " * block.margin.count(">")
    return Opener(block.opener, (f"{margin}| ", cell, " " + "| " * borders))


_OPENERS: Final = {FENCE: _reopen_fence, MATH: _reopen_fence, TABLE: _reopen_table}


def opener(
    outline: Outline, speakers: Speakers, view: View, start: int, with_header: bool
) -> Opener:
    """What a span from `start` needs before it."""
    block = outline.at(view.base + start)
    reopen = _OPENERS.get(block.kind)
    found = reopen(block, view, start, with_header) if reopen else NO_OPENER
    if not with_header:
        return found
    innermost = block.caption if block.kind is TABLE else ""
    if block.kind is PARAGRAPH and outline.has_turns and view.base + start > block.content:
        if name := speakers.before(view, block, start):
            innermost = f"**{name}**\n\n"
    if not (block.labels or innermost):
        return found
    labels, indent = block.labels, ""
    if labels and not labels[-1].endswith("\n\n"):  # an item's first line
        indent = _indent_under_item(block, view, start, found)
    if innermost:
        labels, indent = (*labels, "\n" + innermost if indent else innermost), ""
    return found._replace(labels=labels, indent=indent)


def _indent_under_item(block: Block, view: View, start: int, reopened: Opener) -> str:
    item = block.labels[-1]
    marker = _ITEM_MARKER.match(item)
    margin = " " * len(marker[0]) if marker else ""
    if reopened.lines or view.starts_line(start):
        return "\n"
    starts_item = block.marked and view.base + start < block.content
    return margin if starts_item else "\n" + margin


def closer(outline: Outline, view: View, start: int, end: int) -> str:
    block = outline.at(view.base + end - 1)
    if view.base + end > block.closing:
        return ""
    is_whole = block.content > view.base + start and end == view.end
    return "" if is_whole and view.ends_section else block.closer
