"""Links and images, known by their shape alone."""

import re
from typing import Final

from ..alt_text import is_file_name
from ..inline import Inline
from ..rules import Dialect, Found, Reading, Span
from ..source import MAX_DROPPED, Source
from ..targets import IMAGE_TYPES, MARGIN, TARGET, WRAPPED_TARGET, is_surely_address
from .cards import open_card

_CHARACTER = r"[^\[\]`\\]++|\\.|``[^\n]{1,200}?``|`[^`]{1,400}+`|`"
_NESTED = rf"\[(?>(?:{_CHARACTER}|\[(?>(?:{_CHARACTER})*)\])*)\]"
_TEXT: Final = re.compile(rf"\[((?>(?:{_CHARACTER}|{_NESTED})*))\]", re.S)
_USUAL_LINK: Final = re.compile(r"\[[^\[\]`\\\n]{0,400}+(\]\([^\s()\\{<]{0,400}+\))")
_FILE_WITH_SPACES: Final = re.compile(r"\([^()\n]+\.(?:md|png|jpe?g|gif|svg|webp|pdf|html?)\)")
_DATA_URI_END: Final = re.compile(r"[()]|\n[ \t]*\n")
_MAX_PARENTHESES: Final = 1024  # in a data URI
_LABEL: Final = re.compile(r"\[(?!\^)([^\[\]]{0,200})\](?![(\[])")
_INDEX: Final = re.compile(r"""[\d\s,–-]*|.|["'].*""")  # as in `[1][2]` or `[i][j]`
_WORDS: Final = re.compile(r"[^\W\d]{2}`?\s`?[^\W\d]{2}")
_WIKI: Final = re.compile(r"\[\[((?:[^\W\d]|#|\d+[ -]\w)[^\[\]|\n]*)(?:\|([^\[\]\n]*))?\]\](?!\()")
_RECORDING_TYPES = "mp[34]|m4a|wav|flac|og[gv]|mov|mkv|webm|3gp"
_MEDIA: Final = re.compile(rf"(?i)\.(?:{IMAGE_TYPES}|{_RECORDING_TYPES})(?:#[^\s\\]*)?\\?\Z")
_LAYOUT: Final = re.compile(
    r"(?:(?:\A|\\?\|) ?(?:\d{1,4}(?:x\d{1,4})?|left|right|center) ?){1,3}\Z"
)
# Without the sign before a heading of the same note, and without a block's id.
_WIKI_NAME: Final = re.compile(r"(?:#(?=[^\s#^]))?(.+?)(?:#\^[A-Za-z0-9-]+)?")
_NOTE_NUMBER: Final = re.compile(r"\d{1,3}")
_BEFORE_NOTE: Final = re.compile(r"[.,;%”]|(?=[\0-\u2e7f])[^\W_]")  # Chinese has no space there
_LINE_BREAK: Final = re.compile(r"\\\\(?=\n)")
_WIDTH: Final = re.compile(r"\|\d{1,4}(?:x\d{1,4})?\Z")


def _link(inline: Inline, found: Found) -> Reading:
    source, bracket, is_image = inline.source, found.end() - 1, found[0] == "!["
    if source.text.startswith("[[", bracket, source.line_end(bracket)):
        if not _is_subscript(source, bracket) and (wiki := source.match(_WIKI, bracket)):
            return wiki.end(), _wiki_text(source, wiki, is_image)
    if not (tail := _find_tail(source, bracket)):
        return bracket + 1, "" if not is_image and open_card(inline, bracket) else None
    start, end = tail
    if is_image and is_file_name(source.text[bracket + 1 : start], source.text[start:end]):
        return end, _without_alt(inline, bracket, start, end)
    has_text = start > bracket + 1
    # A converter may cut one link in two, but those with two targets are two words.
    is_next = inline.last_tail[0] == source.base + found.start()
    is_apart = has_text and (
        is_image or (is_next and inline.last_tail[1] != source.text[start:end])
    )
    if is_image and inline.for_title and source.text[start + 1] == "(":
        is_apart = has_text and inline.last != " "
        return end, "\xa0" + source.text[found.start() : end] if is_apart else None
    following = source.text[end : source.line_end(end, 1)] if is_image and has_text else ""
    width = _WIDTH.search(source.text, bracket, start) if is_image else None
    if source.wants_links and source.text[start + 1] == "(":
        text = _link_text(inline, source.text[bracket + 1 : width.start() if width else start])
        source.note_link(bracket + 1, text, _url(source, start + 1, end), is_image)
    if width:
        text = inline.clean(source.text[bracket + 1 : width.start()], bracket + 1)
        return end, inline.space(inline.last) + text
    if not is_image and _is_note_mark(inline, bracket, start, is_next):
        inline.close_with(start, end, "]")
        source.keep(start, start + 1)
        return bracket + 1, None
    if has_text and source.text[start - 1].isdigit() and _digit_follows(source, end):
        following = source.text[end]
    is_apart = is_apart or (inline.last.isdigit() and source.text[bracket + 1].isdigit())
    inline.close_with(start, end, inline.space(following))
    return bracket + 1, inline.space(inline.last) if is_apart else ""


