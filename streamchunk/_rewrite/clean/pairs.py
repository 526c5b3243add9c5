"""Pairs of delimiters as data, and the one search for a closer.

A pair's closer, its stops and its inner openers are joined into one pattern, so the search reads
the text once. It may raise `NeedMoreText`. A failed search is remembered in the `Source`, or a
text of openers would take quadratic time.
"""

import re
from typing import Final

from ..._parse.fences import FenceTracker
from ..._parse.scanner import LINE_HEAD
from .rules import Found
from .source import MAX_DROPPED, Source

# These two keep the time linear in a text of openers that never close.
_MAX_IN_CODE: Final = 64  # closers that do not count, on the way to one that does
_MAX_DEPTH: Final = 32  # pairs of one kind within each other
_FENCE: Final = re.compile(r"-*[ \t>]*(?:(?:[-+*]|\d+[.)]) +)?(`{3,}+|~{3,}+)([^`\n]*+)(?!`)")
_NEXT_FENCE: Final = re.compile(r"\n(?=[ \t>]*(?:(?:[-+*]|\d+[.)]) +)?(?:```|~~~))")
_CODE_SPAN: Final = re.compile(r"(?<![\w`])(`++)(?>(?:[^`]++|(?!\1(?!`))`++)+)\1")


class Pair:
    """It ends at its `closer`, unless a `stop` or the end of its reach comes first.

    One that `is_short` also stops where a block starts, but for lines that start as `own` does.
    With an `opener`, it is one that hides text, and a closer in code closes nothing.
    """

    def __init__(
        self,
        closer: str,
        stop: str = "",
        reach: int = MAX_DROPPED,
        is_short: bool = False,
        opener: str = "",
        nests: bool = False,
        own: str = "(?!)",
    ) -> None:
        self._tokens = f"(?P<closer>{closer})|{stop or '(?!)'}"
        if nests:
            self._tokens += f"|(?P<inner>{opener})"
        self._own = rf"(?!\n[ \t>]*(?:{closer}|{own}))" if is_short else ""
        self._opener = re.compile(opener) if opener else None
        self._reach = reach
        self._patterns: dict[str, re.Pattern[str]] = {}  # compiled on first use

    def closer(self, source: Source, start: int) -> Found | None:
        blocks = source.block_start.pattern if self._own else ""
        if (pattern := self._patterns.get(blocks)) is None:
            lines = f"|{self._own}{blocks}" if blocks else ""
            pattern = self._patterns[blocks] = re.compile(self._tokens + lines)
        low, high = source.stray.get(self._tokens, (0, 0))
        if low < source.base + start < high:
            return None
        index, depth, skipped, in_code = start, 1, 0, 0
        while depth <= _MAX_DEPTH and in_code < _MAX_IN_CODE:
            found = source.find(pattern, index, start + self._reach - index)
            if not found or not found.lastgroup:
                break
            if skipped and self._opener and depth == 1 and found.lastgroup == "closer":
                again = self._opener.search(source.text, index, found.start())
                if again and not _end_of_code(source, index, again.start()):
                    break  # the closer is that one's
            if self._opener and (end := _end_of_code(source, index, found.start())):
                index = skipped = end
                in_code += 1
                continue
            index, depth = found.end(), depth + (1 if found.lastgroup == "inner" else -1)
            if not depth:
                return found
        if skipped:  # the openers on the way would fare no better, and must not cost as much
            source.stray[self._tokens] = source.base + start, source.base + skipped
        return None


def _end_of_code(source: Source, start: int, index: int) -> int:
    """That of the fence or code span which began after `start` and holds the index, or 0."""
    text, fences = source.text, FenceTracker()
    if text.find("`", start, index) < 0 and text.find("~~~", start, index) < 0:
        return 0
    for line in [start, *[found.end() for found in _NEXT_FENCE.finditer(text, start, index + 3)]]:
        if fence := _FENCE.match(text, line, index):
            if fences.marks or fence.end() < index:
                fences.take(fence[1], fence[2])
    if fences.marks:
        return _end_of_fence(source, index, fences)
    low = max(start, index - LINE_HEAD)
    low = max(low, text.rfind("\n", low, index))
    spans = _CODE_SPAN.finditer(text, low, source.line_end(index))
    return next((span.end() for span in spans if span.start() < index < span.end()), 0)


def _end_of_fence(source: Source, start: int, fences: FenceTracker) -> int:
    index = start
    for _ in range(_MAX_IN_CODE):
        if not (line := source.find(_NEXT_FENCE, index, start + MAX_DROPPED - index)):
            break
        index = line.end()
        if (fence := source.match(_FENCE, index)) and fence[1].startswith(fences.marks):
            if fences.is_closed_by(fence[1], fence[2]):
                return fence.end(1)
            break
    # It was left open, as in a draft that was commented out: a closer that starts its line counts.
    return 0 if source.text[max(0, start - 16) : start].rstrip(" ").endswith("\n") else start + 1
