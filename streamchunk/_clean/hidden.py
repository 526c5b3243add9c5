"""The rules for a pair that no reader sees, and that is dropped with its content."""

import re
from typing import Final

from .inline import Inline
from .rules import UNSURE, Dialect, Found, Reading, Rule, Span
from .source import Pair
from .state import TAG, State

ALONE: Final = re.compile(r"[ \t]*(?:\n|</?[A-Z])")


def hidden(first: str, opener: str, closer: str, is_short: bool = False) -> Dialect:
    """One that `is_short`, or that opens inside a paragraph, must close in that paragraph."""
    near = Pair(closer, stop=r"\n[ \t]*(?:\n|<!--)")
    far = near if is_short else Pair(closer)

    def block(state: State, found: Found) -> bool:
        last = state.source.closer(far, found.end())
        if not last or (state.in_paragraph and not state.source.match(ALONE, last.end())):
            return False  # or the sentence goes on
        if not state.leaf:
            state.start_block(apart=state.in_paragraph)
        return state.go(last.end(), TAG)

    def span(inline: Inline, found: Found) -> Reading | None:
        last = inline.source.closer(near, found.end())
        return (last.end(), "") if last else None

    return [Rule(first, opener, block, UNSURE, first != "%"), Span(first, opener, span)]
