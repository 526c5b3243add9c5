"""ChatGPT's citations and entities, which an export holds between characters for private use."""

import json
import re
from typing import Final

from ...._text.words import without_surrogates
from ..inline import Inline
from ..rules import Dialect, Found, Reading, Span

_OPEN: Final = "\ue200"
_CLOSE: Final = "\ue201"
_NEXT: Final = "\ue202"
# A mark of more than 900 characters is text, so that an unclosed one holds nothing back.
_MARK: Final = rf"{_OPEN}([a-z_]{{1,32}}){_NEXT}([^{_OPEN}{_CLOSE}\n]{{0,900}}+){_CLOSE}"
# A result of a tool, lines in a file, or an address.
_SOURCE: Final = re.compile(r"(?:turn\d+[a-z_]+\d+,? ?)+|L\d+(?:-L\d+)?|https?://\S+")
_STRING = r'"(?:[^"\\]|\\["\\/]|\\u[0-9a-fA-F]{4})*+"'
_ENTITY: Final = re.compile(rf"\[ ?{_STRING}, ?({_STRING})[,\] ]")  # its kind, and then its name
_NO_WORDS: Final = tuple("[{#<`~")  # other data, and what would open a block


def _mark(inline: Inline, found: Found) -> Reading | None:
    """What a reader saw of it stays. One of an unknown shape stays whole."""
    if entity := _ENTITY.match(found[2]):
        name = without_surrogates(json.loads(entity[1], strict=False))
        shown = [" ".join(name.replace("\0", " ").split())]
    else:
        shown = [field for field in found[2].split(_NEXT) if not _SOURCE.fullmatch(field)]
    if any(field.lstrip().startswith(_NO_WORDS) for field in shown):
        return None
    source = inline.source
    following = source.text[found.end() : source.line_end(found.end(), 1)]
    for field in shown:
        inline.keep(field, found.start(2))
    if text := inline.clean(" ".join(shown), for_title=inline.for_title):
        return found.end(), inline.space(inline.last) + text
    return found.end(), inline.space(inline.last) and inline.space(following)


RULES: Final[Dialect] = [Span(_OPEN, _MARK, _mark)]
