"""The workers of one run, as their parent sees them. `workers.py` says how it all works."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from . import worker_process
from .folders import InputFile
from .worker_process import Relay, pickled, receive, send, warning_filters

# Batches that may be done before their turn, so that the others go on during a long document.
# Each holds a file open, and macOS allows 256 of those.
_MOST_AHEAD = 64
_MOST_COST_AHEAD = 32_000_000  # or long documents would fill the disk while the caller is slow


class WorkerError(Exception):
    """No event of the batch that met it, or of a later one, has been given."""


class UnsendableError(WorkerError):
    """The work cannot be copied into another process."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            f"a worker cannot get a copy of the chunker ({cause}); "
            "define its callables at the top level of a module other than the main script"
        )


class _Task:
    def __init__(self, batch: list[InputFile], cost: int) -> None:
        self.batch, self.cost = batch, cost
        self.events = tempfile.TemporaryFile()
        self.error: Exception | None = None
        self.is_over = threading.Event()


class Pool:
    def __init__(self, work: Callable[[InputFile], Iterable[Any]], size: int) -> None:
        try:
            self._setup = pickle.dumps((work, warning_filters()))
        except Exception as error:
            raise UnsendableError(error) from None
        self._size = size
        self._processes: list[subprocess.Popen[bytes]] = []
        self._threads: list[threading.Thread] = []
        self._waiting: SimpleQueue[_Task | None] = SimpleQueue()  # None ends a thread
        self._unread: deque[_Task] = deque()

    def results(
        self, batches: Iterable[tuple[list[InputFile], int]]
    ) -> Iterator[tuple[list[InputFile], Iterator[Any]]]:
        """Takes batches with their costs. Gives each with its events, to be read in turn."""
        relay, to_deal = Relay(), deque(batches)
        while to_deal or self._unread:
            try:
                while to_deal and self._has_room():
                    self._deal(_Task(*to_deal.popleft()))
            except (OSError, RuntimeError) as error:  # no more files, processes or threads
                raise WorkerError(f"the workers could not be set to work ({error})") from None
            task = self._unread[0]
            task.is_over.wait()
            if task.error:
                raise task.error
            yield task.batch, relay.events_in(task.events)
            self._unread.popleft().events.close()

    def _has_room(self) -> bool:
        ahead = list(self._unread)[self._size :]
        return len(ahead) < _MOST_AHEAD and sum(task.cost for task in ahead) < _MOST_COST_AHEAD

    def _deal(self, task: _Task) -> None:
        self._unread.append(task)
        self._waiting.put(task)
        if len(self._processes) < self._size:
            self._processes.append(process := _start_process())
            # A daemon, or a run that is never closed would keep Python from ending.
            thread = threading.Thread(target=self._attend, args=(process,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def _attend(self, process: subprocess.Popen[bytes]) -> None:
        """After a failure it fails each task that it takes, so that none is awaited in vain."""
        failure = _failure_of(_set_up, process, self._setup)
        while task := self._waiting.get():
            task.error = failure = failure or _failure_of(_carry_out, process, task)
            task.is_over.set()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            self._waiting.put(None)
        if sys.is_finalizing() or threading.current_thread() in self._threads:
            return  # the garbage collector is closing it, at a time when waiting would never end
        for thread in self._threads:
            thread.join()
        for process in self._processes:
            with suppress(OSError), process:  # closes its pipes
                pass
            process.wait()
        for task in self._unread:
            with suppress(OSError):  # the disk is full
                task.events.close()


def _start_process() -> subprocess.Popen[bytes]:
    # `-P`, or a file in the working folder could pass for a module.
    flags = ["-P", "-X", f"utf8={sys.flags.utf8_mode}"]
    return subprocess.Popen(
        [
            sys.executable or "",
            *flags,
            "-c",
            f"from {worker_process.__name__} import serve; serve()",
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )


def _failure_of(step: Callable[..., None], *arguments: object) -> Exception | None:
    try:
        step(*arguments)
    except (EOFError, BrokenPipeError):
        return WorkerError("a worker process died, perhaps for lack of memory")
    except WorkerError as error:
        return error
    except Exception as error:
        return WorkerError(f"a worker's results could not be kept in a temporary file ({error})")
    return None


def _set_up(process: subprocess.Popen[bytes], setup: bytes) -> None:
    assert process.stdin and process.stdout
    send(process.stdin, setup)
    if refusal := receive(process.stdout):
        raise UnsendableError(refusal.decode())


def _carry_out(process: subprocess.Popen[bytes], task: _Task) -> None:
    assert process.stdin and process.stdout
    send(process.stdin, pickled(task.batch))
    while events := receive(process.stdout):
        task.events.write(events)
    task.events.seek(0)
