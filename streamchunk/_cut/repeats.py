"""What a part of a block repeats so that it reads on its own, by kind of block."""

from __future__ import annotations

from .._markdown.blocks import FENCE, TABLE, Block, Outline
from .._text.buffer import View


def _reopen_fence(block: Block, view: View, start: int, with_header: bool) -> str:
    position = view.base + start
    if block.content <= position < block.resume:
        return block.opener + ("" if view.starts_line(start) else block.margin)
    return block.lead if position == block.start else ""


def _reopen_table(block: Block, view: View, start: int, with_header: bool) -> str:
    if view.base + start < block.closing:
        return block.lead
    return block.opener if with_header else ""


_OPENERS = {FENCE: _reopen_fence, TABLE: _reopen_table}


def opener(outline: Outline, view: View, start: int, with_header: bool) -> str:
    """What a span from `start` needs before it."""
    block = outline.at(view.base + start)
    reopen = _OPENERS.get(block.kind)
    return reopen(block, view, start, with_header) if reopen else ""


def closer(outline: Outline, view: View, start: int, end: int) -> str:
    block = outline.at(view.base + end - 1)
    if view.base + end > block.closing:
        return ""
    is_whole = block.content > view.base + start and end == view.end
    return "" if is_whole and view.ends_section else block.closer
