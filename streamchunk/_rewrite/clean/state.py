"""Where the cleaner stands: its position, the open containers and the open block.

Rules change it through these methods. It knows no rule, and writes a container's markers and
label only once there is text for them to stand before.
"""

from __future__ import annotations

from collections import deque
from typing import Any, Final, Literal

from ..._parse.containers import MAX_NESTING
from ..._text.breaks import Resume
from ..._text.source_map import Place, spanning
from .grammar import Grammar
from .inference import Levels
from .inline import Inline
from .marks import Mark, Scope
from .source import LOOKBEHIND, Source
from .writer import Writer

Mode = Literal["line", "block", "tag", "text", "code"]
LINE: Final = "line"  # at a line's start, before its containers' markers
BLOCK: Final = "block"  # where a block may start
TAG: Final = "tag"  # after a tag, where only another tag or text may follow
TEXT: Final = "text"
CODE: Final = "code"  # the rest of the line is copied


class Container:
    is_quoted = False  # each of its lines starts with `>`
    column = 0  # or is indented so far
    content = 0  # the column from which indented code counts; 0 while unknown
    level = 1  # of the section in which it opened
    count = 0  # of an HTML list's next item, if it is numbered
    starts_empty = False  # an item that a blank line ends, unless text comes first
    is_written = False
    label_place: Place = (0, 0, 1, 1)
    kind = ""  # as its dialect names it
    is_sealed = False  # the sections that start in it end with it, even without a label
    has_label = False  # that has been written

    def __init__(self, name: str, marker: str = "", label: str = "", loose: bool = False) -> None:
        self.name = name  # by which its closer finds it; empty for Markdown's own
        self.marker = marker  # before its first line
        self.margin = marker if marker == "> " else " " * len(marker)
        self.label = label  # until it is written
        self.is_loose = loose  # it or one around it holds no indented code


class Leaf:
    """An open block that is more than a paragraph."""

    is_verbatim = False
    is_lasting = False  # it stays open over a line that it does not take, until a block starts

    def take_line(self, state: State) -> bool:
        """Offered each line before the rules are. True if it has dealt with the position."""
        return False

    def end_page(self, state: State) -> None:
        """Write what it holds, which would otherwise stand on the next page."""

    def close(self, state: State) -> None: ...


class Watcher(Leaf):
    """Is offered every line before its containers are, and is told where text begins and ends."""

    def would_take(self, line: str) -> bool:
        return False

    def begin_text(self, state: State, index: int) -> None: ...
    def end_text(self, state: State) -> None: ...


