"""The loop: batches, replacing a document only when it is whole, faults and cancels."""

import asyncio
import itertools
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import anyio
import pytest
from rigs import Memory, document, embed, fresh, vector_of

from streamchunk import OptionError
from streamchunk._documents import folders
from streamchunk.convert import ConversionWarning, _formats
from streamchunk.ingest import IngestError, ingest
from streamchunk.search import Index
from streamchunk.search._records import unpacked

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


async def until(is_so):
    with anyio.fail_after(20):
        while not is_so():
            await anyio.sleep(0.005)


async def test_each_kind_of_content(tmp_path):
    text, store = document("kiln", "clay"), Memory()
    (path := tmp_path / "a.md").write_text(text)

    async def arriving():
        for character in text:
            yield character

    with path.open("rb") as file:
        kinds = [text, text.encode(), list(text), iter(text), arriving(), file]
        documents = [(str(n), content) for n, content in enumerate(kinds)]
        report = await ingest([*documents, ("path", path, {"team": "a"})], store, embed=embed)
        assert file.closed
    assert (report.documents, report.saved) == (7, 14)
    assert fresh((doc_id, text) for doc_id, _ in documents).items() <= store.chunks.items()
    assert store.load("path")[0][0].metadata == {"source": path.as_posix(), "team": "a"}
    assert all(vector == vector_of(chunk.text) for chunk, vector in store.rows.values())


async def test_small_documents_share_full_batches():
    store = Memory()
    documents = [(str(n), document(f"a{n}", f"b{n}")) for n in range(100)]
    await ingest(documents, store, embed=embed, batch=50, linger=60)
    assert store.saves == [50] * 4


async def test_a_stalled_stream_has_its_chunks_saved_and_a_cancel_takes_them_back():
    store, closed = Memory(), []
    await ingest([("a", document("kiln", "clay"))], store, embed=embed)
    old = store.rows

    async def stalling():
        try:
            yield document("glaze", "kiln", "slip")
            await anyio.sleep_forever()
        finally:
            closed.append(True)

    async with anyio.create_task_group() as group:
        group.start_soon(lambda: ingest([("a", stalling())], store, embed=embed, linger=0.01))
        await until(lambda: len(store.rows) == 3)
        group.cancel_scope.cancel()
    assert store.rows == old and closed


async def test_a_plain_source_that_blocks_holds_up_nothing():
    store, may_go_on = Memory(), threading.Event()

    def blocking():
        may_go_on.wait(30)
        yield "Late."

    documents = [*((str(n), blocking()) for n in range(50)), ("quick", "Early.")]
    run = ingest(
        documents, store, embed=embed, concurrency=51, linger=0, on_done=lambda *_: may_go_on.set()
    )
    assert (await run).documents == 51
    assert next(iter(store.chunks.values())).doc_id == "quick"


async def test_only_new_text_is_embedded():
    store, asked = Memory(), []

    async def noting(texts):
        asked.extend(texts)
        return embed(texts)

    await ingest([("a", document("kiln", "clay", "slip"))], store, embed=embed)
    edited = [("a", document("kiln", "glazing", "slip"))]
    report = await ingest(edited, store, embed=noting)
    assert (report.embedded, report.saved, report.removed) == (1, 2, 1)
    assert asked[1:] == ["# glazing\n\nAll about glazing."]  # after the check of the model
    assert store.chunks == fresh(edited)
    assert (await ingest(edited, store, embed=embed)).saved == 0


async def test_a_slow_store_holds_an_endless_source_back():
    taken = under_way = most = 0

    class Stuck(Memory):
        async def save(self, chunks, vectors):
            await anyio.sleep_forever()

    async def endless():
        nonlocal taken
        for taken in itertools.count(1):
            yield str(taken), document(*map(str, range(30)))

    async def slow(texts):
        nonlocal under_way, most
        most = max(most, under_way := under_way + 1)
        await anyio.sleep(0.05)
        under_way -= 1
        return embed(texts)

    with anyio.move_on_after(1):
        await ingest(endless(), Stuck(), embed=slow, concurrency=4, batch=8, calls=2)
    assert most == 2 and taken < 8


