"""The ids and the state that Obsidian and Logseq keep in a note. Other properties are text."""

import re
from typing import Final

from ..inline import Inline
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..state import LINE, State

_UUID: Final = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PROPERTY: Final = rf"(?:id:: {_UUID}|collapsed:: (?:true|false))[ \t]*\n"

_BLOCK_ID: Final = r"\^(?<!\S\^)([A-Za-z0-9][A-Za-z0-9-]{5,63})[ \t]*\n"
_HEXADECIMAL: Final = re.compile(r"(?=.*\d)(?=.*[a-f])[0-9a-f]{6}")  # as Obsidian makes them
# As its plugins do. A name such as `md5sum` has digits in one place only.
_RANDOM: Final = re.compile(r"(?=.*\d[A-Za-z]+\d)[A-Za-z0-9]{6,8}")
_NO_WORD: Final = re.compile(r"[\d-]")
_AFTER_SENTENCE: Final = re.compile(r"(?:[.!?。！？][\"”’)*_]{0,3}|\]\]) \Z")
_AFTER_OPERAND: Final = re.compile(r"(?:[\d=+/×^|&:]|(?<![\w'’])[^\W\d]\)?|\d\)) \Z")
_CONTEXT: Final = 6  # characters that those two patterns can take


def _property(state: State, found: Found) -> bool:
    """The block that it belongs to goes on below it."""
    return state.go(found.end(), LINE)


def _block_id(inline: Inline, found: Found) -> Reading | None:
    """The more its place suggests a power, a version or a pattern, the more random it must look."""
    start, name = found.start(), found[1]
    before = inline.source.text[max(0, start - _CONTEXT) : start]
    if inline.last == "\n" or _AFTER_SENTENCE.search(before):
        is_id = _NO_WORD.search(name)
    elif _AFTER_OPERAND.search(before):
        is_id = _RANDOM.fullmatch(name)
    else:
        is_id = _RANDOM.fullmatch(name) or _HEXADECIMAL.fullmatch(name)
    return (found.end() - 1, "") if is_id else None


RULES: Final[Dialect] = [
    Rule("ic", _PROPERTY, _property, interrupts=UNSURE),
    Span("^", _BLOCK_ID, _block_id),
]
