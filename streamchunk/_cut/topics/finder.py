"""The stage between the reader and the sections: holds text back until its gaps are scored.

It never calls the embedder unasked. It offers a `Batch`, so that an async caller can run that in a
thread, and takes the vectors in `resume`.
"""

from __future__ import annotations

from collections import deque

from ..._models.embedder import Batch
from ..._parse.document import Document
from ..._settings.plan import Embed
from ..._text.breaks import Break
from ..._text.buffer import NeedMoreText
from .scores import Scorer
from .sentences import Sentence, read_sentences

BATCH_SENTENCES = 64
BATCH_SPAN = 16384  # characters, after which a batch goes with fewer
_MAX_APART = 4096  # characters of code or tables across which sentences are still compared


class TopicFinder:
    def __init__(self, embed: Embed, document: Document) -> None:
        self.batch: Batch | None = None  # that `resume` needs next
        self._embed = embed
        self._document = document
        self._scorer = Scorer(document.topic_changes)
        self._stop, self._final = 0, False  # as the reader last said
        self._position = 0  # sentences have been read up to here
        self._unread: deque[Break] = deque()
        self._passed: deque[Break] = deque()
        self._waiting: list[Sentence | None] = []  # for their vectors; None ends a run
        self._count = 0  # of the sentences among them
        self._last_end: int | None = None  # of the run's last sentence

    def feed(self, breaks: list[Break], settled: int, final: bool) -> None:
        self._unread += breaks
        self._stop, self._final = settled, final
        self._read_to_next_batch()

    def resume(self) -> None:
        assert self.batch
        if isinstance(vectors := self.batch.run(), Exception):
            raise vectors
        for vector in vectors:
            sentence = self._waiting.pop(0)
            assert sentence
            self._scorer.add(sentence, vector)
            self._count -= 1
            self._end_scored_run()
        self.batch = None
        self._read_to_next_batch()

    def take(self) -> tuple[list[Break], int, bool]:
        """What the reader gave, as far as it is scored."""
        is_done = self._final and not self.batch
        settled = self._scorer.undecided_from
        if settled is None:
            first = self._waiting[0] if self._waiting else None
            settled = self._stop if is_done else first.start if first else self._position
        settled, breaks = min(settled, self._stop), []
        while self._passed and (is_done or self._passed[0].start <= settled):
            breaks.append(self._passed.popleft())
        return breaks, settled, is_done

    def _read_to_next_batch(self) -> None:
        try:
            while not self._is_full() and self._step():
                pass
        except NeedMoreText:
            return
        if self._final and not self._is_full():
            self._end_run()
        if self._count and (self._final or self._is_full()):
            texts = [sentence.text for sentence in self._waiting if sentence]
            self.batch = Batch(self._embed, texts[:BATCH_SENTENCES])

    def _is_full(self) -> bool:
        first = self._waiting[0] if self._waiting else None
        is_old = first is not None and self._position > first.start + BATCH_SPAN
        return is_old or self._count >= BATCH_SENTENCES

    def _step(self) -> bool:
        """Read a few sentences, or pass a break. False if the text so far is used up."""
        unread = self._unread
        stop = unread[0].start if unread else self._stop
        if self._position < stop:
            view = self._document.buffer.view(self._position, stop, bool(unread) or self._final)
            if (start := view.skip_blanks(self._position - view.base)) < view.end:
                sentences, self._position = read_sentences(self._document, view, view.base + start)
                if sentences:
                    self._waiting += sentences
                    self._count += len(sentences)
                    self._last_end = self._position
                elif self._position > (self._last_end or 0) + _MAX_APART:
                    self._end_run()
                return True
        if not unread:
            return False
        self._end_run()
        self._position = max(self._position, unread[0].end)
        self._passed.append(unread.popleft())
        return True

    def _end_run(self) -> None:
        if self._last_end is not None:
            self._last_end = None
            self._waiting.append(None)
            self._end_scored_run()

    def _end_scored_run(self) -> None:
        if self._waiting and self._waiting[0] is None:
            self._waiting.pop(0)
            self._scorer.end_run()
