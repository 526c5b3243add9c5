"""Signals that would end the process before it has removed its files."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _heeded() -> list[int]:
    """A signal that is ignored, as under nohup, stays ignored."""
    return [each for each in _ENDINGS if signal.getsignal(each) not in (signal.SIG_IGN, None)]


@contextmanager
def orderly_exit() -> Iterator[None]:
    """Turns them into `SystemExit`."""
    received: list[int] = []

    def handle(number: int, _frame: object) -> None:
        if not received:  # a second one must not cut the cleaning short
            received.append(number)
            sys.exit(128 + number)

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in _heeded():
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield
