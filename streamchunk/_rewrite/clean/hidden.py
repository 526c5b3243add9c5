"""The rules for a pair that no reader sees, and that is dropped with its content."""

import re
from collections.abc import Callable
from typing import Final

from .inline import Inline
from .pairs import Pair
from .rules import ALWAYS, Dialect, Found, Read, Reading, Rule, Span
from .state import TAG, State

ALONE: Final = re.compile(r"[ \t]*(?:\n|</?[A-Z])")
# Whether these start a block depends on what is open, so no rule's record says so.
_MAY_START_BLOCK: Final = r"\n[ \t>]*\d{1,9}[.)] "
_QUOTE: Final = r"|\n[ \t]*>"


def drop_block(state: State, end: int) -> bool:
    """Leave out all up to `end`. It ends a paragraph, but a table goes on below it."""
    if not state.leaf:
        state.start_block(apart=state.in_paragraph)
    return state.go(end, TAG)


def hidden(
    first: str,
    opener: str,
    closer: str,
    *,
    far: str = "",
    far_closer: str = "",
    far_stop: str = "",
    stop: str = "(?!)",
    nests: bool = False,
    own: str = "(?!)",
    interrupts: str = ALWAYS,
    follows_tag: bool = True,
    guard: Callable[[Read], Read] = lambda read: read,
) -> Dialect:
    """A block's rule and a span's, for all from the `opener`, which starts with `first`.

    An opener in prose must not take the pages up to some later closer with it. So the closer is
    looked for within the paragraph, up to a `stop`; lines that start as `own` does go on with it.
    Only an opener that starts a block, and has `far` behind it, may reach further: to a closer at
    which `far_closer` matches, before any `far_stop`. `guard` wraps both rules' functions.
    """
    quoted, unquoted = (
        Pair(closer, f"{stop}|{lines}", is_short=True, opener=opener, nests=nests, own=own)
        for lines in (_MAY_START_BLOCK, _MAY_START_BLOCK + _QUOTE)
    )
    long = Pair(closer, far_stop, opener=opener, nests=nests)
    reaches, ends = re.compile(far), re.compile(far_closer)

    def block(state: State, found: Found) -> bool:
        source = state.source
        last = (quoted if state.is_quoted else unquoted).closer(source, found.end())
        if not last and source.match(reaches, found.end()):
            last = long.closer(source, found.end())
            last = last if last and source.match(ends, last.start()) else None
        if not last or (state.in_paragraph and not source.match(ALONE, last.end())):
            return False  # or the sentence goes on
        return drop_block(state, last.end())

    def span(inline: Inline, found: Found) -> Reading | None:
        last = (quoted if inline.is_quoted else unquoted).closer(inline.source, found.end())
        return (last.end(), "") if last else None

    return [
        Rule(first, opener, guard(block), interrupts=interrupts, follows_tag=follows_tag),
        Span(first, opener, guard(span)),
    ]
