"""The header that Jina's reader puts before a page. Its title becomes the page's heading."""

import re
from typing import Final

from ..rules import NEVER, Dialect, Found, Rule
from ..source import Source
from ..state import LINE, State
from .headings import write_title

_MAX_LINES: Final = 24  # of the header, with its blank ones
_MAX_BLANKS: Final = 4  # lines between it and the page's own heading
_BLANK: Final = re.compile(r"[ \t]*\n")
_ADDRESS: Final = re.compile(r"URL Source: \S+[ \t]*\n")
_METADATA: Final = re.compile(r"(?:Published Time|Number of Pages): [^\n]*\n")
_REMARK: Final = re.compile(r"(?:Warning|Description): [^\n]*\n")
_LAST: Final = re.compile(r"Markdown Content:[ \t]*\n")
_LINE: Final = re.compile(r"(# )?([^\n]*)\n")
_UNDERLINE: Final = re.compile(r"=+[ \t]*\n")


def _header(state: State, found: Found) -> bool:
    source = state.source
    if not state.is_top_level or not (rest := _read_fields(source, found.end())):
        return False
    remarks, end = rest
    title, own = found[1].strip(), _own_title(source, end)
    if title and not own:
        write_title(state, found.span(1))
    elif title not in own:  # a second heading would leave it without any text
        state.write_block(state.inline.clean(found[1], found.start(1)), found.end() - 1)
    for remark in remarks:
        state.index = remark.start()
        state.write_block(state.inline.clean(remark[0][:-1], remark.start()), remark.end() - 1)
    state.start_block(apart=True)
    return state.go(end, LINE)


def _read_fields(source: Source, index: int) -> tuple[list[Found], int] | None:
    """The lines below the title that stay as text, and the header's end."""
    remarks: list[Found] = []
    has_address = False
    for _ in range(_MAX_LINES):
        if line := source.match(_LAST, index):
            return (remarks, line.end()) if has_address else None
        if line := source.match(_ADDRESS, index):
            has_address = True
        elif line := source.match(_REMARK, index):
            remarks.append(line)
        elif not (line := source.match(_BLANK, index) or source.match(_METADATA, index)):
            break
        index = line.end()
    return None


def _own_title(source: Source, index: int) -> str:
    """Of a top heading with which the page starts."""
    for _ in range(_MAX_BLANKS):
        if blank := source.match(_BLANK, index):
            index = blank.end()
    line = source.match(_LINE, index)
    return line[2] if line and (line[1] or source.match(_UNDERLINE, line.end())) else ""


RULES: Final[Dialect] = [Rule("T", r"Title:([^\n]*)\n", _header, interrupts=NEVER)]
