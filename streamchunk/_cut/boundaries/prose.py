"""Boundaries in running text: sentences, lines, clauses and words, outside links and code spans.

A pattern finds each place at which a sentence may end, searching back from the limit. Most of the
work is in ruling such places out: an abbreviation, an initial, an item's number, an ellipsis. When
in doubt it is no boundary, since there is always a worse one to fall back on.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Final

from ..._text.buffer import View, trim_end
from ..._text.clusters import last_cluster_start, splits_cluster
from ..._text.words import first_word_start, last_word_start
from .abbreviations import (
    AMOUNTS,
    BEFORE_NUMBER,
    FIRST_WORD,
    NEVER_LAST,
    PLACE,
    SOMETIMES_LAST,
    SPACED,
)
from .ranks import (
    BOUND_WORD,
    CLAUSE,
    LINE,
    LONG_LINE,
    SENTENCE,
    WORD,
    WORD_IN_SPAN,
    WORST,
    Candidates,
)

# Each part is bounded, so that unmatched openers cost no more than a constant each. The pattern
# starts with a character class, because the search for one is much faster; so each kind of span
# looks back at its first character.
# A span beyond its bound may be cut between words.
_UNBREAKABLE: Final = re.compile(
    r"""
    [`!\[<$\\] (?:
        (?<=`) (?<!``) (`{0,7}) (?!`) (?s:.{1,400}?) (?<!`) `\1 (?!`)                # a code span
      | (?: (?<=\[) | (?<=!)\[ ) (?: [^\[\]] | \[[^\[\]]{0,200}\] ){0,300} \]        # link text,
        (?: \( [^()]{0,500} (?: \([^()]{0,99}\) [^()]{0,99} )? \)                    # its target
          | \[ [^\[\]]{0,200} \] )                                                   # or label
      | (?<=<) /?[A-Za-z] [^<>]{0,500} >                                             # a tag
      | (?<=\$) \$ [^$]{1,500} \$\$                                                  # $$math$$
      | (?<=\$) (?: [^\s$] [^$]{0,400} (?<!\s)                                       # $math$,
                  | [ ] (?=[^$]{0,400}[\\^_]) [^$]{1,400} ) \$ (?!\d)                # but no prices
      | (?<=\\) [(\[] (?s:.{1,400}?) \\[)\]]                                         # \(math\)
    )
    """,
    re.VERBOSE,
)
_CLOSERS = "\"'”’»)\\]*_」』）】》"
_FOOTNOTE = r"\[\^?\w{1,9}\]|<sup>[^<>]{1,20}</sup>"
_SOURCE_NUMBERS = r"\d{1,3}(?:(?:[,;] ?|[-–])\d{1,3}){0,8}"
_CITATION = rf"\[(?:{_SOURCE_NUMBERS}|\^[\w-]{{1,20}}|citation needed)\]|<sup>[^<>]{{1,20}}</sup>"
# Not a link's text, nor the subject of the next sentence, as in "[3] shows".
# At most 12 after one stop; the rest may open the next chunk.
_CITATIONS = rf"(?:{_CITATION})(?:,? ?(?:{_CITATION})){{0,11}}+(?![(\[:]| [a-z])"
_STOPS: Final = ".!?…"
_MORE_STOPS: Final = "๚๛།༎༏༐༑\u037e"  # beside Unicode's: Thai, Tibetan, and the Greek question mark
_WIDE_STOPS: Final = "．﹒․"  # which also stand in numbers and abbreviations
_THAI = "\u0e01-\u0e4e\u0e81-\u0ecd"  # and Lao, whose sentences end with a space
_PHRASED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff"  # scripts with spaces only between phrases
_LINE_END: Final = re.compile(r"\n\s*(?=\S)")
_CLAUSE_END: Final = re.compile(
    rf"[,;:—，；：、،؛{_PHRASED}](?:(?<=[,;:—])\s+|(?<=[，；：、،؛])\s*"
    rf"|(?<=[{_PHRASED}]) +(?![ๆໆ]))(?=\S)"
)
# A no-break space, the space inside French quotes, or the place between a stop and its citations.
_BOUND: Final = re.compile(
    r"(?<=[^ \n][\xa0\u2007\u202f])|(?<= )[»›](?!\w)|(?<=[«‹] )"
    rf"|(?=[\[<])(?:(?<=[{_STOPS}。！？{_CLOSERS}] )|(?<=[。！？{_CLOSERS}])){_CITATIONS}"
)
_INSIDE_WIDE_NUMBER: Final = re.compile(r"(?<=\d).\d|(?<=[A-Za-zａ-ｚＡ-Ｚ]).[a-zａ-ｚ]")
_WORD_BEFORE: Final = re.compile(r"(?:[^\W\d_]+\.)*\w+\Z")
_DOTTED: Final = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")
_NUMBER = r"(?:\d{1,3}|[A-Z](?=\.))(?:[.．]\d{1,3})*|(?=[IVX])X{0,3}(?:I[XV]|V?I{0,3})"
_ITEM_NUMBER: Final = re.compile(
    rf"(?:\A|\n)[ >#*]*(?:- )?(?:{_NUMBER}|[ivx]{{1,5}}|[a-z])\Z|: [1I]\Z"
)
_INLINE_ITEM_NUMBER: Final = re.compile(
    rf"(\w*)[.!?;。．][{_CLOSERS}]?(?: |(?<=[。．]))(?:{_NUMBER})\Z"
)
_WRAPPED_LINE: Final = 160  # characters; nobody wraps text at more
_TAIL: Final = 200  # characters, which hold the end of most sentences
_CONTEXT: Final = 24  # characters before a full stop that can show it to be an abbreviation's

# Around a single capital, these show that it is neither an initial nor an item's letter.
_LETTER_IN_SENTENCE: Final = re.compile(r"[a-z] \w\Z")
_USUAL_FIRST_WORD: Final = re.compile(
    r"(?:The|This|That|These|There|Then|It|We|You|They|If|In|But) "
)


@cache
def _sentence_end() -> re.Pattern[str]:
    """Its group holds the closing quotes and brackets after a stop that needs a space."""
    import regex  # for its table alone, since `re` searches faster

    beyond_ascii = "".join(map(chr, range(0x80, 0x1F000)))
    unspaced = "".join(regex.findall(r"\p{Sentence_Terminal}", beyond_ascii)) + _MORE_STOPS
    # A class tries each character beyond U+FFFF in turn, so the search has one range for them all.
    first = "".join([mark for mark in unspaced if mark < "\U00010000"]) + "\U00010000-\U0001eeff"
    closers = rf"[{_CLOSERS}]{{0,8}}(?:[ \xa0\u202f][»›])?"
    cited = rf"(?: ?{_CITATIONS})?"
    marks = rf"(?:{_FOOTNOTE}){{0,4}}{cited}"
    after_stop = rf"(?<=[{_STOPS}])(?<![{_STOPS}].)[{_STOPS}]*+({closers}){marks}\s+"
    after_thai = rf"(?<=[{_THAI}]) +(?![ๆໆฯ])(?=[{_THAI}])"
    after_unspaced = rf"(?<=[{unspaced}])[{unspaced}]*+[{_CLOSERS}]*+{cited}\s*"
    return re.compile(
        rf"[{_STOPS}{first}{_THAI}](?:{after_stop}|{after_thai}|{after_unspaced})(?=\S)"
    )


class Prose:
    """The text of one block from `origin` on. Nothing before `origin` is looked at."""

    def __init__(self, view: View, origin: int, block_end: int) -> None:
        self._text = view.text
        self._origin = origin
        self._end = min(block_end, view.end)
        self._unread = _UNBREAKABLE.finditer(view.text, origin, self._end)
        self._span_starts = [-1]
        self._span_ends = [-1]

    def candidates(self, after: int, top: int) -> Candidates:
        if (line := self._last_long_line_end(after, top)) is not None:
            after = line
            yield LONG_LINE, line
        for rank, ends in ((SENTENCE, _sentence_end()), (LINE, _LINE_END), (CLAUSE, _CLAUSE_END)):
            for found in _last_first(ends, self._text, after, top + 1):
                if self._is_boundary(found):
                    after = found.end()
                    yield rank, after
                    break
        word = last = self._last_free_word(after, top)
        while word is not None and (span_start := self._enclosing_span(word)) is not None:
            word = self._last_free_word(after, span_start) if span_start > after else None
        if word is not None:
            after = word
            yield WORD, word
        if last is not None and last > after:
            after = last
            yield WORD_IN_SPAN, last
        if after < top and (word := last_word_start(self._text, after, top)):
            after = word
            yield BOUND_WORD, word
        if after < top:
            yield WORST, last_cluster_start(self._text, after, top)

    def sentence_starts(self) -> Iterator[int]:
        ends = _sentence_end().finditer(self._text, self._origin, self._end)
        return (found.end() for found in ends if self._is_boundary(found))

    def word_start(self, index: int, end: int) -> int | None:
        """The first in `[index, end)` that is in no link or code span."""
        while (word := first_word_start(self._text, index, end)) is not None:
            if self._enclosing_span(word) is None and not self._is_bound(word):
                return word
            index = word + 1
        return None

    def _last_free_word(self, after: int, top: int) -> int | None:
        while (word := last_word_start(self._text, after, top)) and self._is_bound(word):
            top = trim_end(self._text, after, word) - 1
        return word

    def _is_bound(self, index: int) -> bool:
        return _BOUND.match(self._text, index, self._end) is not None

    def _last_long_line_end(self, after: int, top: int) -> int | None:
        """A line too long to have been wrapped is a paragraph, as in a transcript."""
        text = self._text
        end = text.rfind("\n", max(after, self._origin + _WRAPPED_LINE), top)
        while end >= max(after, self._origin + _WRAPPED_LINE):
            if (above := text.find("\n", end - _WRAPPED_LINE, end)) >= 0:
                end = above
                continue
            found = _LINE_END.match(text, end, top + 1)
            ending = text[end - _CONTEXT : end].rstrip()
            if found and self._is_boundary(found) and not is_unfinished(ending):
                return found.end()
            end = text.rfind("\n", after, end)
        return None

    def _enclosing_span(self, index: int) -> int | None:
        while self._span_ends[-1] < index and (found := next(self._unread, None)):
            self._span_starts.append(found.start())
            self._span_ends.append(found.end())
        span = bisect_left(self._span_starts, index) - 1
        return self._span_starts[span] if index < self._span_ends[span] else None

    def _is_boundary(self, found: re.Match[str]) -> bool:
        if self._enclosing_span(found.end()) is not None:
            return False
        text, mark = self._text, found[0][0]
        if self._is_bound(found.end()) or splits_cluster(text, found.start(), found.end()):
            return False
        before = text[max(self._origin, found.start() - _CONTEXT) : found.start()]
        if mark in _WIDE_STOPS:
            return not (_INSIDE_WIDE_NUMBER.match(text, found.start()) or _is_item_number(before))
        if found.re is not _sentence_end() or mark not in _STOPS:
            return True
        following = self._text[found.end()]
        if following.islower() and (found[1] or found[0].startswith(("..", "…"))):
            return False  # "Why?" she asked; or a pause
        if mark != ".":
            return True
        if following == "." or self._text.endswith(". ", self._origin, found.start()):
            return False  # an ellipsis with spaces
        word = before[before.rfind(" ") + 1 :]
        if not (len(word) > 5 and word.isalpha()) and _is_item_number(before):
            return False
        if not word.isalpha():
            word = match[0] if (match := _WORD_BEFORE.search(word)) else ""
        if word in NEVER_LAST or word.lower() in NEVER_LAST:
            return False
        if word in AMOUNTS:
            return bool(FIRST_WORD.match(text, found.end(), self._end))
        if word in BEFORE_NUMBER:
            return not following.isdigit()
        if len(word) <= 2 and (PLACE.search(before) or self._is_spaced(found.start())):
            return False
        if len(word) == 1 and word.isupper():
            is_letter = _LETTER_IN_SENTENCE.search(before)
            return bool(is_letter and _USUAL_FIRST_WORD.match(self._text, found.end(), self._end))
        if word.isdigit():
            return True
        if _DOTTED.fullmatch(word):
            return following.isupper() and word.islower()  # "p.m. Then", but not "U.S. Army"
        if word.lower() in SOMETIMES_LAST or (len(word) == 1 and word.islower()):
            return following.isupper()
        return True

    def _is_spaced(self, stop: int) -> bool:
        near = SPACED.finditer(self._text, max(self._origin, stop - 8), min(self._end, stop + 6))
        return any(found.start() < stop < found.end() for found in near)


def _is_item_number(before: str) -> bool:
    """Whether the text before a full stop ends in a number that opens a line or a sentence."""
    if _ITEM_NUMBER.search(before):
        return True
    if not (found := _INLINE_ITEM_NUMBER.search(before)):
        return False
    word = found[1].lower()  # as in "Fig. 3." or "p. 12.", where the number ends the sentence
    return len(word) != 1 and word not in NEVER_LAST | SOMETIMES_LAST | {"table", "figure"}


def is_unfinished(text: str) -> bool:
    return text[-1:].isalpha() or text.endswith((",", "-", "，", "、"))


def _last_first(ends: re.Pattern[str], text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The last match usually serves, so the beginning is searched only if it is asked for."""
    middle = max(start, end - _TAIL)
    yield from reversed(list(ends.finditer(text, middle, end)))
    if middle > start:
        found = takewhile(lambda match: match.start() < middle, ends.finditer(text, start, end))
        yield from reversed(list(found))
