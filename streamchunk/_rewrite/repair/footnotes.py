"""Moves a footnote that interrupts a sentence at a page's end behind that sentence."""

from __future__ import annotations

import re
from typing import Final

from ..._parse.pages import opens_slide
from .lines import Line, LineStage

# With more, the footnotes stay where they are.
_MAX_HELD: Final = 48  # lines: the footnotes, and the rest of the paragraph
_FOOTNOTE: Final = re.compile(
    r"(?:> ?)?(?:<sup>[\w*†‡]{1,3}</sup>|\[\^\w+\]:|[¹²³⁰-⁹†‡]|\$\^|\d{1,3} ?(?=[^\W\d_a-z]|http))"
    r"|> ?\d{1,3} "
)
_NEEDS_NOUN: Final = re.compile(r" (?:the|an?|of|to|by|for|with|and|or|any|each|such|its|that)\Z")
_FINISHED: Final = re.compile(r"(?:[.!?。)>]|://\S+)[\"'”’*_]*\Z")


class Footnotes(LineStage):
    def __init__(self, next_stage: LineStage, own_places: bool) -> None:
        self._next, self._own_places = next_stage, own_places
        self._last = Line(".", 0, 0)  # with text, that was handed on
        self._notes: list[Line] = []
        self._rest: list[Line] = []  # from the page marker on
        self._goes_on = False

    def add(self, line: Line) -> None:
        if self._notes:
            self._hold(line)
        elif not line.bare[:1].isalpha() and _interrupts(line, self._last):
            self._notes.append(line)
        else:
            self._pass(line)

    def finish(self) -> None:
        self._flush()
        self._next.finish()

    def _hold(self, line: Line) -> None:
        if self._goes_on:
            if line.bare and not (line.lead or line.is_marker or line.is_fixed or line.hashes):
                self._go_on(line)
                return
            self._flush()
        elif self._rest and line.bare:
            first = line.bare[0]
            may_be_capital = first >= "\u3040" or _NEEDS_NOUN.search(self._last.bare[-8:])
            if first.islower() or (may_be_capital and first.isalpha()):
                self._go_on(line)
                return
            self._flush()
        turns_page = line.is_marker and not opens_slide(line.bare)
        if self._rest or (self._notes and turns_page and self._are_whole()):
            self._rest.append(line)
        elif self._notes and not (line.is_marker or line.is_fixed or line.hashes):
            self._notes.append(line)
        else:
            self._flush()
            self._pass(line)
        if len(self._notes) + len(self._rest) > _MAX_HELD:
            self._flush()

    def _are_whole(self) -> bool:
        """Or it is the footnote, or a numbered section, that goes on."""
        return _FINISHED.search([line.bare for line in self._notes if line.bare][-1]) is not None

    def _go_on(self, line: Line) -> None:
        self._goes_on = True
        self._rest.append(line)
        if line.bare.endswith((".", "!", "?", "。", ":")) or len(self._rest) > _MAX_HELD:
            self._flush()

    def _flush(self) -> None:
        lines = self._notes + self._rest
        if self._goes_on:
            first, last = lines[0], lines[-1]
            place = first.start, last.start + len(last.text.rstrip()), first.number, last.number
            apart = [Line("\n", 0, 0) for _ in range(1 if last.text.endswith("\n") else 2)]
            lines = [*self._rest, *apart, *self._notes, Line("\n", 0, 0)]
            first.lead = 0
            if not self._own_places:
                for line in lines:
                    line.place = place
        self._notes, self._rest, self._goes_on = [], [], False
        for line in lines:
            self._pass(line)

    def _pass(self, line: Line) -> None:
        if line.bare:
            self._last = line
        self._next.add(line)


def _interrupts(line: Line, above: Line) -> bool:
    """Whether it is a footnote, below an unfinished sentence."""
    if not (above.bare[-1].isalpha() or above.bare[-1] in ",-，、"):
        return False
    is_prose = not (above.is_fixed or above.is_marker or above.bare[0] in "#|")
    return is_prose and not line.is_fixed and _FOOTNOTE.match(line.bare) is not None
