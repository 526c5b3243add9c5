"""`parent_size`: makes each cut a parent, and cuts it again into its children."""

from __future__ import annotations

from .._parse.document import Document
from .._settings.plan import Plan
from .cut import Cut, CutStage
from .factory import make_cutter


def parent_plan(plan: Plan) -> Plan:
    """For the outermost cuts. A parent has the same room for merging as its children."""
    if not plan.parent_size:
        return plan
    merge_size = plan.merge_size and plan.parent_size + plan.merge_size - plan.size
    return plan._replace(size=plan.parent_size, overlap=0, merge_size=merge_size, parent_size=0)


class Children(CutStage):
    def __init__(
        self, plan: Plan, document: Document, parents: CutStage, children: CutStage
    ) -> None:
        self._cutter = make_cutter(plan, document)
        self._parents = parents
        self._children = children

    def add(self, cut: Cut) -> None:
        children = []
        if cut.kind != "heading":
            # Each section of a merged parent is cut under its own headings.
            children = [child for part in cut.parts or (cut,) for child in self._cut(part)]
            cut.kind = "parent"
        self._parents.add(cut)
        for child in children:
            child.is_child = True
            self._children.add(child)
        self._children.flush()

    def _cut(self, part: Cut) -> list[Cut]:
        if part.kind == "heading":
            return [part]
        self._cutter.begin(part.section, part.start)
        cuts = self._cutter.cut(part.end, closed=True, ends_section=not part.tail)
        cuts[0].first, cuts[0].headings_start = part.first, part.headings_start
        cuts[-1].section_end = part.section_end
        for cut in cuts:
            cut.page = part.page
        return cuts

    def flush(self) -> None:
        pass

    def needed_from(self, position: int) -> int:
        return position
