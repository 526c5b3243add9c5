"""The text that is being cleaned, and the only ways to look ahead in it.

Each either answers as it would for the whole document, or raises `NeedMoreText`. A rule looks
first and acts afterwards, so that it can be tried again.
"""

import re
from typing import Final

from ..._chunk import Link
from ..._parse.scanner import LINE_HEAD
from ..._text.buffer import NeedMoreText
from ..._text.source_map import Place

MAX_DROPPED: Final = 262_144  # characters; a construct that has not closed by then is text
MAX_INLINE: Final = 4096  # characters in a link's text, a code span or a pair of doubtful tags
# `links` leaves out what exceeds these two, which bound its memory.
_MAX_TARGET: Final = 2048  # characters in a link's
_MAX_UNWRITTEN: Final = 1024  # links, such as images in a row that have no text
_MAX_STRUCK: Final = 256  # of the last kept spans, among which a struck word is looked for
LOOKBEHIND: Final = 64  # characters that stay readable before the position
_LONGEST_MATCH: Final = 64
_NEAR: Final = 16
_RETRY_SHARE: Final = 16  # of what a long construct holds, that must be new for another try
_INDENT: Final = re.compile(r"[ \t]{0,1000}")
_ANY_LINE: Final = re.compile("\n")


class Notes:
    """What the cleaner tells of the source, if it is asked to."""

    def __init__(self) -> None:
        self.kept: list[tuple[int, int]] | None = None  # the spans of which something is written
        self.links: dict[int, Link] | None = None  # not written yet, by their text's position


