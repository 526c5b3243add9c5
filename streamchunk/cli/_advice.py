"""What is wrong with a run's chunks, and the option that mends it. Mostly, nothing is said.

Workers `inspect` each chunk. The `Advisor` adds what only their order shows, counts each fault,
and names those that are common enough and that another option would mend.
"""

from __future__ import annotations

import re
import shlex
from collections import Counter
from functools import cache
from typing import Any, NamedTuple

from .. import Chunk, Chunker
from .._chunk import parts
from .._parse.fences import FenceTracker
from .._parse.pages import USUAL_MARKERS
from .._size.units import make_measure
from ._terminal import counted

_MOST_REMEMBERED = 200_000  # texts, among which twins are looked for
_HEADER_REACH = 4096  # characters, within which a table's delimiter row is looked for
_PAGE_MARKER = re.compile(rf"(?m)^\f|\f$|^[ \t]*(?:{USUAL_MARKERS.pattern})[ \t]*$")
_ROWS = re.compile(
    r"""
    (?: .*\| [ \t]* \n )?                          # the end of a row that was cut
    [ >]* \| [^|\n]* \| .* \| [ \t]*               # a row
    (?: \n [ >]* \| (?! [ :]*-+[ :]*\| ) | \Z )    # and no delimiter row below it
    """,
    re.VERBOSE,
)
_DELIMITER_ROW = re.compile(r"\|[ :]*-+[ :]*\||-[ :]*\|[ :]*-")
_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*|[A-Z](?:\.\d{1,3})+)\.? ")


class Fault(NamedTuple):
    problem: str
    least: int  # cases that are worth a word,
    share: float  # and their least share
    among: str = "chunks"


MISNUMBERED = Fault(
    "{n} headings are not under the one that their number names", 2, 0.2, "numbered headings"
)
PAGE_MARKER = Fault("Page markers in the bodies: {n}", 1, 0)
BARE_ROWS = Fault("{n} of {of} start with table rows and no header", 2, 0.01)
TWIN = Fault("{n} of {of} are twins of an earlier one", 5, 0.15)
TOO_LONG = Fault("{n} of {of} would be cut short at {limit:,} tokens", 1, 0)


class Advice(NamedTuple):
    problem: str
    count: int  # type: ignore[assignment]
    file: str
    line: int
    option: str


class Inspected(NamedTuple):
    """All that advice needs of one chunk."""

    file: str
    line: int
    digest: str
    headings: tuple[str, ...]
    faults: dict[Fault, int]


_measure = cache(make_measure)


def inspect(chunk: Chunk, fits: tuple[str, int] | None) -> Inspected:
    # With its repeated fence, so that a part of a code block is still seen as code.
    lines, fences = "".join(parts(chunk)[1:]).split("\n"), FenceTracker()
    prose = "\n".join(line for line in lines if not fences.is_code(line))
    faults = {}
    if markers := _PAGE_MARKER.findall(prose):
        faults[PAGE_MARKER] = len(markers)
    if _ROWS.match(prose) and not _DELIMITER_ROW.search(prose, 0, _HEADER_REACH):
        faults[BARE_ROWS] = 1
    if fits and _measure("tokens", fits[0]).count(chunk.text) > fits[1]:
        faults[TOO_LONG] = 1
    file = str(chunk.metadata["source"])
    return Inspected(file, chunk.start_line, chunk.content_hash[:16], chunk.headings, faults)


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
        self._config = chunker.to_config()
        self._tokenizer, self._limit = fits or ("", 0)
        if fits:
            _measure("tokens", fits[0])  # refuse a wrong one before any file is read
        self._tallies = {fault: Tally() for fault in self._cures()}
        self._totals: Counter[str] = Counter()
        self._digests: set[str] = set()
        self.start_document()

    def start_document(self) -> None:
        self._headings: tuple[str, ...] = ()  # of the last chunk
        self._numbers: dict[str, str] = {}  # of the headings that a later number may go under

    def add(self, chunk: Inspected) -> None:
        faults = dict(chunk.faults)
        self._totals["chunks"] += 1
        if chunk.digest in self._digests:
            faults[TWIN] = 1
        elif len(self._digests) < _MOST_REMEMBERED:
            self._digests.add(chunk.digest)
        if chunk.headings not in ((), self._headings) and self._is_misnumbered(chunk.headings):
            faults[MISNUMBERED] = 1
        self._headings = chunk.headings
        for fault, count in faults.items():
            self._tallies[fault].add(count, chunk.file, chunk.line)

    def _is_misnumbered(self, titles: tuple[str, ...]) -> bool:
        """As when 2.1 is not under the 2 that came before it."""
        if not (found := _NUMBER.match(titles[-1])):
            return False
        self._totals[MISNUMBERED.among] += 1
        number = found[1]
        self._numbers = {n: t for n, t in self._numbers.items() if number.startswith(f"{n}.")}
        is_wrong = any(title not in titles for title in self._numbers.values())
        self._numbers[number] = titles[-1]
        return is_wrong

    def advise(self) -> list[Advice]:
        advice = []
        for fault, option in self._cures().items():
            tally, whole = self._tallies[fault], self._totals[fault.among]
            if option and tally.total >= max(fault.least, fault.share * whole):
                words = {"n": f"{tally.total:,}", "of": counted(whole, "chunk")}
                problem = fault.problem.format(**words, limit=self._limit)
                advice.append(Advice(problem, tally.total, *tally.worst[1:], option))
        return advice

    def _cures(self) -> dict[Fault, str | None]:
        """The option that mends each fault; None if this setting has it already."""
        config = self._config
        may_infer = config.get("heading_level", 0) > 1 and not config["infer_headings"]
        has_pages = config.get("page_marker") or config.get("repair")
        repeats_headers = "markup" in config and config["strategy"] not in ("window", "sentence")
        larger = f"--size {2 * (config['size'] or 1000)}"
        return {
            MISNUMBERED: _with_clean(config, "--infer-headings") if may_infer else None,
            PAGE_MARKER: None if has_pages else flags_for_repair(config),
            BARE_ROWS: larger if repeats_headers else "--strategy hybrid",
            TWIN: "--exclude GLOB",
            TOO_LONG: f"--tokenizer {shlex.quote(self._tokenizer)} --size {self._limit}",
        }


def flags_for_repair(config: dict[str, Any]) -> str:
    return _with_clean(config, "--repair")


def _with_clean(config: dict[str, Any], flag: str) -> str:
    if "markup" not in config:
        return f"--strategy hybrid {flag}"
    return flag if config["markup"] == "clean" else f"--markup clean {flag}"
