"""Markdown's boundaries, and above them all those at which the topic changes."""

from __future__ import annotations

from bisect import bisect_right
from operator import itemgetter
from typing import Final

from ..._parse.document import Document
from ..._text.buffer import View
from .keep_with_next import keep_with_next
from .markdown import Blocks
from .ranks import BLOCKS, SENTENCE, STEP, TOPIC, Candidate, parts_a_pair

MAX_SLIVER: Final = 240  # characters; less than the packer sees past the limit


class Topics(Blocks):
    ends_early = True

    def __init__(self, document: Document) -> None:
        super().__init__(document.outline)
        self._changes = document.topic_changes

    def early_end(self, view: View, after: int, top: int, sliver: int) -> Candidate | None:
        """The first clear change; or, if the rest does not fit, the best in the later half."""
        sliver, base, changes = min(sliver, MAX_SLIVER), view.base, self._changes
        rest_fits = top == view.end
        usual = BLOCKS if rest_fits else next(self.candidates(view, after, after, top))[0]
        low, high = (
            bisect_right(changes, base + index, key=itemgetter(0))
            for index in (after + sliver, min(top, view.end - sliver))
        )
        best = None
        for change in changes[low:high]:
            index = change.position - base
            is_wanted = not rest_fits and 2 * index >= after + top
            if change.is_clear or (is_wanted and (not best or change.score >= best.score)):
                rank = self._rank(view, after, index)
                if rank <= usual and not parts_a_pair(rank):
                    best = change
                    if change.is_clear:
                        break
        return (TOPIC, best.position - base) if best else None

    def _rank(self, view: View, after: int, index: int) -> int:
        """By structure. A top-level paragraph may be cut, but an item or container is kept."""
        number = self._outline.index_at(view.base + index)
        above, block = self._outline.blocks[number - 1], self._outline.blocks[number]
        start = block.start - view.base
        if start <= after or view.skip_blanks(start) < index:
            return SENTENCE if block.nesting or block.labels else BLOCKS
        return block.depth * STEP + keep_with_next(view, above, block, after, index)
