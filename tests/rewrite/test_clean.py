"""`markup="clean"`: what a reader sees."""

import random
import tracemalloc

import pytest
from contract import check, deliver

from streamchunk import HybridChunker, OptionError, create_chunker


def clean(document, **options):
    chunker = create_chunker(**{"strategy": "hybrid", "markup": "clean"} | options)
    chunks = chunker.chunk(document)
    assert list(chunker.stream(iter(document))) == chunks
    return chunks


@pytest.mark.parametrize(
    "document, cleaned",
    [
        ("a [b\nc](u 't') d <!-- e --> f", "a b\nc d f"),
        ("[![a](b)](c){ .d } [e][] ![f](my file.png)", "a e f"),
        ("10<sup>2</sup> and H<sub>2</sub>O, soft\xadly", "10^2 and H2O, softly"),
        ("2<sup>n+1</sup>, *x*<sup>k</sup>y, 1<sup>st</sup>", "2^(n+1), *x*^k y, 1st"),
        ("x<sub>i</sub>, log<sub>2</sub>8, NO<sub>x</sub>", "x_i, log2 8, NOx"),
        ("<s>20</s> 15, <del>~5</del>, <s> opens", "~~20~~ 15, ~5, <s> opens"),
        ("<ruby>東<rp>(</rp><rt>とう</rt><rp>)</rp>京<rt>きょう</ruby>", "東(とう)京(きょう)"),
        ('<a href="a"><img alt="b"></a><a href="c"><img alt="d"></a>', "b d"),
        ("[a](u)[b](v) c![d](w)e [f](x)g <kbd>h</kbd><kbd>i</kbd>", "a b c d e fg h i"),
        ("[pre](u)[fix](u)", "prefix"),
        ("![a|300](u) ![[b.pdf|30x20]]", "a b.pdf"),
        ("<div>\n\\\\host\\.a\n\nb\\_c\n</div>", "\\\\host\\.a\n\nb_c"),
        ("<table><tr><td>C:\\.a</table>", "| C:\\.a |\n|---|"),
        ("So \\[a\n-\nb\\] and $c\n=\nd$ hold", "So \\[a\n-\nb\\] and $c\n=\nd$ hold"),
        ("> [!NOTE]\n> Hot.\n---\nb", "**Note**\n\nHot.\n\nb"),
        ("a\n{{< b >}}\nc\n{{< /b >}}\n---", "a\n\nc"),
        ("::: tip Use {name}\na\n:::", "**Tip: Use {name}**\n\na"),
        ("> [!注意]\n> a\n\n::: ध्यान\nb\n:::", "**注意**\n\na\n\n**ध्यान**\n\nb"),
        ("<!--\n```mermaid\nA --> B\n```\n-->\nc", "c"),
        ("<!--\n```\ndraft\n-->\nc\n\n```sh\nd\n```", "c\n\n```sh\nd\n```"),
        ("<!-- don`t --> use `x`", "use `x`"),
        ("a <svg>\n<title>b</title>\n</svg> c", "a c"),
        ("a\\_b \\*c\\* \\[1\\] 1\\. &copy;", "a_b \\*c\\* [1] 1. ©"),
        ("<b>```</b> a", "\\``` a"),
        ("a\0b\n\n```\n\ud800\n```", "a\ufffdb\n\n```\n\ufffd\n```"),
        ('See <Tooltip tip="x">the API</Tooltip> <Icon icon="a" /> now.', "See the API now."),
        ('<Card title="Fares" href="/f" />', "Fares"),
        ('<Card title="Fares"></Card>', "**Fares**"),
        ("<Warning>Hot.</Warning>", "**Warning**\n\nHot."),
        ("|a|b|\n|-|-|\n|x|`p || q`|", "| a | b |\n|---|---|\n| x | `p \\|\\| q` |"),
        ("|a|b|\n|-|-|\n|`|`|", "| a | b |\n|---|---|\n| ` | ` |"),
        ("<details>\n<summary><b>More</b></summary>\nText\n</details>", "**More**\n\nText"),
        (":::tip[Wind]\nText\n:::", "**Tip: Wind**\n\nText"),
        ("/// note | Wind\nText\n///", "**Note: Wind**\n\nText"),
        ('??? info "Wind"\n\n        Text', "**Info: Wind**\n\nText"),
        ('{{< tabs >}} {{% tab "Go" %}}\nText\n{{% /tab %}} {{< /tabs >}}', "**Go**\n\nText"),
        ("1.  a\n\n    !!! note\n\n        b\n2.  c", "1. a\n\n   **Note**\n\n   b\n\n2. c"),
        ("Term\n\n:   a\n\n    ```\n    b\n    ```", "Term\n\na\n\n```\nb\n```"),
        ('<ol start="3"><li>a<ul><li>b</ul><li>c</ol>', "3. a\n   - b\n4. c"),
        ('<pre><code class="language-c">a &lt; b\n```</code></pre>', "````c\na < b\n```\n````"),
        ("![a][r] costs US$5<br>or 6$", "a costs US$5 or 6$"),
        ("<Step title={<>A <b>b</b></>}>c</Step>", "**A b**\n\nc"),
        ("<Step title={\"It's\"}>c</Step>", "**It's**\n\nc"),
        ('<Field name="n" type="int" default={3} />', "n (int, default 3)"),
        ("<>\n<b>a</b>{' '}\nb{\" \"}c\n</>", "a \nb c"),
        ("<button>\n\nGo\n\n</button>", "Go"),
        ("/// details | S\n    open: True\n    type: tip\ny\n///", "**S**\n\ny"),
        ("!!!note\n    a", "**Note**\n\na"),
        ('Run {{< term text="Pods" id="pod" >}} here.', "Run Pods here."),
        ('{{< tab header="Go" lang="sh" >}}\n# a\n{{< /tab >}}', "**Go**\n\n```sh\n# a\n```"),
        ('{{< tab "Go" lang="sh" >}}\n```\na\n```\n{{< /tab >}}', "**Go**\n\n```\na\n```"),
        ("a <h2>b</h2>\n<h2>c</h2> d", "a \n\nb\n\nc\n\nd"),
        ("<table><tr><td>a<tr><td>1<tr><td>2<td>2</table>", "| a |\n|---|\n| 1 |\n| 2 2 |"),
        ("<table><tr><td>a<tr><td>1<tr><td colspan=3>2</table>", "| a |\n|---|\n| 1 |\n| 2 |"),
        ("```md\na\n```\nRun:\n\n```sh\nb\n```", "a\n\nRun:\n\n```sh\nb\n```"),
        ("<Info>a\nb</Info> c", "**Info**\n\na\nb\n\nc"),
        ("import A from 'a'; import B from 'b'\nexport type C = {\n}\n\nText", "Text"),
        ("$$\na\n$$ (1)\n\n$$\nb\n=\n$$", "$$\na\n$$\n\n(1)\n\n$$\nb\n=\n$$"),
        ("\\begin{a}\n[b]()\n\nIt is a\n\\end{a}.", "\\begin{a}\n[b]()\n\nIt is a\n\\end{a}\n\n."),
        ("<Tab>\n    ```\n    a\n</Tab>", "```\na\n</Tab>\n```"),
        ("export default function A() {\n  return <b>it's</b>\n\n}\n\nText", "Text"),
        (
            "<table><caption>Fees</caption><tr><td>a<tr><td>1\n\nText",
            "**Fees**\n\n| a |\n|---|\n| 1 |\n\nText",
        ),
        ("<table><tr><td>\n\n```\na  b\n```\n\n</td></tr></table>", "```\na  b\n```"),
        (
            "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>c<td>d<tr><td>1<td>2<td>3</table>",
            "| a | b c | b d |\n|---|---|---|\n| 1 | 2 | 3 |",
        ),
    ],
)  # fmt: skip
def test_what_is_left(document, cleaned):
    assert [chunk.body for chunk in clean(document)] == [cleaned]


