"""`StreamingChunker` and `astream`, on asyncio and trio."""

import asyncio
import os
import socket
import threading
from contextlib import suppress
from functools import partial

import anyio
import pytest
from anyio.lowlevel import checkpoint

from streamchunk import DecodeError, StateError, StreamingChunker, WindowChunker
from streamchunk.helpers import batched

DOCUMENT = "".join(f"# Part {n}\n\ntext {n}\n\n" for n in range(6))
EXPECTED = WindowChunker().chunk(DOCUMENT)


class Source:
    """Four characters at a time, with a cleanup that awaits."""

    def __init__(self, document=DOCUMENT, then=None):
        self.pieces = [document[n : n + 4] for n in range(0, len(document), 4)]
        self.then = then
        self.closed = False

    def __aiter__(self):
        return self

    async def __anext__(self):
        if self.pieces:
            return self.pieces.pop(0)
        if self.then:
            await self.then()
        raise StopAsyncIteration

    async def aclose(self):
        await checkpoint()
        self.closed = True


async def fail():
    raise ConnectionError("dropped")


@pytest.mark.anyio
async def test_every_entry_point_equals_batch():
    stream, pushed = StreamingChunker(), []
    async for piece in Source():
        pushed += await stream.push(piece) + await stream.push(None)
    assert pushed == EXPECTED[:-1]
    assert pushed + await stream.finish() == EXPECTED
    assert await stream.finish() == []
    with pytest.raises(StateError):
        await stream.push("more")

    seen = []
    assert await StreamingChunker(sink=seen.append).consume(Source()) == 6
    assert seen == EXPECTED == [chunk async for chunk in WindowChunker().astream(Source())]


@pytest.mark.anyio
async def test_false_cancels_and_stops_the_source():
    seen, source = [], Source()

    async def sink(chunk):
        seen.append(chunk)
        return len(seen) < 2

    stream = StreamingChunker(sink=sink)
    assert await stream.consume(source) == 2
    assert stream.cancelled and source.closed and source.pieces
    assert await stream.push("# More\nx\n# y\n") == await stream.finish() == []
    assert seen == EXPECTED[:2]


@pytest.mark.anyio
async def test_a_raising_sink_loses_nothing():
    calls = []

    def sink(chunk):
        calls.append(chunk.index)
        if len(calls) in (3, 7):
            raise OSError("store is down")

    stream = StreamingChunker(sink=sink)
    with pytest.raises(OSError):
        await stream.push(DOCUMENT)
    assert await stream.push(None) == EXPECTED[:5]
    with pytest.raises(OSError):
        await stream.finish()
    assert await stream.finish() == EXPECTED[5:]
    assert calls == [0, 1, 2, 2, 3, 4, 5, 5]


@pytest.mark.anyio
async def test_a_cancelled_task_loses_nothing():
    stored = []

    async def sink(chunk):
        if len(stored) == 2:
            scope.cancel()
        await checkpoint()
        stored.append(chunk)

    stream, piece = StreamingChunker(sink=sink), bytearray(DOCUMENT.encode())
    with anyio.CancelScope() as scope:
        await stream.push(piece)
    piece.clear()
    assert stored == EXPECTED[:2]
    assert await stream.finish() == stored == EXPECTED


@pytest.mark.anyio
async def test_a_huge_piece_lets_other_tasks_run_and_survives_cancellation():
    document = "word " * 200_000
    stream = StreamingChunker()
    async with anyio.create_task_group() as group:
        group.start_soon(stream.push, document)
        for _ in range(3):
            await checkpoint()
        with pytest.raises(StateError, match="under way"):
            await stream.push("second task")
        group.cancel_scope.cancel()
    assert await stream.finish() == WindowChunker().chunk(document)


@pytest.mark.anyio
async def test_a_deadline_ends_a_source_that_never_waits():
    with anyio.move_on_after(0.01) as scope:
        await StreamingChunker().consume(iter(str, None))
    assert scope.cancelled_caught


@pytest.mark.anyio
async def test_the_sink_cannot_call_back():
    stream = StreamingChunker(sink=lambda chunk: stream.push("x"))
    with pytest.raises(StateError, match="from its sink"):
        await stream.push(DOCUMENT)


