"""Which lines of a PDF's page are headings.

The parser goes by fonts. It takes labels of figures and bits of sentences for headings, and joins
two headings that follow each other. So the file's own outline decides where it has one, and the
parser's other headings only divide the outline's sections. In any file they must read as titles.
"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ._pdf_words import alphanumerics

_MAX_TITLE_WORDS = 20
_MAX_TITLE_LINES = 4  # blocks over which the parser may have spread one title
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_FENCE = re.compile(r"(`{3,}).*")
_LABEL = r"(?i:chapter|part|appendix|annex|section)\s*"
_NUMBER = re.compile(rf"\A[\s#*_]*(?:{_LABEL})?(?:\d+|[A-Z]|[IVX]+)(?:\\?\.\d+)*\\?[.:)]?[*_]*\s+")
_SLIDE = re.compile(r"\ASlide \d+:? *")  # as PowerPoint starts each bookmark
_SUBHEADING = re.compile(r"(\d+(?:\.\d+)*)\.? \S.*?( )\1\.1\.? ")
_NO_TITLE = re.compile(r"[,;(=\-–]\Z|\.{4}|(?:\. ){3}|\A[-•·]|\A(?:Figure|Table|Fig\.) ?\d")
_SENTENCE = re.compile(r"(?: [a-z]\S*){4}.*\.\Z")
# `10. **Third-Party Platforms. Customer may`, where the parser has taken a whole line for bold.
_CLAUSE = re.compile(r"(\d{1,2})\. \*\*([A-Z][^.*:]{2,60})\.(?:\*\*| )(.*)")


def letters_and_digits(text: str) -> str:
    return alphanumerics(unicodedata.normalize("NFKC", text).casefold())


def _words(title: str) -> str:
    """An outline and its page may number a heading differently."""
    return letters_and_digits(_NUMBER.sub("", title)) or letters_and_digits(title)


class Entry(NamedTuple):
    title: str
    level: int
    page: int
    words: str

    @staticmethod
    def of(title: str, level: int, page: int) -> Entry:
        title = _SLIDE.sub("", " ".join(title.split()))
        return Entry(title, min(level, 6), page, _words(title))


class Line(NamedTuple):
    text: str  # without a heading's hashes
    level: int = 0  # of a heading
    is_listed: bool = False  # in the outline
    is_prose: bool = True  # and not code or a row


class Headings:
    def __init__(self, outline: list[Entry]) -> None:
        self._entries: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in outline:
            self._entries[entry.page].append(entry)
        self._listed_level = 0  # of the last heading from the outline
        self._chapter = 0, 2  # the number and level of the last heading such as "5. Data"

    def of_page(self, number: int, markdown: str) -> str:
        lines = [part for line in _lines(markdown) for part in _parted(line)]
        for entry in self._entries.get(number, ()):
            _mark(lines, entry)
        if self._listed_level or number in self._entries:
            _unmark_edges(lines)
        lines = _with_titles_joined(lines)
        if number == 1:
            _rank_cover(lines)
        return "\n".join(map(self._written, lines))

    def _written(self, line: Line) -> str:
        if line.is_listed:
            self._listed_level = line.level
            return f"\n{'#' * line.level} {line.text}\n"
        if not line.level:
            return self._clause(line.text) if line.is_prose else line.text
        if not _reads_as_title(line.text):
            return f"\\{line.text}" if line.text.startswith("#") else line.text
        level = min(6, max(line.level, self._listed_level + 1))
        if found := re.match(r"(\d{1,2})\.? ", line.text):
            self._chapter = int(found[1]), level
        return f"{'#' * level} {line.text}"

    def _clause(self, text: str) -> str:
        """A contract's clause whose title opens its paragraph, if it is the next in number."""
        found, (last, level) = _CLAUSE.match(text), self._chapter
        if not found or not last < int(found[1]) <= last + 2 or self._listed_level:
            return text
        if any(word.islower() and len(word) > 4 for word in found[2].split()):
            return text
        self._chapter = int(found[1]), level
        rest = found[3].replace("**", "", found[3].count("**") % 2)
        return f"{'#' * level} {found[1]}. {found[2]}\n\n{rest.strip()}"


def _lines(markdown: str) -> Iterator[Line]:
    fence = ""
    for text in markdown.strip("\n").split("\n"):
        found = _FENCE.fullmatch(text)
        if fence or found:
            fence = "" if fence and text.startswith(fence) else fence or (found and found[1]) or ""
            yield Line(text, is_prose=False)
        elif heading := _HEADING.fullmatch(text):
            yield Line(heading[2].strip(), len(heading[1]))
        elif text != "---":  # a drawn line would hide a running header, and part a sentence
            yield Line(text, is_prose=not text.startswith("|"))


