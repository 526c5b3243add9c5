"""The keys and types of a checkpoint in format 1."""

from typing import Annotated, Any, TypedDict

import msgspec

_Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 59)]  # so that sums still fit a machine word


class _Point(TypedDict):
    position: _Count
    line: _Count
    page: _Count | None
    index: _Count
    headings: list[tuple[_Count, list[str], str | None]]  # level, titles and anchor
    title: str
    anchors: dict[str, _Count]
    counted_anchors: dict[str, _Count]
    states: dict[str, Any]


class _Bytes(TypedDict):
    encoding: str | None
    flags: str
    offset: _Count
    undecoded: str


class _Checkpoint(TypedDict):
    format: int
    taken: _Count
    options: dict[str, Any]
    doc_id: str
    metadata: str
    title: str
    encoding: str | None
    pieces_taken: _Count
    is_finished: bool
    point: _Point | None
    input: str
    bytes: _Bytes | None
    out: str
    check: str


def checked(values: dict[str, Any]) -> dict[str, Any]:
    """Raises `ValueError`, which names the key."""
    try:
        msgspec.convert(values, _Checkpoint)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    return values
