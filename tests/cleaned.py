"""The guarantees as they hold under `clean`: for the cleaned text, and for what is visible."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from streamchunk._parse.document import Document
from streamchunk._parse.headings import HeadingReader, Section
from streamchunk._rewrite.chain import Chain
from streamchunk._rewrite.clean.marks import TOO_DEEP
from streamchunk._settings.adaptive import base_plan
from streamchunk._text.breaks import Heading

# Far more than can be hidden: each from its first opener to its last closer. No rule is asked.
MAY_HIDE = [
    re.compile(pattern, re.S | re.I)
    for pattern in (
        r"<.*>", r"%%.*%%", r"\{.*\}", r"\]\(.*\)", r"\]\[.*\]", r"\]:.*?(?:\n\n|\Z)",
        r"\A\ufeff?\s*(?:---|\+\+\+).*(?:---|\+\+\+|\.\.\.)", r"(?:ex|im)port .*", r"base64,.*",
        r"(?:(?<![^\n])|(?<=\{:))[^\n]*\n\s*\{:", r"\{(?:toctree|note|tab|figure|code).*",
        "\ue200.*\ue201", r"Unnamed: .*NaN",
    )
]  # fmt: skip
MAY_BE_MARKUP = re.compile(
    r"```|~~~|:::|///|!!!|\?\?\?|===|\[[!\[#]|[:&]|"
    r"--- end|\)=|\+\+\+|<<<|^[\W\d]*\d[.)]|^[\W\d]*[A-Z]{3}\b|## Page 2$|\^\w{6}$"
)
MERGED_HEADER = re.compile(r"^(?:[ >]*\|.*\n){2}[ >]*[-|:][-|: ]*$", re.M)  # rows above a rule
WRAPPED_CELLS = re.compile(r"--- +---|\+--")  # pandoc's, which are read down and then across
# The first rows of a table whose header has a blank, numbered or repeated name.
OPEN_HEAD = re.compile(
    r"^(?=.*\|(?: *|Col\d+|([^|\n]+)\|\1)\|).*\n[ >]*[-|:][-|: ]*\n(?:.*\|.*\n?){1,16}", re.M
)
MAY_BE_UNDECIDED = re.compile(r"[<{%$\\`~]|\]\(|port |base64|\A\ufeff?\s*(?:---|\+\+\+)")


class Cleaned:
    """The text that the cutters get. `lengths[n]` is how much of it `n` characters gave."""

    def __init__(self, chunker, document, by_character):
        self.repaired = []  # the lines that `repair` says it dropped
        chain = Chain(base_plan(chunker._plan), on_drop=lambda line, _: self.repaired.append(line))
        parts, self.headings = [], []  # each with the count of characters that decided it
        pieces = [*document, ""] if by_character else [document]
        for number, text in enumerate(pieces, 1):
            parts.append(chain.feed(text, number == len(pieces)))
            marks = chain.cleaner.take_marks() if chain.cleaner else []
            self.headings += [(mark, number) for mark in marks if type(mark) is Heading]
        self.text, self.lengths = "".join(parts), [0, *accumulate(map(len, parts))]
        self.document = Document(chain.maps())
        self.document.buffer.append(self.text)

    def ends(self, chunks):
        """For each, the latest position in the text at which it may end."""
        starts = [
            float("inf") if character.isspace() else self.document.locate(n, n + 1)[0]
            for n, character in enumerate(self.text)
        ]
        earliest = [*accumulate(reversed(starts), min)][::-1]
        return [bisect_left(earliest, max(chunk.end, chunk.start + 1)) for chunk in chunks]


def is_within(wanted, text):
    rest = iter(text)
    return all(character in rest for character in wanted if not character.isspace())


def check_nothing_lost(chunker, source, chunks):
    cleaned = Cleaned(chunker, source.document, False)
    left, carried = list(cleaned.text), {title for chunk in chunks for title in chunk.headings}
    for heading, _ in cleaned.headings:
        section = HeadingReader(Section(), TOO_DEEP - 1).read(heading)
        if section and set(section.titles) <= carried:
            left[heading.start : heading.end] = " " * (heading.end - heading.start)
    bodies = "".join(chunk.body for chunk in chunks if chunk.kind != "parent")
    assert is_within(left, bodies), "cleaned text is in no chunk"

    visible = list(source.text)
    for found in (found for pattern in MAY_HIDE for found in pattern.finditer(source.text)):
        visible[found.start() : found.end()] = re.sub(".", "&", found[0])
    text = cleaned.text + "".join(line.text for line in cleaned.repaired)
    # Rows that may be merged lose their order and their repeats, but no cell.
    all_letters = re.sub(r"[\W_]", "", text)
    for head in OPEN_HEAD.finditer(source.text):
        for cell in "".join(visible[head.start() : head.end()]).split("|"):
            if not (MAY_BE_MARKUP.search(cell) or re.fullmatch(r"Col\d+|\s*NaN\s*", cell)):
                assert re.sub(r"[\W_]", "", cell) in all_letters, "a cell is dropped"
        visible[head.start() : head.end()] = re.sub(".", "&", head[0])
    lines = [line for line in "".join(visible).split("\n") if not MAY_BE_MARKUP.search(line)]
    letters = re.sub(r"[\W_]", "", "".join(lines))
    is_reordered = MERGED_HEADER.search(source.text) or WRAPPED_CELLS.search(source.text)
    if chunker.repair or is_reordered:
        letters, text = (sorted(re.sub("[ﬀ-ﬆ]", "", each)) for each in (letters, text))
    assert is_within(letters, text), "visible text is dropped"


def check_early(chunker, source, chunks, times, count):
    cleaned = Cleaned(chunker, source.document, True)
    headings = [(mark, time) for mark, time in cleaned.headings if mark.level < TOO_DEEP]
    for heading, time in headings:
        start = source.index(cleaned.document.locate(heading.start, heading.end)[0])
        line_end = source.text.find("\n", start)
        if heading.end > heading.start and source.text.startswith("# ", start) and line_end > 0:
            is_plain = not chunker.repair and not MAY_BE_UNDECIDED.search(source.text, 0, line_end)
            assert not is_plain or source.index(time - 1) <= line_end, "a heading was held back"
    if chunker.strategy in ("adaptive", "semantic"):
        return
    joins = getattr(chunker, "min_size", 0)
    worth = getattr(chunker, "parent_size", chunker.size) + joins
    starts = [heading.start for heading, _ in headings]
    for chunk, end, time in zip(chunks, cleaned.ends(chunks), times, strict=True):
        later = bisect_right(starts, end)
        if later < len(headings) and not joins and chunk.kind != "heading":
            assert time <= headings[later][1], "waited for more than the next heading"
        followed = cleaned.text[end : max(end, cleaned.lengths[time - 1] - 2048)].strip()
        assert chunk.kind == "heading" or count(followed) <= max(worth, count(""))
