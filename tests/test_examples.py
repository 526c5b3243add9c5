"""The programs in examples/, against servers on loopback."""

import json
import os
import re
import runpy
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


def test_the_ingestion_worker(models, tmp_path):
    lancedb = pytest.importorskip("lancedb")
    pytest.importorskip("sentence_transformers")
    sections = [
        f"## Cone {n}\n\nCone {n} softens at {900 + 10 * n} degrees.\n\n" for n in range(40)
    ]
    sections[25] = "## Cracks\n\nPots crack when the kiln is opened before it has cooled.\n\n"
    may_finish = threading.Event()

    def respond(handler):
        body = ("# Firing\n\n" + "".join(sections)).encode()
        handler.send_header("Content-Length", len(body))
        handler.end_headers()
        handler.wfile.write(body[: len(body) // 2])
        may_finish.wait(120)
        with suppress(OSError):
            handler.wfile.write(body[len(body) // 2 :])

    def rows(name):
        table = lancedb.connect(tmp_path / name).open_table("chunks").to_arrow()
        return table.sort_by("uuid").to_pylist()

    with serve(respond) as address:
        url, question = f"{address}/it's.md", "Why did my pot break?"
        with start("ingest.py", url, tmp_path / "resumed", question) as process:
            assert process.stdout.readline() == "stored 16\n"
            process.kill()
        may_finish.set()
        assert "embedded 24, written 24, deleted 0" in run(
            "ingest.py", url, tmp_path / "resumed", question
        )

        output = run("ingest.py", url, tmp_path / "whole", question)
        number = re.search(r"## Cracks\n\[(\d)\]\nPots crack", output)[1]
        assert f"{number}  [{url} § Firing > Cracks]" in output
        assert rows("resumed") == rows("whole")

        sections[3] = sections[3].replace("softens", "bends a little")
        assert "embedded 1, written 37, deleted 1" in run(
            "ingest.py", url, tmp_path / "whole", question
        )
    chunks = [json.loads(row["chunk"]) for row in rows("whole")]
    document = "# Firing\n\n" + "".join(sections)
    assert len(chunks) == 40 and all(document[c["start"] : c["end"]] == c["body"] for c in chunks)


def test_the_ingestion_worker_on_a_folder(models, tmp_path):
    pytest.importorskip("lancedb")
    pytest.importorskip("sentence_transformers")
    (docs := tmp_path / "docs").mkdir()
    (docs / "kiln.md").write_text("Let it [cool](x).\n\n## Cones\n\nThey bend.\n")
    arguments = "ingest.py", docs, tmp_path / "database", "What do cones do?"
    assert "embedded 2, written 2, deleted 0\n\n# kiln\n[1]\nLet it cool." in run(*arguments)
    (docs / "new").mkdir()
    (docs / "kiln.md").rename(docs / "new/kiln.md")
    output = run(*arguments)
    assert "embedded 0, written 2, deleted 2" in output and "[new/kiln.md § kiln > Cones]" in output


@pytest.mark.parametrize("dimensions", [384, 128])
def test_the_ingestion_worker_refuses_another_models_vectors(models, tmp_path, dimensions):
    pytest.importorskip("lancedb")
    library = pytest.importorskip("sentence_transformers")
    example = runpy.run_path(str(EXAMPLES / "ingest.py"))
    (docs := tmp_path / "docs").mkdir()
    (docs / "kiln.md").write_text("Let it cool.")
    model, database = library.SentenceTransformer(example["MODEL"]), tmp_path / "database"
    example["ingest"](str(docs), example["open_table"](database, model), model)
    other = library.SentenceTransformer("intfloat/e5-small-v2", truncate_dim=dimensions)
    with pytest.raises(SystemExit, match="vectors of another model"):
        example["open_table"](database, other)
    assert example["open_table"](database, model).count_rows() == 1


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
