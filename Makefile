PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo up test lint bench chaos

demo: .venv/.core
	$(BIN)/matchmaker demo

up: .venv/.http
	$(BIN)/matchmaker up

test: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.lint_lua

bench: .venv/.dev
	$(BIN)/python -m benchmarks

chaos: .venv/.dev
	$(BIN)/python -m tests.chaos

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.http: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[http]'
	touch $@ .venv/.core

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[http,dev]'
	touch $@ .venv/.core .venv/.http
