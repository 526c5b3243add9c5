"""GitBook, Jekyll, MyST, Microsoft Learn, Quarto, Markdoc and VitePress under `clean`."""

import pytest
from test_clean import clean


@pytest.mark.parametrize(
    "document, cleaned",
    [
        ('{% hint style="danger" %}Hot.{% endhint %}', "**Danger**\n\nHot."),
        ("a {% hint %}b{% endhint %} {% comment %}c{% endcomment %} d", "a b d"),
        ("{% if a %}\nb\n{% else %}\nc\n{% endif %}", "b\n\nc"),
        ("{% if a %}\nb\n\n{% endfor %}", "{% if a %}\nb\n\n{% endfor %}"),
        ("{% raw %}\n{% if a %}\nb\n{% endif %}\n{% endraw %}", "{% if a %}\nb\n{% endif %}"),
        ("{%- raw -%}{% comment %}a{% endcomment %}{% endraw %}", "{% comment %}a{% endcomment %}"),
        ('{% include note.html content="Mind it." %}', "Mind it."),
        ('{% card\n  title="A"\n/%}', "A"),
        ("{% highlight c %}{% raw %}\na\n{% endraw %}{% endhighlight %}", "```c\na\n```"),
        ("<table><tr><td>a\n  {% if b %}\nc\n{% endif %}</table>", "| a c |\n|---|"),
        ("|a|\n|-|\n{% for b in c %}\n|1|\n{% else %}\n|2|\n{% endfor %}\n|3|",
         "| a |\n|---|\n| 1 |\n| 2 |\n| 3 |"),
        ("{% if a %}\n<table><tr><th>a</tr>\n{% if b %}\n<tr><td>1</tr>\n{% endif %}\n"
         "<tr><td>2</tr>\n</table>\n{% endif %}", "| a |\n|---|\n| 1 |\n| 2 |"),
        ("See [a].\n\n[a]: {{ '/b' | relative_url }}", "See [a]."),
        ("Go {% .wide %}\n{::comment}\nno\n{:/comment}", "Go"),
        ("````{tab-item} A\n```\nb\n```\n````\nc", "**A**\n\n```\nb\n```\n\nc"),
        ("```{figure} a.png\n---\nalt: A kiln\nwidth: 3\n---\nHot.\n```", "A kiln\n\nHot."),
        (":::{versionadded} 2.1\na\n:::", "**Added in version 2.1**\n\na"),
        (":::{code-block} sh\n:linenos:\n# a\n:::", "```sh\n# a\n```"),
        ("H{sub}`2`O, 10{sup}`3`, {math}`a<b>`, {func}`~c`", "H2O, 10^3, $a<b>$, `c`"),
        ("::: {#a .callout-note title='B'}\nc\n:::", "**Note: B**\n\nc"),
        ("::: {.panel-tabset}\n## A\nb\n## C\nd\n:::", "**A**\n\nb\n\n**C**\n\nd"),
        (':::no-loc text="Kiln"::: is :::no-loc text="hot":::.', "Kiln is hot."),
        ('::: form id="a"\nb\n:::', "b"),
        ("a [!INCLUDE [b](c.md)] <xref:D.E>\n\n[[_TOC_]]\n\n{{#include f.rs}}", "a D.E"),
        ("```js [a.js]\nb\n```\n\n<<< is a shift", "```js [a.js]\nb\n```\n\n<<< is a shift"),
        ('{% include a.html content="Say \\"yes\\" to all." %}', 'Say "yes" to all.'),
        ('{% callout title="Use \\"x\\" here" %}\nw\n{% /callout %}', '**Use "x" here**\n\nw'),
        ('{{< figure alt="a \\"b\\" c" >}}', 'a "b" c'),
        ('{% include a.html dir="C:\\" title="Kiln" %}', "Kiln"),
        ("{% tabs log %}\n{% tab log Ruby %}\nr\n{% endtab %}\n{% endtabs %}", "**Ruby**\n\nr"),
        ("{% details Click for it %}\nq\n{% enddetails %}", "**Click for it**\n\nq"),
        ("{% blockquote Ann Lee, Pots %}\nq\n{% endblockquote %}", "**Ann Lee, Pots**\n\nq"),
        ("{% codeblock lang:sh %}\n# a\nls\n{% endcodeblock %}\nb", "```sh\n# a\nls\n```\n\nb"),
        ("{% codeblock List all lang:sh %}\nls\n{% endcodeblock %}", "List all\n\n```sh\nls\n```"),
        ('{% swagger method="get" path="/u" summary="List" %}\n{% endswagger %}',
         "**get /u (List)**"),
        ('{% swagger-response status="404" description="None" %}\n{% endswagger-response %}',
         "**404 (None)**"),
        ('{% update date="2025-01-01" %}\na\n{% endupdate %}', "**2025-01-01**\n\na"),
        ('{% include alert.html type="warning" message="Do not unplug" %}', "Do not unplug"),
        (":::{code-block} sh\n:caption: Start it\nx\n:::", "Start it\n\n```sh\nx\n```"),
        (":::{card} A\n:header: B\n:footer: C\nd\n:::", "**A**\n\nB\n\nC\n\nd"),
        (":::{sidebar} A\n:subtitle: B\nc\n:::", "**A**\n\nB\n\nc"),
        ("101{sub}`2` 10{sup}`n+1` {del}`30` 10", "101_2 10^(n+1) ~~30~~ 10"),
        ("Was <del>20 </del>now<s> 9</s>.", "Was ~~20~~ now ~~9~~."),
        (':::image source="a.png" alt-text="Select "OK" now.":::', 'Select "OK" now.'),
        (':::image type="content"\n  source="a.png"\n  alt-text="A kiln":::\nb', "A kiln\n\nb"),
    ],
)  # fmt: skip
def test_what_is_left(document, cleaned):
    assert [chunk.body for chunk in clean(document)] == [cleaned]


