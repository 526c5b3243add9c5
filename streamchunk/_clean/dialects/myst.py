"""MyST: directives, roles, labels and breaks between cells."""

import re
from typing import Final

from ..boxes import Box
from ..inline import Inline
from ..labels import TYPES, label
from ..pairs import Pair
from ..rules import UNSURE, Dialect, Found, Reading, Rule, Span
from ..state import LINE, State
from .blocks import drop_line, write_code
from .phrases import marks_around
from .spans import ATTRIBUTE_LIST

_MAX_OPTION_LINES: Final = 64
_OPTION: Final = re.compile(r"[ \t>]*:([\w-]+):(?:[ \t]+([^\n]*))?\n")
_YAML_OPTION: Final = re.compile(r"[ \t>]*(?:([\w-]+):(?:[ \t]+([^\n]*))?|(?=\S)[^`:\n]*)\n")
_RULE: Final = re.compile(r"[ \t>]*---[ \t]*\n")
_VERSIONS: Final = {
    "versionadded": "Added in version",
    "versionchanged": "Changed in version",
    "versionremoved": "Removed in version",
}
# Prose, with its title for an argument; and prose whose argument is a file, a class or a layout.
_TITLED: Final = TYPES | set(
    "admonition dropdown toggle card grid-item-card tab-item tab margin sidebar aside topic rubric "
    "epigraph highlights pull-quote blockquote centered table list-table exercise solution proof "
    "versionadded versionchanged versionremoved".split()
)
_UNTITLED: Final = frozenset(
    "figure figure-md image subfigure grid grid-item tab-set tab-set-code card-carousel div "
    "container compound glossary hlist line-block only button-ref button-link".split()
)
_UNSEEN: Final = frozenset(
    "toctree tableofcontents contents include literalinclude bibliography index".split()
)
_CODE: Final = frozenset("code code-block code-cell sourcecode math mermaid eval-rst raw".split())
_ENDS: Final = {mark: Pair(rf"\n[ \t>]*{mark}{{3,}}[ \t]*(?=\n)") for mark in "`~:"}
_ROLE: Final = re.compile(r"\{([\w:+.-]+)\}(`++)((?>(?:[^`]++|(?!\2(?!`))`++)+))\2")
_MARKED: Final = {name: name[:3] for name in "sub subscript sup superscript del delete".split()} | {
    "strike": "del"
}
_ICON: Final = re.compile(r"octicon|fa[bsr]?|material-\w+|icon")
_CODE_ROLE: Final = re.compile(
    r"(?:[\w+]+:)*(?:code|literal|samp|file|command|func|class|meth|attr|mod|obj|data|exc|envvar)"
)


def _directive(state: State, found: Found) -> bool:
    source, marks, name, title = state.source, found[1], found[2].lower(), found[3].strip()
    is_prose = name in _TITLED or name in _UNTITLED or name.startswith("prf:")
    if not (is_prose or name in _UNSEEN or marks[0] == ":"):
        return False
    closer = _ENDS[marks[0]].closer(source, found.end() - 1)
    start, options = _read_options(state, found.end())
    if closer and name in _UNSEEN:
        state.start_block(apart=True)
        return state.go(closer.end() + 1, LINE)
    if closer and name in _CODE:
        code, language = source.text[start : closer.start()], "".join(title.split()[:1])
        _write_options(state, options, start)
        return write_code(state, language.strip("`"), code, min(start, closer.start()), closer)
    if name in _UNSEEN and marks[0] != ":":
        return False
    title = "" if name in _UNTITLED else title.rstrip(": ")
    text = label(state.inline, name, title, start=state.index)
    box = Box(":::" if marks[0] == ":" else marks, text, closer is not None)
    if text and name in _VERSIONS:
        box.label = f"{_VERSIONS[name]} {text}"
    box.label = box.label.replace("Seealso", "See also", name == "seealso")
    box.kind, box.takes_title = name, name in TYPES and not title
    state.open(box, found.end() - 1)
    if marks[0] == ":" and found[0].rstrip().endswith(" :::"):
        state.close(box.name)
    _write_options(state, options, start)
    return state.go(start, LINE)


def _write_options(state: State, options: dict[str, tuple[str, int]], end: int) -> None:
    for key in ("header", "subtitle", "alt", "caption", "footer"):
        if key in options:
            state.write_block(state.inline.clean(options[key][0], options[key][1]), end - 1)


def _read_options(state: State, start: int) -> tuple[int, dict[str, tuple[str, int]]]:
    """Where the content starts; and each option's value, with its index."""
    source, options = state.source, dict[str, tuple[str, int]]()
    rule = source.match(_RULE, start)
    index = rule.end() if rule else start
    for _ in range(_MAX_OPTION_LINES):
        if rule and (last := source.match(_RULE, index)):
            return last.end(), options
        if not (option := source.match(_YAML_OPTION if rule else _OPTION, index)):
            break
        if option[2]:
            options[option[1]] = option[2], option.start(2)
        index = option.end()
    return (start, {}) if rule else (index, options)


def _end_of_directive(state: State, found: Found) -> bool:
    for container in reversed(state.containers[: state.matched]):
        if container.name.startswith(found[1][:3]):
            if not found[1].startswith(container.name):
                break  # a shorter fence is code within it
            state.close(container.name)
            state.blanks = 1
            return state.go(found.end(), LINE)
    return False


def _label(state: State, found: Found) -> bool:
    drop_line(state, found)
    state.anchor = state.writer.length, "-".join(found[1].split())
    return True


def _role(inline: Inline, opener: Found) -> Reading | None:
    if not (found := inline.source.match_paragraph(_ROLE, opener.start())):
        return None
    name, text = found[1], " ".join(found[3].split())
    if _ICON.fullmatch(name):
        return found.end(), ""
    if name != "math" and name not in ("code", "literal", "samp") and text.endswith(">"):
        text = text.rpartition("<")[0].strip() or text.strip("<>")
    inline.source.keep(found.start(3), found.start(3) + len(text) + found[3].count("\n "))
    if name == "math":
        return found.end(), f"${text}$"
    if name in _MARKED:
        before, after = marks_around(inline, _MARKED[name], text, found.start(), found.end())
        return found.end(), before + text + after
    if _CODE_ROLE.fullmatch(name) or not text[:1].isalnum():
        text = f"{found[2]}{text.removeprefix('~') or text}{found[2]}"
    return found.end(), text


def _card_break(state: State, found: Found) -> bool:
    return any(each.kind.endswith("card") for each in state.containers) and drop_line(state, found)


_BLOCK_KEYS: Final = "style|lineno-start|emphasize-lines|attribution"
_NAME: Final = r" ?\{([A-Za-z][\w:-]*)\}([^\n]*)\n"
RULES: Final[Dialect] = [
    Rule("`", r"(`{3,}+)(?![^\n]*```)" + _NAME, _directive, r"```+ ?\{"),
    Rule("~:", r"(~{3,}+|:{3,}+)" + _NAME, _directive, UNSURE),
    Rule("`~", r"(`{3,}|~{3,})[ \t]*\n", _end_of_directive, UNSURE),
    Rule("(", r"\((\w[\w./: -]+)\)=[ \t]*\n", _label),
    Rule("+", r"\+\+\+(?: +\{[^\n]*\})?[ \t]*\n", drop_line),
    Rule("^", r"\^\^\^+[ \t]*\n", _card_break, UNSURE),
    Rule("{", rf"(?=\{{(?:{_BLOCK_KEYS})=){ATTRIBUTE_LIST} *\n", drop_line),
    Span("{", r"\{[A-Za-z][\w:+.-]*\}`", _role),
]
