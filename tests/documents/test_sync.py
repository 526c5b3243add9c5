"""`chunk_folder`, `diff`, and the command's `diff`, `--root` and `--title-from`."""

import json
import random
from unicodedata import normalize

import pytest
from generated import prose
from test_cli import rows, write

from streamchunk import Chunk, DecodeError, HybridChunker, OptionError, create_chunker
from streamchunk.sync import chunk_folder, diff

CHUNKER = HybridChunker(size=20)
FILES = {
    "a.md": "# A\n\none\n\n## B\n\ntwo\n",
    "sub/getting-started.MD": "three\n\n# Getting started\n\nfour\n",
    "drafts/c.md": "five",
    ".git/d.md": "six",
}


def first_of_twins(chunks):
    return {chunk.uuid: chunk for chunk in reversed(chunks)}


def edit(rng, documents):
    name = rng.choice(sorted(documents))
    blocks = documents[name]
    at = rng.randint(1, len(blocks))
    match rng.choice(["insert", "remove", "twin", "rename", "copy", "delete", "front matter"]):
        case "insert":
            blocks.insert(at, rng.choice([prose(rng, 12), f"## Part {rng.randint(1, 3)}"]))
        case "remove":
            del blocks[at : at + 1]
        case "twin":
            blocks += ["## Twin\n\nThe same."] * 2
        case "rename":
            documents[f"{name}-renamed"] = documents.pop(name)
        case "copy":
            documents[f"{name}-copy"] = list(blocks)
        case "delete" if len(documents) > 1:
            del documents[name]
        case "front matter":
            blocks[0] = f"---\naudience: {rng.choice(['aa', '11', 'bb'])}\n---"


@pytest.mark.parametrize("strategy", ["hybrid", "window", "parent_child"])
def test_the_changes_give_the_new_rows_and_embed_only_new_text(strategy):
    rng, chunker = random.Random(strategy), create_chunker(strategy, size=15)
    actions = set()

    def chunks():
        return [
            chunk
            for name, blocks in sorted(documents.items())
            for chunk in chunker.chunk("\n\n".join(blocks), doc_id=name)
        ]

    for _ in range(60):
        documents = {n: ["---\naudience: aa\n---", "# T", prose(rng, 40)] for n in "abc"}
        for _ in range(4):
            old = chunks()
            for _ in range(rng.randint(1, 3)):
                edit(rng, documents)
            store, texts = first_of_twins(old), {chunk.text for chunk in old}
            stored = (Chunk.from_dict(json.loads(json.dumps(c.to_dict()))) for c in old)
            changes = list(diff(stored, iter(chunks())))
            assert len({change.uuid for change in changes}) == len(changes)
            for action, uuid, chunk, vector_from in changes:
                assert (uuid in store) == (action != "add") and store.get(uuid) != chunk
                if action == "add" and chunk.text in texts:
                    assert store[vector_from].text == chunk.text
                else:
                    assert vector_from is None
                store.update({uuid: chunk}) if chunk else store.pop(uuid)
                actions.add((action, bool(vector_from)))
            assert store == first_of_twins(chunks())
    assert len(actions) == 4


def test_a_renamed_child_takes_its_vector_from_a_child():
    chunker = create_chunker("parent_child")
    old = chunker.chunk("Short.", doc_id="a")
    assert [c.vector_from for c in diff(old, chunker.chunk("Short."))][:2] == [old[1].uuid] * 2


def test_the_new_side_is_streamed_and_its_error_deletes_nothing():
    def new():
        yield from CHUNKER.chunk("new")
        raise OSError("unreadable")

    changes = diff(CHUNKER.chunk("old"), new())
    assert next(changes).action == "add"
    with pytest.raises(OSError, match="unreadable"):
        next(changes)
    assert list(changes) == []
    with pytest.raises(OptionError, match="from_dict"):
        list(diff([CHUNKER.chunk("old")[0].to_dict()], []))


def test_a_folder_gives_the_commands_chunks(cli, tmp_path, monkeypatch):
    write(tmp_path / "docs", FILES)
    monkeypatch.chdir(tmp_path)
    flags = "--strategy hybrid --size 20 --exclude drafts/* --title-from path --meta v=2".split()
    chunks = list(
        chunk_folder(CHUNKER, "docs", exclude=["drafts/*"], title_from="path", metadata={"v": "2"})
    )
    assert [chunk.to_dict() for chunk in chunks] == rows(cli("chunk", "docs", *flags))
    assert [chunk.section for chunk in chunks] == [
        "a", "a > B", "sub/getting-started", "sub/getting-started > Getting started",
    ]  # fmt: skip
    assert {chunk.doc_id for chunk in chunk_folder(CHUNKER, "docs", include="c.*")} == {
        "drafts/c.md"
    }


@pytest.mark.parametrize("content", [b"caf\xe9", b"%PDF-1.7", b"a\0b", None])
def test_an_unreadable_file_is_an_error_that_names_it(tmp_path, content):
    write(tmp_path, FILES)
    bad = tmp_path / "bad.md"
    bad.write_bytes(content) if content else bad.symlink_to("nowhere")
    with pytest.raises(DecodeError if content else OSError, match=r"bad\.md"):
        list(chunk_folder(CHUNKER, tmp_path))


