"""The errors that the library raises."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class StreamchunkError(Exception):
    """The base of every error that streamchunk raises."""


class OptionError(StreamchunkError, ValueError):
    """An option or argument has a value that cannot be used."""


class TokenizerError(OptionError):
    """A tokenizer is unknown, cannot be loaded, or returned something other than a count."""


class DecodeError(StreamchunkError, ValueError):
    """Bytes could not be decoded.

    `offset` is the position of the first bad byte in the document. `chunks` holds the chunks that
    the failed `IncrementalChunker` call completed before that byte, and so could not return.
    """

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.offset = offset
        self.chunks: list[Any] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.offset), self.__dict__


class ConversionError(StreamchunkError, ValueError):
    """A file is encrypted, damaged, wrongly named or too large, or has no text."""


class ConversionWarning(UserWarning):
    """Text is left out: a scanned page has none, or files lack their converter."""


class WrongTypeError(StreamchunkError, TypeError):
    """A piece, source or sink is of a type that cannot be used."""


class UnknownOptionError(OptionError, TypeError):
    """A strategy was given an option that it does not take."""


class StateError(StreamchunkError, RuntimeError):
    """A call came after the document ended or was cut short, or while another was under way."""


class MissingExtraError(StreamchunkError, ImportError):
    """An optional package is not installed."""


@contextmanager
def needs(extra: str, packages: str) -> Iterator[None]:
    """Around the import of an optional package."""
    try:
        yield
    except ImportError as error:
        raise MissingExtraError(
            f"this needs an optional package ({error}): run `pip install {packages}`, "
            f"or `pip install '.[{extra}]'` in streamchunk's checkout"
        ) from error


def describe(value: object) -> str:
    """A value as an error message shows it: short, and with control characters escaped."""
    shown = repr(value)
    return shown if len(shown) <= 120 else shown[:117] + "..."
