"""What `hybrid` makes of real pages at 256 tokens, with markup kept and cleaned.

    python benchmarks/markup.py [--show] FOLDER...

Nothing here asks the cleaner: patterns, markdown-it-py and html.parser say what a reader sees.
`--show` prints each fault of `clean`, since these judges can be wrong too.
"""

import argparse
import html
import re
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

from common import table, verdict
from markdown_it import MarkdownIt
from peers import token_counter

from streamchunk import HybridChunker

# Sites indent what is in a container, and read Markdown between tags.
PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("code")
FRONT_MATTER = re.compile(r"\A---\n.*?\n---(?:\n|\Z)", re.S)
FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)*(`{3,}(?=[^`]*$)|~{3,})(.*)")
VERBATIM = r"(?P<kept>(?P<ticks>`+)[^`](?:(?!\n\n).)*?(?P=ticks)|\$\$.*?\$\$)"
HIDDEN = r"""<!--.*?-->|<\?[^\n]*?\?>|\{/\*.*?\*/\}|<(?P<name>script|style|svg)\b.*?</(?P=name)>
    |^import\ [^;]{0,400}?['"];?$|^export\ (?:const|default|function)\ (?:[^\n]|\n+(?=[\s})\]]))*
    |\{%\ comment\ %\}.*?\{%\ endcomment\ %\}|^\([\w/.:-]+\)=$|^\+\+\+.*?$|^[*-]\ [^\n]*\n\{:toc\}
    |^\ *\[[^]^\n]+\]:\s*\S+(?:\ +["'(][^\n]*)?$"""
BRACES = r"\{(?:[^{}]|" * 4 + r"\{\}" + r")*+\}" * 4
TAG = rf"""</?[A-Za-z][\w.-]*(?:\s(?:"[^"]*"|{BRACES}|[^<>"{{])*)?/?>"""
TEMPLATE = r""":(?:material|octicons|fontawesome|simple)-[\w-]+:
    |\{%.*?%\}|\{[\w:+-]+\}(?=`)|\[!(?:div|VIDEO|INCLUDE)[^\n]*\]|:::+\ ?\{[^\n]*?\}
    |\{\{[<%].*?[>%]\}\}|\{:?\ ?(?:[.\#][a-z]|[\w-]+=)[^{}\n]*\}"""
TARGET = r"(?<=\])(?:\((?:[^()]|\([^()]*\))*\)|\[[^][]*\])"
PADDING = r"(?<=\|\ )\ +|\ +(?=\ \|)|(?<=---)-+(?=[:\ ]*\|)"
NOISE = re.compile("|".join([VERBATIM, HIDDEN, TAG, TEMPLATE, TARGET, PADDING]), re.S | re.M | re.X)
UNSEEN = re.compile(r"(?ms)^ *(```+|:::+) ?\{(?:toctree|contents|(?:literal)?include)\}.*?^ *\1$")
OPTIONS = re.compile(r"(?m)^( *(?:```+|:::+) ?\{\w[^\n]*)\n(?: *:[\w-]+:[^\n]*\n)+")
ROLE_TARGET = re.compile(r"(\{[\w:+-]+\}`[^`<]+)<[^`<>]+>(?=`)|\{octicon\}`[^`]+`")
DIRECTIVE = re.compile(
    r"(?ms)^(```+)\{(?:note|tip|warning|important|seealso|admonition|version\w+|deprecated|figure"
    r"|image|list-table|tab-\w+|dropdown|rubric|button-ref)\}[^\n]*\n(.*?)^\1$"
)
LABEL = re.compile(r"(?m)^\*\*(?:[A-Z][a-z]+: )?(.+)\*\*$")
CONTAINER = re.compile(r"^[ >]*(?:(?::::+|///+|!!!|\?\?\?\+?) *[\w-]*(?: inline| end)*|\[!\w+\])")


def words(text):
    return "".join(re.findall(r"[^\W_]+", text))


def is_closer(fence, marks, column):
    return fence[1].startswith(marks) and not fence[2].strip() and fence.start(1) < column + 4


def split_code(text):
    """The text with its fenced lines blank, those lines, and whether a fence is left open."""
    prose, code, marks, column = [], [], "", 0
    for line in text.split("\n"):
        fence = FENCE.fullmatch(line)
        prose.append("" if marks or fence else line)
        if fence and not marks:
            marks, column = fence[1], fence.start(1)
        elif fence and is_closer(fence, marks, column):
            marks = ""
        elif marks:
            code.append(line)
    return "\n".join(prose), code, bool(marks)


def as_prose(text):
    """MyST's prose directives without their fences; and no options, targets or file lists."""
    text = ROLE_TARGET.sub(r"\1", OPTIONS.sub(r"\1\n", UNSEEN.sub("", text)))
    while found := DIRECTIVE.search(text):
        text = f"{text[: found.start()]}:::{{a}}\n{found[2]}{text[found.end() :]}"
    return text


def without_noise(prose):
    return NOISE.sub(lambda found: found["kept"] or "\n" * found[0].count("\n"), prose)


def shown(line):
    """The letters and digits that a line shows, less its list marker or container's type."""
    line = re.sub(r"^[ >]*\d+[.)] ", "", CONTAINER.sub("", line))
    return words(html.unescape(line))


