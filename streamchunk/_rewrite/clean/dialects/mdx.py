"""What MDX runs and never shows: statements, comments and blanks in braces."""

import re
from typing import Final

from ..brackets import script_end
from ..hidden import hidden
from ..pairs import Pair
from ..rules import NEVER, Dialect, Found, Rule, Span, Suffix
from ..source import MAX_INLINE
from ..state import TAG, State

_IMPORTED: Final = r"(?:type )?(?:[\w$]+,?\s*)?(?:\{[^{}]*\}|\* as [\w$]+)?"
_MODULE: Final = r"""(["'])[^"'\n]+\1(?: (?:with|assert) \{[^{}]*\})?"""
_IMPORT: Final = re.compile(
    rf"(?:import\s+(?:{_IMPORTED}\s*from\s*)?{_MODULE};?[ \t]*)++(?://.*)?(?=\n|\Z)"
)
_NAMES_START: Final = re.compile(r"import [\w$, ]*\{")
_NAMES: Final = Pair(r"\}", stop=r"\n#|```", reach=MAX_INLINE)
_EXPORT: Final = (
    r"export (?:(?:const|let|var) (?:[\w$]+ ?[=:]|[{\[])|\{|\* (?:from|as) "
    r"|type \w+ = |interface \w+ \{"
    r"|(?:default )?(?:(?:async )?function[ *][\w$ ]*\(|class \w+ (?:extends|\{))"
    r"|default (?:[({\[<]|[\w$]+(?:\(|;?\n)))"
)

# Fumadocs writes a heading's id as `[#id]`, and people write tags and tickets so. An id is a slug
# that names a subject. What has a capital first, a ticket's number or a state's name is text.
_STATES: Final = (
    "urgent|important|critical|blocker|blocked|high|medium|low|p[0-4]|todo|to-do|fixme|tbd|wip"
    "|doing|in-progress|pending|waiting|later|someday|draft|done|closed|wontfix|bug|hotfix|idea"
)
_TICKET: Final = r"[a-z]+-?\d{3,}"
_FUMADOCS_ID: Final = rf"(?<= )(?<!\] )\[#(?!(?:{_STATES}|{_TICKET})\])[a-z][\w-]*\]"


def _statement(state: State, found: Found) -> bool:
    source = state.source
    if state.column or not state.is_top_level:
        return False
    if found[0] == "import":
        whole = source.match_paragraph(_IMPORT, state.index)
        if not whole and (brace := source.match(_NAMES_START, state.index)):
            if last := _NAMES.closer(source, brace.end()):
                whole = _IMPORT.match(source.text, state.index, source.line_end(last.end()) + 1)
        end = whole.end() if whole else None
    else:
        end = script_end(source, state.index, is_statement=True)
    if end is None:
        return False
    state.start_block(apart=True)
    return state.go(end, TAG)


RULES: Final[Dialect] = [
    # Not a glob, such as `{/*.js,/*.ts}`.
    *hidden("{", r"\{ ?/\*(?![^\s{}]{0,200}+(?<!\*/)\})", r"\*/ ?\}"),
    Rule("ie", f"import|{_EXPORT}", _statement, interrupts=NEVER),
    Suffix(r"\{/\* *[#\w-]+ *\*/\}|<!-- *#[^\s>]+ *-->"),
    Suffix(_FUMADOCS_ID),
    Span("{", r"""\{(?:" "|' ')\}""", lambda _, found: (found.end(), " ")),
]
