"""`streamchunk mcp`, through the real client over standard input and output."""

import ast
import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import anyio.from_thread
import pytest
from test_search import KILN, write

from streamchunk import HybridChunker
from streamchunk.search import Index

mcp = pytest.importorskip("mcp")
MAX_RESULT = 24_000
MAIN = "\nfrom streamchunk.cli import main\nmain()"
HASHES = [hashlib.sha256(str(n).encode()).hexdigest() for n in range(1500)]
WORDS = [f"w{n}x" for n in range(12_000)]
HINDI = [f"भट्ठी{n}में" for n in range(4000)]
MANUAL = """\
---
product: kiln
version: 2
tags: [hot, big]
---
# Manual

## Care & feeding {#care}

### Notes
Sweep the shelf. See the [price list](prices.md#shelves) and ![a shelf](shelf.png).

### Notes
Wash the shelf.

## Notes

### Later
Sell the shelf.
"""


def in_lines(words, each, between="\n"):
    return between.join(" ".join(words[n : n + each]) for n in range(0, len(words), each))


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def __call__(self, tool, fails=False, **arguments):
        result = self.start(tool, **arguments).result()
        (content,) = result.content
        assert result.is_error == fails, content.text
        assert len(content.text.encode()) <= MAX_RESULT
        return content.text

    def tools(self):
        return {tool.name for tool in self.portal.call(self.client.list_tools).tools}

    def pages(self, tool, **arguments):
        """Each further call has only the arguments that the hint spells out."""
        pages = [self(tool, **arguments)]
        while hint := re.search(r"\nCut short\. Go on with (.*)\.\Z", pages[-1]):
            pairs = re.findall(r"(\w+)=('[^']*'|\d+)", hint[1])
            told = {name: ast.literal_eval(value) for name, value in pairs}
            assert told != arguments
            assert "skip" in told or not arguments.get("skip")  # for one who keeps the others
            arguments = told
            pages.append(self(tool, **arguments))
        return pages

    def found(self, query, **arguments):
        return set(
            re.findall(r"(?m)^\[\d+\] doc_id='(.*?)'", self("search", query=query, **arguments))
        )


@contextmanager
def serving(*arguments, before=""):
    """`before` is code that the server's process runs first."""
    server = mcp.StdioServerParameters(
        command=sys.executable,
        args=["-c", before + MAIN, "mcp", *map(str, arguments)],
        env=dict(os.environ),
    )
    with open(os.devnull, "w") as log, anyio.from_thread.start_blocking_portal() as portal:
        client = mcp.Client(mcp.stdio_client(server, log))
        with portal.wrap_async_context_manager(client):
            yield Agent(portal, client)


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    home = tmp_path_factory.mktemp("mcp")
    write(home, {"secret.md": "Secret."})
    files = {
        "kiln.md": KILN + "### Ash\nSieve.\n## End\nZ",
        "manual.md": MANUAL,
        "guides/wheel.md": "---\nproduct: wheel\nversion: 10\n---\nOil the shelf.",
        "guides/old.md": "---\nproduct: kiln\nversion: 1\n---\nDust the shelf.",
        "parts.md": "".join(f"# Part {n}\n\n{'word ' * 100}\n\n" for n in range(200)),
        "hindi.md": in_lines([f"{word} आग" for word in HINDI], 20, "\n\n"),
        "hashes.md": in_lines([f"{each} sum" for each in HASHES], 20, "\n\n"),
        "line.md": "# Long\n\n" + " ".join(WORDS) + "\n\n# After\n\nDone.",
        "links.md": " ".join(f"[l{n}](https://example.org/{HASHES[n] * 8})" for n in range(140)),
        "title.md": f"---\ntitle: {' '.join(WORDS[:6000])}\n---\n" + "Raku glaze. " * 2000,
        "headings.md": "".join(f"## {word}\n\nText.\n\n" for word in HINDI[:900]),
    }
    with serving(write(home / "docs", files)) as agent:
        yield agent


