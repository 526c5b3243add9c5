"""The cleaner's fast paths give the chunks and dropped spans that its rules give line by line."""

import random
from unittest.mock import patch

import pytest

from streamchunk import HybridChunker
from streamchunk._rewrite.clean.dialects import grammar
from streamchunk._rewrite.survey import survey

USUAL = ["word", "Two words.", "[go](u)", "[`c` d](http://x.y/z)", "`[a](b)`", "**b**", "_i_", "é:"]
ODD = [
    "![alt](i.png)",
    "[ a](u)",
    "[a ](u)",
    "[#x](u)",
    "[x]",
    "[1, 2]",
    "[1][2]",
    "[a [1] b](u)",
    "[a][1]",
    "[[1]]",
    "[a]{.b}",
    "[a]:",
    "](u)",
    "!",
    "import x",
    "|",
    "2.",
    "*",
    "`",
    "[",
]
STARTS = ["", "", "", "- ", "- ", "* ", "1. ", "12) ", "  ", "   ", "  - ", "    - ", "> ", "# "]
LINES = ["", "", "", "", "---", "```", "```py", "|-|-|", "<Note>", "</Note>", ":::tip", "<div>"]


def line(rng):
    if rng.random() < 0.45:
        return rng.choice(LINES)
    words = rng.choices(rng.choice([USUAL, USUAL, USUAL + ODD]), k=rng.randint(1, 4))
    return rng.choice(STARTS) + rng.choice([" ", " ", " ", ""]).join(words)


@pytest.mark.parametrize("size", [1, 3, 40])
def test_generated_lines(size):
    rng, chunker = random.Random(size), HybridChunker(markup="clean", size=size)
    documents = ["\n".join(line(rng) for _ in range(12)) + "\n\nEnd." for _ in range(200)]

    def read(document):
        return chunker.chunk(document), survey(chunker._plan, document)

    quick = list(map(read, documents))
    with patch("streamchunk._rewrite.clean.cleaner._HAS_FAST_PATHS", False):
        for document, result in zip(documents, quick, strict=True):
            assert read(document) == result, document


@pytest.mark.parametrize(
    "blocks",
    [
        "See [the `guide`](a.md), twice:\n**here** and [there](b).\n\n",
        "[0012] As Berg [3, 4] has shown.\n\n",
        "- [One](a)\n  more\n  - two\n1. Three\n\n",
        '```js title="a.js"\nx[0](y)\n```\n',
    ],
)
def test_the_usual_blocks_are_taken_whole(blocks):
    assert grammar(True).shortcuts.blocks.match(blocks + "# Next")[0] == blocks
