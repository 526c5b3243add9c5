import pytest

from streamchunk import RecursiveChunker, WindowChunker


def test_yaml_becomes_metadata_under_the_callers():
    document = "---\nday: 2024-01-02\nbad: 2024-02-30\nv: 1\n3: [.nan, &a x, *a]\n---\ntext"
    (chunk,) = WindowChunker().chunk(document, metadata={"v": "2"})
    assert chunk.metadata == {
        "day": "2024-01-02",
        "bad": "2024-02-30",
        "v": "2",
        "3": ["nan", "x", "x"],
    }
    assert (chunk.text, chunk.start_line) == ("text", 7)


def test_a_time_stays_text():
    (chunk,) = WindowChunker().chunk("---\nat: 12:30\nn: 12\nx: 1.5\n---\ntext")
    assert chunk.metadata == {"at": "12:30", "n": 12, "x": 1.5}


def test_toml():
    (chunk,) = WindowChunker().chunk("\ufeff+++\r\nat = 2024-01-02T03:04:05\r\n+++\r\ntext")
    assert (chunk.text, chunk.metadata) == ("text", {"at": "2024-01-02T03:04:05"})


def test_the_title_heads_the_path_until_the_first_h1():
    chunks = WindowChunker().chunk("---\ntitle: Front\n---\na\n## Sub\nb\n# Top\nc")
    assert [(c.section, c.anchor) for c in chunks] == [
        ("Front", None),
        ("Front > Sub", "sub"),
        ("Top", "top"),
    ]
    assert WindowChunker(markup="keep").chunk("---\ntitle: Front\n---") == []
    (alone,) = WindowChunker().chunk("---\ntitle: Front\n---")
    assert (alone.kind, alone.text) == ("heading", "# Front")


def bomb(template):
    levels = [f"l{n}: &l{n} " + template % ", ".join([f"*l{n - 1}"] * 9) for n in range(1, 30)]
    return "\n".join(["l0: &l0 {a: b}", *levels])


@pytest.mark.parametrize(
    ("fence", "content"),
    [
        ("---", "\nkey: value\n"),
        ("---", "\n# Slide\n\nNote: text"),
        ("---", "# Slide\n"),
        ("---", "Note: this: here\nand a line of prose"),
        ("---", "- a list"),
        ("---", "just text"),
        ("---", "key: [unclosed"),
        ("---", "key: !!python/object/apply:os.getcwd []"),
        ("---", "key: !!bool maybe"),
        ("---", "key: &a [*a]"),
        ("---", "key: \x00"),
        ("---", "key: 0x" + "f" * 9000),
        ("---", "key: " + "[" * 20_000 + "]" * 20_000),
        ("---", bomb("[%s]")),
        ("---", bomb("{<<: [%s]}")),
        ("---", "key: " + "long " * 14_000),
        ("+++", "key = " + "[" * 20_000 + "]" * 20_000),
        ("+++", "a." * 30_000 + "a = 1"),
        ("+++", "not toml"),
    ],
    ids=lambda value: value[:16],
)
def test_anything_else_is_markdown(fence, content):
    chunks = WindowChunker(markup="keep").chunk(f"{fence}\n{content}\n{fence}\ntext")
    assert chunks[0].metadata == {}
    assert chunks[0].start == 0 or chunks[0].headings


def test_plain_text_strategies_have_no_front_matter():
    document = "---\na: 1\n---\n# B\nc"
    assert [(c.text, c.metadata) for c in RecursiveChunker().chunk(document)] == [(document, {})]


@pytest.mark.parametrize("title", ["3.10", "No", "007", "2024"])
def test_a_title_that_looks_like_another_type_stays_as_written(title):
    (chunk,) = WindowChunker().chunk(f"---\ntitle: {title}\n---\ntext")
    assert chunk.headings == (title,) and str(chunk.metadata["title"]) == title


@pytest.mark.parametrize(
    "source, metadata",
    [
        ("---\ntitle: A: b\n  c\nn: 1\n---", {"title": "A: b c", "n": 1}),
        ("---\ntitle: [WIP] A\nby: @me\n---", {"title": "[WIP] A", "by": "@me"}),
        ('---\ntitle: "A" b\nnote: *a* b\n---', {"title": '"A" b', "note": "*a* b"}),
        ("---\nday: {{ day }}\n{% if x %}\nn: 1\n---", {"day": "{{ day }}", "n": 1}),
        ("---\ntags:\n\t- a\n\t- b\nn:\t1\t\n---", {"tags": ["a", "b"], "n": 1}),
        ("---\ntitle:A\nn: 1\n---", {"title": "A", "n": 1}),
        (" \n\n---\n\n# why\nn: 1\n---", {"n": 1}),
        ("---\n# only a comment\n---", {}),
        ("---\nno: 007\n1.10: {off: 0}\n---", {"no": "007", "1.10": {"off": 0}}),
        ("\n+++\n\nday = {{ .Date }}\n\n+++", {"day": "{{ .Date }}"}),
        ("+++\n+++", {}),
    ],
)
def test_as_people_type_it(source, metadata):
    document = source + "\nText"
    (chunk,) = WindowChunker().chunk(document)
    assert (chunk.body, chunk.metadata) == ("Text", metadata)
    assert chunk.start_line == document.count("\n") + 1
    assert list(WindowChunker().stream(iter(document))) == [chunk]
