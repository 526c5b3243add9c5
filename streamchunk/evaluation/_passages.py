"""What is searched and what is returned, from a chunker or from any function that gives spans."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .. import Chunk, Chunker, OptionError

# A function gives (start, end), or (start, end, text) if its text ends with the span's.
Splitter = Chunker | Callable[[str], Iterable[Sequence[Any]]]


class Passage(NamedTuple):
    doc: str
    start: int
    end: int
    text: str
    body_start: int  # in `text`
    body_length: int

    def source_end(self, kept: int) -> int:
        """How far into the source the first `kept` characters of `text` go."""
        if kept >= len(self.text):
            return self.end
        body = min(max(0, kept - self.body_start), self.body_length)
        return self.start + (self.end - self.start) * body // max(1, self.body_length)


class Index(NamedTuple):
    searched: list[str]
    returned: list[Passage]  # for each searched text: its own passage, or its parent's


def build_index(splitter: Splitter, documents: Mapping[str, str]) -> Index:
    index = Index([], [])
    for name, text in documents.items():
        if isinstance(splitter, Chunker):
            chunks = splitter.chunk(text, doc_id=name)
            passages = {chunk.id: _of_chunk(chunk) for chunk in chunks}
            pairs = [(c.text, passages[c.parent_id or c.id]) for c in chunks if c.kind != "parent"]
        else:
            pairs = [(p.text, p) for p in (_of_span(name, text, span) for span in splitter(text))]
        index.searched.extend(searched for searched, _ in pairs)
        index.returned.extend(passage for _, passage in pairs)
    return index


def _of_chunk(chunk: Chunk) -> Passage:
    body_start = chunk.text.rfind(chunk.body)
    body = (body_start, len(chunk.body)) if body_start >= 0 else (0, len(chunk.text))
    return Passage(chunk.doc_id, chunk.start, chunk.end, chunk.text, *body)


def _of_span(name: str, source: str, span: Sequence[Any]) -> Passage:
    start, end, *given = span
    if not 0 <= start <= end <= len(source):
        raise OptionError(f"a splitter gave {start} to {end}, which is not a span of {name}")
    text = given[0] if given else source[start:end]
    length = min(end - start, len(text))
    return Passage(name, start, end, text, len(text) - length, length)
