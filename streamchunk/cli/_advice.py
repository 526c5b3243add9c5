"""What is wrong with a run's chunks, and the option that mends it. Mostly, nothing is said."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from enum import Enum
from functools import cache
from typing import NamedTuple

from .. import Chunk, Chunker
from .._markdown.pages import USUAL_MARKERS
from .._parts import parts
from .._size.units import make_measure
from .._text.words import count_words
from ..evaluation._counting import without_markup
from ._terminal import counted

_SLIVER = 8  # words
_MOST_REMEMBERED = 200_000  # texts, among which twins are looked for
# A chunk may be one endless run, so no pattern may try a run again from each of its characters.
_PADDING = re.compile(r"(?<=\| ) +|(?<! ) +(?= \|)|(?<=---)(?<!----)-++(?=[: ]*\|)")
_CODE = re.compile(r"(?ms)^[ >]*(```|~~~).*?(?:^[ >]*\1|\Z)")
_PAGE_MARKER = re.compile(rf"(?m)^\f|\f$|^[ \t]*(?:{USUAL_MARKERS.pattern})[ \t]*$")
_ROWS = re.compile(r"(?:.*\|[ \t]*\n)?[ >]*\|[^|\n]*\|.*\|[ \t]*(?:\n[ >]*\|(?![ :]*-+[ :]*\|)|\Z)")
_DELIMITER_ROW = re.compile(r"\|[ :]*-+[ :]*\||-[ :]*\|[ :]*-")
_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*|[A-Z](?:\.\d{1,3})+)\.? ")


class Fault(Enum):
    """Of what it is a share; the least count and share that are worth a word; and the words."""

    MARKUP = "characters", 200, 0.08, "{share} of the characters are markup"
    NO_WORD = "chunks", 2, 0.02, "{n} of {of} have no visible word"
    FLAT = "outlines", 1, 0.5, "All headings are at one level in {n} of {of} with several headings"
    MISNUMBERED = "numbered", 2, 0.2, "{n} headings are not under the one that their number names"
    PAGE_MARKER = "chunks", 1, 0, "Page markers in the bodies: {n}"
    NO_HEADING = "chunks", 2, 0.2, "{n} of {of} have no heading"
    BARE_ROWS = "chunks", 2, 0.01, "{n} of {of} start with table rows and no header"
    BARE_HTML_ROWS = "chunks", 2, 0.01, "{n} of {of} hold rows of an HTML table without its header"
    SLIVER = "chunks", 5, 0.2, f"{{n}} of {{of}} are slivers of under {_SLIVER} words"
    TWIN = "chunks", 5, 0.15, "{n} of {of} are twins of an earlier one"
    TOO_LONG = "chunks", 1, 0, "{n} of {of} would be cut short at {limit:,} tokens"


class Advice(NamedTuple):
    problem: str
    count: int  # type: ignore[assignment]
    file: str
    line: int
    option: str


class Inspected(NamedTuple):
    """All that advice needs of one chunk. Workers make it."""

    file: str
    line: int
    length: int
    digest: str
    section: tuple[tuple[str, ...], str | None]
    faults: dict[Fault, int]


_measure = cache(make_measure)


def inspect(chunk: Chunk, fits: tuple[str, int] | None) -> Inspected:
    text, body = chunk.text, chunk.body
    # With its repeated fence, so that a part of a code block is still seen as code.
    own = "".join(parts(chunk)[1:])
    shown, prose = without_markup(own), _CODE.sub("", own)
    cell = prose.find("<td")
    faults = {
        Fault.MARKUP: len(own) - len(_PADDING.sub("", shown)),
        Fault.NO_WORD: not any(map(str.isalnum, shown)),
        Fault.PAGE_MARKER: len(_PAGE_MARKER.findall(prose)),
        Fault.NO_HEADING: not chunk.headings,
        Fault.BARE_ROWS: bool(_ROWS.match(prose)) and not _DELIMITER_ROW.search(prose[:4096]),
        Fault.BARE_HTML_ROWS: cell >= 0 and "</t" in prose and "<table" not in prose[:cell],
        Fault.SLIVER: count_words(body[:1000]) < _SLIVER,
        Fault.TOO_LONG: bool(fits and _measure("tokens", fits[0]).count(text) > fits[1]),
    }
    file, section = str(chunk.metadata["source"]), (chunk.headings, chunk.anchor)
    found = {fault: int(count) for fault, count in faults.items() if count}
    return Inspected(file, chunk.start_line, len(own), chunk.content_hash[:16], section, found)


class Tally:
    """A total, the file with the most, and the line of that file's worst."""

    def __init__(self) -> None:
        self.total = 0
        self.worst = self._current = (0, "", 0)  # count, file, line
        self._most = 0

    def add(self, count: int, file: str, line: int) -> None:
        so_far, current, worst_line = self._current
        if file != current:
            so_far = self._most = 0
        self._current = so_far + count, file, line if count > self._most else worst_line
        self._most, self.total = max(self._most, count), self.total + count
        if self._current[0] > self.worst[0]:
            self.worst = self._current


