"""What releases promise to keep: the boundaries.

A change to the JSON files in golden/ makes users embed again. `python tests/test_golden.py DATA`
writes them anew and lists what changed: run it only for a new setting, or to correct a result.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

import pinned
import pinned_clean
import pytest
from conftest import read_corpus, read_folder, read_sites
from test_contract import SETTINGS, build

from streamchunk import create_chunker

HERE = Path(__file__).parent
DOCUMENT = (HERE / "golden/guide.md").read_bytes()
SIZES = {"words": 20, "approx-tokens": 32, "chars": 130, "tiktoken": 110}
CASES = [f"{setting} {unit}" for setting in SETTINGS for unit in SIZES]
CASES += [
    f"{strategy} default"
    for strategy in sorted({s["strategy"] for s in SETTINGS.values()} - {"semantic"})
]
CASES += ["window cl100k_base", "hybrid cl100k_base"]
PROBES = pinned.PROBES | pinned_clean.PROBES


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


def probe(name):
    options, documents = PROBES[name]
    chunker = create_chunker(**options)
    return digest(chunk for document in documents for chunk in chunker.chunk(document))


def digests(documents, settings, share=1):
    """One for each document, over every `share`th setting, which differs between neighbours."""
    chunkers = [create_chunker(**options) for options in settings]
    return {
        name: digest(c for each in chunkers[number % share :: share] for c in each.chunk(document))
        for number, (name, document) in enumerate(documents.items())
    }


REAL_DOCUMENTS = {
    "corpus": lambda data: digests(read_corpus(data), pinned.CORPUS_SETTINGS, 5),
    "sites": lambda data: digests(read_sites(data), pinned_clean.SITE_SETTINGS),
    "links": lambda data: digests(read_sites(data), pinned_clean.KEPT_BESIDE, 2),
    "paged": lambda data: digests(read_folder(data / "paged"), [pinned_clean.REPAIRED]),
}


def differing(found, expected):
    return [name for name in found | expected if found.get(name) != expected.get(name)]


@pytest.mark.parametrize("case", CASES)
def test_boundaries_have_not_moved(case, request):
    if "cl100k_base" in case:
        request.getfixturevalue("vocabularies")
    assert snapshot(case) == golden("boundaries")[case]


@pytest.mark.parametrize("name", PROBES)
def test_constants_have_not_moved(name, request):
    if PROBES[name][0].get("tokenizer") == "cl100k_base":
        request.getfixturevalue("vocabularies")
    assert probe(name) == golden("probes")[name]


@pytest.mark.parametrize("name", REAL_DOCUMENTS)
def test_real_documents_have_not_moved(name, data, vocabularies):
    moved = differing(REAL_DOCUMENTS[name](data), golden(name))
    assert not moved, "other chunks for " + ", ".join(moved)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    os.environ["TIKTOKEN_CACHE_DIR"] = str(data / "tiktoken")
    for name, values in {
        "boundaries": {case: snapshot(case) for case in CASES},
        "probes": {name: probe(name) for name in PROBES},
        **{name: find(data) for name, find in REAL_DOCUMENTS.items()},
    }.items():
        for key in differing(values, before := golden(name)):
            print("new" if key not in before else "changed" if key in values else "gone", name, key)
        (HERE / f"golden/{name}.json").write_text(json.dumps(values, indent=0) + "\n")
