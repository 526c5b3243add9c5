"""Speed on folders of Markdown, as ratios to other chunkers in the same interleaved rounds.

    python benchmarks/speed.py FOLDER[,FOLDER...]... [--rounds N] [--hf]

Each argument is a set. Every case gets a new chunker in each round, and makes the final strings.
A ratio is the median of those within each round. It also gives the cost of a small `push`, the
longest stall of the event loop, the wait for the first chunk, and what one added sentence changes.
"""

import argparse
import asyncio
import gc
import statistics
import time
from functools import partial
from pathlib import Path

import peers
import tiktoken
from common import interleave, read_folders, speedup, table

from streamchunk import StreamingChunker, WindowChunker, create_chunker

HYBRID = {"strategy": "hybrid", "size": 1000, "unit": "chars", "markup": "keep"}
OURS = {
    "streamchunk `window`, 300 words": {"strategy": "window", "markup": "keep"},
    "streamchunk `hybrid`, 1,000 chars": HYBRID,
    "streamchunk `hybrid`, `clean`": HYBRID | {"markup": "clean"},
}
LANGCHAIN = "LangChain header and recursive"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def ours(strategy, **options):
    chunker = create_chunker(strategy, **options)
    return lambda text: [chunk.text for chunk in chunker.chunk(text)]


# In each group, the first is the one that the others are compared with.
BY_LENGTH = {
    LANGCHAIN: lambda: peers.langchain_pair(1000, 100),
    **{name: partial(ours, **options) for name, options in OURS.items()},
    "semantic-text-splitter (Rust)": lambda: peers.semantic_text_splitter(1000, 100),
    "LlamaIndex `MarkdownNodeParser`": peers.llama_index,
    "chonkie recursive": lambda: peers.chonkie_recursive(1000),
    "chonkie `FastChunker`": lambda: peers.chonkie_fast(1000),
    "semchunk": lambda: peers.semchunk(1000),
}
BY_TOKENS = {
    "One `cl100k_base` encode": lambda: tiktoken.get_encoding("cl100k_base").encode_ordinary,
    "streamchunk `window`": lambda: ours("window", size=256, unit="tokens", markup="keep"),
    "streamchunk `hybrid`": lambda: ours("hybrid", size=256, unit="tokens", markup="keep"),
    "streamchunk `hybrid`, `clean`": partial(
        ours, "hybrid", size=256, unit="tokens", markup="clean"
    ),
    "LangChain recursive": lambda: peers.langchain_recursive(256, tokens=True),
    "chonkie recursive": lambda: peers.chonkie_recursive(256, tokens=True),
    "semchunk": lambda: peers.semchunk(256, tokens=True),
}
BY_WORD_PIECES = {
    "One all-MiniLM-L6-v2 encode": lambda: peers.hugging_face_encode(MINILM),
    "streamchunk `hybrid`": lambda: ours(
        "hybrid", size=256, tokenizer=f"hf:{MINILM}", markup="keep"
    ),
}


def throughput(factories, sets, rounds):
    """Prints a column for each set, and one for all."""
    times = {label: {name: [] for name in factories} for label in sets}
    for number in range(rounds + 1):  # the first pays for imports and vocabularies
        for name, factory in factories.items():
            split = factory()
            for label, documents in sets.items():
                gc.collect()
                started = time.perf_counter()
                for document in documents:
                    split(document)
                times[label][name] += [time.perf_counter() - started] * bool(number)
    if len(sets) > 1:
        each = list(times.values())
        times["Together"] = {
            name: list(map(sum, zip(*(t[name] for t in each), strict=True))) for name in factories
        }
    baseline, last = next(iter(factories)), list(times.values())[-1]
    megabytes = sum(len(text.encode()) for each in sets.values() for text in each) / 1e6
    rows = [
        [
            name,
            *(f"{speedup(column, name, baseline):.2f}" for column in times.values()),
            f"{megabytes / statistics.median(last[name]):.1f}",
        ]
        for name in factories
    ]
    table(["Speed, as a multiple of the first", *times, "MB/s"], rows)


class Empty:
    def push(self, piece):
        pass


def push_cost(documents, rounds):
    pieces = [[text[n : n + 4] for n in range(0, len(text), 4)] for text in documents]
    chunker = WindowChunker(markup="keep")

    def case(make):
        def run():
            for document in pieces:
                engine = make()
                for piece in document:
                    engine.push(piece)

        return run

    times = interleave({"ours": case(chunker.incremental), "empty": case(Empty)}, rounds)
    cost = speedup(times, "empty", "ours")
    return "A four-character `push`, in empty method calls", f"{cost:.1f}"


async def longest_stall(documents):
    text = "\n\n".join(documents)
    piece = (text * (50_000_000 // len(text) + 1))[:50_000_000]
    chunker = WindowChunker(markup="keep")
    await StreamingChunker(chunker).push(
        text
    )  # pays for imports, as the first of other rounds does
    started = last = time.perf_counter()
    task, longest = asyncio.create_task(StreamingChunker(chunker).push(piece)), 0
    while not task.done():
        await asyncio.sleep(0)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    share = longest / (last - started)
    name = "The longest event-loop stall in one 50 MB `push`, against the whole call"
    return name, f"{share:.2%}"


def first_chunk_after(options, document):
    engine = create_chunker(**options).incremental()
    steps = range(0, len(document), 4)
    return next((n + 4 for n in steps if engine.push(document[n : n + 4])), len(document))


def edits_and_latency(documents):
    """Adds a sentence to the middle paragraph of each document that is long enough to cut."""
    long = [text for text in documents if len(text) > 5000 and "\n\n" in text[len(text) // 2 :]]
    if not long:
        return
    places = [text.index("\n\n", len(text) // 2) for text in long]
    edited = [
        f"{t[:at]} One more sentence was added here, to see what moves.{t[at:]}"
        for t, at in zip(long, places, strict=True)
    ]
    rows = []
    for name, factory in BY_LENGTH.items():
        split = factory()
        changed = [
            len(set(split(new)) - set(split(old))) for old, new in zip(long, edited, strict=True)
        ]
        waits = [first_chunk_after(OURS[name], t) if name in OURS else len(t) for t in long]
        rows.append(
            (
                name,
                f"{statistics.median(waits):,.0f}",
                f"{statistics.fmean(changed):.2f}",
                max(changed),
            )
        )
    header = [
        "Characters read before the first chunk (median)",
        "Chunks changed by an edit (mean)",
        "(most)",
    ]
    table([f"{len(long)} documents over 5,000 characters", *header], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", metavar="FOLDER[,FOLDER...]")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--hf", action="store_true", help=f"also count with {MINILM}")
    arguments = parser.parse_args()
    groups = [each.split(",") for each in arguments.sets]
    sets = {", ".join(Path(f).name for f in folders): read_folders(folders) for folders in groups}
    documents, rounds = [text for each in sets.values() for text in each], arguments.rounds

    # First, while the heap is that of a small worker: collections are what stall the loop.
    stall = asyncio.run(longest_stall(documents))
    throughput(BY_LENGTH, sets, rounds)
    throughput(BY_TOKENS, sets, rounds)
    if arguments.hf:
        throughput(BY_WORD_PIECES, sets, rounds)
    table(["Streaming", "Measured"], [push_cost(documents, rounds), stall])
    edits_and_latency(documents)


if __name__ == "__main__":
    main()
