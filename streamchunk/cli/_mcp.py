"""`streamchunk mcp`: the search as an agent's tools."""

from __future__ import annotations

import argparse
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import chain, dropwhile, islice, takewhile

from .. import Chunk, OptionError, StreamchunkError, __version__
from .._errors import needs
from .._text.words import without_surrogates
from ..context import Context, Passage, assemble
from ._index import CommandIndex
from ._terminal import reporting_warnings

with needs("mcp", "mcp"):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

_READ_BUDGET = 8000  # approximate tokens, as the tool's description says
_MAX_CHUNKS = 2000  # that one `read` looks at


def run(arguments: argparse.Namespace) -> int:
    CommandIndex(arguments).close()  # wrong usage ends the command, and not each call
    server = MCPServer("streamchunk", version=__version__, log_level="WARNING")
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    lock = threading.Lock()

    @contextmanager
    def fresh() -> Iterator[tuple[CommandIndex, str]]:
        """Opened for each call, since the file may have been replaced. With any warning."""
        try:
            with lock, redirect_stdout(sys.stderr), CommandIndex(arguments) as index:
                warning = index.refresh()
                with reporting_warnings():
                    yield index, warning and f"\n\n{without_surrogates(warning)}"
        except (StreamchunkError, OSError) as error:
            raise ToolError(str(error)) from None

    @tool
    def search(query: str, budget: int = 2000) -> str:
        """Search the user's documents with plain words or a question.

        Gives the best passages, within about `budget` tokens. Each stands behind a [number] to
        cite it by, and the list at the end has its doc_id and anchor for `read`.
        """
        with fresh() as (index, warning):
            context = index.context(query, budget)
            warning += _staleness(index, [passage.doc_id for passage in context.passages])
        return (_cited(context) or "No passage matches. Try other words.") + warning

    @tool
    def read(doc_id: str, anchor: str | None = None, line: int = 1) -> str:
        """Read a document that `search` named, or the section at an anchor with its subsections.

        Gives at most about 8,000 tokens, and says from which `line` to go on.
        """
        with fresh() as (index, warning), index.reading(doc_id) as document:
            section = _section(document.chunks, doc_id, (anchor or "").removeprefix("#"))
            chunks = list(islice((each for each in section if each.end_line >= line), _MAX_CHUNKS))
            warning += _staleness(index, [doc_id])
        context = assemble(chunks, _READ_BUDGET, unit="approx-tokens")
        end = max((passage.end for passage in context.passages), default=0)
        rest = [chunk for chunk in chunks if chunk.end > end]
        more = (
            f"\n\nCut short. Go on with line={max(rest[0].start_line, line + 1)}." if rest else ""
        )
        return (_cited(context) or "There is no text.") + more + warning

    server.run()
    return 0


def _staleness(index: CommandIndex, doc_ids: list[str]) -> str:
    return "".join(
        f"\n\nwarning: the text of {doc_id!r} is stale: its file has changed or cannot be read."
        for doc_id in index.stale_among(doc_ids)
    )


def _section(document: Callable[[], Iterator[Chunk]], doc_id: str, anchor: str) -> Iterator[Chunk]:
    """With no anchor, the whole document."""
    chunks = (each for each in document() if each.kind != "parent")
    if not anchor:
        return chunks
    exact = ((c, len(c.headings)) for c in document() if c.anchor == anchor)
    above = ((c, depth) for c in document() for depth in _depths(c, anchor))
    first, depth = next(chain(exact, above), (None, 0))
    if first is None:
        anchors = dict.fromkeys(c.anchor for c in islice(chunks, _MAX_CHUNKS) if c.anchor)
        known = ", ".join(islice(anchors, 50)) or "none"
        raise OptionError(f"{doc_id!r} has no anchor {anchor!r}; it has: {known}")

    def is_within(chunk: Chunk) -> bool:
        is_below = chunk.headings[:depth] == first.headings[:depth] != chunk.headings
        return is_below or chunk.anchor == anchor

    return takewhile(is_within, dropwhile(lambda c: c.index < first.index, chunks))


def _depths(chunk: Chunk, anchor: str) -> list[int]:
    """A heading with only subsections is no chunk's innermost, so its title must stand for it."""
    letters = re.sub(r"[\W_]", "", anchor).casefold()
    titles = enumerate(chunk.headings[:-1], 1)
    return [depth for depth, title in titles if re.sub(r"[\W_]", "", title).casefold() == letters]


def _cited(context: Context) -> str:
    sources = "\n".join(map(_source, context.passages))
    return sources and without_surrogates(f"{context.text}\n\nSources:\n{sources}")


def _source(passage: Passage) -> str:
    place = f"doc_id={passage.doc_id!r}"
    if passage.anchor:
        place += f" anchor={passage.anchor!r}"
    pages = "" if passage.page is None else f", page {passage.page}"
    return f"[{passage.number}] {place} lines {passage.start_line}-{passage.end_line}{pages}"