def test_a_missing_or_empty_folder_is_no_deletion(tmp_path):
    with pytest.raises(FileNotFoundError):
        chunk_folder(CHUNKER, tmp_path / "typo")
    with pytest.raises(OptionError, match="no files"):
        chunk_folder(CHUNKER, tmp_path)


def test_root_names_a_file_as_its_folder_does(cli, tmp_path):
    write(tmp_path / "docs", FILES)
    (tmp_path / "link").symlink_to("docs")
    within = rows(cli("chunk", "docs", "--title-from", "name"))[-2:]
    assert [row["section"] for row in within] == ["getting-started"] * 2
    name = "sub/getting-started.MD"
    for path in (f"docs/{name}", tmp_path / "docs" / name, f"link/{name}", "./docs/sub/"):
        assert rows(cli("chunk", path, "--root", "docs", "--title-from", "name")) == within
    assert "not within --root" in cli("chunk", "docs/a.md", "--root", "docs/sub", status=2).err
    assert "no title" in cli("chunk", "docs", "--strategy=fixed", "--title-from=name", status=2).err


@pytest.fixture
def two_runs(cli, tmp_path):
    def run(ending):
        write(tmp_path / "docs", FILES)
        cli("chunk", "docs", "--title-from=", "-o", f"old.{ending}")
        write(tmp_path / "docs", {"a.md": "# A\n\none more\n\n## B\n\ntwo\n"})
        (tmp_path / "docs/drafts/c.md").rename(tmp_path / "docs/e.md")
        cli("chunk", "docs", "--title-from=", "-o", "new.jsonl")
        return (tmp_path / "new.jsonl").read_bytes()

    return run


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_the_command(cli, two_runs, tmp_path, ending):
    if ending == "parquet":
        pytest.importorskip("pyarrow")
    new = two_runs(ending)
    result = cli("diff", f"old.{ending}", "new.jsonl")
    assert [row["action"] for row in rows(result)] == "add update add delete delete".split()
    assert list(rows(result)[0]) == ["action", "uuid", "chunk", "vector_from"]
    assert rows(result)[0]["chunk"] == json.loads(new.splitlines()[0])
    assert result.err == "streamchunk: 2 to add (1 to embed), 1 to update, 2 to delete\n"
    text = new.decode()
    saved = [text.encode("utf-16"), text.encode("utf-8-sig"), new.replace(b"\n", b"\r\n\r\n")]
    for form in (*saved, new.rstrip()):
        assert cli("diff", f"old.{ending}", "-", stdin=form).out == result.out
    assert "is empty, so all is deleted" in cli("diff", "new.jsonl", "-").err
    assert "both an input" in cli("diff", "-", "new.jsonl", "-o", "new.jsonl", status=2).err
    (tmp_path / "cut").write_bytes((tmp_path / f"old.{ending}").read_bytes()[:-9])
    assert cli("diff", "new.jsonl", "cut", status=1).err.startswith("streamchunk: cut")


@pytest.mark.parametrize("junk", [b'{"id": "a.md:1", "doc', b"[]\n", b"{}\n", b'"\xff"\n'])
def test_a_malformed_file_names_its_line_and_deletes_nothing(cli, two_runs, tmp_path, junk):
    (tmp_path / "bad.jsonl").write_bytes(two_runs("jsonl").splitlines(True)[0] + junk)
    for pair in (("old.jsonl", "bad.jsonl"), ("bad.jsonl", "old.jsonl")):
        result = cli("diff", *pair, status=1)
        assert "bad.jsonl, line 2: " in result.err and "delete" not in result.out


@pytest.mark.parametrize("include", [[], ["*"]])
def test_only_a_hidden_link_may_dangle(cli, tmp_path, include):
    write(tmp_path, {"a.md": "one", ".#real.md": "two"})
    (tmp_path / ".#a.md").symlink_to("ann@host.4711:1700000000")
    found = [chunk.doc_id for chunk in chunk_folder(CHUNKER, tmp_path, include=include)]
    assert found == [row["doc_id"] for row in rows(cli("chunk", "."))] == ["a.md"]
    (tmp_path / "b.md").symlink_to("unmounted/b.md")
    with pytest.raises(FileNotFoundError):
        list(chunk_folder(CHUNKER, tmp_path, include=include))
    assert "b.md" in cli("chunk", ".", status=1).err


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
@pytest.mark.parametrize("glob", ["café.md", "caf?.md", "caf[éè].md", "한글/*", "**/café.*"])
def test_globs_match_accents_in_either_form(tmp_path, stored, typed, glob):
    name, glob = normalize(stored, "한글/café.md"), normalize(typed, glob)
    write(tmp_path, {name: "one", "other.md": "two"})
    assert [c.doc_id for c in chunk_folder(CHUNKER, tmp_path, include=[glob])] == [name]
    assert [c.doc_id for c in chunk_folder(CHUNKER, tmp_path, exclude=[glob])] == ["other.md"]
