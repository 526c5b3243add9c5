"""Drops tables of contents and indexes: entries that end in page numbers, under such a title.

The stage is in one of three states:

    no list      lines pass, until one is such a title
    doubtful     the title and the lines below it are held, until entries show that it is a list
    sure         what was held has been dropped; other lines are held until an entry follows them

Entries that are links to `#…` need no page numbers, but must follow each other directly.

A line that can only be the body's ends the list, and what is held then passes. Furniture is dropped
here too, since a list's title may be all that its running header says.
"""

from __future__ import annotations

import re
from typing import Final, NamedTuple

from .lines import CONTENTS, FURNITURE, Drop, Line, LineStage, Role
from .linked import is_linked_entry, may_be_wrapped_entry, needs_no_title
from .titles import Listing, listing_titled

# Beyond either of these two, the list has ended.
_MAX_WAITING: Final = 24  # lines with text that wait for an entry to follow them
_MAX_HELD: Final = 64  # the same, with blank ones and page markers
_MAX_ENTRY: Final = 160  # characters, without leaders
_MAX_STEP: Final = 1000  # pages from one entry to the next
_LONGEST_ENDING: Final = 24  # characters of a page number
_RUN: Final = 3  # entries in a row, which show a list that has no leaders
_LONG_LINE: Final = 60  # characters; several such lines are prose
_MAX_LONG_LINES: Final = 4
_SENTENCE: Final = 30  # characters, from which a line with a full stop is one
_MAX_TERM: Final = 40  # characters in an index's term that has only other terms below it
_MAX_TITLE_WORDS: Final = 5  # in an unnumbered entry that lacks the leaders of the others

_LEADER: Final = re.compile(r"(?:[.·․] ?){4}|…{2}|… …")
_PAGE: Final = r"(?:[A-Z]-)?(\d{1,4})(?:[-–]\d{1,4}|f{1,2}\.?)?|[ivxl]{1,7}|[IVXL]{2,6}"
_ENDING: Final = re.compile(rf"(?:\A|[ ,…]|\.\.|[^\x00-\u2e7f])(?:{_PAGE})\Z")
_NO_ENTRY: Final = re.compile(r"(?i)(?:chapter|part|section|article|appendix|figure|table) \w+")
_DELIMITER: Final = re.compile(r"[|: -]*-[|: -]*|</?t[a-z]+>|\|[| ]*")
_NUMBERED: Final = re.compile(
    r"(?i)\d|[A-Z]\.?\d* |(?:part|chapter|appendix)\b|\w{1,2}\Z|symbols\Z"
)
# What the contents of a book have, and those of a box have not.
_OF_A_BOOK: Final = re.compile(
    r"""(?ix) \A \d+\.\d+\.?\ \w | 第.{1,4}[章节]
    | \b (?: pages? | seite | chapter | appendix | section | article | figure | preface | foreword
           | introduc\w+ | overview | abstract | summary | conclusions? | references | kapitel
           | einleitung | vorwort | chapitre | cap[ií]tulo | введение | глава ) \b
    """
)
_AMOUNTS: Final = re.compile(  # the header of a last column that holds no pages
    r"(?i) (?:qty|quantity|count|pcs|pieces|amount|price|menge|anzahl|stück|preis|qté|quantité|prix"
    r"|cantidad|precio|quantità|quantidade|aantal|количество|数量)\.?\Z"
)
_HTML_ENTRY: Final = re.compile(r"\d\s*</td>\s*</tr>")
_PAGE_AFTER_LEADER: Final = re.compile(r"\.[_* ]*\d+\b(?!\.)")


class _Entry(NamedTuple):
    words: str
    page: int


