"""A file that cannot be converted costs only itself, and says why."""

import json
import os
import zipfile

import office_files as files
import pytest

from streamchunk import HybridChunker
from streamchunk.convert import ConversionError, _process, to_markdown
from streamchunk.sync import chunk_folder


def cut_off(write):
    def written(path):
        data = write(path).read_bytes()
        path.write_bytes(data[: len(data) // 2])

    return written


def one_page(path, **options):
    return files.pdf(path, [["Tie up."]], **options)


def locked_office(path):
    """The signature and the stream's name of the container that Office encrypts into."""
    path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"))


def bomb(path):
    with zipfile.ZipFile(files.word(path), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("word/big.xml", "w", force_zip64=True) as part:
            for _ in range(130):
                part.write(bytes(1 << 24))


@pytest.mark.parametrize(
    "name, write, cause",
    [
        ("a.pdf", lambda path: one_page(path, encrypt="key"), "encrypted"),
        ("a.docx", locked_office, "encrypted"),
        ("a.pdf", cut_off(one_page), "cut off"),
        ("a.docx", cut_off(files.word), "cut off"),
        ("a.ipynb", lambda path: path.write_text('{"cells": ['), "cut off"),
        ("a.csv", lambda path: path.write_text('a,b\n1,"open\n2,x'), "line 2 is never closed"),
        ("a.xlsx", lambda path: path.touch(), "empty"),
        ("a.pdf", lambda path: files.pdf(path, [None, None]), "scanned"),
        ("a.pdf", lambda path: files.pdf(path, [[]]), "no text"),
        ("a.docx", lambda path: files.docx.Document().save(path), "no text"),
        ("a.pdf", files.word, r"a \.docx file, though it is named \.pdf"),
        ("a.pptx", files.word, r"a \.docx file, though it is named \.pptx"),
        ("a.csv", one_page, r"a \.pdf file, though it is named \.csv"),
        ("a.docx", lambda path: path.write_text("Tie up."), r"not a \.docx file"),
        pytest.param("a.docx", bomb, "unpacks to 2,08. MiB", marks=pytest.mark.slow),
        ("a.doc", lambda path: path.write_text("Tie up."), "none of these: .pdf"),
    ],
)
def test_the_cause_is_named(tmp_path, name, write, cause):
    write(tmp_path / name)
    with pytest.raises(ConversionError, match=cause):
        list(to_markdown(tmp_path / name))


def test_a_missing_file_raises_at_once(tmp_path):
    with pytest.raises(FileNotFoundError):
        to_markdown(tmp_path / "a.pdf")


@pytest.fixture
def worker(tmp_path, monkeypatch):
    """Runs the real worker, with some lines before it reads each file."""

    def start(*lines):
        source = ["from streamchunk.convert._worker import read, serve", "def first(job):"]
        source += [f"    {line}" for line in (*lines, "return read(job)")] + ["serve(first)"]
        (folder := tmp_path / ".modules").mkdir()
        (folder / "odd_worker.py").write_text("\n".join(source))
        monkeypatch.syspath_prepend(folder)
        monkeypatch.setattr(_process, "_WORKER", "odd_worker")

    _process.end_idle_workers()
    yield start
    _process.end_idle_workers()


@pytest.mark.parametrize(
    "fault, cause, patience",
    [
        (
            "import ctypes; ctypes.string_at(0)" if os.name == "posix" else "import os; os.abort()",
            "crashed",
            120,
        ),
        ("import re; re.match('(a*)*b', 'a' * 99)", "gave nothing for 3 seconds", 3),
    ],
)
def test_a_parser_that_crashes_or_hangs_costs_one_file(
    tmp_path, monkeypatch, worker, fault, cause, patience
):
    worker(f"if job.path.endswith('b.csv'): {fault}")
    monkeypatch.setattr(_process, "PATIENCE", patience)
    for name in "abc":
        (tmp_path / f"{name}.csv").write_text("Port,Fare\nAlder,2\n")
    seen = []
    with pytest.raises(ConversionError, match=cause):
        for chunk in chunk_folder(HybridChunker(), tmp_path, include=["*.csv"]):
            seen.append(chunk.doc_id)
    assert seen == ["a.csv", "c.csv"]


def test_a_conversion_that_is_left_does_not_reach_the_next(tmp_path):
    pieces = to_markdown(files.pdf(tmp_path / "a.pdf", [["Tie up."], ["Cast off."]]))
    next(pieces)
    assert "Cast off" not in "".join(to_markdown(files.word(tmp_path / "a.docx")))
    pieces.close()
    assert "Cast off" not in "".join(to_markdown(tmp_path / "a.docx"))


@pytest.mark.skipif(not os.path.exists("/proc/self/fd"), reason="needs Linux")
def test_converting_opens_no_socket(tmp_path, worker):
    """The kernel ends the worker if it tries, since native code would pass by a hook in Python."""
    seccomp = pytest.importorskip("ctypes.util").find_library("seccomp")
    if not seccomp:
        pytest.skip("needs libseccomp")
    worker(
        "import ctypes as c",
        f"library = c.CDLL({json.dumps(seccomp)})",
        "library.seccomp_init.restype = c.c_void_p",
        "rules = c.c_void_p(library.seccomp_init(c.c_uint(0x7FFF0000)))  # allow",
        "call = library.seccomp_syscall_resolve_name(b'socket')",
        "assert not library.seccomp_rule_add(rules, c.c_uint(0x80000000), call, 0)  # kill",
        "assert not library.seccomp_load(rules)",
        "if job.path.endswith('probe.csv'): import socket; socket.socket()",
    )
    (tmp_path / "a.html").write_text('<img src="http://127.0.0.1:9/a.png"><p>Tie up.</p>')
    (tmp_path / "probe.csv").write_text("a")
    paths = [one_page(tmp_path / "a.pdf"), files.word(tmp_path / "a.docx"), tmp_path / "a.html"]
    assert all("".join(to_markdown(path)).strip() for path in paths)
    with pytest.raises(ConversionError, match="crashed"):
        list(to_markdown(tmp_path / "probe.csv"))
