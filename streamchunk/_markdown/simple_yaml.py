"""Fast path: front matter of plain keys with words, numbers, quoted text or lists of those.

Whatever YAML might read in another way is left to PyYAML, against which the tests hold this.
"""

from __future__ import annotations

import re
from typing import Final

_ENTRY: Final = re.compile(
    r"(?>(?:(?:#[^\n]*)?\n)*)([A-Za-z][\w:-]{0,64}+(?<=:)|\"[\w:]{1,64}\":)(?: ([^\n]*))?\n"
    r"(?:(?P<item> *- )[^\n]*\n(?>(?:(?P=item)[^\n]*\n)*)"
    r"|(?P<wrapped>(?>(?:  [^ \n][^\n]*\n)+)))?\n*+"
)
_PLAIN: Final = re.compile(r"[^\W\d_]|[/$(]")
_QUOTED: Final = re.compile(r"\"[^\"\\]*\"|'[^']*'")
_NUMBER: Final = re.compile(r"0|[1-9][0-9]{0,15}")
_FLOW_ITEM: Final = re.compile(r" *(\"[^\"\\]*\"|'[^']*'|[^\[\]{},:?#\"']+)(?: *,| *\Z)")
_WORDS: Final = ("yes", "no", "true", "false", "on", "off", "null")


def load(source: str) -> dict[str, object] | None:
    if not source.replace("\n", "").isprintable():
        return None
    values: dict[str, object] = {}
    position = 0
    while position < len(source):
        if not (entry := _ENTRY.match(source, position)):
            return None
        key, written, marker = entry[1][:-1].strip('"'), (entry[2] or "").strip(), entry["item"]
        value: object
        if marker:
            lines = source[entry.start("item") : entry.end()].rstrip("\n").split("\n")
            value = None if written else _list([line[len(marker) :] for line in lines])
        elif wrapped := entry["wrapped"]:
            text = wrapped[2:-1].replace("\n  ", " ")
            if " \n" in wrapped:
                value = None
            elif written in (">", ">-"):
                value = text + "\n" * (written == ">")
            else:
                value = _scalar(f"{written} {text}".lstrip())
        elif written.startswith("[") and written.endswith("]"):
            items = _FLOW_ITEM.findall(written[1:-1])
            value = None if _FLOW_ITEM.sub("", written[1:-1]) else _list(items)
        else:
            value = _scalar(written)
        if value is None or (key == "title" and isinstance(value, bool)):
            return None
        values[key], position = value, entry.end()
    return values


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
    return int(text) if _NUMBER.fullmatch(text) else None
