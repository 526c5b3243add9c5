"""The probes and settings that pin `clean`, `infer_headings`, pages, `slug` and `semantic`."""

import random

from documents import bag_of_words, markdown
from pinned import around, chars, count_pieces, text

CLEAN = {"strategy": "hybrid", "markup": "clean", "size": 10**6}
CONVERTED = {"markup": "clean", "infer_headings": True, "page_marker": True}
SEMANTIC = {"strategy": "semantic", "embed": bag_of_words}
SITE_SETTINGS = [
    {"strategy": "hybrid", "markup": "clean", "size": 256, "unit": "tokens"},
    {"strategy": "hybrid", "size": 80, **CONVERTED},
    {"strategy": "window", "markup": "clean", "size": 100, "slug": "vitepress"},
    {"strategy": "parent_child", "markup": "clean", "size": 60, "tokenizer": count_pieces},
    {"strategy": "hybrid", "size": 120, "page_marker": True, "slug": "mkdocs"},
    {"size": 120, "markup": "clean", **SEMANTIC},
    {"size": 200, **SEMANTIC},
]


def each(shapes, limit, filler=text):
    """Every shape around a filler, so that together they are about as long as the limit."""
    return [
        shape.replace("@", filler(n - slack))
        for shape in shapes
        for slack in range(0, len(shape), 5)
        for n in around(limit)
    ]


def topics(seed, sentences, joint=" ", longest=9):
    """Runs of sentences that share words, as clearly as chance has it."""
    rng, parts = random.Random(seed), []
    while len(parts) < sentences:
        words = [f"w{rng.randrange(40)}" for _ in range(rng.randint(4, 12))]
        for _ in range(rng.randint(2, 9)):
            sentence = " ".join(rng.choices(words, k=rng.randint(3, longest))).capitalize()
            parts.append(f"{sentence}.{rng.choice([' ', ' ', joint])}")
    return "".join(parts)


def table(*rows):
    return "<table>" + "".join(f"<tr>{row}" for row in rows) + "</table>"


