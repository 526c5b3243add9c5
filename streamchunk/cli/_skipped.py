"""What a walk has skipped, in words, so that no file is passed over in silence."""

from __future__ import annotations

from collections import Counter

from .._documents.folders import Skipped
from ..convert._formats import INSTALL

_MOST_ENDINGS = 6  # that are named for one reason
_REASONS = {
    "not included": "of other types",
    "no converter": "that need a converter",
    "ignored": "ignored by git",
    "not a file": "not plain files",
    "leads out": "links out of the folder",
}


def describe_skipped(skipped: Counter[Skipped]) -> str:
    """Such as `skipped 9 of other types (8 .pdf, 1 .png); 1 hidden (1 folder)`."""
    reasons = []
    for reason in dict.fromkeys(each.reason for each, _ in skipped.most_common()):
        endings = [(each.ending, n) for each, n in skipped.most_common() if each.reason == reason]
        named = [_counted(ending, count) for ending, count in endings[:_MOST_ENDINGS]]
        if len(endings) > _MOST_ENDINGS:
            named.append("and others")
        total = sum(count for _, count in endings)
        reasons.append(f"{total:,} {_REASONS.get(reason, reason)} ({', '.join(named)})")
    if any(each.reason == "no converter" for each in skipped):
        reasons.append(f"to convert, {INSTALL}")
    return f"skipped {'; '.join(reasons)}"


def skipped_as_json(skipped: Counter[Skipped]) -> list[dict[str, object]]:
    return [each._asdict() | {"count": count} for each, count in skipped.most_common()]


def _counted(ending: str, count: int) -> str:
    if ending == "/":
        return "1 folder" if count == 1 else f"{count:,} folders"
    return f"{count:,} {ending or 'with no ending'}"