@pytest.mark.parametrize(
    "text",
    [
        "Use <path> or <title>, List<String> and a <b and c> d.",
        "Call f[i](x) on df[['a']] or [[1, 2]], see [1][2].",
        "<address> is where f()[row][col] goes.\n\n!!!Hurray",
        "Set {x=1} and {name}; 100%% of $5 or \\( a \\).",
        "An open <!-- comment, <script> or {/* mark.",
        "export const goods are taxed\n\nimport it from China",
        "Open with <!-- and close with `-->`.",
        "1. 7 %% 2\n2. 8 %% 2",
        "\\# No heading\n\n1\\. No item",
    ],
)
def test_when_in_doubt_it_is_text(text):
    assert [chunk.body for chunk in clean(text)] == [text]


def test_a_comment_that_closes_too_late_is_text():
    def has_word(length):
        chunks = HybridChunker(markup="clean").chunk(f"<!-- word {'- ' * length}-->")
        return any("word" in chunk.body for chunk in chunks)

    assert not has_word(131_000) and has_word(131_100)


@pytest.mark.parametrize("formula", ["$$\n{}\n$$", "$${}$$"])
def test_a_cut_formula_is_closed_and_reopened(formula):
    parts = clean(formula.format(" +\n".join(["x_i y_i"] * 30)), size=70, unit="chars")
    assert len(parts) > 3 and all(part.text.count("$$") == 2 for part in parts)


