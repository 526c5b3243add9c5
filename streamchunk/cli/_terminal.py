"""Writing to a terminal, where a document or a file name must never act as an escape sequence."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import StreamchunkError
from ._streams import is_terminal, write_error

# Control characters but tab and line feed, the bidirectional overrides, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# Quoted values are passed over. A name that is also a plain word counts only where it is a name.
_OPTION = re.compile(
    r"""'[^']*'|"[^"]*"|(?<![\w./-])(heading_level|page_marker|infer_headings|min_size|parent_size"""
    r"|(?:query|passage)_prefix|(?:size|overlap|unit|tokenizer|keywords|prefix|markup|slug|embed"
    r"|separators|delimiter|encoding|budget|model|language|repair|links|stable)"
    r"(?==| must | is required))(?![\w.])(=?)"
)


class ConfigError(StreamchunkError):
    """Its message spells options as the file does, and not as flags."""


def inert(text: str) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def inert_line(text: str) -> str:
    return inert(text).replace("\n", "\\n")


def report(message: str) -> None:
    # On a terminal, the start of the line may hold a progress bar.
    clear = "\r\x1b[K" if is_terminal(sys.stderr) else ""
    write_error(f"{clear}streamchunk: {inert_line(message)}\n")


@contextmanager
def reporting_warnings() -> Iterator[None]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield
    for warning in caught:
        report(f"warning: {as_flags(str(warning.message))}")


def as_flags(message: str) -> str:
    """A message of the library's, with its options spelt as the command takes them."""

    def flag(found: re.Match[str]) -> str:
        return f"--{found[1].replace('_', '-')}{' ' if found[2] else ''}" if found[1] else found[0]

    message = re.sub(r" or a callable(?: \(.*?\))?", "", message)
    listed, separator, options = message.partition("; its options are ")
    options = re.sub(r"(\w+)()", flag, options)
    return _OPTION.sub(flag, listed) + separator + options


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress_bar(wanted: bool, **options: Any) -> Iterator[Any]:
    """A tqdm bar on standard error if that is a terminal, and otherwise None."""
    if not (wanted and is_terminal(sys.stderr)):
        yield None
        return
    from tqdm import tqdm

    with tqdm(leave=False, **options) as bar:
        yield bar
