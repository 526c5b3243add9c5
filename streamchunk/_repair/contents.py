"""Tables of contents and indexes: entries that end in page numbers, under such a title.

Furniture is dropped here too, since a list's title may be all that its running header says.
"""

from __future__ import annotations

import re
from typing import Final

from .lines import CONTENTS, FURNITURE, Drop, Line, Stage

_MAX_WAITING: Final = 24  # lines with text that wait for an entry to follow them
_MAX_HELD: Final = 64  # the same, with blank ones and page markers
_MAX_TITLE: Final = 48  # characters
_MAX_ENTRY: Final = 160  # characters, without leaders
_MAX_STEP: Final = 1000  # pages from one entry to the next

_LISTS: Final = (
    "(?:(?:brief|detailed|short) )?(?:table of )?contents?|toc"
    "|(?:list|table|index) of \\w+(?: and \\w+)?"
    "|figures|tables|illustrations|inhalt|(?:inhalts|abbildungs|tabellen)verzeichnis|inhaltsübersicht"
    "|table des \\w+|liste des \\w+|sommaire|[ií]ndice(?: de \\w+| general)?|contenidos?|sum[aá]rio"
    "|tabla de contenidos?|lista de \\w+|conteúdo|sommario|elenco delle \\w+|inhoud(?:sopgave)?"
    "|innehåll\\w*|indhold\\w*|innhold\\w*|sisällys\\w*|spis \\w+|obsah|cuprins"
    "|tartalom\\w*|içindekiler"
    "|содержание|оглавление|список (?:рисунков|таблиц|иллюстраций)|зміст"
    "|περιεχόμενα|daftar (?:isi|gambar|tabel)"
    "|mục lục|สารบัญ|विषय.?सूची|(?:جدول |فهرس )?المحتويات|תוכן(?: ה?עניינים)?"
    "|(?:图|表|插图|表格|圖)? ?目 ?[录錄次]|목 ?차|차 ?례"
)
_INDEXES: Final = (
    "(?:[\\w,-]+ ){0,4}index(?:es)?|index \\w+|(?:stichwort|sach)(?:verzeichnis|register)|register"
    "|[ií]ndice (?:alfab[eé]tico|anal[ií]tico|remissivo)|(?:\\w+ )?указатель|skorowidz|rejstřík"
    "|dizin|الفهرس|索 ?引|찾아보기|색 ?인"
)
_TITLE: Final = re.compile(
    rf"(?:[\dA-Z][\d.]* )?(?:{_LISTS}|({_INDEXES})):?(?: \(?(?:continued|cont\.?)\)?)?", re.I
)
_ASCII_STEMS: Final = re.compile(  # one is in each title, and they are far quicker to rule out
    "con|toc|ind|list|tab|fig|illu|inh|verz|som|sum|elen|inn|sis|spis|obs|cup|tart|daf|reg|skor|diz"
)
_LEADER: Final = re.compile(r"(?:[.·․] ?){4}|…{2}|… …")
_PAGE: Final = r"(?:[A-Z]-)?(\d{1,4})(?:[-–]\d{1,4}|f{1,2}\.?)?|[ivxl]{1,7}|[IVXL]{2,6}"
_ENDING: Final = re.compile(rf"(?:\A|[ ,…]|\.\.|[^\x00-\u2e7f])(?:{_PAGE})\Z")
_NO_ENTRY: Final = re.compile(r"(?i)(?:chapter|part|section|article|appendix|figure|table) \w+")
_DELIMITER: Final = re.compile(r"[|: -]*-[|: -]*|</?t[a-z]+>|\|[| ]*")
_NUMBERED: Final = re.compile(
    r"(?i)\d|[A-Z]\.?\d* |(?:part|chapter|appendix)\b|\w{1,2}\Z|symbols\Z"
)
_AMOUNTS: Final = re.compile(  # the header of a last column that holds no pages
    r"(?i) (?:qty|quantity|count|pcs|pieces|amount|price|menge|anzahl|stück|preis|qté|quantité|prix"
    r"|cantidad|precio|quantità|quantidade|aantal|количество|数量)\.?\Z"
)
_HTML_ENTRY: Final = re.compile(r"\d\s*</td>\s*</tr>")


