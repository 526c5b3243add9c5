"""What may serve as a sink. A generator may not: calling it runs none of its code."""

from __future__ import annotations

import inspect
from types import AsyncGeneratorType, GeneratorType

from .._errors import WrongTypeError

_NEVER_RUNS = "sink must not be a generator function, whose body would never run; remove its yield"


def check_sink(sink: object) -> None:
    if not callable(sink):
        raise WrongTypeError(f"sink must be callable, not {type(sink).__name__}")
    for function in (sink, type(sink).__call__):
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise WrongTypeError(_NEVER_RUNS)


def check_answer(answer: object) -> None:
    """Behind a lambda or a decorator, a generator function shows only in what it returns."""
    if isinstance(answer, AsyncGeneratorType) or (
        isinstance(answer, GeneratorType)
        and inspect.getgeneratorstate(answer) == inspect.GEN_CREATED
    ):
        raise WrongTypeError(_NEVER_RUNS)
