"""Each format: its text under its headings and on its pages, and nothing that is hidden."""

import json

import office_files as files
import pytest
from office_files import TOPICS, docx, openpyxl, pptx

from streamchunk import DecodeError, HybridChunker, RecursiveChunker
from streamchunk.convert import ConversionWarning, to_markdown
from streamchunk.sync import chunk_folder


def chunks_of(path, **options):
    return list(chunk_folder(HybridChunker(**options), path.parent, include=[path.name]))


def text_of(path, **options):
    return "\n".join(chunk.text for chunk in chunks_of(path, **options))


def holder(chunks, phrase):
    (chunk,) = [each for each in chunks if phrase in each.body]
    return chunk


def manual(path):
    pages = [
        [
            "Harbour handbook, winter issue",
            (f"{n} All about {topic}", 18),
            f"Mind the {topic}.",
            f"Page {n}",
        ]
        for n, topic in enumerate(TOPICS, 1)
    ]
    return files.pdf(path, pages)


def test_a_pdf_has_pages_and_headings_and_is_repaired(tmp_path):
    chunks = chunks_of(manual(tmp_path / "a.pdf"))
    chunk = holder(chunks, "Mind the tugs")
    assert (chunk.doc_id, chunk.page, chunk.headings[-1]) == ("a.pdf", 3, "3 All about tugs")
    assert "Mind the tugs" in "".join(to_markdown(tmp_path / "a.pdf"))[chunk.start : chunk.end]
    assert sum(each.body.count("winter issue") for each in chunks) <= 1


def test_repair_and_pages_can_be_turned_off(tmp_path):
    path = manual(tmp_path / "a.pdf")
    assert text_of(path, repair=False).count("winter issue") == len(TOPICS)
    assert {chunk.page for chunk in chunks_of(path, page_marker=False)} == {None}
    assert holder(chunks_of(path, markup="keep"), "Mind the tugs").page == 3
    assert any(
        "Mind the tugs" in chunk.text for chunk in chunk_folder(RecursiveChunker(), tmp_path)
    )


def test_the_outline_outranks_fonts(tmp_path):
    pages = [
        [("Port rules", 24), "They bind every ship."],
        ["Moorings", "Tie up fore and aft.", ("so says the harbour master,", 18), "Use fenders."],
        ["Night watch", "Show a white light."],
    ]
    outline = [("Moorings", 0, 2), ("Night watch", 1, 3)]
    chunks = chunks_of(files.pdf(tmp_path / "a.pdf", pages, outline))
    assert holder(chunks, "fenders").headings == ("Port rules", "Moorings")
    assert holder(chunks, "white light").headings == ("Port rules", "Moorings", "Night watch")


def test_bookmarks_that_name_no_heading_are_passed_over(tmp_path):
    path = files.pdf(tmp_path / "a.pdf", [["Tie up fore and aft."]], [("_Hlk4711", 0, 1)])
    assert text_of(path) == "# a\n\nTie up fore and aft."


def test_scanned_pages_are_named_and_blank_ones_are_not(tmp_path):
    path = files.pdf(tmp_path / "a.pdf", [["Tie up."], None, [], ["Cast off."]])
    with pytest.warns(ConversionWarning, match=r"a\.pdf: scanned pages .*: 2$"):
        assert holder(chunks_of(path), "Cast off").end_page == 4


@pytest.mark.slow
def test_a_long_pdf_streams_to_its_last_page(tmp_path):
    pages = [[f"The {TOPICS[n % 8]} of quay q{n * 7919:x}z are sound."] for n in range(1, 1201)]
    pieces = to_markdown(files.pdf(tmp_path / "a.pdf", pages))
    assert next(pieces).startswith("<!-- page 1 of 1200 -->")
    assert f"q{1200 * 7919:x}z" in list(pieces)[-1]


