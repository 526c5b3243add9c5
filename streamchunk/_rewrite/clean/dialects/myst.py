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
from .spans import ATTRIBUTE_LIST, shown_in_list

# Of one directive; more are text.
_MAX_OPTION_LINES: Final = 64
_OPTION: Final = re.compile(r"[ \t>]*:([\w-]+):(?:[ \t]+([^\n]*))?\n")
_YAML_OPTION: Final = re.compile(r"[ \t>]*([a-z][\w-]*):(?:[ \t]+(?:[|>]-?(?=\n))?([^\n]*))?\n")
_REST_OF_VALUE: Final = re.compile(r"(?:[ \t]*>)?[ \t]+(?!---)([^\s`:][^\n]*)\n")
_SHOWN_OPTIONS: Final = "header title subtitle alt caption attribution footer".split()
# Others take one word. An emoji looks like an option too, as in `:warning: Do not unplug it.`
_WORDY_OPTIONS: Final = re.compile(
    r"\w*class|\w+-[\w-]+|name|tags|gutter|margin|padding|columns|widths|lines|sync|style"
)
_TWO_WORDS: Final = re.compile(r"[A-Za-z]\S* +\S")
_EMOJI: Final = re.compile(
    r"warning|bulb|memo|rocket|fire|star|zap|tada|bell|bug|key|lock|x|\w+_\w+|question|exclamation"
)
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
_END: Final = r"\n[ \t>]*{}{{3,}}[ \t]*(?=\n)"
_ENDS: Final = {mark: Pair(_END.format(mark)) for mark in "`~:"}
# What is dropped must not reach the closer of a later directive.
_NEXT_BLOCK: Final = r"\n[ \t>]*(?:#{1,6} |(?:```|~~~|:::)[`~: ]*[^\s`~:])"
_OWN_ENDS: Final = {mark: Pair(_END.format(mark), _NEXT_BLOCK) for mark in "`~:"}
_REFERENCE: Final = re.compile(
    r".+:.+|\w*(?:ref|link)|doc|term|any|download|option|keyword|token|envvar|pep|rfc|issue|pr"
    r"|user|external|func|class|meth|attr|mod|obj|data|exc"
)
_ROLE: Final = re.compile(r"\{([\w:+.-]+)\}(`++)((?>(?:[^`]++|(?!\2(?!`))`++)+))\2")
_MARKED: Final = {name: name[:3] for name in "sub subscript sup superscript del delete".split()} | {
    "strike": "del"
}
_TARGET: Final = re.compile(r"(?:\A| +|(?=<[^<>]*[/#.-]))<([^<>]*)>\Z")  # but not `vector<int>`
_ICON: Final = re.compile(r"octicon|fa[bsr]?|material-\w+|icon")
_CODE_ROLE: Final = re.compile(
    r"(?:[\w+]+:)*(?:code|literal|samp|file|command|func|class|meth|attr|mod|obj|data|exc|envvar)"
)


def _directive(state: State, found: Found) -> bool:
    source, marks, name, title = state.source, found[1], found[2].lower(), found[3].strip()
    is_prose = name in _TITLED or name in _UNTITLED or name.startswith("prf:")
    if not (is_prose or name in _UNSEEN or marks[0] == ":"):
        return False
    closer = (_OWN_ENDS if name in _UNSEEN else _ENDS)[marks[0]].closer(source, found.end() - 1)
    start, options = _read_options(state, found.end())
    if closer and name in _UNSEEN:
        state.start_block(apart=True)
        return state.go(closer.end() + 1, LINE)
    if closer and name in _CODE:
        code, language = source.text[start : closer.start()], "".join(title.split()[:1])
        _write_options(state, options, start)
        if name == "math" and title:  # its argument is the formula
            state.write_block(state.inline.clean(f"${title}$"), found.end() - 1)
            source.keep(*found.span(3))
            language = ""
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
    for key in _SHOWN_OPTIONS:
        if key in options:
            state.write_block(state.inline.clean(options[key][0], options[key][1]), end - 1)


def _read_options(state: State, start: int) -> tuple[int, dict[str, tuple[str, int]]]:
    """Where the content starts; and each option's value, with its index."""
    source, options = state.source, dict[str, tuple[str, int]]()
    rule = source.match(_RULE, start)
    index, key = rule.end() if rule else start, ""
    for _ in range(_MAX_OPTION_LINES):
        if rule and (last := source.match(_RULE, index)):
            return last.end(), options
        option = source.match(_YAML_OPTION if rule else _OPTION, index)
        if option and (rule or _is_option(option[1], option[2] or "")):
            key, index = option[1], option.end()
            if option[2]:
                options[key] = option[2], option.start(2)
        elif rule and key and (rest := source.match(_REST_OF_VALUE, index)):
            first = options[key][1] if key in options else rest.start(1)
            options[key], index = (source.text[first : rest.end(1)], first), rest.end()
        else:
            break
    return (start, {}) if rule else (index, options)


def _is_option(key: str, value: str) -> bool:
    if key in _SHOWN_OPTIONS or _WORDY_OPTIONS.fullmatch(key):
        return True
    return not _TWO_WORDS.search(value) and value.isascii() and not _EMOJI.fullmatch(key)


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
    is_reference = _REFERENCE.fullmatch(name) is not None
    if is_reference and (target := _TARGET.search(text)):
        text = text[: target.start()] or target[1]
    inline.source.keep(found.start(3), found.start(3) + len(text) + found[3].count("\n "))
    if name == "math":
        return found.end(), f"${text}$"
    if name in _MARKED:
        before, after = marks_around(inline, _MARKED[name], text, found.start(), found.end())
        return found.end(), before + text + after
    if _CODE_ROLE.fullmatch(name) or not text[:1].isalnum():
        if is_reference:
            text = text.removeprefix("~") or text
        text = f"{found[2]}{text}{found[2]}"
    return found.end(), text


def _card_break(state: State, found: Found) -> bool:
    return any(each.kind.endswith("card") for each in state.containers) and drop_line(state, found)


def _attributes(state: State, found: Found) -> bool:
    state.write_block(shown_in_list(state.inline, found), found.end() - 1)
    return state.go(found.end(), LINE)


_BLOCK_KEYS: Final = "style|lineno-start|emphasize-lines|attribution"
_NAME: Final = r" ?\{([A-Za-z][\w:-]*)\}([^\n]*)\n"
RULES: Final[Dialect] = [
    Rule("`", r"(`{3,}+)(?![^\n]*```)" + _NAME, _directive, interrupts=r"```+ ?\{"),
    Rule("~:", r"(~{3,}+|:{3,}+)" + _NAME, _directive, interrupts=UNSURE),
    Rule("`~", r"(`{3,}|~{3,})[ \t]*\n", _end_of_directive, interrupts=UNSURE),
    Rule("(", r"\((\w[\w./: -]+)\)=[ \t]*\n", _label),
    Rule("+", r"\+\+\+(?: +\{[^\n]*\})?[ \t]*\n", drop_line),
    Rule("^", r"\^\^\^+[ \t]*\n", _card_break, interrupts=UNSURE),
    Rule("{", rf"(?=\{{(?:{_BLOCK_KEYS})=){ATTRIBUTE_LIST} *\n", _attributes),
    Span("{", r"\{[A-Za-z][\w:+.-]*\}`", _role),
]
