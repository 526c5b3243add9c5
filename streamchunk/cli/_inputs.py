"""Which documents the paths stand for, and reading one in bounded pieces."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from fnmatch import fnmatchcase
from typing import NamedTuple

from .. import DecodeError, OptionError
from ._guard import CHUNKS, Outputs
from ._streams import read_to_end, unbuffered

SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
STDIN = "-"
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_SNIFFED = 8192  # bytes in which a NUL marks a file as binary


class Document(NamedTuple):
    path: str
    doc_id: str
    problem: str | None = None  # known before it is read

    @property
    def source(self) -> str:
        return "stdin" if self.path == STDIN else _valid(self.path.replace(os.sep, "/"))


class NotTextError(ValueError):
    pass


def find_documents(
    paths: Sequence[str], include: Sequence[str], exclude: Sequence[str], outputs: Outputs
) -> list[Document]:
    documents: dict[str, Document] = {}
    for path in paths:
        if path == STDIN:
            outputs.protect_standard_input()
            found: Iterable[Document] = [Document(path, "stdin")]
        elif os.path.isdir(path):
            found = [each for each in _walk(path, include, exclude) if not outputs.skips(each.path)]
            wanted = ", ".join(include or SUFFIXES)
            found = found or [
                Document(path, path, f"no files in this folder match {wanted}; see --include")
            ]
        else:
            outputs.protect(path)
            found = [Document(path, _valid(os.path.basename(path) or path))]
        for document in found:
            other = documents.setdefault(document.doc_id, document)
            if other is not document and not _is_same_file(other.path, document.path):
                raise OptionError(
                    f"{other.source} and {document.source} would share the doc_id "
                    f"{document.doc_id!r}; give a folder that holds both, and --include if need be"
                )
    return list(documents.values())


def _walk(root: str, include: Sequence[str], exclude: Sequence[str]) -> Iterator[Document]:
    # A stack, since folders may be deeper than Python's recursion limit. The next is on top.
    waiting = [(root, "", True)]
    while waiting:
        path, relative, is_folder = waiting.pop()
        if not is_folder:
            yield Document(os.path.normpath(path), _valid(relative))
            continue
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
        except OSError as error:
            yield Document(path, relative or path, explain(error))
            continue
        for entry in entries:
            name = relative + entry.name
            if _matches(name, exclude):
                continue
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith("."):
                    waiting.append((entry.path, name + "/", True))
            elif _matches(name, include) if include else entry.name.lower().endswith(SUFFIXES):
                # A named pipe would block, and macOS leaves a binary ._ twin beside copied files.
                is_special = os.path.exists(entry.path) and not entry.is_file()
                if not is_special and not entry.name.startswith("._"):
                    waiting.append((entry.path, name, False))


def _matches(relative: str, globs: Sequence[str]) -> bool:
    """A glob without a slash is for a name at any depth; one with a slash, for the whole path."""
    for glob in globs:
        glob = glob.removeprefix("./").rstrip("/")
        subject = relative if "/" in glob else relative.rpartition("/")[2]
        if fnmatchcase(subject, glob) or fnmatchcase(subject, glob.replace("**/", "")):
            return True
    return False


def _is_same_file(path: str, other: str) -> bool:
    try:
        return path == other or os.path.samefile(path, other)
    except OSError:
        return False


def _valid(name: str) -> str:
    """A file name that is not UTF-8, with its odd bytes spelt out so that it can be stored."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def read_pieces(document: Document, encoding: str | None) -> Iterator[bytes]:
    if document.problem:
        raise NotTextError(document.problem)
    is_stdin = document.path == STDIN
    with nullcontext(unbuffered(sys.stdin)) if is_stdin else open(document.path, "rb", 0) as file:
        size = os.path.getsize(document.path) if not is_stdin and file.seekable() else None
        opening, length = b"", 0
        for piece in read_to_end(file):
            if len(opening) < _SNIFFED:
                opening += piece[: _SNIFFED - len(opening)]
                if not encoding:
                    _refuse_binary(opening)
            length += len(piece)
            # Behind `| tee`, nothing else shows that this file is the output.
            if size is not None and length > size and CHUNKS.match(opening):
                raise NotTextError("this file is growing with our own output; use --exclude")
            yield piece


def _refuse_binary(opening: bytes) -> None:
    if opening.startswith(b"%PDF-") or (b"\0" in opening and not opening.startswith(_WIDE_MARKS)):
        if not any(mark.startswith(opening) for mark in _WIDE_MARKS):
            raise NotTextError(
                "this is a binary file (a PDF, or it holds NUL bytes); convert it to Markdown, "
                "skip it with --exclude, or, if it is text, name its --encoding, such as utf-16-le"
            )


def read_text(document: Document, encoding: str | None) -> str:
    """The whole text, with the same positions as chunks of the file have."""
    data = b"".join(read_pieces(document, encoding))
    if not encoding:
        is_32 = data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE))
        encoding = "utf-32" if is_32 else "utf-16" if data.startswith(_WIDE_MARKS) else "utf-8"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise DecodeError(f"cannot decode as {encoding}", error.start) from None
    except UnicodeError:  # a codec that does not say where
        raise DecodeError(f"cannot decode as {encoding}", 0) from None


READ_ERRORS = (OSError, DecodeError, NotTextError)


def explain(error: Exception) -> str:
    """The cause and the cure."""
    if isinstance(error, DecodeError):
        return (
            f"{str(error).partition(':')[0]} at byte {error.offset}; name its real encoding, "
            "such as --encoding cp1252, or save it as UTF-8"
        )
    if isinstance(error, OSError):
        cure = "check its permissions" if isinstance(error, PermissionError) else "check the path"
        return f"cannot read it ({error.strerror})" + f"; {cure}" * bool(error.filename)
    return str(error)
