"""How long a result may be, and ways to stay within that. Clients refuse longer ones whole."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable

from ..._text.words import without_surrogates

MAX_RESULT = 24_000  # bytes of UTF-8, so never the 25,000 tokens at which a client refuses
MAX_WARNING = 1_000  # bytes, which leaves nearly all of a result to the answer
MAX_TITLE = 500  # bytes, where a title only says what is below it; `read` gives it whole once
ELLIPSIS = "…"


def size_of(text: str) -> int:
    """A lone surrogate is as long as the character that replaces it."""
    return len(text.encode("utf-8", "surrogatepass"))


def start_of(text: str, size: int) -> str:
    """The whole characters that fit in so many bytes."""
    return without_surrogates(text[:size]).encode()[:size].decode("utf-8", "ignore")


def clipped(text: str, size: int) -> str:
    if size_of(text) <= size:
        return without_surrogates(text)
    return start_of(text, size - size_of(ELLIPSIS)) + ELLIPSIS


def most_that_fit(count: int, page: Callable[[int], str], room: int) -> int:
    """How many of `count` items a page can show. `page` gives the text with so many of them."""
    if size_of(page(count)) <= room:  # it may fit where one less does not, as it needs no hint
        return count
    return bisect_right(range(1, count), room, key=lambda shown: size_of(page(shown)))
