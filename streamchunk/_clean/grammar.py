"""What the core needs to know of the rules: dispatch, interruption and the fast paths."""

import re

from .rules import ANY, Rule, Span, Suffix


class Grammar:
    def __init__(self, records: tuple[Rule | Span | Suffix, ...]) -> None:
        self._rules = rules = [each for each in records if isinstance(each, Rule)]
        spans = [each for each in records if isinstance(each, Span)]
        self.last_rules = [rule for rule in rules if rule.firsts == ANY]
        self.rules = {c: [r for r in rules if c in r.firsts] for r in rules for c in r.firsts}
        self.spans = {c: [s for s in spans if c in s.firsts] for s in spans for c in s.firsts}
        interrupts = _any([rule.interrupts for rule in rules])
        self.interruption = re.compile("\n {0,3}" + interrupts)
        self.block_start = rf"[ \t>]*+(?:\n|{interrupts})"  # behind a line end, in any container
        suffixes = [each.pattern for each in records if isinstance(each, Suffix)]
        self.suffix = re.compile(rf"\\?{_any(suffixes)}\Z")

        marks, usual = re.escape("".join(self.spans)), _any([span.usual for span in spans])
        self.next_mark = re.compile(f"[{marks}\n]")
        # Only in a whole line can a mark be seen to open nothing.
        idle = f"(?!{_any([span.opener.pattern for span in spans])})[{marks}]"
        self.plain_start = re.compile(f"(?>(?:[^{marks}\n]++|{usual})*)")
        self.plain_text = re.compile(f"(?>(?:[^{marks}\n]++|{usual}|{idle})*)")
        letters = "".join(filter(str.isalpha, self.rules))
        line = rf"{self._unless(letters, len(rules))}(?=[^\W\d_]){self.plain_text.pattern}\n"
        shapes = [
            r.usual.replace("{start}", self._unless(r.firsts, n)) for n, r in enumerate(rules)
        ]
        block = _any(["(?>(?:{line})+)", *shapes]).replace("{line}", line) + "(?=\n)"
        self.plain_blocks = re.compile(f"(?>(?:{block}\n)+)")

    def __deepcopy__(self, memo: object) -> "Grammar":
        return self

    def _unless(self, firsts: str, before: int) -> str:
        rivals = [rule for rule in self._rules[:before] if set(rule.firsts) & set(firsts)]
        return f"(?!{_any([rule.opener.pattern for rule in rivals])})"


def _any(patterns: list[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns))) or '(?!)'})"
