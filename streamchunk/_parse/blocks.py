"""What the scanner tells the cutters about a document's blocks."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass
from typing import Final

NEVER: Final = 1 << 60  # a position that has not been reached; small enough for a machine word


@dataclass(eq=False)
class Kind:
    """A kind of leaf block, and all that the other stages need to know of it."""

    # A pattern for how its first line may begin, at which the scanner's shortcuts stop.
    start: str = ""
    chunk_kind: str = "text"
    is_prose: bool = False  # cut between sentences, and not first between lines
    is_verbatim: bool = False  # holds no inline markup
    is_introduced: bool = False  # by the short paragraph above it

    def __reduce__(self) -> str:
        """Kinds are told apart by identity, so a copy is the same object."""
        return _NAMES[KINDS.index(self)]


PARAGRAPH: Final = Kind(is_prose=True)
DATA: Final = Kind(r'[{\[] {0,8}[{\["]', is_introduced=True)  # a paragraph of JSON or XML
HEADING: Final = Kind("#", is_prose=True)
FENCE: Final = Kind("```|~~~", "code", is_verbatim=True, is_introduced=True)
INDENTED: Final = Kind(r"[ \t]", "code", is_verbatim=True, is_introduced=True)
TABLE: Final = Kind("[|:-]", "table", is_introduced=True)
HTML: Final = Kind("<")
MATH: Final = Kind(r"\$\$|\\\[", is_verbatim=True, is_introduced=True)
RULE: Final = Kind(r"\*\*[* \t]|_[_ \t]", is_prose=True)
DEFINITION: Final = Kind(r"\[[^\]\n]*(?:\]:|\\)", is_prose=True)  # of a link reference
KINDS: Final = (PARAGRAPH, DATA, HEADING, FENCE, INDENTED, TABLE, HTML, MATH, RULE, DEFINITION)
_NAMES: Final = "PARAGRAPH DATA HEADING FENCE INDENTED TABLE HTML MATH RULE DEFINITION".split()


class Block:
    """A leaf block. It lasts from the start of its first line to the start of the next block.

    The scanner fills in `closing`, `resume` and `opener` when it reaches the line that they
    describe. Readers compare them only with positions that the scanner has settled, and so see
    the same thing whether or not it has read further.
    """

    listed = False  # inside a top-level list
    marked = False  # its first line opens a quote or an item
    margin = ""  # what the enclosing containers put before each of its lines
    # Markup inside or at the end: a closing fence, an underline, a table's delimiter row.
    closing = NEVER
    resume = NEVER
    # The lines that make a part of the block read on its own, each with its line end.
    opener = ""
    closer = ""
    lead = ""  # list markers, without which a deeply indented fence or table would be indented code
    nesting = 0  # how many quotes, lists and items it is in
    # Only in cleaned text:
    labels: tuple[str, ...] = ()  # of the containers and items around it, outermost first
    is_label = False
    follows_label = False
    caption = ""  # the paragraph above it, if that could be a table's

    def __init__(self, start: int, depth: int, kind: Kind) -> None:
        self.start = start
        self.content = start  # where its text begins, after markers and an opening fence
        self.depth = depth  # how many quotes, lists and items it shares with the block before it
        self.kind = kind


class Outline:
    """The blocks that are still needed, in order. Every position lies in one."""

    def __init__(self) -> None:
        self.starts = [-1]
        self.blocks = [Block(-1, 0, PARAGRAPH)]
        self.has_turns = False  # its paragraphs are read for speakers' labels
        self._found = 0  # the last answer, which is most often the next one too

    def extend(self, blocks: list[Block]) -> None:
        self.blocks += blocks
        for block in blocks:
            self.starts.append(block.start)

    def index_at(self, position: int) -> int:
        starts, index = self.starts, self._found
        if not (index + 1 < len(starts) and starts[index] <= position < starts[index + 1]):
            index = self._found = bisect_right(starts, position) - 1
        return index

    def at(self, position: int) -> Block:
        return self.blocks[self.index_at(position)]

    def end_of(self, index: int) -> int:
        return self.starts[index + 1] if index + 1 < len(self.starts) else NEVER

    def chunk_kind(self, start: int, end: int) -> str:
        first = self.index_at(start)
        if self.blocks[first].kind is PARAGRAPH and not self.blocks[first].listed:
            return "text"
        kinds = set()
        for block in self.blocks[first : self.index_at(end - 1) + 1]:
            kind = block.kind.chunk_kind
            if kind == "text" and not block.listed:
                return "text"
            kinds.add((kind, block.listed))
        if len(kinds) == 1 and kind != "text" and not (block.listed and block.start >= start):
            return kind
        return "list" if all(listed for _, listed in kinds) else "text"

    def release(self, position: int) -> None:
        stale = self.index_at(position)
        del self.starts[:stale], self.blocks[:stale]
        self._found = 0
