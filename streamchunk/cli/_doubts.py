"""Warnings about documents that were chunked, but probably not as the user meant."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .. import Chunker
from .._documents.folders import SUFFIXES, InputFile
from .._parse.pages import read_page_marker
from ..convert._formats import format_of
from ._config import plan_of
from ._terminal import counted, report

_NOT_MARKDOWN = "read as Markdown, though the ending names another format; convert it first"
_NO_MARKER = "no page marker was found, so all is on page 1"
_MOST_NAMED = 5  # files for each problem; the rest are only counted
_LONGEST_MARKER = 1024  # characters
_FORMAT = re.compile(r"\.(?!v\d)[a-z][a-z\d+]*")  # as the end of notes.2024 or notes.v2 is not
_TEXT_ENDINGS = {
    *SUFFIXES,
    *".mdown .mdwn .mdtxt .mdtext .mkd .mkdn .mkdown .mdc .mdoc .mmd .qmd .rmd .livemd".split(),
    *".text .log .out .tmp .bak .old .orig .new .draft .final".split(),
}


class Doubt(NamedTuple):
    source: str
    problem: str


class Watch:
    """Follows one document as it is read, for the doubts that are left at its end."""

    def __init__(self, document: InputFile, chunkers: Iterable[Chunker]) -> None:
        plans = list(map(plan_of, chunkers))
        self._document = document
        self._is_markdown = any(plan.markdown for plan in plans)
        self._unseen = {plan.page_marker for plan in plans if plan.page_marker}
        self._line = ""  # the last one, which may go on

    def read(self, text: str, final: bool) -> Iterable[Doubt]:
        # Chunks cannot tell: those of a single page with its marker say page 1 too.
        if self._unseen:
            lines = (self._line + text).replace("\r", "\n").split("\n")
            self._line = "" if final else lines.pop()[: _LONGEST_MARKER + 2]
            short = [line.removeprefix("\ufeff") for line in lines if len(line) <= _LONGEST_MARKER]
            self._unseen = {
                marker
                for marker in self._unseen
                if not ("\f" in text and marker.fullmatch("\f"))
                and not any(read_page_marker(marker, line, 0) for line in short)
            }
        return self._doubts() if final else ()

    def _doubts(self) -> Iterator[Doubt]:
        document = self._document
        ending = os.path.splitext(document.path)[1].lower()
        is_foreign = _FORMAT.fullmatch(ending) and ending not in _TEXT_ENDINGS
        if document.is_named and is_foreign and self._is_markdown:
            yield Doubt(document.source, _NOT_MARKDOWN)
        if self._unseen:
            yield Doubt(document.source, _NO_MARKER)


class Warner:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def warn(self, doubt: Doubt) -> None:
        self._counts[doubt.problem] += 1
        if self._counts[doubt.problem] <= _MOST_NAMED:
            report(f"warning: {doubt.source}: {doubt.problem}")

    def finish(self) -> None:
        for problem, count in self._counts.items():
            if count > _MOST_NAMED:
                report(f"warning: {counted(count - _MOST_NAMED, 'more file')}: {problem}")


def warn_of_doubts(texts: dict[InputFile, str], chunkers: Sequence[Chunker]) -> None:
    """For a command that reads its documents whole."""
    warner = Warner()
    for document, text in texts.items():
        if not format_of(document.path):
            for doubt in Watch(document, chunkers).read(text, final=True):
                warner.warn(doubt)
    warner.finish()
