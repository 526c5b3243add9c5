"""Inputs built to stall a chunker, for every strategy and unit, under caps on memory and time.

    python benchmarks/extremes.py [--length N] [--only TEXT...] [--jobs N]

Ten times the input may take at most 13 times the time, whole and in small pushes, and streaming
may hold hardly more memory. The commands `stats` and `view` are held to the same ratio;
`--only command` runs just those. Prints each case that misses, and exits with 1 if there is one.

Each case runs whole and in pushes of 16 characters. Times are processor times. Ten runs of the
shorter input are spread through the longer one, so that both meet the same changes in load, and a
ratio near the bound is taken again as a median. The whole grid takes hours.

Some misses are known, and none grows without bound. Under `clean`, nested components raise the peak
until it levels off. With `repair`, text costs less until the look-ahead is full, which the shorter
input of blank lines, an unclosed comment or unclosed exports hardly fills. Unclosed tags with an
unclosed brace reach the cap on time while memory is traced, since each is searched to its bound.
"""

import argparse
import gc
import itertools
import os
import resource
import signal
import statistics
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from common import table

from streamchunk import cli, create_chunker

MAX_RATIO = 13
NEAR_RATIO = 12.5  # above this, one round is not trusted either way
MAX_GROWTH = 300_000  # bytes
MEMORY_CAP, TIME_CAP = 2 << 30, 300  # bytes for each process, seconds for each run

