"""The settings and documents whose chunks are pinned in golden/.

A probe is a few documents on both sides of one constant that decides cuts, which real documents
seldom come near. The numbers are spelt out here, so that a change in the source moves a digest.
"""

import random
import re

from documents import erratic_count, markdown, small_encoding


def count_pieces(text):
    return 2 + len(re.findall(r"\w{1,6}|\S", text))


STRATEGIES = (
    "window hybrid hierarchical sentence parent_child adaptive recursive fixed delimiter".split()
)
SIZES = [
    {"unit": "words", "size": 120},
    {"unit": "chars", "size": 1000},
    {"unit": "approx-tokens", "size": 256},
    {"tokenizer": "cl100k_base", "size": 256},
]
CORPUS_SETTINGS = [
    *({"strategy": name} for name in STRATEGIES),
    *({"strategy": name} | size for size in SIZES for name in STRATEGIES),
    {"strategy": "window", "size": 60, "markup": "strip"},
    {"strategy": "window", "size": 128, "tokenizer": "o200k_base", "overlap": 0.2},
    {"strategy": "hybrid", "size": 200, "tokenizer": count_pieces, "overlap": 0.1},
    {"strategy": "hybrid", "size": 600, "unit": "chars", "min_size": 200, "overlap": 80},
    {"strategy": "hybrid", "size": 300, "unit": "chars", "heading_level": 2, "keywords": 3},
    {"strategy": "hybrid", "size": 90, "page_marker": "---", "prefix": False},
    {"strategy": "sentence", "size": 40, "overlap": 10},
]


def text(length, unit="kiln clay "):
    return (unit * length)[: length - 1] + "x"


def around(limit):
    return range(limit - 2, limit + 3)


def chars(size, strategy="hybrid", **options):
    return {"strategy": strategy, "size": size, "unit": "chars", **options}


def sections(length):
    parts = (f"## P{n}\n\n{'It held well. ' * (n * n % 23 * 6 + 1)}\n\n" for n in range(500))
    return "".join(parts)[:length]


SENTENCES = "It held well. "
ROWS = "| 1 | 2 |\n" * 300
ADAPTIVE = [*around(600), *around(1000), *around(3000), *around(10_000), *around(50_000)]


def generated(count, blocks):
    return [markdown(random.Random(seed), blocks) for seed in range(count)]


def uneven_sections(seed):
    rng = random.Random(seed)
    return "".join(f"# T\n{text(rng.randint(20, 500))}\n" for _ in range(rng.randint(4, 9)))


def indented_code(seed):
    rng = random.Random(seed)
    lines = (" " * rng.randint(0, 12) + rng.choice(["a = 1", "}", "# b", "\n"]) for _ in range(60))
    return "```\n" + "\n".join(lines) + "\n```"


