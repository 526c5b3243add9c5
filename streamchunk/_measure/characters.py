"""The unit `chars`: code points."""

from __future__ import annotations

from .._text.tape import View


class Characters:
    hard = True
    likely_length = 1.0

    def count(self, text: str) -> int:
        return len(text)

    ceiling = count

    def bound(self, head: str, body: str, size: int) -> int:
        return len(head) + len(body)

    def ruler(self, position: int, fine: bool = False) -> Characters:
        return self

    def reach(self, view: View, start: int, size: int, head: str) -> int:
        end = start + size - len(head)
        return end if start <= end < view.end else view.clamp(max(start, end))

    def back(self, view: View, start: int, end: int, size: int) -> int:
        return max(start, end - size)

    def size(self, view: View, start: int, end: int, head: str, tail: str) -> int:
        return len(head) + end - start + len(tail)

    def release(self, position: int) -> None:
        pass
