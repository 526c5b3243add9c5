"""BM25's terms: words of two characters or more; in scripts without spaces, single characters."""

from __future__ import annotations

import unicodedata

_SINGLE = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han
_CLUSTERED = "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"  # Lao, Myanmar and Khmer
# `\w` leaves out combining marks. Variation selectors are marks too, but change no word.
_MARKS = "".join(
    character
    for character in map(chr, range(0x300, 0x20000))
    if unicodedata.category(character) in ("Mn", "Mc")
    and "VARIATION SELECTOR" not in unicodedata.name(character, "")
)
_LETTER = f"[^\\W{_SINGLE}{_CLUSTERED}]"
# The lookahead spares ASCII the search through the marks.
_MARK = f"(?:(?![\\x00-\\x7f])[{_MARKS}])"

TERM = f"[{_SINGLE}]|(?=\\w)[{_CLUSTERED}]{_MARK}*|{_LETTER}(?:{_LETTER}|{_MARK})+"
