"""What MDX runs and never shows: statements, comments and blanks in braces."""

import re
from typing import Final

from ..brackets import script_end
from ..hidden import hidden
from ..rules import Dialect, Found, Rule, Span
from ..state import TAG, State

_IMPORT: Final = re.compile(
    r"""(?:import\s+(?:(?:type )?(?:[\w$]+,?\s*)?(?:\{[^{}]*\}|\* as [\w$]+)?\s*from\s*)?"""
    r"""(["'])[^"'\n]+\1(?: (?:with|assert) \{[^{}]*\})?;?[ \t]*)++(?://.*)?(?=\n|\Z)"""
)
_EXPORT: Final = (
    r"export (?:(?:const|let|var) (?:[\w$]+ ?[=:]|[{\[])|\{|\* (?:from|as) "
    r"|type \w+ = |interface \w+ \{"
    r"|(?:default )?(?:(?:async )?function[ *][\w$ ]*\(|class \w+ (?:extends|\{))"
    r"|default (?:[({\[<]|[\w$]+(?:\(|;?\n)))"
)


def _statement(state: State, found: Found) -> bool:
    if state.column or not state.is_top_level:
        return False
    if found[0] == "import":
        end = whole.end() if (whole := state.source.match_paragraph(_IMPORT, state.index)) else None
    else:
        end = script_end(state.source, state.index, is_statement=True)
    if end is None:
        return False
    state.start_block(apart=True)
    return state.go(end, TAG)


RULES: Final[Dialect] = [
    *hidden("{", r"\{ ?/\*", r"\*/ ?\}"),
    Rule("ie", f"import|{_EXPORT}", _statement, interrupts=False),
    Span("{", r"""\{(?:" "|' ')\}""", lambda _, found: (found.end(), " ")),
]
