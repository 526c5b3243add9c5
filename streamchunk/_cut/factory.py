"""Which cutter a plan asks for."""

from __future__ import annotations

from .._markdown.blocks import Outline
from .._plan import Cutting, Plan
from .._text.tape import Tape
from .boundaries import Separators
from .cutter import Cutter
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
