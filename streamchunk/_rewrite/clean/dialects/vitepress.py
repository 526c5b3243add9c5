"""VitePress, mdBook and wikis: what they include or generate, and groups of code."""

from typing import Final

from ..rules import UNSURE, Dialect, Found, Rule, Span
from ..state import CODE, Container, State
from .blocks import drop_line, open_fence


def _labelled_code(state: State, found: Found) -> bool:
    if not state.matched or state.containers[state.matched - 1].kind != "code-group":
        return False
    state.source.keep(*found.span(3))
    state.open(Container("code", "", found[3].strip()), found.end(3))
    open_fence(state, found[1], ends="code")
    state.source.keep(found.start(), found.end(2))
    state.writer.put(found[1] + found[2], state.source.place(state.index, found.end() - 1))
    return state.go(found.end() - 1, CODE)


_INCLUDE: Final = r"\{\{#(?:include|rustdoc_include|playground) [^{}\n]+\}\}"
_LABELLED: Final = r"(`{3,}+|~{3,}+) ?([\w+#-]*+)[^`\[\n]*+\[([^`\n]+)\][^`\]\n]*\n"
RULES: Final[Dialect] = [
    Rule("`~", _LABELLED, _labelled_code, interrupts=UNSURE),
    Rule("[", r"\[\[(?i:toc|_toc_|_tosp_)\]\][ \t]*\n", drop_line),
    Rule("<", r"<<< +[@.\w~-]*[/.][\w/.-][^\s]*(?: *[{\[][^\n]*[}\]])?[ \t]*\n", drop_line),
    Rule("{", rf"{_INCLUDE}[ \t]*\n", drop_line),
    Span("{", _INCLUDE, lambda _, found: (found.end(), "")),
]
