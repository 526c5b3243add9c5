import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public test data, which is not part of the project."""
    folder = os.environ.get("STREAMCHUNK_DATA")
    if not folder:
        pytest.skip("STREAMCHUNK_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def corpus(data):
    return read_corpus(data)


def read_corpus(data):
    return read_folder(data / "corpus")


def read_sites(data):
    """Pages of docs sites and converters."""
    return {
        f"{folder}/{name}": document
        for folder in ("wild", "dialects")
        for name, document in read_folder(data / folder).items()
    }


def read_folder(folder):
    paths = sorted(path for path in folder.rglob("*.*md*") if path.is_file())
    assert paths
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in paths}


@pytest.fixture(scope="session")
def sites(data):
    return read_sites(data)


@pytest.fixture(scope="session")
def spec_examples(data):
    return json.loads((data / "commonmark-examples.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def tiktoken_never_downloads(monkeypatch):
    def refuse(address):
        raise ConnectionError(f"a test tried to download {address}")

    monkeypatch.setattr("tiktoken.load.read_file", refuse)


@pytest.fixture
def vocabularies(data, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(data / "tiktoken"))


@pytest.fixture(scope="session")
def models():
    """For tests that download a model from Hugging Face."""
    if not os.environ.get("STREAMCHUNK_MODELS"):
        pytest.skip("STREAMCHUNK_MODELS is not set")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("STREAMCHUNK_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nSTREAMCHUNK_NO_SKIPS is set, so a skipped test fails the run")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(params=["asyncio", "trio"])
def anyio_backend(request):
    return request.param


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a scratch folder, as a user would."""

    def run(*arguments, stdin=b"", status=0, **environment):
        command = [sys.executable, "-m", "streamchunk", *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, cwd=tmp_path, env=os.environ | environment
        )
        result.out, result.err = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status and "Traceback" not in result.err, result.err
        return result

    return run