def test_word_shows_nothing_hidden(tmp_path):
    document = docx.Document()
    document.add_heading("Dues")
    paragraph = document.add_paragraph("Ships pay ")
    paragraph.add_run("SECRET ").font.hidden = True
    document.styles.add_style("Quiet", 2).font.hidden = True
    document.styles.add_style("Quieter", 2).base_style = document.styles["Quiet"]
    paragraph.add_run("SECRET ", "Quieter")
    shown = paragraph.add_run("on arrival.", "Quiet")
    shown.font.hidden = False
    document.add_comment(shown, "SECRET")
    document.save(path := tmp_path / "a.docx")
    deletion = '<w:del w:id="9" w:author="A"><w:r><w:delText>SECRET</w:delText></w:r></w:del>'
    files.with_part_changed(
        path, "word/document.xml", "</w:p><w:sectPr", f"{deletion}</w:p><w:sectPr"
    )
    assert text_of(path) == "# Dues\n\nShips pay on arrival."


def test_open_text_shows_nothing_hidden(tmp_path):
    from odf import office, style, text
    from odf.opendocument import OpenDocumentText

    document, quiet = OpenDocumentText(), style.Style(name="Quiet", family="text")
    quiet.addElement(style.TextProperties(display="none"))
    document.automaticstyles.addElement(quiet)
    paragraph, comment = text.P(text="Ships pay "), office.Annotation()
    comment.addElement(text.P(text="SECRET"))
    paragraph.addElement(text.Span(stylename=quiet, text="SECRET "))
    paragraph.addElement(comment)
    paragraph.addText("on arrival.")
    section = text.Section(name="s", display="none")
    section.addElement(text.P(text="SECRET"))
    for element in (text.H(outlinelevel=1, text="Dues"), paragraph, section):
        document.text.addElement(element)
    document.save(str(path := tmp_path / "a.odt"))
    assert text_of(path) == "# Dues\n\nShips pay on arrival."


