"""The command's warnings about documents that were probably not chunked as meant."""

import pytest
from test_cli import rows, write

NO_MARKER, NOT_MARKDOWN = "no page marker", "read as Markdown"


def warned(result, problem):
    return [line.split(": ")[2] for line in result.err.splitlines() if problem in line]


@pytest.mark.parametrize("flags", [[], ["--jobs=2", "--markup=clean"], ["--strategy=adaptive"]])
@pytest.mark.parametrize("command", ["chunk", "stats"])
def test_a_document_without_a_page_marker(cli, tmp_path, command, flags):
    files = {
        "none.md": "one <!-- PageBreak --> two",
        "first.md": "\ufeff{0}-----\n\none",
        "last.md": "one\r\n\r\n--- end of page=0 ---",
        "feed.md": "one\f",
        "wide.md": "one\n<!-- PageBreak -->\n".encode("utf-16"),
        "split.md": "one " * 16382 + "\n<!-- PageBreak -->\n",
    }
    write(tmp_path, files)
    assert warned(cli(command, ".", "--pages", *flags), NO_MARKER) == ["none.md"]


def test_a_page_marker_of_ones_own(cli):
    flags = "chunk", "-", "-q", "--page-marker", "PAGE"
    result = cli(*flags, stdin=b"one\ftwo")
    assert warned(result, NO_MARKER) == ["stdin"] and rows(result)[0]["page"] == 1
    assert cli(*flags, stdin=b"one\n PAGE\n").err == cli(*flags[:3], stdin=b"one").err == ""


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_named_file_of_another_format(cli, tmp_path, jobs):
    foreign = ["a.py", "b.rst", "c.TEX", "d.md.json"]
    names = [*foreign, "README", "e.MD", "f.txt", "g.qmd", "notes.v2", "notes.2024", ".plan"]
    write(tmp_path, dict.fromkeys(names, "# One\ntwo"))
    result = cli("chunk", *names, "--jobs", jobs)
    assert warned(result, NOT_MARKDOWN) == foreign and len(rows(result)) == len(names)


def test_no_warning_where_nothing_is_taken_for_markdown_by_mistake(cli, tmp_path):
    write(tmp_path, {"a.py": "# One", "b.pdf": "%PDF-1.7"})
    assert cli("chunk", ".", "-q", "--include", "*.py").err == ""
    assert cli("chunk", "a.py", "-q", "--strategy", "recursive").err == ""
    assert "warning" not in cli("chunk", "b.pdf", "gone.py", "--pages", status=1).err


def test_many_files_are_counted_and_not_listed(cli, tmp_path):
    write(tmp_path, {f"{number:03}.md": "one" for number in range(200)})
    found = warned(cli("chunk", ".", "--pages", "--jobs", 2), NO_MARKER)
    assert found == [*(f"00{number}.md" for number in range(5)), "195 more files"]


def test_eval_warns_once_for_all_its_settings(cli, tmp_path):
    pytest.importorskip("bm25s")
    write(tmp_path, {"a.py": "one", "q.csv": "question,quote\none?,one"})
    result = cli("eval", "a.py", "q.csv", "--pages")
    assert warned(result, NO_MARKER) == warned(result, NOT_MARKDOWN) == ["a.py"]


def test_view_warns_too(cli, tmp_path):
    (tmp_path / "a.py").write_text("# Title\n")
    result = cli("view", "a.py", "--pages", "-o", "a.html")
    assert warned(result, NO_MARKER) == warned(result, NOT_MARKDOWN) == ["a.py"]
