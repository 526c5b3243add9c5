"""DeepSeek-OCR: the box that it draws around each block or word, and its last token."""

from typing import Final

from ..inline import Inline
from ..rules import Dialect, Found, Reading, Rule, Span
from ..state import BLOCK, LINE, State

_KIND: Final = (
    r"(?:text|title|image|figure|table|equation|formula|list|code|header|footer|footnote|caption"
    r"|(?:sub|image|figure|table|page|equation|formula)_[a-z]{1,16})"
)
# A box with more than 400 characters of words or 800 of coordinates is text.
_COORDINATES: Final = r"<\|/ref\|> ?<\|det\|>\[\[\d[\w ,.\[\]]{0,800}+<\|/det\|>"
_BLOCK_BOX: Final = rf"<\|ref\|>{_KIND}{_COORDINATES}[ \t]*+"
_WORDS_BOX: Final = rf"<\|ref\|>([^\n]{{0,400}}?){_COORDINATES}"
_END_OF_OUTPUT: Final = r"<｜end▁of▁sentence｜>[ \t]*+(?=\n)"


def _block_box(state: State, found: Found) -> bool:
    end = found.end()
    state.start_block(apart=True)
    if state.source.text.startswith("\n", end):
        return state.go(end + 1, LINE)
    state.indent_start = state.source.base + end
    return state.go(end, BLOCK)


def _words_box(inline: Inline, found: Found) -> Reading:
    """Asked for plain OCR, the model puts the page's own words where a block's kind would be."""
    inline.close_with(found.end(1), found.end(), "")
    return found.start(1), inline.space(inline.last)


RULES: Final[Dialect] = [
    Rule("<", _BLOCK_BOX, _block_box, follows_tag=True),
    Span("<", _WORDS_BOX, _words_box),
    Span("<", _END_OF_OUTPUT, lambda _, found: (found.end(), "")),
]
