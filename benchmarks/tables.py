"""The share of chunks with figures that also hold the header of each figure's column.

    python benchmarks/tables.py [--show]

It writes seeded workbooks and Word statements in the layouts that accountants use, and converts
them with markitdown. No figure occurs twice, so its column is known without asking any chunker.
Chunks have 256 cl100k_base tokens, or 768 characters for LangChain. We chose the layouts, so the
result shows the mechanism, and not a share of real files.

It needs markitdown[docx,xlsx] and python-docx; docling's chunker takes part if it is installed.
"""

import argparse
import io
import os
import random
import re
from itertools import count

from common import table
from peers import langchain_pair, token_counter

from streamchunk import HybridChunker

FIGURE = re.compile(r"\b7\d{5}\b")
ITEMS = "Freight Fuel Wages Berths Repairs Insurance Pilotage Towage Stores Interest".split()
YEARS = ["2023", "2022", "2021"]
TOKENS = 256
# The rows above the body. `<` is a cell that is merged into the one on its left.
LAYOUTS = {
    "Header in the first row": [["Item", *YEARS]],
    "Below a title and a blank row": [["Harbour costs", "<", "<", "<"], [""] * 4, ["Item", *YEARS]],
    "Below a group's name": [["", "Year ended June 30", "<", "<"], ["(In thousands)", *YEARS]],
    "Below a title and a group's name": [
        ["Harbour costs", "", "", ""],
        ["", "Year ended June 30", "<", "<"],
        ["", *YEARS],
    ],
}


def workbook(rows):
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None if cell in ("", "<") else cell for cell in row])
    book.save(file)
    return file, ".xlsx"


def statement(rows):
    from docx import Document

    document, file = Document(), io.BytesIO()
    document.add_heading("Financial statements")
    grid = document.add_table(0, len(rows[0]))
    for row in rows:
        cells = list(grid.add_row().cells)
        for column, text in enumerate(row):
            if text == "<":
                cells[column] = cells[column - 1].merge(cells[column])
            else:
                cells[column].text = str(text)
    document.save(file)
    return file, ".docx"


def converted(head, rng, figures, year_of):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from markitdown import MarkItDown

    converter = MarkItDown()
    for write in [workbook, statement] * 3:
        body = [
            [f"{rng.choice(ITEMS)}, quay {n}", *(next(figures) for _ in YEARS)]
            for n in range(rng.randrange(20, 90))
        ]
        year_of |= {str(f): year for row in body for f, year in zip(row[1:], YEARS, strict=True)}
        file, ending = write(head + body)
        file.seek(0)
        yield converter.convert_stream(file, file_extension=ending).text_content


def docling():
    import tiktoken
    from docling.backend.md_backend import MarkdownDocumentBackend
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument
    from docling_core.transforms.chunker.hybrid_chunker import HybridChunker as Theirs
    from docling_core.transforms.chunker.tokenizer.openai import OpenAITokenizer

    encoding = tiktoken.get_encoding("cl100k_base")
    chunker = Theirs(tokenizer=OpenAITokenizer(tokenizer=encoding, max_tokens=TOKENS))

    def chunk(text):
        file = io.BytesIO(text.encode())
        source = InputDocument(file, InputFormat.MD, MarkdownDocumentBackend, filename="a.md")
        document = MarkdownDocumentBackend(source, io.BytesIO(text.encode())).convert()
        return [chunker.contextualize(each) for each in chunker.chunk(document)]

    return chunk


def share(chunk, documents, year_of, show):
    texts = [text for document in documents for text in chunk(document) if FIGURE.search(text)]
    missed = [text for text in texts if any(year_of[f] not in text for f in FIGURE.findall(text))]
    if show and missed:
        print(missed[0], end="\n\n")
    return f"{1 - len(missed) / len(texts):.0%} of {len(texts)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="print a chunk of each that misses")
    show = parser.parse_args().show
    ours = HybridChunker(size=TOKENS, tokenizer=token_counter())
    chunkers = {
        "streamchunk": lambda text: [chunk.text for chunk in ours.chunk(text)],
        "LangChain": langchain_pair(3 * TOKENS),  # characters
    }
    try:
        chunkers["docling"] = docling()
    except ImportError as error:
        print(f"docling is left out: {error}")
    rng, figures, year_of, rows = random.Random(1), count(700_001), {}, []
    for name, head in LAYOUTS.items():
        documents = list(converted(head, rng, figures, year_of))
        rows.append([name, *(share(each, documents, year_of, show) for each in chunkers.values())])
    table(["Layout", *chunkers], rows)


if __name__ == "__main__":
    main()
