"""A PDF's page keeps each word that is on it, once, whatever the parser makes of its layout."""

import re
from collections import Counter

import office_files as files
import pytest

from streamchunk import HybridChunker
from streamchunk.convert import to_markdown
from streamchunk.sync import chunk_folder

TITLE = "Harbour dues"


def markdown_of(path):
    return re.sub(r"<!--.*?-->", "", "".join(to_markdown(path))).strip()


def words(text):
    return Counter(re.findall(r"[^\W_]+", text))


def ruled_page(path, columns, rows):
    """A row is how it is ruled, and its lines. A line is its pieces of text by their left edge."""
    sheet = files.canvas.Canvas(str(path))
    sheet.setFont("Helvetica-Bold", 18)
    sheet.drawString(50, 780, TITLE)
    sheet.setFont("Helvetica", 9)
    edges, height = [80 + 80 * number for number in range(columns + 1)], 700
    for ruling, lines in rows:
        top = height + 10
        for line in lines:
            for left, text in line.items():
                sheet.drawString(left, height, text)
            height -= 13
        if ruling == "cells":
            sheet.grid(edges, [top, height + 10])
        elif ruling == "box":
            sheet.rect(edges[0], height + 10, edges[-1] - edges[0], top - height - 10)
    for edge in (edges[0], edges[-1]):
        sheet.line(edge, 710, edge, height + 10)
    sheet.save()
    written = [text for _, lines in rows for line in lines for text in line.values()]
    return markdown_of(path), words(" ".join([TITLE, *written]))


def test_lines_that_fit_no_cell_of_a_false_table_are_kept(tmp_path):
    rows = [
        ("none", [{50: "One", 83: "Ships pay on arrival."}, {50: "Two", 83: "Tugs pay by month."}]),
        ("cells", [{83: "Pilots", 163: "board"}, {50: "Three", 83: "Ferries pay once a year."}]),
        ("cells", [{83: "Barges wait", 163: "outside"}, {83: "until dawn", 163: "or later"}]),
        ("cells", [{83: "Yachts moor", 163: "at buoys"}, {83: "for free", 163: "in winter"}]),
    ]
    markdown, expected = ruled_page(tmp_path / "a.pdf", 2, rows)
    assert words(markdown) == expected
    assert markdown.startswith(f"# {TITLE}\n")


def test_a_line_across_a_table_is_not_copied_into_each_column(tmp_path):
    passage = "Dues that each kind of ship has paid here"
    rows = [
        ("cells", [{83: passage}]),
        ("cells", [{83: "Kind", 163: "Summer", 243: "Winter"}]),
        ("cells", [{83: "Tugs and all other boats that work in port"}]),
        ("box", [{83: "Ferries and all other boats that carry cars"}]),
        ("cells", [{50: "Note", 83: "Barges and all boats with no engine at all"}]),
        ("cells", [{83: "Yachts", 163: "110", 243: "120"}]),
    ]
    markdown, expected = ruled_page(tmp_path / "a.pdf", 3, rows)
    assert words(markdown) == expected
    assert passage in markdown
    assert "| Kind | Summer | Winter |" in markdown
    assert "| Yachts | 110 | 120 |" in markdown


@pytest.mark.parametrize("angle", [90, 270])
def test_rotated_text_is_kept_in_its_own_order(tmp_path, angle):
    sheet = files.canvas.Canvas(str(path := tmp_path / "a.pdf"))
    sheet.drawString(60, 800, "Ships pay their dues on arrival.")
    sheet.translate(300, 400)
    sheet.rotate(angle)
    for height, ship, due in [(40, "Tugs", "110 euros"), (0, "Ferries", "120 euros")]:
        sheet.drawString(-150, height, ship)
        sheet.drawString(50, height, due)
    sheet.save()
    text = " ".join(markdown_of(path).split())
    assert text.endswith("Ships pay their dues on arrival. Tugs 110 euros Ferries 120 euros")


def test_a_watermark_is_read_and_repair_keeps_only_its_first_copy(tmp_path):
    sheet = files.canvas.Canvas(str(path := tmp_path / "a.pdf"))
    for number, topic in enumerate(files.TOPICS, 1):
        sheet.drawString(60, 700, f"Mind the {topic}, as the harbour master has asked.")
        sheet.drawString(60, 30, f"Page {number}")
        sheet.rotate(45)
        sheet.drawString(400, 100, "Draft copy")
        sheet.showPage()
    sheet.save()
    assert markdown_of(path).count("Draft copy") == len(files.TOPICS)
    text = " ".join(chunk.text for chunk in chunk_folder(HybridChunker(), tmp_path))
    assert text.count("harbour master") == len(files.TOPICS)
    assert text.count("Draft copy") == 1
    assert "Page" not in text


def test_a_number_alone_in_the_middle_of_a_line_is_kept(tmp_path):
    sheet = files.canvas.Canvas(str(path := tmp_path / "a.pdf"))
    sheet.setFontSize(10)
    sheet.drawString(60, 700, "The number of berths is")
    sheet.drawString(294, 650, "42")
    sheet.save()
    assert words(markdown_of(path)) == words("The number of berths is 42")


def test_a_contract_keeps_the_clauses_that_the_parser_took_for_a_table(data):
    markdown = markdown_of(data / "drive" / "cloud-terms.pdf")
    start, end = markdown.index("## 16. Limitations of Liability"), markdown.index("Page | 3")
    section = markdown[start:end]
    assert "|" not in section
    assert section.count("incidental, reliance or consequential damages") == 1
    assert (
        "\n\n16.3. Exceptions and Enhanced Cap. Sections 16.1 (General Cap) and 16.2 (Consequential"
        " Damages Waiver) will not apply to Enhanced Claims or Uncapped Claims. For all Enhanced"
    ) in section
    assert (
        "\n\n16.4. Nature of Claims. The waivers and limitations in this Section 16 apply"
        " regardless of the form of action, whether in contract, tort (including negligence),"
    ) in section
