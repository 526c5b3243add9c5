"""Display math and LaTeX environments, which stay to the character."""

from __future__ import annotations

import re
from typing import Final

from .blocks import after_columns, write_verbatim
from .marks import Formula
from .state import TAG, State

_MAX_FORMULA: Final = 16384  # characters
_OPENER: Final = re.compile(r"\$\$|\\\[(?=\s|\\[A-Za-z])|\\begin\{[A-Za-z*]{1,32}\}")
# A heading or fence shows that the opener was a stray one.
_NEXT: Final = re.compile(r"\$\$|\\\]|\\(?:begin|end)\{[A-Za-z*]{1,32}\}|\n[ \t]*(?:#{1,6} |```)")
_MAX_NESTED: Final = 64  # starts and ends of environments in one
_LINE_END: Final = re.compile(r"[ \t]*\n")
_PROSE: Final = re.compile(r"\n[ \t]*\n[A-Z][a-z]+(?: [a-z]+){2}")


def formula(state: State) -> bool:
    source, start = state.source, state.index
    if not (opener := source.match(_OPENER, start)) or not (end := _end(state, opener)):
        return False
    text = source.text
    is_display = "\n" in text[start:end] and (opener[0] != "$$" or source.starts_line(end - 2))
    if not source.match(_LINE_END, end) and not is_display:
        return False  # it is part of a sentence
    if not opener[0].endswith("}") and _PROSE.search(text, start, end):
        return False
    state.start_block(apart=True)
    first, *lines = text[start:end].split("\n")
    if quotes := sum(container.is_quoted for container in state.containers):
        lines = [re.sub(rf"^(?:[ \t]*> ?){{1,{quotes}}}", "", line) for line in lines]
    lines = [line[after_columns(line + "\n", 0, state.column) :] for line in lines]
    position = state.write_line(first, source.place(start, start + len(first)))
    write_verbatim(state, lines, start + len(first) + 1, end)
    state.marks.append(Formula(position, state.writer.length - 1, "$$" * (opener[0] == "$$")))
    state.blanks = 1
    return state.go(end, TAG)


def _end(state: State, opener: re.Match[str]) -> int | None:
    closer = opener[0].replace("[", "]").replace("\\begin", "\\end")
    index, depth = opener.end(), 1
    for _ in range(_MAX_NESTED):
        found = state.source.find(_NEXT, index, opener.start() + _MAX_FORMULA - index)
        if not found or found[0][0] == "\n":
            break
        index = found.end()
        depth += -1 if found[0] == closer else found[0] == opener[0]
        if not depth:
            return index
    return None
