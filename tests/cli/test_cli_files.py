"""The command never loses data: its files, standard streams and signals, as a shell gives them."""

import json
import os
import select
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from test_cli import COMMAND, DOCUMENT, PATIENCE, PIPES, rows, wait_until, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a shell and /dev/full")

FILES = {
    "d/a.md": DOCUMENT,
    "d/notes.md": "notes",
    "c.toml": "size = 9",
    "q.csv": "question,quote\nthree?,three",
}


@pytest.fixture
def shell(tmp_path):
    write(tmp_path, FILES)

    def run(line, status=0):
        # The limit stops a run that reads its own output.
        script = f'ulimit -f 20000; sc() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
        result = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, input="", capture_output=True, text=True
        )
        assert result.returncode == status and "Traceback" not in result.stderr, result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize(
    "line",
    [
        "sc chunk d/a.md >> d/a.md",
        "sc chunk d >> d/notes.md",
        "sc chunk - < d/a.md >> d/a.md",
        "sc chunk d -o /dev/stdout >> d/notes.md",
        "sc chunk d -o d/notes.md",
        "ln d/notes.md link; sc chunk d -o link",
        "sc chunk d --config c.toml -o ./c.toml",
        "sc chunk - -o d/a.md < d/a.md",
        "sc stats d/a.md >> d/a.md",
        "sc view d/a.md --config c.toml -o c.toml",
        "sc view - -o d/a.md < d/a.md",
        "sc eval d q.csv --config c.toml --save-best c.toml",
        "sc eval d q.csv >> q.csv",
    ],
)
def test_an_input_is_never_written_to(shell, tmp_path, line):
    assert "is both an input and the output" in shell(line, status=2)
    assert {name: (tmp_path / name).read_text("utf-8") for name in FILES} == FILES


@pytest.mark.parametrize("form", ["jsonl", "text"])
def test_output_in_the_folder_is_not_read(shell, tmp_path, form):
    run = f"sc chunk d --format {form}"
    shell(f"{run} > once; {run} > d/out.txt && {run} -o d/out.txt && {run} >> d/out.txt")
    assert (tmp_path / "d/out.txt").read_bytes() == (tmp_path / "once").read_bytes() * 2


def test_messages_in_the_folder_are_not_read(shell, tmp_path):
    shell("sc chunk missing.md d > out 2> d/log.txt", status=1)
    assert b"log.txt" not in (tmp_path / "out").read_bytes()


def test_output_that_comes_back_through_a_pipe_ends(shell, tmp_path):
    write(tmp_path, {"d/a.md": DOCUMENT * 400, "d/out.txt": ""})
    assert "growing with our own output" in shell("sc chunk d | cat > d/out.txt")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ulimit -f 4; sc view d/a.md > page", "standard output: cannot write it (File too large)"),
        ("sc chunk d > /dev/full", "standard output: cannot write it (No space left on device)"),
        ("sc --help > /dev/full", "standard output: cannot write it (No space left on device)"),
        ("sc stats d >&-", "standard output: cannot write it (it is closed)"),
        ("sc chunk -q - <&-", "stdin: cannot read it (it is closed)"),
    ],
)
def test_a_standard_stream_that_fails(shell, line, message, unbuffered):
    error = shell(f"export PYTHONUNBUFFERED={unbuffered}; {line}", status=1)
    assert error == f"streamchunk: {message}\n"


@pytest.mark.parametrize("streams", ["2>&-", "2> /dev/full", "<&- >&- 2>&-"])
def test_streams_that_are_not_needed(shell, tmp_path, streams):
    shell(f"unset PYTHONUNBUFFERED; sc chunk d --jobs 2 -o out {streams}")
    assert len((tmp_path / "out").read_bytes().splitlines()) == 3
    shell(f"unset PYTHONUNBUFFERED; sc chunk --nope {streams}", status=2)


def test_an_output_that_fails(shell, tmp_path):
    assert "new/: cannot write it" in shell("sc chunk d -o new/", status=1)
    error = shell("ulimit -f 4; sc view d/a.md -o q.csv", status=1)
    assert error == "streamchunk: q.csv: cannot write it (File too large)\n"
    assert sorted(os.listdir(tmp_path)) == ["c.toml", "d", "q.csv"]
    assert (tmp_path / "q.csv").read_text() == FILES["q.csv"]


def test_dev_stdout_appends(shell, tmp_path):
    shell("echo old > log; sc chunk d -o /dev/stdout >> log; sc chunk d > new")
    assert (tmp_path / "log").read_bytes() == b"old\n" + (tmp_path / "new").read_bytes()


def test_a_non_blocking_output_gets_everything(cli, tmp_path):
    write(tmp_path, {"a.md": DOCUMENT * 500})
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with subprocess.Popen([*COMMAND, "view", "a.md"], stdout=theirs, cwd=tmp_path) as process:
        with open(ours, "rb") as pipe:
            wait_until(lambda: not select.select([], [theirs], [], 0)[1])
            os.close(theirs)
            page = pipe.read()
    assert process.returncode == 0 and page == cli("view", "a.md").stdout


def test_a_pause_in_a_non_blocking_input_is_not_its_end():
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    with subprocess.Popen([*COMMAND, "chunk", "-"], **PIPES | {"stdin": theirs}) as process:
        with open(ours, "wb", 0) as pipe:
            pipe.write(b"# A\none\n# B\n")
            process.stdout.readline()
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
            pipe.write(b"two")
        assert json.loads(process.stdout.readline())["body"] == "two"
    os.close(theirs)


def is_running(pid):
    with suppress(OSError):
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    return False


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("output", ["-", "out"])
def test_workers_and_their_files_end_with_the_parent(tmp_path, name, output):
    write(tmp_path, {f"d/{n}.md": DOCUMENT * 5000 for n in range(40)})
    (spools := tmp_path / "spools").mkdir()
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    process = subprocess.Popen(
        [*COMMAND, "chunk", "d", "--jobs", "2", "-o", output],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(spools)},
        **PIPES,
    )
    signal.signal(signal.SIGHUP, before)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    wait_until(lambda: len(children.read_text().split()) == 2)
    workers = children.read_text().split()
    process.send_signal(getattr(signal, name))
    process.communicate(timeout=PATIENCE)
    wait_until(lambda: not any(map(is_running, workers)))
    assert process.returncode and not any(spools.iterdir())
    assert name == "SIGKILL" or sorted(os.listdir(tmp_path)) == ["d", "spools"]


def test_nohup_is_respected(tmp_path):
    command = ["nohup", *COMMAND, "chunk", "-", "-o", tmp_path / "out"]
    with subprocess.Popen(command, **PIPES) as process:
        wait_until(lambda: any(tmp_path.glob(".*.partial")))
        process.send_signal(signal.SIGHUP)
        process.communicate(b"text")
    assert process.returncode == 0 and b"text" in (tmp_path / "out").read_bytes()


def test_very_deep_folders(cli, shell, tmp_path):
    path = "deep/" + "a/" * 1100
    try:
        shell(f"mkdir -p {path}; echo text > {path}x.md")
        assert [row["doc_id"] for row in rows(cli("chunk", "deep"))] == ["a/" * 1100 + "x.md"]
    finally:
        shell("rm -r deep")  # too deep for pytest's own cleaning
