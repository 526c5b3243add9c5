"""Page markers, which end no chunk: a sentence goes on over them."""

import re
from typing import Final

from ..._parse.pages import opens_slide, read_page_marker
from ..._text.breaks import PageBreak
from .dialects.slides import begin_slide
from .state import LINE, State, Watcher

_UNFINISHED: Final = re.compile(r"(?:[^\W_]|[-,，、])[*_`)]{0,3}[ \t]{0,8}\Z")


class PageWatcher(Watcher):
    def __init__(self, marker: re.Pattern[str]) -> None:
        self._marker, self.page = marker, 1
        self._is_parted = False  # the last line ended in a soft hyphen

    def take_line(self, state: State) -> bool:
        text, end = state.source.text, state.source.line_end(state.index)
        line, in_code = text[state.index : end], state.leaf is not None and state.leaf.is_verbatim
        found = text[end] == "\n" and read_page_marker(self._marker, line, 0, in_code)
        if not found:
            return False
        if state.leaf:
            state.leaf.end_page(state)
        is_slide = opens_slide(line)
        if is_slide and not in_code:
            begin_slide(state)
        self.page = self.page + 1 if found.page is None else found.page
        state.marks.append(PageBreak(state.writer.length, state.writer.length, self.page))
        if state.in_paragraph:
            state.in_paragraph, state.blanks = False, 1
        # Nothing goes on from one slide to the next.
        state.is_after_page = not is_slide
        return state.go(end + 1, LINE)

    def would_take(self, line: str) -> bool:
        return read_page_marker(self._marker, line, 0) is not None

    def begin_text(self, state: State, index: int) -> None:
        if state.is_line_end_owed and state.is_after_page and not state.containers:
            state.blanks = 0  # the sentence goes on
            if not state.source.text[index].isupper():
                state.is_line_end_owed = False
                last, before = state.writer.last, state.writer.tail[-2:-1]
                is_joined = (
                    self._is_parted
                    or last >= "\u2e80"
                    or last == " "
                    or (last == "-" and before.isalpha())
                )
                state.writer.add("" if is_joined else " ")
                state.writer.is_joined = is_joined and last != " "

    def end_text(self, state: State) -> None:
        self._is_parted = state.source.before(state.index) == "\xad"
        if state.is_line_begun and _UNFINISHED.search(state.writer.tail):
            state.is_line_begun, state.is_line_end_owed = False, True
