"""Generated Markdown, and small tokenizers, for the tests and the fuzzer."""

import re
import zlib

import tiktoken

WORDS = (
    "kiln clay glaze fires slowly the a of cone bisque Stoneware Porcelain shelf it's 3.14 e.g. "
    "Dr. v1.2 done. Ready? Yes! then, **bold** *soft* `code` [link](u) &amp; <b>x</b> naïve "
    "陶器を焼く。 窑温很高，慢慢冷却。 도자기 👩‍👩‍👧 🇯🇵 https://example.org/a.b x\x00y \\* ~~old~~"
).split(" ")

# Blocks and fragments on which every CommonMark parser with GFM tables agrees.
STANDARD = [
    "# One", "## Two ##", "### *Three* `3`", "###### Six", "####### seven", "#hash", "  ## In",
    "#", "Under\n===", "Line\n---", "two\nlines\n==", "===", "---", "***", "- - -", "text", "more",
    "```\n# code\n```", "~~~py\n# code\n```\n~~~", "````\n```\n# code\n````", "```", "~~~",
    "``` a`b", "    # indented", "\t# tab", "- item", "- # in item", "-", "1. one\n2. two", "7) x",
    "- a\n  - b\n\n    c", "- ```\n  # code\n  ```", "1. x\n\n   ```sh\n   # c\n\n   y\n   ```",
    "  continued", "   ```", "> quote", "> # in quote", "> ```\n> # code", ">", "> > deep\nlazy",
    "> - a\n>   b", "-\tfoo", "* a\n\n  # in item", "<div>", "</div>", "<div>\n# html\n</div>",
    "<!--\n\n# comment\n-->", "<!-- x -->", "<pre>\n\n# raw\n</pre>", "<?php", "?>", "<span>",
    "<b>x</b> y", "| a | b |\n|---|:-:|\n| 1 | 2 |", "a | b\n--|--\n1 | 2", "| row |",
    "[ref]: /url", '[ref]: /url\n"title"', "[not] a ref", "", " ",
]  # fmt: skip
DEPARTURES = [
    "$$\nx\n=\ny\n$$", "\\[\n# m\n\\]", "$$ a\nb\n$$", "#\u00a0Spaced", "## Named {#id}", "\f",
    "<!-- PageBreak -->", "{3}------", "![i](data:image/png;base64," + "QUJD" * 70 + ")",
    "data:;base64,QUJD", " " * 1030, "\n" * 1030, "w" * 300, "# " + "long title " * 30,
    "# " + "too long " * 120, "Example:", "\ud800", '{"a":[1,{"b":"c, d"},2],"e":{"f":3}}' * 3,
    "<r><a>1</a><b><c/></b></r>" * 3, "| " + "wide" + " " * 300 + "| b |\n|" + "-" * 1100 + "|-|",
    "<!-- " + "hidden " * 170 + "-->", "> " * 40 + "deep",
    "![f](f.png)\n\nFigure 1: A kiln in C. It glows.", "Long line. " * 16,
]  # fmt: skip
# What docs sites, converters and models write, whole and in halves.
WILD = [
    "<Tabs>", "</Tabs>", '  <Tab title="Kiln [x](u)">', "  </Tab>", "<Note>Hot.</Note>", "<Note>",
    '<Card\n  title="A"\n  icon={<I a={{b: "}"}} />}\n/>', "<A b={", '<a href="', "text</Note>",
    "<details><summary>More</summary>", "</details>", ":::tip Cones", ":::", "/// note | N", "///",
    '!!! warning "Hot"', '=== "Tab"', "    indented text", "    ```py\n    x = 1\n\n    ```",
    "    ## Inner", "> [!NOTE]\n> Hot.", '{{% tab "A" %}}', "{{% /tab %}}", "{{< ref x >}} y",
    "{{< highlight sh >}}\nls\n{{< /highlight >}}", "import A from 'a';", "export const a = {",
    "};", "{/* c */}", "%%", "%% c %%", "<!--", "-->", "<script>", "</script>", "<svg><g/></svg>",
    "<table>", "</table>", "<tr><th>K<th>V", "<tr><td rowspan=2>1</td><td colspan=2>2</td></tr>",
    "<caption>Fees</caption>", "<td>", "<ul><li>one<li>two<ol><li>three</ul>", "<blockquote>",
    "<pre><code>a &lt; b\n\n c</code></pre>", '<h2 id="i">Html</h2>', "<p>Text<br>more</p>",
    "**Bold**", "## 2 Two", "## 2.1 Deep", "##Tight", "Why?", "Table 1. Fees", "|  |  |\n|-|-|",
    "| 1 | 2 |", "[a\nb](u) [c][d] [[e|f]]{ .g }", "![a](data:x,", "`a\nb` $x_1 y$ \\(a\\) \\#",
    "$$", "\\begin{a}\nx\n=\n\ny\n\\end{a}", "$$ " + "x + y " * 30 + "$$", "&#35; &amp;\xad",
    "<think>", "</think>", "```markdown", "a\fb", "--- end of page=4 ---", "it goes on",
    "- a\n  - b\n    - c\n  - d", '<img src="a" alt="An image">', "[](u)", "<b></b>",
]  # fmt: skip
DIALECTS = [
    '{% hint style="info" %}', "{% endhint %}", '{% tab title="Kiln" %}', "{% /tab %}", "{% raw %}",
    "{% endraw %}", "{% comment %}", "{% endcomment %}", "{% if a %}", "{% else %}", "{% endif %}",
    "{% highlight sh %}\nls\n{% endhighlight %}", '{% embed url="u" %}', "## Named {% #id %}",
    '{% a\n b="c" /%}', "[a]({% link b %})", "* a\n{:toc}", '<div class="note">', "<h5>Box</h5>",
    "```{note}", "````{tab-item} A", "````", ":::{figure} a.png\n:alt: A kiln", ":class: a",
    "```{toctree}\na\n```", ":::{code} sh\nls\n:::", "{ref}`a <b>` {sup}`2`", "(kiln)=", "+++",
    "::: {.callout-tip}", "::: {.panel-tabset}", "[a]{.b}", "# [Linux](#tab/a)", ":::row:::",
    ':::image alt-text="A kiln":::', ':::no-loc text="A"::: b', ":::row-end:::", "::: zone-end",
    "> [!div a]", "[!INCLUDE [a](b)]", "::: code-group", "```sh [a.sh]\nls\n```", "[[toc]]",
    "![](f.png)", "a ![](g.png)", '<a href="u">b</a> <img src="v">',
    "<div hidden>", "a <span hidden>b</span> 25[1](#n)", "<tr hidden><td>a", "{% # a %}", "[A]: b",
    "| a | b |\n|-|-|\n| c\nd | e |", "a|b\n-|-\nc|d\ne\nf|g", '<!-- FigureContent="A" -->',
    "<<< @/a.js", "{{#include a}}", "a<sup>b+1</sup> <del>c</del> <rt>d</rt>", "So $$\na\n=\nb\n$$",
    "| Sales | Unnamed: 1 |\n|-|-|\n| NaN | NaN |\n| Zone | Won |\n| North | 4 |",
    "| | Year | |\n|-|-|-|\n| | 2023 | 2022 |\n| North | 4 | 5 |", "## Fire\n{: #burn}",
    "Article 2", "**ITEM 8. ACCOUNTS**", "1. ## Fares {#f}\n\n   Pay.", "## Shelves [#s]",
    "  Port    Fare\n  ------- ----\n  Alder   20\n\n  : Fares\n", "```{=html}\n<p>Seen</p>\n```",
    "  ------------\n  Port    Fare\n  ------- ----\n  Old     20\n  quay\n\n  Birch   31\n"
    "  ------------",
    "+------+----+\n| Port | No |\n+======+====+\n| Old  | 20 |\n| quay |    |\n+------+----+",
    '[a\nb]{.underline} []{#c} ![d](e.png){width="1in"\nheight="2in"}',
    "Title: Tides\n\nURL Source: https://a.b\n\nMarkdown Content:\n",
    "<|ref|>text<|/ref|><|det|>[[1, 2, 3, 4]]<|/det|>\nDry.<｜end▁of▁sentence｜>",
    'At \ue200entity\ue202["place","Alder"]\ue201. \ue200cite\ue202turn0search1\ue201',
    "- Fare ^a1b2c3\n  collapsed:: true", "[\n\n## Card\n\nText\\\\\nmore](/a)",
    "[![a.png](b.png)](/c-\nd) ![][e] [[#F]]", "It dries. [1][2] Go.",
    "Ann: It is so. We go.\nBob: Yes.", "**Ann Lee:** Go.\n[00:01:10] Pilot: No.\n田中：はい。",
    "<!-- Slide number: 2 -->", "<!-- Slide number: 3 -->\n# Slide\n### Notes:\nSmile",
]  # fmt: skip
PAGED = [
    "## Page 2", "<--- Page Split --->", "--- end of page.page_number=9 ---",
    "Contents\n\n[1 Kilns 2](#_Toc1)\n\n[2 Clay\n[3](#c)](#c)",
    "Kiln Manual 3\n\n\f", "\fKiln Manual\n", "--- end of page=6 ---", "<!-- page 2 of 9 -->", "\f",
    "## Contents", "Index", "1 Kilns . . . . . 3\n2 Clay . . . . . 5", "clay, 3\nglaze, 4\nkiln, 7",
    "the ﬁrst bis-\nque is bisque", "it goes on\n\n1 A note.\n\n\f\n\nto the end.",
    "stone-\n\n\f\nware", "**Acme**\n\nso\n\fand\n\n**Acme**\n\f" * 3, "Acme\n\nIt is.\n\f" * 3,
    "窑温很高所以要慢慢地\n冷却下来", "## II. Two", "## A. One", "## 2.2 On", "7",
]  # fmt: skip
FRONT_MATTER = [
    "---\ntitle: Front\ntags: [a, b]\n---\n",
    "+++\nday = 2024-01-02\n+++\n",
    "---\n",
    "\ufeff",
]