def test_each_passage_names_its_file(agent):
    assert agent.tools() == {"search", "read", "outline"}
    answer = agent("search", query="first firing")
    assert "[1] doc_id='kiln.md' anchor='bisque' lines 5-5\nThe first" in answer
    assert "No passage matches" in agent("search", query="porcelain")
    assert "larger budget" in agent("search", query="firing", budget=1)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"include": [], "where": {}}, "manual wheel old"),
        ({"include": "guides/*"}, "wheel old"),
        ({"include": ["old.md", "man*"]}, "manual old"),
        ({"where": {"product": "kiln"}}, "manual old"),
        ({"where": '{"product": "kiln"}', "include": "guides/*"}, "old"),
        ({"where": {"product": ["wheel", "oven"]}}, "wheel"),
        ({"where": {"tags": "hot"}}, "manual"),
        ({"where": {"version": {">=": 2, "<=": 9}}}, "manual"),
        ({"where": {"version": {"$gte": 2}}}, "manual wheel"),
        ({"where": {"version": ">=2", "product": "kiln"}}, "manual"),
        ({"where": {"version<=": 1}}, "old"),
        ({"where": "version>=2"}, "manual wheel"),
        ({"where": ["version>=2", "product=wheel"]}, "wheel"),
        ({"where": {"colour": "red"}}, ""),
    ],
)
def test_a_search_is_narrowed(agent, arguments, expected):
    assert {Path(each).stem for each in agent.found("shelf", **arguments)} == set(expected.split())


def test_a_condition_that_is_not_understood_is_an_error(agent):
    assert "a range such as" in agent("search", True, query="shelf", where={"version": {"ne": 2}})
    assert "KEY=VALUE" in agent("search", True, query="shelf", where="kiln")


@pytest.mark.parametrize("query", ["आग", "sum", "word"])
def test_a_huge_budget_gives_a_full_result(agent, query):
    assert len(agent("search", query=query, budget=10**12).encode()) > MAX_RESULT / 2


def test_the_budget_holds_below_the_ceiling(agent):
    assert 150 < len(agent("search", query="sum", budget=300).split()) < 260


def test_an_outline_has_each_heading_and_read_reaches_it(agent):
    assert agent("outline", doc_id="manual.md").splitlines()[4:] == [
        "# Manual  (anchor='manual' line 6)",
        "## Care & feeding  (anchor='care' line 8)",
        "### Notes  (anchor='notes' line 10)",
        "### Notes  (anchor='notes-1' line 13)",
        "## Notes  (anchor='notes-2' line 16)",
        "### Later  (anchor='later' line 18)",
    ]
    for anchor, verbs in {
        "manual": "Sweep Wash Sell",
        "care": "Sweep Wash",
        "#care": "Sweep Wash",
        "Care & feeding": "Sweep Wash",
        "notes": "Sweep",
        "notes-1": "Wash",
        "notes-2": "Sell",
    }.items():
        text = agent("read", doc_id="manual.md", anchor=anchor)
        assert re.findall(r"(\w+) the shelf", text) == verbs.split()
    assert "bisque" in agent("read", True, doc_id="kiln.md", anchor="x")


def test_read_shows_link_targets(agent):
    text = agent("read", doc_id="manual.md")
    assert "- [price list](prices.md#shelves)\n- ![a shelf](shelf.png)" in text
    assert "prices.md" not in agent("read", doc_id="manual.md", anchor="later")


def test_the_line_alone_goes_on_in_a_usual_document(agent):
    start = agent("read", doc_id="parts.md")
    assert "skip" not in start
    line = int(start.rpartition("line=")[2].rstrip("."))
    assert f"# Part {(line - 7) // 4}\n" in start
    assert agent("read", doc_id="parts.md", line=line).startswith(f"# Part {(line - 3) // 4}\n")
    assert "no text" in agent("read", doc_id="parts.md", line=10**30)