def test_rich_text_shows_nothing_hidden(tmp_path):
    (path := tmp_path / "a.rtf").write_bytes(
        rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Ships {\v SECRET \'e9}pay \v SECRET \v0 on "
        rb"{\deleted SECRET }{\*\annotation SECRET}arrival.\par}"
    )
    assert text_of(path) == "# a\n\nShips pay on arrival."


@pytest.mark.parametrize("ending", ["epub", "html"])
def test_pages_of_html_show_nothing_hidden(tmp_path, ending):
    body = (
        '<h1>Dues</h1><p>Ships pay <span hidden="">SECRET </span>on arrival.<!-- SECRET --></p>'
        '<p style="display: none">SECRET</p><script>SECRET</script><p>Write &lt;div&gt; so.</p>'
    )
    path = tmp_path / f"a.{ending}"
    files.book(path, body) if ending == "epub" else path.write_text(body)
    assert text_of(path) == "# Dues\n\nShips pay on arrival.\n\nWrite <div> so."


def test_each_slide_is_a_section_on_its_page(tmp_path):
    from pptx.chart.data import CategoryChartData
    from pptx.enum.chart import XL_CHART_TYPE

    deck = pptx.Presentation()
    first, hidden, bare, drawn = (
        deck.slides.add_slide(deck.slide_layouts[n]) for n in (1, 1, 6, 5)
    )
    first.shapes.title.text, first.placeholders[1].text = "Budget", "Dredging <b> costs rise\n# 2"
    first.notes_slide.notes_text_frame.text = "Mention the crane."
    hidden.shapes.title.text = "SECRET"
    hidden.element.set("show", "0")
    group = bare.shapes.add_group_shape()
    group.shapes.add_textbox(0, 4_000_000, 9, 9).text = "Two pilots retire"
    (box := bare.shapes.add_textbox(0, 0, 9, 9)).text = "SECRET"
    box.element.find("*/{*}cNvPr").set("hidden", "1")
    drawn.shapes.title.text, data = "Traffic", CategoryChartData()
    data.categories = ["May"]
    data.add_series("Ships", [41])
    drawn.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    deck.save(path := tmp_path / "deck.pptx")
    assert [(c.page, c.headings, c.body) for c in chunks_of(path)] == [
        (
            1,
            ("deck", "Budget"),
            "- Dredging <b> costs rise\n- \\# 2\n\n**Note: Speaker notes**\n\nMention the crane.",
        ),
        (3, ("deck",), "Two pilots retire"),
        (4, ("deck", "Traffic"), "| | Ships |\n|---|---|\n| May | 41 |"),
    ]


def test_open_slides(tmp_path):
    from odf import draw, presentation, style, text
    from odf.opendocument import OpenDocumentPresentation

    def frame(words, kind):
        box, outer = draw.TextBox(), draw.Frame(attributes={"class": kind})
        box.addElement(text.P(text=words))
        outer.addElement(box)
        return outer

    deck, quiet = OpenDocumentPresentation(), style.Style(name="Quiet", family="drawing-page")
    quiet.addElement(style.DrawingPageProperties(visibility="hidden"))
    deck.automaticstyles.addElement(quiet)
    hidden, shown = draw.Page(masterpagename="m", stylename=quiet), draw.Page(masterpagename="m")
    notes = presentation.Notes()
    notes.addElement(frame("Smile.", "notes"))
    hidden.addElement(frame("SECRET", "title"))
    for element in (frame("Costs rise.", "outline"), frame("Budget", "title"), notes):
        shown.addElement(element)
    deck.presentation.addElement(hidden)
    deck.presentation.addElement(shown)
    deck.save(str(path := tmp_path / "deck.odp"))
    (chunk,) = chunks_of(path)
    assert (chunk.page, chunk.headings) == (2, ("deck", "Budget"))
    assert chunk.body == "Costs rise.\n\n**Note: Speaker notes**\n\nSmile."


def test_a_sheet_is_a_section_whose_parts_have_the_header(tmp_path):
    rows = [["Winter fares"], [], ["Port", "Share", "Hidden"]]
    path = files.workbook(
        tmp_path / "a.xlsx", rows + [[f"Quay {n}", 0.125, "SECRET"] for n in range(40)]
    )
    book = openpyxl.load_workbook(path)
    sheet = book.active
    for cell in sheet["B"]:
        cell.number_format = "0.0%"
    sheet["A9"], sheet["A10"].comment = "SECRET", openpyxl.comments.Comment("SECRET", "A")
    sheet.row_dimensions[9].hidden = sheet.column_dimensions["C"].hidden = True
    other = book.create_sheet("SECRET")
    other["A1"], other.sheet_state = "SECRET", "hidden"
    book.save(path)
    chunks = chunks_of(path, size=60)
    assert len(chunks) > 1 and {chunk.headings for chunk in chunks} == {("a", "Fares")}
    for chunk in chunks:
        assert "**Winter fares**\n\n| Port | Share |\n|---|---|\n| Quay" in chunk.text
        assert "12.5%" in chunk.text and "SECRET" not in chunk.text


CSV = 'Port,Fare\nAlder,"2,5"\nÅby,3\n'
ROWS = "| Port | Fare |\n|---|---|\n| Alder | 2,5 |\n| Åby | 3 |"


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.replace("\n", "\r").encode("utf-16"),
        "Port;Fare\nAlder;2,5\nÅby;3".encode(),
        "sep=;\nPort;Fare\nAlder;2,5\n\nÅby;3\n;\n".encode(),
        "Port\tFare\nAlder\t2,5\nÅby\t3\n".encode(),
        f"Winter fares\n\n{CSV}".encode(),
        "Fares, in winter;\nPort;Fare\nAlder;2,5\nÅby;3\n".encode(),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, data):
    (path := tmp_path / "a.csv").write_bytes(data)
    assert text_of(path).endswith(f"\n\n{ROWS}")


def test_a_csv_of_one_column_keeps_the_commas_in_its_values(tmp_path):
    (path := tmp_path / "a.csv").write_text("Name\nBerg, Ann\nDahl, Bob; Jr\nCy\n")
    assert text_of(path) == "# a\n\n| Name |\n|---|\n| Berg, Ann |\n| Dahl, Bob; Jr |\n| Cy |"
    path.write_text("Name, Age\nAnn, 41\n")
    assert text_of(path) == "# a\n\n| Name | Age |\n|---|---|\n| Ann | 41 |"


