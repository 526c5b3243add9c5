"""A stream's state as plain JSON, in format 1, and back. Nothing in one is trusted, or run."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._errors import OptionError, describe
from .._metadata import FrozenDict, freeze
from .._parse.headings import Section
from .._settings.upgrade import upgraded
from .._text.decoder import DecoderState, check_encoding
from . import recorder
from .restart import Point, Restart

FORMAT = 1
_OBJECT = "<object>"  # stands for an option that cannot be compared
# JSON would join two lone surrogates into one character, so they are kept apart.
_JOINABLE = re.compile("\uffff|(?<=[\ud800-\udbff])(?=[\udc00-\udfff])")
_PARTED = re.compile("\uffff(.)", re.S)


class Saved(NamedTuple):
    doc_id: str
    metadata: FrozenDict
    title: str
    encoding: str | None
    pieces_taken: int = 0
    is_finished: bool = False
    restart: Restart | None = None  # None: the document's start
    text: str = ""  # since then
    decoder: DecoderState | None = None  # None unless the pieces are bytes
    out: tuple[str, ...] = ()


def write(saved: Saved, config: dict[str, Any]) -> dict[str, Any]:
    restart, decoder = saved.restart, saved.decoder
    position = restart.point.position if restart else 0
    values = _escaped(
        {
            "format": FORMAT,
            "taken": decoder.offset + len(decoder.undecoded)
            if decoder
            else position + len(saved.text),
            "options": _comparable(config),
            "doc_id": saved.doc_id,
            # As text, which keeps its order and its numbers in any store.
            "metadata": json.dumps(saved.metadata, ensure_ascii=False),
            "title": saved.title,
            "encoding": saved.encoding,
            "pieces_taken": saved.pieces_taken,
            "is_finished": saved.is_finished,
            "point": restart and _write_point(restart),
            "input": saved.text,
            "bytes": decoder
            and {
                "encoding": decoder.encoding,
                "flags": str(decoder.flags),
                "offset": decoder.offset,
                "undecoded": base64.b64encode(decoder.undecoded).decode(),
            },
            "out": " ".join(saved.out),
        }
    )
    return {**values, "check": _checksum(values)}


def _write_point(restart: Restart) -> dict[str, Any]:
    point = restart.point
    return {
        "position": point.position,
        "line": point.line,
        "page": point.page,
        "index": point.first_index,
        "headings": [[each.level, list(each.titles), each.anchor] for each in point.above.path()],
        "title": point.title,
        "anchors": restart.anchors[0],
        "counted_anchors": restart.anchors[1],
        "states": point.states,
    }


def read(values: object, config: dict[str, Any]) -> Saved:
    if not isinstance(values, Mapping) or "format" not in values:
        raise OptionError(f"resume must be what checkpoint() returned, not {describe(values)}")
    if values["format"] != FORMAT:
        raise OptionError(
            f"the checkpoint has format {describe(values['format'])}, and this release reads "
            f"format {FORMAT}; upgrade streamchunk"
        )
    from .checkpoint_shape import checked  # msgspec takes a while to import

    try:
        return _read(checked(dict(values)), config)
    except OptionError:
        raise
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise damaged(str(error)) from None


def damaged(cause: str) -> OptionError:
    return OptionError(f"the checkpoint is damaged: {cause[:200]}")


def _read(values: dict[str, Any], config: dict[str, Any]) -> Saved:
    undecoded = values["bytes"]["undecoded"] if values["bytes"] else ""
    if len(values["input"]) // 2 + len(undecoded) // 2 > recorder.MAX_KEPT:
        raise damaged("its input is longer than any that is written")
    if values.pop("check") != _checksum(values):
        raise damaged("its content was changed or cut")
    values = _unescaped(values)
    ours, theirs = _meaning(_comparable(config)), _meaning(upgraded(values["options"]))
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            was, now = (describe(each[name]) if name in each else "off" for each in (theirs, ours))
            raise OptionError(f"the checkpoint was made with {name}={was}, and not {now}")
    decoder = None
    if stored := values["bytes"]:
        encoding, data = check_encoding(stored["encoding"]), base64.b64decode(undecoded)
        decoder = DecoderState(encoding, int(stored["flags"]), stored["offset"], data)
    return Saved(
        values["doc_id"],
        freeze(json.loads(values["metadata"])),
        values["title"],
        check_encoding(values["encoding"]),
        values["pieces_taken"],
        values["is_finished"],
        None if values["point"] is None else _read_point(values["point"]),
        values["input"],
        decoder,
        tuple(values["out"].split()),
    )


def _read_point(values: dict[str, Any]) -> Restart:
    above = None
    for level, titles, anchor in values["headings"][:128]:
        above = Section(above, level, tuple(titles), anchor or None)
    if above is None:
        raise ValueError("it has no headings")
    anchors = values["anchors"], values["counted_anchors"]
    place = values["position"], values["line"], values["page"], values["index"]
    return Restart(Point(*place, above, values["title"], 0, values["states"]), anchors)


def _comparable(config: dict[str, Any]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, re.Pattern):
            return value.pattern
        if isinstance(value, float):  # a share; a store may write 0.0 as 0
            return repr(value)
        return value if isinstance(value, str | int | list | None) else _OBJECT

    return {name: plain(value) for name, value in config.items()}


def _meaning(options: dict[str, Any]) -> dict[str, Any]:
    """Without `repair`, an option that it would decide is off whether it is None or False."""
    if options.get("repair"):
        return options
    undecided = [name for name in ("page_marker", "infer_headings") if options.get(name) is False]
    return options | dict.fromkeys(undecided)


def _checksum(values: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def _escaped(value: Any) -> Any:
    return _each_text(value, lambda text: _JOINABLE.sub(lambda m: "\uffff" + (m[0] or "-"), text))


def _unescaped(value: Any) -> Any:
    return _each_text(value, lambda text: _PARTED.sub(lambda m: m[1].strip("-"), text))


def _each_text(value: Any, change: Any) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else change(value)
    if isinstance(value, dict):
        return {_each_text(key, change): _each_text(item, change) for key, item in value.items()}
    return [_each_text(item, change) for item in value] if isinstance(value, list) else value
