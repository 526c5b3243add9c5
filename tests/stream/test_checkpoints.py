"""Streams that last: `checkpoint`, `resume` and `peek`."""

import copy
import json
import pickle
import random
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from generated import DIALECTS, bag_of_words, markdown
from test_contract import SETTINGS, build

from streamchunk import (
    DecodeError,
    HybridChunker,
    OptionError,
    SemanticChunker,
    StateError,
    StreamingChunker,
    WindowChunker,
)
from streamchunk._stream import checkpoints

CHUNKER = HybridChunker(size=4, markup="clean", page_marker=True)
DOCUMENT = (
    "---\r\ntitle: Käse\r\n---\r\nLead 窑.\r\n\r\n## A\r\n```sh\r\n# no\r\n```\r\n\f  ## A\r\n"
    ":::tip\r\n### In\r\nOne two three. Four five six.\r\n:::\r\n(b)=\r\n## B\r\nEnd.\r\n"
)
KEYWORDS = {"doc_id": "d", "metadata": {"n": 1.0, "a": [2]}, "title": "Top"}


def through_json(stream):
    return json.loads(json.dumps(stream.checkpoint()))


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16", "iso2022_jp_2"])
@pytest.mark.parametrize(
    "chunker", [CHUNKER, WindowChunker(size=3, markup="keep")], ids=["clean", "keep"]
)
def test_a_stop_anywhere(chunker, encoding):
    whole = DOCUMENT.encode(encoding) if encoding else DOCUMENT
    keywords = KEYWORDS | {"encoding": encoding}
    stream, chunks = chunker.incremental(resumable=True, **keywords), []
    for stop in range(len(whole)):
        chunks += stream.push(whole[stop : stop + 1])
        saved = through_json(stream)
        assert saved["taken"] == stop + 1
        stream = chunker.incremental(resume=saved)
    assert chunks + stream.finish() == chunker.chunk(whole, **keywords)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_restart_at_every_heading(setting):
    rng, chunker = random.Random(setting), build(setting, "chars", 60)
    for _ in range(12):
        blocks = [markdown(rng, 2, "markup" in SETTINGS[setting], DIALECTS) for _ in range(5)]
        pieces = [f"{block}\n\n{'#' * rng.randint(1, 3)} T{rng.randrange(2)}\n" for block in blocks]
        stream, chunks = chunker.incremental(resumable=True), []
        for piece in pieces:
            chunks += stream.push(piece)
            stream = chunker.incremental(resume=through_json(stream))
        assert chunks + stream.finish() == chunker.chunk("".join(pieces)), pieces


def test_surrogates_stay_apart():
    stream = WindowChunker().incremental(resumable=True, doc_id="\ud83c\udf89\uffff-")
    stream.push("a\ud83c\udf89\uffff")
    assert WindowChunker().incremental(resume=through_json(stream)).finish() == stream.finish()


@pytest.mark.parametrize("chunker", [WindowChunker(), HybridChunker(markup="clean")], ids=repr)
def test_a_checkpoint_and_memory_stay_small(chunker):
    stream, peaks = chunker.incremental(resumable=True), []
    tracemalloc.start()
    for n in range(400):
        stream.push(f"## Part {n}\n\n" + "Fire the kiln slowly. " * 109 + "\n\n")
        peaks.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert len(json.dumps(stream.checkpoint())) < 32_000 and peaks[-1] - peaks[50] < 200_000


def test_copies_and_pickles_are_resumed():
    stream = CHUNKER.incremental(resumable=True)
    stream.push(DOCUMENT[:55])
    twins = [copy.copy(stream), copy.deepcopy(stream), pickle.loads(pickle.dumps(stream))]
    rest = stream.push(DOCUMENT[55:]) + stream.finish()
    assert all(twin.push(DOCUMENT[55:]) + twin.finish() == rest for twin in twins)
    assert stream.peek() == []
    with pytest.raises(StateError, match="after finish"):
        CHUNKER.incremental(resume=stream.checkpoint()).push("More")


def test_a_peek_leaves_out_half_a_character():
    stream = WindowChunker().incremental(resumable=True)
    stream.push("a é".encode()[:-1])
    assert [chunk.body for chunk in stream.peek()] == ["a"]
    with pytest.raises(DecodeError):
        stream.finish()


@pytest.mark.anyio
@pytest.mark.parametrize("whole", [DOCUMENT, DOCUMENT.encode()], ids=["text", "bytes"])
async def test_a_checkpoint_in_the_sink(whole):
    saved, expected = [], CHUNKER.chunk(whole)
    stream = StreamingChunker(
        CHUNKER, resumable=True, sink=lambda _: saved.append(through_json(stream))
    )
    with patch("streamchunk._streaming.SLICE", 40):
        await stream.consume([whole[:100], whole[100:]])
    assert len(saved) == len(expected)
    for count, checkpoint in enumerate(saved, 1):
        resumed = StreamingChunker(CHUNKER, resume=checkpoint)
        assert resumed.pieces_taken == 1 + (checkpoint["taken"] > 100)
        chunks = await resumed.push(whole[checkpoint["taken"] :]) + await resumed.finish()
        assert chunks == expected[count:]


