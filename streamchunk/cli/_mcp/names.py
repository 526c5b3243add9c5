"""How results name places, in words that an agent can pass back as arguments."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from ...context import Context, Passage
from .limits import ELLIPSIS, size_of, start_of

_MAX_NAME = 1_000  # bytes of a doc_id or anchor as it is quoted; one result has several
_KEPT = 100  # bytes of a longer one
NUMBER_LINE = re.compile(r"^\[(\d+)\]$", re.M)  # a context escapes those of its documents


def short(name: str) -> str:
    """The name itself or, if it is huge, a stand-in that the tools take too."""
    if size_of(repr(name)) <= _MAX_NAME:
        return name
    digest = hashlib.sha256(name.encode("utf-8", "surrogatepass")).hexdigest()
    return f"{start_of(name, _KEPT)}{ELLIPSIS}{digest[:12]}"


def may_be_short(name: str) -> bool:
    return ELLIPSIS in name


def in_full(name: str, known: Iterable[str]) -> str:
    """Reverses `short`."""
    return next((each for each in known if short(each) == name), name)


def as_arguments(**values: str | int | None) -> str:
    """Without those that are None."""
    return " ".join(
        f"{key}={short(value) if isinstance(value, str) else value!r}"
        for key, value in values.items()
        if value is not None
    )


def hint(**values: str | int | None) -> str:
    """The last line of a result that is not all there is: all the arguments for the next call."""
    return f"Cut short. Go on with {as_arguments(**values)}."


def staleness(doc_ids: Iterable[str]) -> list[str]:
    return [
        f"warning: the text of {short(each)!r} is stale: its file has changed or cannot be read."
        for each in doc_ids
    ]


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def cited(context: Context) -> str:
    """Its text, with the place of each passage beside its number."""
    return NUMBER_LINE.sub(
        lambda found: citation(context.passages[int(found[1]) - 1]), context.text
    )


def citation(passage: Passage) -> str:
    place = as_arguments(doc_id=passage.doc_id, anchor=passage.anchor)
    if passage.page is None:
        pages = ""
    elif passage.end_page in (None, passage.page):
        pages = f", page {passage.page}"
    else:
        pages = f", pages {passage.page}-{passage.end_page}"
    return f"[{passage.number}] {place} lines {passage.start_line}-{passage.end_line}{pages}"
