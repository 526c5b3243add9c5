"""`streamchunk chunk` and `stats`, run as processes."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import fields

import pytest

import streamchunk
from streamchunk import Chunk, HybridChunker
from streamchunk._stream import pipeline

DOCUMENT = "# Café\n\none “two”\n\n## 窑\n\nthree\n"
COMMAND = [sys.executable, "-m", "streamchunk"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
PATIENCE = 60  # seconds; only a test that is failing waits so long


def rows(result):
    return [json.loads(line) for line in result.out.splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def test_json_lines_are_the_librarys_chunks_in_any_locale(cli, tmp_path):
    write(tmp_path, {"docs/a.md": DOCUMENT})
    result = cli("chunk", "docs/a.md", "--meta", "v=2=3", LC_ALL="C", PYTHONIOENCODING="ascii")
    expected = HybridChunker().chunk(
        DOCUMENT, doc_id="a.md", metadata={"source": "docs/a.md", "v": "2=3"}
    )
    assert [Chunk.from_dict(row) for row in rows(result)] == expected
    assert "窑" in result.out and result.err.startswith("streamchunk: 2 chunks from 1 file")
    build = "plain Python" if pipeline.__file__.endswith(".py") else "compiled"
    assert cli("--version").out == f"streamchunk {streamchunk.__version__} ({build})\n"


def test_files_as_people_save_them(cli, tmp_path):
    forms = [DOCUMENT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")]
    forms += [DOCUMENT.replace("\n", "\r\n"), DOCUMENT.rstrip()]
    write(tmp_path, {f"{number}.md": form for number, form in enumerate(forms)})
    assert [row["text"] for row in rows(cli("chunk", "."))] == [
        c.text for c in HybridChunker().chunk(DOCUMENT)
    ] * 6


def test_folders(cli, tmp_path):
    names = [
        "b.MD",
        "a/z.txt",
        "a/drafts/x.md",
        "c.mdx",
        "d.markdown",
        ".git/x.md",
        "e.rst",
        "._b.md",
    ]
    write(tmp_path, {f"docs/{name}": "text" for name in names})

    def ids(*flags):
        return [row["doc_id"] for row in rows(cli("chunk", "docs", *flags))]

    assert ids() == ["a/drafts/x.md", "a/z.txt", "b.MD", "c.mdx", "d.markdown"]
    assert ids("--exclude", "drafts", "--exclude", "*.m*") == ["a/z.txt", "b.MD"]
    assert ids("--include", "*.rst", "--include", "a/**/*.txt") == ["a/z.txt", "e.rst"]


def test_two_inputs_never_share_an_id(cli, tmp_path):
    write(tmp_path, {"a/x.md": "one", "b/x.md": "two"})
    assert "would share the doc_id 'x.md'" in cli("chunk", "a", "b", status=2).err
    assert len(rows(cli("chunk", "a", "a/x.md"))) == 1


@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_files_are_named_and_the_others_go_on(cli, tmp_path, jobs):
    write(
        tmp_path,
        {"d/1.md": "café".encode("cp1252") + b" x", "d/2.md": b"\x89PNG\0\0", "d/3.md": "fine"},
    )
    result = cli("chunk", "d", "missing.md", "--jobs", jobs, status=1)
    fine, *failures = rows(result)
    encoded, binary, missing, summary = result.err.splitlines()
    assert fine["body"] == "fine"
    assert [f"streamchunk: {row['error']}" for row in failures] == [encoded, binary, missing]
    assert "d/1.md" in encoded and "--encoding" in encoded and "byte 3" in encoded
    assert "d/2.md" in binary and "binary" in binary and "missing.md" in missing
    assert summary.endswith("3 failed")
    assert rows(cli("chunk", "d/1.md", "--encoding", "cp1252"))[0]["body"] == "café x"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--strategy", "fixed", "--heading-level", "2"], "does not take --heading-level"),
        (["--size", "x"], "--size"),
        (["--size", "0"], "size"),
        (["--encoding", "nope"], "'nope'"),
        (["--encoding", "punycode"], "must name a text encoding"),
        (["--encoding", "IDNA"], "must name a text encoding"),
        (["--page-marker", "a{99999999999999999999}"], "too large"),
        (["--page-marker", "(" * 2000 + "a" + ")" * 2000], "nested too deeply"),
        (["--page-marker", "(?a)(?u)a"], "incompatible"),
        (["--meta", "x"], "KEY=VALUE"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--config", "a.md"], "not valid JSON or TOML"),
        (["-o", "a.md"], "both an input and the output"),
    ],
)
def test_wrong_usage(cli, tmp_path, flags, message):
    write(tmp_path, {"a.md": DOCUMENT})
    assert message in cli("chunk", "a.md", *flags, status=2).err


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{"size": ' + "9" * 5000 + "}", "too many digits"),
        ("overlap = 0x" + "f" * 5000, "too many digits"),
        ("size = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    ],
    ids=["decimal", "hexadecimal", "nested"],
)
def test_an_outsize_config(cli, tmp_path, config, message):
    write(tmp_path, {"config": config})
    (line,) = cli("chunk", "-", "--config", "config", status=2).err.splitlines()
    assert message in line


def test_nested_evidence(cli, tmp_path):
    evidence = ['["a", ' + "[" * 200_000, {"doc": ["a.md"]}]
    questions = [json.dumps({"question": "q", "evidence": each}) for each in evidence]
    write(tmp_path, {"a.md": DOCUMENT, "q.jsonl": "\n".join(questions)})
    deep, listed = cli("eval", "a.md", "q.jsonl", status=1).err.splitlines()
    assert "line 1: the evidence is nested too deeply" in deep and "single value" in listed


def test_every_option_is_a_flag(cli):
    text = cli("chunk", "--help").out
    for chunker in (getattr(streamchunk, name) for name in streamchunk.__all__):
        if isinstance(chunker, type) and issubclass(chunker, streamchunk.Chunker):
            assert all(f"--{field.name.replace('_', '-')}" in text for field in fields(chunker))


def test_configs_and_flags(cli, tmp_path):
    config = json.dumps(HybridChunker(size=1).to_config())
    write(
        tmp_path,
        {"a.json": config.encode("utf-16"), "b.toml": '\ufeffstrategy = "hybrid"\r\nsize = 1'},
    )
    for name in ("a.json", "b.toml"):
        result = cli("chunk", "-", "--config", name, "--no-prefix", stdin=DOCUMENT.encode())
        assert [row["text"] for row in rows(result)] == ["one", "“two”", "three"]
    result = cli(
        "chunk",
        "-",
        "--strategy",
        "delimiter",
        "--delimiter",
        r"\n",
        "--delimiter",
        ";",
        stdin=b"a;b\nc",
    )
    assert [row["text"] for row in rows(result)] == ["a", "b", "c"]


def test_flags_override_a_config_that_spells_out_its_defaults(cli, tmp_path):
    write(tmp_path, {"a.json": json.dumps(HybridChunker(size=9).to_config())})
    assert (
        rows(cli("chunk", "-", "--config", "a.json", "--strategy", "fixed", stdin=b"x"))[0][
            "strategy"
        ]
        == "fixed"
    )
    assert (
        "unknown tokenizer"
        in cli("chunk", "-", "--config", "a.json", "--tokenizer", "nope", status=2).err
    )


def test_jobs_give_the_same_bytes(cli, tmp_path):
    write(tmp_path, {f"d/{n}.md": DOCUMENT * (n % 7) for n in range(150)})
    assert cli("chunk", "d", "--jobs", 3).stdout == cli("chunk", "d").stdout


def test_terminal_escapes_are_inert(cli, tmp_path):
    write(tmp_path, {"d/\x1b[2J.md": "# \x1b]0;x\x07\n\x9b31m\u202e", "d/\x1b[1m.md": b"\xff"})
    for form in ("text", "jsonl"):
        result = cli("chunk", "d", "--format", form, status=1)
        assert "31m" in result.out and not set("\x1b\x07\x9b") & set(result.out + result.err)


@pytest.fixture
def ctrl_c():
    """A shell's background job ignores SIGINT, and the command would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_pipe_gets_each_chunk_at_once_and_ctrl_c_is_quiet(ctrl_c):
    with subprocess.Popen([*COMMAND, "chunk", "-"], **PIPES) as process:
        process.stdin.write(b"# A\none\n# B\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["body"] == "one"
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_head_is_quiet(tmp_path, jobs):
    write(tmp_path, {f"{n}.md": DOCUMENT * 2000 for n in range(4)})
    with subprocess.Popen([*COMMAND, "chunk", tmp_path, "--jobs", jobs], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_old_output(cli, tmp_path, interruption, ctrl_c):
    output = tmp_path / "out.jsonl"
    cli("chunk", "-", "-o", output, stdin=b"good")
    before = output.read_bytes()
    with subprocess.Popen([*COMMAND, "chunk", "-", "-o", output], **PIPES) as process:
        process.stdin.write(DOCUMENT.encode() * 100)
        process.stdin.flush()
        wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob(".*.partial")))
        process.send_signal(interruption)
        assert process.wait(PATIENCE) == 128 + interruption
    cli("chunk", "missing.md", "-o", output, status=1)
    assert (
        b"good" in before
        and output.read_bytes() == before
        and os.listdir(tmp_path) == [output.name]
    )


