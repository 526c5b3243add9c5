"""Whether a document has pages, which decides what `repair=True` alone turns on."""

from __future__ import annotations

import re
from typing import Final

from ..._parse.fences import FenceTracker
from ..._parse.pages import read_page_marker

LOOKAHEAD: Final = 65536  # characters, within which a marker must end


class PageFinder:
    """Holds a document's start until that is known. A marker in code does not count."""

    def __init__(self, marker: re.Pattern[str]) -> None:
        self.held = ""
        self._marker = marker
        self._takes_form_feeds = marker.fullmatch("\f") is not None
        self._fences = FenceTracker()
        self._index = 0  # of the first line that is not read yet

    def is_paged(self, text: str, final: bool) -> bool | None:
        """None while undecided."""
        held = self.held = self.held + text
        is_all = final and len(held) <= LOOKAHEAD
        while (end := held.find("\n", self._index, LOOKAHEAD)) >= 0:
            line, self._index = held[self._index : end], end + 1
            if self._has_marker(line):
                return True
        if is_all or len(held) > LOOKAHEAD:
            return self._has_marker(held[self._index : LOOKAHEAD])
        return None

    def _has_marker(self, line: str) -> bool:
        if self._fences.is_code(line):
            return False
        if self._takes_form_feeds and "\f" in line:
            return True
        return read_page_marker(self._marker, line, 0) is not None
