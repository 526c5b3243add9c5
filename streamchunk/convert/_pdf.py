"""PDF: the text through liteparse, in batches of pages, and the outline through PDFium."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2
from liteparse import LiteParse
from liteparse.types import LayoutBlock, ParsedPage

from .._errors import ConversionError
from ._archives import ENCRYPTED, wrongly_named
from ._formats import Job
from ._markdown import without_dialects
from ._pdf_headings import Entry, Headings, letters_and_digits
from ._pdf_words import mended, needs_layout

_BATCH = 100  # pages; the parser ranks font sizes within one, so more is better
_MOST_NAMED = 10  # scanned pages, in a warning
_CHECKED_ENTRIES = 20  # of the outline, whose titles are looked for on their pages
# The parser may join a page's number to the last sentence, which `repair` would drop with it.
_FOOTER = re.compile(r"(?<=[.!?]) (?=(?:Page )?\d{1,4}(?: (?:of|/) \d{1,4})?\Z)")


def read(job: Job) -> Iterator[str]:
    with closing(_opened(job.path)) as document:
        headings, count = Headings(_outline(document)), len(document)
        scanned, has_text = [], False
        for batch in _parser().parse_batches(job.path, _BATCH):
            layouts = _layouts(job.path, batch.result.pages)
            for page in batch.result.pages:
                marker = f"<!-- page {page.page_num} of {count} -->\n\n"
                if page.text.strip():
                    has_text = True
                    body, rest = mended(page, layouts.get(page.page_num))
                    # Last, it parts no paragraph, and `repair` finds watermarks and page numbers.
                    text = "\n\n".join([_FOOTER.sub("\n\n", body), rest])
                    text = without_dialects(text, has_tags=False)
                    yield f"{marker}{headings.of_page(page.page_num, text)}\n\n"
                else:
                    if _has_picture(document, page.page_num):
                        scanned.append(page.page_num)
                    yield marker
    if scanned and not has_text:
        raise ConversionError("this file has no text, since its pages are scanned; run OCR on it")
    if scanned:
        named = ", ".join(map(str, scanned[:_MOST_NAMED]))
        more = f" and {len(scanned) - _MOST_NAMED:,} more" if len(scanned) > _MOST_NAMED else ""
        job.warn(f"scanned pages have no text, and need OCR: {named}{more}")


def _parser(pages: str | None = None, *, with_layout: bool = False) -> LiteParse:
    return LiteParse(
        ocr_enabled=False,  # it is on by default
        max_pages=10**9,  # by default it stops at page 1,000, without a word
        target_pages=pages,
        output_format="markdown",
        extract_blocks=with_layout,
        image_mode="off",
        keep_headers_footers=True,  # `repair` knows better which are running lines
        quiet=True,
    )


def _layouts(path: str, pages: list[ParsedPage]) -> dict[int, list[LayoutBlock]]:
    """Of the few pages that need one. Asking for all would make the parser a fifth slower."""
    numbers = [str(page.page_num) for page in pages if page.text.strip() and needs_layout(page)]
    if not numbers:
        return {}
    again = _parser(",".join(numbers), with_layout=True).parse(path)
    return {page.page_num: page.blocks or [] for page in again.pages}


def _opened(path: str) -> pypdfium2.PdfDocument:
    """First, since liteparse would hand a file that is no PDF to LibreOffice."""
    with open(path, "rb") as file:
        if b"%PDF-" not in (head := file.read(1024)):
            raise wrongly_named(head + file.read(), ".pdf")
    try:
        return pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        is_locked = "password" in str(error) or "security" in str(error)
        raise ConversionError(
            ENCRYPTED if is_locked else "this file is damaged or cut off"
        ) from None


def _outline(document: pypdfium2.PdfDocument) -> list[Entry]:
    """None if it does not name the headings, as bookmarks such as "Page 3" or "_Toc12" do not."""
    entries = [
        Entry.of(bookmark.get_title(), bookmark.level + 1, index + 1)
        for bookmark in document.get_toc()
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None
        if index < len(document)
    ]
    entries = [entry for entry in entries if letters_and_digits(entry.title)]
    checked = entries[:: max(1, len(entries) // _CHECKED_ENTRIES)]
    found = sum(entry.words in letters_and_digits(_text(document, entry.page)) for entry in checked)
    return entries if 2 * found > len(checked) else []


def _text(document: pypdfium2.PdfDocument, number: int) -> str:
    with closing(document[number - 1]) as page, closing(page.get_textpage()) as text:
        return str(text.get_text_bounded())


def _has_picture(document: pypdfium2.PdfDocument, number: int) -> bool:
    with closing(document[number - 1]) as page:
        return any(True for _ in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
