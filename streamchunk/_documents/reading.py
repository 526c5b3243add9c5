"""From a file to its chunks: text as it stands, and other formats through their converter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from .._errors import ConversionError, MissingExtraError
from ..convert._formats import format_of
from .folders import InputFile, text_pieces

if TYPE_CHECKING:
    from .._chunk import Chunk
    from .._parse.outline import OutlineEntry
    from .._stream.chunker import Chunker


def chunker_for(chunker: Chunker, path: str) -> Chunker:
    """With the pages of the file's format and, for a PDF, `repair`, unless they were turned off."""
    found = format_of(path)
    if not found or not found.marker or not hasattr(chunker, "page_marker"):
        return chunker
    given = chunker._all_options()
    options: dict[str, Any] = {}
    if given["page_marker"] is not False:
        options["page_marker"] = found.marker
    if found.is_printed and given["repair"] is None and given["markup"] == "clean":
        options["repair"] = True
    if not found.is_printed and given["infer_headings"] is None:
        options["infer_headings"] = False  # the titles of slides are known
    return chunker._with(**options)


def converted_pieces(
    document: InputFile, encoding: str | None, warn: Callable[[str], None] | None = None
) -> Iterator[str]:
    """Of a file that `format_of` knows. Without `warn`, a problem is a `ConversionWarning`."""
    from ..convert._process import converted, warning_about

    try:
        return converted(document.path, encoding, warn or warning_about(document.source))
    except MissingExtraError as error:  # which would end the run, though other files can be read
        raise ConversionError(str(error)) from None


def file_chunks(
    chunker: Chunker,
    document: InputFile,
    encoding: str | None,
    keywords: dict[str, Any],
    outline: list[OutlineEntry] | None = None,
) -> Iterator[Chunk]:
    """Once the chunks have ended, `outline` has gained each heading that starts a section."""
    if format_of(document.path):
        markdown = converted_pieces(document, encoding)
        yield from chunker_for(chunker, document.path)._stream(markdown, outline, **keywords)
    else:
        with open(document.path, "rb") as file:
            pieces = text_pieces(file, encoding)
            yield from chunker._stream(pieces, outline, encoding=encoding, **keywords)
