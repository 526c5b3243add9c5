"""A slide is a section, with a title or without."""

from typing import Final

from ...._parse.pages import SLIDE_MARKER
from ...._text.breaks import Heading
from ..rules import Dialect, Found, Rule
from ..state import LINE, State


def begin_slide(state: State) -> None:
    """End all that is open but the deck's title, as a top heading with no words would."""
    state.matched = 0
    state.start_block(apart=True)
    if state.is_line_end_owed:
        state.is_line_end_owed = False
        state.writer.add("\n")
    state.is_after_page = False
    level, hashes = state.levels.add(1, "", False)
    position = state.writer.length
    state.marks.append(Heading(position, position, state.levels.level_of_break(level, hashes), ""))


def _marker(state: State, found: Found) -> bool:
    if not state.is_top_level:
        return False
    begin_slide(state)
    return state.go(found.end(), LINE)


RULES: Final[Dialect] = [Rule("<", rf"{SLIDE_MARKER}[ \t]*\n", _marker)]
