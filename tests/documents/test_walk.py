"""The walk of a folder, held against git."""

import os
import random
import shutil
import subprocess

import pytest
from test_search import write

from streamchunk import HybridChunker, OptionError
from streamchunk._documents.folders import matches, walk
from streamchunk.ingest._sources import in_folder
from streamchunk.search import Index
from streamchunk.sync import chunk_folder

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
FOLDERS = ["", "a/", "b/", "a/b/", "a/x/b/", "a/b/a/", "docs/", "docs/sub/"]
NAMES = ["c.md", "d.md", "1.txt", "{c,d}.md", "é.md", "a b.md", "[c].md", "#c.md", "!c.md"]
SEGMENTS = [
    *"a b x docs sub * * * ** ** ** *** a* c.md *.md ?.md ??.md [cd].md [!c].md [^c].md".split(),
    *r"{c,d}.md [[:digit:]].txt \[c].md \#c.md #c.md \!c.md é.md".split(),
    *["a\\ b.md", "c.md ", " c.md"],
]


def git(folder, *arguments):
    alone = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}  # none of this user's rules
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments]
    return subprocess.run(command, cwd=folder, env=alone, check=True, capture_output=True).stdout


def by_git(folder):
    listed = os.fsdecode(git(folder, "ls-files", "-z", "--others", "--exclude-standard"))
    return {name for name in listed.split("\0") if name.endswith((".md", ".txt"))}


def walked(folder):
    return {each.doc_id for each in walk(str(folder), (), (), gitignore=True).documents}


def random_rule(rng):
    glob = "/".join(rng.choices(SEGMENTS, k=rng.choice([1, 1, 1, 2, 2, 3, 5])))
    return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + glob + rng.choice(["", "", "/"])


@pytest.fixture
def repository(tmp_path):
    git(tmp_path, "init")
    return write(tmp_path, {folder + name: "" for folder in FOLDERS for name in NAMES})


@needs_git
def test_random_rules(repository):
    for seed in range(500):
        rng = random.Random(seed)
        rules = {
            file: "\n".join(random_rule(rng) for _ in range(rng.randint(0, 4)))
            for file in (".gitignore", "a/.gitignore", ".git/info/exclude")
        }
        expected = by_git(write(repository, rules))
        assert walked(repository) == expected, rules
        if inner := {name.removeprefix("a/b/") for name in expected if name.startswith("a/b/")}:
            assert walked(repository / "a/b") == inner, rules


@needs_git
@pytest.mark.parametrize(
    "rules",
    [
        b"*\n!*/\n!*.md",
        b"sub/\n!docs/",
        b"a/**/b/**/c.md",
        b"\xef\xbb\xbfc.md\r\n!\r\n/\r\ndocs/\r\n",
        b"# caf\xe9\nc.md\\\n[c\nd.md",
    ],
)
def test_rules_that_are_easy_to_misread(repository, rules):
    everything = walked(repository)
    (repository / ".gitignore").write_bytes(rules)
    assert everything > walked(repository) == by_git(repository)


@needs_git
def test_a_worktree_shares_its_repositorys_rules(repository):
    git(repository, "commit", "--allow-empty", "-m", "Start")
    git(repository, "worktree", "add", "tree")
    write(repository, {".git/info/exclude": "no.md", "tree/no.md": "", "tree/yes.md": ""})
    assert walked(repository / "tree") == by_git(repository / "tree") == {"yes.md"}


def test_what_is_skipped_is_counted(tmp_path):
    names = ["a.md", "b.PNG", "c/d.png", "draft.md", "build/e.md", ".cache/f.md", "._a.md"]
    docs = write(tmp_path / "docs", dict.fromkeys(names, "") | {".gitignore": ".gitignore\nbuild"})
    (docs / "out.md").symlink_to(write(tmp_path, {"secret.md": ""}) / "secret.md")
    os.mkfifo(docs / "pipe.md")
    documents, skipped = walk(str(docs), (), ["draft*"], gitignore=True, stays_inside=True)
    assert [each.doc_id for each in documents] == ["a.md"]
    assert skipped == {
        ("not included", ".png"): 2,
        ("excluded", ".md"): 1,
        ("ignored", "/"): 1,
        ("hidden", "/"): 1,
        ("hidden", ".md"): 1,
        ("leads out", ".md"): 1,
        ("not a file", ".md"): 1,
    }


def test_each_pair_of_stars_in_a_glob_may_be_no_folder():
    paths = ["a/b/c.md", "a/x/b/c.md", "a/b/x/c.md", "a/x/c.md"]
    assert [path for path in paths if matches(path, ["a/**/b/**/c.md"])] == paths[:3]


@pytest.mark.parametrize(("name", "error"), [("missing", FileNotFoundError), ("bare", OptionError)])
def test_every_reader_refuses_a_missing_or_empty_folder(tmp_path, name, error):
    (tmp_path / "bare").mkdir()
    folder = tmp_path / name
    with Index(tmp_path / "i.db") as index:
        for read in (
            lambda: chunk_folder(HybridChunker(), folder),
            lambda: index.update(folder),
            lambda: in_folder(str(folder)),
        ):
            with pytest.raises(error, match=name):
                read()