async def test_a_failure_stays_with_its_document_and_stops_pruning():
    store = Memory()
    await ingest([("old", "Old.")], store, embed=embed)

    def picky(texts):
        if any("poison" in text for text in texts):
            raise ValueError("refused")
        return embed(texts)

    documents = [("a", document("kiln")), ("b", document("clay", "poison")), ("c", {"text": "Hi."})]
    with pytest.raises(IngestError, match="1 more") as caught:
        await ingest(documents, store, embed=picky, prune=True)
    failed = caught.value.report.failed
    assert str(failed["b"]) == "refused" and "content must be" in str(failed["c"])
    assert store.doc_ids() == {"old", "a"}
    assert (await ingest(documents[:1], store, embed=embed, prune=True)).removed == 1
    assert store.doc_ids() == {"a"}


async def test_a_queue_that_fails_has_its_documents_finished_and_prunes_nothing():
    store = Memory()
    await ingest([("old", "Old.")], store, embed=embed)

    def queue():
        yield "a", "New."
        raise ConnectionError

    with pytest.raises(ConnectionError):
        await ingest(queue(), store, embed=embed, prune=True)
    assert store.doc_ids() == {"old", "a"}


async def test_documents_with_one_id_run_in_turn():
    store, done = Memory(), []
    versions = [("a", document("kiln", f"clay{n}")) for n in range(5)]
    await ingest(
        versions, store, embed=embed, linger=0, on_done=lambda *_: done.append(store.chunks)
    )
    assert done == [fresh([version]) for version in versions]


@pytest.mark.parametrize("width", [16, 8])
async def test_another_model_is_refused(width):
    store = Memory()
    await ingest([("a", "Old.")], store, embed=embed)
    old = store.rows
    with pytest.raises(OptionError, match="another model"):
        await ingest([("a", "New.")], store, embed=lambda t: [vector_of(x, "b")[:width] for x in t])
    assert store.rows == old


@pytest.mark.parametrize(
    "documents, options, cause",
    [
        ([], {"embed": None}, "embed is required"),
        ([], {"batch": 0}, "batch"),
        ([], {"linger": -1}, "linger"),
        (["ab"], {}, "each document"),
        ({"a": "Text."}, {}, "documents must be"),
    ],
)
async def test_wrong_arguments(documents, options, cause):
    with pytest.raises(OptionError, match=cause):
        await ingest(documents, Memory(), **{"embed": embed} | options)


@pytest.mark.parametrize("anyio_backend", ["asyncio"])
@pytest.mark.parametrize("culprit", ["source", "embed"])
async def test_a_cancel_of_someone_elses_is_a_failure(culprit):
    store = Memory()
    await ingest([("keep", "Text.")], store, embed=embed)

    async def source():
        yield "Bad."
        if culprit == "source":
            raise asyncio.CancelledError

    async def picky(texts):
        if "Bad." in texts:
            raise asyncio.CancelledError
        return embed(texts)

    documents = [("a", source()), ("keep", "Text.")]
    with pytest.raises(IngestError, match="'a' failed"):
        await ingest(documents, store, embed=picky, concurrency=1, prune=True)
    assert store.doc_ids() == {"keep"}


async def test_a_save_that_is_under_way_at_a_cancel_is_taken_back():
    class Remote(Memory):
        async def save(self, chunks, vectors):
            scope.cancel()
            await anyio.to_thread.run_sync(self.land, chunks, vectors, abandon_on_cancel=True)

        def land(self, chunks, vectors):
            time.sleep(0.1)
            Memory.save(self, chunks, vectors)

    async def stalling():
        yield document("kiln", "clay")
        await anyio.sleep_forever()

    with anyio.CancelScope() as scope:
        await ingest([("a", stalling())], store := Remote(), embed=embed, linger=0)
    assert store.saves == [1] and not store.rows


def versions(rng):
    words = [f"word{n}" for n in range(12)]
    return [(f"doc{n}", document(*rng.choices(words, k=rng.randint(0, 9)))) for n in range(6)]