def test_a_terminal_gets_a_progress_bar(tmp_path):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    write(tmp_path, {"a.md": DOCUMENT})
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    subprocess.run(
        [*COMMAND, "chunk", tmp_path], stdout=subprocess.DEVNULL, stderr=theirs, check=True
    )
    shown = os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)
    assert b"0%|" in shown and b"2 chunks from 1 file" in shown


def test_parquet(cli, tmp_path):
    pytest.importorskip("pyarrow")
    from streamchunk.integrations.arrow import read_parquet

    write(tmp_path, {"d/a.md": DOCUMENT, "d/b.md": "---\ntags: [x]\n---\ntext"})
    cli("chunk", "d", "-o", "one.parquet")
    cli("chunk", "d", "-o", "two", "--format", "parquet", "--jobs", 2)
    assert (tmp_path / "one.parquet").read_bytes() == (tmp_path / "two").read_bytes()
    assert [chunk.to_dict() for chunk in read_parquet(tmp_path / "two")] == rows(cli("chunk", "d"))


def test_a_page_number_too_large_for_parquet(cli, tmp_path):
    pytest.importorskip("pyarrow")
    flags = ["--page-marker", r"P (\d+)", "-o", "out.parquet"]
    result = cli("chunk", "-", *flags, stdin=b"P " + b"9" * 30 + b"\ntext", status=2)
    (line,) = result.err.splitlines()
    assert "page" in line and "too large" in line and not os.listdir(tmp_path)