PROBES = {
    "tight limits": (chars(48, overlap=20), generated(12, 12)),
    "counts that jump": (
        {"strategy": "hybrid", "size": 30, "tokenizer": erratic_count, "overlap": 0.4},
        generated(12, 12),
    ),
    "adaptive's shrinking": (
        {"strategy": "adaptive"},
        [uneven_sections(seed) for seed in range(80)]
        + [f"# A\n{text(n - 305)}\n# B\n{text(296)}" for n in around(600)]
        + [f"{text(51_000)}\n# A\n{text(1490)}\n# {'T' * n}\n{text(190)}" for n in around(311)]
        + [f"---\ntitle: {text(n)}\n---\nA" for n in around(4092)],
    ),
    "adaptive's small size": (chars(300, "adaptive"), [*map(uneven_sections, range(9))]),
    "adaptive's large least": (
        {"strategy": "adaptive", "min_size": 900},
        [f"# A\n{text(1590)}\n# {'T' * n}\n{text(890)}\n" * 2 for n in around(111)],
    ),
    "indents": (chars(90), [*map(indented_code, range(9))]),
    "the deepest indent": (
        chars(600),
        ["```\n" + f"{' ' * n}a\n" * 2 + f"{' ' * n} b\n" * 3 for n in around(166)],
    ),
    "a shortened title": (
        chars(200),
        [f"# {text(120)}\n| {'h' * n} | b |\n|-|-|\n{ROWS}" for n in around(35)]
        + [f"# {'a' * n} {'b' * 90}\nText" for n in around(48)],
    ),
    "expanding aliases": (
        {"strategy": "window", "size": 10**6},
        [f"---\na: &a {'v' * 9999}\nb: [{'*a,' * n}]\n---\nText" for n in (25, 26)],
    ),
    "a heading among parents": (chars(30, "parent_child"), [f"# {text(50)}"]),
    "nested spans": (
        chars(700),
        [
            f"{text(690)} {shape.format(text(n))} {text(900)}"
            for shape, limit in [("[a b [{}]](u)", 200), ("[a b]((x){})", 99), ("[a b](({}))", 99)]
            for n in around(limit)
        ],
    ),
    "marks near a full stop": (
        chars(100, "sentence"),
        [f"Fire it.<sup>{'1' * n}</sup> Then {text(120)}" for n in around(20)]
        + [f"Fire it {text(30)}{' ' * n}12. Then {text(120)}" for n in around(22)],
    ),
    "a caption in a tag": (
        chars(150),
        [f"{text(90)}.\n\n![](a)\n\n<b{'x' * n}>Figure 1\n\n{text(99)}" for n in around(60)],
    ),
    "a long first tag": (chars(260), [f"<a{'b' * n}><c>{SENTENCES * 9}" for n in around(200)]),
    "a long stripped link": (
        {"strategy": "window", "markup": "strip"},
        [f"{text(m)} [a]({'u' * n}) {text(900)}" for m in (400, 500) for n in range(500, 630, 9)],
    ),
    "text without joints": (
        {"strategy": "window", "size": 150, "tokenizer": "cl100k_base"},
        ["".join(random.Random(n).choices("窑温度火釉abc,.", k=3000)) for n in range(3)],
    ),
    "keywords by weight": ({"strategy": "window", "keywords": 50}, generated(9, 30)),
    "noise among keywords": (
        {"strategy": "window", "keywords": 3},
        [shape.format(text(n, "kiln-")) for shape in ("[]({}) ab", "<a{}> ab") for n in around(500)]
        + [f"&{'k' * n}; ab" for n in around(30)],
    ),
    "adaptive's lengths": (
        {"strategy": "adaptive"},
        [shape(n) for n in ADAPTIVE for shape in (sections, text, lambda n: text(n, "x"))],
    ),
    "adaptive's joining": (
        {"strategy": "adaptive"},
        [
            f"# A\n{text(n)}\n# B\n{text(small)}\n# C\n{text(rest)}"
            for n, small, rest in [
                *((500, small, 4000) for small in around(200)),
                *((n, 190, 4000) for n in around(896)),
                *((n, 190, 11_000) for n in around(1196)),
                *((n, 190, 51_000) for n in around(1496)),
            ]
        ],
    ),
    **{
        f"adaptive in {unit}": (
            {"strategy": "adaptive", "size": 300, "unit": unit}
            | ({"tokenizer": small_encoding()} if unit == "tokens" else {}),
            [sections(n) for n in (500, 900, 2500, 9000, 20_000)],
        )
        for unit in ("words", "approx-tokens", "tokens")
    },
    "adaptive's ceilings": (
        {"strategy": "adaptive"},
        [
            f"# {'T' * title}\n## A\n{text(body)}\n## B\n{text(190)}\n# C\n{text(rest)}"
            for body, rest, titles in [
                (500, 4000, range(490, 500)),
                (500, 11_000, range(790, 800)),
                (500, 51_000, range(1290, 1300)),
            ]
            for title in titles
        ]
        + [f"# {'T' * n}\n\n{text(20, 'x')}" for n in (500, 900, 1020)],
    ),
    "the packer's lookahead": (
        chars(2000),
        [f"{text(1500, SENTENCES)}\n\n{text(400)}\n\n{text(n)}" for n in range(600, 616)]
        + [f"{text(n)}.\n\n{text(4000, SENTENCES)}" for n in range(300, 520, 3)],
    ),
    "filling a large chunk": (
        chars(3000),
        [f"{text(n)}:\n\n```\n{'run it' * 3000}\n```" for n in around(510)]
        + [f"{text(1000)}.\n\n{text(40, SENTENCES)}\n\n{text(n)}" for n in around(2468)],
    ),
    "a small chunk": (
        chars(400),
        [f"{text(n)}.\n\n{text(900, SENTENCES)}" for n in range(70, 140)],
    ),
    "a sliver": (
        chars(400),
        [f"{SENTENCES}\n\n" * n for n in range(24, 40)],
    ),
    "a short lead-in": (
        chars(300),
        [f"{text(90)}.\n\n{text(n)}\n\n```\n{text(100)}\n```\n\n{text(200)}" for n in around(160)],
    ),
    "a long line": (
        chars(300),
        [f"{text(n)}.\n{text(600, SENTENCES)}" for n in around(160)],
    ),
    "an item's number": (
        chars(60, "sentence"),
        [f"Fire it\n{' ' * n}12. Then cool it, and {text(60)}" for n in range(19, 26)]
        + [f"{'9' * n}. Then cool it, and {text(60)}" for n in range(1, 6)]
        + [f"{'a.' * n}a. Then cool it, and {text(60)}" for n in range(9, 15)],
    ),
    "unbreakable spans": (
        chars(700),
        [
            f"{text(600)} {shape.format(text(n))} {text(900)}"
            for shape, limit in [
                ("`{}`", 400), ("[{}](u)", 300), ("[a b]({})", 500), ("<a {}>", 499),
                ("$${}$$", 500), ("[a b][{}]", 200),
            ]
            for n in around(limit)
        ],
    ),
    "deep indents": (
        chars(700),
        [f"```\n{' ' * n}a\n{' ' * n}b\n{' ' * (n + 1)}c\n{text(700)}\n```" for n in around(166)]
        + ["[" * n + "[1, 2], [3, " + "4" * 900 + "]" for n in around(499)],
    ),
    "a line's head": (
        {"strategy": "hybrid"},
        [f"# {text(n)}\n\nText" for n in around(1022)],
    ),
    "an underlined heading": ({"strategy": "hybrid"}, [f"{text(n)}\n===\nA" for n in around(256)]),
    "nesting": (chars(70), [f"{'> ' * n}```\n{'> ' * n}a" for n in around(32)]),
    "a run of blanks": ({"strategy": "hybrid"}, [f"a{' ' * n}b" for n in around(1024)]),
    "a long word": ({"strategy": "window"}, ["x" * n for n in around(128)]),
    "a long cluster": (
        chars(80, "window", overlap=0),
        ["x" * (80 - n) + "e" + "\u0301" * 40 for n in around(32)],
    ),
    "a payload": ({"strategy": "window"}, [f"a;base64,{'Q' * n}) b" for n in around(256)]),
    "front matter": (
        {"strategy": "window", "size": 10**6},
        [f"---\nk: {'v' * n}\n---\nText" for n in around(65_525)]
        + [f"---\nk: {'[' * n}{']' * n}\n---\nText" for n in around(31)],
    ),
    "marks in a title": ({"strategy": "window"}, [f"# {'[' * n} *a*\nText" for n in around(126)]),
    "a wide row": (chars(200), [f"| {text(n)} | b |\nmore" for n in around(248)]),
    "a wide header": (
        {"strategy": "hybrid", "size": 300},
        [f"| {'h' * n} | b |\n|-|-|\n{ROWS}" for n in around(16_376)],
    ),
    "short data": (
        chars(50),
        [f'Data\n{{"a": "b. C", "c": "{text(n)}"}}' for n in around(42)],
    ),
    "a fence's language": (chars(200), [f"```{'l' * n}\n{ROWS}```" for n in around(64)]),
    "half the limit": (
        chars(100),
        [f"# {text(n)}\n\n{block}" for n in range(15, 55) for block in (f"```\n{ROWS[:200]}```",)]
        + [f"# {text(n)}\n\n| a | b |\n|-|-|\n{ROWS[:200]}" for n in range(15, 55)],
    ),
    "stripped markup": (
        {"strategy": "window", "markup": "strip"},
        [f"a\n\n{'---' * n}\n\nb" for n in (1, 2)]
        + [f"a\n\n<!--{'c' * n}-->\n\nb" for n in around(16_375)]
        + [f"{text(n)} [a]({'u' * 700}) {text(900)}" for n in range(315, 322)],
    ),
    "tokens that count as nothing": (
        {"strategy": "window", "size": 4, "tokenizer": lambda text: 0},
        [text(5000, "a ")],
    ),
    "long words in tokens": (
        {"strategy": "window", "size": 20, "tokenizer": count_pieces, "overlap": 0.3},
        [text(2000, "x" * n + " ") for n in (*around(23), *around(256))]
        + [text(600, "x" * n + ",") for n in around(23)],
    ),
    "tokens that do not add up": (
        {"strategy": "window", "size": 90, "tokenizer": lambda text: (len(text) + 6) // 7},
        [text(9000, "a bc def "), text(9000, "x")],
    ),
    "keywords": (
        {"strategy": "window", "keywords": 3},
        [f"{'k' * n} ab ab ab cd" for n in around(40)]
        + [f"{'a' * n} {'b' * (n + 1)} {'c' * (n + 2)}" for n in around(9)],
    ),
}  # fmt: skip
