"""`title`, `slug` and page citations."""

import asyncio
import random

import pytest

from streamchunk import HybridChunker, OptionError, StreamingChunker, create_chunker
from streamchunk.helpers import citation, citation_link


def paths(document, title, **options):
    return [chunk.headings for chunk in HybridChunker(**options).chunk(document, title=title)]


def anchors(titles, slug):
    document = "".join(f"# {title}\n\nx\n\n" for title in titles)
    return [chunk.anchor for chunk in HybridChunker(slug=slug).chunk(document)]


@pytest.mark.parametrize("markup", ["keep", "clean"])
def test_a_title_heads_every_path(markup):
    document = "---\ntitle: Old\n---\na\n# B\nb\n## C\nc\n# T\nd"
    assert paths(document, " T\n", markup=markup) == [
        ("T",), ("T", "B"), ("T", "B", "C"), ("T", "T"),
    ]  # fmt: skip
    assert paths("# *set* up\n## A\na\n# B\nb", "Set-Up", markup=markup) == [
        ("Set-Up", "A"), ("Set-Up", "B"),
    ]  # fmt: skip
    assert paths("# T", "T", markup=markup) == [("T",)] and paths("", "T", markup=markup) == []


def test_an_inferred_title_gives_way():
    options = {"markup": "clean", "infer_headings": True}
    assert paths("# A\na\n# B\nb", "T", **options) == [("T", "A"), ("T", "B")]


def test_every_entry_point_takes_a_title():
    chunker, found = HybridChunker(), []

    async def main():
        found.extend([chunk async for chunk in chunker.astream("ab", title="T")])
        await StreamingChunker(chunker, title="T", sink=found.append).consume("ab")

    asyncio.run(main())
    engine = chunker.incremental(title="T")
    found += [*chunker.stream(["ab"], title="T"), *engine.push("ab"), *engine.finish()]
    assert [chunk.text for chunk in found] == ["# T\n\nab"] * 4
    for wrong, title in ((create_chunker("fixed"), "T"), (chunker, 3)):
        with pytest.raises(OptionError, match="title"):
            wrong.chunk("a", title=title)


TITLES = ["Café & crème", "Café & crème", "2.1 `os.path_x`", "窑 炉", "窑 炉", "Ｗhat’s - new?"]


@pytest.mark.parametrize(
    ("slug", "expected"),
    [
        ("github", "café--crème café--crème-1 21-ospath_x 窑-炉 窑-炉-1 ｗhats---new"),
        ("mkdocs", "cafe-creme cafe-creme_1 21-ospath_x _1 _2 whats-new"),
        ("vitepress", "cafe-creme cafe-creme-1 _2-1-os-path-x 窑-炉 窑-炉-1 what-s-new"),
        (lambda title: title[0], "C C-1 2 窑 窑-1 Ｗ"),
    ],
)
def test_slugs(slug, expected):
    assert anchors(TITLES, slug) == expected.split()


def test_mkdocs_slugs_are_python_markdowns(corpus):
    toc = pytest.importorskip("markdown.extensions.toc")
    rng = random.Random(0)
    repeats = ["a", "a_1", "a_2", "a_01", "a-1", "a_0", "a_1_1", "窑", "_1", "x_"]
    documents = ["".join(f"# {t}\n" for t in rng.choices(repeats, k=12)) for _ in range(300)]
    titles = [
        c.headings[-1] for t in corpus.values() for c in HybridChunker().chunk(t) if c.headings
    ]
    escaped = ("".join(c if c.isalnum() else f"&#{ord(c)};" for c in title) for title in titles)
    for document in (*documents, "".join(f"# {title}\n" for title in escaped)):
        used = set()
        for chunk in HybridChunker(slug="mkdocs").chunk(document):
            assert chunk.anchor == toc.unique(toc.slugify(chunk.headings[-1], "-"), used)


def test_slug_is_checked_and_kept_in_a_config():
    assert HybridChunker().to_config()["slug"] == "github"
    assert create_chunker(**HybridChunker(slug="mkdocs").to_config()).slug == "mkdocs"
    for wrong in ("hugo", [], len):
        with pytest.raises(OptionError, match="slug must"):
            anchors(["A"], wrong)


def test_page_citations():
    document = "\f\n\f\n# Fares\n\nIt goes\n\f\non."
    (both,) = HybridChunker(markup="clean", page_marker=True).chunk(document, doc_id="a.pdf")
    third, _ = HybridChunker(markup="keep", page_marker=True).chunk(document, doc_id="a.pdf")
    assert citation(third) == "[a.pdf § Fares]"
    assert citation(third, pages=True) == "[a.pdf § Fares, p. 3]"
    assert citation_link(both, pages=True) == "[a.pdf § Fares, pp. 3-4](a.pdf#page=3)"
    assert citation_link(both, "/A.PDF?v=2#x", pages=True).endswith("(/A.PDF?v=2#page=3)")
    assert citation_link(both, "a.html", pages=True).endswith("(a.html#fares)")
    assert citation(HybridChunker().chunk("x")[0], pages=True) == "[doc]"
