"""What `stats` learns from a document's text: what `repair` drops, and whether it is a bundle."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from .. import Chunker
from .._documents.bundles import Splitter, Start
from .._parse.pages import USUAL_MARKERS
from .._rewrite.chain import Chain
from .._rewrite.repair.lines import Line
from ._advice import Advice, Tally, flags_for_repair
from ._config import plan_of

_MOST_REMEMBERED = 10_000  # different lines
_COMMONEST = 5
_LEAST, _LEAST_SHARE = 6, 0.01  # of the lines, from which `--repair` is advised


class Dropped(NamedTuple):
    """From one piece of a document."""

    source: str
    of: int  # lines that were read
    lines: list[tuple[str, str, int]]  # kind, words and number
    starts: int  # with the last piece: how many documents of a bundle it would hold
    is_done: bool = False  # the file is repaired anyway, so nothing is to be advised


class Trial:
    """Runs the rewriters up to `repair`, beside the chunker."""

    def __init__(self, source: str, chunker: Chunker) -> None:
        plan = plan_of(chunker)
        is_off = plan.repairs and not plan.numbers_if_paged and not plan.page_marker
        marker = None if is_off else plan.page_marker or USUAL_MARKERS
        plan = plan.for_document(is_paged=False)
        plan = plan._replace(markdown=True, cleans=True, repairs=True, page_marker=marker)
        self._source = source
        self._dropped: list[tuple[Line, str]] = []
        chain = Chain(plan, on_drop=lambda line, kind: self._dropped.append((line, kind)))
        self._rewriters = [each for each in chain.rewriters if each is not chain.cleaner]
        self._splitter = Splitter(None)
        self._length = self._starts = 0

    def read(self, text: str, final: bool) -> Dropped:
        *before, repair = self._rewriters
        self._starts += sum(isinstance(part, Start) for part in self._splitter.feed(text, final))
        for rewriter in before:
            text = rewriter.feed(text, final)
        self._length += len(repair.feed(text, final))
        lines = []
        for line, kind in self._dropped:
            place = line.start, line.start + 1, line.number, line.number
            for rewriter in reversed(before):
                place = rewriter.map.restore(place)
            lines.append((kind, line.words[:80], place[2]))
        self._dropped.clear()
        position = self._length
        for rewriter in reversed(self._rewriters):
            position = rewriter.map.release(position)
        return Dropped(self._source, text.count("\n"), lines, self._starts if final else 0)


class Repairs:
    def __init__(self) -> None:
        self._kinds: Counter[str] = Counter()
        self._lines: Counter[str] = Counter()
        self._read = 0
        self._tally = Tally()
        self.bundle_advice: list[Advice] = []  # for the first file that looks like one

    def add(self, dropped: Dropped) -> None:
        self._read += dropped.of
        for kind, words, number in dropped.lines:
            self._kinds[kind] += 1
            if words in self._lines or len(self._lines) < _MOST_REMEMBERED:
                self._lines[words] += 1
            if not dropped.is_done:
                self._tally.add(1, dropped.source, number)
        if dropped.starts > 2 and not self.bundle_advice:
            problem = f"One file holds {dropped.starts:,} documents"
            self.bundle_advice = [Advice(problem, dropped.starts, dropped.source, 1, "--bundle")]

    @property
    def has_dropped(self) -> bool:
        """From a file that is repaired without being asked."""
        return self._kinds.total() > self._tally.total

    def to_dict(self) -> dict[str, Any]:
        lines = [(words, n) for words, n in self._lines.most_common(_COMMONEST + 1) if words]
        commonest = [{"line": words, "count": n} for words, n in lines[:_COMMONEST]]
        return {"kinds": dict(self._kinds.most_common()), "commonest": commonest}

    def advise(self, config: dict[str, Any]) -> list[Advice]:
        total = self._tally.total
        if config.get("repair") or total < max(_LEAST, _LEAST_SHARE * self._read):
            return []
        problem = f"{total:,} lines are running headers, page numbers or contents"
        return [Advice(problem, total, *self._tally.worst[1:], flags_for_repair(config))]
