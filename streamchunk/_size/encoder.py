"""What is worked out once for each tiktoken encoding, and shared by every chunker."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any

from .._text.words import CONTINUATION_BYTES

# For each token of a text, how many characters start in it. No token is longer than 128.
TokenLengths = Callable[[str], bytes]

# tiktoken's pattern for cl100k_base, in which possessive marks send every branch through a slow
# backtracking matcher. They change no match: without them, and with the branches that need no
# lookahead in one group, the same tokens come in little over half the time.
_CL100K_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_CL100K_PATTERN_REGROUPED = (
    r"(?:'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s+$|\s*[\r\n])|\s+(?!\S)|\s"
)
_LOW_BYTE = 0 if sys.byteorder == "little" else 3  # of a 32-bit rank
_SAMPLE = "It's  1234 (naïve)\n\n    窑温 <|endoftext|> "


@cache
def token_lengths(encoding: Any) -> TokenLengths:
    ranks = {token: encoding.encode_single_token(token) for token in encoding.token_byte_values()}
    lengths = bytearray(encoding.n_vocab)
    for token, rank in ranks.items():
        lengths[rank] = len(token.translate(None, CONTINUATION_BYTES))

    def plain(text: str) -> bytes:
        # Two more, since an `itemgetter` of fewer gives no tuple.
        return bytes(itemgetter(0, 0, *encoding.encode_ordinary(text))(lengths))[2:]

    if getattr(encoding, "_pat_str", None) != _CL100K_PATTERN:
        return plain
    tagged = {token: rank << 8 | lengths[rank] for token, rank in ranks.items()}
    # This uses tiktoken's internals, so it must prove itself on the version that is installed.
    try:
        quick = _quick_lengths(type(encoding), tagged, plain)
        return quick if quick(_SAMPLE) == plain(_SAMPLE) else plain
    except (AttributeError, TypeError, ValueError):
        return plain


def _quick_lengths(kind: Any, tagged: dict[bytes, int], plain: TokenLengths) -> TokenLengths:
    """Fast path: each rank carries its token's length, so that no token needs a Python object."""
    regrouped = kind(
        "regrouped",
        pat_str=_CL100K_PATTERN_REGROUPED,
        mergeable_ranks=tagged,
        special_tokens={"<|unused|>": 1 << 30},  # with none, tiktoken finds one at every character
    )
    encode = regrouped._core_bpe.encode_to_tiktoken_buffer
    no_special_tokens: set[str] = set()

    def quick(text: str) -> bytes:
        try:
            return bytes(encode(text, no_special_tokens))[_LOW_BYTE::4]
        except UnicodeEncodeError:  # surrogates
            return plain(text)

    return quick