def prose(rng, words):
    return " ".join(rng.choices(WORDS, k=words))


def _large_block(rng):
    lines = range(rng.randint(2, 12))
    code = "\n".join(" " * rng.choice([0, 0, 4]) + prose(rng, rng.randint(0, 5)) for _ in lines)
    block = rng.choice([
        prose(rng, rng.randint(5, 80)),
        "\n".join(prose(rng, 8) for _ in lines),
        f"```py\n{code}\n```",
        "| h1 | h2 |\n|---|---|\n" + "\n".join(f"| {prose(rng, 2)} | {n} |" for n in lines),
        "\n".join(f"- {prose(rng, rng.randint(1, 9))}" for _ in lines),
    ])  # fmt: skip
    first, rest = rng.choice([("", "")] * 4 + [("> ", "> "), ("- ", "  "), ("1. - ", "     ")])
    return first + block.replace("\n", "\n" + rest)


def markdown(rng, blocks, is_wild=False, more=()):
    parts = [rng.choice(FRONT_MATTER)] if rng.random() < 0.2 else []
    for _ in range(blocks):
        draw = rng.random()
        pool = STANDARD if draw < 0.5 else DEPARTURES if draw < 0.62 else [_large_block(rng)]
        pool = WILD if is_wild and rng.random() < 0.5 else pool
        pool = more if more and rng.random() < 0.3 else pool
        parts += [rng.choice(pool), rng.choice(["\n", "\n\n", "\n\n"])]
    return "".join(parts[: len(parts) - rng.randint(0, 1)])


def small_encoding():
    """A real tiktoken encoding that needs no download: bytes, and a few merges."""
    ranks = {bytes([byte]): byte for byte in range(256)}
    for word in (" the", " kiln", " clay", " glaze", "ing", "\n\n", "  ", "--"):
        for end in range(2, len(word) + 1):
            ranks.setdefault(word[:end].encode(), len(ranks))
    return tiktoken.Encoding(
        "small",
        pat_str=r" ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
        mergeable_ranks=ranks,
        special_tokens={"<|endoftext|>": len(ranks)},
    )


def erratic_count(text):
    """Not monotonic and not additive, with two special tokens."""
    return 2 + len(re.findall(r"\w{1,4}|\S", text)) + len(text) % 3


def bag_of_words(texts):
    """A small embedder that gives the same vectors everywhere."""
    vectors = [[0] * 128 for _ in texts]
    for vector, text in zip(vectors, texts, strict=True):
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % 128] += 1
    return vectors
