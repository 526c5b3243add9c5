"""What is worked out once for each tiktoken encoding, and shared by every chunker."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from .._text.words import CONTINUATION_BYTES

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


@cache
def prepare(encoding: Any) -> tuple[Callable[[str], list[int]], bytes]:
    """The quickest way to encode, and how many characters start in each token."""
    ranks = {token: encoding.encode_single_token(token) for token in encoding.token_byte_values()}
    lengths = bytearray(encoding.n_vocab)
    for token, rank in ranks.items():
        lengths[rank] = len(token.translate(None, CONTINUATION_BYTES))
    if getattr(encoding, "_pat_str", None) == _CL100K_PATTERN:
        encoding = type(encoding)(
            "regrouped", pat_str=_CL100K_PATTERN_REGROUPED, mergeable_ranks=ranks, special_tokens={}
        )
    return encoding.encode_ordinary, bytes(lengths)
