"""What is searched and what is returned, from a chunker or from any function that gives spans."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .. import Chunk, Chunker, OptionError
from .._documents.failures import SETUP_ERRORS
from .._documents.reading import chunker_for
from .._settings.titles import TitleFrom, title_of

# A function gives (start, end), or (start, end, text) if its text ends with the span's.
Splitter = Chunker | Callable[[str], Iterable[Sequence[Any]]]
OnError = Callable[[str, Exception], object]  # given the name of the document


class Retrieved(NamedTuple):
    doc: str
    start: int
    end: int
    text: str
    body_start: int  # in `text`
    body_length: int
    heading: tuple[int, int] = (0, 0)  # the source of the heading lines that its prefix stands for
    is_cleaned: bool = False

    def spans(self, kept: int) -> list[tuple[int, int]]:
        """The source that the first `kept` characters of `text` carry."""
        body = min(max(0, kept - self.body_start), self.body_length)
        end = self.start + (self.end - self.start) * body // max(1, self.body_length)
        return (
            [(self.start, end), self.heading]
            if 0 < self.body_start <= kept
            else [(self.start, end)]
        )


class Searchable(NamedTuple):
    searched: list[str]
    returned: list[Retrieved]  # for each searched text: its own passage, or its parent's


def cleans(splitter: Splitter) -> bool:
    return isinstance(splitter, Chunker) and getattr(splitter, "markup", None) == "clean"


def takes_title(splitter: Splitter) -> bool:
    return isinstance(splitter, Chunker) and hasattr(splitter, "heading_level")


def build_index(
    splitter: Splitter,
    documents: Mapping[str, str],
    title_from: TitleFrom,
    on_error: OnError | None = None,
    converted: Collection[str] = (),
) -> Searchable:
    index = Searchable([], [])
    for name, text in documents.items():
        if isinstance(splitter, Chunker):
            title = title_of(name, title_from) if takes_title(splitter) else None
            try:
                chunker = chunker_for(splitter, name) if name in converted else splitter
                chunks = chunker.chunk(text, doc_id=name, title=title)
            except Exception as error:
                if on_error is None or isinstance(error, SETUP_ERRORS):
                    error.add_note(f"in {name}")
                    raise
                on_error(name, error)
                continue
            passages = dict(_of_chunks(chunks, cleans(splitter)))
            pairs = [(c.text, passages[c.parent_id or c.id]) for c in chunks if c.kind != "parent"]
        else:
            pairs = [(p.text, p) for p in (_of_span(name, text, span) for span in splitter(text))]
        index.searched.extend(searched for searched, _ in pairs)
        index.returned.extend(passage for _, passage in pairs)
    return index


def _of_chunks(chunks: Iterable[Chunk], is_cleaned: bool) -> Iterator[tuple[str, Retrieved]]:
    section, heading, last_end = None, (0, 0), 0
    for chunk in chunks:
        if chunk.parent_id:
            continue
        if (chunk.headings, chunk.anchor) != section:
            section = (chunk.headings, chunk.anchor)
            heading = (last_end, chunk.start) if chunk.headings else (0, 0)
        last_end = chunk.end
        body_start = chunk.text.rfind(chunk.body)
        body = (body_start, len(chunk.body)) if body_start >= 0 else (0, len(chunk.text))
        place = (chunk.doc_id, chunk.start, chunk.end)
        yield chunk.id, Retrieved(*place, chunk.text, *body, heading, is_cleaned)


def _of_span(name: str, source: str, span: Sequence[Any]) -> Retrieved:
    start, end, *given = span
    if not 0 <= start <= end <= len(source):
        raise OptionError(f"a splitter gave {start} to {end}, which is not a span of {name}")
    text = given[0] if given else source[start:end]
    length = min(end - start, len(text))
    return Retrieved(name, start, end, text, len(text) - length, length)
