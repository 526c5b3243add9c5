"""Headings in every spelling. The cleaner alone says what starts a section."""

import re
from typing import Final

from ...._parse import syntax
from ...._parse.headings import plain_title
from ...._parse.scanner import MAX_UNDERLINED
from ...._text.breaks import Heading, Resume
from ..boxes import hashes_within, take_heading
from ..inference import TITLE_LEVEL
from ..pairs import Pair
from ..rules import ANY, NEVER, UNSURE, Dialect, Found, Rule
from ..source import MAX_INLINE
from ..state import BLOCK, LINE, TAG, State
from ..tags import Tag
from .math import is_in_formula
from .tables import PipeTable

_MAX_GUESSED: Final = 80  # characters in a line that may be taken for a heading
_SENTENCE: Final = re.compile(r"[.!,;。！，]\Z|\A(?:Table|Figure|Fig\.) ?\d|\A[\W\d]*\Z")
_MAY_BE_UNDERLINE: Final = re.compile(r"\n(?:[ \t]*(?:([=-])|\n)| {0,3}#{1,6}[ \n])|\f#{1,6} ")
_INDENTED_ATX: Final = re.compile(r"\n[ \t]+#{1,6} ")
UNDERLINE: Final = re.compile(r"([ \t]*)(?:(=+)|-+)[ \t]*\n")
_LONE_TAG: Final = re.compile(r"<[^<>]*>[ \t]*(?:\n|\Z)")
_ONE_COLUMN: Final = re.compile(r"^ *\|[^|\n]*\|? *\Z", re.M)  # so dashes are a delimiter row
_HTML: Final = Pair("</[hH][1-6]>", stop=r"\n[ \t]*\n", reach=MAX_INLINE)
_TEXT: Final = re.compile(r"[ \t]*[^\s<{]")
_SIGN: Final = r"[\s\u200b¶#§🔗]"
_PERMALINK: Final = re.compile(
    rf"\[(?:{_SIGN}|&(?:para|#8203|ZeroWidthSpace);)*\]\([^()\s#]*#([^()\s]+)[^()]*\)"
    rf"""|<a [^<>]*href=["']#([^"']+)["'][^<>]*>(?:{_SIGN}|&para;)*</a>"""
    r"|[¶\u200b]\Z"
)
_ID: Final = re.compile(r"""(?:[{[% ]#|\bid=["']?|/\* *#?|<!--#)((?:(?!-->)[^\s"'{}*%\]])+)""")


def _atx(state: State, found: Found) -> bool:
    if found[2][:1].isalnum() and not (state.levels.infers and state.is_top_level):
        return False
    state.source.keep(*found.span(1))
    write_heading(state, len(found[1]), syntax.atx_title(found[2].expandtabs(1)), found.span(2))
    return state.go(found.end(), LINE)


def _underlined(state: State, line: Found) -> bool:
    if state.source.text.startswith("\n\n", line.endpos - 1):
        return False  # a paragraph of one line, as most are
    if isinstance(state.leaf, PipeTable) and not state.leaf.is_interrupted:
        return False
    if not state.is_top_level:
        return False
    source, start = state.source, state.index
    found = source.find(_MAY_BE_UNDERLINE, start, MAX_UNDERLINED + 16)
    if not found or not found[1] or found.start() - start > MAX_UNDERLINED:
        return False
    title = source.text[start : found.start()]
    underline = source.match(UNDERLINE, found.start() + 1)
    if not underline or _LONE_TAG.match(title):
        return False
    if state.inline.grammar.interruption.search(title + "\n"):
        return False
    lines = [*title.split("\n"), underline[0].rstrip("\n")]
    if state.watcher and any(map(state.watcher.would_take, lines)):
        return False
    indent = len(underline[1].expandtabs(4))
    if any(each.is_quoted or indent < each.column for each in state.containers[: state.matched]):
        return False  # the container ends above the line
    if is_in_formula(source, start, found.start()):
        return False
    if state.is_loose and _INDENTED_ATX.search(title):
        return False
    if _ONE_COLUMN.search(title) and not underline[2] and underline[0].count("-") > 1:
        return False
    margin = state.column if state.is_loose else state.column - state.indent
    if indent >= margin + 4:
        return False
    write_heading(state, 1 if underline[2] else 2, title, (start, underline.end() - 1))
    return state.go(underline.end(), LINE)


def _bold(state: State, found: Found) -> bool:
    if not state.levels.infers or not state.is_top_level or found[1] != found[3]:
        return False
    title = found[2].replace("** **", " ").strip()
    is_title = len(title) <= _MAX_GUESSED and not _SENTENCE.search(title)
    if not is_title or state.source.match(UNDERLINE, found.end()):
        return False
    write_heading(state, None, title.removesuffix(":"), (found.start(2), found.end() - 1))
    return state.go(found.end(), LINE)


def html_heading(state: State, tag: Tag) -> bool:
    source, closer = state.source, _HTML.closer(state.source, tag.end)
    if not closer or not source.starts_line(state.index) or source.match(_TEXT, closer.end()):
        return False
    title = source.text[tag.end : closer.start()]
    if len(state.inline.clean(title)) > MAX_UNDERLINED:
        return False
    anchor = tag.attributes.get("id", "").strip()
    write_heading(state, int(tag.name[1]), title, (tag.end, closer.end()), anchor, is_raw=True)
    return state.go(closer.end(), TAG)


