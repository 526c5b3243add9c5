"""Which documents the paths stand for, and reading one in bounded pieces."""

from __future__ import annotations

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext

from .. import DecodeError, OptionError, StreamchunkError
from .._documents.failures import BinaryError, cause_of
from .._documents.folders import (
    SNIFFED,
    STDIN,
    InputFile,
    Listing,
    Skipped,
    storable,
    text_pieces,
    walk,
    what_is_read,
)
from .._documents.reading import converted_pieces
from .._errors import ConversionError
from .._text.decoder import Decoder, check_encoding
from ..convert._formats import format_of
from ._guard import CHUNKS, Outputs
from ._streams import Input, unbuffered
from ._terminal import report


class UnusableError(StreamchunkError):
    pass


READ_ERRORS = (OSError, DecodeError, ConversionError, UnusableError)


def find_documents(
    paths: Sequence[str], arguments: argparse.Namespace, outputs: Outputs
) -> Listing:
    documents: dict[str, InputFile] = {}
    skipped: Counter[Skipped] = Counter()
    for path in paths:
        for document in _documents_at(path, arguments, outputs, skipped):
            other = documents.setdefault(document.doc_id, document)
            if other is not document and not _is_same_file(other.path, document.path):
                raise OptionError(
                    f"{other.source} and {document.source} would share the doc_id "
                    f"{document.doc_id!r}; give a folder that holds both, or name it with --root"
                )
    return Listing(list(documents.values()), skipped)


def _documents_at(
    path: str, arguments: argparse.Namespace, outputs: Outputs, skipped: Counter[Skipped]
) -> list[InputFile]:
    if path == STDIN:
        outputs.protect_standard_input()
        return [InputFile(path, "stdin")]
    name, within = os.path.basename(path) or path, ""
    if arguments.root is not None:
        name = _below(arguments.root, path)
        path = os.path.normpath(os.path.join(arguments.root, name))
        within = "" if name == os.curdir else f"{name}/"
    if not os.path.isdir(path):
        outputs.protect(path)
        return [InputFile(path, storable(name), is_named=True)]
    found, passed_over = walk(
        path, arguments.include, arguments.exclude, gitignore=arguments.gitignore, within=within
    )
    skipped += passed_over
    nothing = f"no files in this folder match {what_is_read(arguments.include)}"
    return [each for each in found if not outputs.skips(each.path)] or [
        InputFile(path, path, UnusableError(f"{nothing}; see --include"))
    ]


def _below(root: str, path: str) -> str:
    """The path within the root, with forward slashes."""
    if not os.path.isdir(root):
        raise OptionError(f"--root must be a folder, and {root} is not")
    folder, name = os.path.split(os.path.abspath(path))
    for top, inner in (
        (os.path.abspath(root), os.path.join(folder, name)),
        (os.path.realpath(root), os.path.join(os.path.realpath(folder), name)),
        (os.path.realpath(root), os.path.realpath(path)),
    ):
        if os.path.join(inner, "").startswith(os.path.join(top, "")):
            return os.path.relpath(inner, top).replace(os.sep, "/")
    raise OptionError(f"{path} is not within --root {root}")


def _is_same_file(path: str, other: str) -> bool:
    try:
        return path == other or os.path.samefile(path, other)
    except OSError:
        return False


def read_pieces(document: InputFile, encoding: str | None) -> Iterator[bytes]:
    if document.error:
        raise document.error
    is_stdin = document.path == STDIN
    with nullcontext(unbuffered(sys.stdin)) if is_stdin else open(document.path, "rb", 0) as file:
        size = os.path.getsize(document.path) if not is_stdin and file.seekable() else None
        opening, length = b"", 0
        for piece in text_pieces(Input(file), encoding):
            opening += piece[: SNIFFED - len(opening)]
            length += len(piece)
            # Behind `| tee`, nothing else shows that this file is the output.
            if size is not None and length > size and CHUNKS.match(opening):
                raise UnusableError("this file is growing with our own output; use --exclude")
            yield piece


def read_text(document: InputFile, encoding: str | None) -> str:
    """The whole text, with the same positions as chunks of the file have."""
    if format_of(document.path) and not document.error:

        def warn(problem: str) -> None:
            report(f"warning: {document.source}: {problem}")

        return "".join(converted_pieces(document, encoding, warn))
    data = b"".join(read_pieces(document, encoding))
    text, error = Decoder(check_encoding(encoding)).decode(data, True)
    if error:
        raise DecodeError(f"cannot decode as {encoding}", error.offset) if encoding else error
    return text


def explain(error: Exception, takes_encoding: bool = True) -> str:
    """The cause and the cure."""
    if isinstance(error, DecodeError) and takes_encoding:
        example = "utf-16-le" if isinstance(error, BinaryError) else "cp1252"
        for_all = f"if all the input has one encoding, give it, as in --encoding {example}"
        return f"{cause_of(error)} ({for_all})"
    if isinstance(error, OSError) and error.strerror:
        cure = "check its permissions" if isinstance(error, PermissionError) else "check the path"
        cause = f"cannot read it ({error.strerror})"
        return f"{cause}; {cure}" if error.filename else cause
    return cause_of(error)
