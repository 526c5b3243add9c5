"""A table's real header: below titles, over several rows, and without placeholders."""

import pytest
from case_checks import bodies, tables

from streamchunk import HybridChunker


def pipes(*rows):
    rule = ",".join(["---"] * (rows[0].count(",") + 1))
    return "".join(f"| {row.replace(',', ' | ')} |\n" for row in [rows[0], rule, *rows[1:]])


def html(*rows):
    cells = ["".join(f"<td>{cell}</td>" for cell in row.split(",")) for row in rows]
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>\n"


def head_of(document):
    """The text above the table, its header and its first row."""
    (body,) = bodies(HybridChunker(), document)
    ((header, first, *_),) = tables(body)
    return body.partition("|")[0].strip(), ",".join(header), ",".join(first)


@pytest.mark.parametrize("write", [pipes, html])
@pytest.mark.parametrize(
    "rows, caption, header",
    [
        ([",,", "Sales,,", "Zone,Won,Lost", "North,4,5"], "**Sales**", "Zone,Won,Lost"),
        (
            ["Sales,,", "(in EUR),,", ",2023,2022", "North,4,5"],
            "**Sales — (in EUR)**",
            ",2023,2022",
        ),
        (["Crew,Crew,Crew", "Name,Role,Watch", "Ann,cook,late"], "**Crew**", "Name,Role,Watch"),
        (["Crew,,", "Name,Role,Watch", "Ann,Cook,Late"], "**Crew**", "Name,Role,Watch"),
        (["Crew,,", ",,", "Hand,Post,Watch", "Ann,Cook,Late"], "**Crew**", "Hand,Post,Watch"),
        ([",,", "Crew,,", "Hand,Post,Watch", "Ann,Cook,Late"], "**Crew**", "Hand,Post,Watch"),
        (["Crew,,", "No,Hand,Post", "1,Ann,Cook"], "**Crew**", "No,Hand,Post"),
        (["All who are aboard,,", "A,B,C", "Ann,Cook,Late"], "**All who are aboard**", "A,B,C"),
        (["Crew,", "**Name**,**Role**", "Ann,cook"], "**Crew**", "**Name**,**Role**"),
        ([",Year,", ",2023,2022", "North,4,5"], "", ",Year 2023,Year 2022"),
        ([",Q1,,Q2,", "Zone,A,B,A,B", "North,4,5,6,7"], "", "Zone,Q1 A,Q1 B,Q2 A,Q2 B"),
        (["Zone,Q1,Q1", "Zone,A,B", "North,4,(5)"], "", "Zone,Q1 A,Q1 B"),
        (["Name,Reach,", ",Phone,Mail", "Ann,no,yes"], "", "Name,Reach Phone,Reach Mail"),
        ([",2023,2022", ",€m,€m", "North,4,5"], "", ",2023 €m,2022 €m"),
        ([",2023,,2022,", "North,$,4,$,5"], "", ",2023,2023,2022,2022"),
        (["Sales,Unnamed: 1", "NaN,NaN", "Zone,Chief", "North,Ann"], "**Sales**", "Zone,Chief"),
        (
            ["Unnamed: 0,Unnamed: 1,Unnamed: 2", "NaN,Sales,NaN", "NaN,Zone,Won", "NaN,North,4"],
            "**Sales**",
            ",Zone,Won",
        ),
        (
            ["Sales,Unnamed: 1,Unnamed: 2,Unnamed: 3", "Tax,19%,NaN,NaN", "Zone,A,B,C", "N,1,2,3"],
            "**Sales — Tax 19%**",
            "Zone,A,B,C",
        ),
    ],
)
def test_the_real_header_is_found(write, rows, caption, header):
    assert head_of(write(*rows)) == (caption, header, rows[-1].replace("NaN", ""))


@pytest.mark.parametrize("write", [pipes, html])
@pytest.mark.parametrize(
    "rows",
    [
        [",Free,Pro", "Support,Mail,Phone", "Seats,1,10"],
        [",Alder,Birch", "Founded,2019,2021", "Boats,1,10"],
        ["Costs,", "Rent,100", "Fuel,20"],
        ["Fish,Fish", "Pike,Esox", "Carp,Cyprinus"],
        ["Name,Mark,", "Ann,good,yes", "Bob,5,no"],
        ["Col1,Col2", "a,b", "1,2"],
        ["Name,Col2", "Ann,cook"],
        ["Col1,Small,Large", "Fare,2,3"],
        ["x,abs(x)", "NaN,NaN", "-1,1"],
        ["Task,,", "Paint the hull,Ann,Monday", "Mend the sail,Bob,Friday"],
        ["Things to do,,", "paint,Ann,open", "sand,Bob,done", "wax,Cy,open"],
        ["Task,,", "Paint,Ann,Soon", "Sand,Bob,later"],
    ],
)
def test_a_first_row_stays_the_header_without_evidence(write, rows):
    assert head_of(write(*rows)) == ("", rows[0], rows[1])


def test_a_row_unlike_the_text_below_it_is_the_header():
    document = pipes("Crew,,", "Hand,Post,Berth", "Ann,Cook,B2", "Bob,Mate,C1")
    assert head_of(document) == ("**Crew**", "Hand,Post,Berth", "Ann,Cook,B2")


@pytest.mark.parametrize(
    "written, header",
    [("|Col1|Small|Large|", ",Small,Large"), ("|Col1|Col2|Col3|", "Col1,Col2,Col3")],
)
def test_an_unpadded_column_number_among_names_is_a_placeholder(written, header):
    assert head_of(f"{written}\n|---|---|---|\n|Fare|2|3|\n")[1] == header


@pytest.mark.parametrize("write", [pipes, html])
def test_a_saved_data_frame_keeps_its_nan(write):
    assert head_of(write("Unnamed: 0,Sum,Result", "0,0/0,NaN")) == ("", ",Sum,Result", "0,0/0,NaN")


def test_each_part_has_the_caption_and_the_header():
    rows = [f"Zone {n},{n}0,{n}1" for n in range(1, 30)]
    document = pipes("Sales,,", ",Year,", ",2023,2022", *rows)
    parts = [chunk.text for chunk in HybridChunker(size=50).chunk(document)]
    assert len(parts) > 3
    assert all(part.startswith("**Sales**\n\n| | Year 2023 | Year 2022 |\n") for part in parts)


def test_held_rows_keep_their_page():
    document = pipes("Name,", "Ann,cook", "Bob,mate") + "\f| Cy | pilot |\n\nAll aboard.\n"
    first = HybridChunker(size=12, page_marker=True).chunk(document)[0]
    assert "Ann" in first.body and first.page == first.end_page == 1


def test_rows_with_no_figures_are_held_only_so_long():
    stream = HybridChunker(size=20).incremental()
    assert stream.push(pipes("Name,", *["Ann,cook"] * 600))
