"""Containers that are not tags: `:::`, `///`, `!!!`, `???`, `===` and callouts; and `%%`."""

import re
from typing import Final

from ..hidden import hidden
from ..labels import TYPES, label
from ..rules import UNSURE, Dialect, Found, Rule
from ..state import LINE, Container, State

_OPTION: Final = re.compile(
    r" {4,}(?:(?:open|new|select): (?i:true|false)|(?:type|markdown): \w+|attrs: \{.*\}) *\n"
)
# Lines of options under a `///` opener; more are text.
_MAX_OPTIONS: Final = 4
_LETTER: Final = r"A-Za-z\xc0-\u1fff\u3040-\ud7ff"  # in any script, with its combining marks
_CLASS: Final = rf"inline|end|annotate|highlight|[a-z]+(?:-[a-z]+)+|{'|'.join(sorted(TYPES))}"
_QUOTED_TITLE: Final = re.compile(rf"""[a-z -]*(?:"(.*)"|'(.*)')\s*|(?: +(?:{_CLASS}))*\s*""")
_BODY: Final = re.compile(r" {4}|\t")
# What follows the kind in a `:::` line, unless all of it is the title.
_TITLE: Final = re.compile(
    r"""
      \s* \[ (.*) \] (?:\{.*\})? \s*\Z                                  # [Title]{attributes}
    | .*? \b (?<!aria-) (?:title|label|name|summary|caption|cap) = "([^"]*)"
    | \s* \{ .*                                                         # attributes alone
    | ([^{}]*) \{ [ ]* (?: open | [.\#][^{}]* | [\w-]+=[^{}]* )         # Title {attributes}
      (?:[ ][^{}]*)? \}\Z
    | [^{]* \}\Z                                                        # the rest of {.kind ...}
    | (?> [^{"] | "(?:[^"\\]|\\.)*+" )* \}\Z                            # with braces in its values
    | (?: \s+ [\w-]+="[^"]*" )+ \Z
    """,
    re.VERBOSE,
)


def _fenced(state: State, found: Found) -> bool:
    name = found[0][:3]
    kind, title = found[1] or "", (found[2] or found[3] or "").rstrip(": ")
    end = found.end()
    if not found[0].strip(name + " \n"):
        state.close(name)
        state.blanks = 1
    elif "." in kind:  # mkdocstrings names an object, and has no closer
        state.source.keep(found.start(1), found.end())
        state.write_block(kind + title, found.end() - 1)
    else:
        if name == ":::" and (bracketed := _TITLE.match(title)):
            title = bracketed[1] or bracketed[2] or bracketed[3] or ""
        elif name == "///" and kind == "html":
            title = ""  # a selector
        for _ in range(_MAX_OPTIONS if name == "///" else 0):
            end = option.end() if (option := state.source.match(_OPTION, end)) else end
        text = label(state.inline, kind, title, start=state.index)
        state.open(container := Container(name, "", text, loose=True), found.end() - 1)
        container.kind = kind
        if found[0].rstrip().endswith(" :::"):
            state.close(name)
    return state.go(end, LINE)


def _indented(state: State, found: Found) -> bool:
    kind, quoted = found[1], _QUOTED_TITLE.fullmatch(found[2])
    title = (quoted[1] or quoted[2] or "") if quoted else found[2]
    if (found[0][0] == "=" and (kind or not quoted)) or not (kind or title):
        return False
    is_spaced = state.source.before(found.start(1)) == " " or not kind
    if not ((quoted or kind.lower() in TYPES) and (is_spaced or kind in TYPES)):
        # As in `!!!Hurray`, unless its body shows what it is.
        if kind.isascii() or not _has_body(state, found.end()):
            return False
    container = Container("!!!", "", _label_or_kind(state, kind, title))
    container.column, container.kind = state.column + 1, kind
    state.open(container, found.end() - 1)
    return state.go(found.end(), LINE)


def _has_body(state: State, index: int) -> bool:
    index = index + 1 if state.source.line_end(index) == index else index
    return state.source.match(_BODY, index) is not None


def _label_or_kind(state: State, kind: str, title: str) -> str:
    if text := label(state.inline, kind, title, start=state.index):
        return text
    state.inline.keep(kind, state.index)
    return kind.capitalize()


def unquote(state: State) -> Container | None:
    """The quote that opens on this line, which is then written without its marks."""
    if not 0 < state.matched == len(state.containers):
        return None
    quote = state.containers[-1]
    if not quote.is_quoted or quote.is_written or quote.name:
        return None
    quote.name, quote.marker, quote.margin = "[!", "", ""
    return quote


def _callout(state: State, found: Found) -> bool:
    if not (quote := unquote(state)):
        return False
    quote.kind = found[1]
    state.set_label(quote, _label_or_kind(state, found[1], found[2]), state.index, found.end() - 1)
    return state.go(found.end(), LINE)


_KIND: Final = rf"[{_LETTER}][\w{_LETTER}.-]*+"
_COLONS: Final = rf":{{3,}}+ *(?:\{{?\.?(?:callout-)?({_KIND})\}}?([^\n]*)|(\{{[^\n]*\}}) *)?\n"
_SLASHES: Final = rf"/{{3,}}+ *(?:((?![A-Z])[{_LETTER}][\w{_LETTER}-]*) *(?:\|([^\n]*))?)?()\n"
_MARKS: Final = r"(?:!!!|\?\?\?\+?|===[!+]{0,2})"
_BLOCK_TAG: Final = r"</?(?:p|li|div|h[1-6]|t[dhr])>"
# A closer that is rather an operator, or is spoken of, since no aside ends in such a word.
_NO_CLOSER: Final = (
    r"(?:\d|\)|\b[a-z]) %% (?:[\d(]|[b-z]\b)"
    r"|\b(?:and|or|but|the|an?|as|by|of|with|than|[Uu]se|[Ww]rite|[Tt]ype) %%[ ,.]+\w"
)
_SPOKEN_OF: Final = r"(?:(?<=\bUse %%)|(?<=\bType %%)|(?<=\bWrite %%)) (?:for|to|in|as|when)\b"
RULES: Final[Dialect] = [
    Rule(":", _COLONS, _fenced, interrupts=":::"),
    Rule("/", _SLASHES, _fenced, interrupts="///"),
    Rule(
        "!?=", rf"{_MARKS} *+([{_LETTER}-]*)([^\n]*)\n", _indented, interrupts=rf"{_MARKS} *[\w\"']"
    ),
    Rule("[", rf"\[!([{_LETTER}-]+)(?:\|[^\]\n]*)?\][+-]?([^\n]*)\n", _callout, interrupts=UNSURE),
    # Not `100%%`. Neither a notebook's `%%time` nor R's `8 %% 2` pairs with another paragraph's.
    *hidden(
        "%",
        rf"(?<!\S)%%(?!(?<=\d %%) \d|{_SPOKEN_OF})",
        r"%%(?!\w)",
        far=r"\s",
        far_closer=r"(?<=\n)|%%[ \t]*\n",
        stop=f"{_BLOCK_TAG}|{_NO_CLOSER}",
        follows_tag=False,
    ),
]
