"""The path of headings above the text being read: plain titles and their anchors."""

from __future__ import annotations

import re
from typing import Final

from .._text.breaks import Anchor, Heading
from .anchors import Anchors, Slug
from .inline import plain_text

_EXPLICIT_ID: Final = re.compile(r"\{:? *#([^\s{}]+)(?: [^{}]*)?\}")
_MARKUP: Final = re.compile(r"[\\`*_\[<&~]")
# Fast path: most titles with any markup have only simple spans, whose marks can just be dropped.
# It saves little time for each, but spares most short runs mistletoe's import, which takes 0.3 s.
_PLAIN = r"[^\\`*_\[<&~]"
_ONLY_SIMPLE_SPANS: Final = re.compile(
    rf"(?>{_PLAIN}++|`[^\s`*][^`*]*+`(?!`)|(?<=[^\W_])_(?=[^\W_])"
    rf"|(?<![^ ])(\*\*?+)(?=[^\W_]){_PLAIN}++(?<=[^\W_])\1(?!\*))*"
)


class Section:
    """The text under one heading, up to the next. `Section()` is the text above all headings."""

    def __init__(
        self,
        parent: Section | None = None,
        level: int = 0,
        titles: tuple[str, ...] = (),
        anchor: str | None = None,
        start: int = -1,
        end: int = -1,
    ) -> None:
        self.parent = parent
        self.level = level
        self.titles = titles  # its own, unless that is empty, behind those above it
        self.anchor = anchor
        self.start = start  # of the heading's source
        self.end = end

    @property
    def is_titled(self) -> bool:
        return self.parent is not None and self.titles is not self.parent.titles

    def path(self) -> list[Section]:
        """The sections that it lies in, outermost first, and itself."""
        return [*self.parent.path(), self] if self.parent else [self]


class HeadingReader:
    """Reads a document's headings in order, because a repeated anchor is numbered."""

    def __init__(self, above: Section, deepest: int, slug: Slug = "github") -> None:
        self._last = above
        self._deepest = deepest
        self.anchors = Anchors(slug)
        # The document's title, which the first heading need not repeat.
        self.title = above.titles[0] if above.titles else ""

    def read(self, heading: Heading) -> Section | None:
        """The section that a heading starts; None if it is too deep to start one."""
        start, end, level, source = heading
        source = source.strip()
        anchor = None
        if source[-1:] == "}" and (found := _EXPLICIT_ID.fullmatch(source, source.rfind("{"))):
            anchor = found[1]
            source = source[: found.start()]
            self.anchors.reserve(anchor)
        if title := plain_title(source):
            anchor = anchor or self.anchors.make(source, title)
        if level > self._deepest:
            return None
        parent = self.resume(level - 1)
        if title:
            repeats = self.title and parent.titles and _words(title) == _words(self.title)
            titles = (self.title,) if repeats else (*parent.titles, title)
            self._last, self.title = Section(parent, level, titles, anchor, start, end), ""
        else:
            self._last = Section(parent, level, parent.titles, anchor or parent.anchor, start, end)
        return self._last

    def rename(self, anchor: Anchor) -> bool:
        """Give the last section this anchor. False if its heading was too deep to start one."""
        self.anchors.reserve(anchor.name)
        if self._last.end + 1 != anchor.start:
            return False
        self._last.anchor = anchor.name
        return True

    def resume(self, level: int) -> Section:
        """End the sections that are deeper, and return the one that is left."""
        while self._last.level > level and self._last.parent:
            self._last = self._last.parent
        return self._last


def plain_title(source: str) -> str:
    if _MARKUP.search(source):
        is_simple = _ONLY_SIMPLE_SPANS.fullmatch(source)
        source = source.replace("`", "").replace("*", "") if is_simple else plain_text(source)
    is_folded = "  " not in source and source.isprintable()  # no other blank is printable
    return source.strip() if is_folded else " ".join(source.split())


def _words(title: str) -> list[str]:
    """As a file's name would have them too."""
    return title.casefold().replace("-", " ").replace("_", " ").split()
