"""A link around blocks, as HTML allows it and as converters write a web page's cards."""

import re
from typing import Final

from ..inline import Inline
from ..rules import NEVER, Dialect, Found, Reading, Rule, Span
from ..source import MAX_INLINE, Source
from ..state import BLOCK, State
from ..targets import TARGET, is_surely_address

_MAX_BRACKETS: Final = 64  # within one, so that a run of openers takes linear time
_MAX_DEPTH: Final = 3
_BRACKET_OR_FENCE: Final = re.compile(r"[\[\]]|```|~~~")
_FIRST_CONTENT: Final = re.compile(r"[ \t]*\\{0,2}\n|!\[")


def open_card(inline: Inline, bracket: int) -> bool:
    """For a bracket that is no link within its paragraph. True if a later block makes it one."""
    source = inline.source
    if inline.is_cell:
        return False
    is_placed = inline.last == "\n" or source.before(bracket) == ")"
    return bool(is_placed or source.match(_FIRST_CONTENT, bracket + 1)) and _open(inline, bracket)


def _open(inline: Inline, bracket: int) -> bool:
    source = inline.source
    if source.base + bracket < inline.card_end or not (target := _find_target(source, bracket)):
        return False
    if not source.has_block_start(bracket, target.start()):
        return False
    inline.card_until = source.base + source.line_end(target.end()) + 1
    inline.card_closer, inline.card_end = "]" + target[0], source.base + target.end()
    source.note_link(bracket + 1, "", target[1], False)
    return True


def _find_target(source: Source, bracket: int) -> Found | None:
    depth, index = 1, bracket + 1
    for _ in range(_MAX_BRACKETS):
        mark = source.find(_BRACKET_OR_FENCE, index, bracket + MAX_INLINE - index)
        if not mark or mark[0] not in "[]" or depth > _MAX_DEPTH:
            break
        index = mark.end()
        if source.before(mark.start()) != "\\":
            depth += 1 if mark[0] == "[" else -1
        if not depth:
            target = source.match(TARGET, index)
            is_alone = source.starts_line(mark.start())
            return target if target and (is_alone or is_surely_address(target[1])) else None
    return None


def _before_heading(state: State, found: Found) -> bool:
    return _open(state.inline, state.index) and state.go(found.end(), BLOCK)


def _closer(inline: Inline, found: Found) -> Reading | None:
    closer, start = inline.open_card_closer(), found.start()
    end = inline.source.line_end(start, len(closer))
    return (end, "") if closer and inline.source.text[start:end] == closer else None


def _line_break(inline: Inline, found: Found) -> Reading | None:
    """Firecrawl ends each line of a link's text with a backslash, or two."""
    source = inline.source
    index = source.base + found.start()
    in_link = any(at > index and source.text[at - source.base] == "]" for at in inline.tails)
    return (found.end() - 1, "") if in_link or inline.open_card_closer() else None


RULES: Final[Dialect] = [
    Rule("[", r"\[(?=#{1,6} )", _before_heading, interrupts=NEVER),
    Span("]", r"\]\(", _closer),
    Span("\\", r"\\{1,2}\n", _line_break),
]
