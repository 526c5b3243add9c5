"""Which chunks this release gives, so that a change shows what it moves.

`python tests/test_golden.py DATA` writes the files in golden/ anew. Read their diff, and the chunks
that it names, and say in the changelog which documents get other chunks.
"""

import hashlib
import json
import os
import re
import sys
from pathlib import Path

import pytest
from conftest import read_corpus, read_folder, read_sites
from generated import bag_of_words
from test_contract import SETTINGS, build

from streamchunk import create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()
SIZES = {"words": 20, "approx-tokens": 32, "chars": 130, "tiktoken": 110}
STRATEGIES = sorted({options["strategy"] for options in SETTINGS.values()} - {"semantic"})
CASES = [f"{setting} {unit}" for setting in SETTINGS for unit in SIZES]
CASES += [f"{strategy} default" for strategy in STRATEGIES]
CASES += ["window cl100k_base", "hybrid cl100k_base"]


def count_pieces(text):
    return 2 + len(re.findall(r"\w{1,6}|\S", text))


# Each real document goes through the default setting, and through one of these in turn.
OTHER_SETTINGS = [
    *({"strategy": name} for name in STRATEGIES if name != "hybrid"),
    {"markup": "keep", "size": 600, "unit": "chars", "min_size": 200, "overlap": 80},
    {"markup": "keep", "size": 120, "page_marker": True, "slug": "mkdocs", "keywords": 3},
    {"tokenizer": "cl100k_base"},
    {"size": 200, "tokenizer": count_pieces, "overlap": 0.1, "heading_level": 2},
    {"size": 80, "infer_headings": True, "page_marker": True},
    {"size": 100, "links": True, "stable": True},
    {"unit": "chars", "size": 400, "prefix": "{metadata.description}\n{doc_id}: {section}\n\n"},
    {"strategy": "window", "size": 60, "markup": "strip"},
    {"strategy": "window", "tokenizer": "o200k_base", "markup": "keep", "slug": "vitepress"},
    {"strategy": "sentence", "unit": "approx-tokens", "size": 50, "overlap": 10},
    {"strategy": "semantic", "embed": bag_of_words, "size": 120},
]


def golden(name):
    path = HERE / f"golden/{name}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def digest(chunks):
    """Of every field."""
    rows = json.dumps([chunk.to_dict() for chunk in chunks])
    return hashlib.sha256(rows.encode()).hexdigest()[:8]


def snapshot(case):
    """The spans, to read, and a digest."""
    setting, unit = case.split()
    if unit == "default":
        chunks = create_chunker(setting).chunk(DOCUMENT * 4)
    elif unit == "cl100k_base":
        chunks = create_chunker(setting, size=50, tokenizer=unit).chunk(DOCUMENT)
    else:
        chunks = build(setting, unit, SIZES[unit]).chunk(DOCUMENT)
    return " ".join(f"{chunk.start}-{chunk.end}" for chunk in chunks) + f" #{digest(chunks)}"


def digests(documents, **options):
    """For each document: how many chunks it has, their digest, and that of another setting's."""
    usual, others = create_chunker(**options), [create_chunker(**each) for each in OTHER_SETTINGS]
    found = {}
    for number, (name, document) in enumerate(documents.items()):
        chunks, other = usual.chunk(document), others[number % len(others)].chunk(document)
        found[name] = f"{len(chunks)} {digest(chunks)} {digest(other)}"
    return found


REAL_DOCUMENTS = {
    "corpus": lambda data: digests(read_corpus(data)),
    "sites": lambda data: digests(read_sites(data)),
    "paged": lambda data: digests(read_folder(data / "paged"), repair=True),
}


def differing(found, expected):
    return [name for name in found | expected if found.get(name) != expected.get(name)]


@pytest.mark.parametrize("case", CASES)
def test_boundaries_have_not_moved(case, request):
    if "cl100k_base" in case:
        request.getfixturevalue("vocabularies")
    assert snapshot(case) == golden("boundaries")[case]


@pytest.mark.parametrize("name", REAL_DOCUMENTS)
def test_real_documents_have_not_moved(name, data, vocabularies):
    moved = differing(REAL_DOCUMENTS[name](data), golden(name))
    assert not moved, "other chunks for " + ", ".join(moved)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    os.environ["TIKTOKEN_CACHE_DIR"] = str(data / "tiktoken")
    found = {"boundaries": {case: snapshot(case) for case in CASES}}
    found |= {name: find(data) for name, find in REAL_DOCUMENTS.items()}
    for name, values in found.items():
        for key in differing(values, before := golden(name)):
            print("new" if key not in before else "changed" if key in values else "gone", name, key)
        (HERE / f"golden/{name}.json").write_text(json.dumps(values, indent=0) + "\n")
