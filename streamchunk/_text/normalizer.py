"""Text as given to text as chunked: no BOM, line ends as `\\n`, no base64 payloads.

Every later stage counts positions in the normalised text. `Normalizer.source` leads back.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate

MIN_PAYLOAD = 256  # shorter base64 is an icon or an example, and stays
_PAYLOAD_MARK = ";base64,"
_PAYLOAD = re.compile(r"[A-Za-z0-9+/=]*")


class _Omissions:
    """How many characters were left out up to each position."""

    def __init__(self) -> None:
        self.positions = [0]
        self.totals = [0]

    def add(self, position: int, count: int) -> None:
        if position == self.positions[-1]:
            self.totals[-1] += count
        else:
            self.positions.append(position)
            self.totals.append(self.totals[-1] + count)

    def restore(self, position: int) -> int:
        return position + self.totals[bisect_right(self.positions, position) - 1]

    def release(self, position: int) -> None:
        stale = bisect_right(self.positions, position) - 1
        if stale > 0:
            del self.positions[:stale], self.totals[:stale]


class Normalizer:
    def __init__(self) -> None:
        self._line_ends = _Omissions()
        self._payloads = _Omissions()
        self.shifted = False  # whether any position differs from the source's
        self._started = False
        self._after_cr = False
        self._lines_length = 0  # of the text so far, before payloads are dropped
        self._length = 0
        self._recent = ""  # the mark may be cut in two
        self._candidate: str | None = None  # base64 after a mark, too short so far to drop
        self._dropping = False

    def feed(self, text: str, final: bool) -> str:
        if text:
            text = self._unify_line_ends(text)
            self._lines_length += len(text)
        text = self._drop_payloads(text, final)
        self._length += len(text)
        self.shifted = bool(self._line_ends.totals[-1] or self._payloads.totals[-1])
        return text

    def withheld(self) -> str:
        """Text that has come, and may yet be passed on."""
        return self._candidate or ""

    def source(self, position: int) -> int:
        return self._line_ends.restore(self._payloads.restore(position))

    def release(self, position: int) -> None:
        self._line_ends.release(self._payloads.restore(position))
        self._payloads.release(position)

    def _unify_line_ends(self, text: str) -> str:
        # A CR ends its line at once, so that a heading does not wait for an LF that may not come.
        skipped = "\n" if self._after_cr else "" if self._started else "\ufeff"
        self._started = True
        self._after_cr = text[-1] == "\r"
        if text[0] == skipped:
            self._line_ends.add(self._lines_length, 1)
            text = text[1:]
        if "\r" not in text:
            return text
        lines = text.split("\r\n")
        ends = self._line_ends
        positions = accumulate((len(line) + 1 for line in lines[:-1]), initial=self._lines_length)
        ends.positions += list(positions)[1:]
        ends.totals += range(ends.totals[-1] + 1, ends.totals[-1] + len(lines))
        return "\n".join(lines).replace("\r", "\n")

    def _drop_payloads(self, text: str, final: bool) -> str:
        recent = self._recent
        in_payload = self._dropping or self._candidate is not None
        if not in_payload and _PAYLOAD_MARK not in recent + text[:7] and _PAYLOAD_MARK not in text:
            self._recent = (recent + text[-7:])[-7:]
            return text

        text = recent + (self._candidate or "") + text
        self._recent = text[-7:]
        self._candidate = None
        kept: list[str] = []
        length = self._length
        position = len(recent)
        search_from = 0
        while True:
            if in_payload:
                end = _PAYLOAD.match(text, position).end()  # type: ignore[union-attr]
                unfinished = end == len(text) and not final
                if self._dropping or end - position >= MIN_PAYLOAD:
                    self._payloads.add(length, end - position)
                    self._dropping = unfinished
                    position = end
                elif unfinished:
                    self._candidate = text[position:]
                if unfinished:
                    self._recent = ""
                    return "".join(kept)
                search_from = end
            mark = text.find(_PAYLOAD_MARK, search_from)
            if mark < 0:
                return "".join(kept) + text[position:]
            kept.append(text[position : mark + len(_PAYLOAD_MARK)])
            length += len(kept[-1])
            position = mark + len(_PAYLOAD_MARK)
            in_payload = True
