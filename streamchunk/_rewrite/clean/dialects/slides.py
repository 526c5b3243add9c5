"""A slide is a section, with a title or without."""

from typing import Final

from ...._parse.pages import SLIDE_MARKER
from ...._text.breaks import Gap, Heading
from ..rules import Dialect, Found, Rule
from ..state import LINE, State


def begin_slide(state: State) -> None:
    """End all that is open but the deck's title, as a heading with no words would."""
    state.matched = 0
    state.start_block(apart=True)
    if state.is_line_end_owed:
        state.is_line_end_owed = False
        state.writer.add("\n")
    state.is_after_page = False
    if state.writer.length:  # only the first slide can name the deck
        state.levels.awaits_title = False
    # A title from the file's name or front matter lasts until a top heading, so this is none.
    level, hashes = state.levels.add(1 if state.levels.has_top_section else 2, "", False)
    position = state.writer.length
    state.marks.append(Heading(position, position, state.levels.level_of_break(level, hashes), ""))
    state.marks.append(Gap(position, position))  # or `min_size` would merge small slides


def _marker(state: State, found: Found) -> bool:
    if not state.is_top_level:
        return False
    begin_slide(state)
    return state.go(found.end(), LINE)


RULES: Final[Dialect] = [Rule("<", rf"{SLIDE_MARKER}[ \t]*\n", _marker)]
