"""Parents, and the cutting of each into its children."""

from __future__ import annotations

from .._markdown.blocks import Outline
from .._plan import Plan
from .._text.tape import Tape
from .cut import Cut
from .factory import make_cutter
from .joiner import Joiner


def parent_plan(plan: Plan) -> Plan:
    """A parent has the same room for joining as its children."""
    join_size = plan.join_size and plan.parent_size + plan.join_size - plan.size
    return plan._replace(size=plan.parent_size, overlap=0, join_size=join_size, parent_size=0)


def cut_children(plan: Plan, tape: Tape, outline: Outline | None, parent: Cut) -> list[Cut]:
    """Each section of a joined parent is cut under its own headings."""
    children: list[Cut] = []
    for part in parent.parts or (parent,):
        if part.kind == "heading":
            children.append(part)
            continue
        cutter = make_cutter(plan, tape, outline)
        cutter.begin(part.section, part.start)
        cuts = cutter.cut(part.end, closed=True, ends_section=not part.tail)
        cuts[0].first = part.first
        for cut in cuts:
            cut.page = part.page
        children += cuts
    if not plan.min_size:
        return children
    joiner = Joiner(plan, tape)
    return [joined for child in children for joined in joiner.add(child)] + joiner.flush()
