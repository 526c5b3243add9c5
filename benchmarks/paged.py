"""What `repair` makes of whole converted PDFs, against the labels of their lines.

    python benchmarks/paged.py [--show] FOLDER

FOLDER holds NAME.md and NAME.truth.json, with the line numbers of `furniture`, `contents` and
`unsure`. The oracle sees only chunks: a line is left if the chunks around it hold its letters.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from pathlib import Path

from common import interleave, speedup, table, verdict

from streamchunk import HybridChunker

SIZE = 200
MARKUP = re.compile(r"<!--.*?-->|</?[a-z]+>|\]\([^)]*\)|^--- end of page.*|^ *```.*")
SPLIT = re.compile(r"([^\W\d_]{2,})-\s+([^\W\d_]{2,})")


def letters(text):
    return "".join(re.findall(r"[^\W_]", unicodedata.normalize("NFKC", MARKUP.sub("", text))))


def lines_left(lines, chunks, is_body):
    """Each line takes its letters out of the chunks around it, the body's lines first."""
    texts = [letters("".join(map(letters, chunk.body.split("\n")))) for chunk in chunks]
    titles = [
        [letters(title) for title in chunk.headings if not n or title not in chunks[n - 1].headings]
        for n, chunk in enumerate(chunks)
    ]
    left = set()
    for number in sorted(lines, key=lambda n: (not is_body(n), -len(lines[n]))):
        own = [n for n, c in enumerate(chunks) if c.start_line <= number <= c.end_line]
        wanted = lines[number]
        if whole := next(([n] for n in own if wanted in texts[n]), None):
            texts[whole[0]] = texts[whole[0]].replace(wanted, "|", 1)
        elif len(own) > 1 and wanted[:12] in "".join(texts[n] for n in own):
            pass  # it is cut
        else:
            below = next((n for n, c in enumerate(chunks) if c.end_line >= number), len(chunks))
            if not any(wanted in new for new in titles[below : below + 1]):
                continue
        left.add(number)
    return left


def judge(path, chunker, show):
    document = path.read_bytes().decode()
    truth = json.loads(path.with_suffix(".truth.json").read_text())
    kinds = {number: kind for kind, numbers in truth.items() for number in numbers}
    source = dict(enumerate(document.split("\n"), 1))
    lines = {n: own for n, line in source.items() if (own := letters(line.strip("\f")))}
    chunks = chunker.chunk(document)
    left, totals = lines_left(lines, chunks, lambda number: number not in kinds), Counter()
    for number in lines:
        kind = kinds.get(number, "body")
        is_wrong = (number in left) != (kind == "body")
        totals.update({kind: 1, f"wrong {kind}": is_wrong})
        if show and is_wrong and kind != "unsure":
            print(path.stem, number, kind, repr(source[number][:80]))
    told = "\n\n".join(chunk.body for chunk in chunks)
    words = set(re.findall(r"\w+", unicodedata.normalize("NFKC", document).lower()))
    totals["split"] = sum((a + b).lower() in words for a, b in SPLIT.findall(told))
    totals["ligatures"] = len(re.findall("[\ufb00-\ufb06]", told))
    return totals + find_sections(source, kinds, chunks)


def find_sections(source, kinds, chunks):
    """Searches for each numbered heading's title. The best hit should start at that heading."""
    titles = {
        number: found[1]
        for number, line in source.items()
        if number not in kinds and (found := re.match(r"#+ [*_]*\d[\d.]* +([^*_]{4,})", line))
    }
    totals = Counter(searches=len(titles))
    for number, ranking in zip(
        titles, search([c.text for c in chunks], titles.values()), strict=True
    ):
        own = next((chunk for chunk in chunks if chunk.end_line >= number), None)
        totals["found"] += own is not None and chunks[ranking].headings == own.headings
    return totals


def search(texts, queries):
    import bm25s

    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, show_progress=False), show_progress=False)
    for query in queries:
        (terms,) = bm25s.tokenize(query, return_ids=False, show_progress=False)
        yield int(index.get_scores(terms or ["-"]).argmax())


# The figure's name, its count, what that is a part of, and the most that it may be.
FIGURES = [
    (
        "Lines of running headers, footers and page numbers left",
        "wrong furniture",
        "furniture",
        0.2,
    ),
    ("Lines of contents and indexes left", "wrong contents", "contents", 0.15),
    ("Other lines lost", "wrong body", "body", 0.0025),
    ("Words left split that the document has whole elsewhere", "split", None, 20),
    ("Ligatures", "ligatures", None, 0),
    ("Searches for a section's title that find it first", "found", "searches", 1),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    paths = [
        p for p in sorted(arguments.folder.glob("*.md")) if p.with_suffix(".truth.json").exists()
    ]
    # The baseline has the pages and headings that `repair` turns on, so that only repairs differ.
    chunkers = {
        "clean": HybridChunker(size=SIZE, page_marker=True, infer_headings=True),
        "repair": HybridChunker(size=SIZE, repair=True),
    }
    totals = [
        sum((judge(path, chunker, arguments.show and chunker.repair) for path in paths), Counter())
        for chunker in chunkers.values()
    ]
    rows = []
    for name, part, whole, most in FIGURES:
        cells = [f"{n[part]:,}" + (f" of {n[whole]:,}" if whole else "") for n in totals]
        rows.append([name, *cells, verdict(totals[1][part] <= most * (totals[1][whole] or 1))])
    documents = [path.read_bytes().decode() for path in paths]
    cases = {name: lambda c=each: list(map(c.chunk, documents)) for name, each in chunkers.items()}
    cost = speedup(interleave(cases, 5), "clean", "repair")
    rows.append(["Time", "1", f"{cost:.2f}", verdict(cost <= 1.5)])
    table([f"{len(paths)} files", "Without `repair`", "With it", "Target"], rows)


if __name__ == "__main__":
    main()
