"""The wiring of one document's stages.

    chain of rewriters → reader → (topics) → sections and cutter → merger → children → builder

Only the chain is built at once. The others depend on what the document's start holds: its front
matter, whether it has pages, and for `adaptive` its length. So text is held until that is known.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .._chunk import Chunk, Origin
from .._cut.builder import Builder
from .._cut.children import Children, parent_plan
from .._cut.cut import CutStage
from .._cut.merger import Merger
from .._cut.reader import Reader
from .._cut.sections import Sections, Waiting
from .._metadata import FrozenDict
from .._parse.document import Document
from .._parse.headings import Section
from .._parse.outline import OutlineEntry
from .._rewrite.chain import Chain
from .._rewrite.clean.marks import Mark
from .._settings.adaptive import SAMPLE, Adaptive, base_plan
from .._settings.plan import Plan
from .._settings.template import Template
from .._settings.titles import Title
from .restart import Point, Points, Restart

if TYPE_CHECKING:
    from .._cut.topics.finder import TopicFinder
    from .._models.embedder import Batch


class Pipeline:
    """Text to `chunks`, where those made before an error stay."""

    def __init__(
        self,
        plan: Plan | Adaptive,
        origin: Origin,
        title: Title,
        points: Points | None = None,
        restart: Restart | None = None,
    ) -> None:
        self.chunks: list[Chunk] = []
        self.outline: list[OutlineEntry] | None = None  # filled if a caller puts a list here
        self._adaptive = plan if isinstance(plan, Adaptive) else None
        self._origin, self._title = origin, title
        self._chain = Chain(base_plan(plan), has_title=bool(title.text) and not title.yields)
        self._held = ""
        self._marks: list[Mark] = []
        self._stages: _Stages | None = None
        self._points = points if _has_restart_points(plan) else None
        self._restart = restart
        if self._points and self._chain.cleaner:
            self._chain.cleaner.note_rests()
        if restart:
            self._resume_chain(restart.point)

    def feed(self, text: str, final: bool) -> Waiting | None:
        text = self._chain.feed(text, final)
        self._marks += self._chain.take_marks()
        if not self._stages:
            text = self._held = self._held + text
            if not final and not self._knows_enough():
                return None
            self._stages, self._held = self._start(), ""
        marks, self._marks = self._marks, []
        return self._stages.feed(text, marks, final)

    def cut_short(self) -> None:
        for rewriter in self._chain.rewriters:
            rewriter.is_cut_short = True

    @property
    def batch(self) -> Batch | None:
        """Sentences that wait for the embedder. While there are any, `resume` must come next."""
        return self._stages.topics.batch if self._stages and self._stages.topics else None

    def resume(self) -> Waiting | None:
        assert self._stages and self._stages.topics
        self._stages.topics.resume()
        return self._stages.sections.feed(*self._stages.topics.take())

    def _knows_enough(self) -> bool:
        if self._adaptive:
            return len(self._held) > SAMPLE
        return bool(self._held or self._marks)

    def _start(self) -> _Stages:
        plan = self._chain.plan
        if self._adaptive:
            adaptive = self._adaptive._replace(base=plan)
            plan = adaptive.choose(self._held[: SAMPLE + 1], self._count_chunks)
        stages = self._build(plan, self.chunks)
        stages.sections.outline = self.outline
        if self._points:
            stages.offer_points(self._points)
        return stages

    def _count_chunks(self, plan: Plan) -> int:
        """For `adaptive`, which tries plans on a short document."""
        chunks: list[Chunk] = []
        self._build(plan, chunks).feed(self._held, self._marks, True)
        return len(chunks)

    def _build(self, plan: Plan, chunks: list[Chunk]) -> _Stages:
        origin, front_matter = self._origin, self._chain.front_matter.metadata
        if front_matter:
            origin = origin._replace(metadata=FrozenDict(front_matter | dict(origin.metadata)))
        if isinstance(plan.prefix, Template):
            plan = plan._replace(prefix=plan.prefix.of(origin.doc_id, origin.metadata))
        return _Stages(plan, self._chain, origin, chunks, self._top_section(), self._restart)

    def _top_section(self) -> Section:
        """The caller's title stands above every heading. Any other is like an H1."""
        if self._title.text and not self._title.yields:
            return Section(None, 0, (self._title.text,))
        title = self._chain.front_matter.title or self._title.text
        return Section(Section(), 1, (title,)) if title else Section()

    def _resume_chain(self, point: Point) -> None:
        if not self._points:
            raise ValueError("these options have no restart point")
        self._chain.rewriters[0].map.shift(0, point.position, point.line - 1)
        for rewriter in self._chain.rewriters:
            rewriter.resume(point.states)
        if self._chain.cleaner and point.page is not None:
            self._chain.cleaner.set_page(point.page)


def _has_restart_points(plan: Plan | Adaptive) -> bool:
    """`adaptive`, `min_size` and `repair` decide across headings."""
    return isinstance(plan, Plan) and not (plan.min_size or plan.repairs)


class _Stages:
    """All that comes after the rewriters."""

    def __init__(
        self,
        plan: Plan,
        chain: Chain,
        origin: Origin,
        chunks: list[Chunk],
        top: Section,
        restart: Restart | None,
    ) -> None:
        point = restart.point if restart else None
        self._chain = chain
        self._document = document = Document(chain.maps())
        self._reader = Reader(plan, document, 1 if not point or point.page is None else point.page)
        self._builder = Builder(plan, document, origin, chunks, self._reader.links)
        self._points: Points | None = None
        self.topics: TopicFinder | None = None
        if plan.embed is not None:
            from .._cut.topics.finder import TopicFinder

            self.topics = TopicFinder(plan.embed, document)
        stage: CutStage = self._builder
        if plan.parent_size:
            stage = Children(plan, document, stage, _merging(plan, document, stage))
        stage = _merging(parent_plan(plan), document, stage)
        self.sections = Sections(plan, document, point.above if point else top, stage)
        if restart:
            self._resume(restart)

    def feed(self, text: str, marks: list[Mark], final: bool) -> Waiting | None:
        breaks = self._reader.feed(text, marks, final)
        if not self.topics:
            return self.sections.feed(breaks, self._reader.settled, final)
        self.topics.feed(breaks, self._reader.settled, final)
        return self.sections.feed(*self.topics.take())

    def offer_points(self, points: Points) -> None:
        """From now on, each heading at which every stage is at rest is added to these."""
        self._points = points
        self._reader.note_rests()
        points.anchors = self.sections.headings.anchors
        points.anchors.journal = []
        self.sections.on_rest = self._offer_point

    def _offer_point(self, section: Section, page: int | None, title: str, changes: int) -> None:
        start, document, states = section.start, self._document, dict[str, Any]()
        is_at_rest = self._reader.rests_at(start)
        lines = document.buffer.lines_of(start, start + 1)
        place = self._chain.rest_at((start, start + 1, *lines), states)
        if is_at_rest and place and self._points and section.parent:
            position, _, line, _ = place
            page = document.pages.at(start) if document.pages else page
            index, above = self._builder.index, section.parent
            point = Point(position, line, page, index, above, title, changes, states)
            self._points.found.append(point)

    def _resume(self, restart: Restart) -> None:
        self._builder.index = restart.point.first_index
        self.sections.headings.title = restart.point.title
        self.sections.headings.anchors.restore(restart.anchors)
        self.sections.resume(restart.point.page)


def _merging(plan: Plan, document: Document, stage: CutStage) -> CutStage:
    return Merger(plan, document, stage) if plan.min_size else stage
