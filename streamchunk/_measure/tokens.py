"""The unit `tokens`, for any function that counts them.

Tokenizers are slow, and most give no offsets. So `reach` walks forward in steps and adds up their
counts, which touches each character about once. Steps are joined before a space, where the counts
of common tokenizers add up exactly. For the others the sum is an estimate, which is enough,
because the cutter counts the final text.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cached_property

from .._text.tape import Starved, View
from .._text.words import WORD, pattern

Count = Callable[[str], int]

_MAX_STEP = 512  # characters; a step may overshoot the limit, and so delay a chunk, by this much
_MIN_STEP = 24
_MAX_UNSPACED = 2048  # without a space for this long, steps are joined wherever they end
_MAX_TOKENS_PER_CHARACTER = 4
_MAX_CHARACTERS_PER_TOKEN = 256  # or text that counts as nothing could make an endless chunk
_MEMO_WORDS = 50_000  # about 5 MB
_MEMO_WORD_LENGTH = 64

_LAST_JOINT = re.compile(r"(?s).*\S(?= )")
_BETWEEN_JOINTS = re.compile(r"\s*\S+(?:[^\S ]\s*\S*)*|\s+")


class Sums(Enum):
    """Whether the counts of the parts of a text, cut before spaces, add up to its count."""

    ALWAYS = auto()
    USUALLY = auto()
    UNKNOWN = auto()


class _WordCounts(dict[str, int]):
    """A bounded memo. Threads may share it, since a race at worst counts a word twice."""

    def __init__(self, count: Count) -> None:
        self._count = count

    def __missing__(self, word: str) -> int:
        count = self._count(word)
        if len(word) <= _MEMO_WORD_LENGTH:
            if len(self) >= _MEMO_WORDS:
                self.clear()
            self[word] = count
        return count

    def total(self, text: str) -> int:
        return sum(map(self.__getitem__, _BETWEEN_JOINTS.findall(text)))


class Tokens:
    hard = True

    def __init__(self, count: Count, sums: Sums) -> None:
        self._count = count
        self._estimate: Count = self._bare
        if sums is not Sums.UNKNOWN:
            self._estimate = _WordCounts(count if sums is Sums.ALWAYS else self._bare).total
        self._exact = self._estimate if sums is Sums.ALWAYS else count

    @cached_property
    def _special(self) -> int:
        return self._count("")

    def _bare(self, text: str) -> int:
        return max(0, self._count(text) - self._special)

    def count(self, text: str) -> int:
        return self._exact(text)

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        text, base, notes = view.text, view.base, view.notes
        key = (base + start, size, head)
        # Up to `joint` the text takes `settled` tokens; up to `fitting`, which may be further, `used`.
        joint, settled, fitting, used = start, self._special, start, self._special
        if notes and key in notes:
            joint, settled, fitting, used = notes[key]
            joint, fitting = joint - base, fitting - base
        while fitting < view.end or not view.closed:
            if notes is not None:
                notes[key] = (base + joint, settled, base + fitting, used)
            per_token = (fitting - start + 6) / (used + 2)
            step = min(_MAX_STEP, int((size - used) * per_token * 0.9) + _MIN_STEP)
            if not view.closed and fitting + step >= view.end:
                needed = max(step, (size - used) // _MAX_TOKENS_PER_CHARACTER)
                raise Starved(fitting + needed - view.end + 1)
            end = min(fitting + max(step, 1), view.end)
            at_joint = _LAST_JOINT.match(text, fitting, end + 1) if end < view.end else None
            if at_joint:
                end = at_joint.end()
            lead = head if joint == start else ""
            total = settled + self._estimate(lead + text[joint:end])
            if total > size:
                return self._last_fit(text, lead, joint, fitting, end, size - settled)
            if at_joint or end - joint > _MAX_UNSPACED:
                joint, settled = end, total
            fitting, used = end, total
            if fitting - start > size * _MAX_CHARACTERS_PER_TOKEN:
                return fitting
        return view.end

    def _last_fit(self, text: str, lead: str, start: int, low: int, high: int, size: int) -> int:
        """The farthest end in `[low, high)` that fits: first by words, then within the next."""

        def fitting(ends: Sequence[int], count: Count) -> int:
            return bisect_right(ends, size, key=lambda end: count(lead + text[start:end]))

        ends = [word.end() for word in pattern(WORD).finditer(text, low, high)]
        fit = fitting(ends, self._estimate)
        low = ends[fit - 1] if fit else low
        high = ends[fit] if fit < len(ends) else high
        if joint := _LAST_JOINT.match(text, start, low + 1):
            size -= self._estimate(lead + joint[0])
            lead, start = "", joint.end()
        return low + fitting(range(low + 1, high), self._bare)

    def back(self, text: str, start: int, end: int, size: int) -> int:
        def first_fit(starts: Sequence[int], count: Count) -> int | None:
            fit = bisect_right(starts, size, key=lambda index: count(text[index:end]))
            return starts[fit - 1] if fit else None

        span = 6 * size + 8
        while end - span > start and self._estimate(text[end - span : end]) <= size:
            span *= 2
        low = max(start, end - span)
        words = [word.start() for word in pattern(WORD).finditer(text, low, end)]
        found = first_fit(words[::-1], self._estimate)
        if found is None:
            found = first_fit(range(end - 1, words[-1] if words else low, -1), self._bare)
        return end if found is None else found
