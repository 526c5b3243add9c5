"""Jekyll's kramdown, and the boxes that its sites write in HTML."""

import re
from typing import Final

from ...._text.breaks import Anchor
from ..boxes import Box
from ..hidden import hidden
from ..labels import TYPES
from ..pairs import Pair
from ..rules import NEVER, UNSURE, Dialect, Found, Rule
from ..state import TAG, State
from ..tags import read_tag
from .blocks import drop_line

_TOC: Final = r"\{: ?toc ?\}[ \t]*\n"
_TOC_BELOW: Final = re.compile(r"[ \t]*" + _TOC)
_NOTES: Final = TYPES - {"summary", "example", "faq", "abstract"} | {
    "admonition",
    "alert",
    "callout",
}
_END: Final = Pair(r"</(?:div|aside)>")


def _contents(state: State, found: Found) -> bool:
    """The item above `{:toc}` is replaced by the list."""
    below = state.source.match(_TOC_BELOW, found.end())
    return below is not None and drop_line(state, below)


def _id_below_heading(state: State, found: Found) -> bool:
    position = state.writer.length
    if position != state.heading_end or state.source.before(state.index - 1) == "\n":
        return False
    state.marks.append(Anchor(position, position, found[1]))
    return drop_line(state, found)


def _note(state: State, found: Found) -> bool:
    if not _NOTES & set(found[1].split()) or not (tag := read_tag(state.source, state.index)):
        return False
    box = Box(tag.name, is_closed=_END.closer(state.source, tag.end) is not None)
    box.takes_title, state.inline.is_raw = True, "markdown" not in tag.attributes
    state.open(box)
    return state.go(tag.end, TAG)


RULES: Final[Dialect] = [
    # The end of the text stands for a next line that is out of the opener's sight.
    Rule("*-+1", r"(?:[*+-]|1\.) [^\n]*+\n(?=[ \t]*\{:|\Z)", _contents, interrupts=NEVER),
    Rule("{", rf"{_TOC}|\{{::options [^\n]*/\}}[ \t]*\n", drop_line),
    Rule(
        "{",
        r"\{:(?: *\.[\w-]+)* *#([\w:-]+)[^{}\n]*\}[ \t]*\n",
        _id_below_heading,
        interrupts=NEVER,
    ),
    *hidden("{", r"\{::comment\}", r"\{:/(?:comment)?\}"),
    Rule(
        "<",
        r"""<(?:div|aside) [^<>]*?\bclass=["']([^"'<>]*)["']""",
        _note,
        interrupts=UNSURE,
        follows_tag=True,
    ),
]
