"""Entry points, options, errors and the chunk itself."""

import copy
import datetime
import hashlib
import io
import json
import os
import pickle
import random
import re
import subprocess
import sys
import tracemalloc
import uuid

import pytest

import streamchunk
from streamchunk import (
    Chunk,
    DecodeError,
    HybridChunker,
    OptionError,
    StateError,
    StreamchunkError,
    WindowChunker,
    create_chunker,
)
from streamchunk._text.words import WORD

STRATEGIES = (
    "window hybrid hierarchical sentence parent_child adaptive recursive fixed delimiter".split()
)
DOCUMENT = "# Café\n\none 陶 two\n\n# Next\n\nthree 👩‍👩‍👧\n"


def numbered(count):
    return " ".join(f"w{n}" for n in range(count))


def test_windows_start_every_18_words():
    chunks = WindowChunker(size=20, overlap=0.10).chunk("# Title\n\n" + numbered(100))
    assert [chunk.body.split()[0] for chunk in chunks] == [f"w{n}" for n in range(0, 91, 18)]
    assert [chunk.size for chunk in chunks] == [20] * 5 + [10]


def test_no_last_window_of_overlap_alone():
    assert len(WindowChunker(size=20, overlap=2).chunk(numbered(38) + "\n")) == 2


def test_the_prefix_is_the_heading_path():
    (chunk,) = WindowChunker().chunk("# Guide\n## Setup\nRun it.", doc_id="g")
    assert chunk.to_dict() == {
        "id": "g:0", "doc_id": "g", "index": 0, "text": "# Guide > Setup\n\nRun it.",
        "body": "Run it.", "headings": ["Guide", "Setup"], "section": "Guide > Setup",
        "anchor": "setup", "kind": "text", "size": 2, "start": 17, "end": 24, "start_line": 3,
        "end_line": 3, "page": None, "strategy": "window", "parent_id": None, "keywords": [],
        "content_hash": hashlib.sha256(b"# Guide > Setup\n\nRun it.").hexdigest(),
        "uuid": chunk.uuid, "metadata": {}, "end_page": None, "links": [], "prefix_length": 17,
    }  # fmt: skip


def test_approximate_tokens():
    first, *_ = WindowChunker(size=40, unit="approx-tokens").chunk(numbered(100))
    assert (len(first.body.split()), first.size) == (30, 40)


def test_words_in_unspaced_scripts_and_long_runs():
    chunks = WindowChunker(size=3, overlap=0).chunk("陶器をfire焼く " + "x" * 300)
    assert [chunk.body for chunk in chunks] == ["陶器を", "fire焼く", "x" * 300]


def test_word_masks_agree_with_the_word_pattern():
    rng = random.Random(5)
    plain = ["a", "kiln", "naïve’s", " ", " ", " ", "\n", "\x1c", "x" * 40]
    for _ in range(400):
        parts = plain + rng.choice([[], [], ["\xa0"], ["窑"], ["x" * 100]])
        document = "".join(rng.choices(parts, k=rng.choice([20, 900])))
        size = rng.choice([3, 12, 100])
        words = [found.span() for found in re.finditer(WORD, document)]
        starts = range(0, max(len(words) - 2, bool(words)), size - 2)
        expected = [(words[n][0], words[n : n + size][-1][1]) for n in starts]
        chunks = WindowChunker(size=size, overlap=2, markup="keep").chunk(document)
        assert [(chunk.start, chunk.end) for chunk in chunks] == expected


def test_a_window_in_characters_ends_and_overlaps_between_words():
    chunks = WindowChunker(size=20, unit="chars", overlap=6).chunk(
        "alpha beta gamma delta epsilon zeta"
    )
    assert [chunk.text for chunk in chunks] == ["alpha beta gamma", "gamma delta epsilon", "zeta"]


def test_outer_titles_give_way_first():
    document = "# Outer title\n## Inner title\ntext"
    texts = [WindowChunker(size=n, unit="chars").chunk(document)[0].text for n in (58, 57, 20, 6)]
    assert texts == [
        "# Outer title > Inner title\n\ntext",
        "# Inner title\n\ntext",
        "# Inner\n\ntext",
        "text",
    ]


