"""Where a JavaScript expression or statement in MDX ends."""

import re
from typing import Final

from .source import MAX_DROPPED, Source

_SHORT: Final = 256  # characters, after a longer one was never closed: that keeps the time linear
_TOKEN: Final = re.compile(r"""[\[\](){}`"'\n]""")
_STRING: Final = re.compile(r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'""")
_TEMPLATE_END: Final = re.compile(r"(?<!\\)`")
_HEADING: Final = re.compile(r"#{1,6} ")
_GOES_ON: Final = ("=", "=>", ",", "?", ":", "+", "&&", "||")


def script_end(source: Source, index: int, is_statement: bool) -> int | None:
    """After the bracket that closes the one at `index`, or at the line end after a statement."""
    text, depth, start = source.text, 0, index
    stop = index + (_SHORT if source.base + index < source.unbalanced_until else MAX_DROPPED)
    while token := source.find(_TOKEN, index, stop - index):
        mark, index = token[0], token.end()
        if mark in "[({":
            depth += 1
        elif mark in "])}":
            depth -= 1
            if depth <= 0 and not is_statement:
                return index
        elif mark == "`":
            if not (closer := source.find(_TEMPLATE_END, index, stop - index)):
                break
            index = closer.end()
        elif mark != "\n":
            if string := source.match(_STRING, index - 1):
                index = string.end()
        elif is_statement and depth <= 0:
            if not text[max(start, index - 8) : index].rstrip().endswith(_GOES_ON):
                source.line_end(index)
                if not text.startswith(("  ", "\t"), index):
                    return index - 1
        elif source.match(_HEADING, index):
            stop = index
    source.unbalanced_until = max(source.unbalanced_until, source.base + index)
    return None
