"""Which lines are fenced code, for the stages that read lines and know no containers."""

from __future__ import annotations

import re
from typing import Final

_MARGIN: Final = r"[>\s]*(?:(?:[-+*]|\d+[.)]) +)?"  # of quotes, and an item's marker
_FENCE: Final = re.compile(rf"{_MARGIN}(`{{3,}}+(?!.*`)|~{{3,}}+)(.*)")


class FenceTracker:
    def __init__(self) -> None:
        self.marks = ""  # of the open fence

    def is_code(self, line: str) -> bool:
        """Takes the next line. A fence's own two lines count as code."""
        if ("```" not in line and "~~~" not in line) or not (fence := _FENCE.match(line)):
            return bool(self.marks)
        if not self.marks:
            self.marks = fence[1]
        elif fence[1].startswith(self.marks) and not fence[2].strip():
            self.marks = ""
        return True
