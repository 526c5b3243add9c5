"""Speed on folders of Markdown, as ratios to other chunkers in the same interleaved rounds.

    python benchmarks/speed.py FOLDER... [--rounds N] [--chart FILE.svg]

Every case builds its chunker afresh in each round, and produces the final strings.
"""

import argparse
import asyncio
import statistics
import time

import peers
import tiktoken
from common import interleave, read_folders, speedup, table, verdict

from streamchunk import StreamingChunker, WindowChunker, create_chunker

WINDOW, HYBRID = "streamchunk `window`, 300 words", "streamchunk `hybrid`, 1,000 chars"
LANGCHAIN, RUST = "LangChain header and recursive", "semantic-text-splitter (Rust)"
WINDOW_TOKENS, HYBRID_TOKENS = "streamchunk `window`", "streamchunk `hybrid`"
ENCODE = "one bare `encode_ordinary`"
TARGETS = [
    (WINDOW, LANGCHAIN, 3),
    (WINDOW, RUST, 0.8),
    (HYBRID, LANGCHAIN, 1.5),
    (WINDOW_TOKENS, ENCODE, 0.6),
    (HYBRID_TOKENS, ENCODE, 0.6),
]


def ours(strategy, **options):
    chunker = create_chunker(strategy, **options)
    return lambda text: [chunk.text for chunk in chunker.chunk(text)]


BY_LENGTH = {
    WINDOW: lambda: ours("window"),
    HYBRID: lambda: ours("hybrid", size=1000, unit="chars"),
    LANGCHAIN: lambda: peers.langchain_pair(1000, 100),
    RUST: lambda: peers.semantic_text_splitter(1000, 100),
    "LlamaIndex `MarkdownNodeParser`": peers.llama_index,
    "chonkie recursive": lambda: peers.chonkie_recursive(1000),
    "chonkie `FastChunker`": lambda: peers.chonkie_fast(1000),
    "semchunk": lambda: peers.semchunk(1000),
}
BY_TOKENS = {
    ENCODE: lambda: tiktoken.get_encoding("cl100k_base").encode_ordinary,
    WINDOW_TOKENS: lambda: ours("window", size=256, unit="tokens"),
    HYBRID_TOKENS: lambda: ours("hybrid", size=256, unit="tokens"),
    "LangChain recursive": lambda: peers.langchain_recursive(256, tokens=True),
    "chonkie recursive": lambda: peers.chonkie_recursive(256, tokens=True),
    "semchunk": lambda: peers.semchunk(256, tokens=True),
}


def throughput(title, factories, baseline, documents, rounds):
    def case(factory):
        def run():
            split = factory()
            for document in documents:
                split(document)

        return run

    times = interleave({name: case(factory) for name, factory in factories.items()}, rounds)
    megabytes = sum(len(document.encode()) for document in documents) / 1e6
    ratios = {name: speedup(times, name, baseline) for name in times}
    rows = [
        (n, f"{megabytes / statistics.median(times[n]):.1f}", f"{ratios[n]:.2f}") for n in times
    ]
    table([title, "MB/s", f"Times {baseline}"], rows)
    measured = [(a, b, goal, speedup(times, a, b)) for a, b, goal in TARGETS if a in times]
    return ratios, [
        (f"{a}, against {b}", f"{r:.2f}", f"at least {g}", verdict(r >= g))
        for a, b, g, r in measured
    ]


class Empty:
    def push(self, piece):
        pass


def push_cost(documents, rounds):
    pieces = [[text[n : n + 4] for n in range(0, len(text), 4)] for text in documents]
    chunker = WindowChunker()

    def case(make):
        def run():
            for document in pieces:
                engine = make()
                for piece in document:
                    engine.push(piece)

        return run

    times = interleave({"ours": case(chunker.incremental), "empty": case(Empty)}, rounds)
    cost = speedup(times, "empty", "ours")
    return (
        "A four-character `push`, against an empty method call",
        f"{cost:.1f}",
        "at most 25",
        verdict(cost <= 25),
    )


async def longest_stall(documents):
    text = "\n\n".join(documents)
    piece = (text * (50_000_000 // len(text) + 1))[:50_000_000]
    await StreamingChunker().push(text)  # pays for imports, as the first of other rounds does
    started = last = time.perf_counter()
    task, longest = asyncio.create_task(StreamingChunker().push(piece)), 0
    while not task.done():
        await asyncio.sleep(0)
        now = time.perf_counter()
        longest, last = max(longest, now - last), now
    share = longest / (last - started)
    name = "The longest event-loop stall in one 50 MB `push`, against the whole call"
    return name, f"{share:.2%}", "at most 2%", verdict(share <= 0.02)


def first_chunk_after(strategy, document):
    options = {"size": 1000, "unit": "chars"} if strategy == "hybrid" else {}
    engine = create_chunker(strategy, **options).incremental()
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
        strategy = {WINDOW: "window", HYBRID: "hybrid"}.get(name)
        waits = [first_chunk_after(strategy, text) if strategy else len(text) for text in long]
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


def draw(ratios, path):
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    rcParams["svg.fonttype"] = "none"
    names = sorted((name for name in ratios if "FastChunker" not in name), key=ratios.get)
    figure = Figure(figsize=(7.5, 2.8), layout="constrained")
    axes = figure.subplots()
    colours = ["#1558c0" if name.startswith("streamchunk") else "#9aa4b1" for name in names]
    bars = axes.barh(
        [name.replace("`", "") for name in names], [ratios[n] for n in names], color=colours
    )
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_xlabel(f"Speed, in multiples of {LANGCHAIN}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--chart")
    arguments = parser.parse_args()
    documents, rounds = read_folders(arguments.folders), arguments.rounds

    # First, while the heap is that of a small worker: collections are what stall the loop.
    stall = asyncio.run(longest_stall(documents))
    ratios, targets = throughput("By length", BY_LENGTH, LANGCHAIN, documents, rounds)
    targets += throughput("256 `cl100k_base` tokens", BY_TOKENS, ENCODE, documents, rounds)[1]
    table(["Target", "Measured", "Goal", ""], [*targets, push_cost(documents, rounds), stall])
    edits_and_latency(documents)
    if arguments.chart:
        draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
