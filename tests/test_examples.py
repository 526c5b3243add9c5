"""The programs in examples/, against servers on loopback."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

pytestmark = pytest.mark.filterwarnings("default")
EXAMPLES = Path(__file__).parent.parent / "examples"


@contextmanager
def serve(respond):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(200)
            respond(self)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def start(name, *arguments, **environment):
    command = [sys.executable, EXAMPLES / name, *arguments]
    environment = (
        os.environ | {"NO_PROXY": "127.0.0.1," + os.environ.get("NO_PROXY", "")} | environment
    )
    return subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=environment)


def run(*arguments, **environment):
    with start(*arguments, **environment) as process:
        output = process.stdout.read()
    assert process.returncode == 0
    return output


def test_the_store_of_ones_own(models, tmp_path):
    pytest.importorskip("lancedb")
    pytest.importorskip("sentence_transformers")
    (docs := tmp_path / "docs").mkdir()
    (docs / "kiln.md").write_text("Let it [cool](x).\n\n## Cones\n\nThey bend.\n")
    (docs / "it's.md").write_text("Wedge the clay.\n")
    arguments = "ingest.py", docs, tmp_path / "database", '"They bend"'
    output = run(*arguments)
    assert "embedded 3, saved 3, removed 0\n" in output and "[kiln.md § kiln > Cones]" in output
    (docs / "it's.md").unlink()
    (docs / "kiln.md").write_text("Let it rest.\n\n## Cones\n\nThey bend.\n")
    assert "embedded 1, saved 2, removed 2\n" in run(*arguments)


@pytest.mark.parametrize(
    "reason, status, told", [("stop", 0, "1 chunks; complete\n"), ("length", 1, ""), (None, 1, "")]
)
def test_model_output_is_complete_only_if_the_model_stopped(reason, status, told):
    pytest.importorskip("openai")

    def respond(handler):
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        event = {"choices": [{"index": 0, "delta": {"content": "Hi."}, "finish_reason": reason}]}
        handler.wfile.write(f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n".encode())

    with serve(respond) as address:
        service = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "none"}
        with start("model_output.py", "mock", "Hello", "25", **service) as process:
            assert process.stdout.read() == f"answer:0 '': 1 words\n{told}"
    assert process.returncode == status


def test_model_output_is_cancelled_at_the_budget():
    pytest.importorskip("openai")
    closed = threading.Event()

    def respond(handler):
        handler.send_header("Content-Type", "text/event-stream")
        handler.end_headers()
        answer = "".join(f"# Part {n}\n\n{'word ' * 10}\n\n" for n in range(5))
        for start in range(0, len(answer), 4):
            for content in (None, answer[start : start + 4]):
                event = {"choices": [{"index": 0, "delta": {"content": content}}]}
                with suppress(OSError):
                    handler.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        # The answer never ends, so only the client can close the connection.
        with suppress(OSError):
            handler.rfile.read(1)
        closed.set()

    with serve(respond) as address:
        output = run(
            "model_output.py", "mock", "Hello", "25", OPENAI_BASE_URL=address, OPENAI_API_KEY="none"
        )
        assert closed.wait(10)
    assert output.splitlines()[-2:] == [
        "answer:2 'Part 2': 10 words",
        "3 chunks; stopped at the budget",
    ]