@pytest.mark.parametrize(
    ("arguments", "pattern", "expected"),
    [
        ({"doc_id": "hindi.md"}, r"भट्ठी\S+", HINDI),
        ({"doc_id": "hashes.md"}, r"\w{64}", HASHES),
        ({"doc_id": "line.md"}, r"w\d+x|Done", [*WORDS, "Done"]),
        ({"doc_id": "line.md", "anchor": "long"}, r"w\d+x|Done", WORDS),
        ({"doc_id": "links.md"}, r"org/(\w+)\)", [each * 8 for each in HASHES[:140]]),
        ({"doc_id": "title.md"}, "Raku", ["Raku"] * 2000),
    ],
)
def test_hints_lead_through_everything_once(agent, arguments, pattern, expected):
    pages = agent.pages("read", **arguments)
    assert 1 < len(pages) < 12
    assert re.findall(pattern, "\n".join(pages)) == expected


def test_a_huge_title_is_read_whole_and_hides_no_hit(agent):
    assert set("\n".join(agent.pages("read", doc_id="title.md")).split()) >= set(WORDS[:6000])
    assert "Raku glaze" in agent("search", query="raku")
    assert "w0x" in agent("outline", doc_id="title.md")


def test_a_long_outline_goes_on(agent):
    pages = agent.pages("outline", doc_id="headings.md")
    assert len(pages) > 1
    assert re.findall(r"anchor='(.*?)'", "\n".join(pages)) == HINDI[:900]


def test_errors_are_short_and_only_the_index_is_read(agent):
    huge = "भ" * 50_000
    assert "no document" in agent("read", True, doc_id="../secret.md")
    assert "no document" in agent("read", True, doc_id=huge)
    assert "no document" in agent("outline", True, doc_id=huge)
    assert "no anchor" in agent("read", True, doc_id="headings.md", anchor=huge)
    assert "a query may have" in agent("search", True, query=huge)
    assert "include" in agent("search", True, query="a", include=list(range(5000)))
    assert "skip" in agent("read", True, doc_id="kiln.md", skip=-1)
    assert "Unknown tool" in agent(huge, True)


@pytest.mark.parametrize(
    "flags",
    [
        "--strategy window --overlap 0.5",
        "--strategy parent_child --overlap 0.2",
        "--strategy fixed",
        "--size 100000",
        "--min-size 100 --markup keep",
    ],
)
def test_nothing_is_skipped_under_any_strategy(tmp_path, flags):
    code = in_lines(WORDS[5000:9000], 7)
    table = "".join(
        f"| {word} | {digest} |\n" for word, digest in zip(HINDI, HASHES[:400], strict=False)
    )
    text = (
        f"# Top\n## Only\n### Line\n{' '.join(WORDS[:5000])}\n### Code\n```\n{code}\n```\n"
        f"### Table\n| a | b |\n|-|-|\n{table}\n## Next\n{in_lines(WORDS[9000:], 9)}"
    )
    with serving(write(tmp_path / "docs", {"a.md": text}), *flags.split()) as agent:
        read = "\n".join(agent.pages("read", doc_id="a.md"))
        assert set(read.split()) >= {*WORDS, *HINDI[:400], *HASHES[:400]}
        assert "w7x" in agent("search", query="w7x", budget=10**6)
        if "fixed" not in flags:  # which has no headings
            section = "\n".join(agent.pages("read", doc_id="a.md", anchor="only"))
            assert set(re.findall(r"w\d+x", section)) == set(WORDS[:9000])
            assert HASHES[399] in section


def test_streams_with_huge_names_and_no_stored_outline(tmp_path):
    documents = {f"{n:03}/{'भ' * 300}": f"Slip {n}." for n in range(80)}
    documents |= {"भ" * 20_000 + end: f"# T\n{' '.join(WORDS[:5000])} {end}" for end in "YZ"}
    documents["manual"] = MANUAL
    with Index(tmp_path / "streams.db") as index:
        for doc_id, text in documents.items():
            with index.document(doc_id) as sink:
                HybridChunker().chunk(text, doc_id=doc_id, sink=sink)
    with serving("--index", tmp_path / "streams.db") as agent:
        assert "'streams.db' holds 83 documents" in agent.client.instructions
        assert len(agent.client.instructions.encode()) < 2000
        names = re.findall(r"(?m)^'(.*)'$", "\n".join(agent.pages("outline")))
        assert names[:-2] == sorted(documents)[:-2] and len(names) == 83
        pages = agent.pages("read", doc_id=names[-1])
        assert len(pages) > 1 and pages[-1].endswith("w4999x Z")
        assert 10 < len(agent.found("slip", budget=5000)) < 80

        anchors = re.findall(r"anchor='(.*?)'", agent("outline", doc_id="manual"))
        assert anchors == ["manual", "care--feeding", "notes", "notes-1", "notes-2", "later"]
        section = agent("read", doc_id="manual", anchor="care--feeding")
        assert re.findall(r"(\w+) the shelf", section) == ["Sweep", "Wash"]


