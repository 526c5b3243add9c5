"""The examples and links in the README and the docs, as they are written."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from oracle import PARSER

from streamchunk import WindowChunker

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
NEEDS = {
    "evaluation.md": ["bm25s"],
    "recipes.md": ["langchain_text_splitters", "llama_index.core", "pyarrow", "dask"],
}


def blocks(page, language):
    tokens = PARSER.parse(page.read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    return [line for line in lines if re.search(r"(^|\| )streamchunk ", line)]


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    for package in NEEDS.get(page.name, []):
        pytest.importorskip(package)
    shutil.copy(ROOT / "README.md", tmp_path)
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=tmp_path, check=True
    )
    for command in commands(page):
        command = command.replace("streamchunk ", f'"{sys.executable}" -m streamchunk ')
        subprocess.run(command, shell=True, cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)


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
