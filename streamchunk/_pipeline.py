"""The wiring: rewriters → scanner → sections and their cutter → merging → children → building."""

from __future__ import annotations

from ._chunk import Chunk, Origin
from ._cut.builder import Builder
from ._cut.children import Children, parent_plan
from ._cut.cut import Stage
from ._cut.merger import Merger
from ._cut.sections import Sections, Waiting
from ._markdown.document import Document
from ._markdown.front_matter import FrontMatter
from ._markdown.scanner import Scanner
from ._markdown.skipping import SkippingScanner
from ._metadata import FrozenDict
from ._settings.adaptive import SAMPLE, Adaptive
from ._settings.plan import Cutting, Plan
from ._text.breaks import Break, DelimiterScanner, GapFinder
from ._text.form_feeds import FormFeeds
from ._text.line_ends import LineEnds
from ._text.payloads import Payloads
from ._text.rewriter import Rewriter


class Pipeline:
    """Text to `chunks`, where those made before an error stay."""

    def __init__(self, plan: Plan | Adaptive, origin: Origin) -> None:
        self.chunks: list[Chunk] = []
        self._plan = plan
        self._origin = origin
        self._front_matter = FrontMatter()
        self._rewriters: list[Rewriter] = [LineEnds(), Payloads()]
        base = plan.base if isinstance(plan, Adaptive) else plan
        if base.markdown:
            self._rewriters.append(self._front_matter)
        if base.page_marker and base.page_marker.fullmatch("\f"):
            self._rewriters.append(FormFeeds(base.page_marker))
        self._sample = ""  # held until the front matter and `adaptive`'s choice are known
        self._cutting: _Cutting | None = None

    def feed(self, text: str, final: bool) -> Waiting | None:
        for rewriter in self._rewriters:
            text = rewriter.feed(text, final)
        if not self._cutting:
            plan, text = self._plan, self._sample + text
            if not final and len(text) <= (SAMPLE if isinstance(plan, Adaptive) else 0):
                self._sample = text
                return None
            if isinstance(plan, Adaptive):
                plan = plan.choose(text[: SAMPLE + 1], lambda trial: self._count(trial, text))
            self._sample, self._cutting = "", self._start(plan, self.chunks)
        return self._cutting.feed(text, final)

    def _start(self, plan: Plan, chunks: list[Chunk]) -> _Cutting:
        origin, front_matter = self._origin, self._front_matter
        if front_matter.metadata:
            metadata = FrozenDict(front_matter.metadata | dict(origin.metadata))
            origin = origin._replace(metadata=metadata)
        document = Document([rewriter.map for rewriter in reversed(self._rewriters)])
        stage: Stage = Builder(plan, document, origin, chunks)
        if plan.parent_size:
            stage = Children(plan, document, stage, _merging(plan, document, stage))
        stage = _merging(parent_plan(plan), document, stage)
        return _Cutting(plan, document, Sections(plan, document, front_matter.title, stage))

    def _count(self, plan: Plan, whole: str) -> int:
        chunks: list[Chunk] = []
        self._start(plan, chunks).feed(whole, True)
        return len(chunks)


def _merging(plan: Plan, document: Document, stage: Stage) -> Stage:
    return Merger(plan, document, stage) if plan.min_size else stage


class _Cutting:
    """The stages after the rewriters, which need a plan that is settled."""

    def __init__(self, plan: Plan, document: Document, sections: Sections) -> None:
        self._document = document
        self._sections = sections
        outline = None if plan.cutting is Cutting.WORDS else document.outline
        scanner = Scanner if plan.page_marker else SkippingScanner  # any line may be a marker
        self._scanner = (
            scanner(outline, plan.page_marker, plan.one_block)
            if plan.markdown
            else DelimiterScanner(plan.delimiters)
        )
        self._gap_finder = GapFinder()
        self._gaps: list[Break] = []  # found, but the scanner has not come so far

    def feed(self, text: str, final: bool) -> Waiting | None:
        self._document.buffer.append(text)
        self._gaps += self._gap_finder.feed(text)
        breaks = self._scanner.feed(text, final)
        settled = self._scanner.settled
        if self._gaps:
            due = [gap for gap in self._gaps if gap.start <= settled]
            self._gaps = self._gaps[len(due) :]
            breaks = sorted(breaks + due)
        return self._sections.feed(breaks, settled, final)