def _parted(line: Line) -> list[Line]:
    """`5. Appraisal 5.1 Purpose` is two headings, with the level of the second."""
    if line.level and (found := _SUBHEADING.match(line.text)):
        first = Line(line.text[: found.start(2)], max(1, line.level - 1))
        return [first, Line(""), Line(line.text[found.end(2) :], first.level + 1)]
    return [line]


def _with_titles_joined(lines: list[Line]) -> list[Line]:
    """The parser makes a heading of each line of a wrapped title, and of a title's subtitle."""
    joined: list[Line] = []
    for line in lines:
        above = joined[-2] if len(joined) > 1 and not joined[-1].text else Line("")
        if line.level and line.level == above.level and not line.is_listed:
            if line.text[:1].islower():
                joined[-2:] = [above._replace(text=f"{above.text} {line.text}")]
                continue
            if not (_NUMBER.match(line.text) and _NUMBER.match(above.text)):
                line = line._replace(level=line.level + 1)  # so that both are in the path
        joined.append(line)
    return joined


def _rank_cover(lines: list[Line]) -> None:
    """The first heading is the title, whatever its font, and its subtitles start no chapter."""
    level = 1
    for number, line in enumerate(lines):
        if line.is_listed or (line.level and _NUMBER.match(line.text) and level > 1):
            return
        if line.level and _reads_as_title(line.text):
            lines[number] = line._replace(level=max(line.level, level) if level > 1 else 1)
            level = 3  # one step below it would show that the levels are sound, and end the title


def _reads_as_title(text: str) -> bool:
    text = text.strip("*_ ")
    words = text.split()
    if len(words) > _MAX_TITLE_WORDS or sum(map(str.isalpha, text)) < 2:
        return False
    is_mid_sentence = words[0].isalpha() and words[0].islower() and len(words) > 2
    return not (is_mid_sentence or _NO_TITLE.search(text) or _SENTENCE.search(text))


def _mark(lines: list[Line], entry: Entry) -> None:
    """Make a heading of the lines that say the entry's title, the parser's own headings first."""
    free = [n for n, line in enumerate(lines) if line.text and line.is_prose and not line.is_listed]
    order = sorted(range(len(free)), key=lambda n: not lines[free[n]].level)
    for start in order:
        title = ""
        for end in free[start : start + _MAX_TITLE_LINES]:
            title = f"{title} {lines[end].text}".strip()
            between = lines[free[start] : end]
            if entry.words in (_words(title), letters_and_digits(title)) and all(
                line.is_prose and not line.is_listed for line in between
            ):
                lines[free[start] : end + 1] = [Line(title.replace("**", ""), entry.level, True)]
                return
    for number in (free[n] for n in order):
        if parts := _cut_behind(lines[number].text, entry.words, bool(lines[number].level)):
            heading = Line(parts[0].replace("**", ""), entry.level, True)
            lines[number : number + 1] = [heading, lines[number]._replace(text=parts[1])]
            return
    # The parser took the title for code or a row, so the heading goes above that block.
    for number, line in enumerate(lines):
        if not line.is_prose and _words(line.text.replace("|", " ")).startswith(entry.words):
            while number and not lines[number - 1].is_prose:
                number -= 1
            lines.insert(number, Line(entry.title, entry.level, True))
            return


def _unmark_edges(lines: list[Line]) -> None:
    """What only looks like a heading at a page's edge is a running line, or a chapter's number."""
    filled = [number for number, line in enumerate(lines) if line.text]
    top = list(takewhile(lambda n: lines[n].level and not lines[n].is_listed, filled))
    opens_chapter = len(top) < len(filled) and lines[filled[len(top)]].is_listed
    for number in (top if opens_chapter else top[:1]) + filled[-1:]:
        if not lines[number].is_listed:
            lines[number] = lines[number]._replace(level=0)


def _cut_behind(text: str, words: str, is_heading: bool) -> tuple[str, str] | None:
    """Of a line that the title only opens: the title, and the rest."""
    if not _words(text[: 4 * len(words) + 40]).startswith(words):
        return None
    for blank in re.finditer(r"\s+", text):
        title, rest = text[: blank.start()], text[blank.end() :]
        if _words(title) == words:
            if rest[0].islower() and not (is_heading or title.endswith("**")):
                return None  # a sentence that starts with the same words
            return title, rest.replace("**", "", title.count("**") % 2)
    return None
