"""Which lines are fenced code, for whatever looks at lines and knows no containers."""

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
        self.take(fence[1], fence[2])
        return True

    def take(self, marks: str, rest: str) -> None:
        """Takes a line that is known to start with these marks. One with words closes nothing."""
        if not self.marks:
            self.marks = marks
        elif self.is_closed_by(marks, rest):
            self.marks = ""

    def is_closed_by(self, marks: str, rest: str) -> bool:
        return marks.startswith(self.marks) and not any(map(str.isalnum, rest))
