PYTHON ?= python3
UV_VERSION := 0.14.1
BIN := .venv/bin
ASSESSMENTS ?= homework-slope quiz-mean exam-inference
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --quiet

.PHONY: report solutions assessments test test-all lint bench docs clean

report: .venv/.installed
	$(BIN)/lecturekit build

solutions: .venv/.installed
	$(BIN)/lecturekit build --edition instructor

assessments: .venv/.installed
	for name in $(ASSESSMENTS); do $(BIN)/lecturekit export $$name || exit; done

test: .venv/.installed-dev
	$(BIN)/pytest -n auto -m "not slow"

test-all: .venv/.installed-dev
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev
	$(INSTALL) --compile-bytecode --editable ".[bench]"
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m benchmarks $(ONLY)

# The files that are generated from the options models.
docs: .venv/.installed
	$(BIN)/python -c "from lecturekit.authoring.kind_reference import format_markdown; print(format_markdown(), end='')" > docs/steps.md
	$(BIN)/lecturekit schema

clean:
	rm -rf build

# A change of Python version replaces the environment.
$(BIN)/uv: .python-version
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 15) and 'lecturekit needs Python 3.15 or later: make PYTHON=/path/to/python')"
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet uv==$(UV_VERSION)
	@touch $@

# Without compiled bytecode, importing the statistics libraries takes over twice as long.
.venv/.installed: pyproject.toml constraints.txt $(BIN)/uv
	@echo "Installing lecturekit and its libraries into .venv"
	$(INSTALL) --compile-bytecode --editable .
	@$(BIN)/python -m compileall -q src
	@touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --compile-bytecode --editable ".[dev]"
	@touch $@
