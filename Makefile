# Each target makes its own virtual environment, so Python 3.11+ and make are all that is needed.
PYTHON ?= python3
TEST_VENV ?= .venv-test
PYTEST_FLAGS ?= -n auto -m "not slow and not release"
DOCS ?= docs

.PHONY: run test bench

run: .venv-run/ready
	@.venv-run/bin/streamchunk chunk README.md --format text

test: $(TEST_VENV)/ready
	$(TEST_VENV)/bin/python -m pytest $(PYTEST_FLAGS)

bench: .venv-bench/ready
	.venv-bench/bin/python benchmarks/speed.py $(DOCS)

.venv-run/ready: EXTRAS =
$(TEST_VENV)/ready: EXTRAS = [test]
.venv-bench/ready: EXTRAS = [bench]

%/ready: pyproject.toml
	$(PYTHON) -m venv $*
	$*/bin/python -m pip install --quiet --editable '.$(EXTRAS)'
	@touch $@
