PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint docs bench bench-anchors

demo: .venv/installed
	@$(BIN)/python tests/demo.py

# If GitHub's schema cannot be fetched, the tests that need it are skipped, or fail in CI.
test: .venv/installed
	-PYTHONPATH=tests $(BIN)/python -m fake_github.specs
	$(BIN)/python -m pytest --numprocesses auto

lint: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict gitreview
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m gitreview.cli.reference docs

bench: .venv/installed
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/speed.py

SCORE = $(BIN)/python tests/benchmarks/anchors/score.py tests/benchmarks/anchors/cases.jsonl
bench-anchors: .venv/installed
	$(SCORE) --min-right 97 --max-misplaced 0.5 --min-exact 95 --min-class-right 92
	$(SCORE) --without-blobs --min-right 85 --max-misplaced 1.5

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@