def test_edits_show_stale_text_says_so_and_what_is_left_out_is_in_no_tool(tmp_path):
    hidden = ["drafts/unsent.md", "unsaved.md", ".unseen/a.md", "unkept.md"]
    files = {"kiln.md": KILN, "clay/wedge.txt": "Wedge it.", ".gitignore": "unsaved.md"}
    docs = write(tmp_path / "pottery", files | dict.fromkeys(hidden, "Celadon firing."))
    with Index(tmp_path / "i.db") as index:
        index.update(docs, exclude=["drafts"])
    (docs / "unkept.md").unlink()
    with serving("--index", tmp_path / "i.db") as agent:
        assert agent.client.instructions.splitlines()[:4] == [
            "The user's collection 'pottery' holds 2 documents.",
            "Kinds: '.txt' (1), '.md' (1).",
            "Top folders: 'clay' (1).",
            "Files at the top: 'kiln.md'.",
        ]
        assert agent("outline").splitlines()[2:] == ["'clay/wedge.txt'", "'kiln.md'"]
        assert "stale" not in agent("search", query="firing") and not agent.found("celadon")
        write(docs, {"new.md": "Celadon."})
        assert agent.found("celadon") == {"new.md"}

        (docs / "kiln.md").write_bytes(b"caf\xe9 au lait")
        assert "'kiln.md' is stale" in agent("search", query="firing")
        assert "'kiln.md' is stale" in agent("read", doc_id="kiln.md")
        assert "'kiln.md' is stale" in agent("outline", doc_id="kiln.md")
        assert "stale" not in agent("search", query="wedge")

        (docs / "kiln.md").unlink()
        write(docs, {".gitignore": "unsaved.md\nnew.md"})
        with Index(tmp_path / "i.db") as other, other._database.writing():
            listing = agent("outline")
            assert "out of date" in listing and listing.endswith(":\n\n'clay/wedge.txt'")
            assert not agent.found("celadon firing")
            for doc_id in ["kiln.md", "new.md", *hidden]:
                assert "no document" in agent("read", True, doc_id=doc_id)
                assert "no document" in agent("outline", True, doc_id=doc_id)


def test_instructions_take_only_a_glance_at_a_huge_folder(tmp_path):
    files = {f"a/deep/{n}.md": "" for n in range(50)} | {"z/last.md": "", "it's\nlate.md": ""}
    if os.name == "nt":
        del files["it's\nlate.md"]
    before = "import streamchunk.cli._mcp.start_up as start_up; start_up._GLANCE = 20"
    with serving(write(tmp_path / "docs", files), before=before) as agent:
        lines = agent.client.instructions.splitlines()
    assert re.search(r"holds at least 1\d documents", lines[0])
    assert lines[2] == "Top folders: 'a', 'z'."
    assert os.name == "nt" or lines[3] == 'Files at the top: "it\'s\\nlate.md".'


NO_MODELS = """
import streamchunk._models.named as named, streamchunk._size.tokenizers as tokenizers
def refuse(*arguments):
    raise RuntimeError("a model was asked for")
named.load_model = tokenizers._download = refuse
"""


@pytest.mark.parametrize(
    "flags",
    [
        "--embed hf:org/model --query-prefix q",
        "--rerank org/model",
        "--strategy semantic --embed hf:org/model",
        "--tokenizer hf:org/model",
    ],
)
def test_no_model_is_loaded_before_a_call(tmp_path, flags):
    with serving(write(tmp_path / "d", {"a.md": "A."}), *flags.split(), before=NO_MODELS) as agent:
        assert len(agent.tools()) == 3
        for _ in range(2):
            error = agent("search", True, query="a")
            assert "unexpected RuntimeError: a model was asked for" in error


