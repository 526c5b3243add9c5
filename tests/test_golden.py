"""What releases promise to keep: the boundaries.

A change to the JSON files in golden/ makes users embed again. Write them anew, with
`python tests/test_golden.py DATA`, only for a new setting or to correct a wrong result.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

import pinned
import pytest
from conftest import read_corpus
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


def golden(name):
    return json.loads((HERE / f"golden/{name}.json").read_text(encoding="utf-8"))


def snapshot(case):
    """The spans, to read, and a digest of every field."""
    setting, unit = case.split()
    if unit == "default":
        chunks = create_chunker(setting).chunk(DOCUMENT * 4)
    elif unit == "cl100k_base":
        chunks = create_chunker(setting, size=50, tokenizer=unit).chunk(DOCUMENT)
    else:
        chunks = build(setting, unit, SIZES[unit]).chunk(DOCUMENT)
    digest = hashlib.sha256(json.dumps([chunk.to_dict() for chunk in chunks]).encode()).hexdigest()
    return " ".join(f"{chunk.start}-{chunk.end}" for chunk in chunks) + f" #{digest[:8]}"


@pytest.mark.parametrize("case", CASES)
def test_boundaries_have_not_moved(case, request):
    if "cl100k_base" in case:
        request.getfixturevalue("vocabularies")
    assert snapshot(case) == golden("boundaries")[case]


@pytest.mark.parametrize("name", pinned.PROBES)
def test_constants_have_not_moved(name, request):
    if pinned.PROBES[name][0].get("tokenizer") == "cl100k_base":
        request.getfixturevalue("vocabularies")
    assert pinned.probe(name) == golden("probes")[name]


def test_the_corpus_has_not_moved(corpus, vocabularies):
    found, expected = pinned.corpus_digests(corpus), golden("corpus")
    differing = [name for name in found | expected if found.get(name) != expected.get(name)]
    assert not differing, "other chunks for " + ", ".join(differing)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    os.environ["TIKTOKEN_CACHE_DIR"] = str(data / "tiktoken")
    for name, values in {
        "boundaries": {case: snapshot(case) for case in CASES},
        "probes": {name: pinned.probe(name) for name in pinned.PROBES},
        "corpus": pinned.corpus_digests(read_corpus(data)),
    }.items():
        (HERE / f"golden/{name}.json").write_text(json.dumps(values, indent=0) + "\n")