def test_the_outermost_label_gives_way_first():
    document = (
        f'<Tab title="Outer label">\n<Step title="Inner">\n{"Fire it. " * 30}\n</Step>\n</Tab>'
    )
    assert clean(document, size=80, unit="chars")[-1].text.startswith(
        "**Outer label**\n\n**Inner**"
    )
    last = clean(document, size=50, unit="chars")[-1]
    assert last.text == "**Inner**\n\n" + last.body


def test_a_labelled_container_is_one_block():
    chunks = clean("a\n\n:::note\nb\n\nc\n:::\n\nd", strategy="hierarchical")
    assert [chunk.body for chunk in chunks] == ["a", "**Note**\n\nb\n\nc", "d"]


@pytest.mark.parametrize("markup", ["keep", "clean"])
@pytest.mark.parametrize(
    "marker, page",
    [
        ("<!-- page break -->", 2),
        ("\f", 2),
        ("{4}-----", 5),
        ("--- end of page=0 ---", 2),
        ("--- end of page.page_number=7 ---", 8),
    ],
)
def test_the_usual_page_markers(markup, marker, page):
    chunks = clean(f"# A\na\n\n{marker}\n\n# B\nb", markup=markup, page_marker=True)
    assert [(c.body, c.page, c.end_page) for c in chunks] == [("a", 1, 1), ("b", page, page)]
    assert chunks[1].to_dict()["end_page"] == page


@pytest.mark.parametrize("marker, pattern", [("{1}-----", True), ("Page 2", r"Page (\d+)")])
def test_a_rule_below_a_page_marker_makes_no_heading(marker, pattern):
    (chunk,) = clean(f"Last.\n{marker}\n---\nNext.", page_marker=pattern)
    assert (chunk.text, chunk.end_page) == ("Last.\n\nNext.", 2)


def test_a_sentence_goes_on_over_a_page():
    (chunk,) = clean("It is not\n\n\f\n\nrefunded.\fSee below.", page_marker=True)
    assert (chunk.body, chunk.page, chunk.end_page) == ("It is not refunded.\n\nSee below.", 1, 3)


@pytest.mark.parametrize(
    "end, joined", [("is  ", "is  fund"), ("**is**", "**is** fund"), ("re-", "re-fund")]
)
def test_how_a_sentence_is_joined(end, joined):
    assert [c.body for c in clean(f"It {end}\n\n\f\n\nfund", page_marker=True)] == [f"It {joined}"]


@pytest.mark.parametrize(
    "second, rest",
    [
        ("<table><tr><td>3<td>4</table>", "| 3 | 4 |"),
        ("| | |\n|-|-|\n|3|4|", "| 3 | 4 |"),
        ("<table><tr><th>3<th>4</table>", "\n| 3 | 4 |\n|---|---|"),
        ("<table><tr><td>3</table>", "\n| 3 |\n|---|"),
    ],
)
def test_a_table_without_a_header_goes_on_with_that_of_the_last_page(second, rest):
    document = f"<table><tr><th>a<th>b<tr><td>1<td>2</table>\n\n<!-- PageBreak -->\n\n{second}"
    (chunk,) = clean(document, page_marker=True)
    assert chunk.body == "| a | b |\n|---|---|\n| 1 | 2 |\n" + rest


@pytest.mark.parametrize(
    "document, title",
    [
        ("# Vec<T> <b>of</b> <key>\na", "Vec<T> of <key>"),
        ("# 10<sup>3</sup> <del>a</del> &#146;\na", "10^3 ~~a~~ ’"),
        ("# [![a](u)](v)[![b](w)](x)\na", "a b"),
        ("<h1>a\\.b</h1>\nc", "a\\.b"),
        ("b\f# B\na", "B"),
        ("##C# b\na", "C# b"),
    ],
)
def test_titles(document, title):
    assert clean(document, infer_headings=True)[-1].headings == (title,)


