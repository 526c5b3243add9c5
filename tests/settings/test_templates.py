"""A `prefix` that is a template."""

import json

import pytest
from generated import erratic_count

from streamchunk import Chunk, HybridChunker, OptionError, create_chunker
from streamchunk.context import assemble

TEMPLATE = "{metadata.product}: {section}\nTags: {metadata.tags}\n\n"
NOTE = (
    "---\nproduct: Kiln {section}\ntags: [hot, 2]\nog:title: O\na: {b: true}\n---\n# A\n## B\nFire."
)


@pytest.mark.parametrize(
    "template, prefix",
    [
        (TEMPLATE, "Kiln {section}: A > B\nTags: hot, 2\n\n"),
        ("{{{doc_id}}} {metadata.none}\nBy: {metadata.none}\n", "{d} \n"),
        ("{metadata.og:title} {metadata.a.b} ", "O true "),
        ("{metadata.none}\n\n", ""),
    ],
)
def test_fields(template, prefix):
    chunker = create_chunker(**json.loads(json.dumps(HybridChunker(prefix=template).to_config())))
    (chunk,) = chunker.chunk(NOTE, doc_id="d")
    assert chunk.text == prefix + "Fire."
    for each in (chunk, Chunk.from_dict(chunk.to_dict())):
        assert assemble([each], unit="words").passages[0].text == "Fire."


@pytest.mark.parametrize(
    "template", ["", "Title", "{title}", "{}", "{section", "{section!r}", "{metadata.}"]
)
def test_a_wrong_one_is_refused_at_once(template):
    with pytest.raises(OptionError, match="prefix must be"):
        HybridChunker(prefix=template)


def test_values_give_way_before_titles():
    def prefix(size):
        chunker = HybridChunker(prefix="{section}: {metadata.tags}\n", size=size, unit="chars")
        return chunker.chunk("# Outer\n## In\nx", metadata={"tags": ["hot", "dry"] * 9999})[0].text[
            :-1
        ]

    assert [prefix(size) for size in (44, 26, 12)] == [
        "Outer > In: hot, dry\n",
        "Outer > In: \n",
        "In: \n",
    ]


@pytest.mark.parametrize("size", range(4, 90, 7))
def test_the_limit_is_exact(size):
    chunker = HybridChunker(prefix=TEMPLATE, size=size, tokenizer=erratic_count)
    document = "# T\n# U\n| a | b |\n|-|-|\n" + "| 1 | 2 |\n" * 30
    for chunk in chunker.chunk(document, metadata={"product": "é" * 500, "tags": list(range(99))}):
        assert chunk.size == erratic_count(chunk.text) <= size


def test_the_flag(cli):
    result = cli("chunk", "-", "--prefix-template", r"{metadata.a}\n", "--meta", "a=b", stdin=b"c")
    assert json.loads(result.out)["text"] == "b\nc"
