"""The examples and links in the README and the docs, as they are written."""

import argparse
import importlib
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from oracle import PARSER

from streamchunk import WindowChunker, _strategies
from streamchunk.cli._arguments import build_parser

ROOT = Path(__file__).parent.parent
DOCS = sorted((ROOT / "docs").glob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS]
NEEDS = {
    "checking.md": ["bm25s"],
    "integrations.md": [
        "qdrant_client",
        "langchain_text_splitters",
        "llama_index.core",
        "pyarrow",
        "dask",
    ],
}


def blocks(page, language):
    tokens = PARSER.parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [line for line in lines if re.search(r"(^|\| )streamchunk ", line)]


def run(command, folder):
    command = command.replace("streamchunk ", f'"{sys.executable}" -m streamchunk ')
    return subprocess.check_output(command, shell=True, cwd=folder)


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    for package in NEEDS.get(page.name, []):
        pytest.importorskip(package)
    shutil.copy(ROOT / "README.md", tmp_path)
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    for questions in blocks(page, "csv"):
        (tmp_path / "questions.csv").write_text(questions, encoding="utf-8")
    subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=tmp_path, check=True
    )
    for command in commands(page):
        run(command, tmp_path)


def test_the_readme_shows_what_its_sink_gets(tmp_path):
    example = blocks(ROOT / "README.md", "python")[0]
    promised = [text.replace("\\n", "\n") for text in re.findall(r'# stores "(.*)"', example)]
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed == "\n".join(promised) + "\n"


def test_the_readme_shows_the_answer_from_a_drive(data, tmp_path):
    pytest.importorskip("liteparse")
    shutil.copytree(data / "drive", tmp_path / "drive", copy_function=shutil.copyfile)
    (session,) = blocks(ROOT / "README.md", "console")
    command, _, shown = session.removeprefix("$ ").partition("\n")
    assert run(command, tmp_path).decode().startswith(shown.removesuffix("…\n"))


def test_every_public_name_option_and_flag_is_documented():
    modules = ["", ".context", ".convert", ".evaluation", ".helpers", ".ingest", ".search", ".sync"]
    names = {n for each in modules for n in importlib.import_module(f"streamchunk{each}").__all__}
    for chunker in _strategies._STRATEGIES.values():
        names |= set(inspect.signature(chunker).parameters)
    names |= set(WindowChunker().chunk("Text.")[0].to_dict())
    manual = "\n".join(page.read_text(encoding="utf-8") for page in DOCS)
    words = set(re.findall(r"[\w-]+", manual))
    assert names - words == set()

    (subcommands,) = (action.choices for action in build_parser()._actions if action.choices)
    actions = [action for parser in subcommands.values() for action in parser._actions]
    spellings = [set(a.option_strings) for a in actions if a.help != argparse.SUPPRESS]
    # The manual says once that each option of a chunker is a flag.
    known = words | {f"--{name.replace('_', '-')}" for name in names}
    assert [flag for flag in spellings if flag and not flag & known] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for token in PARSER.parse(page.read_text(encoding="utf-8")):
        for child in token.children or ():
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and "://" not in target:
                name, _, anchor = target.partition("#")
                path = page.parent / (name or page.name)
                assert path.exists(), target
                assert not anchor or anchor in {
                    c.anchor for c in WindowChunker().chunk(path.read_bytes())
                }