@pytest.mark.anyio
@pytest.mark.parametrize("answer", [False, OSError()])
async def test_what_the_sink_did_not_take_comes_again(answer):
    taken, expected = [], CHUNKER.chunk(DOCUMENT)

    def sink(chunk):
        if answer and taken:
            raise answer
        taken.append(chunk)
        return answer

    stream = StreamingChunker(CHUNKER, resumable=True, sink=sink)
    with pytest.raises(OSError) if answer else patch.dict({}):
        await stream.push(DOCUMENT)
    assert await StreamingChunker(CHUNKER, resume=through_json(stream)).finish() == expected[1:]


@pytest.mark.anyio
async def test_an_awaited_peek():
    chunker, taken = SemanticChunker(embed=bag_of_words, size=4), []
    stream = StreamingChunker(chunker, resumable=True, sink=taken.append)
    await stream.push(DOCUMENT)
    before = list(taken)
    assert before + await stream.peek() == chunker.chunk(DOCUMENT) and taken == before


def test_chunks_that_differ_are_delivered_again():
    stream = WindowChunker(size=2, overlap=0, prefix=lambda _: "A ").incremental(resumable=True)
    assert stream.push("one two " * 200)
    other = WindowChunker(size=2, overlap=0, prefix=lambda _: "B ")
    assert other.incremental(resume=stream.checkpoint()).finish() == other.chunk("one two " * 200)


def test_too_long_a_section_until_the_next():
    with patch("streamchunk._stream.recorder.MAX_KEPT", 1000):
        stream = WindowChunker().incremental(resumable=True)
        chunks = stream.push("word " * 300)
        for call in (stream.peek, stream.checkpoint):
            with pytest.raises(StateError, match="since the last restart point"):
                call()
        chunks += stream.push("\n# A\nb")
        assert chunks + stream.peek() == WindowChunker().chunk("word " * 300 + "\n# A\nb")


def test_refusals():
    for call in (CHUNKER.incremental().peek, StreamingChunker().checkpoint):
        with pytest.raises(StateError, match="resumable=True"):
            call()
    saved = CHUNKER.incremental(resumable=True).checkpoint()
    for keywords in ({"doc_id": "doc"}, {"metadata": {}}, {"title": "T"}, {"encoding": "utf-8"}):
        with pytest.raises(OptionError, match=f"{next(iter(keywords))} cannot be given"):
            StreamingChunker(CHUNKER, resume=saved, **keywords)
    with pytest.raises(OptionError, match="size=4, and not 5"):
        HybridChunker(size=5, markup="clean", page_marker=True).incremental(resume=saved)
    for junk, cause in [
        ("{}", "must be"),
        ({"format": 2}, "upgrade"),
        (saved | {"taken": 1}, "changed"),
    ]:
        with pytest.raises(OptionError, match=cause):
            CHUNKER.incremental(resume=junk)


JUNK = [
    None,
    True,
    -1,
    0,
    7,
    10**30,
    1.5,
    "",
    "x",
    "utf-16",
    "[]",
    "\ud800",
    [],
    [[]],
    [1],
    {},
    {"a": 1},
]


def check_forged(rng):
    """With one value changed and a right checksum, it is refused or goes on without a crash."""
    whole = DOCUMENT.encode() if rng.random() < 0.5 else DOCUMENT
    stream, stop = CHUNKER.incremental(resumable=True), rng.randrange(len(whole))
    stream.push(whole[:stop])
    saved = holder = through_json(stream)
    del saved["check"]
    while True:
        key = rng.choice(
            [*holder, *["point"] * 8 * (holder is saved)]
            if isinstance(holder, dict)
            else range(len(holder))
        )
        if not (holder[key] and isinstance(holder[key], dict | list)) or rng.random() < 0.2:
            break
        holder = holder[key]
    holder[key] = rng.choice(JUNK)
    try:
        stream = CHUNKER.incremental(resume=saved | {"check": checkpoints._checksum(saved)})
    except OptionError:
        return
    try:
        stream.push(whole[stop:])
        json.dumps([chunk.to_dict() for chunk in stream.peek()] + [stream.checkpoint()])
    except (DecodeError, StateError):
        pass
    except TypeError as error:
        assert "a document is all str or all bytes" in str(error)


def test_forged_checkpoints():
    rng = random.Random(0)
    for _ in range(1500):
        check_forged(rng)


def test_a_worker_that_is_killed_stores_each_chunk_once(tmp_path):
    rng, path, database = random.Random(0), tmp_path / "a.md", tmp_path / "a.db"
    path.write_bytes(
        "".join(
            f"## Ä{n}\r\n\r\n{'Fire the 窑. ' * rng.randrange(150)}\r\n\r\n" for n in range(150)
        ).encode()
    )
    command = [sys.executable, Path(__file__).parents[2] / "examples/resume.py", path, database]
    told = []
    for lines in (1, 2, 17, 40, 3, 10**6, 10**6):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
            told += [line for _, line in zip(range(lines), worker.stdout, strict=False)]
            if lines < 10**6:
                worker.kill()
        assert worker.returncode == (0 if lines == 10**6 else -9)
    with closing(sqlite3.connect(database)) as connection:
        rows = [
            json.loads(row)
            for (row,) in connection.execute("SELECT row FROM chunks ORDER BY rowid")
        ]
    expected = HybridChunker().chunk(path.read_bytes(), doc_id=str(path))
    assert rows == [chunk.to_dict() for chunk in expected] and len(told) == len(set(told))