def test_an_old_index_is_migrated_only_by_a_call(tmp_path):
    def its_format():
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]

    path = shutil.copy(Path(__file__).parents[1] / "stored/index-1.db", tmp_path)
    with serving("--index", path) as agent:
        assert len(agent.tools()) == 3 and its_format() == 1
        assert "by its doc_id" in agent("outline") and its_format() == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("typo", "typo is not a folder"),
        ("typo --index new.db", "typo is not a folder"),
        ("--index typo.db", "no index"),
        ("docs --index docs/a.md", "not a streamchunk index"),
        ("docs --size 0", "--size"),
        ("docs --embed model", "hf:ORG/MODEL"),
        ("docs --embed hf:org/model --strategy semantic --heading-level 9", "--heading-level"),
        ("docs --query-prefix q", "for a model"),
        ("docs --encoding nonesuch", "nonesuch"),
    ],
)
def test_wrong_usage_ends_the_command(cli, tmp_path, flags, cause):
    write(tmp_path / "docs", {"a.md": "Slip. " * 100})
    result = cli("mcp", *flags.split(), status=2)
    assert cause in result.err and not result.out


GATED = """
import pathlib, time, streamchunk.search._cutter as cutter, streamchunk.cli._index as command
home = pathlib.Path({home!r})
def noted(function, name_of):
    def call(*arguments):
        with open(home / "steps", "a") as steps:
            print(name_of(*arguments), file=steps)
        while name_of(*arguments) == "b.md" and not (home / "open").exists():
            time.sleep(0.01)
        return function(*arguments)
    return call
cutter.file_chunks = noted(cutter.file_chunks, lambda chunker, document, *rest: document.doc_id)
command.CommandIndex.refresh = noted(command.CommandIndex.refresh, lambda index: "refresh")
"""


def test_a_cancelled_call_stops_and_loses_nothing(tmp_path):
    docs = write(tmp_path / "docs", {f"{name}.md": f"Slip {name}." for name in "abcd"})
    (steps := tmp_path / "steps").touch()
    with serving(docs, before=GATED.format(home=str(tmp_path))) as agent:
        try:
            running = agent.start("search", query="slip")
            while "b.md" not in steps.read_text() and not running.done():
                time.sleep(0.01)
            waiting = agent.start("outline")
            for call in (waiting, running):
                agent.tools()  # once this is answered, the server has heard all before it
                call.cancel()
            agent.tools()
            agent.tools()
        finally:
            (tmp_path / "open").touch()
        assert agent.found("slip") == {"a.md", "b.md", "c.md", "d.md"}
    assert steps.read_text().split() == ["refresh", "a.md", "b.md", "refresh", "c.md", "d.md"]


def test_an_unknown_argument_is_refused(agent):
    assert "not 'exclude'" in agent("search", fails=True, query="shelf", exclude=["guides/*"])


def test_an_outline_shows_what_where_can_ask_for(agent):
    assert '{"product": "wheel", "version": 10}' in agent("outline", doc_id="guides/wheel.md")


NOISY = """
import atexit, os, streamchunk.cli._index as command
def noisy(index, refresh=command.CommandIndex.refresh):
    print("from Python")
    os.write(1, b"from a native library\\n")
    atexit.register(os.write, 1, b"from its buffer\\n")
    return refresh(index)
command.CommandIndex.refresh = noisy
"""


def test_only_the_protocol_reaches_standard_output(tmp_path):
    """By hand, since the client passes over lines that it cannot read."""
    command = [sys.executable, "-c", NOISY + MAIN, "mcp", write(tmp_path / "d", {"a.md": "A."})]
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": {"name": "outline"}},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                assert "result" in json.loads(server.stdout.readline())
        rest, errors = server.communicate()
    assert not rest and "from a native library" in errors and server.returncode == 0
