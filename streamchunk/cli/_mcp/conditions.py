"""The tool's `where`, in the shapes that agents give it, as one test of metadata."""

from __future__ import annotations

import re
from typing import Any

from ..._errors import OptionError, describe
from ...search._where import Test, as_test, from_flags

Conditions = dict[str, Any] | list[str] | str | None

# Agents know the spellings of other stores, with or without a `$`.
_SIGNS = {"=": "", "eq": "", "in": "", ">=": ">=", "gte": ">=", "<=": "<=", "lte": "<="}
_BOUND = re.compile(r"(?s)([<>]=)(.+)")


def metadata_test(where: Conditions) -> Test | None:
    if not where:
        return None
    if not isinstance(where, dict):
        return from_flags([where] if isinstance(where, str) else where)
    tests = [
        as_test({key + sign: value})
        for key, wanted in where.items()
        for sign, value in _comparisons(key, wanted)
    ]
    return lambda metadata: all(test(metadata) for test in tests if test)


def _comparisons(key: str, wanted: Any) -> list[tuple[str, Any]]:
    """Each as the ending that `as_test` takes on a key, and a value."""
    if isinstance(wanted, str) and (bound := _BOUND.fullmatch(wanted)):
        return [(bound[1], bound[2].strip())]
    if not isinstance(wanted, dict):
        return [("", wanted)]
    if not wanted or any(name.removeprefix("$") not in _SIGNS for name in wanted):
        raise OptionError(
            f"where takes for {describe(key)} a value, a list of values, or a range such as "
            f'{{">=": 2, "<=": 5}}; not {describe(wanted)}'
        )
    return [(_SIGNS[name.removeprefix("$")], value) for name, value in wanted.items()]
