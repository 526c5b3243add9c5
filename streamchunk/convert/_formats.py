"""The table of formats. It imports no parser, so a walk may ask it about every file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from typing import NamedTuple

INSTALL = "run `pip install '.[convert]'` in streamchunk's checkout"
_PACKAGES = ("liteparse", "pypdfium2", "anydoc", "pptx", "lxml", "html_to_markdown")
PAGE_MARKER = r"<!-- page (\d+) of \d+ -->"
SLIDE_MARKER = r"<!-- Slide number: (\d+) -->"


class Job(NamedTuple):
    path: str
    encoding: str | None
    warn: Callable[[str], None]


Reader = Callable[[Job], Iterator[str]]


class Format(NamedTuple):
    reader: str  # as `module.function`, since only the converting process imports it
    marker: str | None = None  # of its pages
    is_printed: bool = False  # its text was laid out on pages, which `repair` undoes
    is_text: bool = False  # so without the extra it can still be read as it stands
    is_in_folders: bool = True  # or only if it is asked for


FORMATS = {
    ".pdf": Format("_pdf.read", PAGE_MARKER, is_printed=True),
    ".pptx": Format("_slides.read", SLIDE_MARKER),
    ".pptm": Format("_slides.read", SLIDE_MARKER),
    ".odp": Format("_office.read_open_slides", SLIDE_MARKER),
    ".docx": Format("_office.read_word"),
    ".docm": Format("_office.read_word"),
    ".odt": Format("_office.read_open_text"),
    ".rtf": Format("_office.read_rich_text"),
    ".epub": Format("_office.read_book"),
    ".xlsx": Format("_office.read_workbook"),
    ".xlsm": Format("_office.read_workbook"),
    ".xls": Format("_office.read_workbook"),
    ".ods": Format("_office.read_workbook"),
    ".ipynb": Format("_plain.read_notebook", is_text=True),
    # Folders are full of generated pages and of data, which few want to search.
    ".html": Format("_plain.read_html", is_text=True, is_in_folders=False),
    ".htm": Format("_plain.read_html", is_text=True, is_in_folders=False),
    ".csv": Format("_plain.read_csv", is_text=True, is_in_folders=False),
    ".tsv": Format("_plain.read_csv", is_text=True, is_in_folders=False),
}


def ending_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def format_of(path: str) -> Format | None:
    """None for a file that is read as it stands."""
    found = FORMATS.get(ending_of(path))
    return None if found and found.is_text and not is_installed() else found


@cache
def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))
