"""`clean` against markdown-it-py and Python's HTML parser, which share no code with it."""

import random
import re
from html import escape
from html.parser import HTMLParser

import pytest
from generated import STANDARD, prose
from markdown_it import MarkdownIt
from oracle import MARKDOWN_IT_DEPARTS

from streamchunk import HybridChunker, WindowChunker

RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
# Targets have no letters, since inside an HTML block only a docs site would hide them.
SHAPES = [
    "{}", "{}\n{}", "[{}](/) {}", "[{}\n{}](<. .> '-')", "![{}](/.)", "`{}` <b>{}</b>",
    "{} <!-- c --> {}", "<!-- c -->\n{}", "<div>\n{}\n</div>", '<p class="a">{}<br>{}</p>',
    "<ul><li>{}<li>{}</ul>", "<table><tr><td>{}<td>{}<tr><td>{}</table>", "<h3>{}</h3>",
    "<details><summary>{}</summary>\n\n{}\n\n</details>", "<pre>\n{}\n\n{}\n</pre>", "# {}",
    "| {} | {} |\n|-|-|\n| {} | {} |", "- {}\n  - {}\n\n    {}", "> {}\n> 1. {}", "{}\n---",
    "```\n{}\n```", "    {}", "<script>a</script>{}", "{} < {} > {}", "{} [{}] ({})", "{} {{{}}}",
    "{} \\[{}\\] &lt;{}&gt;", "<https://{}.org>", '<img src="i" alt="{}">', "{} <!-- {}",
]  # fmt: skip


class Shown(HTMLParser):
    def __init__(self, document):
        super().__init__()
        self.text = ""
        self.feed(RENDERER.render(document))

    def handle_starttag(self, tag, attributes):
        self.text += dict(attributes).get("alt") or ""

    def handle_data(self, data):
        self.text += "" if self.cdata_elem else data


def assert_nothing_lost(document):
    """By letters and digits, since a dropped tag may join or part two words."""
    chunks = HybridChunker(markup="clean", size=40, heading_level=1).chunk(document)
    told, path = "", ()
    for chunk in chunks:
        told += chunk.body if chunk.headings == path else chunk.section + chunk.body
        path = chunk.headings
    left = iter(re.findall(r"[^\W_]", told))
    assert all(letter in left for letter in re.findall(r"[^\W_]", Shown(document).text)), document
    return chunks


def test_generated_documents():
    rng = random.Random(0)
    for _ in range(1500):
        words = (f"w{n}x" for n in range(100))
        blocks = [
            shape.format(*(next(words) for _ in range(4))) for shape in rng.choices(SHAPES, k=4)
        ]
        document = "".join(block + rng.choice(["\n", "\n\n", "\n\n"]) for block in blocks)
        chunks = assert_nothing_lost(document)
        carried = " ".join(chunk.section + " " + chunk.body for chunk in chunks)
        assert set(re.findall(r"w\d+x", Shown(document).text)) <= set(re.findall(r"w\d+x", carried))
        for chunk in chunks:
            source = document[chunk.start : chunk.end]
            assert all(word in source for word in re.findall(r"w\d+x", chunk.body)), document


def test_prose_with_inline_markup():
    rng = random.Random(1)
    for _ in range(200):
        assert_nothing_lost(prose(rng, 60))


# By example, the words that the specification shows and `clean` drops. All are markup gone wrong.
DROPPED = {
    # An indented tag in an open element is a tag and not code, since docs sites indent them.
    186: {"div"},
    193: {"td"},
    # A link around a link is taken for one, so its target or label goes.
    520: {"uri"},
    521: {"uri"},
    534: {"ref"},
    535: {"ref"},
    # A reference is known by its shape, since a stream cannot wait for its definition.
    547: {"foo"},
    # A malformed tag goes, as it does in a browser.
    624: {"href", "bar", "title"},
    626: {"href", "foo"},
}


def test_the_examples_of_the_specification(spec_examples):
    """Against the HTML that the specification gives for each."""
    for example in spec_examples:
        page = re.sub(r"(?s)<(script|style)\b.*?</\1>", "", example["html"])
        chunks = WindowChunker(size=10**6).chunk("Lead.\n\n" + example["markdown"])
        told = " ".join(chunk.text for chunk in chunks)
        lost = {word for word in words_shown(page) if word not in told}
        assert lost == DROPPED.get(example["example"], set()), example
        top_level = re.sub(r"(?s)<(blockquote|li)>.*</\1>", "", page)
        titles = [words_shown(each) for each in re.findall(r"(?s)<h\d>(.*?)</h\d>", top_level)]
        found = {title for chunk in chunks for title in chunk.headings}
        assert {" ".join(words_shown(escape(title))) for title in found} - {""} == {
            " ".join(title) for title in titles if title
        }, example


def words_shown(page):
    parser, texts = HTMLParser(), []
    parser.handle_data = texts.append
    parser.feed(page)
    return re.findall(r"[^\W_]+", " ".join(texts))


# Left as it is: a heading whose text has a line of `===`.
ODD_HEADING = re.compile(r"^===\n(?:.+\n)*[-=]+$", re.M)


def paths(document, markup):
    chunks = WindowChunker(markup=markup, size=10**6).chunk(document)
    return [(chunk.headings, chunk.anchor) for chunk in chunks]


def test_plain_commonmark_keeps_its_sections():
    rng = random.Random(2)
    blocks = [block for block in STANDARD if "<" not in block]
    for _ in range(3000):
        parts = (block + rng.choice(["\n", "\n\n"]) for block in rng.choices(blocks, k=5))
        document = "Lead.\n\n" + "".join(parts) + "\nEnd."
        if not MARKDOWN_IT_DEPARTS.search(document) and not ODD_HEADING.search(document):
            kept, cleaned = (set(paths(document, markup)) for markup in ("keep", "clean"))
            # A section that held only a rule or a definition has no chunk of its own.
            assert cleaned <= kept, document
            assert {title for p, _ in cleaned for title in p} == {t for p, _ in kept for t in p}


@pytest.mark.parametrize("folder", ["rust-book", "fastapi-en", "fastapi-zh"])
def test_the_corpus_keeps_its_sections(corpus, folder):
    for name, document in corpus.items():
        if name.startswith(folder) and not re.search(r"<h\d|^///.*\n\n#", document, re.M):
            kept, cleaned = (set(paths(document, markup)) for markup in ("keep", "clean"))
            assert cleaned <= kept, name
