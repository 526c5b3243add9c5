"""The protocol's side: the tools as an agent sees them, and what becomes of their errors."""

from __future__ import annotations

import argparse
from typing import Annotated, Any

from ... import StreamchunkError, __version__
from ..._documents.failures import cause_of
from ..._errors import needs
from ..._text.words import without_surrogates
from .._index import CommandIndex
from . import listing, reading, searching
from .conditions import Conditions, metadata_test
from .limits import MAX_RESULT, clipped
from .names import in_full, may_be_short
from .turns import Answer, Turns

with needs("mcp", "mcp"):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
    from mcp.types import ToolAnnotations
    from pydantic import Field

_MAX_SKIP = 2**32  # more than any document has parts
_Skip = Annotated[int, Field(ge=0, le=_MAX_SKIP, description="Only as a result's last line says")]


class _Server(MCPServer[None]):
    async def call_tool(self, name: str, arguments: dict[str, Any], *rest: Any, **more: Any) -> Any:
        """All errors pass here, also those of wrong arguments, which quote what was sent."""
        try:
            await self._refuse_unknown(name, arguments)
            return await super().call_tool(name, arguments, *rest, **more)
        except UnexpectedToolError as error:  # which is logged, but would not name its cause
            cause = error.__cause__ if isinstance(error.__cause__, Exception) else error
            message = clipped(f"{error}: {cause_of(cause)}", MAX_RESULT)
            raise UnexpectedToolError(message) from cause
        except ToolError as error:
            raise ToolError(clipped(str(error), MAX_RESULT)) from error.__cause__

    async def _refuse_unknown(self, name: str, arguments: dict[str, Any]) -> None:
        """Or an agent would trust a filter that was ignored."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := sorted(arguments.keys() - known.keys())):
                raise ToolError(f"{name} takes {', '.join(known)}; not {unknown[0]!r}")


def make_server(arguments: argparse.Namespace, instructions: str) -> MCPServer[None]:
    server = _Server(
        "streamchunk", version=__version__, instructions=instructions, log_level="WARNING"
    )
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
    turns = Turns(arguments)

    async def answered(answer: Answer) -> str:
        try:
            return without_surrogates(await turns.take(answer))
        except (StreamchunkError, OSError) as error:
            raise ToolError(str(error)) from None

    @tool
    async def search(
        query: str,
        budget: Annotated[int, Field(ge=0)] = 2000,
        include: list[str] | str | None = None,
        where: Conditions = None,
    ) -> str:
        """Search the user's documents with plain words or a question. Quote words that must stand
        together.

        Gives the best passages, within about `budget` tokens and at most 5,000. Each stands behind
        a [number] to cite it by, with its doc_id and anchor for `read`.

        `include` takes globs of doc_id, such as ["guides/*", "*.pdf"]. `where` filters by front
        matter, as in {"product": "kiln", "version": {">=": 2}}; a list means any of its values.
        """
        globs = [include] if isinstance(include, str) else include or []
        globs = list(filter(None, globs))
        return await answered(
            lambda index, room: searching.search(
                index, room, query, budget, globs, metadata_test(where)
            )
        )

    @tool
    async def read(doc_id: str, anchor: str | None = None, line: int = 1, skip: _Skip = 0) -> str:
        """Read a document from a line on, or the section at an anchor with its subsections.

        The targets of its links follow the text. If it is long, the result's last line gives the
        arguments with which to go on.
        """
        return await answered(
            lambda index, room: reading.read(index, room, _named(index, doc_id), anchor, line, skip)
        )

    @tool
    async def outline(doc_id: str | None = None, skip: _Skip = 0) -> str:
        """List all documents or, with a doc_id, its front matter, headings and anchors.

        If the list is long, the result's last line gives the arguments with which to go on.
        """
        if not doc_id:
            return await answered(lambda index, room: listing.list_documents(index, room, skip))
        return await answered(
            lambda index, room: listing.list_headings(index, room, _named(index, doc_id), skip)
        )

    return server


def _named(index: CommandIndex, doc_id: str) -> str:
    return in_full(doc_id, index.doc_ids()) if may_be_short(doc_id) else doc_id