def write_title(state: State, span: tuple[int, int]) -> None:
    """A top heading, for text that a dialect knows to be the document's title."""
    write_heading(state, 1, state.source.text[span[0] : span[1]], span)


def write_heading(
    state: State,
    hashes: int | None,
    source: str,
    span: tuple[int, int],
    anchor: str = "",
    is_raw: bool = False,
) -> None:
    """`span` is from where the title may start to the heading's end."""
    inline, place = state.inline, state.source.place(state.index, span[1])
    is_alone = state.mode == BLOCK and state.column < 4
    parts, anchor = _without_anchor(state, source.strip(), anchor)
    source = "".join(parts).strip()
    if notes := state.source.notes:
        for part in parts:
            for kept in [part] if state.source.text.find(part, *span) >= 0 else part.split():
                inline.keep(kept.strip(), span[0])
        if links := notes.links:  # a logo is in no body
            notes.links = {at: link for at, link in links.items() if link.text or at < place[0]}
    title = inline.clean(source, is_raw=is_raw)
    is_plain = source == title and not (is_raw and "\\" in source)
    written = source if is_plain else inline.clean(source, for_title=True, is_raw=is_raw)
    title = title or plain_title(written)  # such as a lone backslash
    state.start_block(apart=True)
    if hashes is not None and state.containers:
        if take_heading(state, hashes, title, span[1]):
            return
        hashes = hashes_within(state, hashes)
        _end_containers(state, hashes)
    if not state.is_top_level:
        if title:
            state.write_line(f"{'#' * min(hashes or 6, 6)} {title}", place)
        return
    rest = state.save_if_at_rest(anchor) if state.rests is not None and is_alone else None
    state.anchor = -1, ""
    had_title = state.levels.has_guessed_title
    level, hashes = state.levels.add(hashes, title, state.writer.length == state.heading_end)
    break_level = state.levels.level_of_break(level, hashes)
    if state.is_line_end_owed:
        state.is_line_end_owed = False
        state.writer.add("\n")
    start = stop = state.writer.length
    if had_title and not state.levels.has_guessed_title:
        state.marks.append(Resume(start, stop, TITLE_LEVEL - 1))
        rest = None
    for above in state.levels.reopened:  # with no line of its own, and an anchor that no chunk has
        reopened = state.levels.level_of_break(above.level, above.hashes)
        state.marks.append(Heading(start, stop, reopened, above.title + " {#-}"))
    if title:
        # Labels wait for the text, so that they are in the section that the heading starts.
        start = state.write_line(f"{'#' * hashes} {title}", state.from_first_label(place), False)
        stop = state.writer.length - 1
        if rest and state.rests is not None and break_level == level and not state.levels.reopened:
            state.rests.append((start, rest))
    state.heading_end = state.writer.length
    written += f" {{#{anchor}}}" if anchor else ""
    state.marks.append(Heading(start, stop, break_level, written))
    state.blanks = 1


def _without_anchor(state: State, source: str, anchor: str) -> tuple[list[str], str]:
    """The parts of a title around its permalink, and its anchor."""
    inline = state.inline
    is_raw = source.endswith("%}") and state.source.base + state.index < inline.literal_until
    if not (is_raw or source[-1:].isalnum()) and (suffix := inline.grammar.suffix.search(source)):
        source = source[: suffix.start()].rstrip()
        if found := _ID.search(suffix[0]):
            anchor = found[1].rstrip("\\")
    if state.anchor[0] == state.writer.length:
        anchor = anchor or state.anchor[1]
    if found := _PERMALINK.search(source):
        parts = [source[: found.start()], source[found.end() :]]
        return parts, anchor or found[1] or found[2] or ""
    return [source], anchor


def _end_containers(state: State, level: int) -> None:
    """A heading ends each container that opened in a section as deep as its own, or deeper."""
    containers = state.containers
    if any(container.margin and not container.name for container in containers):
        return
    ended = next((n for n, each in enumerate(containers) if level <= each.level), None)
    if ended is None:
        return
    for container in reversed(containers[ended:]):
        state.end_label(container)
        container.marker = container.margin = ""
    # One that is yet to write its label, or whose lines are indented, still shapes what follows.
    if not state.column and not any(c.label or c.is_quoted for c in containers[ended:]):
        state.close_from(ended)


_UNSPACED: Final = r"(#{2,6}|#(?=[A-Z]\w* \w))([^\W_](?:[^\n#]|\b#){0,80})\n"  # no hashtag
_BOLD: Final = r"(\*\*\*?|__)((?:[^*_\n]|(?<=\w)_(?=[^\W_])|\*\* \*\*)+)(\*\*\*?|__)[ \t]*\n"
RULES: Final[Dialect] = [
    Rule(
        "#", r"(#{1,6})((?:[ \t\xa0\u3000][^\n]*)?)\n", _atx, interrupts=r"#{1,6}[ \t\xa0\u3000\n]"
    ),
    Rule("#", _UNSPACED, _atx, interrupts=UNSURE),
    Rule("*_", _BOLD, _bold, interrupts=NEVER),
    Rule(ANY, "", _underlined, interrupts=NEVER),
]
