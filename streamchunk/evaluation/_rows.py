"""A questions file as rows, from JSON Lines or from CSV as spreadsheets save it."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]

_SYNONYMS = {
    "questions": "question",
    "query": "question",
    "quotation": "quote",
    "document": "doc",
    "doc_id": "doc",
    "file": "doc",
}
_LINE_END = re.compile(r"\r\n?|\n")


def read_rows(data: bytes) -> Iterator[tuple[int, Row | str]]:
    """Each row, or what is wrong with it, behind the line on which it starts."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")  # what Excel on Windows means by CSV
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return _json_rows(text) if text.lstrip().startswith(("{", "[")) else _csv_rows(text)


def named(row: Row) -> Row:
    """The row under our own names, without its empty values."""
    keys = ("_".join(key.lower().split()) for key in row)
    pairs = zip(keys, row.values(), strict=True)
    return {_SYNONYMS.get(key, key): value for key, value in pairs if value not in (None, "")}


def _json_rows(text: str) -> Iterator[tuple[int, Row | str]]:
    for number, line in enumerate(_LINE_END.split(text), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        yield (
            number,
            named(row) if isinstance(row, dict) else "expected one JSON object on each line",
        )


def _csv_rows(text: str) -> Iterator[tuple[int, Row | str]]:
    # The delimiter is the one that gives a header, which may stand below a title or `sep=` line.
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        try:
            header = next((cells for cells in reader if _is_header(cells)), None)
        except csv.Error:
            continue
        if header is None:
            continue
        line = reader.line_num + 1
        try:
            for cells in reader:
                if any(cell.strip() for cell in cells[len(header) :]):
                    yield (
                        line,
                        f"more cells than the header has; quote text that holds {delimiter!r}",
                    )
                elif any(map(str.strip, cells)) and not _is_header(cells):
                    yield line, named(dict(zip(header, map(str.strip, cells), strict=False)))
                line = reader.line_num + 1
        except csv.Error as error:
            yield line, f"not valid CSV ({error}); is a quotation mark left open?"
        return
    yield 1, "no header with the columns 'question' and 'quote' (or 'doc', 'start' and 'end')"


def _is_header(cells: list[str]) -> bool:
    names = named(dict.fromkeys(cells, True))
    return "question" in names and not names.keys().isdisjoint(("quote", "evidence", "start"))