class Rows(HTMLParser):
    """The cells of each row of each HTML table."""

    def __init__(self, text):
        super().__init__()
        self.tables, self._in_cell = [], False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        if tag == "table":
            self.tables.append([])
        elif tag == "tr" and self.tables:
            self.tables[-1].append([])
        elif tag in ("td", "th") and self.tables and self.tables[-1]:
            self.tables[-1][-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell = self._in_cell and tag not in ("td", "th", "tr", "table")

    def handle_data(self, data):
        if self._in_cell and self.tables[-1][-1]:
            self.tables[-1][-1][-1] += words(without_noise(data))


def titles(prose):
    tokens = PARSER.parse(re.sub(r"(?m)^ +(?=#{1,6} )", "", prose))
    return [
        shown(tokens[n + 1].content)
        for n, token in enumerate(tokens)
        if token.type == "heading_open" and not token.level
    ]


def judge(document, chunks, count):
    """Totals, and the faults as pairs of kind and text."""
    prose, code, _ = split_code(as_prose(FRONT_MATTER.sub("", document)))
    visible = without_noise(prose)
    totals, faults, texts = Counter(chunks=len(chunks)), [], []
    for chunk in chunks:
        own_prose, own_code, is_open = split_code(chunk.text)
        seen = without_noise(own_prose)
        totals["tokens"] += count(chunk.text)
        totals["noise"] += count(own_prose) - count(seen)
        totals["characters"] += len(chunk.text)
        totals["markup"] += len(own_prose) - len(seen)
        texts.append(words(html.unescape(seen)))
        if is_open:
            faults.append(("open", chunk.text))
        body_prose, body_code, _ = split_code(chunk.body)
        if not (own_code or body_code or words(without_noise(body_prose))):
            faults.append(("wordless", chunk.text))

    found = {shown(without_noise(title)) for chunk in chunks for title in chunk.headings}
    found |= {words(title) for chunk in chunks for title in chunk.headings}
    expected = [title for title in titles(visible) if title]
    comments = {words(line) for line in code if re.match(r"\s*#+ ", line)} - {"", *expected}
    totals["headings"] = len(expected)
    faults += [("false", title) for title in comments & found - {words(_title(chunks))}]
    labels = [words(label) for chunk in chunks for label in LABEL.findall(chunk.body)]
    for title in expected:
        if title not in found:
            faults.append(("label" if title in labels else "missed", title))

    for rows in Rows(re.sub(r"`[^`\n]*`", lambda span: html.escape(span[0]), prose)).tables:
        header, *rows = [row for row in rows if any(row)] or [[]]
        totals["rows"] += len(rows)
        for row in rows:
            if not any(all(cell in text for cell in header + row) for text in texts):
                faults.append(("headless", " | ".join(row)))

    # A line may be cut, so it is looked for in all bodies together, with and without their markup.
    bodies = "\n".join(chunk.body for chunk in chunks)
    told = words(bodies), shown(without_noise(split_code(bodies)[0])), *texts, *found
    cells = without_noise(re.sub(r"(?i)(?=<t[dh][ >])", "\n", prose)).split("\n")
    for line, letters in [*((n, shown(n)) for n in cells), *((n, words(n)) for n in code)]:
        totals["lines"] += bool(letters)
        if not any(letters in text for text in told) and letters:
            faults.append(("lost", line))
    return totals + Counter(kind for kind, _ in faults), faults


def _title(chunks):
    return str(chunks[0].metadata.get("title", "")) if chunks else ""


def measure(paths, markup, show):
    chunker, count = HybridChunker(size=256, unit="tokens", markup=markup), token_counter()
    totals = Counter()
    for path in paths:
        document = path.read_text(encoding="utf-8")
        counts, faults = judge(document, chunker.chunk(document), count)
        totals += counts
        for kind, text in faults * show:
            print(kind, path.name, repr(text[:160]))
    return totals


# The figure's name, its count, what that is a part of, and the target.
FIGURES = [
    ("Tokens spent on markup", "noise", "tokens", lambda part, whole: part < whole / 100),
    ("Characters of markup", "markup", "characters", lambda part, whole: part <= whole / 200),
    ("Chunks with no visible word", "wordless", "chunks", lambda part, _: part <= 5),
    ("Chunks that leave a fence open", "open", "chunks", lambda part, _: part <= 3),
    ("Comments in code taken for headings", "false", None, lambda part, _: not part),
    ("Headings missed", "missed", "headings", lambda part, _: part <= 3),
    ("Headings that are a box's label", "label", "headings", None),
    ("HTML rows never with their header", "headless", "rows", lambda p, whole: p <= whole / 100),
    ("Visible lines lost", "lost", "lines", lambda part, whole: part <= whole / 1000),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    paths = sorted(path for folder in arguments.folders for path in folder.rglob("*.*md*"))
    kept, cleaned = measure(paths, "keep", False), measure(paths, "clean", arguments.show)
    rows = []
    for name, part, whole, is_met in FIGURES:
        cells = [f"{n[part]:,}" + f" of {n[whole]:,}" * bool(whole) for n in (kept, cleaned)]
        rows.append(
            [name, *cells, verdict(is_met(cleaned[part], cleaned[whole])) if is_met else ""]
        )
    table([f"{len(paths)} files", "`keep`", "`clean`", "Target"], rows)
    rows = []
    for folder in sorted({path.parent for path in paths}):
        own = [path for path in paths if path.parent == folder]
        kept, cleaned = measure(own, "keep", False), measure(own, "clean", False)
        shares = [f"{n['markup'] / n['characters']:.2%}" for n in (kept, cleaned)]
        rows.append([folder.name, *shares, f"{cleaned['lost']} of {cleaned['lines']:,}"])
    table(["Folder", "Markup under `keep`", "Under `clean`", "Lines lost"], rows)


if __name__ == "__main__":
    main()