def _wiki_text(source: Source, wiki: Found, is_embed: bool) -> str:
    target, alias = wiki[1].removesuffix("\\"), wiki[2] or ""
    is_media = is_embed and _MEDIA.search(wiki[1]) is not None
    if is_media:
        alias = "" if is_file_name(alias, target) else _LAYOUT.sub("", alias)
    elif is_embed and _WIDTH.fullmatch("|" + alias):
        alias = ""
    if alias:
        start, end = wiki.start(2), wiki.start(2) + len(alias)
    elif not is_media and (name := _WIKI_NAME.fullmatch(source.text, *wiki.span(1))):
        start, end = name.span(1)
    else:
        start = end = wiki.end()
    source.keep(start, end)
    source.note_link(wiki.start(), source.text[start:end], target, is_media)
    return source.text[start:end]


def _without_alt(inline: Inline, bracket: int, start: int, end: int) -> str:
    """What is left of an image whose alt text says nothing."""
    source = inline.source
    following = source.text[end : source.line_end(end, 1)]
    if source.text[start + 1] == "(":
        if inline.for_title:
            return "![" + source.text[start:end]
        if source.wants_links:
            source.note_link(bracket + 1, "", _url(source, start + 1, end), True)
    return inline.space(inline.last) and inline.space(following)


def _url(source: Source, start: int, end: int) -> str:
    text = source.text
    target = TARGET.fullmatch(text, start, end) or WRAPPED_TARGET.fullmatch(text, start, end)
    url = MARGIN.sub("", target[1] if target else text[start + 1 : end - 1])
    return url[1:-1] if url.startswith("<") and url.endswith(">") else url


def _is_note_mark(inline: Inline, bracket: int, text_end: int, follows_link: bool) -> bool:
    """Such as `25[1](#fn1)`, which needs its brackets, or it would read as 251."""
    source, follows_note = inline.source, follows_link and inline.last == "]"
    is_attached = follows_note or _BEFORE_NOTE.match(source.before(bracket)) is not None
    return is_attached and _NOTE_NUMBER.fullmatch(source.text, bracket + 1, text_end) is not None


def _digit_follows(source: Source, index: int) -> bool:
    return source.text[index : source.line_end(index, 1)].isdigit()


def _link_text(inline: Inline, written: str) -> str:
    written = _LINE_BREAK.sub("", written)
    return inline.clean(
        MARGIN.sub("\n", written) if inline.is_quoted else written, is_raw=inline.is_raw
    )


def _find_tail(source: Source, index: int) -> tuple[int, int] | None:
    """The span from the bracket that closes a link's text to the end of its target."""
    if (usual := _USUAL_LINK.match(source.text, index)) and not _is_subscript(source, index):
        return usual.span(1)
    if not (text := source.match_paragraph(_TEXT, index)):
        return None
    after = text.end()
    source.line_end(after)
    end = None
    if source.text.startswith("(", after):
        if target := source.match_paragraph(TARGET, after):
            is_call = _is_subscript(source, index) and target[1].isidentifier()
            end = None if is_call else target.end()
        elif wrapped := _wrapped_target(source, after):
            end = wrapped.end()
        elif source.text.startswith(("(data:", "(http"), after):
            end = _long_target_end(source, after)
        elif target := source.match(_FILE_WITH_SPACES, after):
            end = target.end()
    elif source.text.startswith("[", after) and (label := source.match_paragraph(_LABEL, after)):
        if source.before(index) == "!":
            is_macro = _is_subscript(source, index - 1) and _INDEX.fullmatch(label[1])  # vec![][0]
            is_link = bool(text[1] or (label[1] and not is_macro))
        elif not text[1]:
            is_link = False
        elif _is_subscript(source, index) or source.before(index) == ")":
            is_link = bool(_WORDS.search(text[1])) and not _INDEX.fullmatch(label[1])
        else:
            is_link = not (label[1] and _INDEX.fullmatch(text[1]) and _INDEX.fullmatch(label[1]))
        end = label.end() if is_link and not text[1].startswith("^") else None
    return None if end is None else (after - 1, end)


def _wrapped_target(source: Source, index: int) -> Found | None:
    target = source.match_paragraph(WRAPPED_TARGET, index)
    return target if target and is_surely_address(MARGIN.sub("", target[1])) else None


def _is_subscript(source: Source, index: int) -> bool:
    return (before := source.before(index)) == "]" or (before.isascii() and before.isalnum())


def _long_target_end(source: Source, index: int) -> int | None:
    depth, start, is_data = 0, index, source.text.startswith("(data:", index)
    for _ in range(_MAX_PARENTHESES):
        mark = source.find(_DATA_URI_END, index, start + MAX_DROPPED - index)
        if not mark or mark[0] not in "()" or (depth and source.before(mark.start()) == "]"):
            break
        depth, index = depth + (1 if mark[0] == "(" else -1), mark.end()
        if not depth:
            is_target = is_data or " " not in source.text[start:index]
            return index if is_target and not source.has_block_start(start, index) else None
    return None


# No subscript, and not next to another link or a number, from which it might have to be kept apart.
_USUAL: Final = (
    r"""\[(?<![\w\])]\[)(?!(?<=\S\[)\d)(?=[\w`*"][^\]\n]{0,400}+\]\(){text}(?<=\S)"""
    r"\]\([^\s()\\{<]{0,400}+\)(?=[^!\[\d])"
)
# Such as the citation `[12]`. With no target, label or attributes behind it, it is text.
_NO_LINK: Final = r"\[\w[\w ,.–-]{0,64}+\](?=[^(\[{])"
RULES: Final[Dialect] = [
    Span("[!", r"!?\[", _link, _USUAL),
    Span("]", r"\]", lambda *_: None, _NO_LINK),
]
