"""Takes off what a model puts around a document: its thinking, and `markdown` fences."""

import re
from contextlib import suppress
from typing import Any, Final

from .._parse.fences import FenceTracker
from .._text.buffer import NeedMoreText
from .clean.pairs import Pair
from .clean.source import MAX_DROPPED, MAX_INLINE, Source
from .rewriter import Rewriter

_BLANKS: Final = re.compile(r"\S")
# How each family of models opens and closes its reasoning. A closer takes the answer's opener too.
_REASONING: Final = [
    (re.compile(opener), Pair(closer, opener="(?!)"))
    for opener, closer in [
        (r"(?i:<(?:\w+:)?think(?:ing)?(?: [^<>]*)?>)", r"(?i:</(?:\w+:)?think(?:ing)?>)"),
        (r"(?i:<thoughts?(?: [^<>]*)?>)", r"(?i:</thoughts?>)"),
        *[
            (rf"(?i:<{name}(?: [^<>]*)?>)", rf"(?i:</{name}>)")
            for name in ("reasoning", "reflection", "scratchpad", "inner_monologue")
        ],
        (r"\[THINK\]", r"\[/THINK\]"),
        ("◁think▷", "◁/think▷"),
        (r"<\|think\|>", r"<(?:\|/|/\|)think\|>"),
        (r"<\|channel>thought", r"<channel\|>"),
        (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
        (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>(?:<\|START_RESPONSE\|>)?"),
        (
            r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>",
            r"<\|channel\|>final<\|message\|>",
        ),
    ]
]
_WRAPPER: Final = re.compile(r"(```+|~~~+) ?(?i:markdown|md)[ \t]*\n")
_FENCE: Final = re.compile(r" {0,3}(`{3,}+(?=[^`]*\Z)|~{3,}+)[ \t]*([^\n]*)")
_FENCE_START: Final = re.compile(r"\n {0,3}(?=```|~~~)")
_BLANK_OR_END: Final = re.compile(r"[ \t]*(?:\n|\Z)")


class Wrappers(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self._source = Source()
        self._index = self._length = self._done_at = 0
        self._parts: list[str] = []
        self._is_done = self._has_answer = self._in_long_line = False
        self._wrapper = ""  # the marks of the open `markdown` fence
        self._inner = FenceTracker()

    def feed(self, text: str, final: bool) -> str:
        if self._is_done:
            return text
        source = self._source
        if not source.extend(text, final):
            return ""
        with suppress(NeedMoreText):
            while self._index < len(source.text) and not self._is_done:
                self._read_line() if self._wrapper else self._read_start()
        if self._is_done:
            self._done_at = self._length
            self._pass(len(source.text))
            self._source = Source()  # no more is read
        else:
            self._index = source.release(self._index)
        text, self._parts = "".join(self._parts), []
        return text

    def rests_at(self, position: int, states: dict[str, Any]) -> bool:
        return self._is_done and position >= self._done_at

    def resume(self, states: dict[str, Any]) -> None:
        self._is_done = True

    def _read_start(self) -> None:
        source = self._source
        first = source.find(_BLANKS, self._index, MAX_INLINE)
        if not first or first[0] not in "<[◁`~":
            self._is_done = True
        elif end := self._end_of_reasoning(first.start()):
            self._drop(end)
        elif found := source.match(_WRAPPER, first.start()):
            self._wrapper, self._has_answer = found[1], True
            self._drop(found.end())
        else:
            self._is_done = True

    def _end_of_reasoning(self, start: int) -> int | None:
        source = self._source
        if self._has_answer:
            return None
        for opener, pair in _REASONING:
            if source.match(opener, start):
                if closer := pair.closer(source, start):
                    return closer.end()
                may_yet_close = self.is_cut_short and len(source.text) - start < MAX_DROPPED
                return len(source.text) if may_yet_close else None
        return None

    def _read_line(self) -> None:
        source, index = self._source, self._index
        end = source.line_end(index)
        is_whole = source.text.startswith("\n", end)
        if not self._in_long_line and (found := source.match(_FENCE, index)):
            marks, is_bare = found[1], not found[2].strip()
            may_close = is_bare and not self._inner.marks and marks.startswith(self._wrapper)
            if may_close and self._is_closer(end):
                self._wrapper = ""
                return self._drop(end)
            self._inner.take(marks, found[2])
        self._in_long_line = not is_whole
        return self._pass(end + 1 if is_whole else end)

    def _is_closer(self, end: int) -> bool:
        """A bare fence may also open code, which then starts on the next line and is closed."""
        source = self._source
        if len(self._wrapper) > 3 or end >= len(source.text):
            return True
        if source.match(_BLANK_OR_END, end + 1) or source.match(_WRAPPER, end + 1):
            return True
        if not (start := source.find(_FENCE_START, end, MAX_DROPPED)):
            return True
        following = source.match(_FENCE, start.end())
        return bool(following and following[2].strip())  # with a language, it closes nothing

    def _pass(self, end: int) -> None:
        self._parts.append(self._source.text[self._index : end])
        self._length, self._index = self._length + end - self._index, end

    def _drop(self, end: int) -> None:
        lines = self._source.text.count("\n", self._index, end)
        self.map.omit(self._length, end - self._index, lines)
        self._index = end
