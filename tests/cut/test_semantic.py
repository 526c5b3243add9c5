"""`SemanticChunker`: where it cuts, and how it treats its embedder."""

import errno
import gc
import json
import pickle
import random
import threading
import tracemalloc
from dataclasses import dataclass

import anyio
import pytest
from contract import check, deliver, split_at_random
from generated import bag_of_words, markdown

from streamchunk import HybridChunker, OptionError, SemanticChunker, StreamingChunker

MODEL = "hf:sentence-transformers/all-MiniLM-L6-v2"


def topic(rng, number, sentences):
    words = [f"t{number}w{n}" for n in range(12)]
    return " ".join(" ".join(rng.choices(words, k=10)).capitalize() + "." for _ in range(sentences))


def topics(count, seed=0, between=" "):
    rng = random.Random(seed)
    return between.join(topic(rng, number, rng.randint(5, 9)) for number in range(count))


def topics_in(chunk):
    return {word.lower().partition("w")[0] for word in chunk.body.split()}


class Recorder(list):
    def __call__(self, texts):
        self.append(texts)
        return bag_of_words(texts)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("offset", [0, 5])
def test_it_cuts_where_the_topic_changes(seed, offset):
    def embed(texts):  # with an offset, all similarities are near 1, as E5's are
        return [[x + offset for x in vector] for vector in bag_of_words(texts)]

    chunks = SemanticChunker(embed=embed, size=150).chunk(topics(40, seed))
    assert len(chunks) <= 55 and min(chunk.size for chunk in chunks) >= 30
    assert sum(len(topics_in(chunk)) == 1 for chunk in chunks) >= 0.85 * len(chunks)


def test_a_clear_change_ends_a_chunk_that_is_not_full():
    chunks = SemanticChunker(embed=bag_of_words, size=5000).chunk(topics(3, between="\n\n"))
    assert list(map(topics_in, chunks)) == [{"t0"}, {"t1"}, {"t2"}]


@pytest.mark.parametrize("embed", [bag_of_words, lambda texts: [[0, 0]] * len(texts)])
def test_one_topic_gives_chunks_that_are_half_full_or_more(embed):
    chunks = SemanticChunker(embed=embed, size=150).chunk(topic(random.Random(0), 0, 300))
    assert len(chunks) <= 3000 / 75 and min(chunk.size for chunk in chunks) >= 30


def test_structure_is_kept_as_hybrid_keeps_it():
    one, two = topics(2, between="|").split("|")
    code = "# T\n\n```py\n" + "x = 1. Y = 2.\n" * 60 + "```\n\n| a |\n|---|\n" + "| B. C. |\n" * 60
    for document in (code, f"- {one} {two}\n- x", f"{one[:-1]}:\n\n- {two}"):
        recorder = Recorder()
        ours = SemanticChunker(embed=recorder, size=200, markup="keep").chunk(document)
        assert [c.text for c in ours] == [
            c.text for c in HybridChunker(size=200, markup="keep").chunk(document)
        ]
        assert bool(recorder) == (document != code)


@pytest.mark.parametrize("markup", ["keep", "clean"])
def test_batches_depend_on_the_document_alone(markup):
    rng = random.Random(markup)
    for number in range(12):
        parts = [topics(6, number), "```\n" + "x\n" * 9000 + "```"]
        parts += [topics(9).replace(".", ""), topics(12, number, "\n\n## H\n\n"), " " * 2000]
        rng.shuffle(parts)
        document, recorder = "\n\n".join([*parts, markdown(rng, 30, True)]), Recorder()
        chunker = SemanticChunker(embed=recorder, size=120, markup=markup, overlap=number % 2 * 20)
        chunks, batches = chunker.chunk(document), list(recorder)
        assert sum(len(text) for batch in batches for text in batch) <= len(document)
        assert sum(map(len, batches)) > 30 * len(batches)
        for pieces in (document, split_at_random(document, rng))[number > 1 :]:
            recorder.clear()
            assert deliver(chunker, pieces)[0] == chunks and recorder == batches
    check(chunker, document, rng)


@pytest.mark.parametrize("filler", ["", "\n\n# H\n\n", "\n\n```\n" + "x\n" * 30000 + "```\n\n"])
def test_a_chunk_waits_for_one_batch(filler):
    document = topics(20) + filler + topics(20)
    pieces = [document[n : n + 16] for n in range(0, len(document), 16)]
    chunks, times = deliver(SemanticChunker(embed=bag_of_words, size=150), pieces)
    # 71 sentences and a chunk's worth, or a batch's span; and what is in sight at once.
    most = (16384 if "```" in filler else 86 * 61) + 4096
    assert max(time - chunk.end for chunk, time in zip(chunks, times, strict=True)) < most


