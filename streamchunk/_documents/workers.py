"""Working on many documents, in this process or in several, with the same events in the same order.

The documents are dealt out in batches. Each worker has a thread here, which hands it the next
batch and copies its events into a temporary file, so that no process holds all of a large
document's. The caller reads those files in order. They have no names, so a kill leaves none behind.

A worker is a fresh interpreter, on every system. A fork would copy the host's locks, models and
open databases, and `multiprocessing` would run the host's main script again.
"""

from __future__ import annotations

import math
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from typing import TypeVar

from .._settings import checks
from ..convert._formats import format_of
from .folders import STDIN, InputFile

Event = TypeVar("Event")

# Work is reckoned in bytes of Markdown that take as long.
_WORTH_A_WORKER = 2_000_000  # several times what it costs to start one
_COST_OF_A_FILE = 1000  # however short it is
_COST_OF_CONVERTING = 50_000  # a file, however short it is
_CONVERTED_SHARE = 0.5  # of its size, as measured on PDFs and slides, with their fonts and pictures
_MOST_FOR_CONVERTING = 3_000_000  # a larger file is mostly pictures
_BATCH = 500_000  # enough that the round trip costs next to nothing
_BATCHES_FOR_EACH = 4  # worker, of the work that is left, so that all end at about the same time

_OWN_DESCRIPTORS = ("/dev/fd/", "/dev/std", "/proc/")  # these paths mean another file to a worker
# A container's share of the processors, as a quota and a period, in cgroups 2 and 1.
_QUOTA_FILES = (
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
)


def each_result(
    work: Callable[[InputFile], Iterable[Event]], documents: Sequence[InputFile], jobs: int | None
) -> Generator[Event, None, None]:
    """The events of `work` on each document, with its warnings and errors. Close it when done.

    `jobs` is a number of processes, or None for the usable cores, once the work is worth it.
    With None, this process does whatever the workers could not.
    """
    done = 0
    if jobs != 1 and len(documents) > 1 and not any(map(is_live, documents)):
        costs = list(map(_cost, documents))
        count = min(jobs, len(documents)) if jobs else _worth_starting(costs)
        if count > 1:
            from .pool import Pool, UnsendableError, WorkerError

            try:
                with closing(Pool(work, count)) as pool:
                    for batch, events in pool.results(_batches(documents, costs, count)):
                        yield from events
                        done += len(batch)
            except UnsendableError as error:
                if jobs:
                    warnings.warn(f"one process does the work, not {jobs}: {error}", stacklevel=2)
            except WorkerError as error:
                if jobs:
                    raise OSError(f"{error}; try fewer jobs") from None
    for document in documents[done:]:
        yield from work(document)


def checked_jobs(jobs: object) -> int | None:
    return None if jobs is None else checks.integer("jobs", jobs, 1)


def jobs_for(chunker: object, jobs: int | None) -> int | None:
    """Unless the user asks, a model is not loaded, nor a service called, once for each core."""
    return 1 if jobs is None and getattr(chunker, "embed", None) else jobs


def usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    for paths in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # there is no such file, or it says "max"
            quota, period = (int(word) for path in paths for word in _words_in(path))
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def _words_in(path: str) -> list[bytes]:
    with open(path, "rb") as file:
        return file.read().split()


def is_live(document: InputFile) -> bool:
    """A pipe, a device or a descriptor, which may have no size and which no worker could open."""
    path = document.path
    if document.error:
        return False
    if path == STDIN or path.startswith(_OWN_DESCRIPTORS):
        return True
    return not os.path.isfile(path) and os.path.exists(path)


def size_of(document: InputFile) -> int:
    try:
        return os.path.getsize(document.path)
    except OSError:
        return 0


def _cost(document: InputFile) -> int:
    if format_of(document.path):
        by_size = int(_CONVERTED_SHARE * size_of(document))
        return _COST_OF_CONVERTING + min(by_size, _MOST_FOR_CONVERTING)
    return _COST_OF_A_FILE + size_of(document)


def _worth_starting(costs: list[int]) -> int:
    """One worker has all of the largest document, so only the rest can keep others busy."""
    total = sum(costs)
    beside_largest = (total - max(costs)) // _WORTH_A_WORKER
    return min(usable_cores(), len(costs), total // _WORTH_A_WORKER, 1 + beside_largest)


def _batches(
    documents: Sequence[InputFile], costs: list[int], workers: int
) -> Iterator[tuple[list[InputFile], int]]:
    """Each with its cost."""
    batch: list[InputFile] = []
    left, taken = sum(costs), 0
    for document, cost in zip(documents, costs, strict=True):
        if batch and taken + cost > min(_BATCH, left // (_BATCHES_FOR_EACH * workers)):
            yield batch, taken
            batch, left, taken = [], left - taken, 0
        batch.append(document)
        taken += cost
    yield batch, taken
