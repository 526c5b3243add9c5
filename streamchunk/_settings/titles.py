"""A document's title, from its file's name."""

from __future__ import annotations

import posixpath
import re
from typing import Literal, NamedTuple

from .checks import refuse

# True, like None, is the default: the name, until the document gives a title of its own.
TitleFrom = Literal["name", "path"] | bool | None
TITLE_SOURCES = ("name", "path")
_ENDINGS = re.compile(r"(?i)(?<=.)(?:\.(?:pdf|docx?|pptx?|xlsx?|epub|html?))?\.[a-z][a-z\d]{0,9}\Z")
_EXPORT_ID = re.compile(r"(?<=\S)[ _-][\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}\Z")  # as Notion's
_FOLDERS_OWN = ("index", "_index", "readme")


class Title(NamedTuple):
    text: str = ""
    yields: bool = False  # to the front matter's title, and to the first H1


class NameAsTitle(str):
    """Given as `title`, it is one that yields."""


def check_title_from(value: object) -> None:
    if not isinstance(value, bool | None) and value not in TITLE_SOURCES:
        refuse("title_from", "'name', 'path' or False", value)


def check_title(value: object) -> Title:
    if not isinstance(value, str | None):
        refuse("title", "a string", value)
    return Title(" ".join((value or "").split()), isinstance(value, NameAsTitle))


def title_of(doc_id: str, title_from: TitleFrom, folder: str = "") -> str | None:
    """`folder` is the name of the one that the file is in, where its id does not say."""
    if title_from is False:
        return None
    if title_from in TITLE_SOURCES:
        path = posixpath.splitext(doc_id)[0]
        return path if title_from == "path" else posixpath.basename(path)
    above, name = posixpath.split(doc_id)
    name = _ENDINGS.sub("", name)
    if name.lower() in _FOLDERS_OWN:
        name = posixpath.basename(above) or folder or name
    return NameAsTitle(_EXPORT_ID.sub("", name))
