"""Entries of contents that are links to places in the same document."""

from __future__ import annotations

import re
from typing import Final

_MAX_ENTRY: Final = 512  # characters, with its targets

_BULLET: Final = r"(?:> ?)*(?:(?:[-+*]|\d{1,3}(?:\.\d{1,3})*[.)]?) +)?[*_]{0,3}"
_TARGET: Final = r"""\(#[^\s()]*+(?: "[^"]*+")?\)"""
# Pandoc makes the page's number a link within the link.
_TEXT: Final = rf"(?>(?:[^\[\]\\]|\\.|\[[^\[\]]*+\](?:{_TARGET})?)*)"
_ENTRY: Final = re.compile(rf"{_BULLET}\[{_TEXT}\]{_TARGET}[*_]{{0,3}}(?:[ \t.]++\d{{1,4}})?\\?")
_UNCLOSED: Final = re.compile(rf"{_BULLET}\[{_TEXT}")
_FROM_WORD: Final = re.compile(r"[ \t]\d{1,4}\]\(#_Toc\d+\)\Z|\[\d{1,4}\]\((#[^\s()]+)\)\]\(\1\)\Z")


def is_linked_entry(text: str) -> bool:
    return len(text) <= _MAX_ENTRY and _ENTRY.fullmatch(text) is not None


def may_be_wrapped_entry(text: str) -> bool:
    return len(text) <= _MAX_ENTRY and _UNCLOSED.fullmatch(text) is not None


def needs_no_title(text: str) -> bool:
    """A word processor's entry shows by its target and its page's number."""
    return is_linked_entry(text) and _FROM_WORD.search(text) is not None
