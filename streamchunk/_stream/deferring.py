"""Fast path: small pieces are only collected, until a cut is overdue or a heading may have ended.

That changes when chunks come out, and never what they are.
"""

from __future__ import annotations

import re
from typing import Final

from .._cut.sections import Waiting
from .._settings.adaptive import Adaptive, base_plan
from .._settings.plan import Cutting, Plan

_SLACK = 256  # characters by which a cut may be late
_PROMISED_DELAY: Final = 2048  # characters after its end, by which no chunk is late yet
# So far into one stretch, text is taken for bulk data, and several cuts are made in one go.
_BULK: Final = 32768
_MAY_END_HEADING: Final = re.compile(r"[\r\n] {0,3}(?:#[^\r\n]*|[-=]+[ \t]*)[\r\n]|\f")
_LINE_CONTEXT: Final = 8  # characters, which show whether a line may be a heading


class Deferring:
    def __init__(self, plan: Plan | Adaptive) -> None:
        plan = base_plan(plan)
        # The window needs none of the packer's lookahead, and so is still the earlier of the two.
        self._slack = _SLACK * (2 if plan.cutting is Cutting.WORDS else 1)
        if plan.delimiters:
            self._slack = 0  # whoever sends them waits for each part, and no heading would hurry it
        self._any_line_may_cut = bool(plan.one_block or plan.page_marker)
        self._any_line_may_be_heading = plan.cleans
        self._line_start = "\n"  # of the line that the collected text goes on with
        self.most = self._slack  # characters that may be collected

    def is_due(self, collected: str, added: str) -> bool:
        if len(collected) >= self.most:
            return True
        if "\n" not in added and "\r" not in added:
            return False
        if self._any_line_may_be_heading:
            return True
        line = _last_line_end(collected[: -len(added)])
        lines = self._line_start + collected if line < 0 else collected[line:]
        return _MAY_END_HEADING.search(lines) is not None

    def restart(self, fed: str, waiting: Waiting | None) -> None:
        if (line := max(_last_line_end(fed), fed.rfind("\f"))) >= 0:
            self._line_start = fed[line : line + _LINE_CONTEXT]
        else:
            self._line_start = (self._line_start + fed[:_LINE_CONTEXT])[:_LINE_CONTEXT]
        most = slack = self._slack
        if waiting and slack:
            if 2 * slack > max(waiting.lacking, -waiting.held) + _PROMISED_DELAY:
                self.most = slack // 8  # long lines have used up most of the time
                return
            if not self._any_line_may_cut:
                most += max(0, waiting.lacking)
            if waiting.stretch > _BULK:
                most = max(most, _PROMISED_DELAY - waiting.held)
        self.most = min(most, _PROMISED_DELAY)


def _last_line_end(text: str) -> int:
    return max(text.rfind("\n"), text.rfind("\r")) if "\r" in text else text.rfind("\n")
