# Each target makes its own virtual environment on first use.
PYTHON ?= python3
TORCH ?= torch==2.13.0
# Many tests wait on sockets, so more workers than cores.
PYTEST_OPTIONS ?= -n 4

.PHONY: demo test lint lint-page windows clean

demo: .venv-demo/installed
	.venv-demo/bin/edge demo

test: .venv/installed
	.venv/bin/pytest $(PYTEST_OPTIONS)

lint: .venv/installed lint-page
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

# Needs Debian's wine and wine64, and micromamba. It takes some minutes, so .ci/run leaves it out.
windows: .venv-demo/installed
	.venv-demo/bin/pip install --quiet pytest uv
	PATH="$(CURDIR)/.venv-demo/bin:$$PATH" .ci/windows

lint-page: .venv/installed node_modules/.package-lock.json
	mkdir -p build
	.venv/bin/python .ci/page_types.py > build/messages.d.ts
	node_modules/.bin/tsc
	node_modules/.bin/biome lint --error-on-warnings

node_modules/.package-lock.json: package-lock.json
	npm ci

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-compile "$(TORCH)" --editable ".[train,test]"
	touch $@

clean:
	rm -rf .venv .venv-* node_modules hubwatch-demo
