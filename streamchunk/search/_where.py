"""Conditions on metadata, as `where=` and `--where` give them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, date, datetime, time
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
_VERSION = re.compile(r"[vV]?([0-9]{1,40}(?:\.[0-9]{1,40})*)(?:[-.]?([a-zA-Z][\w.]*))?")
_OF_VERSIONS = re.compile(r"(?i)version|release")  # keys under which 1.10 is no decimal
_TIME = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?:[T ](.+))?)?)?")
_DIGITS = re.compile(r"([0-9]{1,40})")
_YEAR_FIRST = re.compile(r"[0-9]{4}\b")

_Pair = tuple[Any, Any]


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
        _compares(key, value, sign, each)
        for value in _values(metadata, key)
        for each in (wanted if isinstance(wanted, list) else [wanted])
    )


def _values(metadata: Metadata, key: str) -> list[Any]:
    """`a.b` also reaches into a mapping."""
    if key in metadata:
        return metadata[key] if isinstance(metadata[key], list) else [metadata[key]]
    outer, _, inner = key.partition(".")
    return _values(metadata[outer], inner) if isinstance(metadata.get(outer), Mapping) else []


def _compares(key: str, value: Any, sign: str, wanted: Any) -> bool:
    """A flag gives only text, so the two are read alike, by what they look like."""
    if value is None or wanted is None or isinstance(value, list | dict):
        return sign == "=" and value == wanted
    if isinstance(value, bool) or isinstance(wanted, bool):
        return sign == "=" and str(value).lower() == str(wanted).lower()
    if sign == "=" and str(value) == str(wanted):
        return True
    readers: list[Callable[[str, str], _Pair | None]] = [_as_times]
    if _OF_VERSIONS.search(key):
        # YAML has made 1.1 of a bare 1.10, which only a number can still equal.
        is_number = sign == "=" and not isinstance(value, str)
        readers += [_as_numbers, _as_versions] if is_number else [_as_versions]
    elif sign != "=":
        readers += [_as_numbers, _as_versions]
    elif not isinstance(value, str):  # an id such as "007" is not 7
        readers.append(_as_numbers)
    if sign != "=":
        readers.append(_as_like_texts)
    pair = next(filter(None, (read(str(value), str(wanted)) for read in readers)), None)
    return pair is not None and bool(_SIGNS[sign](*pair))


def _as_numbers(value: str, wanted: str) -> _Pair | None:
    are_numbers = _NUMBER.fullmatch(value) and _NUMBER.fullmatch(wanted)
    return (Decimal(value), Decimal(wanted)) if are_numbers else None


def _as_times(value: str, wanted: str) -> _Pair | None:
    """A day, a month or a year stands for all of its time."""
    if not (found := _TIME.fullmatch(value)) or not found[3]:
        return None
    if not (bound := _TIME.fullmatch(wanted)):
        return None
    days = [[int(part) for part in each.groups()[:3] if part] for each in (found, bound)]
    if not bound[4]:
        return days[0][: len(days[1])], days[1]
    try:
        return _instant(days[0], found[4]), _instant(days[1], bound[4])
    except (ValueError, TypeError):
        return None


def _instant(day: list[int], clock: str | None) -> datetime:
    """One with no zone is in UTC."""
    instant = datetime.combine(date(*day), time.fromisoformat(clock or "00:00"))
    return instant if instant.tzinfo else instant.replace(tzinfo=UTC)


def _as_versions(value: str, wanted: str) -> _Pair | None:
    """1.10 comes after 1.9, 2.0 is 2, and 2.0-rc1 comes before it."""
    versions = []
    for text in (value, wanted):
        if not (found := _VERSION.fullmatch(text)):
            return None
        parts = list(map(int, found[1].split(".")))
        while parts and not parts[-1]:
            parts.pop()
        versions.append((parts, not found[2], _natural(found[2] or "")))
    return versions[0], versions[1]


def _as_like_texts(value: str, wanted: str) -> _Pair | None:
    """Words, or such as 2026-Q1. No order would be right for 12/31/2030 or 1,200."""
    are_words = value[:1].isalpha() and wanted[:1].isalpha()
    is_alike = _DIGITS.sub("0", value) == _DIGITS.sub("0", wanted) and _YEAR_FIRST.match(value)
    return (_natural(value), _natural(wanted)) if are_words or is_alike else None


def _natural(text: str) -> list[str | int]:
    """With runs of digits as numbers, which then stand at every second place."""
    return [int(part) if n % 2 else part for n, part in enumerate(_DIGITS.split(text))]
