"""A chunk's `text`, taken apart again."""

from __future__ import annotations

import re
from typing import NamedTuple

from ._chunk import Chunk
from ._markdown.captions import CAPTION

# Lines with which something repeated may begin: a fence or a table's header; a label or an item.
_SURELY_REPEATED = re.compile(
    r"(?m)(?:^[ >]*(?:(?:[-+*]|\d+[.)]) +)*)?(?:```|~~~|\$\$\n|\|.*\n[ >]*\|[ :]*-)"
    r"|^[^\n|]*\|.*\n[ >]*:?-"
)
_LABEL = re.compile(r"(?m)(?:^[ >]*|(?<=: ))\*\*.*\*\*:?\n\n|^[ >]*(?:[-+*]|\d+[.)])(?: .*)?\n")
# A table's caption is the last line before its header. A bold one may have been shortened.
_LAST_LINE = re.compile(r"(?m)^(.+)\n\n[ >]*\Z")
_WORDED_CAPTION = re.compile(rf"{CAPTION.pattern}|[ >]*\**Table:")
_BOLD = re.compile(r"[ >]*(?:\*\*|__)")
_NAMING = 12  # characters of a title that show it, even if it was shortened


class Parts(NamedTuple):
    prefix: str
    opener: str  # repeated labels, a table's header or a fence
    body: str
    closer: str


def parts(chunk: Chunk) -> Parts:
    """A heading's own chunk has only its body."""
    head, found, closer = chunk.text.rpartition(chunk.body) if chunk.body else ("", "", "")
    if chunk.kind == "heading" or not found:
        return Parts("", "", chunk.body, "")
    length = chunk._prefix_length
    length = _stored_prefix_length(chunk, head) if length is None else length
    return Parts(head[:length], head[length:], chunk.body, closer)


def _stored_prefix_length(chunk: Chunk, head: str) -> int:
    """What is repeated has few forms, and a line that names a title or the metadata is not it."""
    start, names = 0, _names(chunk)
    if head.startswith("# ") and chunk.headings and (end := head.find("\n")) == head.find("\n\n"):
        if head[2:end].rpartition(" > ")[2] in chunk.section:
            start, names = end + 2, []
    sure = _SURELY_REPEATED.search(head, start)
    stop = sure.start() if sure else len(head)

    def is_of_prefix(line: re.Match[str]) -> bool:
        """A prefix has no need to give a name twice."""
        before = head[: line.start()].casefold()
        return any(name in line[0].casefold() and name not in before for name in names)

    for label in _LABEL.finditer(head, start, stop):
        if not is_of_prefix(label):
            return label.start()
    if last := _LAST_LINE.search(head, start, stop):
        is_title = not last.start() and last[1].strip("*_") in (chunk.section, *chunk.headings)
        if _WORDED_CAPTION.match(last[1]) and not is_title:
            return last.start()
        if _BOLD.match(last[1]) and not is_of_prefix(last):
            return last.start()
    return stop


def _names(chunk: Chunk) -> list[str]:
    values = [
        v
        for value in chunk.metadata.values()
        for v in (value if isinstance(value, list) else [value])
    ]
    names = [*chunk.headings, chunk.doc_id, *map(str, values)]
    return [name[:_NAMING].casefold() for name in names if name]
