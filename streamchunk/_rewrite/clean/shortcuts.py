"""Fast path: patterns for text that no rule would change, or only by taking a link's target off.

Most of a document is such text, and one match copies a run of it. The patterns are built from the
records, from the inside out:

    bare text    characters at which no span opens, and spans that are copied, such as code
    unchanged    that, and marks that turn out to open nothing
    text         that, and wrappers such as `[text](target)` around bare text
    a line       text at whose start no block opens
    blocks       paragraphs of such lines, and each rule's `usual` shape

The tests hold the result against the rules, run line by line.
"""

import re
from collections.abc import Sequence
from typing import Final

from .rules import Record, Rule, Span

# The blanks in a record's `usual` pattern.
_TEXT: Final = "{text}"
_LINE: Final = "{line}"
_START: Final = "{start}"
_PARAGRAPH: Final = r"(?>(?:{line}\n)+)\n"
_INLINE_FIRSTS: Final = "*_`["  # at a line's start, these too open text more often than a block

# In a pattern: an escape or a class, in which a parenthesis opens nothing; or a group's opener.
_GROUP: Final = re.compile(r"(?P<literal>\\.|\[\^?\]?(?:\\.|[^\]\\])*\])|\((?!\?)", re.S)


class Shortcuts:
    def __init__(self, rules: list[Rule], spans: list[Span], unwraps: bool) -> None:
        copied = [span.usual for span in spans if _TEXT not in span.usual]
        wrappers = any_of([span.usual for span in spans if unwraps and _TEXT in span.usual])
        bare = f"{_other_than(_firsts(spans))}|{any_of(copied)}"
        unchanged = f"{bare}|{_idle_mark(spans)}"
        wrapped = wrappers.replace(_TEXT, _run(bare))
        text = _run(f"{unchanged}|{wrapped}")
        line = f"(?>{_no_block_opens(rules)}){text}"

        # Only in a whole line can a mark be seen to open nothing, so this one is for the others.
        self.bare = re.compile(_run(bare))
        self.unchanged = re.compile(_run(unchanged))
        self.text = re.compile(text)
        self.lines = re.compile(text + _run(rf"\n{line}(?<!\n)"))
        self.blocks = re.compile(f"(?>{_usual_blocks(rules).replace(_LINE, line)}+)")

        # For what those have taken: whether it may hold a wrapper, and then each one, with its text
        # as the group. Code is matched too, so that a wrapper within it is passed over.
        self.wrapper = re.compile(wrapped)
        code = [rule.usual.replace(_START, "") for rule in rules if _LINE not in rule.usual]
        self.parts = re.compile(
            any_of([*code, *copied, wrappers.replace(_TEXT, f"({_run(bare)})")])
        )


def _other_than(marks: str) -> str:
    """A run within a line. ASCII is listed first, since `re` is slower with a negated class."""
    ascii_text = "".join([c for c in map(chr, range(ord(" "), ord("~") + 1)) if c not in marks])
    return f"[{re.escape(ascii_text)}]++|[^{re.escape(marks)}\n]++"


def _idle_mark(spans: list[Span]) -> str:
    """A character that may open a span, where it opens none."""
    idle = "".join([c for c in _firsts(spans) if not any(s.opener.match(c) for s in spans)])
    return f"{_at_no_opener(spans, idle)}."


def _no_block_opens(rules: list[Rule]) -> str:
    """At a character that no rule starts with; or at one that text often does, and no opener."""
    firsts = _firsts(rules)
    letters = "".join(filter(str.isalpha, firsts))
    shared = [_at_no_opener(rules, each) for each in (letters, _INLINE_FIRSTS)]
    return any_of([rf"(?=[^\s{re.escape(firsts)}])", *shared])


def _usual_blocks(rules: list[Rule]) -> str:
    """A rule's shape counts only where no earlier rule would take the line."""
    shapes = [
        rule.usual.replace(_START, _unless(rules[:number], rule.firsts))
        for number, rule in enumerate(rules)
    ]
    return any_of([_PARAGRAPH, *shapes])


def _firsts(records: Sequence[Record]) -> str:
    return "".join(dict.fromkeys("".join([each.firsts for each in records])))


def _at_no_opener(records: Sequence[Record], firsts: str) -> str:
    """The character is asked for first, since that rules out most places at once."""
    return f"(?=[{re.escape(firsts)}]){_unless(records, firsts)}"


def _unless(records: Sequence[Record], firsts: str) -> str:
    """None of those that can start with one of these characters opens here."""
    rivals = [each.opener.pattern for each in records if set(each.firsts) & set(firsts)]
    return f"(?!{_without_groups(any_of(rivals))})"


def _without_groups(pattern: str) -> str:
    """Nothing reads them here, and each would add to the cost of every match."""
    return _GROUP.sub(lambda found: found["literal"] or "(?:", pattern)


def _run(pattern: str) -> str:
    return f"(?>(?:{pattern})*)"  # atomic, since Python before 3.11.5 mismatches possessive groups


def any_of(patterns: list[str]) -> str:
    """With none, it never matches."""
    return f"(?:{'|'.join(dict.fromkeys(filter(None, patterns))) or '(?!)'})"
