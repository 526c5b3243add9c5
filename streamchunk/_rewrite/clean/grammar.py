"""What the core needs to know of the rules, derived from their records.

The cleaner asks three things, and no dialect answers them by hand: which rules to try at a
character, which lines end a paragraph, and how much text can be copied without asking any rule.
The last is the fast path, whose patterns `shortcuts.py` builds.
"""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Final

from .rules import ANY, Record, Rule, Span, Suffix
from .shortcuts import Shortcuts, any_of

_FEW: Final = 3  # openers, which are as soon tried one by one


class Choice:
    """The records that may open at one character. One match passes over those that do not."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = list(records)
        self._sieve: re.Pattern[str] | None = None  # compiled on first use
        self._from_group: dict[int | None, list[Record]] = {}

    def read(self, reader: object, text: str, index: int, end: int) -> Any:
        """What the first record that applies has returned, if there is one."""
        records = self._records
        if len(records) > _FEW:
            first = (self._sieve or self._compile()).match(text, index, end)
            records = self._from_group[first.lastindex] if first else []
        for record in records:
            if found := record.opener.match(text, index, end):
                if result := record.read(reader, found):
                    return result
        return None

    def _compile(self) -> re.Pattern[str]:
        groups = accumulate([each.opener.groups + 1 for each in self._records])
        self._from_group = {group: self._records[n:] for n, group in enumerate(groups)}
        self._sieve = re.compile("|".join([f"(?:{r.opener.pattern})()" for r in self._records]))
        return self._sieve


class Grammar:
    """Unless it `unwraps`, its shortcuts take only text that is copied whole."""

    def __init__(self, records: tuple[Rule | Span | Suffix, ...], unwraps: bool) -> None:
        rules = [each for each in records if isinstance(each, Rule)]
        spans = [each for each in records if isinstance(each, Span)]
        suffixes = [each.pattern for each in records if isinstance(each, Suffix)]
        # By whether a paragraph is open, whether a tag is before, and the first character.
        self.rules = [
            [_rules_for(rules, in_paragraph, after_tag) for after_tag in (False, True)]
            for in_paragraph in (False, True)
        ]
        self.spans = _by_first(spans, [])
        self.next_mark = re.compile(f"[{re.escape(''.join(self.spans))}\n]")
        self.suffix = re.compile(rf"(?=[\\{{<\[])\\?{any_of(suffixes)}\Z")
        interrupts = any_of([rule.interrupts for rule in rules])
        self.interruption = re.compile("\n\f*+ {0,3}" + interrupts)
        # In any container, and at the top of a page.
        self.block_start = re.compile(rf"\n(?:\f++(?!\n))?[ \t>]*+(?:\n|{interrupts})")
        self.shortcuts = Shortcuts(rules, spans, unwraps)

    def __deepcopy__(self, memo: object) -> "Grammar":
        return self


def _rules_for(rules: list[Rule], in_paragraph: bool, after_tag: bool) -> dict[str, Choice]:
    rules = [rule for rule in rules if rule.interrupts or not in_paragraph]
    rules = [rule for rule in rules if rule.follows_tag or not after_tag]
    last = [rule for rule in rules if rule.firsts == ANY]
    return _by_first(rules, last) | {ANY: Choice(last)}


def _by_first(records: Sequence[Record], last: Sequence[Record]) -> dict[str, Choice]:
    firsts = dict.fromkeys("".join([each.firsts for each in records]))
    return {c: Choice([*[each for each in records if c in each.firsts], *last]) for c in firsts}
