"""Which documents a folder holds and what they are called, for the command and `chunk_folder`."""

from __future__ import annotations

import codecs
import os
import re
import unicodedata
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from io import RawIOBase
from itertools import islice
from typing import Any, BinaryIO, Literal, NamedTuple

from .._errors import OptionError
from .._settings.titles import TitleFrom, title_of
from ..convert._formats import FORMATS, INSTALL, ending_of, format_of, is_installed
from .failures import BinaryError
from .gitignore import Ignored

SUFFIXES = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".txt")
_TO_CONVERT = tuple(ending for ending, each in FORMATS.items() if each.is_in_folders)
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
PIECE = 65536  # bytes that are read at once
SNIFFED = 8192  # bytes in which a NUL marks a file as binary
_NEVER_MISSED = (".git", ".gitignore", ".streamchunk", ".DS_Store")  # so they are not counted
STDIN = "-"
_SPELT_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")  # as `storable` writes it

Reason = Literal[
    "excluded",
    "hidden",
    "ignored",
    "not included",
    "not a file",
    "leads out",
    "no converter",
    "not seen",
]


class InputFile(NamedTuple):
    path: str
    doc_id: str
    error: Exception | None = None  # known before it is read
    is_named: bool = False  # by the user, and not found in a folder

    @property
    def source(self) -> str:
        return "stdin" if self.path == STDIN else storable(self.path.replace(os.sep, "/"))

    def title(self, title_from: TitleFrom) -> str | None:
        if self.path == STDIN:
            return None
        folder = os.path.basename(os.path.dirname(os.path.abspath(self.path)))
        return title_of(self.doc_id, title_from, storable(folder))

    def keywords(self, title_from: TitleFrom, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """What a chunker's entry points are told of it."""
        metadata = {"source": self.source, **metadata}
        return {"doc_id": self.doc_id, "metadata": metadata, "title": self.title(title_from)}


class Skipped(NamedTuple):
    reason: Reason
    ending: str  # in lower case, such as ".pdf"; "/" for a folder, which is not looked into


NOT_SEEN = Skipped("not seen", "/")  # a folder that a walk with `most` did not finish


class Listing(NamedTuple):
    documents: list[
        InputFile
    ]  # sorted by name; a folder that cannot be listed is one with an error
    skipped: Counter[Skipped]


def walk(
    folder: str,
    include: Sequence[str],
    exclude: Sequence[str],
    *,
    gitignore: bool,
    within: str = "",
    stays_inside: bool = False,
    lists_unreadable: bool = False,
    most: int | None = None,
) -> Listing:
    """A folder's documents, and a count of all else in it.

    `within` is the folder's own path below the one that ids count from, with its last slash.
    `stays_inside` skips links to files outside the folder.
    `lists_unreadable` lists the files that lack their converter, besides counting them.
    `most` is for a glance at a huge folder: it sees only so many entries, the upper ones first.
    """

    def reason_to_skip(entry: os.DirEntry[str], name: str, ignored: Ignored) -> Reason | None:
        is_folder = entry.is_dir(follow_symlinks=False)
        if matches(name, exclude):
            return "excluded"
        if entry.name.startswith((".", "~$")):  # the latter is a lock file of Office
            return "hidden"
        if ignored.holds(entry.name, is_folder):
            return "ignored"
        if is_folder:
            return None
        is_by_default = not include and name.lower().endswith(_TO_CONVERT)
        if not (is_by_default or _is_included(name, include)):
            return "not included"
        if _is_dangling(entry):  # it must fail, and not pass for a deletion
            return None
        if not entry.is_file():  # a named pipe would block
            return "not a file"
        if stays_inside and entry.is_symlink() and not _is_inside(entry.path, folder):
            return "leads out"
        if lacks_converter(name, include):
            return "no converter"
        return None

    listing = Listing([], Counter())
    # A stack, since folders may be deeper than Python's recursion limit. The next is on top.
    # A folder comes with the rules above it, and a file with None.
    waiting: deque[tuple[str, str, Ignored | None]]
    waiting = deque([(folder, within, Ignored.above(folder) if gitignore else Ignored())])
    while waiting:
        path, relative, ignored = waiting.pop() if most is None else waiting.popleft()
        if ignored is None:
            listing.documents.append(InputFile(os.path.normpath(path), storable(relative)))
            continue
        if most == 0:
            listing.skipped[NOT_SEEN] += 1
            continue
        try:
            with os.scandir(path) as found:
                entries = sorted(islice(found, most), key=lambda entry: entry.name, reverse=True)
                if next(found, None):
                    listing.skipped[NOT_SEEN] += 1
            ignored = ignored.with_own(path) if gitignore else ignored
        except OSError as error:
            listing.documents.append(InputFile(path, storable(relative or path), error))
            continue
        if most is not None:
            most -= len(entries)
        for entry in entries:
            name, is_folder = relative + entry.name, entry.is_dir(follow_symlinks=False)
            if reason := reason_to_skip(entry, name, ignored):
                ending = "/" if is_folder else storable(os.path.splitext(name)[1].lower())
                if entry.name not in _NEVER_MISSED:
                    listing.skipped[Skipped(reason, ending)] += 1
                if reason == "no converter" and lists_unreadable:
                    waiting.append((entry.path, name, None))
            elif is_folder:
                waiting.append((entry.path, name + "/", ignored.within(entry.name)))
            else:
                waiting.append((entry.path, name, None))
    return listing


def require_documents(
    folder: str, documents: Sequence[InputFile], include: Sequence[str], remark: str = ""
) -> None:
    """Raises for a folder that is missing, shut or empty, which must not pass for a deletion.

    `documents` are those of its walk, and `remark` ends the message that there are none.
    """
    if documents and documents[0].path == folder and documents[0].error:
        raise documents[0].error
    if not documents:
        raise OptionError(f"no files in {folder} match {what_is_read(include)}{remark}")


def lacks_converter(name: str, include: Sequence[str]) -> bool:
    """A format that is text is read as it stands then, if it was asked for."""
    return (
        ending_of(name) in FORMATS and not is_installed() and bool(format_of(name) or not include)
    )


def what_is_read(include: Sequence[str]) -> str:
    """For the message that a folder has no such files."""
    if include or is_installed():
        return ", ".join(include or (*SUFFIXES, *_TO_CONVERT))
    return f"{', '.join(SUFFIXES)} (for PDF and Office files, {INSTALL})"


def _is_dangling(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and not os.path.exists(entry.path)


def _is_inside(path: str, folder: str) -> bool:
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def is_taken(name: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """Whether a file is among a folder's documents, by its path within the folder."""
    return not is_excluded(name, exclude) and _is_included(name, include)


def is_excluded(name: str, globs: Sequence[str]) -> bool:
    """Whether the file matches, or a folder that it is in."""
    parts = name.split("/")
    return any(matches("/".join(parts[:depth]), globs) for depth in range(1, len(parts) + 1))


def _is_included(name: str, include: Sequence[str]) -> bool:
    return matches(name, include) if include else name.lower().endswith(SUFFIXES)


def matches(relative: str, globs: Sequence[str]) -> bool:
    """A glob without a slash is for a name at any depth; one with a slash, for the whole path."""
    for glob in globs:
        glob = glob.removeprefix("./").rstrip("/")
        subject = relative if "/" in glob else relative.rpartition("/")[2]
        # An accent may be stored apart from its letter, and typed as one with it, or the reverse.
        for name, pattern in {(subject, glob), (_composed(subject), _composed(glob))}:
            if any(fnmatchcase(name, form) for form in _forms(pattern)):
                return True
    return False


def _forms(glob: str) -> list[str]:
    """Each `**/` may also stand for no folder at all."""
    before, stars, after = glob.partition("**/")
    if not stars:
        return [glob]
    return [before + folders + rest for rest in _forms(after) for folders in (stars, "")]


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def storable(name: str) -> str:
    """A file name that is not UTF-8, with its odd bytes spelt out."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def path_of(folder: str, doc_id: str) -> str:
    """The file that a walk of the folder gave this id."""
    if os.path.lexists(path := os.path.join(folder, doc_id)):
        return path
    name = _SPELT_BYTE.sub(lambda found: bytes([int(found[1], 16)]), os.fsencode(doc_id))
    return os.path.join(folder, os.fsdecode(name))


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
