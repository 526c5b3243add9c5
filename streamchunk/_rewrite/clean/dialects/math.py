"""Math and LaTeX environments, which stay to the character."""

import re
from typing import Final

from ..inline import Inline
from ..marks import Formula
from ..pairs import Pair
from ..rules import Dialect, Found, Reading, Rule, Span
from ..source import MAX_INLINE, Source
from ..state import TAG, State
from .blocks import after_columns, write_verbatim

# A formula is held until it closes. Beyond this or `_MAX_NESTED`, it is read as Markdown.
_MAX_FORMULA: Final = 16384  # characters
# A heading or fence shows that the opener was a stray one.
_NEXT: Final = re.compile(r"\$\$|\\\]|\\(?:begin|end)\{[A-Za-z*]{1,32}\}|\n[ \t]*(?:#{1,6} |```)")
_MAX_NESTED: Final = 64  # starts and ends of environments in one
_LINE_END: Final = re.compile(r"[ \t]*\n")
_PROSE: Final = re.compile(r"\n[ \t]*\n[A-Z][a-z]+(?: [a-z]+){2}")
_DOLLARS: Final = re.compile(
    r"""
      \$\$ [^$]+ \$\$
    | \$ (?! [^$]* (?: \]\( | ` | </ | <br ) )          # no link, code or tag is cut in two
      (?: [^\s$] [^$\n]*+ (?<![\s\\])                   # it has no blank at either end,
        | (?=[^$]*[\\^_]) [ ] [^$\n]+ [ ] )             # or both, around what is surely LaTeX
      \$ (?!\d)                                         # as the second of two prices would
    """,
    re.VERBOSE,
)
_BRACKETS: Final = re.compile(r"\\\(((?:(?!\\[()]).)*)\\\)|\\\[((?:(?!\\[\[\]]).)*)\\\]", re.S)
_IS_LATEX: Final = re.compile(r"\A\s.*\s\Z|\\[A-Za-z]|(?<!\\)[\^_]", re.S)
_OPENERS: Final = r"\$\$?|\\[(\[]|\\begin\{"
_SPANS: Final = re.compile(rf"`[^`]*`|\$\$[^$]*\$\$|\$[^$\n]+\$|\\\$|{_OPENERS}")
_NO_FORMULA: Final = r"\n[ \t>]*(?:\n|#{1,6} |```|~~~|[=-]{3,}[ \t]*\n)"
_OVER_LINES: Final = {
    opener: Pair(closer, _NO_FORMULA, MAX_INLINE)
    for opener, closer in [
        ("$$", r"\$\$"),
        ("$", r"\$(?!\d)"),
        ("\\(", r"\\\)"),
        ("\\[", r"\\\]"),
        ("\\begin{", r"\\end\{[A-Za-z*]{1,32}\}"),
    ]
}
_OPERATOR_LINE: Final = re.compile(r"\n[ \t>]*[=-]{1,2}[ \t]*\n")
_IS_DISPLAY: Final = re.compile(r"\A[ \t]*\n.*\n[ \t>]*\Z|\\[A-Za-z]|[\^_]\{|\^\w", re.S)


def _formula(state: State, opener: Found) -> bool:
    source, start = state.source, state.index
    if not (end := _end(state, opener)):
        return False
    text = source.text
    is_display = "\n" in text[start:end] and (opener[0] != "$$" or source.starts_line(end - 2))
    is_in_sentence = not source.match(_LINE_END, end) and not is_display
    if is_in_sentence or (not opener[0].endswith("}") and _PROSE.search(text, start, end)):
        return False
    state.start_block(apart=True)
    first, *lines = text[start:end].split("\n")
    if quotes := sum(container.is_quoted for container in state.containers):
        lines = [re.sub(rf"^(?:[ \t]*> ?){{1,{quotes}}}", "", line) for line in lines]
    lines = [line[after_columns(line + "\n", 0, state.column) :] for line in lines]
    source.keep(start, end)
    position = state.write_line(first, source.place(start, start + len(first)))
    write_verbatim(state, lines, start + len(first) + 1, end)
    state.marks.append(
        Formula(position, state.writer.length - 1, "$$" if opener[0] == "$$" else "")
    )
    state.blanks = 1
    return state.go(end, TAG)


def _end(state: State, opener: Found) -> int | None:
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


def _span(inline: Inline, opener: Found) -> Reading | None:
    source, start = inline.source, opener.start()
    if opener[0][0] == "$":
        found = source.match(_DOLLARS, start)
    else:
        found = source.match_paragraph(_BRACKETS, start) if opener[0] != "\\begin{" else None
        found = found if found and _IS_LATEX.search(found[1] or found[2] or "") else None
    if found:
        return inline.verbatim(start, found.end())
    if not (end := _end_over_lines(source, opener)):
        return None
    inline.opaque_until = source.base + end
    return inline.verbatim(start, end)


def _end_over_lines(source: Source, opener: Found) -> int:
    """Of a formula that opens in a line of text, and whose next lines may look like blocks."""
    if not (closer := _OVER_LINES[opener[0]].closer(source, opener.end())):
        return 0
    content = source.text[opener.end() : closer.start()]
    is_sure = opener[0] != "$" and "\n" in content and _IS_DISPLAY.search(content)
    return closer.end() if is_sure or _OPERATOR_LINE.search(content) else 0


def is_in_formula(source: Source, start: int, index: int) -> bool:
    """Whether one that opens in the text from `start` goes on past the index."""
    for found in _SPANS.finditer(source.text, start, index):
        if found[0] in _OVER_LINES and _end_over_lines(source, found) > index:
            return True
    return False


RULES: Final[Dialect] = [
    Rule("$", r"\$\$", _formula, follows_tag=True),
    Rule(
        "\\",
        r"\\\[(?=\s|\\[A-Za-z])|\\begin\{[A-Za-z*]{1,32}\}",
        _formula,
        interrupts=r"\\begin\{|\\\[\n",
    ),
    Span("$\\", _OPENERS, _span),
]