class _Held:
    """The lines since the title, or since the last that was dropped."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.texts = 0  # how many of them have text
        self.long_ones = 0
        self.has_heading = False
        self.has_link = False  # an entry that is one
        self.wrapped = ""  # the start of what may be another


class Contents(LineStage):
    def __init__(self, next_stage: LineStage, drop: Drop) -> None:
        self._next, self._drop = next_stage, drop
        self._listing: Listing | None = None
        self._is_sure = False
        self._has_leaders = False
        self._has_links = False
        self._held = _Held()
        self._entries: list[_Entry] = []  # without leaders, in a row
        self._page = 0  # of the last entry that was dropped

    def add(self, line: Line) -> None:
        title = listing_titled(line)
        if title and (line.role is Role.BODY or not self._listing):
            self._end_list()
            self._listing, self._page = title, 0
        elif not self._listing and "](#" in line.bare and needs_no_title(line.bare):
            self._listing, self._page = Listing.CONTENTS, 0
        if line.role is Role.PAGE_NUMBER or line.role is Role.REPEATED:
            self._drop(line, FURNITURE)
        elif title or (self._listing and line.role is Role.FIRST_COPY):
            self._held.lines.append(line)
        elif self._listing:
            self._hold(line)
        else:
            self._next.add(line)
        if len(self._held.lines) > _MAX_HELD:
            self._end_list()

    def finish(self) -> None:
        self._end_list()
        self._next.finish()

    @property
    def _is_index(self) -> bool:
        return self._listing is Listing.INDEX

    @property
    def _follows_entry(self) -> bool:
        return self._is_sure and not self._held.texts

    def _hold(self, line: Line) -> None:
        self._held.lines.append(line)
        if line.is_marker:
            self._entries.clear()
        elif line.is_fixed:
            self._end_list()
        elif line.bare and self._read_link(line):
            return
        elif line.bare and not _DELIMITER.fullmatch(line.bare):
            self._read(line, line.words)
        elif line.bare and self._follows_entry:
            self._drop_held()

    def _read_link(self, line: Line) -> bool:
        """False if the line is to be read as any other."""
        held = self._held
        if held.texts or self._is_index or (self._is_sure and not self._has_links):
            return False  # a link further down may be the body's way back to the top
        is_parted = bool(held.wrapped) and (line.lead > 0 or line.hashes > 0)
        text = "" if is_parted else f"{held.wrapped} {line.bare}".lstrip()
        if is_linked_entry(text):
            if self._has_links or held.has_link:
                self._has_links = True
                self._drop_held()
            else:
                held.has_link, held.wrapped = True, ""
        elif may_be_wrapped_entry(text):
            held.wrapped = text
        elif self._has_links or held.has_link or held.wrapped:
            self._end_list()
        else:
            return False
        return True

    def _read(self, line: Line, words: str) -> None:
        if not self._is_sure and _AMOUNTS.search(words):
            self._end_list()  # the contents of a box
            return
        if self._listing is Listing.MAYBE_CONTENTS and _OF_A_BOOK.search(words):
            self._listing = Listing.CONTENTS
        ending = _ENDING.search(words, max(0, len(words) - _LONGEST_ENDING))
        page = int(ending[1]) if ending and ending[1] else self._page
        has_leader = _LEADER.search(words) is not None and (bool(ending) or words[-1] in ".·…")
        is_html_list = self._listing is Listing.CONTENTS and _count(_HTML_ENTRY, line) >= _RUN
        if has_leader or is_html_list:
            self._read_sure_entry(line, page)
        elif ending and self._may_be_entry(line, words, page):
            self._read_bare_entry(line, _Entry(words, page))
        elif self._follows_entry and line.bare[0] == "|" and self._entries:
            self._drop_held()  # a row of the same table
        else:
            if not self._may_head_terms(line, words):
                self._entries.clear()
            self._wait(line, words, has_page=ending is not None)

    def _read_sure_entry(self, line: Line, page: int) -> None:
        # A converter may run all the entries into one line.
        is_several = _count(_PAGE_AFTER_LEADER, line) >= _RUN or "</tr>" in line.bare
        if self._held.has_heading and page < self._page and not self._is_index:
            self._end_list()  # another list, such as one of prices, in the first chapter
        elif self._is_sure or self._held.texts or is_several:
            self._page, self._has_leaders = page, True
            self._drop_held()
        else:
            self._held.texts = 1

    def _read_bare_entry(self, line: Line, entry: _Entry) -> None:
        self._entries.append(entry)
        goes_on = self._follows_entry and (len(self._entries) > 1 or line.bare[0] == "|")
        if goes_on or self._shows_list(self._entries[-_RUN:]):
            self._page, self._entries = entry.page, [entry]
            self._drop_held()
        else:
            self._wait(line, entry.words, has_page=True)

    def _wait(self, line: Line, words: str, has_page: bool) -> None:
        """For a later entry, unless the line shows that the body has begun."""
        held = self._held
        held.texts += 1
        if len(words) > _LONG_LINE:
            held.long_ones += 1
        held.has_heading = held.has_heading or line.hashes > 0
        has_stop = words.endswith((".", "。")) and not words.endswith(" .")
        is_sentence = has_stop and len(words) > _SENTENCE
        is_section = line.hashes > 0 and not has_page and not _NUMBERED.match(words)
        is_too_much = held.long_ones > _MAX_LONG_LINES or held.texts > _MAX_WAITING
        if is_sentence or is_section or is_too_much:
            self._end_list()

    def _may_head_terms(self, line: Line, words: str) -> bool:
        """An index's letter, or a term above others, does not break a run of entries."""
        if not self._is_index or self._held.texts - len(self._entries) >= _RUN:
            return False
        return len(words) <= 2 if line.hashes else len(words) < _MAX_TERM

    def _may_be_entry(self, line: Line, words: str, page: int) -> bool:
        """A line with no leader. Below the list, the body may start with a date or an amount."""
        if len(words) > _MAX_ENTRY or _NO_ENTRY.fullmatch(words):
            return False
        if line.bare[0] == "|":  # an index has no column of figures
            return self._is_sure or not self._is_index or ", " in words
        if not self._is_sure or self._is_index:
            return True
        is_wordy = len(words.split()) > _MAX_TITLE_WORDS and not _NUMBERED.match(words)
        return not (self._has_leaders and is_wordy) and page < self._page + _MAX_STEP

    def _shows_list(self, entries: list[_Entry]) -> bool:
        """Without leaders, contents show by their rising pages, and an index by its commas."""
        needed, most_long_ones = (_RUN - 1, 3) if self._is_sure else (_RUN, 1)
        if len(entries) < needed or self._held.long_ones > most_long_ones:
            return False
        if self._is_index:
            has_commas = all(", " in entry.words for entry in entries)
            return entries[-1].words[0].isalpha() and (has_commas or self._is_sure)
        pages = [self._page, *[entry.page for entry in entries]]
        return pages == sorted(pages) and (self._is_sure or self._listing is Listing.CONTENTS)

    def _drop_held(self) -> None:
        for line in self._held.lines:
            is_kept = line.role is Role.FIRST_COPY and not listing_titled(line)
            if is_kept or line.is_marker or not line.bare:
                self._next.add(line)
                continue
            self._drop(line, CONTENTS)
            if line.lead:
                self._next.add(line.above())
        self._entries = self._entries or [_Entry("", self._page)]
        self._held, self._is_sure = _Held(), True

    def _end_list(self) -> None:
        for line in self._held.lines:
            self._next.add(line)
        self._listing, self._is_sure, self._has_leaders = None, False, False
        self._held, self._entries, self._has_links = _Held(), [], False


def _count(pattern: re.Pattern[str], line: Line) -> int:
    return len(pattern.findall(line.bare))
