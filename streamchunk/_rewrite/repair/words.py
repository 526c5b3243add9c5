"""The last stage: mends parted words and ligatures, and writes the lines with their way back."""

from __future__ import annotations

import re
from typing import Final

from ..._text.source_map import Place, SourceMap
from .lines import Line, LineStage
from .vocabulary import LIGATURES, Vocabulary

_MAX_BETWEEN: Final = 16  # blank lines and page markers between the halves of a word
_MIN_WRAPPED: Final = 8  # characters; a shorter line of Chinese is a title
_HYPHENS: Final = "-\u2010\xad"
_HEAD: Final = re.compile(r"(?:[^\W\d_]{1,32}|\d)(?=[-\u2010\xad]\Z)")
_TAIL: Final = re.compile(r"[^\W\d_]{1,32}|\d+(?![.)] )")
_DEBIT: Final = re.compile(r"\d[.,]\d{2,3}-\Z")  # a statement puts the minus behind the amount
_FAULT: Final = re.compile(r"[-\ufb00-\ufb06](?:(?<!-)|(?<=[^\W\d_]{2}-) (?=[^\W\d_]{2}))")
_CODE_SPAN: Final = re.compile(r"(`++).*?(?<!`)\1(?!`)")
# Chinese or Japanese, or their punctuation. Korean has spaces.
_WIDE: Final = re.compile("[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]")
_NEW_CLAUSE: Final = re.compile(r"第.{1,5}[章节節条條]|[一二三四五六七八九十]+、|（.{1,3}）")
# A heading, a row, or the first line of a container: the line below is no part of it.
_WHOLE_LINE: Final = re.compile(r"[#|]|[>\s]*(?:///|:::|!!!|\?\?\?|===|\[!|:[\w-]+: )")
_FIELD: Final = re.compile(r"\w{2,6}：.")  # of a form


class WordMender(LineStage):
    def __init__(self, vocabulary: Vocabulary, source_map: SourceMap) -> None:
        self._vocabulary, self._map = vocabulary, source_map
        self._parts: list[str] = []
        self._counted = 0  # how many of them the next two include
        self._length, self._line = 0, 1  # of the output
        self._follows = 0  # the position at which a copy needs no new entry in the map
        self._open: Line | None = None  # its end is not written yet
        self._written = 0  # how much of it is
        self._between: list[Line] = []

    def take(self) -> str:
        self._count()
        text, self._parts, self._counted = "".join(self._parts), [], 0
        return text

    def add(self, line: Line) -> None:
        start, bare = 0, line.bare
        last = bare[-1:]
        may_go_on = last and (last in _HYPHENS or (last > "\u3000" and _WIDE.match(last)))
        may_have_fault = "- " in bare or not bare.isascii()
        if not (may_go_on or self._open or line.place or (may_have_fault and _FAULT.search(bare))):
            if line.start - line.lead == self._follows:
                self._parts.append("\n" * line.lead + line.text)
                self._follows = line.end
                return
        if line.lead:
            self.add(line.above())
        if above := self._open:
            if (line.is_marker or not line.bare) and len(self._between) < _MAX_BETWEEN:
                if above.bare[-1] in _HYPHENS:
                    self._between.append(line)
                    return
            start = self._join(above, line)
        if may_go_on and not (line.is_fixed or line.is_marker or _WHOLE_LINE.match(bare)):
            self._open = line
            end = len(line.text.rstrip())
            self._written = max(start, end - 1 if bare[-1] in _HYPHENS else end)
            self._mend(line, start, self._written)
        else:
            self._mend(line, start, len(line.text))

    def finish(self) -> None:
        if self._open:
            self._join(self._open, Line("", 0, 0))

    def _join(self, above: Line, line: Line) -> int:
        """Write the end of the line above, and return where this one then starts."""
        between, self._between, self._open = self._between, [], None
        has_page = any(each.is_marker for each in between)
        joint, end = self._joint(above, line, bool(between) and not has_page), self._written
        if joint is not None and not has_page:
            self._copy(above, end, end + len(joint))
            # With a place of its own, or the line end would go with the character before it.
            start, first = line.text.index(line.bare[0]), line.bare[0]
            self.put(LIGATURES.get(first, first), line.place_of(start, start + 1))
            return start + 1
        if joint == "":  # the cleaner closes up a soft hyphen at a page's end
            self.put("\xad", above.place_of(end, end + 1))
            end = len(above.text.rstrip("\n"))
        self._copy(above, end, len(above.text))
        for each in between:
            self._copy(each, 0, len(each.text))
        return 0

    def _joint(self, above: Line, line: Line, is_apart: bool) -> str | None:
        if line.is_fixed or line.is_marker or not line.bare:
            return None
        if above.bare[-1] not in _HYPHENS:
            if _FIELD.match(above.bare) and (len(above.bare) < 24 or _FIELD.match(line.bare)):
                return None
            is_wrapped = len(above.bare) >= max(_MIN_WRAPPED, len(line.bare) // 2)
            is_title = len(above.bare) < 24 and _NEW_CLAUSE.match(above.bare)
            goes_on = _WIDE.match(line.bare[0]) and not _NEW_CLAUSE.match(line.bare)
            return "" if is_wrapped and goes_on and not is_title else None
        head, tail = _HEAD.search(above.bare[-40:]), _TAIL.match(line.bare)
        if not head or not tail or above.bare.count("`") % 2:
            return None
        if above.bare[-1] == "\xad":
            return ""
        if head[0].isdigit() or tail[0].isdigit():
            return None if is_apart or _DEBIT.search(above.bare[-8:]) else "-"
        may_be_code = above.text.startswith(("    ", "\t"))
        joint = self._vocabulary.joint(head[0], tail[0], is_apart or may_be_code)
        return None if joint and may_be_code else joint

    def _mend(self, line: Line, start: int, end: int) -> None:
        if not line.is_code and _FAULT.search(line.text, start, end):
            text = _CODE_SPAN.sub(lambda code: "`" * len(code[0]), line.text)
            for fault in _FAULT.finditer(text, start, end):
                if (new := LIGATURES.get(fault[0])) is None:
                    head = _HEAD.search(text[max(0, fault.start() - 32) : fault.start() + 1])
                    tail = _TAIL.match(text, fault.end())
                    if not head or not tail or self._vocabulary.joint(head[0], tail[0], True) != "":
                        continue
                self._copy(line, start, fault.start())
                self.put(new or "", line.place_of(*fault.span()))
                start = fault.end()
        self._copy(line, start, end)

    def _copy(self, line: Line, start: int, end: int) -> None:
        if line.place:
            self.put(line.text[start:end], line.place)
        elif start < end:
            if (position := line.start + start) != self._follows:
                self._count()
                self._map.shift(self._length, position - self._length, line.number - self._line)
            self._parts.append(line.text[start:end])
            self._follows = line.start + end

    def put(self, text: str, place: Place) -> None:
        if text:
            self._count()
            self._map.replace(self._length, place)
            self._parts.append(text)
            self._follows = -1

    def _count(self) -> None:
        """Only when the map needs it, which few lines do."""
        text, self._counted = "".join(self._parts[self._counted :]), len(self._parts)
        self._length += len(text)
        self._line += text.count("\n")
