"""The blocks of cleaned text, with what the cleaner knows of them: labels, nesting and math."""

import re
from collections import deque
from typing import Final

from ..._parse.blocks import MATH, PARAGRAPH, TABLE, Block, Outline
from ..._text.buffer import Buffer
from ..._text.captions import CAPTION
from ..._text.clusters import last_cluster_start
from .marks import Formula, Scope

_MAX_LABEL: Final = 120  # bytes of UTF-8, which are about 30 tokens in any script
_CAPTION: Final = re.compile(rf"{CAPTION.pattern}|[ >]*(?:(\*\*|__)[^*\n]+\1:?\n|\**Table:)")


class _Label:
    def __init__(self, text: str, nesting: int, block: Block) -> None:
        self.text = text  # with its line ends
        self.nesting = nesting  # of a list item; 0 for a container
        self.block = block


class LabelledOutline(Outline):
    def __init__(self, buffer: Buffer) -> None:
        super().__init__()
        self._scopes: deque[Scope] = deque()
        self._formulas: deque[Formula] = deque()
        self._buffer = buffer
        self._labels: list[_Label] = []
        self._caption = ""
        self._last = self.blocks[-1]

    def note(self, mark: Scope | Formula) -> None:
        """Before the blocks that it is about."""
        if isinstance(mark, Scope):
            self._scopes.append(mark)
        else:
            self._formulas.append(mark)

    def extend(self, blocks: list[Block]) -> None:
        scopes = self._scopes
        for number, block in enumerate(blocks, 1):
            if scopes and scopes[0].start <= block.start:
                self._follow_scopes(block)
            if self._labels:
                self._label(block)
            # A block's kind is sure only once another has begun.
            below = blocks[number] if number + 1 < len(blocks) else None
            if block.is_label:
                self._labels.append(_Label(self._first_line(block) + "\n\n", 0, block))
            elif block.marked and not (below and below.depth < block.nesting):
                if block.kind is PARAGRAPH and not block.margin.endswith("> "):
                    self._labels.append(
                        _Label(self._first_line(block) + "\n", block.nesting, block)
                    )
            if self._formulas:
                self._find_formula(block)
            if self._caption:
                block.caption, self._caption = self._caption, ""
            if below is None or below.kind is TABLE:
                self._note_caption(block)
            self._last = block
        super().extend(blocks)

    def _note_caption(self, block: Block) -> None:
        if block.kind is PARAGRAPH and not block.is_label and not block.listed:
            start = block.start - self._buffer.base
            if _CAPTION.match(self._buffer.text(), start, start + 2 * _MAX_LABEL):
                self._caption = self._first_line(block) + "\n\n"

    def _follow_scopes(self, block: Block) -> None:
        labels, scopes = self._labels, self._scopes
        while scopes and scopes[0].start <= block.start:
            scope = scopes.popleft()
            containers = [n for n, label in enumerate(labels) if not label.nesting]
            if len(containers) > scope.depth:
                del labels[containers[scope.depth] :]
            block.is_label = scope.is_label

    def _label(self, block: Block) -> None:
        labels = self._labels = [label for label in self._labels if label.nesting <= block.depth]
        if labels and labels[-1].block is self._last:
            block.follows_label = block.marked or not labels[-1].nesting
        for label in labels:
            block.labels += (label.text,)
            if not label.nesting:
                block.depth += 2

    def _first_line(self, block: Block) -> str:
        line = self._buffer.slice(block.start, block.start + _MAX_LABEL + 1).partition("\n")[0]
        if len(line) <= _MAX_LABEL and line.isascii():
            return line
        length = len(line.encode()[:_MAX_LABEL].decode(errors="ignore"))
        if length == len(line):
            return line
        word_end = line.rfind(" ", length // 2, length + 1)
        kept = line[: word_end if word_end > 0 else last_cluster_start(line, 0, length)].rstrip()
        return kept + "`" * (kept.count("`") % 2) + "…" + "**" * (kept.count("**") % 2)

    def _find_formula(self, block: Block) -> None:
        formulas = self._formulas
        while formulas and formulas[0].end <= block.start:
            formulas.popleft()
        if not formulas or block.content < (formula := formulas[0]).start:
            return
        block.kind = MATH
        if block.start > formula.start:
            block.depth += 2
        if fence := formula.fence:
            block.opener, block.closer = f"{block.margin}{fence}\n", f"\n{block.margin}{fence}"
            block.content = formula.start + len(fence)
            block.closing, block.resume = formula.end - len(fence), formula.end
