"""The guarantees as checks, for any chunker and document. Every strategy goes through `check`."""

import json
import re
from bisect import bisect_right
from itertools import pairwise
from unittest.mock import patch

import cleaned

from streamchunk import create_chunker
from streamchunk._chunk import parts
from streamchunk._parse.headings import HeadingReader, Section
from streamchunk._parse.scanner import Scanner
from streamchunk._rewrite.front_matter import read_front_matter
from streamchunk._text.breaks import Heading
from streamchunk._text.words import UNSPACED

PLAIN = ("recursive", "fixed", "delimiter")
OMITTED = re.compile(r"\A\ufeff|(?<=\r)\n|(?<=;base64,)[A-Za-z0-9+/=]{256,}")
OPEN_REASONING = re.compile(r"\ufeff?\s*(?:<think>.*?</think>\s*)*<think>", re.S)
DELIMITER_ROW = re.compile(r"^(?=.*\|)[ >|:-]*-[ |:-]*$", re.M)
SPACELESS = re.compile(f"[{UNSPACED}]")


def keeping(strategy, **options):
    """Any strategy, with the markup kept unless the options say otherwise."""
    kept = {} if strategy in PLAIN else {"markup": "keep"}
    return create_chunker(strategy, **kept | options)


def count_words(text):
    return sum(-(-len(run) // 128) for run in SPACELESS.sub(" x ", text).split())


def counter(chunker):
    tokenizer = chunker.tokenizer
    if chunker.unit == "tokens":
        return tokenizer if callable(tokenizer) else lambda t: len(tokenizer.encode_ordinary(t))
    if chunker.unit == "approx-tokens":
        return lambda text: -(-count_words(text) * 4 // 3)
    return len if chunker.unit == "chars" else count_words


class Source:
    """A document, normalised in the plainest way, with the source position of each character."""

    def __init__(self, document, chunker):
        omitted = {i for found in OMITTED.finditer(document) for i in range(*found.span())}
        self.document, self.length = document, len(document)
        self.positions = [i for i in range(len(document)) if i not in omitted]
        self.text = "".join(document[i] for i in self.positions).replace("\r", "\n")
        self.line_starts = [0, *(found.end() for found in re.finditer("\n", self.text))]
        self.start, self.breaks = 0, []
        if chunker.strategy not in PLAIN and not cleans(chunker):
            # test_markdown.py holds these two against markdown-it-py and worked cases.
            self.start = read_front_matter(self.text, True)[1]
            marker = chunker.page_marker and re.compile(chunker.page_marker)
            self.breaks = [
                found._replace(start=self.start + found.start, end=self.start + found.end)
                for found in Scanner(None, marker).feed(self.text[self.start :], True)
                if getattr(found, "level", 0) <= chunker.heading_level
            ]

    def index(self, position):
        return bisect_right(self.positions, position - 1)

    def span(self, chunk):
        return self.index(chunk.start), self.index(chunk.end)


def deliver(chunker, pieces):
    """The chunks, and for each how much input had been pushed when it came out."""
    engine = chunker.incremental()
    chunks, times, pushed = [], [], 0
    for piece in pieces:
        pushed += len(piece)
        new = engine.push(piece)
        chunks += new
        times += [pushed] * len(new)
    new = engine.finish()
    return chunks + new, times + [pushed + 1] * len(new)


def deliver_resuming(chunker, pieces, rng, peeks):
    """Stop after some pieces, and go on from a checkpoint that has been JSON."""
    pieces, chunks = list(pieces), []
    stream, stops = (
        chunker.incremental(resumable=True),
        rng.sample(range(len(pieces)), min(3, len(pieces))),
    )
    for number, piece in enumerate(pieces):
        chunks += stream.push(piece)
        if number in stops:
            so_far = piece[:0].join(pieces[: number + 1])
            # A peek differs from the end of a document only in hiding reasoning that is open.
            if peeks and number == stops[0] and not OPEN_REASONING.match(so_far):
                assert chunks + stream.peek() == chunker.chunk(so_far)
            saved = json.loads(json.dumps(stream.checkpoint()))
            assert saved["taken"] == len(so_far)
            stream = chunker.incremental(resume=saved)
    return chunks + stream.finish()


def split_at_random(whole, rng):
    longest = rng.choice([3, 40, 700, 5000])
    position = 0
    while position < len(whole):
        step = rng.randint(1, longest)
        yield whole[position : position + step]
        position += step


def check(chunker, document, rng, count=None, thorough=True):
    """Check every guarantee that one run can show, and return the chunks."""
    count = count or counter(chunker)
    chunks = chunker.chunk(document)
    source = Source(document, chunker)
    check_fields(chunker, source, chunks)
    check_nothing_lost(chunker, source, chunks)
    check_limit(chunker, chunks, count)

    assert deliver(chunker, split_at_random(document, rng))[0] == chunks
    if not thorough:
        return chunks
    streamed, times = deliver(chunker, document)
    assert streamed == chunks
    check_early(chunker, source, chunks, times, count)
    assert deliver_resuming(chunker, split_at_random(document, rng), rng, True) == chunks
    # Once more without deferring, and with the buffer let go of as early as it may be.
    with (
        patch("streamchunk._stream.deferring._SLACK", 0),
        patch("streamchunk._text.buffer._MIN_RELEASE", 1),
        patch("streamchunk._rewrite.clean.cleaner._HAS_FAST_PATHS", False),
    ):
        pieces = document if len(document) < 3000 else split_at_random(document, rng)
        assert deliver(chunker, pieces)[0] == chunks
    with patch("streamchunk._stream.engine._MAX_FED", 500):
        assert chunker.chunk(document) == chunks
    if len(document) < 150:
        for cut in range(len(document)):
            assert deliver(chunker, [document[:cut], document[cut:]])[0] == chunks
    if not re.search("[\ud800-\udfff]", document):
        assert (
            deliver_resuming(chunker, split_at_random(document.encode(), rng), rng, False) == chunks
        )
    if "\r" not in document:
        for line_end in ("\r\n", "\r"):
            other = document.replace("\n", line_end)
            # Here every line has an entry in a map, so letting go of one too early shows.
            with patch("streamchunk._text.buffer._MIN_RELEASE", 1):
                streamed = deliver(chunker, split_at_random(other, rng))[0]
            assert streamed == deliver_resuming(chunker, split_at_random(other, rng), rng, False)
            assert list(map(without_offsets, streamed)) == list(map(without_offsets, chunks))
            check_fields(chunker, Source(other, chunker), streamed)
    return chunks


def without_offsets(chunk):
    return chunk.to_dict() | {"start": None, "end": None}


def strips(chunker):
    return getattr(chunker, "markup", "keep") == "strip"


def cleans(chunker):
    return getattr(chunker, "markup", "keep") == "clean"


def check_fields(chunker, source, chunks):
    by_id = {chunk.id: chunk for chunk in chunks}
    assert [chunk.index for chunk in chunks] == list(range(len(chunks)))
    for level in ([c for c in chunks if (c.kind == "parent") == is_parent] for is_parent in (0, 1)):
        assert all(a.start <= b.start for a, b in pairwise(level)), "starts are out of order"
    for chunk in chunks:
        start, end = source.span(chunk)
        assert "".join(parts(chunk)) == chunk.text or chunk.kind == "heading"
        assert chunk.body.strip() and chunk.text.strip()
        if cleans(chunker):
            check_cleaned_fields(source, chunk)
            continue
        assert chunk.start_line == bisect_right(source.line_starts, start)
        assert chunk.end_line == bisect_right(source.line_starts, end - 1)
        if strips(chunker) and chunk.kind != "heading":
            assert chunk.body == " ".join(chunk.body.split())
        else:
            assert chunk.body == source.text[start:end]
        assert not re.search(r"\s{1025}", chunk.body)
        if chunk.kind != "heading":
            assert chunk.body in chunk.text
        if chunker.strategy != "fixed":
            assert chunk.body == chunk.body.rstrip()
            if chunk.body[0].isspace():  # only an indent
                assert "\n" not in chunk.body[: len(chunk.body) - len(chunk.body.lstrip())]
                assert source.text[start - 1 : start] in ("", "\n")
        if chunk.parent_id:
            parent = by_id[chunk.parent_id]
            assert parent.kind == "parent" and parent.index < chunk.index
            assert parent.start <= chunk.start and chunk.end <= parent.end


def check_cleaned_fields(source, chunk):
    start, end = source.span(chunk)
    assert 0 <= chunk.start <= chunk.end <= source.length
    assert chunk.start_line == bisect_right(source.line_starts, start)
    assert chunk.end_line == max(chunk.start_line, bisect_right(source.line_starts, end - 1))
    assert chunk.kind == "heading" or chunk.body in chunk.text
    assert not re.search("[\0\ud800-\udfff]", chunk.body)
    assert (chunk.page is None) == (chunk.end_page is None)


def check_nothing_lost(chunker, source, chunks):
    leaves = [chunk for chunk in chunks if chunk.kind != "parent"]
    if strips(chunker):
        return  # held against markdown-it-py in test_strip.py
    if cleans(chunker):
        cleaned.check_nothing_lost(chunker, source, chunks)
        return
    for earlier, later in pairwise(leaves):
        new = source.text[source.index(earlier.end) : source.index(later.end)]
        assert new.strip(), "a chunk of overlap alone"

    left = list(source.text)
    covered = [source.span(chunk) for chunk in leaves] + [(0, source.start)]
    carried = {title for chunk in chunks for title in chunk.headings}
    for found in source.breaks:
        titles = HeadingReader(Section(), 6).read(found).titles if type(found) is Heading else ()
        if set(titles) <= carried:
            covered.append((found.start, found.end))
    if chunker.strategy == "delimiter":
        given = chunker.delimiter
        delimiters = sorted([given] if isinstance(given, str) else given, key=len, reverse=True)
        pattern = "|".join(map(re.escape, delimiters))
        covered += [found.span() for found in re.finditer(pattern, source.text)]
    for start, end in covered:
        left[start:end] = " " * (end - start)
    assert "".join(left).strip() == ""


def check_limit(chunker, chunks, count):
    hard = chunker.unit in ("chars", "tokens")
    for chunk in chunks:
        size = count(chunk.text if hard else chunk.body)
        limit = chunker.size
        if chunk.kind == "parent":
            limit = getattr(chunker, "parent_size", None)
        if chunker.unit == "approx-tokens" and limit:
            size = min(size, limit) if count_words(chunk.body) == 1 else size
        assert chunk.size == size
        if limit is None:
            continue
        assert size <= limit or len(chunk.text) == 1
        if hard and chunk.kind != "heading" and chunk.text != chunk.body:
            start = chunk.text.rindex(chunk.body) if chunk.text.endswith(chunk.body) else None
            is_header = DELIMITER_ROW.search(chunk.text[:start])
            if start is not None and chunker.unit == "chars" and not is_header:
                # A row's first cell and its empty ones do not count.
                assert len(re.sub(r"(?<=\n)[ >]*\|.*\Z", "", chunk.text[:start])) <= limit // 2


def check_early(chunker, source, chunks, times, count):
    if cleans(chunker):
        cleaned.check_early(chunker, source, chunks, times, count)
        return
    if chunker.strategy in ("adaptive", "semantic") or (  # test_semantic.py times the latter
        source.text.startswith(("---", "+++")) and not source.start
    ):
        return
    joins = getattr(chunker, "min_size", 0)
    lines = source.text + "\n"
    heading_ends = [lines.index("\n", b.end) for b in source.breaks if type(b) is Heading]
    worth = getattr(chunker, "parent_size", chunker.size) + joins
    for chunk, time in zip(chunks, times, strict=True):
        end, released = source.index(chunk.end), source.index(time - 1)
        later = bisect_right(heading_ends, end)
        if chunk.kind == "heading":  # its own line ends at or after its body
            later = bisect_right(heading_ends, source.index(chunk.start)) + 1
        if later < len(heading_ends) and not joins:
            assert released <= heading_ends[later], "waited for more than the next heading"
        if chunk.kind != "heading" and not strips(chunker) and released > end + 2048:
            assert count(source.text[end : released - 2048].strip()) <= max(worth, count(""))
