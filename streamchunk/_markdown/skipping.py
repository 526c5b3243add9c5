"""The scanner's fast paths: searches for the lines that matter, in place of reading every line.

Each pattern may stop too often, but never too seldom. The tests hold this class against `Scanner`.
"""

from __future__ import annotations

import re

from . import syntax
from .blocks import DATA, FENCE, HEADING, HTML, PARAGRAPH, TABLE, Block
from .scanner import LINE_HEAD, Scanner

# Outside containers: the next line that can change the state.
_NEXT_IN_PROSE = re.compile(
    r"\n(?:[ \t#>+=|:<-]|```|~~~|\*[ \t\n]|\*\*[* \t]|_[_ \t]|\$\$|\\\[|[0-9]+[.)]"
    r"|\[[^\]\n]*(?:\]:|\\))"
)
_NEXT_IN_FENCE = re.compile(r"\n {0,3}(?:```|~~~)")
_NEXT_IN_HTML = re.compile(r"\n(?:[ \t]*\n|[ \t]{256})")
_NEXT_IN_TABLE = re.compile(r"\n[^|]")
_PARAGRAPH_START = re.compile(r"\n\n(?=[^\n])")

# The usual shapes of a heading and of an opening fence.
_USUAL = r"(?P<hashes>#{1,6})(?P<title> [^\n\t]{0,1000}+)\n|```(?P<info>[^`\n\t]{0,1000}+)\n"
_USUAL_LINE = re.compile(_USUAL)
# Any line that may be a top-level heading, or open a block that a blank line does not end.
_SUSPECT_LINE = re.compile(
    rf"\n(?=[ #`~=<-])(?:{_USUAL}| {{0,3}}+(?:#|```|~~~|[=-]++(?:[ \t]*+\n|[ \t]{{256}})"
    r"|<(?:[!?]|(?i:pre|script|style|textarea))))"
)
_LAST_FRESH_START = re.compile(r"(?s).*\n\n(?=[^ \t\n])")


class SkippingScanner(Scanner):
    _suspect = -1  # the position of the line that the last leap stopped short of

    def _skip(self, index: int, complete: int, final: bool) -> int:
        if self._outline is None and self._base + index > self._suspect:
            index = self._leap(index, complete, final)
        while index < complete and not self._containers.open:
            index = self._skip_quiet_lines(index, complete)
            is_text = self._leaf is None or self._leaf is PARAGRAPH
            usual = is_text and self._outline and _USUAL_LINE.match(self._text, index, complete)
            if not usual or not (end := self._read_usual(index, usual, complete)):
                break
            index = end
        return index

    def _leap(self, index: int, complete: int, final: bool) -> int:
        """When only headings are wanted, go as far as needs no state.

        An unindented line after a blank one closes every block but a fence or raw HTML. So all
        up to the last such line before a suspect one can go unread.
        """
        text, entry = self._text, index
        is_raw = self._leaf is FENCE or (self._leaf is HTML and self._html_end)
        if is_raw and not self._containers.open:
            return index
        is_clear = self._leaf is None and not self._containers.open
        line = complete
        while found := _SUSPECT_LINE.search(text, index - 1, complete):
            line = found.start() + 1
            is_fresh = text[line - 2] == "\n" if line > index else is_clear
            if not (
                is_fresh and found.lastgroup and (end := self._read_usual(line, found, complete))
            ):
                break
            index, line, is_clear = end, complete, True
        if final and not found:
            index = complete
        elif fresh := _LAST_FRESH_START.match(text, index - 1, min(line + 1, complete)):
            index = fresh.end()
        if index > entry:
            self._leaf = None
            self._containers.open.clear()
        self._suspect = self._base + line - (not found)
        return index

    def _read_usual(self, index: int, found: re.Match[str], complete: int) -> int:
        """Take a top-level heading or a whole fence. Returns the index after it, or else 0."""
        start, end = self._base + index, self._base + found.end() - 1
        if found.lastgroup == "title":
            level, title = len(found["hashes"]), syntax.atx_title(found["title"])
            if self._outline:
                self._add_block(block := Block(start, 0, HEADING))
                block.content, block.resume = start + level, end
                block.closing = block.content + len(title)
            self._breaks.append((start, end, level, title))
            self._leaf = None
            return found.end()
        closer = _NEXT_IN_FENCE.search(self._text, found.end() - 1, complete)
        if not closer or not self._text.startswith("\n```\n", closer.start()):
            return 0
        if self._outline:
            self._add_block(block := Block(start, 0, FENCE))
            block.opener, block.closer = f"```{syntax.language(found['info'])}\n", "\n```"
            block.content, block.resume = end, self._base + closer.end()
            block.closing = block.resume - 3
        self._leaf = None
        return closer.end() + 1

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
