"""Paths as SQLite and a stored index need them, on Windows too."""

from __future__ import annotations

import os
from pathlib import PurePath
from typing import Any
from urllib.parse import quote


def uri_of(absolute: PurePath) -> str:
    """SQLite refuses a host, so a share is `file:////nas/share`, unlike in `Path.as_uri`."""
    path = absolute.as_posix()
    return "file://" + quote(os.fsencode(path if path.startswith("/") else f"/{path}"), safe="/:")


def relative_if_possible(path: str, start: str = os.curdir, paths: Any = os.path) -> str:
    """No relative path leads to another drive. `paths` is `ntpath` or `posixpath`."""
    try:
        return str(paths.relpath(path, start))
    except ValueError:
        return path
