"""A prefix as a template: `section`, `doc_id` and `metadata.KEY` in braces."""

from __future__ import annotations

import json
from collections.abc import Mapping
from string import Formatter
from typing import Any

from .._text.clusters import last_cluster_start
from .._text.words import without_surrogates
from .checks import refuse

TemplateLine = list[tuple[str, str]]  # each literal, and the field behind it or ""
_FIELDS = "the fields {section}, {doc_id} or {metadata.KEY}"


class Template:
    """Parsed once. `of` gives it a document's values, which are never read as templates."""

    def __init__(self, lines: list[TemplateLine], values: Mapping[str, str]) -> None:
        self._lines, self._values = lines, values
        self.longest = max(map(len, values.values()), default=0)

    @classmethod
    def parse(cls, text: str) -> Template:
        lines: list[TemplateLine] = [[]]
        try:
            parts = list(Formatter().parse(text))
        except ValueError as error:
            refuse("prefix", f"a template in which {{{{ and }}}} are braces ({error})", text)
        for literal, field, form, conversion in parts:
            *ended, rest = literal.split("\n")
            for end in ended:
                lines[-1].append((end + "\n", ""))
                lines.append([])
            if field is not None:
                # A key may hold what Python reads as a format, as `og:title` does.
                if conversion:
                    field += f"!{conversion}"
                if form:
                    field += f":{form}"
                is_key = field.startswith("metadata.") and field != "metadata."
                if not is_key and field not in ("section", "doc_id"):
                    refuse("prefix", f"a template with {_FIELDS}", f"{{{field}}}")
            lines[-1].append((rest, field or ""))
        if not any(field for line in lines for _, field in line):
            refuse("prefix", f"True, False, a callable, or a template with {_FIELDS}", text)
        return cls(lines, {})

    def of(self, doc_id: str, metadata: Mapping[str, Any]) -> Template:
        values = {
            field: doc_id if field == "doc_id" else _text(_look_up(metadata, field[9:]))
            for line in self._lines
            for _, field in line
            if field not in ("", "section")
        }
        return Template(self._lines, {k: without_surrogates(v) for k, v in values.items()})

    def __call__(self, titles: tuple[str, ...], most: int | None = None) -> str:
        """With at most so many characters of each value."""
        values = {field: _shortened(value, most) for field, value in self._values.items()}
        values["section"] = " > ".join(titles)
        text = ""
        for line in self._lines:
            filled = [values.get(field, "") for _, field in line if field]
            if any(filled) or not filled:
                text += "".join([literal + values.get(field, "") for literal, field in line])
        return text if text.strip() else ""


def _look_up(metadata: Mapping[str, Any], key: str) -> Any:
    first, _, rest = key.partition(".")
    if key not in metadata and isinstance(inner := metadata.get(first), Mapping):
        return _look_up(inner, rest)
    return metadata.get(key)


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    if isinstance(value, str):
        return value.strip()
    return "" if value is None or value == {} else json.dumps(value, ensure_ascii=False)


def _shortened(value: str, most: int | None) -> str:
    if most is None or len(value) <= most:
        return value
    word_end = value.rfind(" ", most // 2, most + 1)
    return value[: word_end if word_end > 0 else last_cluster_start(value, 0, most)].rstrip(", \n")
