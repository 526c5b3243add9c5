"""Which cutter a plan asks for, and the cutting of a parent into its children."""

from __future__ import annotations

from .._markdown.blocks import Outline
from .._plan import Cutting, Plan
from .._text.tape import Tape
from .boundaries import Separators
from .cut import Cut
from .cutter import Cutter
from .joiner import Joiner
from .packer import Packer
from .stripped import StrippedWindow
from .structure import Sentences, Structure
from .window import FixedWindow, Window

NEEDS_OUTLINE = (Cutting.BLOCKS, Cutting.SENTENCES, Cutting.STRIPPED)


def make_cutter(plan: Plan, tape: Tape, outline: Outline | None) -> Cutter | StrippedWindow:
    if plan.cutting is Cutting.WORDS:
        return Window(plan, tape)
    if plan.cutting is Cutting.ANYWHERE:
        return FixedWindow(plan, tape)
    if plan.cutting is Cutting.SEPARATORS:
        return Packer(plan, tape, Separators(plan.separators))
    assert outline
    if plan.cutting is Cutting.STRIPPED:
        return StrippedWindow(plan, tape, outline)
    boundaries = Structure if plan.cutting is Cutting.BLOCKS else Sentences
    return Packer(plan, tape, boundaries(outline))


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
