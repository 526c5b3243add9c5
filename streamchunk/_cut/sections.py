"""Breaks in, cuts out: has the stretches between breaks cut, under the headings above them.

A heading, a page marker or a long run of blanks is a break, and the text between two is a stretch.
The open stretch is cut as far as its text is settled, and closed at the next break. A heading that
no chunk would carry gets one of its own. All that changes within a section is kept here; later
stages learn it from the cuts.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from .._parse.blocks import NEVER
from .._parse.document import Document
from .._parse.headings import HeadingReader, Section
from .._parse.outline import OutlineEntry
from .._rewrite.clean.marks import TOO_DEEP
from .._settings.plan import Plan
from .._text.breaks import Anchor, Break, Heading, PageBreak, Resume
from .._text.buffer import View
from .._text.clusters import last_cluster_start
from .children import parent_plan
from .cut import Cut, CutStage
from .factory import make_cutter
from .frame import FrameFitter


class Waiting(NamedTuple):
    """What the cutter waits for, in characters from the end of the text so far."""

    lacking: int  # before it can decide anything
    held: int  # since its last cut began
    stretch: int  # since the last break


class Sections:
    def __init__(self, plan: Plan, document: Document, top: Section, next_stage: CutStage) -> None:
        self._plan = plan
        self._document = document
        self._next = next_stage
        self._cutter = make_cutter(parent_plan(plan), document)
        self._section = top
        deepest = TOO_DEEP - 1 if plan.cleans else plan.heading_level  # the cleaner has decided
        self.on_rest: Callable[[Section, int | None, str, int], None] | None = None
        self.headings = HeadingReader(top, deepest, plan.slug)
        self.outline: list[OutlineEntry] | None = None  # filled if a caller puts a list here
        self._headings_start = 0
        self._is_first = True  # nothing has been cut from the section
        self._is_uncarried = False  # its path has a title that no chunk carries yet
        self._heading_cut: Cut | None = None  # made early, before its text left the buffer
        self._page = self._heading_page = 1 if plan.page_marker else None
        self._stretch_start = 0
        self._is_cutting = False  # the cutter has begun on the stretch

    def feed(self, breaks: list[Break], settled: int, final: bool) -> Waiting | None:
        for each in breaks:
            if isinstance(each, Heading):
                if self.on_rest:
                    self._on_heading_at_rest(each, self.on_rest)
                elif section := self.headings.read(each):
                    self._on_heading(section)
            elif isinstance(each, Resume):
                self._on_resume(each)
            elif isinstance(each, Anchor):
                self._on_anchor(each)
            else:
                self._on_gap(each)
        if final:
            if self._plan.cleans and self._section.titles and not self._document.buffer.end:
                self._emit(self._cut_title())
            self._end_section(settled, 0)
            self._next.flush()
            return None
        if settled > self._stretch_start + 1:  # more than a heading's line end
            self._emit(self._cut(settled, closed=False))
        self._release(settled)
        if not self._is_cutting:
            return None
        cutter, end = self._cutter, self._document.buffer.end
        return Waiting(cutter.due - end, end - cutter.needed_from, end - self._stretch_start)

    def resume(self, page: int | None) -> None:
        self._page = self._heading_page = page if self._page else None

    def _on_heading_at_rest(
        self, heading: Heading, on_rest: Callable[[Section, int | None, str, int], None]
    ) -> None:
        """Tells of it, with the page, title and anchors above it, if all before it is cut."""
        title, changes = self.headings.title, self.headings.anchors.changes
        if section := self.headings.read(heading):
            self._on_heading(section)
            if self._headings_start == section.start and section.is_titled:
                on_rest(section, self._page, title, changes)

    def _on_heading(self, section: Section) -> None:
        self._end_section(section.start, section.level)
        if self._is_uncarried and section.start == section.end:
            self._keep_heading_cut()  # this one was cleaned away, so the one above stands for it
        else:
            self._heading_cut = None
        if not self._is_uncarried:
            self._headings_start, self._is_uncarried = section.start, section.is_titled
        self._section, self._is_first, self._heading_page = section, True, self._page
        self._begin_stretch(section.end)
        if self.outline is not None:
            self.outline.append(self._outline_entry(section))

    def _outline_entry(self, section: Section) -> OutlineEntry:
        start, end, line, end_line = self._document.locate(section.start, section.end)
        if section.start == section.end:  # it left no text, and that place is the text's before it
            start, line = max(start, end), max(line, end_line)
        title = section.titles[-1] if section.is_titled else ""
        return OutlineEntry(section.level, title, section.anchor, start, line)

    def _on_anchor(self, anchor: Anchor) -> None:
        if self.headings.rename(anchor) and self.outline:
            self.outline[-1] = self.outline[-1]._replace(anchor=anchor.name)

    def _on_resume(self, resume: Resume) -> None:
        if (section := self.headings.resume(resume.level)) is not self._section:
            self._end_section(resume.start, 0)
            self._section, self._is_first, self._is_uncarried = section, False, False
            self._begin_stretch(resume.end)

    def _on_gap(self, gap: Break) -> None:
        self._emit(self._cut(gap.start, closed=True, ends_section=False))
        self._next.flush()
        self._headings_start = NEVER
        if isinstance(gap, PageBreak) and self._page is not None:
            self._page = self._page + 1 if gap.page is None else gap.page
        self._begin_stretch(gap.end)

    def _begin_stretch(self, start: int) -> None:
        self._is_cutting = False
        if start > self._stretch_start:  # a gap may overlap another break
            self._stretch_start = start

    def _cut(self, stop: int, closed: bool, ends_section: bool = True) -> list[Cut]:
        if not self._is_cutting:
            self._is_cutting = True
            self._cutter.begin(self._section, self._stretch_start)
        return self._cutter.cut(stop, closed, ends_section)

    def _end_section(self, end: int, next_level: int) -> None:
        if end <= self._stretch_start or not (cuts := self._cut(end, closed=True)):
            if not self._is_uncarried or next_level > self._section.level:
                return
            cuts = [self._heading_cut or self._cut_heading()]
        cuts[-1].last, cuts[-1].section_end = True, end
        self._emit(cuts)
        if cuts[0].kind == "heading" and self._headings_start == NEVER:
            self._next.flush()  # nothing is merged across the gap, which may follow its line

    def _cut_title(self) -> list[Cut]:
        """The chunk of a document that has only a title. Its source is the front matter."""
        cut = self._cut_heading(self._section.titles[-1])
        end, _, line, _ = self._document.locate(0, 0)
        cut.place = 0, end, 1, max(1, line - 1)
        return [cut] if end else []

    def _cut_heading(self, title: str = "") -> Cut:
        """The chunk of a heading with neither text nor subheadings."""
        plan, section = self._plan, self._section
        body = title or self._document.buffer.slice(section.start, section.end)
        if not plan.measure.hard:
            whole = View(body, 0, len(body), True)
            end = plan.measure.ruler(0).reach(whole, 0, plan.size, "")
            body = body[: last_cluster_start(body + " ", 0, end)]
        cut = Cut(section, section.start, section.start + len(body), body)
        cut.kind, cut.page = "heading", self._heading_page
        cut.text = FrameFitter(plan.measure, plan.size, plan.prefix).heading_text(section.titles)
        cut.size = plan.measure.count(cut.text) if plan.measure.hard else None
        return cut

    def _emit(self, cuts: list[Cut]) -> None:
        for cut in cuts:
            if self._is_first:
                cut.first, cut.headings_start = True, self._headings_start
                self._is_first = self._is_uncarried = False
            if cut.page is None:
                cut.page = self._page
            self._next.add(cut)

    def _release(self, settled: int) -> None:
        needed = min(self._cutter.needed_from if self._is_cutting else self._stretch_start, settled)
        if self._is_first and self._plan.min_size:  # a merged body takes in heading lines
            needed = min(needed, self._headings_start)
        needed = self._document.needed_from(self._next.needed_from(needed))
        if not self._document.buffer.worth_releasing(needed):
            return
        self._keep_heading_cut()
        self._document.release(needed)

    def _keep_heading_cut(self) -> None:
        if self._is_uncarried and not self._heading_cut:
            cut = self._heading_cut = self._cut_heading()
            cut.place = self._document.locate(cut.start, cut.end)
            if self._document.pages:
                cut.page = self._document.pages.at(cut.start)
