"""Small pieces are collected before they are worked on. Here is how late that may make a chunk."""

import random
from unittest.mock import patch

import pytest
from contract import Source, check_early, counter, deliver, keeping

from streamchunk import create_chunker

SENTENCE = "The kiln cools slowly. "


def undeferred(chunker, pieces):
    with patch("streamchunk._stream.deferring._SLACK", 0):
        return deliver(chunker, pieces)


def lateness(chunker, document):
    chunks, times = deliver(chunker, document)
    plain_chunks, plain_times = undeferred(chunker, document)
    assert chunks == plain_chunks
    return [time - plain for time, plain in zip(times, plain_times, strict=True)]


@pytest.mark.parametrize(
    "opener, closer",
    [
        ("```", "```\n"),
        ("~~~~", "  ~~~~~  \n"),
        ("<!--", "--> x\n"),
        ("<pre>", "x" * 1100 + "</pre>\n"),
        ("<?php", "?>\n"),
        ("- ```", ""),
        ("> <!--", ""),
    ],
)
def test_the_first_heading_after_code_or_raw_html_releases_at_once(opener, closer):
    margin = {"-": "  ", ">": "> "}.get(opener[0], "")
    block = f"{opener}\n" + f"{margin}# hidden\n" * 60
    rest = closer + ("# Next\n" if margin else "   # Next\n")
    for cut in {*range(min(12, len(rest))), *range(max(0, len(rest) - 20), len(rest))}:
        engine = keeping("window").incremental()
        assert engine.push(block + rest[:cut]) == []
        released = [engine.push(character) for character in rest[cut:]]
        assert [chunk.body for chunk in released[-1]] == [(block + closer).strip()]


@pytest.mark.parametrize(
    "unit, size", [("words", 60), ("approx-tokens", 80), ("chars", 400), ("tokens", 100)]
)
@pytest.mark.parametrize("seed", range(3))
def test_with_min_size_no_chunk_is_late(unit, size, seed, request):
    if unit == "tokens":
        request.getfixturevalue("vocabularies")
    rng = random.Random(seed)
    document = "".join(
        f"{'#' * rng.randint(1, 3)} {'Title ' * rng.randint(1, 4)}\n"
        + "word " * rng.choice([0, 1, 2, 5, 12, 30])
        + "\n"
        for _ in range(150)
    )
    chunker = keeping("hybrid", unit=unit, size=size, min_size=size // 3)
    assert set(lateness(chunker, document)) == {0}


@pytest.mark.parametrize(
    "options, document",
    [
        ({"min_size": 50, "page_marker": "PAGE"}, "# A\nalpha\n# B\nPAGE\n# C\n"),
        (
            {"unit": "chars", "size": 200, "min_size": 150},
            f"# {'T' * 90}\n{'x' * 100}\n## a\n{'y' * 60}\n## b\n{'z' * 55}\n## c\n",
        ),
    ],
    ids=["a page marker", "a long prefix"],
)
def test_a_heading_releases_a_small_chunk_that_cannot_be_joined(options, document):
    assert deliver(keeping("hybrid", **options), document)[1][0] == len(document)


def test_base64_that_is_too_short_to_drop_counts_towards_min_size():
    pieces = ["# A\n" + "word " * 60 + "\n# B\nb\n# C\n", "x;base64," + "Q" * 250, "\n# D\n"]
    engine = keeping("hybrid", unit="chars", size=400, min_size=100).incremental()
    assert [len(engine.push(piece)) for piece in pieces] == [0, 0, 1]


@pytest.mark.parametrize(
    "strategy, options, most",
    [
        ("window", {}, 512),
        ("window", {"markup": "strip"}, 512),
        ("hybrid", {"unit": "chars", "size": 3000}, 256),
        ("hybrid", {"page_marker": "PAGE"}, 256),
        ("hierarchical", {}, 256),
        ("parent_child", {}, 256),
        ("recursive", {}, 256),
    ],
)
def test_in_a_section_of_usual_length_a_chunk_is_hardly_late(strategy, options, most):
    rng = random.Random(0)
    blocks = [rng.choice(["PAGE", SENTENCE * 3, SENTENCE * 30]) for _ in range(50)]
    late = lateness(keeping(strategy, **options), "\n\n".join(blocks))
    assert len(late) > 3 and max(late) <= most


@pytest.mark.parametrize("strategy", ["window", "hybrid", "hierarchical", "parent_child", "fixed"])
@pytest.mark.parametrize("unit, size", [("words", 8), ("chars", 60), ("chars", 2000)])
def test_far_into_one_stretch_chunks_are_still_early(strategy, unit, size):
    rng = random.Random(size)
    # Long lines and gaps, since the scanner holds them back on top of any deferral.
    lines = [SENTENCE * rng.choice([1, 10, 44]) + "\n" for _ in range(160)]
    document = "".join(lines) + " " * 1100 + "".join(lines[:10]) + "\n" + "".join(lines[:10])
    chunker = keeping(strategy, unit=unit, size=size)
    chunks, times = deliver(chunker, document)
    assert chunks == chunker.chunk(document)
    check_early(chunker, Source(document, chunker), chunks, times, counter(chunker))


@pytest.mark.parametrize("strategy, blank", [("recursive", " "), ("hybrid", "\n")])
def test_far_into_one_stretch_blanks_at_the_limit_do_not_make_a_chunk_late(strategy, blank):
    line = SENTENCE + "\n"
    pieces = [line * 1400, *(line * 60 + "a" + blank * 1000 + "b\n" + line * 130)]
    chunks, times = deliver(keeping(strategy, unit="chars", size=300), pieces)
    delays = [time - c.end for c, time in zip(chunks, times, strict=True) if c.end > len(pieces[0])]
    assert max(delays) <= 300 + 2048


def test_long_lines_do_not_make_a_stripped_chunk_late():
    line = SENTENCE + "\n"
    chunker = create_chunker("window", markup="strip", unit="chars", size=60)
    for lines in range(18, 23):
        document = line * lines + SENTENCE * 3 + "\n\n" + (SENTENCE * 44 + "\n") * 2 + line * 100
        chunks, times = deliver(chunker, document)
        assert max(time - c.end for c, time in zip(chunks, times, strict=True)) <= 60 + 2048


@pytest.mark.parametrize(
    "options", [{"strategy": "hybrid"}, {"strategy": "window", "markup": "strip"}]
)
@pytest.mark.parametrize("line", [SENTENCE * 11, "a | " + SENTENCE * 44], ids=["short", "piped"])
def test_a_line_is_not_held_for_an_underline_or_delimiter_row_that_cannot_come(options, line):
    document = f"{SENTENCE * 43}\n\n{line}\n{SENTENCE * 50}\n" + f"{SENTENCE}\n" * 100
    chunker = keeping(**options, unit="chars", size=60)
    chunks, times = deliver(chunker, document)
    assert chunks == chunker.chunk(document)
    assert max(time - c.end for c, time in zip(chunks, times, strict=True)) <= 60 + 2048


@pytest.mark.parametrize("closer", ["---", "...  "])
def test_front_matter_closes_wherever_a_large_piece_ends(closer):
    document = "---\n" + "".join(f"key{n}: value\n" for n in range(40)) + closer + "\nText"
    for cut in range(len(document) - 16, len(document)):
        (chunk,), _ = deliver(keeping("window"), [document[:cut], document[cut:]])
        assert (chunk.body, len(chunk.metadata)) == ("Text", 40)
