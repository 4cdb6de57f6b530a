PYTHON ?= python3
BIN := .venv/bin
SLOW_TESTS := chaos clients dashboard fairness generated matching rules store faults/test_processes.py faults/test_replicas.py faults/test_topologies.py \
	http/test_fuzzing.py monitoring/test_prometheus.py

CLIENT := clients/typescript
DUEL := examples/playable-duel
# Its files with `// @ts-check` have their types checked.
CONSOLE := matchmaker/http/static
# Without npm, the tests of the TypeScript client and of its example are skipped.
JAVASCRIPT := $(if $(shell command -v npm),$(CLIENT)/dist $(DUEL)/node_modules tests/generated/node_modules)

.PHONY: demo up duel types test test-oldest lint bench chaos

demo: .venv/.core
	$(BIN)/matchmaker demo

up: .venv/.http
	$(BIN)/matchmaker up

duel: .venv/.http $(CLIENT)/dist $(DUEL)/node_modules
	PATH="$(CURDIR)/$(BIN):$$PATH" node $(DUEL)/start.js $(PORT)

types: .venv/.http $(CLIENT)/node_modules
	$(BIN)/matchmaker config schema > matchmaker.schema.json
	$(BIN)/python -m matchmaker.http.openapi > .venv/openapi.json
	npm --prefix $(CLIENT) run -s generate -- "$(CURDIR)/.venv/openapi.json" src/schema.ts

test: .venv/.dev $(JAVASCRIPT)
	$(BIN)/pytest -q -n 2 --dist loadfile

# At the lower bounds of pyproject.toml. It leaves out the slow tests, which are of our own code.
test-oldest: .venv/oldest/.installed
	.venv/oldest/bin/pytest -q -n 2 --dist loadfile $(addprefix --ignore=tests/,$(SLOW_TESTS))

lint: .venv/.dev $(CLIENT)/dist $(DUEL)/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.lint_lua
	npm --prefix $(CLIENT) run -s lint
	npm --prefix $(DUEL) run -s lint
	$(DUEL)/node_modules/.bin/eslint -c $(DUEL)/eslint.config.js $(CONSOLE)
	$(DUEL)/node_modules/.bin/tsc --allowJs --noEmit --target es2023 --module preserve $(CONSOLE)/main.js
	test -z "$$(gofmt -l tests/generated/go)"
	dotnet format whitespace --folder --verify-no-changes tests/generated --exclude node_modules
	dotnet format whitespace --folder --verify-no-changes clients/unity
	dotnet format whitespace --folder --verify-no-changes tests/clients/unity/game
	dotnet build tests/clients/unity/game --disable-build-servers -v q

bench: .venv/.dev
	$(BIN)/python -m benchmarks

chaos: .venv/.dev
	$(BIN)/python -m tests.chaos

%/node_modules: %/package-lock.json
	cd $* && npm ci --silent
	touch $@

$(CLIENT)/dist: $(CLIENT)/node_modules $(wildcard $(CLIENT)/src/*.ts)
	npm --prefix $(CLIENT) run -s build
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[history]'
	touch $@

.venv/.http: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[http,history]'
	touch $@ .venv/.core

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install -q -c constraints.txt -e '.[http,history,dev]'
	touch $@ .venv/.core .venv/.http

.venv/oldest/.installed: pyproject.toml constraints.txt .ci/lower_bounds.py
	$(PYTHON) -m venv --clear .venv/oldest
	$(PYTHON) .ci/lower_bounds.py > .venv/oldest/requirements.txt
	.venv/oldest/bin/pip install -q -r .venv/oldest/requirements.txt -e .
	touch $@
