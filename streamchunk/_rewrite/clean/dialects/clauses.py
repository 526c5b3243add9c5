"""For `infer_headings`: parts of contracts, laws and filings that converters leave as text."""

import re
from typing import Final

from ..numbering import DIVISIONS
from ..rules import NEVER, Dialect, Found, Rule
from ..state import LINE, Container, State
from .headings import UNDERLINE, write_heading

_KINDS: Final = [form for kind in DIVISIONS for form in (kind.capitalize(), kind.upper())]
_NUMBER: Final = r"(?:\d{1,3}[A-Za-z]?(?:\.\d{1,3}){0,3}|[IVXL]{1,7}|[A-Z])(?![\w-]|\.\d)"
_DIVISION: Final = rf"(?:\*\*|__)?(?:{'|'.join(_KINDS)})[ \xa0]*(?<![^\W\d]){_NUMBER}"
_MAX_NAME: Final = 120  # characters
_MAX_WORDS_WITH_STOP: Final = 8

# What follows the number: nothing, or a name that starts with a capital.
_NAME: Final = re.compile(r"[.:]?(?:\s+[-–—:])?(?:[\s–—]+([^\W\d_].*))?")
_IS_NO_NAME: Final = re.compile(r"[,;:!…]\Z|\.\.|\. \S|[\s.]\d{1,3}\Z|\||\]\(")
_SMALL_WORDS: Final = frozenset("a an and as at by for from in of on or the to upon with".split())


def _division(state: State, found: Found) -> bool:
    """A line such as `Article 2` or `ITEM 8. FINANCIAL STATEMENTS`, and no cross-reference."""
    if not state.is_top_level:
        return False
    rest = _NAME.fullmatch(_without_bold(found[2]))
    if not rest or (rest[1] and not _is_name(rest[1])):
        return False
    source = state.source
    below = source.text[found.end() : source.line_end(found.end())].strip()
    is_wrapped_prose = below and not (found[1].isupper() or "**" in found[0] or not rest[0])
    if is_wrapped_prose or below[:1].islower() or source.match(UNDERLINE, found.end()):
        return False
    title = _without_bold(found[1] + found[2]).removesuffix(".")
    hashes = state.levels.hashes_for_division(title)
    write_heading(state, hashes, title, (found.start(), found.end() - 1))
    return state.go(found.end(), LINE)


def _without_bold(text: str) -> str:
    return text.replace("**", "").replace("__", "").rstrip()


def _is_name(name: str) -> bool:
    """As opposed to a sentence, or an entry of the contents with its page."""
    if name[0].islower() or _IS_NO_NAME.search(name):
        return False
    if not name.endswith(".") or name.isupper():
        return True
    words = [word for word in name.split() if word not in _SMALL_WORDS]
    return len(words) <= _MAX_WORDS_WITH_STOP and not any(word[0].islower() for word in words)


def _numbered_heading(state: State, found: Found) -> bool:
    """Google Docs writes a heading with a number as the first line of a list's item."""
    if not state.is_top_level:
        return False
    column = state.column + len(found[1])
    write_heading(state, len(found[2]), f"{found[1].strip()} {found[3]}", found.span())
    text_below = Container("")  # is indented, and is no code
    text_below.column = text_below.content = column
    state.open(text_below)
    return state.go(found.end(), LINE)


RULES: Final[Dialect] = [
    Rule(
        "".join({kind[0]: "" for kind in _KINDS}) + "*_",
        rf"({_DIVISION})([^\n]{{0,{_MAX_NAME}}}+)\n",
        _division,
        interrupts=NEVER,
    ),
    Rule(
        "0123456789",
        r"(\d{1,3}[.)] {1,4})(#{1,6}) +(\S[^\n]*)\n",
        _numbered_heading,
        interrupts=NEVER,
    ),
]
