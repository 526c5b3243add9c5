"""Which entries of a folder git ignores.

`pathspec` reads the patterns. This module finds the files that hold them, and asks as git does:
about one entry at a time, from the top down, where the last rule that matches decides.
"""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from pathspec import Pattern

# For pathspec, a pattern that matches a folder also matches all below it, so `!docs/` would take
# back `docs/private/`. Pattern and path both get this mark, which no name holds, at their end.
_END = "\0"
_TRAILING_SPACES = re.compile(r"(?<!\\) +\Z")
_OPEN_ESCAPE = re.compile(r"(?<!\\)(?:\\\\)*\\/?\Z")  # such a line matches nothing
_STARS = re.compile(r"(?<![^/])\*{3,}(?![^/])")  # git reads a longer run as two
# Named classes, as in `[[:digit:]]`, which pathspec does not know.
_CLASSES = {
    "[:alnum:]": "a-zA-Z0-9",
    "[:alpha:]": "a-zA-Z",
    "[:blank:]": " \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": " \t\r\n",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "a-fA-F0-9",
}


class _Rule(NamedTuple):
    pattern: Pattern
    is_for_folders: bool
    home: str  # the folder that the pattern counts from


class Ignored(NamedTuple):
    """The rules in force in one folder, the weakest first."""

    rules: tuple[_Rule, ...] = ()
    path: str = ""  # of the folder, from where the rules start, with its last slash

    @staticmethod
    def above(folder: str) -> Ignored:
        """Those of the repository around it. The folder, being asked for, is never ignored."""
        path, ignored = Path(folder).resolve(), Ignored()
        top = next((each for each in (path, *path.parents) if os.path.exists(each / ".git")), path)
        for name in path.relative_to(top).parts:
            ignored = ignored.with_own(str(top))
            ignored = Ignored() if ignored.holds(name, is_folder=True) else ignored.within(name)
            top /= name
        return ignored

    def with_own(self, folder: str) -> Ignored:
        """With the rules that the folder itself holds. A repository starts afresh."""
        rules = self.rules
        if os.path.exists(git := Path(folder, ".git")):
            rules = tuple(_read_rules(_shared_git_folder(git) / "info/exclude", self.path))
        return Ignored((*rules, *_read_rules(Path(folder, ".gitignore"), self.path)), self.path)

    def within(self, name: str) -> Ignored:
        return Ignored(self.rules, f"{self.path}{_bytewise(os.fsencode(name))}/")

    def holds(self, name: str, is_folder: bool) -> bool:
        path = self.path + _bytewise(os.fsencode(name)) + _END
        for pattern, is_for_folders, home in reversed(self.rules):
            if (is_folder or not is_for_folders) and pattern.match_file(path.removeprefix(home)):
                return bool(pattern.include)
        return False


def _bytewise(data: bytes) -> str:
    """Git compares bytes, whatever their encoding."""
    return data.decode("ascii", "surrogateescape")


def _shared_git_folder(git: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points to it."""
    if os.path.isfile(git):
        git = git.parent / os.fsdecode(git.read_bytes().removeprefix(b"gitdir:").strip())
    if os.path.isfile(pointer := git / "commondir"):
        git /= os.fsdecode(pointer.read_bytes().strip())
    return git


def _read_rules(file: Path, home: str) -> Iterator[_Rule]:
    if not os.path.isfile(file):
        return
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    for line in _bytewise(file.read_bytes().removeprefix(codecs.BOM_UTF8)).split("\n"):
        line = _TRAILING_SPACES.sub("", line.removesuffix("\r"))
        if line.startswith("#") or _OPEN_ESCAPE.search(line):
            continue
        sign = "!" if line.startswith("!") else ""
        glob = _STARS.sub("**", line.removeprefix(sign).removesuffix("/"))
        if glob.endswith("/**"):  # the mark must not join the stars
            glob += "/*"
        for name, members in _CLASSES.items():
            glob = glob.replace(name, members)
        try:
            pattern = GitIgnoreSpecPattern(sign + glob + _END)
        except (ValueError, re.error):  # git passes over a malformed line too
            continue
        if glob and pattern.include is not None:
            yield _Rule(pattern, line.endswith("/"), home)