class State:
    def __init__(self, source: Source, writer: Writer, levels: Levels, grammar: Grammar) -> None:
        self.watcher: Watcher | None = None
        self.source, self.writer, self.levels = source, writer, levels
        self.inline = Inline(source, grammar)
        self.marks: list[Mark] = []
        self.rests: deque[tuple[int, dict[str, Any]]] | None = None  # by heading, if wanted

        self.index = 0
        self.mode: Mode = LINE
        self.containers: list[Container] = []
        self.matched = 0  # how many of them the line continues
        self.indent_start = 0  # the position after the line's last quote marker
        self.column = 0  # of the index, from there
        self.indent = 0  # beyond what the containers take

        self.leaf: Leaf | None = None
        self.in_paragraph = False
        self.blanks = 0  # lines that are owed before the next one
        self.is_line_begun = self.skips_blanks = False
        self.is_line_end_owed = False  # a page marker may yet interrupt its sentence
        self.is_after_page = False  # nothing has been written since a page marker
        self.anchor = (-1, "")  # for a heading, if it is written at that position
        self.definitions_end = -1  # the position in the source after the last link definition
        self.raw_closer = -1  # the position in the source of the fence that ends a raw block
        self.heading_end = -1  # where the last one was written to
        self.in_layout_table = False
        self.last_table: tuple[int, list[str]] = (0, [])  # where it was written to, and its header
        self.owes_labels = False

    @property
    def is_loose(self) -> bool:
        return bool(self.matched) and self.containers[self.matched - 1].is_loose

    @property
    def is_top_level(self) -> bool:
        """In no quote or list item."""
        for container in self.containers[: self.matched]:
            if container.margin:
                return False
        return True

    @property
    def is_unindented(self) -> bool:
        for container in self.containers:
            if container.margin or container.column or container.is_quoted:
                return False
        return True

    @property
    def is_quoted(self) -> bool:
        for container in self.containers:
            if container.is_quoted:
                return True
        return False

    def go(self, index: int, mode: Mode) -> bool:
        """Returns True, as a rule does that has applied."""
        self.index, self.mode, self.indent = index, mode, 0
        return True

    def read_as_text(self) -> bool:
        """Take the rest of the line for a paragraph's."""
        if not self.in_paragraph:
            self.start_block()
            self.in_paragraph, inline = True, self.inline
            inline.tails, inline.verbatim_until, inline.opaque_until = {}, 0, 0
            inline.is_quoted = self.is_quoted
        self.skips_blanks, self.mode = True, TEXT
        return True

    def start_block(self, apart: bool = False) -> None:
        """End the open block, and the containers that this line does not continue."""
        if leaf := self.leaf:
            self.leaf = None
            leaf.close(self)
        self.in_paragraph = False
        if self.matched < len(self.containers):
            self.close_from(self.matched)
        if apart:
            self.blanks = 1

    def open(self, container: Container, end: int = 0) -> None:
        """Its label stands for the source from the index to `end`."""
        self.start_block(apart=bool(container.name and not container.marker))
        if len(self.containers) >= MAX_NESTING:  # the innermost gives way, as if it had been closed
            self.close_from(MAX_NESTING - 1)
        container.is_loose = container.is_loose or self.is_loose
        container.level = self.levels.current
        self.containers.append(container)
        self.matched = len(self.containers)
        label, container.label = container.label, ""
        self.set_label(container, label, self.index, end)

    def set_label(self, container: Container, label: str, start: int, end: int) -> None:
        if label:
            place = self.source.place(start, end)
            if container.label:  # it had a part already
                place = spanning(container.label_place, place)
            container.label, container.label_place = label, place
            self.owes_labels = True

    def is_open(self, name: str) -> bool:
        return name in [container.name for container in self.containers]

    def close(self, name: str) -> None:
        """The innermost container of that name, if there is one, and all within it."""
        self.start_block()
        names = [container.name for container in self.containers]
        if name in names:
            self.close_from(len(names) - 1 - names[::-1].index(name))

    def close_from(self, depth: int) -> None:
        while len(self.containers) > depth:
            container = self.containers[-1]
            if container.label:
                self._write_labels()
            self.end_label(container)
            self.containers.pop()
        self.matched = min(self.matched, depth)

    def end_label(self, container: Container) -> None:
        """A heading in a labelled container starts a section that ends with it."""
        position, ends_sections = self.writer.length, container.has_label or container.is_sealed
        if container.has_label:
            container.has_label, self.blanks = False, 1
            self.marks.append(Scope(position, self._count_labels(), False))
        if ends_sections and self.levels.resume(container.level):
            self.marks.append(Resume(position, position, container.level))

    def begin_line(self, index: int) -> None:
        """Write all that stands before text which comes from this index."""
        if self.owes_labels:
            self._write_labels()
        is_owed = self.blanks or self.containers or self.watcher
        had_blanks = self.blanks
        if is_owed and (prefix := self._start_line(self.containers)):
            text, notes = self.source.text, self.source.notes
            links = notes.links if notes else None
            if notes:  # they wait for their text
                notes.links = None
            # A quote's blank line is placed at the index, so nothing after it may end earlier.
            may_copy = len(prefix) <= LOOKBEHIND and not (had_blanks and ">" in prefix)
            if may_copy and text.endswith(prefix, 0, index):
                self.writer.copy(index - len(prefix), index)
            else:
                low = max(0, index - LOOKBEHIND)
                start = max(low, text.rfind("\n", low, index) + 1)
                start = max(start, min(index, self.source.used_until - self.source.base))
                self.writer.put(prefix, self.source.place(start, max(index, start + 1)))
            if notes:
                notes.links = links
        self.is_line_begun = True

    def write_line(self, text: str, place: Place, with_labels: bool = True) -> int:
        """Returns where the text begins."""
        if self.owes_labels and with_labels:
            self._write_labels()
        self.writer.put(self._start_line(self.containers, place) + text, place)
        self.writer.add("\n")
        return self.writer.length - len(text) - 1

    def from_first_label(self, place: Place) -> Place:
        """For a heading that is written ahead of the labels above it, so starts stay in order."""
        for container in self.containers:
            if container.label:
                return spanning(container.label_place, place)
        return place

    def save_if_at_rest(self, anchor: str) -> dict[str, Any] | None:
        """Before a heading is written: what is left of the text above it, if nothing is open."""
        source, inline = self.source, self.inline
        position = source.base + self.index
        reach = [source.unbalanced_until, inline.literal_until, inline.card_until, self.raw_closer]
        reach += [high for _, high in source.stray.values()]
        is_open = self.containers or inline.awaited
        if is_open or max(reach) > position:
            return None
        return {
            "levels": self.levels.save(),
            "anchor": anchor,
            "in_html": inline.is_raw,
            "in_layout_table": self.in_layout_table,
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.levels.restore(saved["levels"])
        self.anchor = 0, str(saved["anchor"])
        self.inline.is_raw = bool(saved["in_html"])
        self.in_layout_table = bool(saved["in_layout_table"])

    def write_block(self, text: str, end: int) -> None:
        """A paragraph, if there is text, for the source from the index to `end`."""
        self.start_block(apart=True)
        if text:
            self.write_line(text, self.source.place(self.index, end))
            self.blanks = 1

    def end_line(self, index: int | None = None) -> None:
        """`index` is that of the source's own line end."""
        if self.is_line_begun:
            self.is_line_begun = False
            if index is None:
                self.writer.add("\n")
            else:
                self.writer.copy(index, index + 1)

    def _start_line(self, containers: list[Container], place: Place | None = None) -> str:
        """Write the line ends that are owed, and return the containers' markers."""
        writer = self.writer
        if self.is_line_end_owed:
            writer.add("\n")
        if self.blanks and writer.length:
            if containers and (margin := _written_margin(containers)):
                is_wide = bool(place) or self.source.before(self.index) == "\n"
                start, _, line, _ = place or self.source.place(self.index, self.index)
                writer.put(
                    f"{margin}\n" * self.blanks,
                    (start, start + 1 if is_wide else start, line, line),
                )
            else:
                writer.add("\n" * self.blanks)
        self.blanks, self.is_line_end_owed, self.is_after_page = 0, False, False
        prefix = ""
        for container in containers:
            prefix += container.margin if container.is_written else container.marker
            container.is_written = True
        return prefix

    def _write_labels(self) -> None:
        self.owes_labels = False
        for depth, container in enumerate(self.containers, 1):
            if label := container.label:
                self.blanks = 1
                prefix = self._start_line(self.containers[:depth], container.label_place)
                self.marks.append(Scope(self.writer.length, self._count_labels(), True))
                self.writer.put(prefix + bold(label), container.label_place)
                self.writer.add("\n")
                container.label, container.has_label, self.blanks = "", True, 1

    def _count_labels(self) -> int:
        return sum(container.has_label for container in self.containers)


def _written_margin(containers: list[Container]) -> str:
    return "".join([each.margin for each in containers if each.is_written]).rstrip()


def bold(text: str) -> str:
    return text if text.startswith(("**", "__")) else f"**{text.replace('**', '')}**"
