"""Checks of option values. Every error names the option and the value."""

from __future__ import annotations

import operator
import re
import sys
import warnings
from collections.abc import Collection
from typing import Any, NoReturn

from .._errors import OptionError, describe
from .._parse.pages import USUAL_MARKERS

UNITS = ("words", "chars", "approx-tokens", "tokens")
# Of any whole number among the options.
MAX_SIZE = 2**31 - 1
MAX_SEPARATOR = 256  # characters; the packer's lookahead has to hold one


def refuse(name: str, expected: str, value: object) -> NoReturn:
    raise OptionError(f"{name} must be {expected}, not {describe(value)}")


def integer(name: str, value: Any, least: int, most: int = MAX_SIZE) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        shows_most = most < MAX_SIZE or (isinstance(value, int) and value > most)
        bounds = f"from {least} to {most}" if shows_most else f"of at least {least}"
        refuse(name, f"an integer {bounds}", value)
    return operator.index(value)


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        refuse(name, "True or False", value)
    return value


def choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        refuse(name, "one of " + ", ".join(map(repr, choices)), value)
    return value


def unit(value: object, tokenizer: object, default: str) -> str:
    if value is None:
        return default if tokenizer is None else "tokens"
    chosen = choice("unit", value, UNITS)
    if tokenizer is not None and chosen != "tokens":
        refuse("unit", "'tokens' when a tokenizer is given", value)
    return chosen


def globs(name: str, value: object) -> tuple[str, ...]:
    """One or several."""
    several = [value] if isinstance(value, str) else value
    if not isinstance(several, Collection) or not all(isinstance(g, str) for g in several):
        refuse(name, "a glob or a list of globs", value)
    return tuple(several)


def overlap(value: Any, size: int | None) -> int | float:
    """The overlap as given, or `size - 1` with a warning if it would reach `size`."""
    if isinstance(value, float) and 0 <= value < 1:
        checked: int | float = float(value)
    elif hasattr(value, "__index__") and not isinstance(value, bool) and value >= 0:
        checked = operator.index(value)
    else:
        refuse("overlap", "a number of units (an int) or a share of size (a float below 1)", value)
    if size is None or overlap_units(checked, size) < size:
        return checked
    message = f"overlap={value!r} reaches size={size}, and was clamped to {size - 1}"
    warnings.warn(message, stacklevel=_callers_level())
    return size - 1


def overlap_units(value: int | float, size: int) -> int:
    # Rounded to nine places first, so that 0.15 of 10 is exactly the half that it is written as.
    return value if isinstance(value, int) else int(round(value * size, 9) + 0.5)


def _callers_level() -> int:
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("streamchunk._"):
        level, frame = level + 1, frame.f_back
    return level


def page_marker(value: object) -> re.Pattern[str] | None:
    if value is None or value is False:
        return None
    if value is True:
        return USUAL_MARKERS
    return line_pattern("page_marker", value, "True or ")


def line_pattern(name: str, value: object, other: str = "") -> re.Pattern[str]:
    if not isinstance(value.pattern if isinstance(value, re.Pattern) else value, str):
        refuse(name, f"{other}a regular expression", value)
    try:
        compiled: re.Pattern[str] = re.compile(value)  # type: ignore[call-overload]
    except (re.error, OverflowError, ValueError) as error:
        refuse(name, f"a valid regular expression ({error})", value)
    except RecursionError:
        refuse(name, "a valid regular expression (it is nested too deeply)", value)
    if compiled.fullmatch(""):
        refuse(name, "a pattern that does not match an empty line", value)
    return compiled


def literals(name: str, value: object, allow_empty: bool) -> tuple[str, ...]:
    """One string or several, with their line ends as the text will have them."""
    several = [value] if isinstance(value, str) else value
    if not isinstance(several, list | tuple) or not several:
        refuse(name, "a string or a non-empty list of strings", value)
    for text in several:
        if not isinstance(text, str) or not (text or allow_empty) or len(text) > MAX_SEPARATOR:
            refuse(name, f"text of {0 if allow_empty else 1} to {MAX_SEPARATOR} characters", text)
    return tuple(text.replace("\r\n", "\n").replace("\r", "\n") for text in several)


def abandon(awaitable: object) -> None:
    """For an answer that is refused, or Python would also warn that it was never awaited."""
    if close := getattr(awaitable, "close", None):
        close()
