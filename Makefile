PYTHON ?= python3
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test lint test-browser test-live test-packaging test-model bench fuzz

demo: $(VENV)/demo-ready
	rm -rf build/demo
	$(VENV)/bin/crucible examples --out build/demo >/dev/null
	$(VENV)/bin/crucible check build/demo/library/crucible.toml
	$(VENV)/bin/crucible verify build/demo/library/.crucible

test: lint
	$(VENV)/bin/pytest --numprocesses auto

lint: $(VENV)/test-ready
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

# Needs Chromium and chromedriver.
test-browser: $(VENV)/test-ready
	$(VENV)/bin/pytest tests/browser

# Inspect pins libraries that crucible shares, so it gets an environment of its own.
test-live: $(VENV)/test-ready $(VENV)/inspect/ready
	PATH="$$PATH:$(abspath $(VENV))/inspect/bin" $(VENV)/bin/pytest tests/live

# Needs actionlint.
test-packaging: $(VENV)/test-ready
	$(VENV)/bin/pytest tests/packaging

test-model: $(VENV)/test-ready
	PYTHON=$(VENV)/bin/python MODEL_VENV=$(VENV)/model-server sh tests/model_server/run.sh

bench: $(VENV)/test-ready
	$(VENV)/bin/crucible check benchmarks/crucible.toml

fuzz: $(VENV)/test-ready
	$(VENV)/bin/pip install --quiet atheris
	$(VENV)/bin/python tests/fuzz/run.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/demo-ready: pyproject.toml | $(VENV)/pyvenv.cfg
	$(VENV)/bin/pip install --quiet --editable . pytest coverage
	touch $@

$(VENV)/test-ready: pyproject.toml | $(VENV)/pyvenv.cfg
	$(VENV)/bin/pip install --quiet --editable '.[test]'
	touch $@

$(VENV)/inspect/ready: | $(VENV)/pyvenv.cfg
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet inspect-ai
	touch $@
