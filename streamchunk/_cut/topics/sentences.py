"""The sentences of a document's prose, found in steps that the pieces have no say in."""

from __future__ import annotations

from typing import NamedTuple

from ..._parse.blocks import PARAGRAPH
from ..._parse.document import Document
from ..._text.buffer import View
from ..boundaries.prose import Prose

MAX_SENTENCE = 512  # characters; longer text with no sentence end is embedded in parts
_STEP = 4 * MAX_SENTENCE  # characters in sight, so that a link's end is seen from its start


class Sentence(NamedTuple):
    start: int
    text: str
    starts_block: bool


def read_sentences(document: Document, view: View, position: int) -> tuple[list[Sentence], int]:
    """The next few from a non-blank position, and where to go on. May raise `NeedMoreText`."""
    outline, base, text = document.outline, view.base, view.text
    number, start = outline.index_at(position), position - base
    block, block_end = outline.blocks[number], outline.end_of(number) - base
    end = view.clamp(min(block_end, start + _STEP))
    if block.kind is not PARAGRAPH:
        return [], base + end
    is_whole = end in (block_end, view.end)
    prose = Prose(view, start, end)
    first = view.skip_blanks(max(0, block.start - base)) == start and block.start >= base
    sentences: list[Sentence] = []
    for stop in (*prose.sentence_starts(), end):
        while start < stop and (is_whole or base + start < position + _STEP // 2):
            cut = stop
            if stop - start > MAX_SENTENCE:
                top = view.skip_blanks(start + MAX_SENTENCE // 2)
                cut = next(prose.candidates(start, top))[1] if top < stop else stop
            sentences.append(Sentence(base + start, text[start:cut].strip(), first))
            start, first = cut, False
    return sentences, base + start
