"""Calling the user's code, plain or async, without stalling the event loop."""

from __future__ import annotations

import inspect
import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import anyio
from anyio.lowlevel import RunVar

from .._errors import StateError

Result = TypeVar("Result")
GRACE = 30.0  # seconds for which a cancelled run waits for its store
_limiter: RunVar[anyio.CapacityLimiter] = RunVar("limiter")


async def in_thread(function: Callable[..., Result], *given: Any, abandon: bool = False) -> Result:
    # The run has its own bounds. Under anyio's, forty stalled sources would starve the embedder.
    if (limiter := _limiter.get(None)) is None:
        _limiter.set(limiter := anyio.CapacityLimiter(math.inf))
    return await anyio.to_thread.run_sync(
        function, *given, abandon_on_cancel=abandon, limiter=limiter
    )


async def called(function: Callable[..., Any], *given: Any, abandon: bool = False) -> Any:
    """A plain function may give an awaitable too, as a lambda around an async call does."""
    if inspect.iscoroutinefunction(function):
        return await function(*given)
    result = await in_thread(function, *given, abandon=abandon)
    return await result if inspect.isawaitable(result) else result


@contextmanager
def stray_cancel_as_error() -> Iterator[None]:
    """In a task of ours. On asyncio, awaiting what someone else has cancelled raises as a cancel.

    The task group would take that for its own end, and the run would stop without a word.
    """
    try:
        yield
    except anyio.get_cancelled_exc_class() as error:
        if anyio.current_effective_deadline() == -math.inf:
            raise
        raise StateError("something that it awaited was cancelled") from error


async def to_its_end(work: Callable[[], Awaitable[None]], grace: float = GRACE) -> None:
    """Though the run is cancelled. From then on it has `grace` seconds, in case the store hangs."""
    shield, failure = anyio.CancelScope(shield=True), None

    async def watch() -> None:
        try:
            await anyio.sleep_forever()
        finally:
            shield.deadline = anyio.current_time() + grace

    async with anyio.create_task_group() as group:
        group.start_soon(watch)
        with shield:
            try:
                await work()
            except Exception as error:  # which the group would wrap
                failure = error
        group.cancel_scope.cancel()
    if failure:
        raise failure
    if shield.cancelled_caught:
        raise TimeoutError(f"the store did not answer within {grace:g} seconds of the cancel")