REPAIRED = {"strategy": "hybrid", "size": 200, "repair": True, **CONVERTED}
KEPT_BESIDE = [
    {"strategy": "hybrid", "size": 100, "markup": "clean", "links": True, "stable": True},
    chars(400, prefix="{metadata.description}\n{doc_id}: {section}\n\n", stable=True),
]
KILNS, GOALS = "The kiln is hot. ", "What a goal that was. "
PROBES = {
    "halves of markup": (
        chars(150, markup="clean"),
        [markdown(random.Random(seed), 14, is_wild=True) for seed in range(60)],
    ),
    "halves of converted markup": (
        chars(150, **CONVERTED),
        [markdown(random.Random(seed), 14, is_wild=True) for seed in range(60, 120)],
    ),
    "what is dropped whole": (
        CLEAN,
        [
            shape.replace("@", text(n))
            for shape in ("<!--@-->a", "<think>@</think>a", "export let a = {@}\n", "<pre>@</pre>")
            for n in (262_120, 262_150)
        ],
    ),
    "the reach of inline markup": (
        CLEAN,
        each(["[@](u)", "a <q>@</q>", "<details><summary>@</summary>a"], 4096),
    ),
    "a margin that is copied": (
        chars(80, markup="clean"),
        [f"{'> ' * n}a\n{'> ' * n}{text(90)}" for n in (15, 17, 31, 32)],
    ),
    "a tag near its line's start": (CLEAN, [f"a <b>b</b>c{' ' * n}<h2>B</h2>" for n in around(16)]
        + [f"$$\na\nb{' ' * n}$$ c" for n in around(16)]),
    "the end of a sentence at a page": (
        CLEAN | CONVERTED,
        [f"It is{'*' * marks}{' ' * n}\n\n\f\n\nhot" for marks in (0, 3, 4) for n in around(8)],
    ),
    "options under an opener": (
        CLEAN,
        ["/// note\n" + "    open: True\n" * n + "a\n///" for n in around(4)],
    ),
    "a script after an open one": (
        CLEAN,
        [f"<A b={{ {{\n\n<B c={{{text(n)}}}>d</B>\n\n{text(400)}" for n in around(254)],
    ),
    "a guessed heading": (
        CLEAN | CONVERTED,
        [f"# T\n\n{shape}\n\na" for n in around(80) for shape in (f"**{text(n)}**", f"##{text(n)}")]
        + [f"# T\n\n{'#' * n} A\n\n**B**\n\na\n\n{'#' * n} C\n\nb" for n in range(2, 7)],
    ),
    "an HTML heading": (CLEAN, [f"<h2>{text(n)}</h2>\na" for n in around(256)]),
    "spanning cells": (
        CLEAN,
        [table("<th>h" * 40, f"<td colspan={n}>a<td>b") for n in around(32)]
        + [table("<th>h<th>i", f"<td rowspan={n}>a<td>b", *["<td>c"] * 260) for n in around(256)]
        + [table("<th>h" * 140, "<td>a" * n + "<td colspan=2>b<td>c") for n in around(128)]
        + [table("<th>h" * 3, f"<td colspan=2>{text(n)}<td>b") for n in around(2048)],
    ),
    "tables within a cell": (
        CLEAN,
        [table("<th>h", "<td>" + "<table><tr><td>a" * n + "</table>" * n) for n in around(4)],
    ),
    "a long HTML row": (CLEAN, [table("<th>h", f"<td>{text(n)}") for n in (65_500, 65_540)]),
    "rows of a header": (
        CLEAN,
        [table(*(f"<th>h{row}" for row in range(n)), "<td>a") for n in around(4)]
        + ["".join(f"|  h{row} |\n" for row in range(n)) + "|-|\n| a |" for n in around(4)],
    ),
    "parentheses in a data URI": (CLEAN, [f"![a](data:x, y{'()' * n}) b" for n in around(511)]),
    "a long formula": (
        CLEAN,
        [f"$$\n[a](b) {text(n)}\n$$" for n in around(16_371)]
        + ["\\begin{a}\n" + "\\begin{b}[c](d)\\end{b}" * n + "\n\\end{a}" for n in around(31)],
    ),
    "the way to a shortcode's closer": (
        CLEAN,
        ['{{< a title="T" >}}\n' + "{{< /b >}}\n" * n + "c" for n in around(256)],
    ),
    "a repeated label": (
        chars(400, markup="clean"),
        [f":::tab {unit * n}\n{text(900)}\n:::" for unit, most in (("a", 116), ("窑", 39))
         for n in around(most)],
    ),
    "a tag's attributes": (
        CLEAN,
        ["a <B" + ' c="d"' * n + " /> e" for n in around(63)]
        + [f'a <B{" c" * n} d="e" /> f' for n in around(510)],
    ),
    "nested containers": (chars(300, markup="clean"), [":::tab A\n" * n + "b" for n in around(32)]),
    "options of a directive": (CLEAN, ["```{note}\n" + ":a: b\n" * n + "```" for n in around(64)]),
    "tags that await a closer": (
        CLEAN,
        ["".join(f"{{% {end}a{i} %}}\n" for end in ("", "end") for i in range(n))
         for n in around(64)],
    ),
    "closers in code": (CLEAN, ["<!--\n" + "a `-->`\n" * n + "--> b" for n in around(63)]),
    "long targets": (CLEAN | {"links": True}, [f"[a]({'u' * n})" for n in around(2048)]),
    "images in a row": (CLEAN | {"links": True}, ["![](u)" * n + "a" for n in around(1024)]),
    "choices by hash": (
        chars(3000, stable=True),
        ["".join(f"- {n * seed}\n" for n in range(3000)) for seed in (1, 7)],
    ),
    "shapes of links": (
        CLEAN,
        [f"[a][{text(n)}]" for n in around(200)]
        + [f"[a `]{text(n)}` b](u)" for n in around(399)]
        + [f"[a ``]{text(n)}`` b](u)" for n in around(199)],
    ),
    "a long marker after a form feed": (
        {"strategy": "hybrid", "page_marker": r"\f(?:x+)?"},
        [f"a\n\f{'x' * n}\nb" for n in around(1022)],
    ),
    "usual page markers": (
        {"strategy": "hybrid", "page_marker": True},
        [f"a\n\n{marker}\n\nb" for n in (1, 9, 10) for marker in (
            "<!-- page_break -->", f"{{{'7' * n}}}---", f"--- end of page={'7' * n} ---")],
    ),
    **{
        f"{slug}'s anchors": (
            {"strategy": "window", "slug": slug},
            ["".join(f"# {title}\na\n" for title in 2 * ("2.1 Café & b", "窑", "a_1", "a", "a-1"))],
        )
        for slug in ("github", "mkdocs", "vitepress")
    },
    "changes of topic": (
        {"size": 150, **SEMANTIC},
        [topics(seed, 150, joint) for seed in range(6) for joint in (" ", "\n\n")],
    ),
    "a topic's sliver": (
        chars(3000) | SEMANTIC,
        [KILNS * n + GOALS * 40 for n in range(5, 17)],
    ),
    "long sentences": (
        chars(2500) | SEMANTIC,
        [topics(seed, 60, longest=170) for seed in range(4)]
        + [f"{KILNS * 30}A [b{KILNS * 17}]({GOALS * n}) c. {GOALS * 40}" for n in (5, 20)],
    ),
    "code between sentences": (
        chars(9000) | SEMANTIC,
        [f"{KILNS * 20}\n\n```\n{text(n)}\n```\n\n{GOALS * 20}" for n in (2000, 4000, 4200)],
    ),
}  # fmt: skip
