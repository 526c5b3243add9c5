"""Quarto and Pandoc: callouts, groups of tabs, and spans."""

import re
from typing import Final

from ..boxes import Box
from ..inline import Inline
from ..labels import label
from ..pairs import Pair
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span, Suffix
from ..state import LINE, State
from .spans import ATTRIBUTE_LIST, WRAPPED_LIST

_END: Final = Pair(r"\n[ \t>]*:{3,}[ \t]*\n")
_TITLE: Final = re.compile(r"""(?<![\w-])(?:title|name)=(?:"([^"]*)"|'([^']*)')""")
_CHARACTERS: Final = r"[^\[\]`\\]++|\\.|`[^`]{1,400}+`|`"
_NESTED: Final = rf"\[(?>(?:{_CHARACTERS}|\[(?>(?:{_CHARACTERS})*)\])*)\]"
_BRACKETED: Final = re.compile(rf"\[(?>(?:{_CHARACTERS}|{_NESTED})*)\]", re.S)
_ATTRIBUTE_LIST: Final = re.compile(ATTRIBUTE_LIST)
_OPENS_LIST: Final = re.compile(r"\{(?:[.#]\w|[\w:-]+=)")


def _box(state: State, found: Found) -> bool:
    kind, named = found[1] or "", _TITLE.search(found[0])
    title = (named[1] or named[2] or "") if named else ""
    is_closed = _END.closer(state.source, found.end() - 1) is not None
    box = Box(":::", label(state.inline, kind, title, start=state.index), is_closed)
    box.has_tabs = "panel-tabset" in found[0]
    box.kind, box.takes_title = kind, not (title or box.has_tabs)
    state.open(box, found.end() - 1)
    return state.go(found.end(), LINE)


def _span(inline: Inline, found: Found) -> Reading | None:
    source, start = inline.source, found.start()
    text = source.match_paragraph(_BRACKETED, start)
    if not text or not source.text.startswith("{", text.end()):
        return None
    attributes = source.match(_ATTRIBUTE_LIST, text.end())
    if not attributes and source.match(_OPENS_LIST, text.end()):
        attributes = source.match_paragraph(WRAPPED_LIST, text.end())
    if not attributes:
        return None
    if source.before(start).isalnum() and attributes[0].lstrip("{ ")[0] not in ".#":
        return None  # as in `grid[i]{x=1}`
    if text[0] == "[]":
        return attributes.end(), ""
    inline.close_with(text.end() - 1, attributes.end(), "")
    return start + 1, ""


_CLASS: Final = r"(?:callout(?:-([a-z]+))?|panel-tabset)"
_THEOREM: Final = (
    r"#(?:thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg)-"
    r"|\.(?:proof|remark|solution|column-margin|aside)(?![\w-])"
)
RULES: Final[Dialect] = [
    Rule(":", rf":{{3,}}+ *\{{[^\n]*?\.{_CLASS}(?![\w-])[^\n]*\}}[: ]*\n", _box, interrupts=UNSURE),
    Rule(":", r":{3,}+ *(?:callout-([a-z]+)|panel-tabset)[: ]*\n", _box, interrupts=UNSURE),
    Rule(
        ":", rf":{{3,}}+ *\{{(?=[^\n]*?(?:{_THEOREM}))()[^\n]*\}}[: ]*\n", _box, interrupts=UNSURE
    ),
    Span("[", r"\[(?![^\[\]\\\n]*+\][^{])", _span),
    Suffix(r"\{-\}"),
]
