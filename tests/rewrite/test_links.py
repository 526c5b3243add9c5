"""`links=True`: the targets that `clean` drops, beside the text."""

import json
import re
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt
from test_clean import clean

from streamchunk import Chunk, HybridChunker, Link, OptionError
from streamchunk.helpers import flat_metadata


def urls(document, **options):
    return [[link.url for link in chunk.links] for chunk in clean(document, links=True, **options)]


@pytest.mark.parametrize(
    "document, links",
    [
        ('[a *b*](<u v> "t") ![c](w)', [("a *b*", "u v", False), ("c", "w", True)]),
        ("[![a](i)](u)", [("a", "u", False), ("a", "i", True)]),
        ('<a href="u">a</a> <img src="i" alt="b">', [("a", "u", False), ("b", "i", True)]),
        ("<https://a.b> [[c|d]] ![[e.png]]",
         [("https://a.b", "https://a.b", False), ("d", "c", False), ("", "e.png", True)]),
        ("> [a\n> b](u?c=1&amp;d)", [("a b", "u?c=1&amp;d", False)]),
        ("| [a](u) |\n|-|\n| [a](v) |", [("a", "u", False), ("a", "v", False)]),
        (":::tip [a](u)\nb\n:::", [("a", "u", False)]),
        ("# [T](u) ![](l)\n[a][r] ![b](data:x) `[c](d)`\n\n[r]: u", []),
    ],
)  # fmt: skip
def test_what_counts(document, links):
    (chunk,) = clean(document, links=True)
    assert chunk.links == tuple(Link(*link) for link in links)


def test_a_figure_without_text_is_on_a_chunk_of_its_section():
    document = "# A\n![](1)\n\na b ![](2)\n\n![](3)\n\nc d\n\n![](4)\n# B\n![](5)\n# C\ne\n\n![](6)"
    assert urls(document, size=2) == [["1", "2"], ["3", "4"], ["5"], ["6"]]


def test_overlaps_merges_parents_and_cut_rows():
    document = "# A\n[a](1) [b](2) [c](3)\n# B\n[d](4)"
    assert urls(document, strategy="window", size=2, overlap=1) == [["1", "2"], ["2", "3"], ["4"]]
    assert urls(document, size=9, min_size=5) == [["1", "2", "3", "4"]]
    family = urls(document, strategy="parent_child", size=2)
    assert family == [["1", "2", "3"], ["1"], ["2", "3"], ["4"], ["4"]]
    row = "<table><tr><th>H<tr><td>[a](1) b c d e f g h [a](2)</table>"
    assert [found for found in urls(row, size=6) if found] == [["1"], ["2"]]


def test_links_are_stored_if_asked_for():
    (chunk,) = clean("[a](u)", links=True)
    stored = [{"text": "a", "url": "u", "is_image": False}]
    assert (chunk.to_dict()["links"], chunk.to_dict()["end_page"]) == (stored, None)
    assert json.loads(flat_metadata(chunk)["links"]) == stored
    assert Chunk.from_dict(json.loads(json.dumps(chunk.to_dict()))) == chunk
    assert clean("[a](u)")[0].links == () and clean("[a](u)")[0].to_dict()["links"] == []
    with pytest.raises(OptionError, match=r"array.*links"):
        Chunk.from_dict(chunk.to_dict() | {"links": "u"})
    with pytest.raises(OptionError, match="'clean' when links"):
        HybridChunker(markup="keep", links=True)


def test_parquet_diff_and_view(cli, tmp_path):
    pytest.importorskip("pyarrow")
    for name, url in (("old", "kiln.html"), ("new", "clay.html")):
        (tmp_path / "a.md").write_text(f"[a]({url})")
        cli("chunk", "a.md", "--markup", "clean", "--links", "-o", f"{name}.parquet")
    change = json.loads(cli("diff", "old.parquet", "new.parquet").out)
    assert (change["action"], change["chunk"]["links"][0]["url"]) == ("update", "clay.html")
    assert cli("view", "a.md", "--markup", "clean", "--links").out.count("clay.html") == 2


def test_real_pages_have_their_links_and_keep_their_cuts(sites):
    parser, found, wanted = MarkdownIt("commonmark").enable("table"), 0, 0
    parser.normalizeLink = str
    for document in sites.values():
        chunks = HybridChunker(size=80, markup="clean", links=True).chunk(document)
        plain = HybridChunker(size=80, markup="clean").chunk(document)
        assert [(c.text, c.start, c.end) for c in chunks] == [
            (c.text, c.start, c.end) for c in plain
        ]
        shown = {
            link.url
            for chunk in chunks
            for link in chunk.links
            if all(word in chunk.body for word in link.text.split()[:1])
        }
        tokens = parser.parse(re.sub(r"(?m)^ *\[[^\]]+\]:.*|(?s:\A---\n.*?\n---\n)", "", document))
        for above, token in pairwise(tokens):
            for child in (token.children or ()) if above.type != "heading_open" else ():
                if (url := child.attrs.get("href") or child.attrs.get("src")) and url in document:
                    found, wanted = found + (url in shown), wanted + 1
    assert wanted > 2000 and found >= 0.98 * wanted
