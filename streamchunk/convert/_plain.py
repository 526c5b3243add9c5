"""The formats that are text themselves: notebooks, HTML and CSV."""

from __future__ import annotations

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from .._errors import ConversionError
from .._text.decoder import Decoder
from ._formats import Job
from ._markdown import escaped, header, row, without_dialects

_DELIMITERS = "\t;,|"  # the first wins a tie, since decimal commas may be as regular
_SAMPLE = 200  # rows from which the delimiter and the width are chosen
_END = "\uffff"  # which no text has
_ROWS_IN_PIECE = 500
_REMOVED_CELL = {"remove-cell", "remove_cell", "remove-input", "remove_input"}


def read_notebook(job: Job) -> Iterator[str]:
    try:
        notebook = json.loads(_text(job._replace(encoding=None)))
        cells = notebook["cells"]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise ConversionError("this file is cut off, or is no notebook of format 4") from None
    language = str(notebook.get("metadata", {}).get("language_info", {}).get("name", ""))
    for cell in cells:
        source = "".join(cell.get("source", "")).strip("\n")
        if not source.strip() or _REMOVED_CELL & set(cell.get("metadata", {}).get("tags", ())):
            continue
        if cell.get("cell_type") == "markdown":
            yield f"{source}\n\n"
        elif cell.get("cell_type") == "code":
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
            yield f"{fence}{language if language.isalnum() else ''}\n{source}\n{fence}\n\n"


def read_html(job: Job) -> Iterator[str]:
    from html_to_markdown import ConversionOptions, convert

    options = ConversionOptions(
        extract_metadata=False,
        compact_tables=True,
        escape_misc=True,
        hidden_content="drop",
        preserve_tags=["sup", "sub"],
    )
    yield without_dialects(convert(_text(job), options).content or "")


def read_csv(job: Job) -> Iterator[str]:
    text = _text(job)
    csv.field_size_limit(len(text) + 1)
    if stated := re.match(r'"?sep=(.)"?\r?\n', text):  # as Excel reads it
        text, delimiter = text[stated.end() :], stated[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(text, each))
    _check_quotes(text, delimiter)
    rows = _rows(text, delimiter)
    sample = list(islice(rows, _SAMPLE))
    width = max(map(len, sample), default=0)
    while sample and width > 1 and not any(sample[0][1:]):  # a title, or a blank row
        if title := escaped("".join(sample.pop(0))):
            yield f"**{title}**\n\n"
    # A blank row stays, since it sets the header apart from what is above it.
    sample = [cells or [""] * width for cells in sample]
    if sample:
        yield header(sample[0], width)
    body = map(row, chain(sample[1:], filter(None, rows)))
    while piece := "".join(islice(body, _ROWS_IN_PIECE)):
        yield piece


def _rows(text: str, delimiter: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _check_quotes(text: str, delimiter: str) -> None:
    """One that is left open would take all later rows into its cell, and the mark of the end."""
    rows, line = _rows(f"{text}\n{_END}", delimiter), 1
    for cells in rows:
        if cells and cells[-1].endswith(f"\n{_END}"):
            raise ConversionError(f"a quote in the row at line {line:,} is never closed")
        line = rows.line_num + 1


def _regularity(text: str, delimiter: str) -> int:
    """How many of the first rows it gives one width. `csv.Sniffer` is misled by a title row."""
    sample = text[: 1 << 20]
    widths = [len(cells) for cells in islice(_rows(sample, delimiter), _SAMPLE) if cells]
    is_punctuation = delimiter in ",;" and not re.search(rf"{delimiter}(?! )", sample)
    if is_punctuation and widths[:1] == [1]:  # one column, with values such as `Berg, Ann`
        return 0
    return max((count for width, count in Counter(widths).items() if width > 1), default=0)


def _text(job: Job) -> str:
    with open(job.path, "rb") as file:
        data = file.read()
    if data.startswith((b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from ._archives import wrongly_named

        raise wrongly_named(data, "." + job.path.rpartition(".")[2])
    text, error = Decoder(job.encoding).decode(data, True)
    if error:
        raise error
    if "\0" in text:
        raise ConversionError("this file holds NUL bytes; if it is text, save it as UTF-8")
    return text.removeprefix("\ufeff")
