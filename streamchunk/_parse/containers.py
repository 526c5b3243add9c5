"""The stack of open block quotes and list items, matched against one line at a time.

Lines arrive with their tabs expanded, so that an index is a column.
"""

from __future__ import annotations

from typing import Final

from . import syntax
from .blocks import NEVER, Block, Kind

MAX_NESTING: Final = 32  # deeper markers are text, which bounds the work per line


class _Container:
    __slots__ = ("depth", "empty", "margin", "marker", "width")

    def __init__(self, marker: str, width: int, empty: bool) -> None:
        self.marker = marker  # ">", or a list item's own
        self.width = width  # the indent that continues an item; 0 for a quote
        self.empty = empty  # an item that holds nothing yet, and that a blank line ends
        # These two include the containers around it, once it is open. An item is inside a list.
        self.depth = 2 if width else 1
        self.margin = " " * width or "> "


class Containers:
    def __init__(self) -> None:
        self.open: list[_Container] = []
        self.all_matched = True  # the current line continues every open container
        self.opened_any = False  # the current line has opened a container
        self._matched = 0
        self._shared = 0  # how many containers the current line shares with the one before
        self._next_item = False  # the current line goes on with a list, in a new item

    def start_line(self) -> int:
        """Begin a line while nothing is open."""
        self._matched = self._shared = 0
        self.all_matched = True
        self.opened_any = self._next_item = False
        return 0

    def continue_on(self, line: str) -> int:
        """Begin a line. Returns the column after the markers and indents that it continues."""
        column = matched = 0
        for container in self.open:
            first = len(line) - len(line[column:].lstrip(" "))
            if not container.width:
                if first - column > 3 or not line.startswith(">", first):
                    break
                column = first + (2 if line.startswith(" ", first + 1) else 1)
            elif first == len(line):
                if container.empty:
                    container.width = NEVER  # it has ended, but its list may go on
                column = first
            elif first - column >= container.width:
                column += container.width
                container.empty = False
            else:
                break
            matched += 1
        self._matched = self._shared = matched
        self.all_matched = matched == len(self.open)
        self.opened_any = self._next_item = False
        return column

    def try_open(
        self, line: str, column: int, indent: int, rest: str, interrupts: bool
    ) -> int | None:
        """Open the container that `rest` starts, and return the column of its content."""
        if self._matched >= MAX_NESTING:
            return None
        if rest[0] == ">":
            self._push(_Container(">", 0, False))
            return column + indent + (2 if rest.startswith(" ", 1) else 1)
        found = syntax.LIST_MARKER.match(rest)
        if not found or (rest[0] in "*-" and syntax.RULE.match(rest)):
            return None
        marker = found[0]
        content = rest[len(marker) :].lstrip(" ")
        if interrupts and (not content or (found[1] and int(found[1]) != 1)):
            return None
        spaces = len(rest) - len(marker) - len(content)
        width = indent + len(marker) + (spaces if content and spaces <= 4 else 1)
        if not self.opened_any and not self.all_matched:
            self._next_item = self.open[self._matched].marker[-1] == marker[-1]
        self._push(_Container(marker, width, not content))
        return min(len(line), column + width)

    def _push(self, container: _Container) -> None:
        self.close_unmatched()
        if self.open:
            container.depth += self.open[-1].depth
            container.margin = self.open[-1].margin + container.margin
        self.open.append(container)
        self._matched += 1
        self.opened_any = True

    def close_unmatched(self) -> None:
        if not self.all_matched:
            del self.open[self._matched :]
            self.all_matched = True

    def make_block(self, start: int, kind: Kind) -> Block:
        """A block that starts on the current line, inside everything that is open."""
        if not self.open:
            return Block(start, 0, kind)
        depth = self.open[self._shared - 1].depth if self._shared else 0
        block = Block(start, depth + self._next_item, kind)
        block.listed = bool(self.open[0].width)
        block.margin, block.marked = self.open[-1].margin, self.opened_any
        block.nesting = self.open[-1].depth
        return block

    def markers(self) -> str:
        """What would open every open container anew, with the same margin."""
        return "".join(
            c.marker.ljust(min(c.width, len(c.marker) + 4)).rjust(c.width) if c.width else "> "
            for c in self.open
        )
