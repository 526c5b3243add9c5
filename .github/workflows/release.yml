# Builds a version's files and keeps them as the run's artifacts. Nothing is published.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  checks:
    name: The compiled build, Firefox, the other Pythons and the widest sweeps
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.14
            3.13
            3.12
            3.11
      - run: bash .ci/release

  plain:
    name: The sdist and the plain wheel
    needs: checks
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Check that the tag names the package's version
        run: test "$GITHUB_REF_NAME" = "v$(python -c 'import streamchunk; print(streamchunk.__version__)')"
      - run: python -m pip install build
      - run: python -m build --outdir dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist-and-plain-wheel
          path: dist/
          if-no-files-found: error

  compiled:
    name: Compiled wheels on ${{ matrix.os }}
    needs: plain
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip install "cibuildwheel>=4,<5"
      # The Pythons, STREAMCHUNK_COMPILE and the tests are set in pyproject.toml.
      - run: python -m cibuildwheel --output-dir wheelhouse
      - uses: actions/upload-artifact@v4
        with:
          name: compiled-wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
          if-no-files-found: error
