"""Word, OpenDocument, RTF, EPUB and workbooks, through anydoc."""

from __future__ import annotations

import re
from collections.abc import Iterator

import anydoc

from .._errors import ConversionError
from . import _hidden
from ._archives import ENCRYPTED, Element, Parts, checked_bytes, packed, parsed, unpacked, written
from ._formats import Job
from ._markdown import escaped, slide, without_dialects

_RAISED_IN_WORD = (
    rb'<w:vertAlign w:val="superscript" ?/>(?:<w:\w+[^<>]*/>)*</w:rPr><w:t(?: [^<>]*)?>'
)
_RAISED_NUMBER = re.compile(rb"(?:%b|<sup(?: [^<>]*)?>)(?=(?:-|\xe2\x88\x92)?\d)" % _RAISED_IN_WORD)
_UNCALCULATED = re.compile(
    rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<>]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_word(job: Job) -> Iterator[str]:
    yield _markdown(packed(_with_exponents(_hidden.from_word(unpacked(checked_bytes(job.path))))))


def read_open_text(job: Job) -> Iterator[str]:
    yield _markdown(packed(_hidden.from_open_document(unpacked(checked_bytes(job.path)))))


def read_rich_text(job: Job) -> Iterator[str]:
    yield _markdown(_hidden.from_rich_text(checked_bytes(job.path)))


def read_book(job: Job) -> Iterator[str]:
    yield _markdown(packed(_with_exponents(_hidden.from_book(unpacked(checked_bytes(job.path))))))


def read_workbook(job: Job) -> Iterator[str]:
    data = checked_bytes(job.path)
    if data.startswith(b"PK") and any(map(_UNCALCULATED.search, unpacked(data).values())):
        job.warn("some formulas have no stored value, and are empty; open and save it in Excel")
    markdown = _markdown(data)
    if markdown.strip() and not markdown.startswith("## "):  # anydoc does not name a lone sheet
        yield "".join(f"## {escaped(name)}\n\n" for name in _shown_sheets(data)[:1])
    yield markdown


def _shown_sheets(data: bytes) -> list[str]:
    parts = unpacked(data, ["xl/workbook.xml", "content.xml"]) if data.startswith(b"PK") else {}
    if "content.xml" in parts:
        sheets = parsed(_hidden.from_open_document(parts)["content.xml"]).iter("{*}table")
    else:
        sheets = parsed(parts.get("xl/workbook.xml", b"<workbook/>")).iter("{*}sheet")
    shown = (each for each in sheets if each.get("state", "visible") == "visible")
    return [_hidden.attribute(each, "name") or "" for each in shown]


def read_open_slides(job: Job) -> Iterator[str]:
    """anydoc marks no slides, so it gets one at a time."""
    parts = _hidden.from_open_document(unpacked(checked_bytes(job.path)))
    content = parsed(parts["content.xml"])
    deck = content.find("{*}body/{*}presentation")
    pages = deck.findall("{*}page")
    del deck[:]
    for number, page in enumerate(pages, 1):
        if page.get("hidden") == "True":
            continue
        frames = page.findall("{*}frame")
        title = _taken_out([each for each in frames if _hidden.attribute(each, "class") == "title"])
        notes = _taken_out(page.findall("{*}notes"))
        deck[:] = [page]
        has_text = any(text.strip() for text in page.itertext())
        body = _markdown(packed(parts | {"content.xml": written(content)})) if has_text else ""
        yield slide(number, " ".join(title), [body], notes)


def _with_exponents(parts: Parts) -> Parts:
    """anydoc does not mark raised text, so ten to the sixth would read 106."""
    return {
        name: _RAISED_NUMBER.sub(rb"\g<0>^", xml) if name.endswith(("xml", "html")) else xml
        for name, xml in parts.items()
    }


def _taken_out(elements: list[Element]) -> list[str]:
    """Their paragraphs."""
    paragraphs = []
    for element in elements:
        for blank in element.iter("{*}s", "{*}tab", "{*}line-break"):
            blank.text = " "
        paragraphs += ["".join(each.itertext()) for each in element.iter("{*}p")]
        _hidden.remove(element)
    return paragraphs


def _markdown(data: bytes) -> str:
    try:
        # Its other mode of OCR uploads the file.
        return without_dialects(anydoc.to_markdown_bytes(data, ocr="reject"))
    except anydoc.EncryptedError:
        raise ConversionError(ENCRYPTED) from None
    except anydoc.ResourceLimitError as error:
        raise ConversionError(f"this file is beyond a limit of its parser ({error})") from None