@pytest.mark.parametrize("seed", range(25))
async def test_random_faults_and_cancels_lose_nothing(seed):
    rng, store = random.Random(seed), Memory()
    old, new = versions(rng), versions(rng)
    await ingest(old, store, embed=embed)
    steps, cancel_at, broken = itertools.count(), rng.randrange(120), []
    scope, done = anyio.CancelScope(), {}

    def may_fail():
        if rng.random() < 0.1:
            raise OSError("a fault")

    def check_whole():
        for before, after in zip(old, new, strict=True):
            if not any(fresh([each]).keys() <= store.rows.keys() for each in (before, after)):
                broken.append(before[0])
        may_fail()  # also after a write has landed

    async def step():
        if next(steps) == cancel_at:
            scope.cancel()
        await anyio.sleep(rng.random() / 1000)
        may_fail()

    async def pieces(text):
        for start in range(0, len(text), 60):
            await step()
            yield text[start : start + 60]

    async def flaky(texts):
        await step()
        return embed(texts)

    store.before, store.after = may_fail, check_whole
    with scope:
        documents = [(doc_id, pieces(text)) for doc_id, text in new]
        await ingest(documents, store, embed=flaky, batch=3, linger=0.002, on_done=done.__setitem__)
    store.before = store.after = lambda: None
    assert not broken
    for doc_id, text in new:
        if done.get(doc_id, "open") is None:
            assert {chunk.uuid: chunk for chunk, _ in store.load(doc_id)} == fresh([(doc_id, text)])
    await ingest(new, store, embed=embed)
    assert store.chunks == fresh(new)
    assert all(vector == vector_of(chunk.text) for chunk, vector in store.rows.values())


WORKER = """
import random, sys, time, anyio
from rigs import embed
from test_ingest import versions
from streamchunk.ingest import ingest
from streamchunk.search import Index

def documents():
    print(flush=True)
    while True:
        for seed in (1, 2):
            yield from versions(random.Random(seed))

index = Index(sys.argv[1], embed=embed)
anyio.run(lambda: ingest(documents(), index, batch=2, linger=0), backend=sys.argv[2])
"""


def stored(index):
    rows = index._database._reader.execute(
        "SELECT key & 0xFFFFFFFF, doc_id, origins.data, records.data FROM chunks "
        "JOIN records USING (id) JOIN origins ON origins.id = origin "
        "JOIN documents ON number = key >> 32"
    )
    vectors = index._database._reader.execute("SELECT * FROM vectors")
    return sorted(rows), sorted(vectors)


@pytest.mark.slow
async def test_a_killed_run_is_mended_by_the_next(tmp_path, anyio_backend):
    rng, (one, other) = random.Random(0), (versions(random.Random(seed)) for seed in (1, 2))
    with (
        Index(tmp_path / "fresh.db", embed=embed) as whole,
        Index(tmp_path / "a.db", embed=embed) as index,
    ):
        await ingest(one, whole)
        await ingest(one, index)
        for _ in range(4):
            command = [sys.executable, "-c", WORKER, tmp_path / "a.db", anyio_backend]
            with subprocess.Popen(
                command, cwd=Path(__file__).parent, stdout=subprocess.PIPE
            ) as worker:
                assert worker.stdout.readline()
                time.sleep(rng.uniform(0.02, 0.3))
                worker.kill()
            rows = {unpacked(*row[1:]).uuid for row in stored(index)[0]}
            for pair in zip(one, other, strict=True):
                assert any(all(uuid in rows for uuid in fresh([each])) for each in pair)
            await ingest(one, index)
            assert stored(index) == stored(whole)


async def test_files_that_lack_their_converter_are_warned_of(tmp_path, monkeypatch):
    for name in ("notes.md", "a.pdf", "b.PDF", "c.docx"):
        (tmp_path / name).write_text("Tides turn.")
    for module in (_formats, folders):
        monkeypatch.setattr(module, "is_installed", lambda: False)
    with pytest.warns(ConversionWarning, match=r"\(2 \.pdf, 1 \.docx\).*pip install") as caught:
        report = await ingest(tmp_path, Memory(), embed=embed)
    assert report.documents == 1
    assert [each.filename for each in caught] == [__file__]
