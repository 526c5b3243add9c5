"""What the tags of template languages share: their arguments, and the way to a closer."""

import re
from typing import Final

from ..._parse.fences import FenceTracker
from .source import MAX_DROPPED, Source

_MAX_PASSED: Final = 256  # closers, fences and headings on the way; then it counts as closed
_ARGUMENT: Final = re.compile(
    r"""
    (?: ([\w-]+) = )?                                       # its name
    (?: " ( (?:[^"\\]|\\.)*+ (?="(?![^\s,])) | [^"]* ) "    # a quote is escaped only if that fits
      | ` ( [^`]* ) `
      | ' ( (?:[^'\\]|\\.)*+ (?='(?![^\s,])) | [^']* ) '
      | ( [^\s"`]+ )
    )
    """,
    re.VERBOSE,
)


def arguments(text: str) -> dict[str, str]:
    """The first that has no name has the key ""."""
    return {found[0]: "".join(found[1:]) for found in _ARGUMENT.findall(text)[::-1]}


def bare_arguments(text: str) -> list[str]:
    """Those without a name, in order."""
    return ["".join(found[1:]) for found in _ARGUMENT.findall(text) if not found[0]]


def closers(pattern: str) -> re.Pattern[str]:
    """For `is_paired`, from a pattern whose one group is a closer's name."""
    return re.compile(pattern + r"|\n[ \t]*(```|~~~)|\n(#{1,6}) ")


def is_paired(source: Source, tokens: re.Pattern[str], name: str, start: int, level: int) -> bool:
    """Whether its closer comes before a heading of at most that level."""
    index, fences = start, FenceTracker()
    for _ in range(_MAX_PASSED):
        if not (found := source.find(tokens, index, start + MAX_DROPPED - index)):
            return False
        index = found.end()
        if found[1] == name:
            break
        if found[2]:
            fences.take(found[2], "")
        elif found[3] and not fences.marks and len(found[3]) <= level:
            return False
    return True
