"""Quarto and Pandoc: callouts, groups of tabs, and spans."""

import re
from typing import Final

from ..boxes import Box
from ..inline import Inline
from ..labels import label
from ..pairs import Pair
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span, Suffix
from ..state import LINE, State
from .spans import ATTRIBUTE_LIST

_END: Final = Pair(r"\n[ \t>]*:{3,}[ \t]*\n")
_TITLE: Final = re.compile(r"""(?<![\w-])(?:title|name)=(?:"([^"]*)"|'([^']*)')""")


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
    if inline.source.before(found.start()).isalnum() and found[2].lstrip("{ ")[0] not in ".#":
        return None  # as in `grid[i]{x=1}`
    inline.close_with(found.end(1), found.end(), "")
    return found.start() + 1, ""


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
    Span("[", rf"\[((?:[^\[\]\n]++|\[[^\[\]\n]*+\])++)\]({ATTRIBUTE_LIST})", _span),
    Suffix(r"\{-\}"),
]
