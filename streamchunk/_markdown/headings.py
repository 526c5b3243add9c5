"""The path of headings above the text being read: plain titles and their anchors."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from .._text.breaks import Heading
from .inline import plain_text

_EXPLICIT_ID = re.compile(r"\{:? *#([^\s{}]+)(?: [^{}]*)?\}")
_MARKUP = re.compile(r"[\\`*_\[<&~]")
# Fast path: most titles with any markup have only simple spans, whose marks can just be dropped.
_PLAIN = r"[^\\`*_\[<&~]"
_ONLY_SIMPLE_SPANS = re.compile(
    rf"(?>{_PLAIN}++|`[^\s`*][^`*]*+`(?!`)|(?<=[^\W_])_(?=[^\W_])"
    rf"|(?<![^ ])(\*\*?+)(?=[^\W_]){_PLAIN}++(?<=[^\W_])\1(?!\*))*"
)
_NOT_IN_SLUG = re.compile(r"[^\w -]")
_NUMBERED = re.compile(r"(.*)-([1-9][0-9]{0,17})")
_ASCII_NOT_IN_SLUG = bytes(code for code in range(128) if _NOT_IN_SLUG.match(chr(code)))
_ASCII_TO_SLUG = bytes(range(256)).lower().replace(b" ", b"-")


class Section(NamedTuple):
    """The text under one heading, up to the next. `Section()` is the text above all headings."""

    parent: Section | None = None
    level: int = 0
    titles: tuple[str, ...] = ()  # its own, unless that is empty, behind those above it
    anchor: str | None = None
    start: int = -1  # of the heading's source
    end: int = -1

    @property
    def is_titled(self) -> bool:
        return self.parent is not None and self.titles is not self.parent.titles

    def path(self) -> list[Section]:
        """The sections that it lies in, outermost first, and itself."""
        return [*self.parent.path(), self] if self.parent else [self]


class HeadingReader:
    """Reads a document's headings in order, because a repeated anchor is numbered."""

    def __init__(self, above: Section, deepest: int) -> None:
        self._last = above
        self._deepest = deepest
        self._repeats: dict[str, int] = {}

    def read(self, heading: Heading) -> Section | None:
        """The section that a heading starts; None if it is too deep to start one."""
        start, end, level, source = heading
        source = source.strip()
        anchor = None
        if source[-1:] == "}" and (found := _EXPLICIT_ID.fullmatch(source, source.rfind("{"))):
            anchor = found[1]
            source = source[: found.start()]
            self._repeats.setdefault(anchor, 0)
        if title := plain_title(source):
            anchor = anchor or self._number(_slug(_seen_by_github(source, title)))
        if level > self._deepest:
            return None
        parent = self.resume(level - 1)
        if title:
            self._last = Section(parent, level, (*parent.titles, title), anchor, start, end)
        else:
            self._last = Section(parent, level, parent.titles, anchor or parent.anchor, start, end)
        return self._last

    def resume(self, level: int) -> Section:
        """End the sections that are deeper, and return the one that is left."""
        while self._last.level > level and self._last.parent:
            self._last = self._last.parent
        return self._last

    def _number(self, slug: str) -> str | None:
        if not slug:
            return None
        anchor, repeats = slug, self._repeats
        while anchor in repeats or (anchor[-1].isdigit() and self._was_given(anchor)):
            repeats[slug] = repeats.get(slug, 0) + 1
            anchor = f"{slug}-{repeats[slug]}"
            if anchor not in repeats:
                return anchor
        repeats[anchor] = 0
        return anchor

    def _was_given(self, anchor: str) -> bool:
        """Numbered anchors are not stored, so that a million equal headings cost one counter."""
        numbered = _NUMBERED.fullmatch(anchor)
        return bool(numbered and int(numbered[2]) <= self._repeats.get(numbered[1], 0))


def plain_title(source: str) -> str:
    if _MARKUP.search(source):
        is_simple = _ONLY_SIMPLE_SPANS.fullmatch(source)
        source = source.replace("`", "").replace("*", "") if is_simple else plain_text(source)
    is_folded = "  " not in source and source.isprintable()  # no other blank is printable
    return source.strip() if is_folded else " ".join(source.split())


def _seen_by_github(source: str, title: str) -> str:
    """It leaves out an image's alt text, but not the space beside it."""
    has_images = "![" in source or "<img" in source
    return plain_text(source.strip(), alt_text=False) if has_images else title


def _slug(title: str) -> str:
    """GitHub's rule: lower case, hyphens for spaces, and no other punctuation or symbols."""
    if title.isascii():
        return title.encode().translate(_ASCII_TO_SLUG, _ASCII_NOT_IN_SLUG).decode()
    return "".join(filter(_is_in_slug, title.lower())).replace(" ", "-")


def _is_in_slug(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LM" or category in ("Nd", "Nl") or character in " -_"
