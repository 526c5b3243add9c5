"""What the target of a link or an image looks like."""

import re
from typing import Final

_TEMPLATE = r"\{\{[^{}]*\}\}|\{%[^{}]*%\}"
_BRACKETED_ADDRESS = r"<(?:[^<>\n\\]|\\.)*>"
_BARE_ADDRESS = rf"(?!<)(?>(?:{_TEMPLATE}|[^\s()\\]|\\.|\((?:[^\s()]|\([^\s()]*\))*\))*)"
_ADDRESS = rf"(?:{_BRACKETED_ADDRESS}|{_BARE_ADDRESS})"
_TITLE = r"""(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\([^()]*\)|=\d*x\d*)"""
TARGET: Final = re.compile(rf"\(\s*+({_ADDRESS})(?:\s+{_TITLE})?\s*\)")

MARGIN: Final = re.compile(r"\n[ \t>]*+")
_PIECE = r"(?>(?:[^\s()]|\([^\s()]*+\))+)"
# A converter that wraps its lines also breaks an address, at a hyphen.
WRAPPED_TARGET: Final = re.compile(
    rf"\(((?>{_PIECE}(?:{MARGIN.pattern}{_PIECE})+))(?:\s+{_TITLE})?\)"
)

IMAGE_TYPES: Final = "png|jpe?g|gif|svg|webp|avif|bmp"
_SURE_START = r"https?://|mailto:|www\.|\.{0,2}/|#[^\W\d]"
_SURE_END = rf"\.(?:{IMAGE_TYPES}|md|pdf|html?|php|aspx?)(?:[?#]|\Z)"
_SURE_ADDRESS: Final = re.compile(rf"(?i)\A(?:{_SURE_START})|{_SURE_END}")


def is_surely_address(target: str) -> bool:
    """And not words in parentheses that happen to follow a bracket."""
    return _SURE_ADDRESS.search(target) is not None