def test_a_callable_prefix_is_verbatim():
    chunker = WindowChunker(prefix=lambda headings: f"passage {'/'.join(headings)}: ")
    assert [c.text for c in chunker.chunk("a\n# B\n## C\nd")] == ["passage : a", "passage B/C: d"]


def test_the_push_that_completes_a_heading_releases_the_section():
    engine = WindowChunker().incremental()
    assert engine.push("# A\n\ntext\n\n# B") == []
    assert [chunk.body for chunk in engine.push("\r")] == ["text"]


def test_uuid_survives_edits_elsewhere():
    old = WindowChunker().chunk("# A\none\n# B\ntwo")
    new = WindowChunker().chunk("# New\nzero\n# A\nchanged\n# B\ntwo")
    assert {c.uuid for c in old} & {c.uuid for c in new} == {str(uuid.UUID(old[1].uuid))}
    assert WindowChunker().chunk("# B\ntwo", doc_id="other")[0].uuid != old[1].uuid


def test_chunks_are_values():
    metadata = {"tags": ["a", {"b": 1}], "day": datetime.date(2026, 1, 2)}
    chunk = HybridChunker(keywords=2, markup="keep").chunk(DOCUMENT + "\ud800", metadata=metadata)[
        1
    ]
    metadata["tags"].append("later")
    assert chunk.metadata == {"tags": ["a", {"b": 1}], "day": "2026-01-02"}
    copies = [pickle.loads(pickle.dumps(chunk)), copy.deepcopy(chunk)]
    copies.append(Chunk.from_dict(json.loads(json.dumps(chunk.to_dict()))))
    assert {chunk, *copies} == {chunk}
    with pytest.raises(AttributeError):
        chunk.text = "other"
    with pytest.raises(TypeError):
        chunk.metadata["day"] = 1
    with pytest.raises(TypeError):
        chunk.metadata["tags"].append(1)
    with pytest.raises(OptionError, match="doc_id"):
        Chunk.from_dict({})


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_chunkers_are_values(strategy):
    chunker = create_chunker(strategy.upper())
    assert create_chunker(**json.loads(json.dumps(chunker.to_config()))) == chunker
    assert pickle.loads(pickle.dumps(chunker)).chunk(DOCUMENT) == chunker.chunk(DOCUMENT)
    assert {chunk.strategy for chunk in chunker.chunk(DOCUMENT)} == {strategy}
    assert chunker.chunk("") == chunker.chunk(" \n\t\u3000\r\n") == chunker.chunk(b"") == []
    for name in ("size", "anything"):
        with pytest.raises(AttributeError):
            setattr(chunker, name, 1)


def test_aliases():
    names = [create_chunker(n).strategy for n in ("fixed_length", "Structural", "parent_document")]
    assert names == ["fixed", "hybrid", "parent_child"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "nope"}, "'nope'.*window, hybrid"),
        ({"size": 0}, "size.*0"),
        ({"size": True}, "size.*True"),
        ({"size": "9"}, "size.*'9'"),
        ({"size": 2.5}, "size.*2.5"),
        ({"overlap": -1}, "overlap.*-1"),
        ({"overlap": 1.0}, "overlap.*1.0"),
        ({"overlap": float("nan")}, "overlap.*nan"),
        ({"unit": "lines", "size": 3}, "unit.*'lines'"),
        ({"tokenizer": len, "unit": "words"}, "unit.*'words'"),
        ({"heading_level": 7}, "heading_level.*7"),
        ({"prefix": "x"}, "prefix.*'x'"),
        ({"strategy": "window", "markup": "drop"}, "markup.*'drop'"),
        ({"keywords": -1}, "keywords.*-1"),
        ({"page_marker": "("}, r"page_marker.*'\('"),
        ({"page_marker": "x*"}, "page_marker.*empty line"),
        ({"strategy": "hybrid", "min_size": 151}, "min_size.*151"),
        ({"strategy": "hybrid", "markup": "strip"}, "markup must be.*'strip'"),
        ({"strategy": "fixed", "prefix": False}, "does not take prefix"),
        ({"strategy": "parent_child", "parent_size": 5}, "parent_size.*5"),
        ({"strategy": "delimiter", "delimiter": ""}, "delimiter.*''"),
        ({"strategy": "recursive", "separators": []}, r"separators.*\[\]"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ValueError, match=message) as raised:
        create_chunker(**options)
    assert isinstance(raised.value, StreamchunkError)


