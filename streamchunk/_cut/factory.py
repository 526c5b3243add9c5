"""Which cutter, and which source of boundaries, a plan asks for."""

from __future__ import annotations

from .._parse.document import Document
from .._settings.plan import Cutting, Plan
from .boundaries.markdown import Blocks, Sentences
from .boundaries.separators import Separators
from .boundaries.topics import Topics
from .cutter import Cutter
from .packer import Packer
from .stripped import StrippedWindow
from .window import FixedWindow, Window


def make_cutter(plan: Plan, document: Document) -> Cutter | StrippedWindow:
    match plan.cutting:
        case Cutting.WORDS:
            return Window(plan, document.buffer)
        case Cutting.ANYWHERE:
            return FixedWindow(plan, document.buffer)
        case Cutting.STRIPPED:
            return StrippedWindow(plan, document)
        case Cutting.SEPARATORS:
            return Packer(plan, document, Separators(plan.separators))
        case Cutting.SENTENCES:
            return Packer(plan, document, Sentences(document.outline))
        case Cutting.BLOCKS if plan.embed is not None:
            return Packer(plan, document, Topics(document))
        case Cutting.BLOCKS:
            return Packer(plan, document, Blocks(document.outline))