# Each is an opening, and what then repeats.
INPUTS = {
    "line": ("", "word and more "),
    "word": ("", "x"),
    "blanks": ("# T\na", " "),
    "blank lines": ("# T\n", "\r\n"),
    "almost gaps": ("", "a" + " " * 1000),
    "fence": ("```\n", "# code\n  more\n"),
    "table": ("| a | b |\n|---|---|\n", "| 1 | 2 |\n"),
    "table row": ("", "| cell "),
    "comment": ("<!--\n", "# hidden\n\n"),
    "front matter": ("---\n", "key: value\n"),
    "base64": ("![a](data:image/png;base64,", "QUJD"),
    "deep quotes": ("", "> " * 200 + "a\n"),
    "deep lists": ("", "".join("  " * depth + "- a\n" for depth in range(60))),
    "headings": ("", "# Same title\n"),
    "underlines": ("", "Some title\n---\n"),
    "marked titles": ("", "# " + "[a](" * 30 + "`" + " text" * 100 + "\n"),
    "brackets": ("", "[a](b [c "),
    "backticks": ("", "] ` ] `` ] ``` text "),
    "tags": ("", "<a <? <!-- text "),
    "full stops": ("", "a. "),
    "json": ("", '{"a":[1,"\\"'),
    "open cells": ("<table>", "<tr><td><b>Cone 6</b><td><i>1222</i>"),
    "open items": ("<ul>", "<li><b>Cone 6</b><BR>"),
    "open brackets": ("```\n", "fire(a, "),
    "rules": ("", "---\n\n"),
    "long comments": ("", "a\n<!--" + "c" * 4000 + "-->\n"),
    "wrapped base64": ("![a](data:image/png;base64,", "QUJD" * 19 + "\n"),
    "accents": ("e", "\u0301"),
    "no-break spaces": ("", "kiln\xa0"),
    "open containers": ("", '<Tab title="A">\n:::note\n{{% tab %}}\nword\n\n'),
    "open comments": ("", "<!-- a {/* b %% c <svg>\n"),
    "closers in code": ("", "<!-- a\n%% b\n<svg>\n" * 50 + "```\n--> %% </svg>\n```\n"),
    "open phrases": ("", "a<sup>b <del>c <rt>d $$ e\n"),
    "open liquid": ("", '{% hint %}\n{% raw %} a {% comment %}\n{% highlight c %}\n{% a "\n'),
    "liquid names": ("", "".join(f"{{% a{n} %}}\n{{% /b{n} %}}\n" for n in range(99))),
    "open directives": ("", ":::{note}\n:a: b\n::: {.callout-tip}\n## T\n(a)=\n{ref}`b [c]{\n"),
    "open boxes": ("", '<div class="note">\n# [A](#tab/a)\n:::row:::\n:::image a="\n[!INCLUDE [\n'),
    "open tags": ("", '<Card a={ b="c\n'),
    "open exports": ("", "export const a = {\n\n"),
    "open table": ("<table><tr><td>", "word "),
    "nested tables": ("", "<table><tr><td>a"),
    "deep components": ("", '<Step title="A">\n' * 200 + "a\n"),
    "huge spans": ("<table>", "<tr><td colspan=999999999 rowspan=999999999>a"),
    "open math": ("", "$$ a \\begin{b} \\( c $d\n"),
    "open code tabs": ("", '{{< tab lang="go" >}}\n<button>\n\n'),
    "open thought": ("<think>", "word "),
    "empty pages": ("", "\f"),
    "like pages": ("", "Manual\n\nSome text.\n\n3\n\f"),
    "endless contents": ("# Contents\n", "1 Kilns . . . . . 3\n"),
    "like lines": ("", "the same ﬁne li-\nne\n"),
    "footnotes": ("", "it goes\n\n1 A note.\n\n\f\non.\n"),
    "gappy tables": ("", "| a | |\n|-|-|\n" + "| b | c |\n" * 14 + "\n"),
    "divisions": ("", "Article 2\n\n1. ## a\n\n"),
    "open rulers": ("", "  -----\n  a\n\n"),
    "open grid": ("+---+\n", "| a |\n"),
    "open attributes": ("", "[a]{.b\n"),
    "open cards": ("", "[\n\n[a](b\n<|ref|>a<|/ref|><|det|>[[1,"),
    "turns": ("", "a b: c\n"),
    "long turn": ("Ann: ", "x y z w. v\n"),
    "citations": ("It is. ", "[1] "),
    "slides": ("", "<!-- Slide number: 1 -->\n"),
    "linked contents": ("Contents\n", "[a\n"),
    "unspaced": ("", "窑温很高"),
}
# Even the shorter input must hold several chunks, or only the longer one would be cut at all.
UNITS = {"words": 60, "approx-tokens": 80, "chars": 400, "tokens": 100}
LONGER = {"word": 8, "accents": 8, "json": 8, "almost gaps": 40, "long comments": 40}
# Under `clean`, the 65,536 characters that are held cost more memory and less time than the rest.
LONGER_CLEANED = LONGER | {"table": 4, "open cells": 4, "front matter": 12}
STRATEGIES = [
    *(
        {"strategy": name, "markup": "keep"}
        for name in "window hybrid hierarchical sentence parent_child adaptive".split()
    ),
    *({"strategy": name} for name in "recursive fixed delimiter".split()),
    {"strategy": "window", "markup": "strip"},
    {"strategy": "hybrid", "markup": "keep", "min_size": 20, "page_marker": "<!-- PageBreak -->"},
    {"strategy": "window", "markup": "clean"},
    {"strategy": "hybrid", "markup": "clean"},
    {"strategy": "hybrid", "markup": "clean", "infer_headings": True, "page_marker": True},
    {"strategy": "hybrid", "markup": "clean", "repair": True},
]
# Beyond the sizes of `UNITS`: an overlap near the size, and a size that nothing reaches.
OTHER_SIZES = [{"size": 200, "overlap": 0.95}, {"size": 10**9}]
KEPT_WINDOW = {"strategy": "window", "markup": "keep"}
# A command looks at each chunk again, which costs most when one chunk holds everything.
COMMANDS = [
    {"command": command, "size": UNITS["words"]} | options
    for command in ("stats", "view")
    for options in (KEPT_WINDOW, KEPT_WINDOW | {"size": 10**9}, {"markup": "clean"})
]
# For the patterns by which `stats` finds faults.
COMMAND_INPUTS = INPUTS | {
    "dashes": ("", "-"),
    "tildes": ("a", "~"),
    "pipes": ("", "|a"),
}


def cases():
    for options, (unit, size) in itertools.product(STRATEGIES, UNITS.items()):
        yield from ((options | {"unit": unit, "size": size}, name) for name in INPUTS)
        for other, name in itertools.product(OTHER_SIZES, ("line", "fence")):
            yield options | {"unit": unit} | other, name
    yield from itertools.product(COMMANDS, COMMAND_INPUTS)