@pytest.mark.anyio
async def test_a_failing_source_is_not_an_end():
    seen, source = [], Source(then=fail)
    with pytest.raises(ConnectionError):
        await StreamingChunker(sink=seen.append).consume(source)
    with pytest.raises(ConnectionError):
        async for chunk in WindowChunker().astream(Source(then=fail)):
            seen.append(chunk)
    assert seen == EXPECTED[:-1] * 2 and source.closed


@pytest.mark.anyio
async def test_the_sink_gets_the_chunks_before_a_bad_byte():
    seen = []
    stream = StreamingChunker(sink=seen.append)
    for call in (lambda: stream.push(DOCUMENT.encode() + b"\xff"), stream.finish):
        with pytest.raises(DecodeError):
            await call()
    assert seen == EXPECTED[:-1]


@pytest.mark.anyio
@pytest.mark.parametrize("taken", [0, 1])
async def test_closing_astream_closes_its_source(taken):
    source = Source()
    chunks = WindowChunker().astream(source)
    for _ in range(taken):
        await anext(chunks)
    await chunks.aclose()
    assert source.closed


@pytest.mark.anyio
async def test_a_cancelled_astream_closes_its_source_and_reports_no_normal_end():
    source = Source("text", then=anyio.sleep_forever)
    chunks = WindowChunker().astream(source)
    with anyio.move_on_after(0.01):
        await anext(chunks)
    assert source.closed
    with pytest.raises(StateError):
        await anext(chunks)


@pytest.mark.asyncio
async def test_a_socket_with_one_endless_line():
    reader = asyncio.StreamReader()
    reader.feed_data(b"word " * 30_000)
    reader.feed_eof()
    assert await StreamingChunker().consume(reader) == len(WindowChunker().chunk("word " * 30_000))


@pytest.mark.anyio
async def test_batches_flush_what_is_left_and_close_their_source():
    def batches(source):
        return batched(WindowChunker().astream(source), 4)

    assert [batch async for batch in batches(Source())] == [EXPECTED[:4], EXPECTED[4:]]

    seen = []
    with pytest.raises(ConnectionError):
        async for batch in batches(Source(then=fail)):
            seen.append(batch)
    assert seen == [EXPECTED[:4], EXPECTED[4:5]]

    source = Source()
    await batches(source).aclose()
    assert source.closed


@pytest.mark.anyio
@pytest.mark.parametrize("document", [DOCUMENT, DOCUMENT.encode() + b"\xff"])
@pytest.mark.parametrize("wrap", [lambda chunks: chunks, lambda chunks: batched(chunks, 2)])
async def test_a_failed_astream_reports_no_normal_end(document, wrap):
    chunks = wrap(WindowChunker().astream(Source(document, then=fail)))
    with pytest.raises((ConnectionError, DecodeError)) as failure:
        async for _ in chunks:
            pass
    for _ in range(2):
        with pytest.raises(StateError, match=failure.type.__name__):
            await anext(chunks)


@pytest.mark.anyio
@pytest.mark.parametrize("kind", [list, iter, lambda pieces: (piece for piece in pieces)])
@pytest.mark.parametrize("cause", ["sink", "timeout"])
async def test_an_interrupted_consume_is_continued_only_by_push(kind, cause):
    stored, pieces = [], DOCUMENT.splitlines(keepends=True)
    interruptions = [cause]

    async def sink(chunk):
        if len(stored) == 2 and interruptions:
            if interruptions.pop() == "sink":
                raise OSError("store is down")
            scope.cancel()
            await checkpoint()
        stored.append(chunk)

    stream, source = StreamingChunker(sink=sink), kind(pieces)
    with suppress(OSError), anyio.CancelScope() as scope:
        await stream.consume(source)
    with pytest.raises(StateError, match="pieces_taken"):
        await stream.consume(source)
    for piece in pieces[stream.pieces_taken :]:
        await stream.push(piece)
    await stream.finish()
    assert stored == EXPECTED


@pytest.mark.anyio
async def test_consume_is_refused_after_its_source_failed():
    stream = StreamingChunker()
    with pytest.raises(ConnectionError):
        await stream.consume(Source(then=fail))
    with pytest.raises(StateError):
        await stream.consume(Source())


