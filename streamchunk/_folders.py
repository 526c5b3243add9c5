"""Which documents a folder holds and what they are called, for the command and `chunk_folder`."""

from __future__ import annotations

import codecs
import os
import posixpath
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from io import RawIOBase
from typing import Any, BinaryIO, NamedTuple

from ._errors import DecodeError
from ._gitignore import Ignored

SUFFIXES = (".md", ".markdown", ".mdx", ".txt")
TITLE_SOURCES = ("name", "path")
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
PIECE = 65536  # bytes that are read at once
SNIFFED = 8192  # bytes in which a NUL marks a file as binary
STDIN = "-"


class BinaryError(DecodeError):
    """A file is not text at all."""


class Document(NamedTuple):
    path: str
    doc_id: str
    error: Exception | None = None  # known before it is read
    is_named: bool = False  # by the user, and not found in a folder

    @property
    def source(self) -> str:
        return "stdin" if self.path == STDIN else storable(self.path.replace(os.sep, "/"))

    def title(self, title_from: str | None) -> str | None:
        if title_from is None or self.path == STDIN:
            return None
        path = posixpath.splitext(self.doc_id)[0]
        return path if title_from == "path" else posixpath.basename(path)

    def keywords(self, title_from: str | None, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """What a chunker's entry points are told of it."""
        metadata = {"source": self.source, **metadata}
        return {"doc_id": self.doc_id, "metadata": metadata, "title": self.title(title_from)}


def walk(
    folder: str,
    include: Sequence[str],
    exclude: Sequence[str],
    within: str = "",
    gitignore: bool = False,
    suffixes: tuple[str, ...] = SUFFIXES,
) -> Iterator[Document]:
    """`within` is the folder's own path below the one that ids count from, with its last slash."""
    # A stack, since folders may be deeper than Python's recursion limit. The next is on top.
    # A folder comes with the rules above it, and a file with None.
    waiting: list[tuple[str, str, Ignored | None]]
    waiting = [(folder, within, Ignored.above(folder) if gitignore else Ignored())]
    while waiting:
        path, relative, ignored = waiting.pop()
        if ignored is None:
            yield Document(os.path.normpath(path), storable(relative))
            continue
        try:
            with os.scandir(path) as listing:
                entries = sorted(listing, key=lambda entry: entry.name, reverse=True)
            ignored = ignored.with_own(path) if gitignore else ignored
        except OSError as error:
            yield Document(path, relative or path, error)
            continue
        for entry in entries:
            name = relative + entry.name
            if matches(name, exclude):
                continue
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith(".") and not ignored.holds(entry.name + "/"):
                    waiting.append((entry.path, name + "/", ignored.within(entry.name)))
            elif _is_included(name, include, suffixes):
                if _is_document(entry) and not ignored.holds(entry.name):
                    waiting.append((entry.path, name, None))


def _is_document(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith("._"):  # macOS leaves such a binary twin beside copied files
        return False
    if not entry.is_symlink() or os.path.exists(entry.path):
        return entry.is_file()  # a named pipe would block
    # Emacs locks a file with a link to nowhere. Any other must fail, not pass for a deletion.
    return not entry.name.startswith(".#")


def is_taken(name: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """Whether a file is among a folder's documents, by its path within the folder."""
    parts = name.split("/")
    if any(matches("/".join(parts[:depth]), exclude) for depth in range(1, len(parts) + 1)):
        return False
    return _is_included(name, include, SUFFIXES)


def _is_included(name: str, include: Sequence[str], suffixes: tuple[str, ...]) -> bool:
    return matches(name, include) if include else name.lower().endswith(suffixes)


def matches(relative: str, globs: Sequence[str]) -> bool:
    """A glob without a slash is for a name at any depth; one with a slash, for the whole path."""
    for glob in globs:
        glob = glob.removeprefix("./").rstrip("/")
        subject = relative if "/" in glob else relative.rpartition("/")[2]
        # An accent may be stored apart from its letter, and typed as one with it, or the reverse.
        for name, pattern in {(subject, glob), (_composed(subject), _composed(glob))}:
            if fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("**/", "")):
                return True
    return False


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def storable(name: str) -> str:
    """A file name that is not UTF-8, with its odd bytes spelt out."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def text_pieces(file: BinaryIO | RawIOBase, encoding: str | None) -> Iterator[bytes]:
    """Raises `BinaryError` for a binary file, unless its encoding was named."""
    opening = b""
    while piece := file.read(PIECE):
        if len(opening) < SNIFFED and not encoding:
            opening += piece[: SNIFFED - len(opening)]
            may_be_wide = any(mark.startswith(opening[: len(mark)]) for mark in WIDE_MARKS)
            if opening.startswith(b"%PDF-") or (b"\0" in opening and not may_be_wide):
                raise BinaryError("this is a binary file (a PDF, or it holds NUL bytes)", 0)
        yield piece
