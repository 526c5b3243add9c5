"""Which headings of a PDF to trust, judged by the outlines of files that have one.

    python benchmarks/outlines.py [--show] PDF...

The chunks' headings are compared with the outline as pypdf reads it. A copy without its outline
shows what is found from fonts alone. "Others" include real headings that the outline leaves out.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import table
from drive import letters
from liteparse import LiteParse
from pypdf import PdfReader, PdfWriter

from streamchunk import HybridChunker
from streamchunk.sync import chunk_folder

NUMBER = re.compile(r"\A(?:(?:Chapter|Appendix) )?(?:\d+|[A-Z])(?:\.\d+)*\.? ")


def words(title):
    return letters(NUMBER.sub("", title))


def titles(outline):
    for entry in outline:
        yield from titles(entry) if isinstance(entry, list) else [entry.title]


def of_parser(path):
    parser = LiteParse(
        ocr_enabled=False, output_format="markdown", quiet=True, keep_headers_footers=True
    )
    return HybridChunker().chunk("\n\n".join(page.markdown for page in parser.parse(path).pages))


def of_ours(path):
    return chunk_folder(HybridChunker(), path.parent, include=[path.name], title_from=False)


def without_outline(path):
    with tempfile.TemporaryDirectory() as folder:
        writer = PdfWriter()
        writer.append(path, import_outline=False)
        writer.write(Path(folder, path.name))
        return list(of_ours(Path(folder, path.name)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true", help="print what is missed, and others")
    arguments = parser.parse_args()
    ways = {
        "The parser's": of_parser,
        "Ours, without the outline": without_outline,
        "Ours": of_ours,
    }
    counts, listed = Counter(), 0
    for path in arguments.paths:
        wanted = set(map(words, titles(PdfReader(path).outline)))
        listed += len(wanted)
        for name, way in ways.items():
            found = {words(title): title for chunk in way(path) for title in chunk.headings}
            others = [title for key, title in found.items() if key not in wanted]
            counts.update(
                {(name, "found"): len(wanted & set(found)), (name, "others"): len(others)}
            )
        if arguments.show:
            print(path.name, sorted(wanted - set(found))[:12], others[:25], sep="\n  ")
    rows = [(name, counts[name, "found"], counts[name, "others"]) for name in ways]
    table(["Headings", f"Of the outlines' {listed}", "Others"], rows)


if __name__ == "__main__":
    main()
