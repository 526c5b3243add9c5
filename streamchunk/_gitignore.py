"""Which paths `.gitignore` files leave out of a folder, as git reads them."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class Ignored(NamedTuple):
    """The rules in force in one folder, innermost first, each with the path from its own to it."""

    rules: tuple[tuple[Any, str], ...] = ()

    @staticmethod
    def above(folder: str) -> Ignored:
        """Those of the repository around it. The folder, being asked for, is never ignored."""
        path, ignored = Path(folder).resolve(), Ignored()
        top = next((each for each in (path, *path.parents) if (each / ".git").exists()), path)
        for name in path.relative_to(top).parts:
            ignored = ignored.with_own(str(top))
            ignored = Ignored() if ignored.holds(f"{name}/") else ignored.within(name)
            top /= name
        return ignored

    def with_own(self, folder: str) -> Ignored:
        if not os.path.isfile(path := os.path.join(folder, ".gitignore")):
            return self
        from pathspec import GitIgnoreSpec

        patterns: list[Any] = []
        for line in Path(path).read_text("utf-8-sig", "surrogateescape").split("\n"):
            line = re.sub(r"/\*\*[ ]*$", "/**/*", line)  # or pathspec matches the folder itself
            with suppress(ValueError):  # git passes over a malformed line too
                patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
        return Ignored(((GitIgnoreSpec(patterns, backend="simple"), ""), *self.rules))

    def within(self, name: str) -> Ignored:
        return Ignored(tuple((spec, f"{path}{name}/") for spec, path in self.rules))

    def holds(self, name: str) -> bool:
        """A folder's name ends in a slash."""
        for spec, path in self.rules:
            if (verdict := spec.check_file(path + name).include) is not None:
                return bool(verdict)
        return False
