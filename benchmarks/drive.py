"""A folder of PDF, Office and other files, read with no option: facts, words and time.

    python benchmarks/drive.py FOLDER [--show] [--time]

FOLDER has a `facts.json`: phrases, each with its `file`, and the heading that it is `under`, its
`page` or the column header that it goes `with`. The words are read by other libraries than the
converter's: pypdf, openpyxl and the standard library. `--time` needs markitdown[all] and
langchain-text-splitters. Exits with 1 if a target is missed.
"""

import argparse
import html
import json
import os
import re
import subprocess
import sys
import unicodedata
import zipfile
from collections import defaultdict
from pathlib import Path

from common import interleave, speedup, table, verdict

from streamchunk import HybridChunker
from streamchunk.sync import chunk_folder

MIN_FACTS, MIN_WORDS, MAX_TIME = 0.87, 0.99, 0.5
TEXT_PARTS = re.compile(r"word/document\.xml|ppt/slides/slide\d+\.xml|.*\.x?html")
NO_TEXT = re.compile(
    r"(?s)<(head|script|style|w:instrText|w:delText|p:attrName|a:tableStyleId|wp:\w+)\b[^>]*(?<!/)>.*?</\1>"
)
INLINE_TAG = re.compile(r"</?(?:[wa]:(?!p\b|br\b|tab\b)\w+|span|a|em|i|b|strong|abbr|code)\b[^>]*>")
THEIRS = """
import sys
from markitdown import MarkItDown
from peers import langchain_pair
convert, split = MarkItDown().convert, langchain_pair(1000)
for path in sys.argv[1:]:
    split(convert(path).text_content)
"""


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def is_met(fact, chunk):
    return (
        letters(fact["text"]) in letters(chunk.text)
        and (not fact["under"] or letters(fact["under"]) in letters(" ".join(chunk.headings)))
        and (not fact["page"] or (chunk.page or 0) <= fact["page"] <= (chunk.end_page or 0))
        and (not fact["with"] or letters(fact["with"]) in letters(chunk.text))
    )


def original_text(path):
    def untagged(markup):
        return html.unescape(re.sub(r"<[^>]*>", " ", INLINE_TAG.sub("", NO_TEXT.sub("", markup))))

    if path.suffix == ".pdf":
        from pypdf import PdfReader

        return " ".join(page.extract_text() for page in PdfReader(path).pages)
    if path.suffix == ".xlsx":
        from openpyxl import load_workbook

        sheets = [
            each for each in load_workbook(path, data_only=True) if each.sheet_state == "visible"
        ]
        return " ".join(str(cell) for each in sheets for row in each.values for cell in row if cell)
    if path.suffix == ".ipynb":
        return " ".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            names = filter(TEXT_PARTS.fullmatch, archive.namelist())
            return " ".join(untagged(archive.read(name).decode()) for name in names)
    text = path.read_text("utf-8")
    return untagged(text) if path.suffix == ".html" else text


def time_ratio(paths):
    def run(*arguments):
        environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"}
        command = [sys.executable, *arguments, *map(str, paths)]
        subprocess.run(
            command, check=True, capture_output=True, cwd=Path(__file__).parent, env=environment
        )

    cases = {"ours": lambda: run("-m", "streamchunk", "chunk"), "theirs": lambda: run("-c", THEIRS)}
    return speedup(interleave(cases, 3), "theirs", "ours")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--show", action="store_true", help="print each miss")
    parser.add_argument("--time", action="store_true", help="also time it against markitdown")
    arguments = parser.parse_args()
    facts = json.loads((arguments.folder / "facts.json").read_bytes())
    names = sorted({fact["file"] for fact in facts})
    chunks, unrepaired = defaultdict(list), defaultdict(list)
    for found, chunker in ((chunks, HybridChunker()), (unrepaired, HybridChunker(repair=False))):
        for chunk in chunk_folder(chunker, arguments.folder, include=names):
            found[chunk.doc_id].append(chunk)

    missed = [f for f in facts if not any(is_met(f, chunk) for chunk in chunks[f["file"]])]
    words, lost = 0, {}
    for name in names:
        ours = letters(" ".join(chunk.text for chunk in unrepaired[name]))
        theirs = re.findall(r"[^\W_]+", original_text(arguments.folder / name))
        absent = {word for word in set(theirs) if letters(word) not in ours}
        words, lost[name] = words + len(theirs), [word for word in theirs if word in absent]
    if arguments.show:
        for fact in missed:
            holders = [c for c in chunks[fact["file"]] if letters(fact["text"]) in letters(c.text)]
            print(fact, [(chunk.headings, chunk.page) for chunk in holders])
        print(
            *(f"{name}: {len(each)} {each[:20]}" for name, each in lost.items() if each), sep="\n"
        )

    met, kept = 1 - len(missed) / len(facts), 1 - sum(map(len, lost.values())) / words
    rows = [
        (f"Facts, of {len(facts)}", f"{met:.1%}", met >= MIN_FACTS),
        (f"Words, of {words:,}", f"{kept:.2%}", kept >= MIN_WORDS),
    ]
    if arguments.time:
        ratio = time_ratio([arguments.folder / name for name in names])
        rows.append(("Time, to markitdown with LangChain", f"{ratio:.2f}", ratio < MAX_TIME))
    table(["", "Result", "Target"], [(name, value, verdict(ok)) for name, value, ok in rows])
    return int(not all(ok for *_, ok in rows))


if __name__ == "__main__":
    sys.exit(main())
