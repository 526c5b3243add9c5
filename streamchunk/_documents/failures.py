"""A failure stays with its document: which errors do, and how they are told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .._errors import DecodeError, MissingExtraError, StreamchunkError, TokenizerError

# These would be the same for every document, so they end the run.
SETUP_ERRORS = (TokenizerError, MissingExtraError)


class BinaryError(DecodeError):
    """A file is not text at all."""


class Failure(NamedTuple):
    source: str
    error: Exception


def cause_of(error: Exception) -> str:
    """For one file among many. An encoding is never the cure, as it would garble the others."""
    if isinstance(error, BinaryError):
        return f"{error}; convert it to Markdown or, if it is text, save it as UTF-8"
    if isinstance(error, DecodeError):
        return f"{str(error).partition(':')[0]} at byte {error.offset}; save it as UTF-8"
    if isinstance(error, StreamchunkError | OSError):
        return str(error)
    return f"unexpected {type(error).__name__}: {error}"


def raise_first(failures: Sequence[Failure]) -> None:
    """If there is any. Its notes name them all."""
    if not failures:
        return
    source, first = failures[0]
    if isinstance(first, DecodeError):
        first = DecodeError(f"{source}: {cause_of(first)}", first.offset)
    else:
        first.add_note(f"in {source}")
    for source, error in failures[1:]:
        first.add_note(f"{source} failed too: {cause_of(error)}")
    raise first