def test_stats(cli):
    flags = ["stats", "-", "--size", 3, "--overlap", 1]
    figures = json.loads(cli(*flags, "--json", stdin=b"# T\naa bb cc dd").out)
    assert (figures["chunks"], figures["size"]["total"], figures["size"]["p50"]) == (2, 5, 2)
    assert figures["characters"] == {"text": 23, "overlap": 2, "prefix": 10}
    assert [each["chunks"] for each in figures["histogram"]] == [0, 1, 1]
    assert "overlap   2 characters (8.7%)" in cli(*flags, stdin=b"# T\naa bb cc dd").out
    assert "chunks    0" in cli(*flags).out


CONVERTED = (
    "## 1 Fares\n\nSee [the list](http://a.example/list) for\n\n"
    "<!-- PageBreak -->\n\nall fares.\n\n"
    "## 1.1 Zones\n\n<table><tr><th>Zone</th></tr><tr><td>" + "far " * 30 + "</td></tr></table>\n"
)
CLEAN = ("--markup", "clean", "--infer-headings", "--pages")


@pytest.mark.parametrize(
    "strategy", ["window", "hybrid", "hierarchical", "sentence", "parent_child", "adaptive"]
)
def test_clean_gives_the_librarys_chunks(cli, strategy):
    result = cli("chunk", "-", "--strategy", strategy, *CLEAN, stdin=CONVERTED.encode())
    chunker = streamchunk.create_chunker(
        strategy, markup="clean", infer_headings=True, page_marker=True
    )
    expected = chunker.chunk(CONVERTED, doc_id="stdin", metadata=rows(result)[0]["metadata"])
    assert [Chunk.from_dict(row) for row in rows(result)] == expected
    assert expected[0].end_page == 2 and "See the list for all fares." in expected[0].text


def test_clean_in_configs_jobs_stats_and_view(cli, tmp_path):
    config = HybridChunker(size=12, markup="clean", infer_headings=True, page_marker=True)
    saved = json.dumps(config.to_config())
    write(tmp_path, {"docs/a.md": CONVERTED, "docs/b.md": CONVERTED, "c.json": saved})
    by_flags = cli("chunk", "docs", "--strategy", "hybrid", "--size", 12, *CLEAN).out
    assert cli("chunk", "docs", "--config", "c.json", "--jobs", 2).out == by_flags
    assert ", pages 1-2)" in cli("chunk", "docs", "--config", "c.json", "--format", "text").out
    stats = cli("stats", "docs", "--config", "c.json").out
    assert "infer_headings=True" in stats and "overlap   0 characters" in stats
    assert '["end_page", "2"]' in cli("view", "docs/a.md", "--config", "c.json").out
    kept = cli("chunk", "docs", "--config", "c.json", "--markup", "keep", "--no-infer-headings")
    assert rows(kept)[-1]["page"] == rows(kept)[-1]["end_page"] == 2
    assert "'clean'" in cli("chunk", "docs", "--markup=keep", "--infer-headings", status=2).err
