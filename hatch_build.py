"""With STREAMCHUNK_COMPILE=1, adds the core to the wheel as mypyc compiles it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COMPILED = """
    _text/*.py _rewrite/**/*.py _parse/*.py _size/*.py _cut/*.py _cut/boundaries/*.py
    _stream/pipeline.py _stream/engine.py _stream/deferring.py _stream/recorder.py
""".split()
# These derive from other libraries' classes, take users' objects, or are too cold to matter.
INTERPRETED = """
    _rewrite/safe_yaml.py _rewrite/survey.py _parse/inline.py _size/tokenizers.py _size/encoder.py
    _size/units.py _text/decoder.py _text/keywords.py
""".split()
SETUP = """
import sys
from mypyc.build import mypycify
from setuptools import setup

flags = ["--ignore-missing-imports", "--follow-imports=silent"]
# Most time is spent in CPython's own functions, so a higher level only slows the build.
options = {"opt_level": "1", "debug_level": "0", "group_name": "streamchunk_md"}
modules = mypycify([*flags, *sys.argv[1:]], **options)
setup(ext_modules=modules, packages=[], script_args=["build_ext", "--inplace"])
"""


def is_asked_for():
    value = os.environ.get("STREAMCHUNK_COMPILE", "")
    if value not in ("", "0", "1"):
        raise SystemExit(f"STREAMCHUNK_COMPILE must be 1 or 0, not {value!r}")
    return value == "1"


class Compile(BuildHookInterface):
    scratch = None

    def dependencies(self):
        return ["mypy>=2.5,<3", "setuptools>=77"] if is_asked_for() else []

    def initialize(self, version, build_data):
        if not is_asked_for():
            return
        if version == "editable":
            raise SystemExit("STREAMCHUNK_COMPILE=1 cannot make an editable install; leave out -e")
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        package = shutil.copytree(Path(self.root, "streamchunk"), folder / "streamchunk")
        sources = sorted(
            str(path.relative_to(folder))
            for pattern in COMPILED
            for path in package.glob(pattern)
            if path.name != "__init__.py" or path.parent.name == "_size"
            if path.relative_to(package).as_posix() not in INTERPRETED
        )
        if subprocess.run([sys.executable, "-c", SETUP, *sources], cwd=folder).returncode:
            raise SystemExit(
                "STREAMCHUNK_COMPILE=1, but compiling failed; the cause is above. It needs a C "
                "compiler and Python's headers. Without the variable, the plain package is built."
            )
        shutil.rmtree(folder / "build")
        for path in folder.rglob("*.pyd" if os.name == "nt" else "*.so"):
            build_data["force_include"][str(path)] = path.relative_to(folder).as_posix()
        build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version, build_data, artifact_path):
        if self.scratch:
            self.scratch.cleanup()
