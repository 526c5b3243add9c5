"""Recall of our strategies and of other chunkers, on folders of docs/ and questions.jsonl.

    python benchmarks/retrieval.py [--table strategies|stable|clean|converted] SET...

BM25 with Porter stemming, 200-token chunks, no overlap, and a budget of 1,000 cl100k_base tokens.
Visible words are scored, the last table's on copies shaped as a converter's output. No setting
gets the files' names as titles, since the other chunkers cannot.

In those copies all headings have one level and each table is a line of HTML, and a row counts only
in a chunk that also holds its header. Intervals are by paired bootstrap over the questions.
"""

import argparse
from functools import partial
from pathlib import Path
from unittest.mock import patch

import peers
from common import table
from converted import RowsWithHeaders, convert_set

from streamchunk import HybridChunker, WindowChunker, create_chunker
from streamchunk.evaluation import evaluate, read_questions
from streamchunk.evaluation._evaluate import make_budget, rank_settings
from streamchunk.evaluation._retrievers import Retriever

SIZE = 200
STABLE = "`hybrid`, `stable`"
BY_HAND = "LangChain header and recursive, prefix added by hand"
CLEAN, INFERRED = "`hybrid`, `clean`", "`hybrid`, `clean`, `infer_headings`"


def located(split):
    """A function that gives strings in order, as one that gives their spans."""

    def spans(text):
        position = 0
        for part in split(text):
            start = text.index(part, position)
            position = start + len(part)
            yield start, position

    return spans


def langchain_with_prefix():
    """LangChain's header splitter rewrites blanks, so its sections are found by their lines."""
    from langchain_text_splitters import MarkdownHeaderTextSplitter

    by_header = MarkdownHeaderTextSplitter(peers.HEADERS)
    recursive = located(peers.langchain_recursive(SIZE, tokens=True))

    def spans(text):
        end = 0
        for section in by_header.split_text(text):
            lines = [line.strip() for line in section.page_content.split("\n") if line.strip()]
            start = None
            for line in lines:
                # It also drops unprintable characters, so a line may not be found as it is.
                found = text.find(line, end)
                found, line = (found, line) if found >= 0 else _loosely(text, line, end)
                start, end = found if start is None else start, found + len(line)
            path = " > ".join(section.metadata.values())
            for low, high in recursive(text[start:end]) if lines else ():
                prefix = f"# {path}\n\n" if path else ""
                yield start + low, start + high, prefix + text[start + low : start + high]

    return spans


def _loosely(text, line, position):
    for source in text[position:].split("\n"):
        if "".join(filter(str.isprintable, source.strip())).strip() == line:
            return position, source
        position += len(source) + 1
    raise ValueError(f"cannot place {line!r}")


def settings():
    markdown = ("hybrid", "window", "sentence", "hierarchical", "parent_child")
    tokens = {"size": SIZE, "unit": "tokens", "overlap": 0}
    return {
        **{f"`{name}`": create_chunker(name, markup="keep", **tokens) for name in markdown},
        **{f"`{name}`": create_chunker(name, **tokens) for name in ("recursive", "fixed")},
        "`window`, `prefix=False`": WindowChunker(prefix=False, markup="keep", **tokens),
        BY_HAND: langchain_with_prefix(),
        "LangChain recursive": located(peers.langchain_recursive(SIZE, tokens=True)),
        "chonkie recursive": located(peers.chonkie_recursive(SIZE, tokens=True)),
        "semchunk": located(peers.semchunk(SIZE, tokens=True)),
        "semantic-text-splitter": located(peers.semantic_text_splitter(SIZE, tokens=True)),
    }


def clean_settings(infer_headings=False):
    tokens, others = {"size": SIZE, "unit": "tokens"}, settings()
    compared = {name: others[name] for name in ("`hybrid`", BY_HAND, "semantic-text-splitter")}
    compared[CLEAN] = HybridChunker(markup="clean", **tokens)
    if infer_headings:
        compared[INFERRED] = HybridChunker(markup="clean", infer_headings=True, **tokens)
    return compared


def load(folder):
    documents = {
        path.name: path.read_bytes().decode() for path in sorted((folder / "docs").iterdir())
    }
    return documents, read_questions(folder / "questions.jsonl", documents)


def kept(folder):
    return evaluate(*load(folder), settings(), language="porter", title_from=False)


def cleaned(folder):
    return evaluate(*load(folder), clean_settings(), language="porter", title_from=False)


def stable(folder):
    plain, chosen = (
        HybridChunker(size=SIZE, unit="tokens", markup="keep", stable=on) for on in (False, True)
    )
    return evaluate(
        *load(folder), {"`hybrid`": plain, STABLE: chosen}, language="porter", title_from=False
    )


def converter_shaped(folder):
    documents, questions, rows = convert_set(*load(folder))
    compared = clean_settings(infer_headings=True)
    budget = make_budget(1000, None, compared)
    ranker = Retriever("bm25", None, False, "porter", None)
    counting = partial(RowsWithHeaders, rows=rows)
    with patch("streamchunk.evaluation._evaluate.VisibleWords", counting):
        return rank_settings(documents, questions, compared, budget, ranker, title_from=False)


# What scores a set, and the setting that the others are compared with.
TABLES = {
    "strategies": (kept, "`hybrid`"),
    "stable": (stable, "`hybrid`"),
    "clean": (cleaned, CLEAN),
    "converted": (converter_shaped, INFERRED),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--table", choices=TABLES, default="strategies")
    arguments = parser.parse_args()
    run, base = TABLES[arguments.table]
    rows = {name: [name] for name in (base, *settings(), CLEAN, STABLE)}
    for folder in arguments.sets:
        results = {result.name: result for result in run(folder)}
        for name, result in results.items():
            low, high = result.interval_against(results[base])
            gap = f" ({100 * low:+.1f} to {100 * high:+.1f})" * (name != base)
            rows[name].append(f"{100 * result.recall:.1f}{gap}")
    header = [f"Recall, % (95% interval against {base})", *(f.name for f in arguments.sets)]
    table(header, [row for row in rows.values() if row[1:]])


if __name__ == "__main__":
    main()
