"""What `stats` says is wrong, and that its option mends it."""

import json
import shlex

import pytest
from test_cli import write

PROSE = "The kiln is fired slowly, and then it is left to cool for a day"


def sections(*headings):
    return "".join(f"{heading}\n\n{PROSE} {n}.\n\n" for n, heading in enumerate(headings))


SOUND = sections("# Kiln", "## 1 Load", "### 1.1 Shelves", "## 2 Fire")
CASES = {
    "their number names": (sections("# T", "## 1 A", "## 1.1 B", "## 1.2 C"), 11, []),
    "Page markers": (SOUND + f"{PROSE}\n\n--- end of page=0 ---\n\n{PROSE}", 15, []),
    "rows and no header": (
        "# T\n| n | v |\n|---|---|\n" + "".join(f"| {n} | x |\n" for n in range(200)),
        None,
        ["--strategy", "window"],
    ),
}


def advice(cli, *arguments):
    return json.loads(cli("stats", *arguments, "--json").out)["advice"]


@pytest.mark.parametrize("problem", CASES)
def test_the_option_mends_the_problem(cli, tmp_path, problem):
    document, line, flags = CASES[problem]
    write(tmp_path, {"docs/bad.md": document})
    (found,) = [each for each in advice(cli, "docs", *flags) if problem in each["problem"]]
    assert list(found) == ["problem", "count", "file", "line", "option"]
    assert found["file"] == "docs/bad.md" and line in (None, found["line"]) and found["count"]
    assert (
        f"docs/bad.md:{found['line']}\n  try     {found['option']}"
        in cli("stats", "docs", *flags).out
    )
    after = advice(cli, "docs", *shlex.split(found["option"]))
    assert not [each for each in after if problem in each["problem"]]


@pytest.mark.parametrize("strategy", ["window", "hybrid", "parent_child", "recursive"])
def test_nothing_is_said_of_sound_markdown(cli, tmp_path, strategy):
    code = "```html\n" + '<a href="/a">{1}----</a>\n<!-- PageBreak -->\n' * 3 + "```\n"
    write(tmp_path, {"a.md": SOUND + code})
    assert advice(cli, "a.md", "--strategy", strategy) == []
    assert "try" not in cli("stats", "a.md", "--strategy", strategy).out


def test_twins_and_the_worst_file(cli, tmp_path):
    write(tmp_path, {"a.md": SOUND, "b.md": SOUND.replace("day 0", "week"), "c.md": SOUND})
    (found,) = advice(cli, ".", "--jobs", "2")
    assert "twins" in found["problem"] and (found["count"], found["file"]) == (7, "c.md")


def test_fits(cli, tmp_path, vocabularies):
    write(tmp_path, {"a.md": SOUND + f"{PROSE}. " * 9})
    (found,) = advice(cli, "a.md", "--fits", "cl100k_base:64")
    assert (found["count"], found["line"]) == (1, 17)
    assert advice(cli, "a.md", "--fits", "cl100k_base:64", *found["option"].split()) == []
    assert "cl100k_base:512" in cli("stats", "a.md", "--fits", "64", status=2).err
    assert "unknown tokenizer" in cli("stats", "a.md", "--fits", "nope:64", status=2).err


def test_real_folders(cli, data):
    def options(folder, *flags):
        return " ".join(each["option"] for each in advice(cli, data / folder, *flags))

    for site in ("wild/mkdocs", "wild/mintlify", "dialects/myst", "corpus/rust-book"):
        assert options(site) == ""
    assert set(options("paged").split()) == {"--repair"}
    assert options("paged", "--repair") == ""


@pytest.mark.parametrize("document", ["-" * 300_000, "|a" * 150_000], ids=["dashes", "pipes"])
def test_an_endless_run_in_one_chunk(cli, tmp_path, document):
    """A quadratic pattern would take many minutes over each."""
    write(tmp_path, {"a.md": document})
    assert advice(cli, "a.md", "--size", 10**9, "--markup", "keep") == []
