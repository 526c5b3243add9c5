"""The rewriters that a plan asks for, in their order.

    line ends → payloads → a model's wrappers → front matter → form feeds → repair → the cleaner

Each changes the text and keeps the way back to its input. The last three depend on whether the
document has pages. With `repair` that is found out on the way, so they are added only then.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from .._parse.pages import USUAL_MARKERS
from .._settings.plan import Plan
from .._text.source_map import Place, SourceMap
from .clean.marks import Mark
from .form_feeds import FormFeeds
from .front_matter import FrontMatter
from .line_ends import LineEnds
from .payloads import Payloads
from .repair.paged import PageFinder
from .rewriter import Rewriter
from .wrappers import Wrappers

if TYPE_CHECKING:
    from .clean.cleaner import Cleaner
    from .repair.lines import Drop


class Chain:
    def __init__(
        self,
        plan: Plan,
        has_title: bool = False,
        on_drop: Drop | None = None,
        own_places: bool = False,
    ) -> None:
        """`has_title`: the caller has given one. `on_drop` hears of what `repair` drops.

        With `own_places`, a line that `repair` moves maps to where it stood. That is for the
        report: chunks need places that never run backwards.
        """
        self.plan = plan  # with what the document decides, once any text has come out
        self.front_matter = FrontMatter()
        self.cleaner: Cleaner | None = None
        self.rewriters: list[Rewriter] = [LineEnds(), Payloads()]
        self._has_title, self._on_drop, self._own_places = has_title, on_drop, own_places
        self._finder: PageFinder | None = None
        if plan.cleans:
            self.rewriters.append(Wrappers())
        if plan.markdown:
            self.rewriters.append(self.front_matter)
        if plan.infers_if_paged or plan.numbers_if_paged:
            self._finder = PageFinder(plan.page_marker or USUAL_MARKERS)
        else:
            self.rewriters += self._later_rewriters()

    def feed(self, text: str, final: bool) -> str:
        for rewriter in self.rewriters:
            text = rewriter.feed(text, final)
        if finder := self._finder:
            if (is_paged := finder.is_paged(text, final)) is None:
                return ""
            self._finder, text = None, finder.held
            self.plan = self.plan.for_document(is_paged)
            for rewriter in self._later_rewriters():
                self.rewriters.append(rewriter)
                text = rewriter.feed(text, final)
        return text

    def take_marks(self) -> list[Mark]:
        """What the cleaner has found, and the text that came out cannot say."""
        if not self.cleaner:
            return []
        # So that a long comment leaves nothing behind in the maps.
        start, end = self.cleaner.dropped_span()
        if start < end:
            for rewriter in self.rewriters[-2::-1]:
                start, end = rewriter.map.forget(start, end)
        return self.cleaner.take_marks()

    def maps(self) -> list[SourceMap]:
        """The way back to the source, the last rewriter's first."""
        return [rewriter.map for rewriter in reversed(self.rewriters)]

    def rest_at(self, place: Place, states: dict[str, Any]) -> Place | None:
        """A heading's place in the source, if every rewriter can begin anew there."""
        is_at_rest = True
        for rewriter in reversed(self.rewriters):
            # Each is asked, since each lets go of what lies before.
            is_at_rest = rewriter.rests_at(place[0], states) and is_at_rest
            if rewriter.map.is_needed:
                place = rewriter.map.restore(place)
        return place if is_at_rest else None

    def _later_rewriters(self) -> list[Rewriter]:
        plan = self.plan
        rewriters: list[Rewriter] = []
        if plan.page_marker and plan.page_marker.fullmatch("\f"):
            rewriters.append(FormFeeds(plan.page_marker))
        if plan.repairs:
            from .repair.repair import Repair

            rewriters.append(Repair(plan.page_marker, self._on_drop, self._own_places))
        if plan.cleans:
            from .clean.cleaner import Cleaner  # its patterns take a while to compile

            self.cleaner = Cleaner(plan, partial(_is_titled, self._has_title, self.front_matter))
            rewriters.append(self.cleaner)
        return rewriters


def _is_titled(has_title: bool, front_matter: FrontMatter) -> bool:
    """No method of the chain: that cycle would keep the text until the garbage collector ran."""
    return has_title or bool(front_matter.title)