class Advisor:
    def __init__(self, chunker: Chunker, fits: tuple[str, int] | None) -> None:
        self._chunker = chunker
        self._tokenizer, self._limit = fits or ("", 0)
        if fits:
            _measure("tokens", fits[0])  # refuse a wrong one before any file is read
        self._tallies = {fault: Tally() for fault in Fault}
        self._totals: Counter[str] = Counter()
        self._digests: set[str] = set()
        self._start_document()

    def _start_document(self) -> None:
        self._last: Inspected | None = None
        self._flat: Inspected | None = None  # at its second heading, while all are at one level
        self._sections, self._depth = 0, 0
        self._numbers: dict[str, str] = {}  # of the headings that a later number may go under

    def end_document(self) -> None:
        self._totals["outlines"] += self._sections > 1 or self._depth > 1
        if self._flat and self._depth == 1:
            self._tallies[Fault.FLAT].add(1, self._flat.file, self._flat.line)
        self._start_document()

    def add(self, chunk: Inspected) -> None:
        faults = dict(chunk.faults)
        self._totals.update(chunks=1, characters=chunk.length)
        if chunk.digest in self._digests:
            faults[Fault.TWIN] = 1
        elif len(self._digests) < _MOST_REMEMBERED:
            self._digests.add(chunk.digest)
        if (titles := chunk.section[0]) and (not self._last or chunk.section != self._last.section):
            self._sections, self._depth = self._sections + 1, max(self._depth, len(titles))
            self._flat = chunk if self._sections == 2 else self._flat
            if self._is_misnumbered(titles):
                faults[Fault.MISNUMBERED] = 1
        self._last = chunk
        for fault, count in faults.items():
            self._tallies[fault].add(count, chunk.file, chunk.line)

    def _is_misnumbered(self, titles: tuple[str, ...]) -> bool:
        """As when 2.1 is not under the 2 that came before it."""
        if not (found := _NUMBER.match(titles[-1])):
            return False
        self._totals["numbered"] += 1
        number = found[1]
        self._numbers = {n: t for n, t in self._numbers.items() if number.startswith(f"{n}.")}
        is_wrong = any(title not in titles for title in self._numbers.values())
        self._numbers[number] = titles[-1]
        return is_wrong

    def advise(self) -> list[Advice]:
        self.end_document()
        advice = []
        for fault, option in self._cures().items():
            whole, least, share, problem = fault.value
            tally, of = self._tallies[fault], max(1, self._totals[whole])
            if option and tally.total >= max(least, share * of):
                problem = problem.format(
                    n=f"{tally.total:,}",
                    of=counted(of, "document" if whole == "outlines" else "chunk"),
                    share=f"{tally.total / of:.0%}",
                    limit=self._limit,
                )
                advice.append(Advice(problem, tally.total, *tally.worst[1:], option.strip()))
        return advice

    def _cures(self) -> dict[Fault, str]:
        """The option that mends each fault, or nothing if this setting has it already."""
        config = self._chunker.to_config()
        strategy, is_clean = config["strategy"], config.get("markup") == "clean"
        is_markdown = "heading_level" in config
        markdown = "" if is_markdown else "--strategy hybrid "
        hybrid = "--strategy hybrid " * (not is_markdown or strategy in ("window", "sentence"))
        clean = "--markup clean " * (not is_clean)
        drop = (markdown + clean) * (config.get("markup", "keep") == "keep")
        may_infer = config.get("heading_level", 0) > 1 and not config.get("infer_headings")
        infer = f"{clean}--infer-headings" * may_infer
        per_word = {"words": 1, "chars": 6}.get(config["unit"], 1.4)
        least = round(4 * _SLIVER * per_word)
        may_join = strategy in ("hybrid", "window", "sentence") and not config.get("min_size")
        join = f"{hybrid}--min-size {least}" if may_join and config["size"] >= 2 * least else ""
        return {
            Fault.MARKUP: drop,
            Fault.NO_WORD: drop,
            Fault.FLAT: infer,
            Fault.MISNUMBERED: infer,
            Fault.PAGE_MARKER: f"{markdown}--pages" * (not config.get("page_marker")),
            Fault.NO_HEADING: "--title-from name" * is_markdown,
            Fault.BARE_ROWS: hybrid or f"--size {2 * (config['size'] or 1000)}",
            Fault.BARE_HTML_ROWS: (hybrid + clean) * (not is_clean),
            Fault.SLIVER: join,
            Fault.TWIN: "--exclude GLOB",
            Fault.TOO_LONG: f"--tokenizer {shlex.quote(self._tokenizer)} --size {self._limit}",
        }