class Source:
    def __init__(
        self, text: str = "", final: bool = False, block_start: re.Pattern[str] = _ANY_LINE
    ) -> None:
        self.block_start = block_start  # from the line end before it
        self.notes: Notes | None = None
        self.text = text  # ends with a line end once it is final
        self.padding = 0  # 1 if that line end is not the document's
        self.base = 0  # the position of `text[0]`
        self.final = final
        self.unbalanced_until = 0
        self.stray: dict[str, tuple[int, int]] = {}  # for a pair: where its openers close nothing
        self.used_until = 0  # the end of what any output or place stands for
        self._absent: dict[str, tuple[int, int]] = {}  # so that no search is repeated
        self._line_index, self._line = 0, 1
        self._fresh: list[str] = []  # not yet in `text`
        self._fresh_length = 0

    def extend(self, text: str, final: bool) -> bool:
        """False if too little is new to try a long, undecided construct again."""
        self._fresh.append(text)
        self._fresh_length += len(text)
        held = len(self.text) - LOOKBEHIND
        if held > MAX_INLINE and self._fresh_length * _RETRY_SHARE < held and not final:
            return False
        self.text, self.final = self.text + "".join(self._fresh), final
        self._fresh, self._fresh_length = [], 0
        return True

    def release(self, index: int) -> int:
        """Let go of the text before an index, and return what that index now is."""
        stale = max(0, index - LOOKBEHIND)
        self.line_at(stale)
        self.text, self.base, self._line_index = self.text[stale:], self.base + stale, 0
        return index - stale

    def line_at(self, index: int) -> int:
        if index >= self._line_index:
            self._line += self.text.count("\n", self._line_index, index)
        else:
            self._line -= self.text.count("\n", index, self._line_index)
        self._line_index = index
        return self._line

    def place(self, start: int, end: int) -> Place:
        if self.base + end > self.used_until:
            self.used_until = self.base + end
        first = self.line_at(start)
        last = first + self.text.count("\n", start, end - 1) if end > start else first
        return self.base + start, self.base + end, first, last

    def keep(self, start: int, end: int) -> None:
        if self.notes is not None and self.notes.kept is not None and 0 <= start < end:
            self.notes.kept.append((self.base + start, self.base + end))

    def strike(self, word: str, place: Place) -> None:
        """Within a place that was just kept, this word is not written after all."""
        if self.notes is None or (kept := self.notes.kept) is None:
            return
        text, base = self.text, self.base
        for found in re.compile(rf"\b{re.escape(word)}\b").finditer(
            text, place[0] - base, place[1] - base
        ):
            start, end = base + found.start(), base + found.end()
            for number in reversed(range(max(0, len(kept) - _MAX_STRUCK), len(kept))):
                low, high = kept[number]
                if low <= start and end <= high:
                    kept[number : number + 1] = [
                        (a, b) for a, b in ((low, start), (end, high)) if a < b
                    ]

    @property
    def wants_links(self) -> bool:
        return self.notes is not None and self.notes.links is not None

    def note_link(self, index: int, text: str, url: str, is_image: bool) -> None:
        """Its text is written for the source from the index."""
        links = self.notes.links if self.notes else None
        if links is not None and len(links) < _MAX_UNWRITTEN and 0 < len(url) <= _MAX_TARGET:
            if url[:5].lower() != "data:":
                links[self.base + index] = Link(text, url, is_image)

    def before(self, index: int) -> str:
        return self.text[index - 1] if index else "\n"

    def starts_line(self, index: int) -> bool:
        """Only blanks or a tag are before it."""
        return self.text[max(0, index - _NEAR) : index].rstrip(" \t")[-1:] in "\n\f>"

    def line_end(self, index: int, limit: int = LINE_HEAD) -> int:
        """Where the line ends, or `index + limit` if it is longer."""
        end = self.text.find("\n", index, index + limit + 1)
        if end >= 0:
            return end
        if len(self.text) > index + limit:
            return index + limit
        if self.final:
            return len(self.text)
        raise NeedMoreText(1)

    def match(self, pattern: re.Pattern[str], index: int) -> re.Match[str] | None:
        """Within the head of the line, and its line end."""
        return pattern.match(self.text, index, self.line_end(index) + 1)

    def find(self, pattern: re.Pattern[str], index: int, limit: int) -> re.Match[str] | None:
        text, base, stop = self.text, self.base, index + limit
        low, high = self._absent.get(pattern.pattern, (0, 0))
        start = high - base if low <= base + index <= high else index
        found = pattern.search(text, start, stop)
        if not self.final and len(text) <= stop:
            if not found:
                raise NeedMoreText(1)
            if found.end() == found.start() or text[found.end() - 1] != "\n":
                self.line_end(found.end())  # the rest of its line may give an earlier match
        if found:
            if (absent_until := found.start()) < index + _LONGEST_MATCH:
                return found
        else:
            stop = min(stop, len(text))
            line = text.rfind("\n", max(0, stop - LINE_HEAD), stop)
            absent_until = min(stop - _LONGEST_MATCH, stop if line < 0 else line)
        self._absent[pattern.pattern] = base + index, base + absent_until
        return found

    def has_block_start(self, start: int, end: int) -> bool:
        if self.text.find("\n", start, end) < 0:
            return False
        found = self.block_start.search(self.text, start, self.line_end(end) + 1)
        return found is not None and found.start() < end

    def paragraph_end(self, index: int) -> int:
        """As far as inline markup may reach."""
        found = self.find(self.block_start, index, MAX_INLINE)
        return found.start() if found else min(index + MAX_INLINE, len(self.text))

    def match_paragraph(self, pattern: re.Pattern[str], index: int) -> re.Match[str] | None:
        """Within the line if it can, so as not to wait for the paragraph's end."""
        found = pattern.match(self.text, index, end := self.line_end(index))
        if found and (found.end() < end or self.text.startswith("\n", end)):
            return found
        return pattern.match(self.text, index, self.paragraph_end(index))


def skip_indent(text: str, index: int, column: int) -> tuple[int, int]:
    """The index and column after the blanks at `index`."""
    if text[index] not in " \t":
        return index, column
    blanks = _INDENT.match(text, index)[0]  # type: ignore[index]
    width = len((" " * column + blanks).expandtabs(4)) if "\t" in blanks else column + len(blanks)
    return index + len(blanks), width
