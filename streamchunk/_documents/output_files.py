"""Writing a file so that a failure leaves the old one, and success changes only its content."""

from __future__ import annotations

import errno
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d+)")
_MOST_LINKS = 40  # in a row, as in Linux
_NAME_KEPT = 50  # characters, so that a draft's name stays within 255 bytes


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file to write, whose content becomes that of `path` if the block ends without an error.

    A device, a pipe or an open descriptor such as /dev/stdout is written to as it stands.
    """
    path = os.fspath(path)
    if os.path.basename(path) in ("", os.curdir, os.pardir) or os.path.isdir(path):
        raise IsADirectoryError(errno.EISDIR, "that names a folder, not a file", path)
    with ExitStack() as stack:
        try:
            file = stack.enter_context(_open_stream(path) or _draft(os.path.realpath(path)))
        except OSError as error:  # it may name the draft, which the caller never heard of
            raise OSError(error.errno, error.strerror, path) from None
        yield file


def _open_stream(path: str) -> BinaryIO | None:
    if os.path.exists(path) and not os.path.isfile(path):
        return open(path, "wb")
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if found := _DESCRIPTOR.fullmatch(os.path.join(os.path.realpath(folder), name)):
            if found["process"] in (None, str(os.getpid())):
                return open(os.dup(int(found["number"])), "wb")  # shares the shell's position
            return open(path, "ab")
        if not os.path.islink(path):
            return None
        path = os.path.join(folder, os.readlink(path))
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


@contextmanager
def _draft(target: str) -> Iterator[BinaryIO]:
    folder, name = os.path.split(target)
    try:
        os.close(os.open(target, os.O_WRONLY))  # a rename would ignore the file's permissions
        exists = True
    except FileNotFoundError:
        exists = False
    if exists and not os.access(folder, os.W_OK):
        folder = tempfile.gettempdir()
    draft = os.path.join(folder, f".{name[:_NAME_KEPT]}.{os.urandom(6).hex()}.partial")
    mode = 0o600 if exists else 0o666  # the old file may be private; a new one follows the umask
    try:
        with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not os.path.exists(target):
            os.replace(draft, target)
        elif not _swap(draft, target):
            _copy_over(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _swap(draft: str, target: str) -> bool:
    """Rename, unless that would lose the target's other names, its owner or its mode."""
    old, new = os.stat(target), os.stat(draft)
    if old.st_nlink > 1:
        return False
    try:
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        shutil.copystat(target, draft)
        os.utime(draft)
        os.replace(draft, target)
    except OSError:  # another owner's file, or one that is mounted by itself
        with suppress(OSError):
            os.chmod(draft, stat.S_IRUSR | stat.S_IWUSR)
        return False
    return True


def _copy_over(draft: str, target: str) -> None:
    def copy(start: int) -> None:
        with open(draft, "rb") as new, open(os.open(target, flags), "wb") as old:
            new.seek(start)
            old.seek(start)
            shutil.copyfileobj(new, old)
            old.truncate()
            os.fsync(old.fileno())

    flags = os.O_WRONLY | getattr(os, "O_BINARY", 0)
    size = os.path.getsize(target)
    try:
        copy(size)  # what needs new room goes first, so a full disk costs nothing of the old
    except BaseException:
        os.truncate(target, size)
        raise
    try:
        copy(0)
    except (KeyboardInterrupt, SystemExit):
        copy(0)  # too late to keep the old content
        raise
