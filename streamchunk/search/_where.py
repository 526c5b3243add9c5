"""Conditions on metadata, as `where=` and `--where` give them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from .._errors import OptionError
from .._metadata import freeze
from .._settings import checks

Metadata = Mapping[str, Any]
Test = Callable[[Metadata], object]
Where = Metadata | Test | None

_SIGNS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le}
_FLAG = re.compile(r"(?s)([^<>=!]*)([<>=!]+)(.*)")
_NUMBER = re.compile(r"[-+]?[0-9]{1,40}(?:\.[0-9]{1,40})?(?:e[-+]?[0-9]{1,3})?")
_VERSION = re.compile(r"[vV]?([0-9]{1,40}(?:\.[0-9]{1,40})*)")
_DAY = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[T ](.+))?")
_YEAR_OR_MONTH = re.compile(r"[0-9]{4}(?:-[0-9]{2})?")


class _Condition(NamedTuple):
    key: str
    sign: str
    wanted: Any  # a list stands for any of its values


def as_test(where: Where) -> Test | None:
    """In a mapping, a key may end in `>=` or `<=`."""
    if where is None or callable(where):
        return where
    if not isinstance(where, Mapping):
        checks.refuse("where", "a mapping or a callable on the metadata", where)
    conditions = []
    for key, wanted in freeze(where).items():
        if isinstance(wanted, dict):
            raise OptionError(f"where compares {key!r} with a value; for a range, use '{key}>='")
        sign = key[-2:] if key[-2:] in _SIGNS else "="
        conditions.append(_Condition(key.removesuffix(sign).strip(), sign, wanted))
    return _all(conditions)


def from_flags(flags: Iterable[str]) -> Test | None:
    """Each is like `product=kiln` or `version>=2`."""
    conditions = []
    for flag in flags:
        found = _FLAG.fullmatch(flag)
        if not found or not found[1].strip() or found[2] not in _SIGNS:
            raise OptionError(
                f"a condition is KEY=VALUE, 'KEY>=VALUE' or 'KEY<=VALUE', not {flag[:80]!r}"
            )
        conditions.append(_Condition(found[1].strip(), found[2], found[3].strip()))
    return _all(conditions)


def _all(conditions: list[_Condition]) -> Test | None:
    if not conditions:
        return None
    return lambda metadata: all(_holds(each, metadata) for each in conditions)


def _holds(condition: _Condition, metadata: Metadata) -> bool:
    """Never of a missing key, so that a document without permissions shows to nobody."""
    key, sign, wanted = condition
    return any(
        _compares(value, sign, each)
        for value in _values(metadata, key)
        for each in (wanted if isinstance(wanted, list) else [wanted])
    )


def _values(metadata: Metadata, key: str) -> list[Any]:
    """`a.b` also reaches into a mapping."""
    if key in metadata:
        return metadata[key] if isinstance(metadata[key], list) else [metadata[key]]
    outer, _, inner = key.partition(".")
    return _values(metadata[outer], inner) if isinstance(metadata.get(outer), Mapping) else []


def _compares(value: Any, sign: str, wanted: Any) -> bool:
    if value is None or wanted is None or isinstance(value, list | dict):
        return sign == "=" and value == wanted
    pair = _comparable(value, wanted, is_ordered=sign != "=")
    return pair is not None and bool(_SIGNS[sign](*pair))


def _comparable(value: Any, wanted: Any, is_ordered: bool) -> tuple[Any, Any] | None:
    """A flag gives only text, so the two are read alike, by what they look like."""
    text, wanted_text = str(value), str(wanted)
    if isinstance(value, bool) or isinstance(wanted, bool):
        return None if is_ordered else (text.lower(), wanted_text.lower())
    if not isinstance(value, str) and _NUMBER.fullmatch(text) and _NUMBER.fullmatch(wanted_text):
        return Decimal(text), Decimal(wanted_text)
    if moment := _moment(text):
        # A day, a month or a year stands for all of its time.
        if bound := _moment(wanted_text) or (_YEAR_OR_MONTH.fullmatch(wanted_text) and wanted_text):
            return moment[: len(bound)], bound
    if not is_ordered:
        return text, wanted_text
    if (version := _version(text)) is not None and (least := _version(wanted_text)) is not None:
        return version, least
    if _NUMBER.fullmatch(text) and _NUMBER.fullmatch(wanted_text):
        return Decimal(text), Decimal(wanted_text)
    if text[:1].isdigit() != wanted_text[:1].isdigit():  # "draft" is neither above 2 nor below
        return None
    return _natural(text), _natural(wanted_text)


def _moment(text: str) -> str | None:
    if not (found := _DAY.fullmatch(text)):
        return None
    year, month, day, time = found.groups()
    return f"{year}-{month:0>2}-{day:0>2}" + (f"T{time}" if time else "")


def _version(text: str) -> list[int] | None:
    """1.10 comes after 1.9, and 2.0 is 2."""
    if not (found := _VERSION.fullmatch(text)):
        return None
    parts = list(map(int, found[1].split(".")))
    while parts and not parts[-1]:
        parts.pop()
    return parts


def _natural(text: str) -> list[str | int]:
    """With runs of digits as numbers, which then stand at every second place."""
    parts = re.split(r"([0-9]{1,40})", text)
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]
