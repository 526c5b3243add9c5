"""Which documents the paths stand for, and reading one in bounded pieces."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from .. import DecodeError, OptionError

SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
STDIN = "-"
_PIECE = 65536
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
    paths: Sequence[str], include: Sequence[str], exclude: Sequence[str], output: str | None = None
) -> list[Document]:
    documents: dict[str, Document] = {}
    for path in paths:
        if path == STDIN:
            found: Iterable[Document] = [Document(path, "stdin")]
        elif os.path.isdir(path):
            found = list(_walk(path, "", include, exclude))
            wanted = ", ".join(include or SUFFIXES)
            found = found or [
                Document(path, path, f"no files in this folder match {wanted}; see --include")
            ]
        else:
            found = [Document(path, _valid(os.path.basename(path) or path))]
        for document in found:
            if document.path == path:
                refuse_overwriting(path, output)
            elif output and _is_same_file(document.path, output):
                continue  # an earlier run's output, in the folder that is read
            other = documents.setdefault(document.doc_id, document)
            if other is not document and not _is_same_file(other.path, document.path):
                raise OptionError(
                    f"{other.source} and {document.source} would share the doc_id "
                    f"{document.doc_id!r}; give a folder that holds both, and --include if need be"
                )
    return list(documents.values())


def refuse_overwriting(path: str, output: str | None) -> None:
    if output and path != STDIN and _is_same_file(path, output):
        raise OptionError(f"{output} is both an input and the output")


def _walk(
    folder: str, prefix: str, include: Sequence[str], exclude: Sequence[str]
) -> Iterator[Document]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield Document(folder, prefix or folder, explain(error))
        return
    for entry in entries:
        relative = prefix + entry.name
        if _matches(relative, exclude):
            continue
        if entry.is_dir(follow_symlinks=False):
            if not entry.name.startswith("."):
                yield from _walk(entry.path, relative + "/", include, exclude)
        elif _matches(relative, include) if include else entry.name.lower().endswith(SUFFIXES):
            # A named pipe would block, and macOS leaves a binary ._ twin beside copied files.
            is_special = os.path.exists(entry.path) and not entry.is_file()
            if not is_special and not entry.name.startswith("._"):
                yield Document(os.path.normpath(entry.path), _valid(relative))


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
    with nullcontext(sys.stdin.buffer) if is_stdin else Path(document.path).open("rb") as file:
        opening = b""
        while piece := file.read1(_PIECE):  # type: ignore[union-attr]
            if len(opening) < _SNIFFED and not encoding:
                opening += piece[: _SNIFFED - len(opening)]
                _refuse_binary(opening)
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
        return f"cannot read it ({error.strerror}); {cure}"
    return str(error)
