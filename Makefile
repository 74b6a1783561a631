PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup

.PHONY: run test test-all lint browser site gpu-check

run: .venv/installed
	$(BIN)/streamlit run app.py

test: .venv/developing browser
	$(PYTEST) -m "not slow" --hypothesis-profile quick

test-all: .venv/developing browser
	$(PYTEST) --cov

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The course, the lectures and the manual as static pages, in the folder site/.
site: .venv/installed
	OMP_NUM_THREADS=1 $(BIN)/python -m scripts.site site

# Needs an NVIDIA GPU, and fails without one.
gpu-check: .venv/developing
	$(BIN)/python -m benchmarks.gpu

# Uses the Chromium or Chrome that is there. Otherwise Playwright fetches one.
browser: .venv/developing
	$(BIN)/python -m tests.support.browsers || $(BIN)/playwright install chromium

.venv/installed: requirements.txt constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/developing: .venv/installed pyproject.toml
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@
