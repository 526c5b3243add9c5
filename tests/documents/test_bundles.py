"""Many documents in one stream."""

import gc
import json
import random
import tracemalloc

import pytest
from contract import split_at_random

from streamchunk import HybridChunker, OptionError
from streamchunk._settings.titles import title_of
from streamchunk.sync import chunk_bundle, diff

CHUNKER = HybridChunker(size=5, markup="clean")
BAR = "=" * 48
OPEN = "# Kiln\n\nFire it, é.\n\n```sh\nleft open\n"
PAGE = "---\nurl: {}\ndescription: Of {}\n---\n\n# Kiln\n\n---\ntitle: no start\n---\nFire.\n"
FOLDED = PAGE.format(">-\n  https://a.org/b.md", "b")
# Each is a bundle, and its documents.
BUNDLES = {
    "mintlify": (
        "Intro\n\n# A\nSource: https://a.org/a\n\nOne.\n\n```\n\n# B\n\nURL: /b\n" + OPEN
        + "# A\nSource: https://a.org/a\nSource: a friend\n",
        {"doc": "Intro\n\n", "https://a.org/a": "# A\n\nOne.\n\n```\n\n", "/b": "# B\n\n" + OPEN,
         "https://a.org/a-2": "# A\nSource: a friend\n"},
    ),
    "vitepress": (
        PAGE.format("/a.md", "a") + "\n---\n\n" + FOLDED + "# C\nURL: /c\n",
        {"/a.md": PAGE.format("/a.md", "a") + "\n",
         "https://a.org/b.md": FOLDED + "# C\nURL: /c\n"},
    ),
    "gitingest": (
        f"Directory structure:\n└── a/\n\n{BAR}\nFILE: a.md\n{BAR}\n{OPEN}\n\n{BAR}\nFILE: b.py\n"
        f"{BAR}\n# code\n\n{BAR}\nSYMLINK: c -> d\n{BAR}\n\n{BAR}\nFile: e f.MD\n{BAR}\nEnd",
        {"doc": "Directory structure:\n└── a/\n\n", "a.md": OPEN + "\n\n", "e f.MD": "End"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", BUNDLES)
def test_each_is_chunked_as_if_alone(name, line_end):
    bundle, documents = BUNDLES[name]
    bundle, rng = bundle.replace("\n", line_end), random.Random(name)
    expected = [
        chunk
        for doc_id, text in documents.items()
        for chunk in CHUNKER.chunk(
            text.replace("\n", line_end),
            doc_id=doc_id,
            title=title_of(doc_id, True) if name == "gitingest" and doc_id != "doc" else None,
            metadata={"source": doc_id.removesuffix("-2"), "v": 1} if doc_id != "doc" else {"v": 1},
        )
    ]
    wide = bundle.encode("utf-16")
    for pieces in (bundle, iter(bundle), *(split_at_random(wide, rng) for _ in range(5))):
        assert list(chunk_bundle(CHUNKER, pieces, metadata={"v": 1})) == expected
    assert not list(diff(expected, chunk_bundle(CHUNKER, bundle, metadata={"v": 1})))


@pytest.mark.parametrize(
    "separator, ids", [("<doc (?P<id>.*)>", ["a", "b"]), ("<doc .*", ["1", "2"])]
)
def test_a_separator(separator, ids):
    bundle = "\ufeff<doc a>\r\n# A\r\nURL: /a\r\n <doc b> \r\nb"
    for pieces in (bundle, iter(bundle)):
        chunks = chunk_bundle(CHUNKER, pieces, separator)
        assert [(c.doc_id, c.body) for c in chunks] == list(zip(ids, ["URL: /a", "b"], strict=True))
    with pytest.raises(OptionError, match="separator must be a valid"):
        chunk_bundle(CHUNKER, "", "(")


def test_no_start_gives_one_document_and_a_warning():
    with pytest.warns(UserWarning, match="one document"):
        assert list(chunk_bundle(CHUNKER, iter(OPEN))) == CHUNKER.chunk(OPEN)


@pytest.mark.parametrize("unit", ["word ", "# T\n\nword\n", "---\na: b\n"])
def test_memory_is_flat(unit):
    sizes = []

    def pieces():
        yield "# A\nURL: /a\n"
        for _ in range(6):
            yield from [unit * (4000 // len(unit))] * 10
            gc.collect()  # or free lists, which earlier tests left full or empty, would count
            sizes.append(tracemalloc.get_traced_memory()[0])

    tracemalloc.start()
    assert sum(1 for _ in chunk_bundle(HybridChunker(), pieces()))
    tracemalloc.stop()
    assert max(sizes[3:]) - max(sizes[:3]) < 60_000


def test_the_command(cli, tmp_path):
    digest = BUNDLES["gitingest"][0].encode()
    result = cli("chunk", "-", "--bundle", stdin=digest)
    assert [json.loads(row)["id"] for row in result.out.splitlines()] == [
        "stdin:0",
        "a.md:0",
        "e f.MD:0",
    ]
    assert "2 documents in 1 file" in result.err and "2 files skipped" in result.err
    assert "2 documents; 2 skipped" in cli("stats", "-", "--bundle", stdin=digest).out
    assert "try     --bundle\n" in cli("stats", "-", stdin=digest).out
    assert "it is one document" in cli("chunk", "-", "--bundle", stdin=b"a").err
    (tmp_path / "old.jsonl").write_bytes(result.stdout)
    new = cli("chunk", "-", "--bundle", stdin=digest + b"s").stdout
    assert len(cli("diff", "old.jsonl", "-", stdin=new).out.splitlines()) == 2


@pytest.mark.parametrize(
    "rest, last",
    [
        ("# B\n# C\nSource: https://a/c\nc", ("https://a/c", ("C",))),
        ("# C\nSource: [c](https://a/c)\nc", ("https://a/c", ("C",))),
        ("# C\nSource: docs/c\nc", ("docs/c", ("C",))),
        ("# C\nSource: n/a\nc", ("https://a/x", ("C",))),
    ],
)
def test_an_address_and_its_title(rest, last):
    chunks = list(chunk_bundle(CHUNKER, "# A\nSource: https://a/x\n\n" + rest))
    assert (chunks[-1].doc_id, chunks[-1].headings) == last
    assert all(chunk.doc_id == "https://a/x" for chunk in chunks if "C" not in chunk.headings)
