"""The words that a document has shown so far, and whether a hyphen at a line's end parts one."""

from __future__ import annotations

import re
from typing import Final

_MAX_WORDS: Final = 20_000  # in each of two generations
_MAX_UNREAD: Final = 65536  # characters
_ENOUGH: Final = 500  # words, from which a short word that is not among them is taken for none

LIGATURES: Final = dict(zip("ﬀﬁﬂﬃﬄﬅﬆ", "ff fi fl ffi ffl st st".split(), strict=True))
_SPELT_OUT: Final = str.maketrans(LIGATURES)
# A longer word is not remembered, so if it is parted, its shape decides.
_MAX_WORD: Final = 64  # bytes
# Bytes, since splitting those takes a fraction of the time.
_TO_WORDS: Final = bytes(
    c if c > 127 or chr(c).isalpha() or c == ord("-") else 32 for c in range(256)
).lower()
_PARTING: Final = re.compile(b"-  ?")
_MARKS: Final = re.compile("[\xa0«»\u2010-\u2027\ufb00-\ufb06]")
_CONJUNCTIONS: Final = frozenset(
    "and or to nor und oder bzw bis sowie et ou y o e en и или".split()
)
_HYPHENATED: Final = frozenset(
    "well self non cross high low long short half full all one two three first second third "
    "open built user real end top left right so semi anti multi".split()
)
_ENDING: Final = re.compile(
    r"(?:[a-z]{0,3}(?:[ts]ions?|[ts]ional|ing|ings|ment|ments|ity|ities|ous|ously|[ae]nces?|tures?"
    r"|tives?|ally|ical|ungen|ung|keit|heit|ción|ние|ния)|[a-z]?(?:ed|ly|ers?|ors?|[ai]ble|ness)"
    r"|[a-z]?(?:if(?:y|ie[sd])|iz(?:e[sd]?|ing))|[cnt]ate[sd]?|[a-z]?ant(?:y|ies))\Z"
)
_BEGINNINGS: Final = frozenset("con com dis ob pur notwith".split())  # and no words


def _unmarked(mark: re.Match[str]) -> str:
    return LIGATURES.get(mark[0], " ")


class Vocabulary:
    def __init__(self) -> None:
        self._unread = bytearray()
        self._length = 0
        self._newer: set[bytes] = set()
        self._older: set[bytes] = set()

    def add(self, text: str) -> None:
        self._length += len(text)
        if not text.isascii():
            text = _MARKS.sub(_unmarked, text.lower())
        self._unread.extend(text.encode("utf-8", "ignore"))
        if self._length > _MAX_UNREAD:
            self._read()

    def _read(self) -> None:
        data, self._length = bytes(self._unread).translate(_TO_WORDS), 0
        self._unread.clear()
        # The halves of a parted word stay together, so that neither passes for a word.
        new = set(_PARTING.sub(b"--", data).split()) - self._newer
        self._newer.update([word for word in new if len(word) <= _MAX_WORD])
        if len(self._newer) > _MAX_WORDS:
            self._older, self._newer = self._newer, set()

    def _has(self, word: str) -> bool:
        return (data := word.encode()) in self._newer or data in self._older

    def joint(self, first: str, second: str, needs_proof: bool) -> str | None:
        """What belongs between the halves: nothing, or the hyphen. None if they are two words."""
        if self._unread:
            self._read()
        left, right = first.lower().translate(_SPELT_OUT), second.lower().translate(_SPELT_OUT)
        if self._has(f"{left}-{right}"):
            return "-"
        if self._has(left + right) and (second.islower() or (first + second).isupper()):
            return ""
        if needs_proof or right in _CONJUNCTIONS:
            return None
        if not (second.islower() and first[-1].islower() and len(left) > 1) or left in _HYPHENATED:
            return "-"
        stem = (left + right)[:-1]
        if self._has(stem) or self._has(left + right + "s"):
            return ""
        if self._has(right) and self._has(left):
            return "-"
        is_fragment = len(self._newer) + len(self._older) > _ENOUGH and not (
            self._has(right) if len(left) < 4 else self._has(left)
        )
        return "" if is_fragment or left in _BEGINNINGS or _ENDING.match(right) else "-"
