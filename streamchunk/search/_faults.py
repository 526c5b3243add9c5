"""SQLite's errors in the user's terms: the true cause, and what to do."""

from __future__ import annotations

import errno
import os
import sqlite3
import traceback

from .._errors import OptionError, StateError

_OLDEST_SQLITE = (3, 27)  # for the tokenizer's `remove_diacritics 2`
# SQLite reports a quota as an I/O error.
_FULL = ("FULL", "IOERR_WRITE", "IOERR_FSYNC", "IOERR_TRUNCATE", "IOERR_SHMSIZE", "IOERR_SHMOPEN")
_UNSHARED = ("IOERR_SHMMAP", "IOERR_SHMLOCK", "IOERR_LOCK", "IOERR_RDLOCK", "PROTOCOL", "NOLFS")
_READ_ONLY = ("READONLY", "CANTOPEN", "PERM")
_LOCAL_DISK = "keep the index on a local disk, with --index FILE"


class BusyError(StateError):
    """Another writer holds the index."""


def busy(path: str) -> BusyError:
    return BusyError(f"the index {path} is busy with another writer; try again")


def check_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        has, needs = (".".join(map(str, v)) for v in (sqlite3.sqlite_version_info, _OLDEST_SQLITE))
        raise OptionError(
            f"this Python has SQLite {has}, and an index needs {needs} or later; "
            "use a Python that was built with a newer one"
        )


def is_ours(error: sqlite3.Error) -> bool:
    """A user's callable may have a database of its own, which says nothing of the index."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return str(frame.f_globals.get("__name__")).startswith("streamchunk.")


def is_busy(error: sqlite3.Error) -> bool:
    return _name_of(error).startswith(("BUSY", "LOCKED"))


def only_bars_writing(error: sqlite3.Error) -> bool:
    """Whether the index may still be read, without the side files that readers lock by."""
    return is_busy(error) or _name_of(error).startswith((*_FULL, *_UNSHARED, *_READ_ONLY))


def explained(error: sqlite3.Error, path: str) -> Exception:
    name = _name_of(error)
    if is_busy(error):
        return busy(path)
    # Where the file may be written, "cannot open" is how SQLite says that it cannot share it.
    if name in _UNSHARED or (name == "CANTOPEN" and _may_write(path)):
        cause = (
            "this file system gives SQLite no shared memory or no locks, as some network and "
            f"virtual mounts do ({error}); {_LOCAL_DISK}"
        )
        return OSError(errno.ENOTSUP, cause, path)
    if name == "IOERR_SHMOPEN":
        cause = (
            "cannot make the index's shared memory; free some space or, if this is a network or "
            f"virtual mount, {_LOCAL_DISK}"
        )
        return OSError(errno.EIO, cause, path)
    if name in _FULL:
        cause = f"cannot write the index ({error}); free some space, and run again"
        return OSError(errno.ENOSPC if name == "FULL" else errno.EIO, cause, path)
    if name.startswith(_READ_ONLY):
        cause = "cannot write the index: it or its folder is read-only; keep it elsewhere"
        return OSError(errno.EACCES, cause, path)
    if name.startswith("IOERR"):
        return OSError(errno.EIO, f"the disk failed ({name}); check it, or {_LOCAL_DISK}", path)
    if name == "NOTADB":
        return OptionError(f"{path} is not a streamchunk index; if it was one, delete it")
    if "no such module" in str(error) or "tokenize" in str(error):
        return OptionError(
            f"this Python's SQLite {sqlite3.sqlite_version} lacks the FTS5 that an index needs "
            f"({error}); use a Python that was built with a newer one"
        )
    return OptionError(f"the index {path} is damaged ({error}); delete it, and index again")


def _name_of(error: sqlite3.Error) -> str:
    return str(getattr(error, "sqlite_errorname", "")).removeprefix("SQLITE_")


def _may_write(path: str) -> bool:
    path = os.path.realpath(path)
    places = [each for each in (path, os.path.dirname(path)) if os.path.exists(each)]
    is_effective = os.access in os.supports_effective_ids
    return all(os.access(each, os.W_OK, effective_ids=is_effective) for each in places)