@pytest.mark.parametrize(
    "keywords",
    [{"doc_id": 1}, {"metadata": []}, {"metadata": {"a": object()}}, {"encoding": "hex"}],
)
def test_a_wrong_keyword_is_refused_at_the_call(keywords):
    with pytest.raises(OptionError, match=next(iter(keywords))):
        WindowChunker().stream([], **keywords)


def test_overlap_is_rounded_half_up_and_clamped():
    assert WindowChunker(size=10, overlap=0.15).chunk(numbered(12))[1].body.startswith("w8 ")
    with pytest.warns(UserWarning, match="overlap=10") as caught:
        assert WindowChunker(size=10, overlap=10).overlap == 9
    assert caught[0].filename == __file__


def test_wrong_pieces_are_refused_and_change_nothing():
    engine = WindowChunker().incremental()
    assert engine.push(None) == engine.push(b"") == engine.push("one ") == []
    for piece in (1, ["a"], b"bytes"):
        with pytest.raises(TypeError, match=type(piece).__name__):
            engine.push(piece)
    assert [chunk.text for chunk in engine.finish()] == ["one"]
    assert engine.finish() == engine.push(None) == engine.push("") == []
    with pytest.raises(StateError, match="after finish"):
        engine.push("more")


@pytest.mark.parametrize(
    ("codec", "mark", "encoding"),
    [
        ("utf-8", "", None),
        ("utf-8", "\ufeff", None),
        ("utf-8", "\ufeff", "utf-8-sig"),
        ("utf-16-le", "\ufeff", None),
        ("utf-16-be", "\ufeff", None),
        ("utf-32-le", "\ufeff", None),
        ("utf-32-be", "\ufeff", None),
        ("utf-16-le", "", "utf-16"),
        ("gb18030", "", "GB18030"),
    ],
)
def test_bytes_give_the_chunks_of_their_decoded_text(codec, mark, encoding):
    data, chunker = (mark + DOCUMENT).encode(codec), WindowChunker()
    expected = chunker.chunk(data.decode(encoding or codec.removesuffix("-le").removesuffix("-be")))
    assert [chunk.body for chunk in expected] == ["one 陶 two", "three 👩‍👩‍👧"]
    assert chunker.chunk(bytearray(data), encoding=encoding) == expected
    single_bytes = (memoryview(data)[n : n + 1] for n in range(len(data)))
    assert list(chunker.stream(single_bytes, encoding=encoding)) == expected


@pytest.mark.parametrize("step", [1, 3, 100])
@pytest.mark.parametrize(("bad", "cause"), [(b"\xe9 x", "invalid"), (b"\xe9\x99", "ends inside")])
def test_chunks_before_a_bad_byte_come_first(step, bad, cause):
    good = "# A\né\n# B\nb".encode()
    data = good + bad
    chunks = WindowChunker().stream(data[n : n + step] for n in range(0, len(data), step))
    assert next(chunks).body == "é"
    with pytest.raises(DecodeError, match=f"{cause}.*offset {len(good)}.*encoding=") as raised:
        next(chunks)
    with pytest.raises(DecodeError, match=cause):
        WindowChunker().chunk(data)
    assert pickle.loads(pickle.dumps(raised.value)).offset == len(good)


def test_decoding_and_prefix_errors_are_final():
    engine = WindowChunker().incremental()
    with pytest.raises(DecodeError) as raised:
        engine.push(b"a\n# B\n\xff")
    assert [chunk.body for chunk in raised.value.chunks] == ["a"]
    with pytest.raises(DecodeError):
        engine.finish()

    engine = WindowChunker(prefix=len).incremental()
    for piece in ("a\n# B\n", "c", None):
        with pytest.raises(OptionError, match="prefix must return a string"):
            engine.push(piece)


@pytest.mark.parametrize("strategy", ["window", "hybrid", "parent_child"])
def test_chunks_before_a_tokenizer_goes_down_come_first(strategy):
    failures = []

    def count(text):
        if failures or "outage" in text:
            failures.append(ConnectionError())
            raise failures[-1]
        return len(text.split())

    before = "".join(f"# Part {n}\n" + "Some words go here. " * 30 + "\n" for n in range(5))
    chunker, delivered = create_chunker(strategy, size=40, tokenizer=count), []
    expected = chunker.chunk(before)
    with pytest.raises(ConnectionError) as raised:
        chunker.chunk(before + "# Last\noutage\n# After\n", sink=delivered.append)
    assert delivered == expected
    assert failures == [raised.value]


