"""Which characters of the evidence count: those of its visible words.

The cleaner has no say in what is visible, since it is one of the things being scored.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ._passages import Retrieved
from ._questions import Evidence

Positions = set[tuple[str, int]]  # document, offset

_WORD = re.compile(r"[^\W_]+")
# Each is bounded, or stops at its own opener, so that unclosed markup does not stall the search.
_UNSEEN = re.compile(
    r"""
      (?P<code> (?=[`~]{3}.{0,217}+\n)  # spares a long run the trial of each fence length
                (?P<fence>`{3,20}|~{3,20}) (?!(?:md|markdown)\b) [^`\n]{0,200}\n [\s\S]*?
                (?:(?P=fence)|\Z)
              | `[^`\n]+` )
    | \]\( (?:[^()\n]|\([^()\n]*\))*+ \) | \]\[ [^][\n]* \]                  # link targets
    | ^[ ]{0,3} \[ [^][^\n]+ \]: [ ]* \S+ (?:[ ]+ ["'(].*)? [ \r]*$          # link definitions
    | <!-- (?:(?!<!--)[\s\S])*? --> | \{/\* (?:(?!\{/\*)[\s\S])*? \*/\}      # comments
    | <(?P<tag>script|style|svg|think)\b (?:(?!<(?P=tag))[\s\S])*? </(?P=tag)>
    | </?[A-Za-z][\w.-]* (?:\s[^<>]*)? /?> | \{\{[<%] [^{}]* \}\}            # tags, shortcodes
    | ^import[ ] .{0,500}? ['"];?\r?$ | ^export[ ](?:const|default|function)[ ].*
    | \{:?[ ]?[#.][^{}\n]*\} | &\#?\w{1,32};                                 # attributes, entities
    """,
    re.MULTILINE | re.VERBOSE,
)


class VisibleWords:
    """Letters and digits outside markup, so that dropping markup is neither a loss nor a gain."""

    def __init__(self, documents: Mapping[str, str]) -> None:
        self._positions = cache(lambda doc: _visible(documents[doc]))

    def wanted(self, evidence: Sequence[Evidence]) -> Positions:
        seen = {(span[0], position) for span in evidence for position in self._within(*span)}
        return seen or {(doc, n) for doc, start, end in evidence for n in range(start, end)}

    def carried(self, passage: Retrieved, kept: int) -> Iterable[tuple[int, int]]:
        """The source that the first `kept` characters of the passage stand for."""
        spans = passage.spans(kept)
        body = passage.text[passage.body_start :][: passage.body_length]
        shown = max(0, kept - passage.body_start)
        if passage.is_cleaned and shown < len(body):
            # Markup is spread unevenly, so the budget's end is placed by counting what is visible.
            source, ours = self._within(passage.doc, passage.start, passage.end), _visible(body)
            count = len(source) * bisect_left(ours, shown) // max(1, len(ours))
            spans[0] = (passage.start, source[count - 1] + 1 if count else passage.start)
        return spans

    def length(self, text: str) -> int:
        return sum(map(len, _WORD.findall(text)))

    def _within(self, doc: str, start: int, end: int) -> list[int]:
        positions = self._positions(doc)
        return positions[bisect_left(positions, start) : bisect_left(positions, end)]


def _visible(text: str) -> list[int]:
    shown = _UNSEEN.sub(lambda found: found["code"] or " " * len(found[0]), text)
    return [position for word in _WORD.finditer(shown) for position in range(*word.span())]
