"""Writes the tests' files, with the libraries that people write these formats with."""

import io
import zipfile

import pytest

pytest.importorskip("liteparse")
docx = pytest.importorskip("docx")
openpyxl = pytest.importorskip("openpyxl")
pptx = pytest.importorskip("pptx")
canvas = pytest.importorskip("reportlab.pdfgen.canvas")
pytest.importorskip("odf")

TOPICS = "berths cranes tugs pilots buoys locks dues tides".split()


def pdf(path, pages, outline=(), **options):
    """A page is its lines, each as text or with a font's size; None is a scanned page."""
    from PIL import Image
    from reportlab.lib.utils import ImageReader

    sheet = canvas.Canvas(str(path), **options)
    for number, lines in enumerate(pages, 1):
        if lines is None:
            sheet.drawImage(ImageReader(Image.new("L", (60, 80), 200)), 0, 0, 595, 842)
        height = 780
        for line in lines or ():
            text, size = (line, 10) if isinstance(line, str) else line
            sheet.setFont("Helvetica-Bold" if size > 10 else "Helvetica", size)
            sheet.drawString(60, height, text)
            height -= 3 * size
        for title, level, page in outline:
            if page == number:
                sheet.bookmarkPage(title)
                sheet.addOutlineEntry(title, title, level)
        sheet.showPage()
    sheet.save()
    return path


def word(path, text="Ships pay their dues on arrival."):
    document = docx.Document()
    document.add_heading("Dues")
    document.add_paragraph(text)
    document.save(path)
    return path


def workbook(path, rows):
    book = openpyxl.Workbook()
    book.active.title = "Fares"
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def archive(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return path


def book(path, body):
    container = (
        '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">'
        '<rootfiles><rootfile full-path="a.opf" media-type="application/oebps-package+xml"/>'
        "</rootfiles></container>"
    )
    package = (
        '<package xmlns="http://www.idpf.org/2007/opf" version="3.0"><metadata/><manifest>'
        '<item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>'
    )
    page = f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>'
    parts = {"META-INF/container.xml": container, "a.opf": package, "a.xhtml": page}
    return archive(path, {"mimetype": "application/epub+zip", **parts})


def with_part_changed(path, name, old, new):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as file:
        parts = {each: file.read(each) for each in file.namelist()}
    assert old.encode() in parts[name]
    return archive(path, parts | {name: parts[name].replace(old.encode(), new.encode(), 1)})