@pytest.mark.parametrize(
    "opener, closer",
    [
        ('{% tab title="T" %}', "{% endtab %}"),
        ("{% hint %}", "{% endhint %}"),
        ("```{note}", "```"),
        (":::{dropdown} T", ":::"),
        ("::: {.callout-note}", ":::"),
        ("::: panel-tabset", ":::"),
        ("::: {#thm-line}", ":::"),
        ("::: {.proof}", ":::"),
        ("::: {.column-margin}", ":::"),
        ('<div class="alert alert-info">\n', "</div>"),
    ],
)
@pytest.mark.parametrize("inside", ["# H\nb", "b\n\n## H\nb\n### I\nb\n# J\nb"])
def test_a_heading_in_a_box_ends_with_it_and_closes_no_section(opener, closer, inside):
    chunks = clean(f"# A\n## B\n{opener}\n{inside}\n{closer}\n\nAfter\n## C\nd")
    assert all(chunk.headings[:2] == ("A", "B") for chunk in chunks[:-1])
    assert [c.headings for c in chunks if "After" in c.body] == [("A", "B")]
    assert chunks[-1].headings == ("A", "C")


@pytest.mark.parametrize("heading", ["(fares)=\n\n## F", "## F {% .a #fares %}", "## F {%#fares%}"])
def test_anchors(heading):
    assert [(c.section, c.anchor) for c in clean(f"{heading}\na\n## G\nb")] == [
        ("F", "fares"),
        ("G", "g"),
    ]


@pytest.mark.parametrize(
    "callout", ["::: tip\n## T\nc\n:::", "> [!TIP]\n> ## T\n> c", "!!! tip\n    ## T\n    c"]
)
def test_a_heading_that_opens_a_callout_closes_no_section(callout):
    chunks = clean(f"# A\n## S\ns\n\n{callout}\n\nafter")
    assert [chunk.headings for chunk in chunks] == [("A", "S"), ("A", "S", "T"), ("A", "S")]
    assert chunks[-1].body == "after"


def test_a_heading_in_raw_keeps_its_tag():
    assert clean("{% raw %}\n## The {% if %}\nx\n{% endraw %}")[0].section == "The {% if %}"
