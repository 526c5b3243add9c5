"""Keeping a run's outputs apart from its inputs, by whatever names the two are given."""

from __future__ import annotations

import argparse
import os
import re
import stat
import sys
from collections.abc import Iterable
from typing import TextIO

from .. import Chunker, OptionError

# How the output of `chunk` starts in each format, and that of `eval --save-best` and `diff`.
CHUNKS = re.compile(
    rb'\{"id": ".*", "doc_id": |\{"error": ".*"\}\n|----- .* \(\w+, size \d+, lines \d|PAR1\x15'
)
_SETTING = re.compile(rb'\{\n  "strategy": ')
_CHANGES = re.compile(rb'\{"action": ')
_MESSAGES = re.compile(rb"streamchunk: ")
_OPENING = 16384  # bytes; enough for an id that holds the longest path


class Outputs:
    """Raises `OptionError` for an input that the run would write to."""

    def __init__(self, arguments: argparse.Namespace, chunkers: Iterable[Chunker]) -> None:
        is_eval = arguments.command == "eval"
        path = arguments.save_best if is_eval else getattr(arguments, "output", None)
        self._ours = {"eval": _SETTING, "diff": _CHANGES}.get(arguments.command, CHUNKS)
        self._printed = _identity(sys.stdout)
        self._logged = _identity(sys.stderr)
        self._written = {self._printed} if is_eval or path in (None, "-") else set()
        if path not in (None, "-"):
            self._written.add(_identity(path))
        self._written.discard(None)

        for config in arguments.config:
            self._protect_unless_ours(config, config)
        for chunker in chunkers:
            if isinstance(chunker.tokenizer, str):
                self.protect(chunker.tokenizer)

    def protect(self, path: str) -> None:
        """For an input that is asked for by name."""
        if _identity(path) in self._written:
            raise _both(path)

    def protect_standard_input(self) -> None:
        self._protect_unless_ours(sys.stdin, "the file on standard input")

    def skips(self, path: str) -> bool:
        """Whether a file that was found in a folder is this run's output or an earlier run's."""
        identity = _identity(path)
        if identity in self._written:
            if not _starts_as(path, self._ours):
                raise _both(path)
            return True
        return identity is not None and identity == self._logged and _starts_as(path, _MESSAGES)

    def _protect_unless_ours(self, file: str | TextIO, name: str) -> None:
        identity = _identity(file)
        # What is printed would be read back at once. What is replaced is read to its end first.
        if identity in self._written:
            if identity == self._printed or not _starts_as(file, self._ours):
                raise _both(name)


def _both(name: str) -> OptionError:
    return OptionError(f"{name} is both an input and the output; write to another file")


def _identity(file: str | TextIO | None) -> tuple[int, int] | None:
    """None for a terminal, a socket and the like, which do not give back what they are given."""
    if file is None:
        return None
    try:
        found = os.stat(file if isinstance(file, str) else file.fileno())
    except (OSError, ValueError):
        return None
    keeps_data = stat.S_ISREG(found.st_mode) or stat.S_ISFIFO(found.st_mode)
    return (found.st_dev, found.st_ino) if keeps_data and found.st_ino else None


def _starts_as(file: str | TextIO, opening: re.Pattern[bytes]) -> bool:
    """An empty file does too. One that cannot be looked into, such as a pipe, does not."""
    is_path = isinstance(file, str)
    try:
        with open(
            file if isinstance(file, str) else file.fileno(), "rb", 0, closefd=is_path
        ) as raw:
            position = raw.tell()
            raw.seek(0)
            start = raw.read(_OPENING)
            raw.seek(position)
    except OSError:
        return False
    return not start or opening.match(start) is not None