def test_a_csv_in_another_encoding_says_so(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(CSV.encode("cp1252"))
    with pytest.raises(DecodeError, match="save it as UTF-8"):
        chunks_of(path)
    assert "Åby" in "".join(to_markdown(path, encoding="cp1252"))


@pytest.mark.parametrize("cell", ["<!-- a -->", "%% a %%", "[a](b)", "{% a %}", "&amp;", "a_b"])
def test_a_cell_stays_text(tmp_path, cell):
    (path := tmp_path / "a.csv").write_text(f"Sign,Use\n{cell},none\n")
    assert f"| {cell} | none |" in text_of(path)


def test_a_notebook_gives_its_markdown_and_code(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n", "Add them."]},
        {"cell_type": "code", "source": "# sum\nx = '```'", "outputs": [{"text": "SECRET"}]},
        {"cell_type": "code", "source": "SECRET", "metadata": {"tags": ["remove-cell"]}},
    ]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}}
    (path := tmp_path / "a.ipynb").write_text(json.dumps(notebook))
    assert text_of(path) == "# Tides\n\nAdd them.\n\n````python\n# sum\nx = '```'\n````"


@pytest.mark.parametrize(
    "line",
    [
        "Write <!-- a --> so.",
        "<div hidden>Seen</div>",
        "%% Seen %%",
        "Fee $5 %%seen%% and $6.",
        "{% comment %} Seen {% endcomment %}",
        'import Seen from "a";',
        "Seen it. ^a1b2c3",
    ],
)
def test_text_that_looks_like_markup_stays(tmp_path, line):
    assert text_of(files.pdf(tmp_path / "a.pdf", [[line]])).replace("\\", "") == f"# a\n\n{line}"
    assert text_of(files.word(tmp_path / "a.docx", line)).replace("\\", "") == f"# Dues\n\n{line}"


def test_a_pdf_shows_no_comment_or_invisible_text_but_that_of_a_scan(tmp_path):
    def write_invisible(words):
        text = sheet.beginText(60, 700)
        text.setTextRenderMode(3)
        text.textLine(words)
        sheet.drawText(text)

    sheet = files.canvas.Canvas(str(path := tmp_path / "a.pdf"))
    sheet.drawString(60, 780, "Ships pay their dues on arrival at the quay.")
    sheet.drawString(60, 1500, "SECRET")
    sheet.textAnnotation("SECRET", Rect=(60, 500, 200, 520))
    write_invisible("SECRET")
    sheet.showPage()
    write_invisible("Words that OCR has found.")
    sheet.save()
    assert text_of(path).endswith(
        "a\n\nShips pay their dues on arrival at the quay.\n\nWords that OCR has found."
    )


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_facts_above_a_table_are_its_caption(tmp_path, ending):
    rows = [["Author", "Bob"], ["Rate", "19"], [], ["Name", "Age", "City"], ["Ann", "41", "Åby"]]
    if (path := tmp_path / f"a.{ending}").suffix == ".csv":
        path.write_text("\n".join(map(",".join, rows)), "utf-8")
    else:
        files.workbook(path, rows)
    assert "**Author Bob — Rate 19**\n\n| Name | Age | City |\n|---|" in text_of(path)


def test_a_raised_number_does_not_join_the_one_before(tmp_path):
    document = docx.Document()
    document.add_paragraph("About 10").add_run("6").font.superscript = True
    document.save(tmp_path / "a.docx")
    (tmp_path / "a.html").write_text(body := "<p>About 10<sup>6</sup></p>")
    for path in (tmp_path / "a.docx", tmp_path / "a.html", files.book(tmp_path / "a.epub", body)):
        assert text_of(path).endswith("About 10^6")


def test_a_formula_with_no_value_is_warned_of(tmp_path):
    path = files.workbook(tmp_path / "a.xlsx", [["Count", "Twice"], [2, "=A2*2"]])
    with pytest.warns(ConversionWarning, match="no stored value"):
        chunks_of(path)


def test_a_merged_cell_on_a_slide_names_each_of_its_rows(tmp_path):
    deck = pptx.Presentation()
    grid = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(3, 2, 0, 0, 9, 9).table
    for cell, text in zip(grid.iter_cells(), ["Zone", "Won", "North", "4", "", "5"], strict=True):
        cell.text = text
    grid.cell(1, 0).merge(grid.cell(2, 0))
    deck.save(path := tmp_path / "a.pptx")
    assert text_of(path).endswith("| North | 4 |\n| North | 5 |")