class Contents(Stage):
    def __init__(self, next_stage: Stage, drop: Drop) -> None:
        self._next, self._drop = next_stage, drop
        self._held: list[Line] = []
        self._is_open = self._is_index = self._is_sure = self._has_leaders = False
        self._entries: list[tuple[str, int]] = []  # without leaders, in a row: words and page
        self._waiting = self._long = 0  # of the held lines: those with text, and the long ones
        self._has_heading = False
        self._page = 0  # of the last entry

    def add(self, line: Line) -> None:
        bare, title = line.bare, None
        if 1 < len(bare) <= _MAX_TITLE and not line.is_fixed and bare[0] != "|":
            if not bare.isascii() or _ASCII_STEMS.search(bare.lower()):
                title = _TITLE.fullmatch(line.words)
        if title and not (line.is_furniture and self._is_open):
            self._close()
            self._is_open, self._is_index, self._page = True, title[1] is not None, 0
        if line.is_furniture:
            self._drop(line, FURNITURE)
        elif title:
            self._held.append(line)
        elif self._is_open:
            self._hold(line)
        else:
            self._next.add(line)

    def finish(self) -> None:
        self._close()
        self._next.finish()

    def _hold(self, line: Line) -> None:
        self._held.append(line)
        if line.is_marker:
            self._entries.clear()
        elif line.is_fixed:
            self._close()
        elif line.bare and not _DELIMITER.fullmatch(line.bare):
            self._read(line)
        elif line.bare and self._is_sure and not self._waiting:
            self._drop_held()
        if len(self._held) > _MAX_HELD:
            self._close()

    def _read(self, line: Line) -> None:
        words = line.words
        if not self._is_sure and _AMOUNTS.search(words):
            self._close()  # the contents of a box
            return
        ending = _ENDING.search(words, max(0, len(words) - 24))
        page = int(ending[1]) if ending and ending[1] else self._page
        has_leader = _LEADER.search(words) is not None and (bool(ending) or words[-1] in ".·…")
        if has_leader or len(_HTML_ENTRY.findall(line.bare)) > 2:
            if self._has_heading and page < self._page and not self._is_index:
                self._close()  # another list, such as one of prices, in the first chapter
            elif self._is_sure or self._waiting or _is_several(line):
                self._page, self._has_leaders = page, True
                self._drop_held()
            else:
                self._waiting = 1
            return
        gap = self._waiting - len(self._entries)
        if ending and self._may_be_entry(line, words, page):
            self._entries.append((words, page))
            is_next = self._is_sure and not self._waiting and len(self._entries) > 1
            is_row = self._is_sure and not self._waiting and line.bare[0] == "|"
            if is_next or is_row or self._is_list(self._entries[-3:]):
                self._page, self._entries = page, self._entries[-1:]
                self._drop_held()
                return
        elif self._is_sure and line.bare[0] == "|" and not self._waiting and self._entries:
            self._drop_held()  # a row of the same table
            return
        elif not (self._is_index and gap < 3 and len(words) < (3 if line.hashes else 40)):
            self._entries.clear()  # but for an index's letter, or a term above others
        self._waiting += 1
        self._long += len(words) > 60
        self._has_heading = self._has_heading or bool(line.hashes)
        is_sentence = words.endswith((".", "。")) and len(words) > 30 and not words.endswith(" .")
        is_section = line.hashes and not ending and not _NUMBERED.match(words)
        if is_sentence or is_section or self._long > 4 or self._waiting > _MAX_WAITING:
            self._close()

    def _may_be_entry(self, line: Line, words: str, page: int) -> bool:
        """A line with no leader. Below the list, the body may start with a date or an amount."""
        if len(words) > _MAX_ENTRY or _NO_ENTRY.fullmatch(words):
            return False
        if line.bare[0] == "|":  # an index has no column of figures
            return self._is_sure or not self._is_index or ", " in words
        if not self._is_sure or self._is_index:
            return True
        is_prose = self._has_leaders and words.count(" ") > 4 and not _NUMBERED.match(words)
        return not is_prose and page < self._page + _MAX_STEP

    def _is_list(self, entries: list[tuple[str, int]]) -> bool:
        """Without leaders, contents show by their rising pages, and an index by its order."""
        if len(entries) < 3 - self._is_sure or self._long > 2 * self._is_sure + 1:
            return False
        pages = [self._page * self._is_sure, *[page for _, page in entries]]
        if not self._is_index:
            return pages == sorted(pages)
        terms = [words.casefold() for words, _ in entries]
        has_commas = all(", " in term for term in terms)
        is_ordered = terms == sorted(terms) and len({term.rpartition(" ")[0] for term in terms}) > 2
        return terms[-1][0].isalpha() and (has_commas or is_ordered or self._is_sure)

    def _drop_held(self) -> None:
        for line in self._held:
            if line.bare and not line.is_marker:
                self._drop(line, CONTENTS)
                if line.lead:
                    self._next.add(line.above())
            else:
                self._next.add(line)
        self._entries = self._entries or [("", self._page)]
        self._forget(True)

    def _close(self) -> None:
        for line in self._held:
            self._next.add(line)
        self._is_open, self._has_leaders, self._entries = False, False, []
        self._forget(False)

    def _forget(self, is_sure: bool) -> None:
        self._held, self._is_sure, self._has_heading = [], is_sure, False
        self._waiting = self._long = 0


def _is_several(line: Line) -> bool:
    """A converter may run all the entries into one line."""
    return len(re.findall(r"\.[_* ]*\d+\b(?!\.)", line.bare)) > 2 or "</tr>" in line.bare
