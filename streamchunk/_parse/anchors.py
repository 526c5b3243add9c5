"""A heading's link fragment, as each site generator makes it. Repeats are numbered."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from typing import Final

from .._errors import OptionError, describe
from .inline import plain_text

Slug = str | Callable[[str], object]

_NOT_IN_GITHUB: Final = re.compile(r"[^\w -]")
_ASCII_NOT_IN_GITHUB: Final = bytes(code for code in range(128) if _NOT_IN_GITHUB.match(chr(code)))
_ASCII_TO_GITHUB: Final = bytes(range(256)).lower().replace(b" ", b"-")
_NUMBERED: Final = re.compile(r"(.*)([-_])([0-9]{1,18})")


def _github(title: str) -> str:
    """Lower case, hyphens for spaces, and no other punctuation or symbols."""
    if title.isascii():
        return title.encode().translate(_ASCII_TO_GITHUB, _ASCII_NOT_IN_GITHUB).decode()
    return "".join(filter(_github_keeps, title.lower())).replace(" ", "-")


def _github_keeps(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] in "LM" or category in ("Nd", "Nl") or character in " -_"


def _mkdocs(title: str) -> str:
    """ASCII alone, with one hyphen for a run of spaces and hyphens."""
    letters = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    return re.sub("-+", "-", "-".join(_NOT_IN_GITHUB.sub("", letters).lower().split()))


def _vitepress(title: str) -> str:
    """Punctuation parts words, accents go, and a digit may not come first."""
    bare = re.sub("[\0-\x1f\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    slug = "-".join(re.findall(r"[^\s!-/:-@\[-`{-~‘’“”\ufeff]+", bare)).lower()
    return f"_{slug}" if "0" <= slug[:1] <= "9" else slug


RULES: dict[str, Callable[[str], str]] = {
    "github": _github,
    "mkdocs": _mkdocs,
    "vitepress": _vitepress,
}


class Anchors:
    """Those of one document, in order."""

    def __init__(self, slug: Slug) -> None:
        self._rule = RULES[slug] if isinstance(slug, str) else slug
        self._hides_images = slug in ("github", "mkdocs")
        self._joiner = "_" if slug == "mkdocs" else "-"
        self._repeats: dict[str, int] = {}
        self._counted_on: dict[str, int] = {}
        # If it is kept: each change, as the counts, the key and its old value, from `_first` on.
        self.journal: list[tuple[bool, str, int | None]] | None = None
        self._first = 0

    @property
    def changes(self) -> int:
        return self._first + len(self.journal or ())

    def before(self, changes: int) -> tuple[dict[str, int], dict[str, int]]:
        """The counts as they were after so many changes."""
        counts = dict(self._repeats), dict(self._counted_on)
        for is_counted_on, key, old in reversed((self.journal or [])[changes - self._first :]):
            if old is None:
                del counts[is_counted_on][key]
            else:
                counts[is_counted_on][key] = old
        return counts

    def forget(self, changes: int | None) -> None:
        """No earlier state will be asked for."""
        changes = self.changes if changes is None else changes
        if self.journal and changes > self._first:
            del self.journal[: changes - self._first]
            self._first = changes

    def restore(self, counts: tuple[dict[str, int], dict[str, int]]) -> None:
        self._repeats, self._counted_on = dict(counts[0]), dict(counts[1])

    def _set(self, counts: dict[str, int], key: str, count: int) -> None:
        if self.journal is not None:
            self.journal.append((counts is self._counted_on, key, counts.get(key)))
        counts[key] = count

    def reserve(self, anchor: str) -> None:
        if anchor not in self._repeats:
            self._set(self._repeats, anchor, 0)

    def make(self, source: str, title: str) -> str | None:
        if self._hides_images and ("![" in source or "<img" in source):
            title = plain_text(source.strip(), alt_text=False)  # the space beside one stays
        slug = self._rule(title)
        if not isinstance(slug, str):
            raise OptionError(f"slug must return a string, but returned {describe(slug)}")
        if not slug and self._joiner == "-":
            return None
        if slug and not self._is_taken(slug):
            self._set(self._repeats, slug, 0)
            return slug
        found = _NUMBERED.fullmatch(slug) if self._joiner == "_" else None
        if found and found[2] == "_":  # MkDocs counts on from a number that the slug ends in
            anchor = self._next_free(found[1], int(found[3]), self._counted_on, slug)
            self.reserve(anchor)
            return anchor
        return self._next_free(slug, 0, self._repeats, slug)

    def _next_free(self, stem: str, first: int, counts: dict[str, int], slug: str) -> str:
        count = counts.get(slug, 0) + 1
        while self._is_taken(anchor := f"{stem}{self._joiner}{first + count}"):
            count += 1
        self._set(counts, slug, count)
        return anchor

    def _is_taken(self, anchor: str) -> bool:
        """Numbered anchors are not stored, so that a million equal headings cost one counter."""
        if anchor in self._repeats:
            return True
        found = _NUMBERED.fullmatch(anchor) if anchor[-1].isdigit() else None
        if not found or found[2] != self._joiner or found[3][0] == "0":
            return False
        return int(found[3]) <= self._repeats.get(found[1], 0)
