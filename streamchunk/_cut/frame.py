"""A body's frame: what a chunk's text has beside it, fitted into the limit.

    prefix | labels | header or fence | start of a row | BODY | closing fence

Under a hard limit the frame may take half. Beyond that, its parts give way in turn: the labels,
a template's values, the outer titles, the header, and at last the end of the innermost title.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from typing import Final, NamedTuple

from .._errors import OptionError, describe
from .._settings.plan import Prefix
from .._settings.template import Template
from .._size import Measure
from .._text.clusters import last_cluster_start

Titles = tuple[str, ...]
_MAX_REMEMBERED: Final = 16
# A longer value in a template is shortened, even if the tokenizer counts less.
_MOST_PER_UNIT: Final = 32  # characters of a value that are tried


class Opener(NamedTuple):
    """What a part of a block repeats before its body."""

    lines: str = ""  # a fence, or a table's header
    # If the body starts inside a row: what comes before its first cell, that cell, and borders.
    row: tuple[str, str, str] | None = None
    labels: tuple[str, ...] = ()  # outermost first
    indent: str = ""  # that puts the body under the last label


NO_OPENER: Final = Opener()


class Frame(NamedTuple):
    head: str  # all before the body
    opener: Opener  # what of that is repeated from above
    tail: str
    prefix_length: int


NO_FRAME: Final = Frame("", NO_OPENER, "", 0)


class FrameFitter:
    """Keeps the frame within half of a hard limit, apart from the start of a row."""

    def __init__(self, measure: Measure, size: int, prefix: Prefix) -> None:
        self._measure = measure
        self._size = size
        self._prefix = prefix
        self._fitted: dict[tuple[Titles, Opener, str], Frame] = {}
        self._titles: Titles | None = None  # the last that were asked for alone, and the answer
        self._prefixed = NO_FRAME
        self._most: int | None = None  # characters of a template's values, while they are fitted

    def fit(self, titles: Titles, opener: Opener = NO_OPENER, closer: str = "") -> Frame:
        if opener is NO_OPENER and not closer:
            if titles is not self._titles:
                prefix = self._fit_prefix(titles)
                self._prefixed, self._titles = Frame(prefix, NO_OPENER, "", len(prefix)), titles
            return self._prefixed
        key = (titles, opener, closer)
        if (frame := self._fitted.get(key)) is None:
            if len(self._fitted) >= _MAX_REMEMBERED:
                self._fitted.clear()
            head, lines, closer = self._fit(titles, opener.lines, closer)
            prefix = head[: len(head) - len(lines)]
            if lines != opener.lines:
                opener = NO_OPENER._replace(labels=opener.labels)
            if opener.labels:
                head = self._with_labels(prefix, opener, closer)
            if opener.row:
                head = self._with_row(head, *opener.row)
            frame = self._fitted[key] = Frame(head, opener, closer, len(prefix))
        return frame

    def _with_labels(self, prefix: str, opener: Opener, closer: str) -> str:
        """They give way before all else, the outermost first."""
        for dropped in range(len(opener.labels)):
            labels = "".join(opener.labels[dropped:]).lstrip(" ")
            head = prefix + labels + opener.indent + opener.lines
            if not self._measure.hard or self._measure.count(head + closer) <= self._size // 2:
                return head
        return prefix + opener.lines

    def _with_row(self, head: str, start: str, cell: str, borders: str) -> str:
        """The first cell is shortened if it would leave the body less than a quarter."""

        def render(kept: Titles) -> str:
            return head + start + "".join(kept).rstrip("\\") + borders

        if not self._measure.hard:
            return render((cell,))
        return self._shorten((cell,), render, "", self._size * 3 // 4) or render(())

    def heading_text(self, titles: Titles) -> str:
        """The text of a chunk that is only a heading: its prefix line, or else its title."""

        def line(kept: Titles) -> str:
            return self._render(kept).strip() or "".join(kept[-1:])

        if not self._measure.hard:
            return line(titles)
        shortened = self._shorten(titles, line, "", self._size)
        return shortened or self._truncate(titles[-1], "".join, "", self._size) or titles[-1][0]

    def _render(self, titles: Titles) -> str:
        if self._prefix is True:
            return f"# {' > '.join(titles)}\n\n" if titles else ""
        if self._prefix is False:
            return ""
        if isinstance(self._prefix, Template):
            return self._prefix(titles, self._most)
        prefix = self._prefix(titles)
        if not isinstance(prefix, str):
            raise OptionError(f"prefix must return a string, but returned {describe(prefix)}")
        return prefix

    def _fit_prefix(self, titles: Titles) -> str:
        prefix, share = self._render(titles), self._size // 2
        if not (prefix and self._measure.hard):
            return prefix
        is_huge = (
            isinstance(self._prefix, Template) and self._prefix.longest > _MOST_PER_UNIT * share
        )
        if not is_huge and self._measure.count(prefix) <= share:
            return prefix
        return self._shorten(titles, self._render, "", share) or ""

    def _fit(self, titles: Titles, opener: str, closer: str) -> tuple[str, str, str]:
        if not self._measure.hard:
            return self._render(titles) + opener, opener, closer
        share, repeats = self._size // 2, opener + closer
        if not repeats:
            return self._fit_prefix(titles), "", ""
        # The innermost title is cut short only for something small, such as a fence.
        small = self._measure.count(repeats) <= share // 2
        prefix = self._shorten(titles, self._render, repeats, share, truncate=small)
        if prefix is not None:
            return prefix + opener, opener, closer
        header_and_fence = opener.count("\n") > 1 and closer
        return self._fit(titles, "", closer if header_and_fence else "")

    def _shorten(
        self,
        titles: Titles,
        render: Callable[[Titles], str],
        beside: str,
        room: int,
        truncate: bool = True,
    ) -> str | None:
        """Shorten a template's values, drop outer titles, then cut the last, until it fits."""
        try:
            if isinstance(self._prefix, Template) and self._prefix.longest:
                self._fit_values(self._prefix.longest, lambda: render(titles) + beside, room)
            return self._drop_titles(titles, render, beside, room, truncate)
        finally:
            self._most = None

    def _fit_values(self, longest: int, render: Callable[[], str], room: int) -> None:
        def size(most: int) -> int:
            self._most = most
            return self._measure.count(render())

        longest = min(longest, _MOST_PER_UNIT * room)
        if size(longest) > room:
            most = max(0, bisect_right(range(longest), room, key=size) - 1)
            self._most = most if size(most) <= room else 0

    def _drop_titles(
        self,
        titles: Titles,
        render: Callable[[Titles], str],
        beside: str,
        room: int,
        truncate: bool,
    ) -> str | None:
        for dropped in range(max(1, len(titles))):
            prefix = render(titles[dropped:])
            if not prefix + beside or self._measure.count(prefix + beside) <= room:
                return prefix
        return self._truncate(titles[-1], render, beside, room) if truncate and titles else None

    def _truncate(
        self, title: str, render: Callable[[Titles], str], beside: str, room: int
    ) -> str | None:
        def size(length: int) -> int:
            return self._measure.count(render((title[:length].rstrip(),)) + beside)

        length = bisect_right(range(1, len(title)), room, key=size)
        if not length:
            return None
        word_end = title.rfind(" ", 0, length + 1)
        for kept in (word_end, last_cluster_start(title, 0, length), length):
            if kept > length // 2 and size(kept) <= room:
                return render((title[:kept].rstrip(),))
        return None
