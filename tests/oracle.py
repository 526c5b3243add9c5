"""What markdown-it-py makes of a document, in a form that can be compared with ours."""

import re
from operator import attrgetter

from markdown_it import MarkdownIt

from streamchunk._parse.blocks import Outline
from streamchunk._parse.headings import plain_title
from streamchunk._parse.scanner import Scanner
from streamchunk._parse.skipping import SkippingScanner

PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
# In nested quotes it ends the paragraph at an indented lazy line, which CommonMark continues.
MARKDOWN_IT_DEPARTS = re.compile(r"^> > .*\n(?:.+\n)*?(?: {4}|\t)", re.M)


def has_fence_in_html(document):
    """We read it as a fence, on purpose."""
    return any(
        token.type == "html_block"
        and not re.match(r" *<(?:[!?]|pre|script|style|textarea)", token.content, re.I)
        and re.search(r"\n {0,3}(?:```|~~~)", token.content)
        for token in PARSER.parse(document)
    )


def inline_text(token, fold=True):
    parts = []
    for child in token.children or ():
        if child.type in ("text", "text_special", "code_inline"):
            parts.append(child.content)
        elif child.type == "image":
            parts.append(inline_text(child, fold=False))
        elif child.type in ("softbreak", "hardbreak") or child.content.startswith("<br"):
            parts.append(" ")
    return " ".join("".join(parts).split()) if fold else "".join(parts)


def expected_headings(document):
    """(last line, level, title) of each top-level heading, with references left unresolved."""
    tokens = PARSER.parse(document)
    return [
        (token.map[1], int(token.tag[1]), inline_text(PARSER.parseInline(tokens[n + 1].content)[0]))
        for n, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


def scanned_headings(document):
    """The same from our scanner, whose fast path must also agree with reading every line."""
    outlines = Outline(), Outline()
    breaks = Scanner(outlines[0]).feed(document, True)
    assert SkippingScanner(outlines[1]).feed(document, True) == breaks
    assert SkippingScanner().feed(document, True) == breaks
    names = [name for name in dir(outlines[0].blocks[0]) if not name.startswith("_")]
    plain, fast = (list(map(attrgetter(*names), outline.blocks)) for outline in outlines)
    assert fast == plain
    return [
        (document.count("\n", 0, end) + 1, level, plain_title(title.strip()))
        for _, end, level, title in breaks
    ]


def leaves_fence_open(text):
    lines = text.split("\n")
    return any(
        token.type == "fence" and token.map[1] - token.map[0] != token.content.count("\n") + 2
        for token in PARSER.parse("\n".join([*lines, ""]))
    )
