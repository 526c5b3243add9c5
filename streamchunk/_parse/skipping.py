"""The scanner's fast paths: searches for the lines that matter, in place of reading every line.

Each pattern may stop too often, but never too seldom. The tests hold this class against `Scanner`.
"""

from __future__ import annotations

import re
from typing import Final

from .._text.breaks import Heading
from . import syntax
from .blocks import DATA, FENCE, HEADING, HTML, KINDS, MATH, PARAGRAPH, TABLE, Block
from .scanner import LINE_HEAD, Scanner

# Outside containers: the start of a line that can change the state.
_NOT_PROSE = "|".join(
    [r"[>+=]|\*[ \t\n]|[0-9]+[.)]", *(kind.start for kind in KINDS if kind.start)]
)
_NEXT_IN_PROSE: Final = re.compile(rf"\n(?![A-Za-z\n])(?:{_NOT_PROSE})")
_NEXT_IN_FENCE: Final = re.compile(r"\n {0,3}(?:```|~~~)")
_NEXT_IN_HTML: Final = re.compile(r"\n(?:[ \t]*\n|[ \t]{256}| {0,3}(?:```|~~~))")
_NEXT_IN_TABLE: Final = re.compile(r"\n[^|]")
_PARAGRAPH_START: Final = re.compile(r"\n\n(?=[^\n])")

# The usual shapes of whole top-level blocks. Each leaves nothing open.
# Groups are atomic, since Python before 3.11.5 mismatches possessive ones.
_SHORT = r"[^\n\t]{0,1000}+"
_HEADING = rf"(?P<hashes>#{{1,6}}+)(?P<title> {_SHORT})(?<![\s#])(?=\n)"
_CODE = r"(?:\n[^`]*+(?<=\n)|(?>(?:\n(?! {0,3}+```)[^\n]*+)*)\n)"  # the first is only quicker
_FENCE = rf"```(?P<info>[^`\n\t]{{0,1000}}+){_CODE}```(?=\n)"
_PROSE_LINE = rf"(?:[A-Za-z]|(?![A-Za-z]|{_NOT_PROSE})[^\n])[^\n]*+\n"
_ITEM = rf"(?=[^{{\[*_]|[\[*_]{{1,3}}[A-Za-z`]){_PROSE_LINE}(?>(?:(?:  )?{_PROSE_LINE})*)\n*+"
_USUAL_BLOCK: Final = re.compile(
    rf"(\n*+)(?:{_HEADING}|(?![{{\[]\n)(?P<prose>(?>(?:{_PROSE_LINE})+))\n|{_FENCE}"
    rf"|(?P<comment><!--[^\n\t>]{{0,1000}}+(?<=--)>)\n|(?P<tag><{_SHORT})\n\n"
    rf"|(?P<list>(?=(?P<mark>[*-]))(?>(?:(?P=mark) {_ITEM})+))(?<=\n\n)(?=[^ \t*-])|)"
)
_ITEM_START: Final = re.compile(r"\n[*-] ")

# Any line that may be a top-level heading, or open a block that a blank line does not end.
_SUSPECT_LINE: Final = re.compile(
    rf"\n(?=[ #`~=<$-])(?:{_HEADING}|{_FENCE}"
    r"| {0,3}+(?:#|```|~~~|\$\$|[=-]++(?:[ \t]*+\n|[ \t]{256})"
    r"|<(?:!(?!--[^\n]{0,1000}?-->)|\?|(?i:pre|script|style|textarea))))"
)
_LAST_FRESH_START: Final = re.compile(r"(?s).*\n\n(?=[^ \t\n])")


