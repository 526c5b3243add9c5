"""`ingest` with a service that takes 0.4 s a call: its share of the limit, its peers, and memory.

    python benchmarks/ingest.py [--memory]

The service is simulated, and all get the same bound on calls and on texts in one. The peers take
whole texts, so they start once the streams have ended. Exits with 1 if a target is missed.
"""

import argparse
import asyncio
import random
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from common import table, verdict
from peers import HEADERS

from streamchunk.ingest import ingest

STREAMS, SECTIONS, PAUSE = 200, 16, 0.1  # a stream gives a section in each pause
CALL, CALLS, BATCH = 0.4, 2, 64
MIN_SHARE, MAX_GROWTH = 0.85, 15  # the latter in MB
DIGESTS = 400  # bytes for each row of an open document
WORDS = "ferry tide quay pilot berth crane buoy cargo dues lock mole tug".split()


def section(rng, number):
    return f"## Part {number}\n\n{' '.join(rng.choices(WORDS, k=100))}.\n\n"


def documents(is_edited):
    rng = random.Random(1)
    found = {f"doc{n}": [section(rng, s) for s in range(SECTIONS)] for n in range(STREAMS)}
    found["doc0"][1] += "One more sentence.\n\n" * is_edited
    return found


async def streamed(pieces):
    for piece in pieces:
        await asyncio.sleep(PAUSE)
        yield piece


async def gathered(sources):
    async def whole(pieces):
        return "".join([piece async for piece in streamed(pieces)])

    return dict(zip(sources, await asyncio.gather(*map(whole, sources.values())), strict=True))


class Meter:
    def start(self):
        self.texts, self.first_row, self._calls = 0, None, asyncio.Semaphore(CALLS)
        self.started = time.perf_counter()

    async def embed(self, texts):
        async def call():
            async with self._calls:
                await asyncio.sleep(CALL)

        await asyncio.gather(*(call() for _ in range(0, len(texts), BATCH)))
        self.texts += len(texts)
        return [[float(len(text)), 1.0] for text in texts]

    def note_row(self):
        self.first_row = self.first_row or time.perf_counter() - self.started


def ours(meter):
    class Store:
        def __init__(self):
            self.rows = {}

        async def load(self, doc_id):
            return list(self.rows.get(doc_id, {}).values())

        async def save(self, chunks, vectors):
            meter.note_row()
            for chunk, vector in zip(chunks, vectors, strict=True):
                self.rows.setdefault(chunk.doc_id, {})[chunk.uuid] = chunk, vector

        async def remove(self, uuids):
            for rows in self.rows.values():
                for uuid in uuids:
                    rows.pop(uuid, None)

    store = Store()

    async def run(sources):
        streams = [(doc_id, streamed(pieces)) for doc_id, pieces in sources.items()]
        await ingest(
            streams, store, embed=meter.embed, concurrency=STREAMS, batch=BATCH, calls=CALLS
        )

    return run


def langchain(meter):
    from langchain_core.embeddings import FakeEmbeddings
    from langchain_core.indexing import InMemoryRecordManager, aindex
    from langchain_core.vectorstores import InMemoryVectorStore
    from langchain_text_splitters import MarkdownHeaderTextSplitter

    class Service(FakeEmbeddings):
        async def aembed_documents(self, texts):
            vectors = await meter.embed(texts)
            meter.note_row()
            return vectors

    store, records = InMemoryVectorStore(Service(size=2)), InMemoryRecordManager("a")

    async def run(sources):
        parts = []
        for doc_id, text in (await gathered(sources)).items():
            for part in MarkdownHeaderTextSplitter(HEADERS).split_text(text):
                part.metadata["source"] = doc_id
                parts.append(part)
        options = {"cleanup": "scoped_full", "source_id_key": "source", "key_encoder": "sha256"}
        await aindex(parts, records, store, batch_size=BATCH * CALLS, **options)

    return run


def llama_index(meter):
    from llama_index.core import Document, MockEmbedding
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.node_parser import MarkdownNodeParser
    from llama_index.core.storage.docstore import SimpleDocumentStore
    from llama_index.core.vector_stores import SimpleVectorStore

    class Service(MockEmbedding):
        async def _aget_text_embeddings(self, texts):
            return await meter.embed(texts)

    class Store(SimpleVectorStore):
        def add(self, nodes, **options):
            meter.note_row()
            return super().add(nodes, **options)

    steps = [MarkdownNodeParser(), Service(embed_dim=2, embed_batch_size=BATCH)]
    pipeline = IngestionPipeline(
        transformations=steps, vector_store=Store(), docstore=SimpleDocumentStore()
    )

    async def run(sources):
        texts = await gathered(sources)
        await pipeline.arun(
            documents=[Document(text=text, id_=name) for name, text in texts.items()]
        )

    return run


async def measure(make):
    run, sources = make(meter := Meter()), documents(False)
    meter.start()
    await run(sources)
    seconds, first_row = time.perf_counter() - meter.started, meter.first_row
    share = meter.texts / BATCH * CALL / CALLS / seconds
    meter.start()
    await run(documents(True))
    return seconds, share, first_row, meter.texts


def peak_growth(kind):
    """In MB, from a tenth of the input to all of it; and the rows of the largest document."""

    class Nowhere:
        async def load(self, doc_id):
            return []

        async def save(self, chunks, vectors): ...
        async def remove(self, uuids): ...

    async def embed(texts):
        return [[1.0, 2.0]] * len(texts)

    rng, peaks = random.Random(1), []
    for share in (1, 10):
        if kind == "small":
            source = ((str(n), f"# Note {n}\n\nMind the tide.") for n in range(10_000 * share))
        else:
            pieces = (
                "".join(section(rng, f"{n}.{s}") for s in range(100)) for n in range(185 * share)
            )
            source = [("large", pieces)]
        report = asyncio.run(ingest(source, Nowhere(), embed=embed))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peaks.append(peak / (1e6 if sys.platform == "darwin" else 1e3))
    return peaks, report.saved // report.documents


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true", help="measure only that")
    if parser.parse_args().memory:
        rows, is_met = [], True
        for kind, name in (("small", "100,000 small documents"), ("large", "One of 100 MB")):
            with ProcessPoolExecutor(1) as pool:
                (tenth, whole), count = pool.submit(peak_growth, kind).result()
            is_met &= (is_flat := whole - tenth < MAX_GROWTH + count * DIGESTS / 1e6)
            rows.append((name, f"{tenth:.0f} MB", f"{whole:.0f} MB", count, verdict(is_flat)))
        table(["Input", "A tenth of it", "All", "Rows of a document", "Flat but for digests"], rows)
        return int(not is_met)
    makers = {"ingest": ours, "LangChain aindex": langchain, "LlamaIndex arun": llama_index}
    results = {name: asyncio.run(measure(make)) for name, make in makers.items()}
    rows = [
        (name, f"{a:.1f} s", f"{b:.2f}", f"{c:.1f} s", d) for name, (a, b, c, d) in results.items()
    ]
    table(["", "Time", "Share of the limit", "First row", "Texts after one edit"], rows)
    is_met = results["ingest"][1] >= MIN_SHARE and min(results, key=results.get) == "ingest"
    print(f"\nAt least {MIN_SHARE}, and ahead of both: {verdict(is_met)}")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
