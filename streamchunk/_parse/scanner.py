"""A resumable scanner for CommonMark's block structure.

It reads each line once, in three steps: continue the open containers, try new starts, place the
rest. It reports headings and page markers as breaks and, if given an outline, every leaf block.
It knows nothing of sizes or chunks, and holds at most a short paragraph and the head of a line.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import Final

from .._text.breaks import Break, Gap, Heading
from . import syntax
from .blocks import (
    DATA,
    DEFINITION,
    FENCE,
    HEADING,
    HTML,
    INDENTED,
    MATH,
    NEVER,
    PARAGRAPH,
    RULE,
    TABLE,
    Block,
    Kind,
    Outline,
)
from .containers import Containers
from .definitions import Target, target_of
from .pages import read_page_marker
from .reopening import reopen_fence, reopen_table

LINE_HEAD: Final = 1024  # a line's block syntax is decided from this much, to bound the lookahead
MAX_UNDERLINED: Final = 256  # a longer paragraph is not held back in case an underline follows
MAX_TABLE_HEADER: Final = 16384  # a longer header row is not kept for repeating
_WIDE_ROW: Final = 256  # a longer line that starts with a pipe counts as a table without waiting

_MAY_CONVERT: Final = re.compile(r"[ \t>|:=-]*+")  # the start of an underline or a delimiter row


class Scanner:
    def __init__(
        self,
        outline: Outline | None = None,
        page_marker: re.Pattern[str] | None = None,
        break_at_blocks: bool = False,
    ) -> None:
        self.settled = 0  # nothing before this position will be reported or changed later
        self._outline = outline
        self._page_marker = page_marker
        self._break_at_blocks = break_at_blocks
        self._breaks: list[Break] = []
        self._new_blocks: list[Block] = []

        self._text = "\n"  # always holds the character before `_index`
        self._base = -1
        self._index = 1
        self._in_long_line = False

        self._containers = Containers()
        self._leaf: Kind | None = None
        self._block = Block(0, 0, PARAGRAPH)
        self._closer = ""  # what closes the open fence or math block
        self._html_end: re.Pattern[str] | None = None
        self._paragraph_start = 0
        self._open_math_at = -1  # the paragraph whose `$$` line closes math instead of opening it
        self._lacks_math_closer = False  # so the next top-level `$$` may be that closer
        self._math_ends_at_level = 1  # of a heading, in math that a stray closer may have opened
        self.math_changes: list[int] | None = None  # where that changed, if it is wanted
        self._header = ""  # the paragraph's last line, if a delimiter row would make it a header
        self._header_start = 0

    def feed(self, text: str, final: bool) -> list[Break]:
        text = self._text = f"{self._text}{text}\n" if final else self._text + text
        index = self._index
        complete = text.rfind("\n") + 1
        while index < len(text):
            if self._in_long_line:
                index = self._rest_of_long_line(index)
                if self._in_long_line:
                    break
                continue
            if index < complete:
                index = self._skip(index, complete, final)
            end = text.find("\n", index, index + LINE_HEAD + 1)
            if end >= 0:
                self._read_line(index, text[index:end], False)
                index = end + 1
            elif len(text) - index > LINE_HEAD:
                self._read_line(index, text[index : index + LINE_HEAD], True)
                self._in_long_line = True
                index += LINE_HEAD
            else:
                break
        self._settle(index, final)
        if self._outline:
            self._publish_blocks(self._outline)
        breaks, self._breaks = self._breaks, []
        return breaks

    def _settle(self, index: int, final: bool) -> None:
        settled = self._base + index
        if final:
            settled -= 1  # the line end that `feed` added
        elif self._in_long_line:
            settled -= syntax.LONGEST_HTML_END
        elif self._leaf is PARAGRAPH:
            may_convert = _MAY_CONVERT.fullmatch(self._text, index)  # the unfinished line
            underline = settled if may_convert else self._base + len(self._text) + 1  # earliest
            if self._may_be_underlined(underline):
                settled = self._paragraph_start
            elif may_convert and self._header and self._outline and self._block.kind is not TABLE:
                settled = self._header_start
        if settled > self.settled:
            self.settled = settled
        keep = settled - self._base - 1
        self._text = self._text[keep:]
        self._base += keep
        self._index = index - keep

    def _may_be_underlined(self, line_start: int) -> bool:
        length = line_start - 1 - self._paragraph_start
        return length <= MAX_UNDERLINED and not self._containers.open

    def _rest_of_long_line(self, index: int) -> int:
        text = self._text
        newline = text.find("\n", index)
        end = len(text) if newline < 0 else newline
        if self._leaf is HTML:
            self._find_html_end(index - syntax.LONGEST_HTML_END, end)
        elif self._leaf is PARAGRAPH and 0 < len(self._header) <= MAX_TABLE_HEADER:
            self._header += text[index : min(end, index + MAX_TABLE_HEADER + 1 - len(self._header))]
        self._in_long_line = newline < 0
        return end if newline < 0 else end + 1

    def _skip(self, index: int, complete: int, final: bool) -> int:
        """A subclass may take in whole lines, up to `complete`, in a faster way."""
        return index

    def _read_line(self, index: int, source: str, long: bool) -> None:
        start = self._base + index
        if self._page_marker and not long:
            if marker := read_page_marker(self._page_marker, source, start, self._leaf is FENCE):
                self._breaks.append(marker)
                source = ""
        line = source.expandtabs(4) if "\t" in source else source
        containers = self._containers
        column = containers.continue_on(line) if containers.open else containers.start_line()
        rest = line[column:].lstrip(" ")
        indent = len(line) - len(rest) - column

        leaf = self._leaf
        if leaf is not None and leaf is not PARAGRAPH:
            may_continue = containers.all_matched or leaf is DEFINITION  # a title may be lazy
            if may_continue and self._continue_leaf(index, source, rest, indent):
                return
            leaf = self._leaf = TABLE if leaf is TABLE and containers.all_matched else None

        block = None
        while rest and indent < 4 and not rest[0].isalpha():
            interrupts = leaf is PARAGRAPH and containers.all_matched
            if (
                interrupts
                and rest[0] in "|-:="
                and self._convert_paragraph(start, source, rest, long)
            ):
                return
            opened = containers.try_open(line, column, indent, rest, interrupts)
            if opened is None:
                block = self._try_leaf(index, source, rest, long, leaf is not None)
                break
            column, leaf = opened, None
            rest = line[column:].lstrip(" ")
            indent = len(line) - len(rest) - column

        if block is not None:
            return
        if not rest:
            self._leaf = None
            if containers.opened_any:
                self._open(start, source, rest, None)
            else:
                containers.close_unmatched()
        elif leaf is PARAGRAPH:
            if self._outline and syntax.is_minified(rest, long):
                self._start_data(start, _offset_of(rest, source))
            self._note_paragraph_line(start, rest, long, containers.all_matched and indent < 4)
        elif indent >= 4:
            self._open(start, source, rest, INDENTED)
        elif leaf is None:
            self._open_paragraph(start, source, rest, long)

    def _continue_leaf(self, index: int, source: str, rest: str, indent: int) -> bool:
        """Offer a line to the open block. True if the block takes it."""
        leaf = self._leaf
        if leaf is FENCE:
            if indent < 4 and rest.startswith(self._closer):
                if not rest.rstrip(" ").lstrip(self._closer[0]):
                    self._close_leaf(self._base + index, source)
            return True
        if leaf is HTML:
            if self._html_end is None:
                return bool(rest) and not (indent < 4 and syntax.FENCE.match(rest))
            self._find_html_end(index + _offset_of(rest, source), index + len(source))
            return True
        if leaf is INDENTED:
            return indent >= 4 or not rest
        if leaf is MATH:
            heading = syntax.ATX.match(rest)
            is_heading = heading and len(heading[1]) >= self._math_ends_at_level
            if indent < 4 and (is_heading or syntax.FENCE.match(rest)):
                return False
            if self._closer in rest:
                self._leaf = None
                if not self._containers.open:
                    self._set_lacks_math_closer(False, self._base + index)
            return bool(rest)
        if leaf is DEFINITION and syntax.DEFINITION_TITLE.match(rest):
            self._close_leaf(self._base + index, source)
            return True
        return False

    def _close_leaf(self, start: int, source: str) -> None:
        self._leaf = None
        self._block.closing = start
        self._block.resume = start + len(source)

    def _find_html_end(self, start: int, end: int) -> None:
        if self._html_end and (found := self._html_end.search(self._text, start, end)):
            self._leaf = None
            if self._block.content == NEVER:
                self._block.content = self._base + found.end()

    def _convert_paragraph(self, start: int, source: str, rest: str, long: bool) -> bool:
        """Let a delimiter row or an underline turn the text above it into a table or heading."""
        header = self._header
        truncated = long or len(header) > LINE_HEAD
        if header and syntax.is_table_head(header, rest, truncated):
            was_wide = self._block.kind is TABLE  # then its start may have been cut already
            self._start_table(self._header_start)
            self._close_leaf(start, source)
            self._leaf = TABLE
            if self._outline and len(header) <= MAX_TABLE_HEADER:
                head = syntax.squeeze_table_head(header, None if truncated else rest)
                indent = source.expandtabs(4)[: -len(rest)]
                reopen_table(self._block, self._containers, head, indent, with_lead=not was_wide)
            return True
        if not syntax.UNDERLINE.match(rest):
            return False
        if self._may_be_underlined(start) and not long:
            first = self._paragraph_start - self._base
            last = start - self._base - 1
            while definition := syntax.DEFINITION.match(self._text, first, last):
                first = definition.end()
            if first == last:
                if rest[0] == "=":
                    self._open_paragraph(start, source, rest, long)
                return rest[0] == "="
            level = 1 if rest[0] == "=" else 2
            title = self._text[first:last]
            self._report_heading(first, last + 1 + len(source), level, title)
            self._block.kind = HEADING
        self._close_leaf(start, source)
        return True

    def _report_heading(self, index: int, end: int, level: int, title: str) -> None:
        lines = self._text[index:end]
        first, last = end - len(lines.lstrip()), index + len(lines.rstrip())
        self._breaks.append(Heading(self._base + first, self._base + last, level, title))

    def _start_table(self, start: int) -> None:
        if self._block.start == start or self._block.kind is TABLE:
            self._block.kind = TABLE
        elif self._outline:
            self._add_block(self._containers.make_block(start, TABLE))

    def _start_data(self, start: int, offset: int) -> None:
        """Minified data right under a line of text is cut as data, but is no block of its own."""
        if self._block.kind is PARAGRAPH:
            block = self._containers.make_block(start, DATA)
            block.depth += 2
            block.content += offset
            self._add_block(block)

    def _try_leaf(self, index: int, source: str, rest: str, long: bool, lazy: bool) -> Block | None:
        """Open the block that `rest` starts, unless it is plain text. `lazy`: text is open."""
        start, first = self._base + index, rest[0]
        end = start + len(source)
        block = None
        if first == "#":
            if found := syntax.ATX.match(rest):
                if long:
                    return self._open(start, source, rest, None)
                block = self._open(start, source, rest, None, HEADING)
                title = syntax.atx_title(rest[found.end(1) :])
                if not self._containers.open:
                    self._report_heading(index, index + len(source), len(found[1]), title)
                if self._outline:
                    block.content += len(found[1])
                    block.closing = start + _offset_of(rest[found.end(1) + len(title) :], source)
                    block.resume = end
        elif first in "`~":
            if found := syntax.FENCE.match(rest):
                block = self._open(start, source, rest, FENCE)
                self._closer = found[0]
                if self._outline:
                    reopen_fence(block, self._containers, found[0], rest[found.end() :])
                    block.content = end
        elif first == "<":
            if ending := syntax.html_start(rest, lazy):
                block = self._open(start, source, rest, HTML)
                self._html_end = None if ending is True else ending
                if self._html_end:
                    if syntax.INVISIBLE_HTML.match(rest):
                        block.content = NEVER
                    self._find_html_end(index + _offset_of(rest, source), index + len(source))
        elif first in "*-_":
            if syntax.RULE.match(rest):
                block = self._open(start, source, rest, None, RULE)
                block.content = end
        elif first in "$\\":
            closes_math = self._leaf is PARAGRAPH and self._open_math_at == self._paragraph_start
            if syntax.MATH.match(rest) and not closes_math:
                level = self._level_that_ends_math(index) if first == "$" else NEVER
                block = self._open(start, source, rest, MATH)
                self._closer = "$$" if first == "$" else "\\]"
                self._math_ends_at_level = level
                if first == "$" and not self._containers.open:
                    self._set_lacks_math_closer(level > 1, start)
        elif first == "[" and not lazy and not long:
            if found := syntax.DEFINITION.match(rest):
                block = self._open(start, source, rest, None if found[1] else DEFINITION)
                is_footnote = rest.startswith("[^")
                if not is_footnote and target_of(rest) is not Target.SPEECH:
                    block.content = end
        return block

    def _set_lacks_math_closer(self, lacks: bool, position: int) -> None:
        if self.math_changes is not None and lacks != self._lacks_math_closer:
            self.math_changes.append(position)
        self._lacks_math_closer = lacks

    def _level_that_ends_math(self, index: int) -> int:
        """The likelier that this `$$` closes a formula, the more headings count after it."""
        if self._lacks_math_closer:
            return 1
        if self._leaf is not PARAGRAPH:
            return NEVER
        is_held = self._may_be_underlined(self._base + index)
        above = self._text[self._paragraph_start - self._base : index] if is_held else ""
        return 1 if above.count("$$") % 2 else 2

    def _open_paragraph(self, start: int, source: str, rest: str, long: bool) -> None:
        kind = DATA if self._outline and syntax.DATA.match(rest) else PARAGRAPH
        self._open(start, source, rest, PARAGRAPH, kind)
        self._paragraph_start = start
        self._note_paragraph_line(start, rest, long, True)

    def _note_paragraph_line(self, start: int, rest: str, long: bool, may_be_header: bool) -> None:
        if rest.startswith("$$"):
            is_open = self._open_math_at == self._paragraph_start
            if rest.count("$$") % 2:
                self._open_math_at = -1 if is_open else self._paragraph_start
                if may_be_header and not self._containers.open:
                    self._set_lacks_math_closer(not is_open, start)
        wide = may_be_header and rest[0] == "|" and (long or len(rest) > _WIDE_ROW)
        self._header = rest if wide or (may_be_header and not long and "|" in rest) else ""
        self._header_start = start
        if wide:
            self._start_table(start)

    def _open(
        self, start: int, source: str, rest: str, leaf: Kind | None, kind: Kind | None = None
    ) -> Block:
        """Start a block whose text is `rest`. `leaf` is None if it takes no further line."""
        self._leaf = leaf
        self._containers.close_unmatched()
        if self._outline:
            self._add_block(self._containers.make_block(start, kind or leaf or PARAGRAPH))
            self._block.content += _offset_of(rest, source)
        return self._block

    def _add_block(self, block: Block) -> None:
        self._block = block
        self._new_blocks.append(block)

    def _publish_blocks(self, outline: Outline) -> None:
        last = outline.blocks[-1]
        outline.extend(self._new_blocks)
        if self._break_at_blocks:
            # A heading that stays in the body belongs with what follows it.
            self._breaks += [
                Gap(block.start, block.start)
                for above, block in pairwise([last, *self._new_blocks])
                if not block.depth and (above.kind is not HEADING or above.margin)
            ]
            self._breaks.sort()
        self._new_blocks.clear()


def _offset_of(rest: str, source: str) -> int:
    """Where the end of a line with expanded tabs begins in its source."""
    if "\t" not in source:
        return len(source) - len(rest)
    wanted = len(source.expandtabs(4)) - len(rest)
    column = 0
    for offset, character in enumerate(source):
        if column >= wanted:
            return offset
        column += 4 - column % 4 if character == "\t" else 1
    return len(source)