def test_a_large_piece_needs_little_memory_beside_its_chunks(monkeypatch):
    monkeypatch.setattr("streamchunk._stream.engine._MAX_FED", 2000)
    chunker, document = HybridChunker(), "# Title\n" * 5000
    tracemalloc.start()
    chunks = chunker.chunk(document)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(chunks) == 5000
    assert peak < 1.3 * kept


def test_files_are_read_in_bounded_pieces():
    document = "word " * 100_000
    for file in (io.StringIO(document), io.BytesIO(document.encode())):
        chunks = WindowChunker().stream(file)
        assert next(chunks) == WindowChunker().chunk(document)[0]
        assert file.tell() < len(document) / 10


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_a_pipe_gives_chunks_before_it_closes(mode):
    reading, writing = os.pipe()
    with open(reading, mode) as reader, open(writing, "wb", buffering=0) as writer:
        writer.write(b"# A\none\n# B\n")
        assert next(WindowChunker().stream(reader)).body == "one"


def test_a_plain_sink():
    seen = []
    assert (
        WindowChunker().chunk(DOCUMENT, sink=seen.append) == seen == WindowChunker().chunk(DOCUMENT)
    )
    assert WindowChunker().chunk(DOCUMENT, sink=lambda chunk: False) == seen[:1]
    assert WindowChunker().chunk(DOCUMENT, sink=lambda chunk: 0) == seen

    async def store(chunk):
        seen.clear()

    with pytest.raises(TypeError, match="StreamingChunker"):
        WindowChunker().chunk(DOCUMENT, sink=store)


def test_no_third_party_package_is_imported_until_needed():
    program = (
        "import sys; before = set(sys.modules); import streamchunk;"
        "streamchunk.HybridChunker().chunk('# Plain\\ntext');"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    compiled = {"streamchunk_md__mypyc"}
    assert set(loaded) - sys.stdlib_module_names - compiled == {streamchunk.__name__}


STORED = WindowChunker().chunk("# Setup\ntext")[0].to_dict()


@pytest.mark.parametrize(
    "junk",
    [
        {"headings": "Setup"}, {"headings": None}, {"headings": [1]}, {"headings": {"a": 1}},
        {"keywords": "kiln"}, {"keywords": b""}, {"text": None}, {"doc_id": 7}, {"anchor": []},
        {"index": "0"}, {"start": 1.5}, {"end": True}, {"page": "iv"}, {"size": float("inf")},
    ],
    ids=str,
)  # fmt: skip
def test_from_dict_names_a_field_of_the_wrong_type(junk):
    with pytest.raises(OptionError, match=next(iter(junk))) as raised:
        Chunk.from_dict(STORED | junk)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert type(copy) is OptionError and str(copy) == str(raised.value)


@pytest.mark.parametrize("junk", [None, 7, "text", [STORED]], ids=type)
def test_from_dict_refuses_what_is_no_mapping(junk):
    with pytest.raises(OptionError, match="mapping"):
        Chunk.from_dict(junk)


def test_from_dict_reads_what_a_data_frame_makes_of_a_row():
    row = STORED | {"headings": iter(["Setup"]), "start": 8.0, "page": float("nan"), "size": None}
    assert json.dumps(Chunk.from_dict(row).to_dict()) == json.dumps(STORED)


@pytest.mark.parametrize("markup", ["keep", "clean"])
def test_a_copy_goes_on_rightly_or_is_refused(markup):
    chunker = create_chunker("hybrid", size=4, markup=markup, infer_headings=markup == "clean")
    document = "---\ntitle: T\n---\n## A\n\n```sh\n" + "# b c\n" * 90 + "```\n| d |\n|-|\n# F\n"
    for stop in [*range(30), *range(30, len(document), 23)]:
        stream = chunker.incremental()
        before = stream.push(document[:stop])
        try:
            twin = copy.deepcopy(stream)
        except TypeError:
            assert not sys.modules["streamchunk._stream.pipeline"].__file__.endswith(
                ".py"
            )  # compiled
            continue
        assert before + twin.push(document[stop:]) + twin.finish() == chunker.chunk(document)