@pytest.mark.parametrize(
    "document, texts",
    [
        ("a\n\f# B\nc\n---\nd", ["a", "# B > c\n\nd"]),
        ("a\f# B\nc\n---\nd", ["a", "# B > c\n\nd"]),
        ("a\n\f- b\nc\n===", ["a\n- b\n  c\n  \\==="]),
        ("a [b\n\f# C\nd](e)", ["a [b", "# C\n\nd](e)"]),
    ],
)
def test_no_title_or_link_reaches_over_a_block_behind_a_form_feed(document, texts):
    assert [chunk.text for chunk in clean(document)] == texts


def test_a_container_may_close_on_its_own_line():
    chunks = clean(":::note Hot :::\n\n" + "Fire it. " * 20, size=60, unit="chars")
    assert ["Hot" in chunk.text for chunk in chunks] == [True] + [False] * (len(chunks) - 1)


@pytest.mark.parametrize(
    "heading", ["# B\n", "B\n---\n", "<h2>B</h2>\n", "<Tabs>\n    ## B\n", "a\n\f# B\n"]
)
def test_a_heading_releases_what_is_before_it(heading):
    document = "# A\nSee [a](b), <c> and `d.\n\n" + heading
    assert deliver(HybridChunker(markup="clean"), document + "Text")[1][0] == len(document)


@pytest.mark.parametrize("part", ["word ", "word\n", "word\n\n", "- word\n", "| a | b |\n|-|-|\n"])
@pytest.mark.parametrize("strategy", ["window", "hybrid"])
def test_chunks_are_early_within_a_section(strategy, part):
    chunker = create_chunker(strategy, markup="clean", size=200, unit="chars")
    chunks, times = deliver(chunker, part * 2000)
    assert max(time - chunk.end for chunk, time in zip(chunks, times, strict=True)) <= 200 + 2048


def test_a_quotes_blank_line_has_a_place():
    chunks = clean("<blockquote>\n>[!E]\n> H", size=3, unit="chars")
    assert len(chunks) > 2 and all(chunk.start <= chunk.end for chunk in chunks)


def test_options():
    with pytest.raises(OptionError, match="'clean' when infer_headings"):
        HybridChunker(markup="keep", infer_headings=True)
    with pytest.raises(OptionError, match="markup"):
        HybridChunker(markup="strip")
    assert HybridChunker().to_config().items() >= {("markup", "clean"), ("infer_headings", None)}
    chunker = HybridChunker(markup="clean", infer_headings=True, page_marker=True)
    assert create_chunker(**chunker.to_config()) == chunker


def test_dropped_lines_with_crlf_need_no_memory():
    chunker, piece = HybridChunker(markup="clean"), "\r\n<!-- c -->\r\n" * 200
    engine = chunker.incremental()
    engine.push("# T\r\na" + piece)
    tracemalloc.start()
    try:
        for _ in range(50):
            engine.push(piece)
        assert tracemalloc.get_traced_memory()[0] < 200_000
    finally:
        tracemalloc.stop()
    document = "# T\r\na" + piece * 51 + "b"
    assert engine.push("b") + engine.finish() == chunker.chunk(document)


def test_no_chunk_ends_on_an_items_marker():
    chunks = HybridChunker(markup="clean", size=4).chunk("- three four\n  - five six\n  - sev eig")
    assert [chunk.body for chunk in chunks] == ["- three four", "- five six", "- sev eig"]


def test_a_heading_with_only_an_empty_one_below_has_its_own_chunk():
    (chunk,) = HybridChunker(markup="clean").chunk("# A\n##\n### ![](x)")
    assert (chunk.body, chunk.start, chunk.end, chunk.kind) == ("# A", 0, 3, "heading")
    assert HybridChunker(markup="clean").chunk("# \\")[0].body == "# \\"


@pytest.mark.parametrize(
    "document",
    [
        "<ul><li>one two<li>three four</ul>",
        "<details><summary>S</summary><ul><li>one two<li>three four</ul></details>",
        ":::note\n# A\n# B\nc\n:::",
        "<table><tr><th>a<th>b</tr><caption>Fees in March</caption><tr><td>1<td>2</table>",
        "```\nx = 1\n",
        "- ```\n  x\nafter",
        "---\ntitle: T\n---",
    ],
)
def test_places_are_in_order_and_end_on_their_last_character(document):
    assert check(HybridChunker(markup="clean", size=2), document, random.Random(0))
