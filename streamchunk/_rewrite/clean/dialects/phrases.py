"""HTML and JSX within text. A tag goes, unless its text would then mean something else."""

import re
from typing import Final

from ..inline import Inline
from ..labels import shown_attributes
from ..pairs import Pair
from ..rules import Dialect, Edge, Found, Reading, Span
from ..source import MAX_INLINE
from ..tags import BLOCKS, Tag, is_surely_markup, read_tag
from ..unseen import end_if_unseen

_STRUCK: Final = ("del", "s", "strike")
_PAIRS: Final = {
    name: Pair(f"(?i:</{name}>)", f"(?i:<{name}[ >])", MAX_INLINE, is_short=True)
    for name in ("sup", "sub", *_STRUCK)
}
_BASE: Final = re.compile(r"(?:([^\W_])|[)\]]|\d[.,])(?:[*_`]{1,3}|</\w+>)*\Z")
_ENDING: Final = re.compile(r"st|nd|rd|th|[eèé]r?e?s?|[eè]mes?|re|nde|[oaºª]s?|mes?|lles?|TM|SM|R")
_ABBREVIATED: Final = re.compile(r"(?:\d|\b[IVX]+|\b[MNn])\Z")
_SUM: Final = re.compile(r"(?!\d+(?:[,–-] ?\d+)+\Z).+[-+−*/·×]")
_ANNOTATION: Final = Pair(r"(?i:</rt>|(?=<r[btp][ >]|</ruby>))", reach=MAX_INLINE, is_short=True)
_LINK: Final = Pair("(?i:</a>)", r"(?i:<a\s)|\n#", MAX_INLINE)
_APART: Final = ("a", "kbd", "button")  # two of these in a row are two words


def _tag(inline: Inline, found: Found) -> Reading | Edge:
    source, index = inline.source, found.start()
    tag = read_tag(source, index)
    if tag and not source.starts_line(index) and source.has_block_start(index, tag.end):
        tag = None
    if tag and (end := end_if_unseen(source, tag, starts_block=False)):
        return end, ""
    if not tag or not is_surely_markup(source, tag):
        return index + 1, "\\<" if inline.for_title else None
    if tag.name in BLOCKS or (tag.is_closer and tag.is_component):
        return Edge(tag.name, tag.end, tag.name in BLOCKS)
    if tag.name == "br":
        return tag.end, " "
    if not tag.is_closer and (pair := _PAIRS.get(tag.name.lower())):
        if closer := pair.closer(source, tag.end):
            return _mark(inline, tag, closer)
    following = source.text[tag.end : source.line_end(tag.end, 1)]
    if source.wants_links and not tag.is_closer:
        _note_link(inline, tag)
    if tag.name == "sup" and inline.last.isdigit() and following.isalnum():  # without its pair
        return tag.end, " " if tag.is_closer else "^"
    if shown := "" if inline.for_title else shown_attributes(inline, tag):
        return tag.end, inline.space(inline.last) + shown + inline.space(following)
    is_second = tag.name in _APART and source.text.endswith(f"</{tag.name}>", 0, index)
    is_apart = not tag.is_closer and not tag.is_empty and (is_second or "Badge" in tag.name)
    joins_numbers = tag.name == "a" and inline.last.isdigit() and following.isdigit()
    return tag.end, inline.space(inline.last) if is_apart or joins_numbers else ""


def _note_link(inline: Inline, tag: Tag) -> None:
    source, values = inline.source, {key.lower(): v.strip() for key, v in tag.attributes.items()}
    if tag.name.lower() == "img":
        source.note_link(
            tag.start, inline.clean(values.get("alt", ""), is_raw=True), values.get("src", ""), True
        )
    elif tag.name.lower() == "a" and "href" in values:
        closer = _LINK.closer(source, tag.end)
        text = inline.clean(source.text[tag.end : closer.start()]) if closer else ""
        source.note_link(tag.end - 1, text, values["href"], False)


def _mark(inline: Inline, tag: Tag, closer: Found) -> Reading:
    source, name = inline.source, tag.name.lower()
    written = source.text[tag.end : closer.start()]
    opener, tail = marks_around(inline, name, inline.clean(written), tag.start, closer.end())
    if name in _STRUCK and opener and written != written.strip(" ") and "\n" not in written:
        # Beside a blank, the marks would strike nothing.
        text = inline.clean(written, tag.end, inline.for_title, inline.is_raw)
        before = " " if written[0] == " " and not inline.last.isspace() else ""
        after = " " if written[-1] == " " and not source.text[closer.end()].isspace() else ""
        return closer.end(), before + opener + text + tail + after
    inline.close_with(closer.start(), closer.end(), tail)
    return tag.end, opener


def marks_around(inline: Inline, name: str, text: str, start: int, end: int) -> tuple[str, str]:
    """For struck, raised or lowered text, whose markup has that span."""
    source = inline.source
    following = source.text[end : source.line_end(end, 1)]
    before = source.text[max(0, start - 32) : start]
    base, opener, tail = _BASE.search(before), "", ""
    letter = (base and base[1]) or ""
    if name in _STRUCK:
        opener = tail = "\\~\\~" if inline.for_title else "~~"
        if not text or text[0] == "~" or inline.last == "~":  # three would open a fence
            opener = tail = ""
    elif name == "sup" and base and (text[:1].isalnum() or text[:1] in tuple("-−+")):
        is_ending = _ENDING.fullmatch(text) and (text.isupper() or _ABBREVIATED.search(before))
        opener = "" if is_ending else "^"  # or ten squared would read as 102
    elif name == "sub" and text[:1].isalnum():
        opener = "_" if letter.isdigit() or (letter.islower() and text[0].isalpha()) else ""
    if opener in ("^", "_") and _SUM.match(text):
        opener, tail = opener + "(", ")"
    elif name not in _STRUCK and following.isalnum() and text:
        is_glued = following.isdigit() or (name == "sup" and text[-1].isdigit())
        tail = " " if is_glued or (opener and following < "\u2e80") else ""
    return opener, tail


def _annotation(inline: Inline, found: Found) -> Reading | None:
    """Of ruby, as a browser without it shows it."""
    if not (closer := _ANNOTATION.closer(inline.source, found.end())):
        return None
    text = inline.clean(inline.source.text[found.end() : closer.start()], found.end())
    return closer.end(), f"({text})" if text else ""


def _voice(inline: Inline, found: Found) -> Reading | None:
    """Who speaks a cue of WebVTT."""
    source = inline.source
    if not source.starts_line(found.start()) and not source.text.endswith("- ", 0, found.start()):
        return None
    source.keep(*found.span(1))
    return found.end(), f"{found[1].strip()}: "


def _autolink(inline: Inline, found: Found) -> Reading:
    inline.source.keep(*found.span(1))
    inline.source.note_link(found.start(), found[1], found[1], False)
    return found.end(), None if inline.for_title else found[1]


RULES: Final[Dialect] = [
    Span("<", r"<([A-Za-z][\w+.-]{1,31}://[^\s<>]*|(?:mailto:)?[\w.+-]+@[\w.-]+\.\w+)>", _autolink),
    Span("<", r"<(?i:rt)(?: [^<>]*)?>", _annotation),
    Span("<", r"<rp> ?[()（）]? ?(?:</rp>|(?=<))|<rb>", lambda _, found: (found.end(), "")),
    Span("<", r"<v(?:\.[\w.-]+)? +([^<>=\n]+)> *", _voice),
    Span("<", "<", _tag),
]