def document(name, length):
    opening, repeated = COMMAND_INPUTS[name]
    return opening + repeated * (length // len(repeated))


def seconds(engine, text, starts, final):
    """The processor time for the pushes at a range of `starts`."""
    signal.alarm(TIME_CAP)
    step, started = starts.step, time.process_time()
    for start in starts:
        engine.push(text[start : start + step])
    if final:
        engine.finish()
    return time.process_time() - started


def run(chunker, text, step):
    return seconds(chunker.incremental(), text, range(0, len(text), step), True)


def growth(chunker, text):
    """How much higher the peak is over the whole stream than over its first half."""
    signal.alarm(TIME_CAP)
    engine, peaks = chunker.incremental(), []
    tracemalloc.start()
    for half in (
        range(0, len(text) // 2, 4096),
        range(len(text) // 8192 * 4096 + 4096, len(text), 4096),
    ):
        for start in half:
            engine.push(text[start : start + 4096])
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    return peaks[1] - peaks[0]


def one_round(chunker, short, long, step):
    """Ten short runs, spread through a long one, so that both meet the same changes in load."""
    engine, starts = chunker.incremental(), range(0, len(long), step)
    bounds = [(len(starts) * tenth + 5) // 10 for tenth in range(11)]  # one push goes in the middle
    small = large = 0
    for first, last in itertools.pairwise(bounds):
        small += run(chunker, short, step) / 10
        large += seconds(engine, long, starts[first:last], first < last == len(starts))
    return large / small, len(long) / large / 1e6


def time_ratio(chunker, short, long, step, rounds=7):
    """The longer input's time over the shorter one's, and its MB/s."""
    gc.disable()  # collections depend on what the caller keeps, not on the chunker
    results = [one_round(chunker, short, long, step)]
    if results[0][0] > NEAR_RATIO:
        results += [one_round(chunker, short, long, step) for _ in range(rounds - 1)]
    gc.enable()
    return statistics.median_high(results)


def command_seconds(options, path):
    flags = [f"--{name}={value}" for name, value in options.items() if name != "command"]
    signal.alarm(TIME_CAP)
    started = time.process_time()
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            cli.main([options["command"], str(path), *flags])
        except SystemExit as stop:
            assert stop.code == 0, (options, path)
    signal.alarm(0)
    return time.process_time() - started


def measure_command(options, short, long, rounds=7):
    """A command reads in pieces of its own choice, so only the first figure applies."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.md") for name in ("empty", "short", "long")]
        for path, text in zip(paths, ("", short, long), strict=True):
            path.write_bytes(text.encode())

        def ratio():
            empty, small, large = (command_seconds(options, path) for path in paths)
            # Without the fixed cost, which would hide a slow pattern; but not down to mere noise.
            return (large - empty) / max(small - empty, empty)

        command_seconds(options, paths[1])
        gc.disable()
        ratios = [ratio()]
        if ratios[0] > NEAR_RATIO:
            ratios += [ratio() for _ in range(rounds - 1)]
        gc.enable()
    return statistics.median_high(ratios), 0, 0, float("inf")


def measure(case, length):
    options, name = case
    length *= (LONGER_CLEANED if options.get("markup") == "clean" else LONGER).get(name, 1)
    length *= 8 if options.get("repair") else 1  # it holds 65,536 characters before it is steady
    short, long = document(name, length), document(name, 10 * length)
    if "command" in options:
        return measure_command(options, short, long)
    chunker = create_chunker(**options)
    run(chunker, short, 4096)  # imports and first uses would flatter the ratio
    whole, _ = time_ratio(chunker, short, long, len(long))
    pushed, speed = time_ratio(chunker, short, long, 16)
    grown = growth(chunker, long) if options["size"] < len(long) else 0
    signal.alarm(0)
    return whole, pushed, grown, speed


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=20_000, help="of the shorter input")
    parser.add_argument("--only", nargs="*", default=[], help="texts that a case must all hold")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    chosen = [case for case in cases() if all(text in str(case) for text in arguments.only)]
    results, missed = [], 0
    with ProcessPoolExecutor(arguments.jobs, initializer=cap) as pool:
        measured = pool.map(measure, chosen, itertools.repeat(arguments.length))
        for case, result in zip(chosen, measured, strict=True):
            results.append(result)
            if max(result[:2]) > MAX_RATIO or result[2] > MAX_GROWTH:
                missed += 1
                print("MISSED", case, *(f"{figure:.1f}" for figure in result), flush=True)
    labels = (
        "Time ratio, whole",
        "Time ratio, small pushes",
        "Memory growth, bytes",
        "MB/s in small pushes",
    )
    rows = []
    for column, (label, worst) in enumerate(zip(labels, (max, max, max, min), strict=True)):
        figure, case = worst(
            (result[column], str(case)) for result, case in zip(results, chosen, strict=True)
        )
        rows.append((label, f"{figure:,.2f}", case))
    table([f"Worst of {len(chosen)} cases; {missed} missed", "Figure", "Case"], rows)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
