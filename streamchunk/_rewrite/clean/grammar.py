"""What the core needs to know of the rules: dispatch, interruption and the fast paths."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Final

from .rules import ANY, Record, Rule, Span, Suffix

_INLINE_FIRSTS: Final = "*_`["  # at a line's start, these too open text more often than a block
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
    """Unless it `unwraps`, its fast paths take only text that is copied whole."""

    def __init__(self, records: tuple[Rule | Span | Suffix, ...], unwraps: bool) -> None:
        rules = [each for each in records if isinstance(each, Rule)]
        spans = [each for each in records if isinstance(each, Span)]
        # By whether a paragraph is open, whether a tag is before, and the first character.
        self.rules = [
            [_rules_for(rules, in_paragraph, after_tag) for after_tag in (False, True)]
            for in_paragraph in (False, True)
        ]
        self.spans = _by_first(spans, [])
        interrupts = _any([rule.interrupts for rule in rules])
        self.interruption = re.compile("\n\f*+ {0,3}" + interrupts)
        # In any container, and at the top of a page.
        self.block_start = re.compile(rf"\n(?:\f++(?!\n))?[ \t>]*+(?:\n|{interrupts})")
        suffixes = [each.pattern for each in records if isinstance(each, Suffix)]
        self.suffix = re.compile(rf"\\?{_any(suffixes)}\Z")

        marks = re.escape("".join(self.spans))
        self.next_mark = re.compile(f"[{marks}\n]")
        copied = [span.usual for span in spans if "{text}" not in span.usual]
        bare = f"[^{marks}\n]++|{_any(copied)}"
        self.plain_start = re.compile(_run(bare))
        # Only in a whole line can a mark be seen to open nothing.
        idle = "".join([c for c in self.spans if not any(s.opener.match(c) for s in spans)])
        unchanged = f"{bare}|{_unless(spans, idle)}[{re.escape(idle)}]"
        self.unchanged = re.compile(_run(unchanged))

        wrappers = _any([span.usual for span in spans if unwraps and "{text}" in span.usual])
        wrapped = wrappers.replace("{text}", _run(bare))
        text = _run(f"{unchanged}|{wrapped}")
        self.plain_text = re.compile(text)
        firsts = "".join(self.rules[0][0])
        shared = "".join(filter(str.isalpha, firsts)) + _INLINE_FIRSTS
        start = rf"(?=[^\s{re.escape(firsts)}])|(?=[{re.escape(shared)}]){_unless(rules, shared)}"
        line = f"(?>{start}){text}"
        self.plain_lines = re.compile(text + _run(rf"\n{line}(?<!\n)"))
        shapes = [
            r.usual.replace("{start}", _unless(rules[:n], r.firsts)) for n, r in enumerate(rules)
        ]
        blocks = _any([r"(?>(?:{line}\n)+)\n", *shapes]).replace("{line}", line)
        self.plain_blocks = re.compile(f"(?>{blocks}+)")

        self.wrapper = re.compile(wrapped)
        # In what those have taken: a wrapper, with its text as the group, or what may hide one.
        verbatim = [
            rule.usual.replace("{start}", "") for rule in rules if "{line}" not in rule.usual
        ]
        parts = [*verbatim, *copied, wrappers.replace("{text}", f"({_run(bare)})")]
        self.plain_parts = re.compile(_any(parts))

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


def _unless(records: Sequence[Record], firsts: str) -> str:
    """None of those that can start with one of these characters opens here."""
    rivals = [each.opener.pattern for each in records if set(each.firsts) & set(firsts)]
    return f"(?!{_any(rivals)})"


def _run(pattern: str) -> str:
    return f"(?>(?:{pattern})*)"  # atomic, since Python before 3.11.5 mismatches possessive groups


def _any(patterns: list[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns))) or '(?!)'})"
