"""A chunk's fields from what was stored, in formats 1 to 4.

Formats 1 to 3 do not say where the prefix ends, so that is worked out here, once.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

import msgspec

from ._errors import OptionError, describe
from ._metadata import freeze
from ._text.captions import CAPTION
from ._text.words import count_words

_PICKLED = "index text body headings anchor place kind parent_id page keywords end_page links"
_PLACE = ("start", "end", "start_line", "end_line")
# Lines with which something repeated may begin: a fence or a table's header; a label or an item.
_SURELY_REPEATED = re.compile(
    r"(?m)(?:^[ >]*(?:(?:[-+*]|\d+[.)]) +)*)?(?:```|~~~|\$\$\n|\|.*\n[ >]*\|[ :]*-)"
    r"|^[^\n|]*\|.*\n[ >]*:?-"
)
_LABEL = re.compile(r"(?m)(?:^[ >]*|(?<=: ))\*\*.*\*\*:?\n\n|^[ >]*(?:[-+*]|\d+[.)])(?: .*)?\n")
# A table's caption is the last line before its header. A bold one may have been shortened.
_LAST_LINE = re.compile(r"(?m)^(.+)\n\n[ >]*\Z")
_WORDED_CAPTION = re.compile(rf"{CAPTION.pattern}|[ >]*\**Table:")
_BOLD = re.compile(r"[ >]*(?:\*\*|__)")
_NAMING = 12  # characters of a title that show it, even if it was shortened


class _Link(TypedDict):
    text: str
    url: str
    is_image: bool


class _Row(TypedDict):
    doc_id: str
    index: int
    text: str
    body: str
    headings: tuple[str, ...]
    anchor: str | None
    kind: str
    size: int | None
    start: int
    end: int
    start_line: int
    end_line: int
    page: int | None
    strategy: str
    parent_id: str | None
    keywords: tuple[str, ...]
    metadata: Any
    end_page: NotRequired[int | None]  # from format 2
    links: NotRequired[list[_Link] | None]  # from format 3
    prefix_length: NotRequired[int | None]  # from format 4


def fields_of_row(row: Mapping[str, Any]) -> dict[str, Any]:
    """The links are still dicts."""
    if not hasattr(row, "keys"):
        raise OptionError(f"not a stored chunk: it must be a mapping, not {describe(row)}")
    try:
        fields = dict(msgspec.convert({key: _plain(row[key]) for key in row.keys()}, _Row))
    except msgspec.ValidationError as error:
        raise OptionError(f"not a stored chunk: {error}") from None
    return _completed(fields | {"metadata": freeze(fields["metadata"])})


def fields_of_pickle(
    origin: Any, values: tuple[Any, ...], size: int, prefix_length: int | None = None
) -> dict[str, Any]:
    fields = origin._asdict() | dict(zip(_PICKLED.split(), values, strict=False))
    fields.update(zip(_PLACE, fields.pop("place"), strict=True))
    return _completed(fields | {"size": size, "prefix_length": prefix_length})


def _plain(value: Any) -> Any:
    """Data frames and databases give arrays, numbers of their own, and NaN for null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return list(value)
    if isinstance(value, float | Decimal):
        if value != value:
            return None
        if float(value).is_integer():
            return int(value)
    return value


def _completed(fields: dict[str, Any]) -> dict[str, Any]:
    fields["links"] = fields.get("links") or ()
    if fields.get("end_page") is None:
        fields["end_page"] = fields["page"]
    if fields["size"] is None:
        fields["size"] = count_words(fields["body"])
    if fields.get("prefix_length") is None:
        has_head = fields["body"] and fields["kind"] != "heading"
        head = fields["text"].rpartition(fields["body"])[0] if has_head else ""
        fields["prefix_length"] = _prefix_length(head, fields)
    return fields


def _prefix_length(head: str, fields: dict[str, Any]) -> int:
    """What is repeated has few forms, and a line that names a title or the metadata is not it."""
    headings, section = fields["headings"], " > ".join(fields["headings"])
    start, names = 0, _names(fields)
    if head.startswith("# ") and headings and (end := head.find("\n")) == head.find("\n\n"):
        if head[2:end].rpartition(" > ")[2] in section:
            start, names = end + 2, []
    sure = _SURELY_REPEATED.search(head, start)
    stop = sure.start() if sure else len(head)

    def is_of_prefix(line: re.Match[str]) -> bool:
        """A prefix has no need to give a name twice."""
        before = head[: line.start()].casefold()
        return any(name in line[0].casefold() and name not in before for name in names)

    for label in _LABEL.finditer(head, start, stop):
        if not is_of_prefix(label):
            return label.start()
    if last := _LAST_LINE.search(head, start, stop):
        is_title = not last.start() and last[1].strip("*_") in (section, *headings)
        if _WORDED_CAPTION.match(last[1]) and not is_title:
            return last.start()
        if _BOLD.match(last[1]) and not is_of_prefix(last):
            return last.start()
    return stop


def _names(fields: dict[str, Any]) -> list[str]:
    names = [*fields["headings"], fields["doc_id"]]
    for value in fields["metadata"].values():
        names += map(str, value if isinstance(value, list) else [value])
    return [name[:_NAMING].casefold() for name in names if name]