def test_memory_is_flat():
    engine, text = SemanticChunker(embed=bag_of_words).incremental(), topics(10) + " "
    tracemalloc.start()
    try:
        peaks = []
        for _ in range(3):
            gc.collect()  # which also empties Python's lists of free objects
            tracemalloc.reset_peak()
            for _ in range(36):  # past all that a paragraph holds for a speaker's label
                engine.push(text)
            peaks.append(tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 30_000


def raising(texts):
    raise ConnectionError("no route")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (raising, "no route"),
        (lambda texts: bag_of_words(texts)[1:], "64 vectors"),
        (lambda texts: [[1.0] * (n + 1) for n in range(len(texts))], "one length"),
        (lambda texts: [[1.0]] * len(texts), "not 128 and 1"),
        (lambda texts: [[float("nan")] * 128] * len(texts), "NaN"),
        (lambda texts: texts, "must return vectors"),
        (lambda texts: None, "must return vectors"),
        (anyio.sleep, "not an async one"),
    ],
)
def test_a_failing_embedder_loses_no_complete_chunk(fault, message):
    document, kind = topics(40), ConnectionError if fault is raising else OptionError
    good = SemanticChunker(embed=bag_of_words, size=150).chunk(document)

    def failing_at_the_third_batch():
        calls = iter([bag_of_words, bag_of_words])
        return SemanticChunker(embed=lambda texts: next(calls, fault)(texts), size=150)

    with pytest.raises(kind, match=message) as caught:
        failing_at_the_third_batch().incremental().push(document)
    assert len(kept := caught.value.chunks) > 12 and kept == good[: len(kept)]
    assert type(caught.value) is kind
    plain, awaited = [], []
    with pytest.raises(kind, match=message):
        failing_at_the_third_batch().chunk(document, sink=plain.append)
    stream = StreamingChunker(failing_at_the_third_batch(), sink=awaited.append)
    with pytest.raises(kind, match=message):
        anyio.run(stream.push, document)
    assert plain == awaited == kept


@dataclass(frozen=True)
class Refused(Exception):
    status: int


def fail(cause):
    raise cause


def eagerly(cause):
    return lambda texts: fail(cause)


def in_a_generator(cause):
    def embed(texts):
        yield [1.0]
        raise cause

    return embed


def in_a_vector(cause):
    return lambda texts: [map(fail, [cause]) for _ in texts]


def failure_of(embed):
    calls = iter([bag_of_words, bag_of_words])
    chunker = SemanticChunker(embed=lambda texts: next(calls, embed)(texts), size=150)
    with pytest.raises(Exception) as caught:
        chunker.incremental().push(topics(40))
    return caught.value


@pytest.mark.parametrize("way", [eagerly, in_a_generator, in_a_vector])
@pytest.mark.parametrize(
    "make",
    [
        lambda: OSError(errno.ENOSPC, "full"),
        lambda: Refused(429),
        lambda: ExceptionGroup("tasks", [TimeoutError()]),
        MemoryError,
        TypeError,
        ValueError,
    ],
    ids=lambda make: type(make()).__name__,
)
def test_the_error_is_the_embedders_own(way, make):
    cause = make()
    assert failure_of(way(cause)) is cause and len(cause.chunks) > 12


def test_an_exhausted_embedder_does_not_pass_for_the_end_of_the_chunks():
    error = failure_of(eagerly(StopIteration()))
    assert type(error) is RuntimeError and error.chunks


@pytest.mark.anyio
async def test_a_slow_embedder_holds_neither_the_loop_nor_a_cancellation():
    recorder, entered, may_answer = Recorder(), threading.Event(), threading.Event()

    def slow(texts):
        assert threading.current_thread() is not threading.main_thread()
        entered.set()
        assert may_answer.wait(60)
        return recorder(texts)

    document, chunker, found = topics(40), SemanticChunker(embed=slow), []
    stream = StreamingChunker(chunker, sink=found.append)
    async with anyio.create_task_group() as group:
        group.start_soon(stream.push, document)
        while not entered.is_set():
            await anyio.sleep(0.001)
        group.cancel_scope.cancel()
    assert not recorder
    may_answer.set()
    await stream.finish()
    assert " ".join(text for batch in recorder for text in batch) == document
    assert found == SemanticChunker(embed=bag_of_words).chunk(document)
    assert [chunk async for chunk in chunker.astream([document])] == found

    recorder.clear()
    await StreamingChunker(chunker, sink=lambda chunk: False).push(document)
    assert len(recorder) == 1


@pytest.mark.parametrize("embed", [None, "all-MiniLM-L6-v2", "hf:", 3])
def test_embed_is_checked(embed):
    with pytest.raises(OptionError, match=r"embed (must be|is required)"):
        SemanticChunker(embed=embed)


TALK = [
    "The kiln is heated slowly. Pots crack if the clay is still damp. Glaze melts at high heat. "
    "A potter watches the cones bend in the kiln. The fired pots cool for a day. Then the glaze "
    "on each pot is checked.",
    "The striker scored in the first minute. The goalkeeper had no chance against that shot. "
    "Their defence pressed high all match. The referee gave a penalty after half time. The team "
    "won the match by two goals. The fans cheered the players off the pitch.",
    "The central bank raised interest rates again. Inflation is still above its target. Bond "
    "yields rose after the bank's decision. Mortgage rates will follow within weeks. Economists "
    "expect growth to slow. Investors sold shares as rates climbed.",
]


@pytest.mark.filterwarnings("default")
def test_a_real_model(models, cli, tmp_path):
    pytest.importorskip("sentence_transformers")
    chunker = pickle.loads(pickle.dumps(SemanticChunker(embed=MODEL, size=120)))
    assert [chunk.body for chunk in chunker.chunk(" ".join(TALK))] == TALK

    (tmp_path / "docs").mkdir()
    for name in "ab":
        (tmp_path / f"docs/{name}.md").write_text(" ".join(TALK))
    (tmp_path / "c.json").write_text(json.dumps(chunker.to_config()))
    lines = cli("chunk", "docs", "--config", "c.json", "--jobs", "2").out.splitlines()
    assert [json.loads(line)["body"] for line in lines] == TALK * 2
    (tmp_path / "q.csv").write_text("question,quote\nWho scored?,The striker scored")
    flags = "--strategy", "hybrid,semantic", "--embed", MODEL
    assert MODEL in cli("eval", "docs/a.md", "q.csv", *flags).out
