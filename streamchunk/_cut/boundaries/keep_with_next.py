"""Blocks that belong together: a lead-in, caption, heading or wrapper, and what it is about."""

from __future__ import annotations

import re
from typing import Final

from ..._parse.blocks import HEADING, HTML, PARAGRAPH, Block
from ..._text.buffer import View, trim_end
from ..._text.captions import CAPTION, FIGURE_CAPTION
from .prose import is_unfinished

_SHORT_LEAD_IN: Final = 160  # characters; a paragraph this short introduces code or a table

_ENDS_IN_COLON: Final = re.compile(r"[:：][*_]{0,3}\Z")
_BOLD_OR_QUESTION: Final = re.compile(
    rf"[> ]*(?:(\*\*\*?|__)[^*\n]+\1:?|[^\n]{{1,{_SHORT_LEAD_IN}}}[?？؟][*_]{{0,3}})"
)
# Wrappers of docs sites: an HTML or MDX tag on its own, or an admonition's first or last line.
_FIRST_LINE: Final = re.compile(
    r"(?:<[A-Za-z][^\n]*(?<![/-])>|(?:/{3,}|:{3,}|!!!|===) ?[\w\"][^\n]*)\Z"
)
_LAST_LINE: Final = re.compile(r"(?:</[A-Za-z][\w.-]*>|/{3,}|:{3,})[ \t]*(?:\n|\Z)")


def keep_with_next(view: View, above: Block, block: Block, after: int, index: int) -> int:
    """How much it hurts to part two blocks, from 0 to 3. `block` starts at `index`."""
    text = view.text
    if above.kind is HEADING or block.follows_label:
        return 2
    if text[index] in "</:" and _LAST_LINE.match(text, index, view.end):
        return 1
    if above.kind not in (PARAGRAPH, HTML) or above.margin > block.margin:
        return 0
    if block.listed and above.listed and block.depth % 2:
        return 0  # the next item of a list
    start = max(after, above.start - view.base)
    is_prose = above.kind is block.kind is PARAGRAPH and not block.listed and text[start].isalpha()
    if is_prose and text.endswith(".\n\n", start, index):
        return 0  # the usual case, which none of the rules below is about
    lead = text[start : trim_end(text, start, index)]
    introduces = block.kind.is_introduced or (block.listed and not above.listed)
    if not above.is_label and _BOLD_OR_QUESTION.fullmatch(lead):
        return 3
    if block.kind is HTML and CAPTION.match(lead):
        return 2  # a converter's placeholder for the figure
    if lead.startswith(("![", "<img")) and FIGURE_CAPTION.match(text, index, view.end):
        return 1
    if above.kind is HTML:
        opens = _FIRST_LINE.match(lead) and "</" not in lead
        return 2 + introduces if opens else 0
    if _ENDS_IN_COLON.search(lead, len(lead) - 4) or _FIRST_LINE.match(lead):
        return 2 + introduces
    if block.kind is PARAGRAPH and text[index].islower() and is_unfinished(lead):
        return 1  # one sentence, which a converter broke at a column or page
    return 3 if introduces and (len(lead) <= _SHORT_LEAD_IN or CAPTION.match(lead)) else 0
