"""`openai:MODEL` through the real client, against a server that limits, fails and shuffles."""

import asyncio
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from rigs import Memory, document, vector_of

from streamchunk import SemanticChunker
from streamchunk._models.embedder import load_embedder
from streamchunk.ingest import ingest
from streamchunk.search import Index

pytest.importorskip("openai")
pytestmark = pytest.mark.filterwarnings("default")


@pytest.fixture
def service(monkeypatch):
    """The server, with the `requests` that it has had and the `faults` that it is yet to give."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            server.requests.append(texts)
            is_refused = len(texts) > 2048 or len("".join(texts)) > 300_000 or "" in texts
            status = 400 if is_refused else server.faults.pop() if server.faults else 200
            rows = [{"index": n, "embedding": vector_of(text)} for n, text in enumerate(texts)]
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps({"data": rows[::-1]} if status == 200 else {}).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", "mine")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield server
        server.shutdown()


def test_vectors_reach_their_own_chunks_through_limits_and_faults(service):
    service.faults, store = [429, 500, 429, 503], Memory()
    report = asyncio.run(ingest([("a", document(*"abcde"))], store, embed="openai:small"))
    assert report.saved == 5 and not service.faults
    assert all(vector == vector_of(chunk.text) for chunk, vector in store.rows.values())


@pytest.mark.parametrize("texts", [["a"] * 2049, ["a" * 20_000] * 16])
def test_requests_keep_within_the_limits(service, texts):
    assert load_embedder("openai:small")([*texts, ""])[:-1] == list(map(vector_of, texts))
    assert len(service.requests) == 2


def test_only_your_own_index_sends_text_to_a_service(service, tmp_path, monkeypatch, cli):
    (docs := tmp_path / "docs").mkdir()
    (docs / "a.md").write_text("Fire the kiln. Then let it cool.")
    cli("index", "docs", "--index", "a.db", "--embed", "openai:small", "--strategy", "semantic")
    cli("index", "docs", "--index", "a.db", "--size", 50)
    with Index(tmp_path / "a.db") as index:
        assert index.search("kiln") and ["kiln"] in service.requests
        assert isinstance(index.chunker, SemanticChunker)
    monkeypatch.setenv("OPENAI_API_KEY", "another person's")
    service.requests.clear()
    with Index(tmp_path / "a.db") as index, pytest.warns(UserWarning, match="not set up by you"):
        assert index.search("kiln")
    (docs / "b.md").write_text("A secret. Keep it well.")
    for flags in ([], ["--size", 60]):
        assert "not set up by you" in cli("index", "docs", "--index", "a.db", *flags, status=2).err
    assert not service.requests
    cli("index", "docs", "--index", "a.db", "--embed", "openai:small")
    assert service.requests
