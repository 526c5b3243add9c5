"""The ids and the state that Obsidian and Logseq keep in a note. Other properties are text."""

import re
from typing import Final

from ..inline import Inline
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..state import LINE, State

_UUID: Final = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PROPERTY: Final = rf"(?:id:: {_UUID}|collapsed:: (?:true|false))[ \t]*\n"

_BLOCK_ID: Final = r"\^(?<!\S\^)([A-Za-z0-9][A-Za-z0-9-]{5,63})[ \t]*\n"
_HEXADECIMAL = r"(?=.*\d)(?=.*[a-f])[0-9a-f]{6}"
_RANDOM = r"(?=.*[A-Za-z]\d+[A-Za-z]|\d+[A-Za-z]+\d)[A-Za-z0-9]{6,8}"
_GENERATED: Final = re.compile(f"{_HEXADECIMAL}|{_RANDOM}")
_NO_WORD: Final = re.compile(r"[\d-]")
_AFTER_SENTENCE: Final = re.compile(r"(?:[.!?。！？][\"”’)*_]{0,3}|\]\]) \Z")
_SENTENCE_END: Final = 6  # characters that the pattern above can take


def _property(state: State, found: Found) -> bool:
    """The block that it belongs to goes on below it."""
    return state.go(found.end(), LINE)


def _block_id(inline: Inline, found: Found) -> Reading | None:
    """Within a sentence, it may be a power, a version or a pattern, unless it looks random."""
    start = found.start()
    before = inline.source.text[max(0, start - _SENTENCE_END) : start]
    is_apart = inline.last == "\n" or _AFTER_SENTENCE.search(before)
    is_id = _GENERATED.fullmatch(found[1]) or (is_apart and _NO_WORD.search(found[1]))
    return (found.end() - 1, "") if is_id else None


RULES: Final[Dialect] = [
    Rule("ic", _PROPERTY, _property, interrupts=UNSURE),
    Span("^", _BLOCK_ID, _block_id),
]
