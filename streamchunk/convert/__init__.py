"""PDF, Office, EPUB, HTML, CSV and notebook files to Markdown. Needs the `convert` extra.

`_formats.py` has the table of formats, and each has a small reader around a library's parser.
The readers run in a process of their own, so that a parser that crashes or hangs costs one file.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from .._errors import ConversionError, ConversionWarning

__all__ = ["ConversionError", "ConversionWarning", "to_markdown"]


def to_markdown(path: str | os.PathLike[str], *, encoding: str | None = None) -> Iterator[str]:
    """A file's text in pieces, with a marker above each page or slide.

    Its ending names its format, and `encoding` is for HTML and CSV. Offsets and lines of the
    file's chunks refer to this text. Raises `ConversionError` if the file cannot be read as that.
    """
    from ._process import converted, warning_about  # a walk needs only the table of formats

    path = os.fspath(path)
    return converted(path, encoding, warning_about(path))