@pytest.mark.anyio
async def test_consume_resumes_if_its_source_had_ended():
    calls = []

    def sink(chunk):
        calls.append(chunk.index)
        if len(calls) == 6:
            raise OSError("store is down")

    stream, source = StreamingChunker(sink=sink), Source()
    with pytest.raises(OSError):
        await stream.consume(source)
    await stream.consume(source)
    assert calls == [0, 1, 2, 3, 4, 5, 5]


@pytest.mark.asyncio
async def test_pieces_taken_tells_whether_to_send_again():
    stream = StreamingChunker()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(stream.push(DOCUMENT), 0)
    with pytest.raises(TypeError):
        await stream.push(7)
    await stream.push(None)
    assert stream.pieces_taken == 0
    assert await stream.push("") + await stream.push(DOCUMENT) + await stream.finish() == EXPECTED
    assert stream.pieces_taken == 2


def generator(chunk):
    yield chunk


async def async_generator(chunk):
    yield chunk


class GeneratorCall:
    def __call__(self, chunk):
        yield chunk


@pytest.mark.parametrize("sink", [generator, async_generator, partial(generator), GeneratorCall()])
def test_a_generator_function_is_no_sink(sink):
    with pytest.raises(TypeError, match="generator"):
        StreamingChunker(sink=sink)
    with pytest.raises(TypeError, match="generator"):
        WindowChunker().chunk("", sink=sink)


@pytest.mark.anyio
@pytest.mark.parametrize("function", [generator, async_generator])
async def test_nor_is_a_wrapped_one(function):
    with pytest.raises(TypeError, match="generator"):
        await StreamingChunker(sink=lambda chunk: function(chunk)).push(DOCUMENT)
    with pytest.raises(TypeError, match="generator"):
        WindowChunker().chunk(DOCUMENT, sink=lambda chunk: function(chunk))


@pytest.fixture(params=["pipe", "socket"])
def non_blocking(request):
    """A way to open a non-blocking reader, and its writer."""
    if request.param == "pipe":
        reading, writing = os.pipe()
        os.set_blocking(reading, False)
        with open(writing, "wb", buffering=0) as writer:
            yield partial(open, reading), writer
    else:
        ours, theirs = socket.socketpair()
        ours.setblocking(False)
        with ours, theirs.makefile("wb", buffering=0) as writer:
            theirs.close()  # takes effect when its file closes
            yield ours.makefile, writer


@pytest.mark.parametrize("buffering", [0, -1])
def test_stream_waits_for_a_non_blocking_file(non_blocking, buffering):
    opener, writer = non_blocking
    writer.write(DOCUMENT[:50].encode())
    rest = threading.Timer(0.05, lambda: (writer.write(DOCUMENT[50:].encode()), writer.close()))
    with opener("rb", buffering=buffering) as reader:
        rest.start()
        chunks = list(WindowChunker().stream(reader))
        rest.join()
    assert chunks == EXPECTED


@pytest.mark.anyio
@pytest.mark.parametrize("buffering", [0, -1])
async def test_astream_lets_the_writer_of_a_non_blocking_file_run(non_blocking, buffering):
    opener, writer = non_blocking

    async def write():
        with writer:
            async for piece in Source(DOCUMENT.encode()):
                await anyio.sleep(0.001)
                writer.write(piece)

    with opener("rb", buffering=buffering) as reader:
        async with anyio.create_task_group() as group:
            group.start_soon(write)
            chunks = [chunk async for chunk in WindowChunker().astream(reader)]
    assert chunks == EXPECTED


@pytest.mark.parametrize("sent", [b"", b"half", b"half\n", b"half\r", "é".encode()[:1]])
def test_a_pause_in_a_non_blocking_text_file_is_an_error(non_blocking, sent):
    opener, writer = non_blocking
    writer.write(sent)
    with opener("r", encoding="utf-8") as reader, pytest.raises(StateError, match="'rb'"):
        list(WindowChunker().stream(reader))


def test_a_non_blocking_text_file_that_never_pauses(non_blocking):
    opener, writer = non_blocking
    with writer:
        writer.write(DOCUMENT.encode())
    with opener("r", encoding="utf-8") as reader:
        assert list(WindowChunker().stream(reader)) == EXPECTED
