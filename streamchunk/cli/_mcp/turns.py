"""Calls take turns at the index, in a thread, so that the server hears a cancellation meanwhile."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import anyio.from_thread
import anyio.to_thread

from .._index import CommandIndex
from .._terminal import reporting_warnings
from .limits import MAX_RESULT, MAX_WARNING, clipped, size_of
from .names import paragraphs

Answer = Callable[[CommandIndex, int], str]  # from the fresh index, within so many bytes


class _CancellableIndex(CommandIndex):
    def _shown(self, items: Sequence[Any], noun: str) -> Iterator[Any]:
        """What is whole is kept, so the next refresh goes on from here."""
        for item in super()._shown(items, noun):
            anyio.from_thread.check_cancelled()
            yield item


class Turns:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._one_at_a_time = anyio.CapacityLimiter(1)

    async def take(self, answer: Answer) -> str:
        """A call that is cancelled while it waits never runs."""
        return await anyio.to_thread.run_sync(self._run, answer, limiter=self._one_at_a_time)

    def _run(self, answer: Answer) -> str:
        # Opened for each call, since the file may have been replaced.
        with _CancellableIndex(self._arguments) as index:
            anyio.from_thread.check_cancelled()  # a model may have taken long to load
            warning = clipped(index.refresh(), MAX_WARNING)
            anyio.from_thread.check_cancelled()
            with reporting_warnings():
                return paragraphs(warning, answer(index, MAX_RESULT - size_of(f"{warning}\n\n")))
