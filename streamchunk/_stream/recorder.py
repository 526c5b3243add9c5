"""What a resumable stream keeps: the text since a restart point, and its chunks that are out.

A checkpoint holds no stage's insides. It holds a restart point, the text since then, and a digest
of each chunk made from that text which is already out. To resume is to read that text again, and
to hold back the chunks whose digests match. The point moves on once all chunks before it are out.
"""

from __future__ import annotations

import hashlib
import json
from collections import deque
from typing import Final

from .._chunk import Chunk
from .._errors import StateError
from .restart import Point, Points, Restart

MAX_KEPT = 16_777_216  # characters since the restart point
_RECENT: Final = 2_097_152  # beyond that; far more than the stages hold, so the next point is in it
_INDENT: Final = 3  # spaces before a heading, which belong to its line


def digest(chunk: Chunk) -> str:
    fields = chunk.content_hash, chunk.start, chunk.end, chunk.headings, chunk.anchor, chunk.page
    return hashlib.sha256(json.dumps([*fields, chunk.kind]).encode()).hexdigest()[:12]


class Recorder:
    def __init__(self, restart: Restart | None, out: list[str]) -> None:
        self.points = Points()
        self._restart = restart  # stands for `_point` until a later one is found
        self._point: Point | None = restart.point if restart else None
        self._texts: deque[str] = deque()
        self._start = self.length = self._point.position if self._point else 0  # of `_texts`
        # From the point on: the chunks that were made, and the digests of those that were out
        # before the stream was resumed and are not made again yet.
        self._chunks: deque[Chunk | str] = deque()
        self._expected = deque(out)
        self._first = self._point.first_index if self._point else 0  # the index of `_chunks[0]`

    def add_text(self, text: str) -> None:
        if text:
            self._texts.append(text)
            self.length += len(text)

    def pass_on(self, chunks: list[Chunk]) -> list[Chunk]:
        """Those that are not out yet. After one that differs from its first making, all are new."""
        self._chunks.extend(chunks)
        same = 0
        while self._expected and same < len(chunks):
            if self._expected.popleft() == digest(chunks[same]):
                same += 1
            else:
                self._expected.clear()
        return chunks[same:] if same else chunks

    def settle(self, undelivered: int) -> None:
        """Move on to the latest point before the first chunk that is not out."""
        found, out = self.points.found, self._first + len(self._chunks) - undelivered
        passed = 0
        while passed < len(found) and found[passed].first_index <= out:
            passed += 1
        if passed:
            point = found[passed - 1]
            del found[:passed]
            if not self._point or point.position > self._point.position + _INDENT:
                self._point, self._restart = point, None
                self._forget(point.position - _INDENT, point.first_index, point.changes)
        if self.length - self._start > MAX_KEPT + _RECENT and self._is_too_long(0):
            self._forget(self.length - _RECENT, out, found[0].changes if found else None)

    def _forget(self, position: int, index: int, changes: int | None) -> None:
        while self._texts and self._start + len(self._texts[0]) <= position:
            self._start += len(self._texts.popleft())
        while self._first < index:
            self._chunks.popleft()
            self._first += 1
        if self.points.anchors:
            self.points.anchors.forget(changes)

    def _is_too_long(self, more: int) -> bool:
        position = self._point.position if self._point else 0
        return self.length + more - position > MAX_KEPT or position < self._start

    def snapshot(self, undelivered: int, more: int) -> tuple[Restart | None, str, list[str]]:
        """The point, the text since then, and the digests of its chunks that are out."""
        self.settle(undelivered)
        if self._is_too_long(more):
            raise StateError(
                f"more than {MAX_KEPT:,} characters have come since the last restart point; "
                "try again after the next heading, and send a large document in pieces"
            )
        text, restart = "".join(self._texts), self._restart
        self._texts = deque([text])
        if point := self._point:
            start = point.position - self._start
            if not restart:
                assert self.points.anchors
                before = text[max(0, start - _INDENT) : start]
                start -= len(before) - len(before.rstrip(" "))
                point = point._replace(position=self._start + start)
                restart = Restart(point, self.points.anchors.before(point.changes))
            text = text[start:]
        count = len(self._chunks) - undelivered
        out = [each if isinstance(each, str) else digest(each) for each in [*self._chunks][:count]]
        self._chunks = deque([*out, *[*self._chunks][count:]])
        return restart, text, out + list(self._expected)
