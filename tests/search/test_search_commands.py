"""`search` and `index`, as processes."""

import json
import os
import subprocess
import sys

from test_search import KILN, write

COMMAND = [sys.executable, "-m", "streamchunk"]


def test_one_command_from_a_folder_to_a_citation(cli, tmp_path):
    write(tmp_path / "docs", {"kiln.md": KILN})
    result = cli("search", "how hot is the first firing", "docs")
    assert result.out == "docs/kiln.md:5  Kiln > Bisque\n  The first firing reaches 1000 degrees.\n"
    assert "2 chunks added" in result.err
    assert (tmp_path / "docs/.streamchunk/.gitignore").read_text() == "*\n"
    result = cli("search", "kiln", "docs", "--json")
    assert [json.loads(line)["chunk"]["index"] for line in result.out.splitlines()] == [0, 1]
    assert not result.err
    result = cli("search", "firing", "--include", "other/*", "docs")
    assert not result.out and "no hits" in result.err
    assert "no index" in cli("search", "firing", "--index", "typo.db", status=2).err
    assert "in quotes" in cli("search", "first", "firing", status=2).err


def test_flags_are_remembered_and_pages_shown(cli, tmp_path):
    write(tmp_path, {"a.md": "One.\n\f# Two\nSlip.", "draft.md": "Slip."})
    assert not cli("index", "--pages", "--exclude", "draft*", "--quiet").err
    cli("index", "--size", 99)
    assert cli("search", "slip").out == "a.md:3  Two  p. 2\n  Slip.\n"
    cli("index", "--exclude", "", "--strategy", "recursive")
    assert "draft.md" in cli("search", "slip").out


def test_another_strategy_keeps_the_other_options(cli, tmp_path):
    def seen(*flags):
        cli("index", *flags)
        chunk = json.loads(cli("search", "slip", "--json").out.splitlines()[0])["chunk"]
        return chunk["body"], chunk["headings"], chunk["page"]

    source = "\f\n**Clay**\n\n[Slip](x.md) is ﬁne.<!-- draft -->"
    write(tmp_path, {"a.md": source})
    expected = seen("--pages", "--infer-headings", "--repair")
    assert expected == ("Slip is fine.", ["Clay"], 2)
    for strategy in "hybrid sentence parent_child adaptive hybrid hierarchical window".split():
        assert seen("--strategy", strategy) == expected
    assert seen("--no-pages") == (*expected[:2], None)
    assert seen("--strategy", "recursive")[0] == source.strip()
    assert seen("--strategy", "hybrid")[0] == "**Clay**\n\nSlip is ﬁne."
    seen("--markup", "keep")
    assert "draft" in seen("--strategy", "sentence")[0]


def test_an_empty_value_unsets_a_flag(cli, tmp_path):
    def seen(*flags):
        cli("index", *flags)
        chunk = json.loads(cli("search", "slip", "--json").out)["chunk"]
        return chunk["headings"], chunk["metadata"].get("v"), chunk["body"]

    write(tmp_path, {"a.md": "Slip é"})
    cli("index", "--title-from", "name", "--meta", "v=1", "--encoding", "cp1252")
    assert seen() == (["a"], "1", "Slip Ã©")
    assert seen("--title-from", "") == ([], "1", "Slip Ã©")
    assert seen("--meta", "", "--encoding", "") == seen() == ([], None, "Slip é")


def test_a_terminal_gets_highlights_and_none_of_a_documents_escapes(tmp_path):
    write(tmp_path, {"a\x1b.md": "Fired \x1b]0;x\x07 twice: 烧窑温度"})
    reader, terminal = os.openpty()
    environment = os.environ | {"NO_COLOR": ""}
    subprocess.run(
        [*COMMAND, "search", "firing 窑温"], cwd=tmp_path, stdout=terminal, env=environment
    )
    shown = os.read(reader, 4096).decode()
    os.close(reader), os.close(terminal)
    assert "a\\x1b.md:1" in shown and "\\x1b]0;x\\x07 twice" in shown
    assert "\x1b[1;33mFired\x1b[0m" in shown and "烧\x1b[1;33m窑温\x1b[0m度" in shown
