"""Excerpts as one text: by document, under their headings, and each behind its number."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._metadata import thaw
from ._excerpts import Excerpt, follows, joined, missing_closer

_GAP = "…"
_LINE_ENDS = "\n\r\v\f\x1c-\x1e\x85\u2028\u2029"
_UNSEEN = " \t\xa0\xad\u2000-\u200f\u202a-\u202f\u205f-\u2069\u3000\ufeff"
_BEFORE_MARK = re.compile(rf"(?<![^{_LINE_ENDS}])[{_UNSEEN}]*+(?=\[\s*\d+\s*\])")


@dataclass(frozen=True, kw_only=True)
class Passage:
    """Text that is unbroken in its source, and where it is from."""

    number: int
    text: str  # as it stands in the context
    doc_id: str
    headings: tuple[str, ...]
    anchor: str | None
    start: int
    end: int
    page: int | None
    end_page: int | None
    start_line: int = 0
    end_line: int = 0
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Context:
    """`text` is for the model, and `passages` resolve the numbers that it cites."""

    text: str
    passages: list[Passage]


def lay_out(excerpts: Iterable[Excerpt], with_headings: bool = True) -> Context:
    documents: dict[str, list[Excerpt]] = {}
    for each in excerpts:
        documents.setdefault(each.first.doc_id, []).append(each)
    blocks: list[str] = []
    passages: list[Passage] = []
    for group in documents.values():
        before: Excerpt | None = None
        for each in joined(group):
            lines = _headings(before, each) if with_headings else []
            is_heading = each.first.kind == "heading" and bool(lines)
            text = lines.pop() if is_heading else each.opener + each.body + each.closer
            if before is None and blocks:
                blocks.append("---")
            elif before and not (before.is_shortened or follows(before, each)):
                blocks[-1] += f"\n{_GAP}"
            passage = _passage(len(passages) + 1, _BEFORE_MARK.sub(r"\g<0>\\", text), each)
            lines += [f"[{passage.number}]", passage.text + missing_closer(text)]
            if each.is_shortened:
                lines.append(_GAP)
            blocks.append("\n".join(lines))
            passages.append(passage)
            before = each
    return Context("\n\n".join(blocks), passages)


def _headings(before: Excerpt | None, each: Excerpt) -> list[str]:
    """Those that the text above does not stand under already."""
    titles, shared = each.first.headings, 0
    if before:
        above = before.first
        if (above.headings, above.anchor) == (titles, each.first.anchor):
            return []
        while shared < len(titles) - 1 and above.headings[: shared + 1] == titles[: shared + 1]:
            shared += 1
        if not titles:
            return ["#"]  # back above all headings
    return [
        f"{'#' * min(depth, 6)} {' '.join(title.split())}"
        for depth, title in enumerate(titles[shared:], shared + 1)
    ]


def _passage(number: int, text: str, each: Excerpt) -> Passage:
    first = each.first
    return Passage(
        number=number,
        text=text,
        doc_id=first.doc_id,
        headings=first.headings,
        anchor=first.anchor,
        start=first.start,
        end=each.end,
        page=first.page,
        end_page=each.last.end_page,
        start_line=first.start_line,
        end_line=each.last.end_line - each.lost_lines,
        metadata=thaw(first.metadata),
    )