class SkippingScanner(Scanner):
    _suspect = -1  # the position of the line that the last leap stopped short of

    def _skip(self, index: int, complete: int, final: bool) -> int:
        if self._outline is None and self._base + index > self._suspect:
            index = self._leap(index, complete, final)
        while index < complete and not self._containers.open:
            if self._outline and self._leaf is None:
                index = self._read_usual_blocks(index, complete)
                if index == complete:
                    break
            start, index = index, self._skip_quiet_lines(index, complete)
            if index == start or self._leaf is not None:
                break
        return index

    def _leap(self, index: int, complete: int, final: bool) -> int:
        """When only headings are wanted, go as far as needs no state.

        An unindented line after a blank one closes every block but a fence or raw HTML. So all
        up to the last such line before a suspect one can go unread.
        """
        text, base, entry = self._text, self._base, index
        is_raw = self._leaf in (FENCE, MATH) or (self._leaf is HTML and self._html_end)
        if is_raw and not self._containers.open:
            return index
        is_clear = self._leaf is None and not self._containers.open
        suspect = None
        for found in _SUSPECT_LINE.finditer(text, index - 1, complete):
            (line, end), shape = found.span(), found.lastgroup
            line += 1
            if not (shape and (text[line - 2] == "\n" if line > index else is_clear)):
                suspect = line
                break
            if shape == "title":
                self._breaks.append(
                    Heading(base + line, base + end, len(found["hashes"]), found["title"])
                )
            index, is_clear = end + 1, True
        stop = complete if suspect is None else suspect + 1
        if final and suspect is None:
            index = complete
        elif fresh := _LAST_FRESH_START.match(text, index - 1, stop):
            index = fresh.end()
        if index > entry:
            self._leaf = None
            self._containers.open.clear()
        self._suspect = base + stop - 1
        return index

    def _read_usual_blocks(self, index: int, complete: int) -> int:
        """Take whole top-level blocks into the outline, for as long as they have usual shapes.

        None stays open, so `_block` need not follow: the next line to be read opens its own.
        """
        text, base, add = self._text, self._base, self._new_blocks.append
        for found in _USUAL_BLOCK.finditer(text, index, complete):
            index, shape = found.end(1), found.lastgroup
            if shape == "prose":
                add(Block(base + index, 0, PARAGRAPH))
            elif shape == "title":
                add(block := Block(base + index, 0, HEADING))
                block.content = base + found.start("title")
                block.closing = block.resume = end = base + found.end()
                self._breaks.append(
                    Heading(base + index, end, len(found["hashes"]), found["title"])
                )
            elif shape == "tag" and type(html := syntax.html_start(found["tag"], False)) is bool:
                kind = HTML if html else DATA if syntax.DATA.match(text, index) else PARAGRAPH
                add(Block(base + index, 0, kind))
            elif shape == "info":
                add(block := Block(base + index, 0, FENCE))
                block.opener, block.closer = f"```{syntax.language(found['info'])}\n", "\n```"
                block.content, block.resume = base + found.end("info"), base + found.end()
                block.closing = block.resume - 3
            elif shape == "comment":
                add(block := Block(base + index, 0, HTML))
                block.content = base + text.index("-->", index) + 3
            elif shape == "list":
                for item in _ITEM_START.finditer(text, index - 1, found.end()):
                    start = item.start() + 1
                    add(block := Block(base + start, int(start > index), PARAGRAPH))
                    block.content, block.margin, block.nesting = base + start + 2, "  ", 2
                    block.listed = block.marked = True
            else:
                break
        return index

    def _skip_quiet_lines(self, index: int, complete: int) -> int:
        leaf = self._leaf
        if leaf is None or leaf is PARAGRAPH:
            search = _NEXT_IN_PROSE
        elif leaf is FENCE:
            search = _NEXT_IN_FENCE
        elif leaf is TABLE:
            search = _NEXT_IN_TABLE
        elif leaf is HTML and self._html_end is None:
            search = _NEXT_IN_HTML
        else:
            return index
        found = search.search(self._text, index - 1, complete)
        stop = found.start() + 1 if found else complete
        if search is _NEXT_IN_PROSE:
            if stop > index + 1:
                self._read_prose(index, stop)
            elif stop > index:
                self._leaf = None
        elif search is _NEXT_IN_HTML and self._text.startswith("\n", stop, complete):
            self._leaf = None
            return self._skip_quiet_lines(stop, complete)
        return stop

    def _read_prose(self, start: int, stop: int) -> None:
        """Take in whole lines that are all empty or plain paragraph text."""
        text, base = self._text, self._base
        starts_here = self._leaf is None and text[start] != "\n"
        if self._outline:
            starts = [found.end() for found in _PARAGRAPH_START.finditer(text, start - 1, stop)]
            for index in [start, *starts] if starts_here else starts:
                is_data = text[index] in "{[" and syntax.DATA.match(text, index)
                self._add_block(Block(base + index, 0, DATA if is_data else PARAGRAPH))
        if text[stop - 2] == "\n":
            self._leaf = None
            return
        blank = text.rfind("\n\n", start - 1, stop)
        if blank >= 0 or starts_here:
            self._paragraph_start = base + (blank + 2 if blank >= 0 else start)
        self._leaf = PARAGRAPH
        last = text.rfind("\n", start - 1, stop - 1) + 1
        is_candidate = stop - 1 - last <= LINE_HEAD and text.find("|", last, stop) >= 0
        self._header = text[last : stop - 1].expandtabs(4) if is_candidate else ""
        self._header_start = base + last
