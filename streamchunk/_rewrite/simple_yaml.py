"""Fast path: front matter of plain keys with text, numbers, or small lists and mappings of those.

Whatever YAML might read in another way is left to PyYAML, against which the tests hold this.
"""

from __future__ import annotations

import re
from typing import Final

_KEY: Final = r"([A-Za-z][\w:-]{0,64}+(?<=:)|\"[\w:]{1,64}\":)"
_ENTRY: Final = re.compile(
    rf"(?>(?:(?:#[^\n]*)?\n)*){_KEY}(?: ([^\n]*))?\n"
    r"(?:(?P<item> *- )[^\n]*\n(?>(?:(?P=item)[^\n]*\n)*)|(?P<indented>(?>(?:  [^\n]+\n)+)))?\n*+"
)
_PLAIN: Final = re.compile(r"[^\W\d_]|[/$(]")
_QUOTED: Final = re.compile(r"\"[^\"\\]*\"|'[^']*'")
_NUMBER: Final = re.compile(r"0|[1-9][0-9]{0,15}")
_DATE: Final = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")  # real or not, it ends up as this text
_FLOW_VALUE: Final = r"(\"[^\"\\]*\"|'[^']*'|[^\[\]{},:?#\"']+)(?: *,| *\Z)"
_FLOW_ITEM: Final = re.compile(rf" *{_FLOW_VALUE}")
_FLOW_ENTRY: Final = re.compile(rf" *([A-Za-z]\w{{0,64}}): +{_FLOW_VALUE}")
_WORDS: Final = ("yes", "no", "true", "false", "on", "off", "null")
_MAX_LINE: Final = 1024  # characters; the patterns for a line's items may take quadratic time
_MAX_DEPTH: Final = 4


def load(source: str) -> dict[str, object] | None:
    values = _mapping(source, 0) if source.replace("\n", "").isprintable() else None
    return None if values and isinstance(values.get("title"), bool) else values


def _mapping(source: str, depth: int) -> dict[str, object] | None:
    values: dict[str, object] = {}
    position = 0
    while position < len(source):
        if not (entry := _ENTRY.match(source, position)):
            return None
        written, marker = (entry[2] or "").strip(), entry["item"]
        value: object
        if marker:
            lines = source[entry.start("item") : entry.end()].rstrip("\n").split("\n")
            value = None if written else _list([line[len(marker) :] for line in lines])
        elif indented := entry["indented"]:
            value = _continued(written, indented[2:].replace("\n  ", "\n"), depth)
        else:
            value = _flow(written) if written.startswith(("[", "{")) else _scalar(written)
        if value is None:
            return None
        values[entry[1][:-1].strip('"')], position = value, entry.end()
    return values


def _continued(written: str, lines: str, depth: int) -> object:
    """A value that goes on in indented lines."""
    if not written and _ENTRY.match(lines):
        return _mapping(lines, depth + 1) if depth < _MAX_DEPTH else None
    if lines.startswith(" ") or " \n" in lines or "\n " in lines:
        return None
    text = lines[:-1].replace("\n", " ")
    if written in (">", ">-"):
        return text + "\n" * (written == ">")
    return _scalar(f"{written} {text}".lstrip())


def _flow(text: str) -> object:
    inner, brackets = text[1:-1].strip(), text[0] + text[-1]
    items = _FLOW_ITEM if brackets == "[]" else _FLOW_ENTRY
    if brackets not in ("[]", "{}") or len(inner) > _MAX_LINE or items.sub("", inner):
        return None
    if brackets == "[]":
        return _list(items.findall(inner))
    values = {key: _scalar(value.strip()) for key, value in items.findall(inner)}
    return None if None in values.values() else values


def _list(items: list[str]) -> list[object] | None:
    values = [_scalar(item.strip()) for item in items]
    return None if None in values else values


def _scalar(text: str) -> object:
    if text in ("true", "false"):
        return text == "true"
    if _PLAIN.match(text):
        is_text = not (": " in text or " #" in text or text.endswith(":") or text.lower() in _WORDS)
        return text if is_text else None
    if _QUOTED.fullmatch(text):
        return text[1:-1]
    return int(text) if _NUMBER.fullmatch(text) else text if _DATE.fullmatch(text) else None
