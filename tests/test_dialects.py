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
