"""The wiring: rewriters → reader → topics → sections and cutter → merger → children → builder."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ._chunk import Chunk, Origin
from ._clean.marks import Mark
from ._cut.builder import Builder
from ._cut.children import Children, parent_plan
from ._cut.cut import Stage
from ._cut.merger import Merger
from ._cut.reader import Reader
from ._cut.sections import Sections, Waiting
from ._markdown.document import Document
from ._markdown.front_matter import FrontMatter
from ._markdown.headings import Section
from ._metadata import FrozenDict
from ._restart import Point, Points, Restart
from ._settings.adaptive import SAMPLE, Adaptive
from ._settings.plan import Plan
from ._settings.template import Template
from ._text.form_feeds import FormFeeds
from ._text.line_ends import LineEnds
from ._text.payloads import Payloads
from ._text.rewriter import Rewriter

if TYPE_CHECKING:
    from ._clean.cleaner import Cleaner
    from ._topics.embedder import Batch
    from ._topics.finder import TopicFinder


class Pipeline:
    """Text to `chunks`, where those made before an error stay."""

    def __init__(
        self,
        plan: Plan | Adaptive,
        origin: Origin,
        title: str,
        points: Points | None = None,
        restart: Restart | None = None,
    ) -> None:
        self.chunks: list[Chunk] = []
        self._plan = plan
        self._origin = origin
        self._title = title
        self._front_matter = FrontMatter()
        base = plan.base if isinstance(plan, Adaptive) else plan
        self._rewriters = make_rewriters(base, self._front_matter, title)
        self._cleaner = cast("Cleaner", self._rewriters[-1]) if base.cleans else None
        self._topics: TopicFinder | None = None
        # Held until the front matter and `adaptive`'s choice are known.
        self._sample = ""
        self._marks: list[Mark] = []
        self._stages: tuple[Reader, Sections] | None = None
        # `adaptive` and `min_size` decide across headings, so they have no restart points.
        has_points = isinstance(plan, Plan) and not (plan.min_size or plan.repairs)
        # Nor has `semantic` in words, whose cuts can depend on where the embedder's batches end.
        has_points = has_points and (base.embed is None or base.measure.hard)
        self._points, self._restart = points if has_points else None, restart
        if self._cleaner and self._points:
            self._cleaner.note_rests()
        if restart:
            if not has_points:
                raise ValueError("these options have no restart point")
            point = restart.point
            self._rewriters[0].map.shift(0, point.position, point.line - 1)
            for rewriter in self._rewriters:
                rewriter.resume(point.states)
            if self._cleaner and point.page is not None:
                self._cleaner.set_page(point.page)

    def feed(self, text: str, final: bool) -> Waiting | None:
        for rewriter in self._rewriters:
            text = rewriter.feed(text, final)
        if self._cleaner:
            self._marks += self._cleaner.take_marks()
            start, end = self._cleaner.dropped_span()
            for rewriter in self._rewriters[-2::-1] if start < end else ():
                start, end = rewriter.map.forget(start, end)
        if not self._stages:
            plan, text = self._plan, self._sample + text
            wanted = SAMPLE + 1 if isinstance(plan, Adaptive) else int(not self._marks)
            if not final and len(text) < wanted:
                self._sample = text
                return None
            if isinstance(plan, Adaptive):
                plan = plan.choose(text[: SAMPLE + 1], lambda trial: self._count(trial, text))
            self._sample, self._stages = "", self._start(plan, self.chunks)
        (reader, sections), marks, self._marks = self._stages, self._marks, []
        breaks = reader.feed(text, marks, final)
        if not self._topics:
            return sections.feed(breaks, reader.settled, final)
        self._topics.feed(breaks, reader.settled, final)
        return sections.feed(*self._topics.take())

    def cut_short(self) -> None:
        for rewriter in self._rewriters:
            rewriter.is_cut_short = True

    @property
    def batch(self) -> Batch | None:
        """Sentences that wait for the embedder. While there are any, `resume` must come next."""
        return self._topics.batch if self._topics else None

    def resume(self) -> Waiting | None:
        assert self._topics and self._stages
        self._topics.resume()
        return self._stages[1].feed(*self._topics.take())

    def _start(self, plan: Plan, chunks: list[Chunk]) -> tuple[Reader, Sections]:
        origin, front_matter = self._origin, self._front_matter
        if front_matter.metadata:
            metadata = FrozenDict(front_matter.metadata | dict(origin.metadata))
            origin = origin._replace(metadata=metadata)
        if isinstance(plan.prefix, Template):
            plan = plan._replace(prefix=plan.prefix.of(origin.doc_id, origin.metadata))
        document = Document([rewriter.map for rewriter in reversed(self._rewriters)])
        point = self._restart.point if self._restart else None
        reader = Reader(plan, document, 1 if not point or point.page is None else point.page)
        if plan.embed is not None:
            from ._topics.finder import TopicFinder

            self._topics = TopicFinder(plan.embed, document)
        builder = Builder(plan, document, origin, chunks, reader.links)
        stage: Stage = builder
        if plan.parent_size:
            stage = Children(plan, document, stage, _merging(plan, document, stage))
        stage = _merging(parent_plan(plan), document, stage)
        sections = Sections(plan, document, point.above if point else self._top_section(), stage)
        if point and self._restart:
            builder.index, sections.headings.title = point.first_index, point.title
            sections.headings.anchors.restore(self._restart.anchors)
            sections.resume(point.page)
        if self._points:
            reader.note_rests()
            self._points.anchors, sections.headings.anchors.journal = sections.headings.anchors, []
            sections.on_rest = partial(self._offer_point, reader, document, builder)
        return reader, sections

    def _offer_point(
        self, reader: Reader, document: Document, builder: Builder,
        section: Section, page: int | None, title: str, changes: int,
    ) -> None:  # fmt: skip
        """Ask each stage, the last first, at the place that the heading has in its output."""
        start, states = section.start, dict[str, Any]()
        is_at_rest = reader.rests_at(start)
        place = (start, start + 1, *document.buffer.lines_of(start, start + 1))
        for rewriter in reversed(self._rewriters):
            is_at_rest = rewriter.rests_at(place[0], states) and is_at_rest
            if rewriter.map.is_needed:
                place = rewriter.map.restore(place)
        if is_at_rest and self._points and section.parent:
            page = document.pages.at(start) if document.pages else page
            point = Point(
                place[0], place[2], page, builder.index, section.parent, title, changes, states
            )
            self._points.found.append(point)

    def _top_section(self) -> Section:
        """The caller's title stands above every heading; the front matter's is like an H1."""
        if self._title:
            return Section(None, 0, (self._title,))
        title = self._front_matter.title
        return Section(Section(), 1, (title,)) if title else Section()

    def _count(self, plan: Plan, whole: str) -> int:
        chunks: list[Chunk] = []
        reader, sections = self._start(plan, chunks)
        sections.feed(reader.feed(whole, self._marks, True), reader.settled, True)
        return len(chunks)


def make_rewriters(plan: Plan, front_matter: FrontMatter, title: str) -> list[Rewriter]:
    rewriters: list[Rewriter] = [LineEnds(), Payloads()]
    if plan.cleans:
        from ._clean.wrappers import Wrappers

        rewriters.append(Wrappers())
    if plan.markdown:
        rewriters.append(front_matter)
    if plan.page_marker and plan.page_marker.fullmatch("\f"):
        rewriters.append(FormFeeds(plan.page_marker))
    if plan.repairs:
        from ._repair.repair import Repair

        rewriters.append(Repair(plan.page_marker))
    if plan.cleans:
        from ._clean.cleaner import Cleaner  # its patterns take a while to compile

        rewriters.append(Cleaner(plan, partial(_has_title, title, front_matter)))
    return rewriters


def _has_title(title: str, front_matter: FrontMatter) -> bool:
    return bool(title or front_matter.title)


def _merging(plan: Plan, document: Document, stage: Stage) -> Stage:
    return Merger(plan, document, stage) if plan.min_size else stage
