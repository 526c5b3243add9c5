"""Normalised text to chunks: walks the scanner's breaks, and has the stretches between them cut."""

from __future__ import annotations

from ._builder import Builder
from ._chunk import Chunk, Origin
from ._cut.cut import Cut
from ._cut.factory import NEEDS_OUTLINE, make_cutter
from ._cut.family import cut_children, parent_plan
from ._cut.frames import Framer
from ._cut.joiner import Joiner
from ._markdown.blocks import NEVER, Outline
from ._markdown.headings import HeadingReader, Section
from ._markdown.scanner import Scanner
from ._markdown.skipping import SkippingScanner
from ._plan import Plan
from ._text.breaks import PAGE, Break, DelimiterScanner, GapFinder
from ._text.normalizer import Normalizer
from ._text.tape import Tape, View

# So far into one stretch, text is taken for bulk data, and several cuts are made in one go.
_BULK = 32768
_PROMISED_DELAY = 2048  # characters after its end, by which no chunk is late yet


class Pipeline:
    def __init__(
        self, plan: Plan, origin: Origin, normalizer: Normalizer, front_matter: str, title: str
    ) -> None:
        start = len(front_matter)
        self._plan = plan
        self._normalizer = normalizer
        self._tape = tape = Tape()
        if front_matter:
            tape.append(front_matter)
        self._outline = Outline() if plan.cutting in NEEDS_OUTLINE else None
        scanner = Scanner if plan.page_marker else SkippingScanner  # any line may be a marker
        self._scanner = (
            scanner(start, self._outline, plan.page_marker, plan.one_block)
            if plan.markdown
            else DelimiterScanner(plan.delimiters)
        )
        self._gap_finder = GapFinder(start)
        self._gaps: list[Break] = []  # found, but the scanner has not come so far

        self._section = Section(Section(), 1, (title,)) if title else Section()
        self._section.opening = start
        self._headings = HeadingReader(self._section, plan.heading_level)
        self._untold = False  # the section's path has a title that no chunk carries yet
        self._heading_cut: Cut | None = None  # made early, before its text left the tape
        self._is_first = True  # nothing has been cut from the section
        self._stretch_start = start
        self._is_cutting = False  # the cutter has begun on the stretch
        self._page = 1 if plan.page_marker else None
        self._heading_page = self._page

        outer = parent_plan(plan) if plan.parent_size else plan
        self._cutter = make_cutter(outer, tape, self._outline)
        self._joiner = Joiner(outer, tape) if plan.min_size else None
        self._builder = Builder(plan, origin, tape, normalizer)
        self._cuts: list[Cut] = []  # final, but not built yet

    def feed(self, text: str, final: bool, chunks: list[Chunk]) -> None:
        """Append to `chunks`, so that those made before an error are not lost."""
        self._tape.append(text)
        self._gaps += self._gap_finder.feed(text)
        breaks = self._scanner.feed(text, final)
        settled = self._scanner.settled
        if self._gaps:
            due = [gap for gap in self._gaps if gap[0] <= settled]
            self._gaps = self._gaps[len(due) :]
            breaks = sorted(breaks + due)
        # Each stage takes all of the text before the next begins. Short loops are the quicker.
        read, events = self._headings.read, []
        for each in breaks:
            events.append(read(*each) if each[2] > 0 else each)
        try:
            self._walk(events, settled, final)
        except Exception:
            self._build(chunks)
            raise
        self._build(chunks)
        if not final and self._tape.worth_releasing(settled):
            self._release(settled)

    def patience(self, slack: int) -> int:
        """How many characters may be collected, if a cut may be made `slack` of them late."""
        if not self._is_cutting:
            return slack
        plan, cutter, end = self._plan, self._cutter, self._tape.end
        if end + 2 * slack > max(cutter.due, cutter.needed_from) + _PROMISED_DELAY:
            return slack // 8  # long lines have used up most of the time
        any_line_may_cut = plan.one_block or plan.page_marker
        patience = slack if any_line_may_cut else slack + max(0, cutter.due - end)
        if end - self._stretch_start > _BULK:
            return max(patience, cutter.needed_from + _PROMISED_DELAY - end)
        return patience

    def heeds_headings(self, text: str) -> bool:
        """False if no heading in the text, if it came next, would release a chunk."""
        if not isinstance(self._scanner, Scanner) or self._scanner.hides(text):
            return False
        if not self._joiner or self._plan.page_marker:  # a marker empties the joiner
            return True
        return not self._joiner.stays_small(text)

    def _walk(self, events: list[Section | Break | None], settled: int, final: bool) -> None:
        for event in events:
            if type(event) is Section:
                self._on_heading(event)
            elif type(event) is tuple:
                self._on_gap(*event)
        if final:
            self._end_section(settled, 0)
            self._flush()
        elif settled > self._stretch_start + 1:  # more than a heading's line end
            self._emit(self._cut(settled, closed=False))

    def _on_heading(self, section: Section) -> None:
        self._end_section(section.start, section.level)
        if self._untold:
            section.opening = self._section.opening
        else:
            self._untold = section.is_titled
        self._section = section
        self._heading_cut, self._heading_page = None, self._page
        self._is_first = True
        self._begin_stretch(section.end)

    def _on_gap(self, start: int, end: int, level: int, label: str) -> None:
        self._emit(self._cut(start, closed=True, ends_section=False))
        if self._joiner:
            self._flush()
            self._section.opening = NEVER
        if level == PAGE and self._page is not None:
            self._page = int(label) if label.isdecimal() else self._page + 1
        self._begin_stretch(end)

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
        section, start = self._section, self._stretch_start
        if self._is_first and section.end == start and (cut := self._cutter.whole(section, end)):
            cuts = [cut]
        elif end <= start or not (cuts := self._cut(end, closed=True)):
            if not self._untold or next_level > section.level:
                return
            cuts = [self._heading_cut or self._cut_heading()]
        cuts[-1].last = True
        self._emit(cuts)

    def _cut_heading(self) -> Cut:
        """The chunk of a heading with neither text nor subheadings."""
        plan, section = self._plan, self._section
        start, end = section.start, section.end
        body = self._tape.slice(start, end)
        if not plan.measure.hard:
            whole = View(body, 0, len(body), True)
            body = body[: plan.measure.ruler(0).reach(whole, 0, plan.size, "")]
        cut = Cut(section, start, start + len(body), body)
        cut.kind, cut.page = "heading", self._heading_page
        cut.text = Framer(plan.measure, plan.size, plan.prefix).heading_text(section.titles)
        cut.size = plan.measure.count(cut.text) if plan.measure.hard else None
        return cut

    def _emit(self, cuts: list[Cut]) -> None:
        if not cuts:
            return
        cuts[0].first = self._is_first
        self._is_first = self._untold = False
        if self._page is not None and cuts[0].kind != "heading":
            for cut in cuts:
                cut.page = self._page
        if not self._joiner:
            self._keep(cuts)
            return
        for cut in cuts:
            # Nothing is joined across a break, which may follow a heading's line.
            is_apart = cut.kind == "heading" and cut.section.opening == NEVER
            self._keep([cut] if is_apart else self._joiner.add(cut))

    def _flush(self) -> None:
        if self._joiner:
            self._keep(self._joiner.flush())

    def _keep(self, cuts: list[Cut]) -> None:
        """Children are cut at once, so that building calls no tokenizer that may have failed."""
        if not self._plan.parent_size:
            self._cuts += cuts
            return
        for cut in cuts:
            if cut.kind != "heading":
                cut.children = cut_children(self._plan, self._tape, self._outline, cut)
                cut.kind = "parent"
            self._cuts.append(cut)

    def _build(self, chunks: list[Chunk]) -> None:
        cuts, self._cuts = self._cuts, []
        self._builder.build(cuts, chunks)

    def _release(self, settled: int) -> None:
        needed = min(self._cutter.needed_from if self._is_cutting else self._stretch_start, settled)
        if self._joiner:
            opening = self._section.opening if self._is_first else NEVER
            needed = self._joiner.needed_from(min(needed, opening))
        needed -= 1  # cutters look at the character before a start
        if not self._tape.worth_releasing(needed):
            return
        if self._untold and not self._heading_cut:
            cut = self._heading_cut = self._cut_heading()
            cut.place = self._builder.locate(cut.start, cut.end)
        self._tape.release(needed)
        self._normalizer.release(needed)
        if self._outline:
            self._outline.release(needed)
