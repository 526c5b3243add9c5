"""What a word is, for counting and for cutting."""

from __future__ import annotations

import re
from functools import cache
from typing import Final

from .clusters import splits_cluster

# A longer run is several words, so that a limit in words also bounds characters.
MAX_WORD: Final = 128

# Scripts written without spaces, in which each character is a word.
UNSPACED: Final = (
    "\u0e00-\u0fff"  # Thai, Lao, Tibetan
    "\u1000-\u109f\u1780-\u17ff\u1950-\u19ff\u1a20-\u1aaf"  # Myanmar, Khmer, Tai
    "\u2e80-\u2fdf\u3005-\u3007\u3040-\u312f\u31a0-\u31ff"  # radicals, kana, Bopomofo
    "\u3400-\u4dbf\u4e00-\ua4cf\uf900-\ufaff\uff66-\uff9f"  # Han, Yi, half-width kana
    "\U0001b000-\U0001b16f\U00020000-\U0003ffff"
)
WORD: Final = f"[{UNSPACED}]|[^\\s{UNSPACED}]{{1,{MAX_WORD}}}"
_PARTS_WORDS: Final = f"[\\s{UNSPACED}]"
_NEVER_FIRST = "。，、；：！？）」』】》〉”’.,;:!?)"
_WORD_START: Final = f"(?<=\\s)\\S|(?<=[{UNSPACED}])[^\\s{_NEVER_FIRST}]|[{UNSPACED}]"
_LAST_WORD_START: Final = (
    f"(?s).*(?:\\s(?=\\S)|[{UNSPACED}](?=[^\\s{_NEVER_FIRST}])|\\S(?=[{UNSPACED}]))"
)
_ASCII: Final = bytes(range(128))
_TO_MASK: Final = bytes(ord(" " if n < 128 and chr(n).isspace() else "x") for n in range(256))
CONTINUATION_BYTES: Final = bytes(range(0x80, 0xC0))  # in UTF-8, all but the first of a character
_OVERLONG: Final = b"x" * (MAX_WORD + 1)

# Patterns with the UNSPACED class take milliseconds to compile, so that waits for their first use.
pattern = cache(re.compile)


def word_mask(text: str) -> bytes | None:
    """A space, then for each character a space or an `x`. None unless blanks alone part words."""
    data = text.encode("utf-8", "surrogatepass")
    if len(data) == len(text):
        mask = b" " + data.translate(_TO_MASK)
    elif pattern(_PARTS_WORDS).search(data.translate(None, _ASCII).decode("utf-8", "ignore")):
        return None
    else:
        mask = b" " + data.translate(_TO_MASK, CONTINUATION_BYTES)
    return mask if mask.rfind(_OVERLONG) < 0 else None


def count_words(text: str) -> int:
    mask = word_mask(text)
    return len(pattern(WORD).findall(text)) if mask is None else mask.count(b" x")


def without_surrogates(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        return re.sub(r"[\ud800-\udfff]", "\ufffd", text)
    return text


def last_word_start(text: str, after: int, top: int) -> int | None:
    """The last index in `(after, top]` at which one word has ended and the next begins."""
    if top > after and text[top - 1].isspace():
        return top
    last = pattern(_LAST_WORD_START).match
    while found := last(text, after, top + 1):
        if not splits_cluster(text, after, found.end()):
            return found.end()
        top = found.end() - 1
    return None


def first_word_start(text: str, index: int, end: int) -> int | None:
    """The first index in `[index, end)` at which a word begins."""
    starts = pattern(_WORD_START)
    for found in starts.finditer(text, index, end):
        if not splits_cluster(text, max(0, index - 1), found.start()):
            return found.start()
    return None
