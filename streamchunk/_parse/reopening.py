"""The lines that let a part of a fence or table read on its own, in whatever containers it is.

Cut off from its list, a block that is indented by four would be indented code. Such a block gets
the list's markers again.
"""

from __future__ import annotations

from . import syntax
from .blocks import Block
from .containers import Containers


def reopen_fence(block: Block, containers: Containers, fence: str, info: str) -> None:
    markers = containers.markers()
    if len(containers.open) == 1 and block.listed and not _is_deep(block.margin):
        markers = block.margin
    block.opener = f"{markers}{fence}{syntax.language(info)}\n"
    block.closer = f"\n{block.margin}{fence}"
    if _is_deep(block.margin):
        block.lead = _lead(block, markers)


def reopen_table(
    block: Block, containers: Containers, head: tuple[str, str], indent: str, with_lead: bool
) -> None:
    """`head` is the header and the delimiter row, and `indent` what stands before the latter."""
    if not _is_deep(indent):
        quotes = "> " * block.margin.count(">")
        block.opener = "".join(f"{quotes}{line}\n" for line in head)
        return
    markers = containers.markers()
    trimmed = block.margin.partition(">")[0]  # from the body's first row
    block.opener = f"{markers}{head[0]}\n{block.margin}{head[1]}\n{trimmed}"
    if with_lead and (lead := _lead(block, markers)):
        block.lead = lead + trimmed


def _is_deep(indent: str) -> bool:
    return "    " in indent.replace("> ", ">")


def _lead(block: Block, markers: str) -> str:
    """A line of markers alone, unless the block's own line has one or it would be a rule."""
    is_rule = syntax.RULE.match(markers.lstrip("> "))
    return "" if block.marked or is_rule else markers.rstrip() + "\n"
