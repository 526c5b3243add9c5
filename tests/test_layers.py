"""Imports run one way: each layer knows only those before it, and no modules form a circle."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import streamchunk

LAYERS = """
    _errors _metadata _text _stored_chunks _chunk _size _parse _settings _rewrite _models _cut
    _stream _strategies _streaming convert _documents context sync helpers __init__
    search ingest integrations evaluation cli __main__
""".split()
ROOT = Path(streamchunk.__file__).parent
PATHS = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): path
    for path in ROOT.rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(PATHS[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for alias in node.names:
                names = (f"{base}.{alias.name}", base, f"{base}.__init__")
                yield next(name for name in names if name in PATHS)


def test_each_layer_imports_only_earlier_ones():
    for module in PATHS:
        layer = LAYERS.index(module.split(".")[1])
        for other in imported_by(module):
            assert LAYERS.index(other.split(".")[1]) <= layer, f"{module} imports {other}"


def test_no_modules_import_each_other():
    graph = {module: set(imported_by(module)) for module in PATHS}
    assert len(list(TopologicalSorter(graph).static_order())) == len(PATHS)
