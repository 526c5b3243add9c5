"""Several processes give what one does, and leave their host as it was."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from streamchunk import DecodeError, HybridChunker, OptionError, SemanticChunker, create_chunker
from streamchunk._documents import workers
from streamchunk._documents.folders import InputFile
from streamchunk._documents.workers import each_result
from streamchunk.sync import chunk_folder

NAMES = [InputFile(str(n), str(n)) for n in range(300)]
HOME = "STREAMCHUNK_TEST_PARENT"


@pytest.fixture
def folder(tmp_path):
    for n in range(30):
        text = f"---\ntags: [a, {n}]\n---\n# Title {n}\n\n" + "Some [words](x). " * (n * 37 % 200)
        (tmp_path / f"{n:02}.md").write_text(text)
    return tmp_path


@pytest.fixture
def eager(monkeypatch):
    """Any work is worth two workers."""
    monkeypatch.setattr(workers, "_WORTH_A_WORKER", 1)
    monkeypatch.setattr(workers, "usable_cores", lambda: 2)
    monkeypatch.setenv(HOME, str(os.getpid()))


def pid(_document):
    yield os.getpid()


def noisy(document):
    print("not for the pipe", flush=True)
    yield document.doc_id
    warnings.warn(f"about {document.doc_id}", FutureWarning, stacklevel=1)
    yield bytes(int(document.doc_id) % 50 * 20_000)


def warns(_document):
    try:
        warnings.warn("the same", stacklevel=1)
    except UserWarning:
        yield "raised"


def dies_in_a_worker(document):
    yield document.doc_id
    if document.doc_id == "200" and os.environ[HOME] != str(os.getpid()):
        os._exit(1)


class QuotaError(RuntimeError):
    def __init__(self, used, limit):
        super().__init__(f"{used} of {limit}")
        self.used, self.connection = used, threading.Lock()


def raises(document):
    yield document.doc_id
    if document.doc_id == "7":
        raise QuotaError(3, 2)


def test_events_and_warnings_come_in_the_order_of_one_process():
    def seen(jobs):
        with warnings.catch_warnings(record=True, action="always") as caught:
            events = [(hash(each), len(caught)) for each in each_result(noisy, NAMES, jobs)]
        return events, [(w.category, str(w.message), w.filename, w.lineno) for w in caught]

    assert seen(3) == seen(1) and len(seen(1)[1]) == len(NAMES)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(
    ("action", "shown", "raised"), [("error", 0, 9), ("ignore", 0, 0), ("default", 1, 0)]
)
def test_the_filters_of_warnings_hold(jobs, action, shown, raised):
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.filterwarnings(action, module=__name__)
        assert list(each_result(warns, NAMES[:9], jobs)) == ["raised"] * raised
    assert len(caught) == shown


def test_log_records_arrive(folder, caplog):
    def logged(jobs):
        caplog.clear()
        list(chunk_folder(create_chunker("adaptive"), folder, jobs=jobs))
        return caplog.messages

    assert not logged(2)
    caplog.set_level(logging.INFO, "streamchunk")
    assert logged(2) == logged(1) != []


def test_an_error_keeps_its_type_and_place_even_if_pickle_cannot_hold_it():
    events = []
    with pytest.raises(QuotaError, match=r"^3 of 2$") as caught:
        events.extend(each_result(raises, NAMES, 2))
    assert events == list("01234567") and caught.value.used == 3


def test_a_folder_gives_the_same_chunks_and_failures(folder):
    (folder / "05.md").write_bytes(b"# Good\n\nwords\n\n# Bad\n\xff")
    (folder / "20.md").write_bytes(b"a\0")

    def outcome(jobs):
        chunks = []
        with pytest.raises(DecodeError) as caught:
            chunks.extend(chunk_folder(HybridChunker(), folder, metadata={"v": [1]}, jobs=jobs))
        return chunks, str(caught.value), caught.value.offset, caught.value.__notes__

    assert outcome(2) == outcome(None) == outcome(1)


@pytest.mark.parametrize("jobs", [0, -1, 1.5, "2", True])
def test_wrong_jobs_are_refused_at_once(folder, jobs):
    with pytest.raises(OptionError, match="jobs"):
        chunk_folder(HybridChunker(), folder, jobs=jobs)


def test_a_lambda_is_run_by_one_process(folder):
    chunker = HybridChunker(tokenizer=lambda text: len(text.split()))
    with pytest.warns(UserWarning, match="one process does the work, not 2.*lambda"):
        assert list(chunk_folder(chunker, folder, jobs=2)) == list(chunk_folder(chunker, folder))


def test_a_script_needs_no_guard_and_may_leave_a_run_open(folder):
    (script := folder / "script.py").write_text(
        "from streamchunk import HybridChunker\n"
        "from streamchunk.sync import chunk_folder\n"
        "def count(text): return len(text)\n"
        "for chunker in HybridChunker(), HybridChunker(tokenizer=count):\n"
        "    print(list(chunk_folder(chunker, '.', jobs=2)) == list(chunk_folder(chunker, '.')))\n"
        "next(left_open := chunk_folder(HybridChunker(), '.', jobs=2))\n"
    )
    result = subprocess.run([sys.executable, script], cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stdout.split()) == (0, ["True", "True"])
    assert result.stderr.count("one process does") == 1 and "Traceback" not in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 would end a process there")
def test_closing_ends_the_workers_and_nothing_else():
    def state():
        return signal.getsignal(signal.SIGTERM), set(threading.enumerate())

    before = state()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        events = each_result(pid, NAMES, 2)
        worker = next(events)
        assert worker != os.getpid() and state()[0] == before[0]
        events.close()
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)
        assert other.poll() is None and state()[1] <= before[1]
        other.communicate(b"\n")


def test_threads_may_each_have_their_workers(folder):
    def chunks(jobs):
        return list(chunk_folder(HybridChunker(), folder, jobs=jobs))

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(chunks, [2, 2])) == [chunks(1)] * 2


def test_a_dead_worker_fails_only_a_run_that_asked_for_workers(eager):
    assert list(each_result(dies_in_a_worker, NAMES, None)) == [each.doc_id for each in NAMES]
    with pytest.raises(OSError, match="a worker process died"):
        list(each_result(dies_in_a_worker, NAMES, 2))


@pytest.mark.parametrize("lacking", [(tempfile, "tempdir"), (sys, "executable")])
def test_the_default_needs_no_temporary_folder_and_no_processes(eager, monkeypatch, lacking):
    assert os.getpid() not in set(each_result(pid, NAMES, None))
    with monkeypatch.context() as patch:
        patch.setattr(*lacking, os.path.join(os.devnull, "missing"))
        assert list(each_result(pid, NAMES, None)) == [os.getpid()] * len(NAMES)
        with pytest.raises(OSError, match="try fewer jobs"):
            list(each_result(pid, NAMES, 2))


@pytest.mark.parametrize(
    ("files", "least", "most"),
    [
        ({f"{n}.md": 5000 for n in range(100)}, 1, 1),
        ({"huge.md": 50_000_000, "small.md": 5000}, 1, 1),
        ({"a.md": 10_000_000, "b.md": 10_000_000}, 2, 2),
        ({f"{n}.md": 50_000 for n in range(100)}, 2, 3),
        ({f"{n}.pdf": 30_000 for n in range(100)}, 2, 8),
        ({f"{n}.md": 2_000_000 for n in range(100)}, 64, 64),
    ],
)
def test_the_default_starts_what_the_work_is_worth(monkeypatch, files, least, most):
    monkeypatch.setattr(workers, "usable_cores", lambda: 64)
    monkeypatch.setattr(workers, "size_of", lambda document: files[document.path])
    count = workers._worth_starting([workers._cost(InputFile(name, name)) for name in files])
    assert least <= max(count, 1) <= most


@pytest.mark.parametrize(("size", "most"), [(1_000_000, 66), (1_000_000_000, 3)])
def test_workers_do_not_run_far_ahead_of_a_slow_caller(monkeypatch, size, most):
    files, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: files.append(make()) or files[-1])
    monkeypatch.setattr(workers, "size_of", lambda _: size)
    counts = [sum(not file.closed for file in files) for _ in each_result(pid, NAMES, 2)]
    assert 2 < max(counts) <= most and all(file.closed for file in files)


def test_a_small_folder_does_not_even_import_the_pool(cli, folder):
    result = cli("chunk", folder, PYTHONVERBOSE="1")
    assert "_documents.workers" in result.err and "_documents.pool" not in result.err


def test_by_default_an_embedder_stays_in_one_process():
    chunker = SemanticChunker(embed=list)
    assert [workers.jobs_for(chunker, jobs) for jobs in (None, 3)] == [1, 3]
    assert workers.jobs_for(HybridChunker(), None) is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/fd")
def test_a_descriptor_is_read_by_the_process_that_has_it(folder):
    with open(folder / "01.md") as file:
        documents = [InputFile(f"/dev/fd/{file.fileno()}", "a"), *NAMES]
        assert set(each_result(pid, documents, 2)) == {os.getpid()}


@pytest.mark.parametrize(
    ("contents", "cores"),
    [(["max 100000"], 8), (["150000 100000"], 2), (["-1", "100000"], 8), (["500", "1000"], 1)],
)
def test_a_quota_bounds_the_cores(tmp_path, monkeypatch, contents, cores):
    for n, content in enumerate(contents):
        (tmp_path / str(n)).write_text(content + "\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(workers, "_QUOTA_FILES", [["missing"], sorted(tmp_path.iterdir())])
    assert workers.usable_cores() == cores
