"""The records of which a dialect is made. `grammar.py` derives all else from them."""

import re
from collections.abc import Callable
from typing import Any, Final, NamedTuple

Found = re.Match[str]  # an opener, matched within its line
Read = Callable[[Any, Found], Any]  # takes a `State` or an `Inline`, which build on this module
Reading = tuple[int, str | None]  # where it ends, and what replaces it; None keeps it

# In place of first characters: a line that is indented as code; one that only the next line marks.
INDENTED: Final = "\0"
ANY: Final = ""
# In place of the pattern of the lines with which a rule interrupts a paragraph:
ALWAYS: Final = "its opener"
NEVER: Final = ""  # so it is not tried within one
UNSURE: Final = "(?!)"  # it may, but only `read` can tell


class Record:
    """Markup that starts with one of `firsts`, and is offered to `read` if `opener` matches.

    Its patterns become parts of others, so none may refer back to a group, and `usual` has none.
    """

    def __init__(self, firsts: str, opener: str, read: Read, usual: str = "") -> None:
        self.firsts, self.opener, self.read, self.usual = firsts, re.compile(opener), read, usual


class Rule(Record):
    """A block. `read` returns False if it does not apply after all, and has then changed nothing.

    `interrupts` is a pattern for the lines with which it surely ends a paragraph.
    `usual` is a pattern for whole blocks that `read` would copy unchanged, and that leave nothing
    open. In it, `{line}` is the text of a line whose spans are all usual, and `{start}` stands
    where an earlier rule might take a line.
    """

    def __init__(
        self,
        firsts: str,
        opener: str,
        read: Read,
        *,
        interrupts: str = ALWAYS,
        follows_tag: bool = False,
        usual: str = "",
    ) -> None:
        super().__init__(firsts, opener, read, usual)
        self.interrupts = opener if interrupts == ALWAYS else interrupts
        self.follows_tag = follows_tag  # it may also start behind a tag on the same line


class Span(Record):
    """Inline markup. `read` gives a `Reading` or an `Edge`, or None if it does not apply.

    `usual` is a pattern for spans that `read` would copy unchanged. With `{text}` in it, it is for
    wrappers instead, of which only that text stays.
    """


class Suffix:
    """What may end a heading and is no part of its title. An `#id` in it is the anchor.

    It opens with `{`, `<` or `[`.
    """

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern


class Edge(NamedTuple):
    """Inline markup that ends the paragraph, if it is a block's or closes the open `name`."""

    name: str
    end: int
    is_block: bool
    starts_line: bool = False


Dialect = list[Rule | Span | Suffix]
