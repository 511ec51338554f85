# The way in for someone who has nothing installed. After `make setup`, use `invoke`.

PROGRAM ?= game25
PYTHON ?= python3
BIN := .venv/bin
# A 32-bit system may have a 64-bit kernel, whose name would make pip look for the wrong packages.
AS_32_BIT := $(if $(filter 32,$(shell getconf LONG_BIT)),linux32)
PIP := $(AS_32_BIT) $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: help run test test-editor portable setup docker
.SILENT:
MAKEFLAGS += --no-print-directory

help:
	echo "make run      play game25, or PROGRAM=twentyone, or PROGRAM=your/file.s"
	echo "make test     lint, types and tests"
	echo "make test-editor  drive the extension for VS Code in code-server, which must be on PATH"
	echo "make portable build the wheels, and test them with no binutils or QEMU"
	echo "make setup    install everything but the browser that the tests drive"
	echo "make docker   run the tests in a container"

run:
	scripts/packages install games
	$(MAKE) .venv/has-asmlab
	$(BIN)/invoke run "$$PROGRAM"
export PROGRAM

test: setup
	$(MAKE) .venv/has-browser-tools
	scripts/browser $(BIN)/python
	$(BIN)/deno lint
	$(BIN)/invoke lint test

test-editor: setup
	$(MAKE) .venv/has-browser-tools
	scripts/browser $(BIN)/python
	$(BIN)/invoke extension
	$(BIN)/pytest editors/vscode/tests

portable: setup
	$(BIN)/invoke package
	$(BIN)/invoke portable

setup:
	scripts/packages install all
	$(MAKE) .venv/has-dev-tools

docker:
	scripts/container

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10) and "asmlab: needs Python 3.10 or later; pass PYTHON=python3.10")'
	echo "asmlab: creating .venv" >&2
	$(PYTHON) -m venv .venv

.venv/has-asmlab: pyproject.toml | $(BIN)/pip
	echo "asmlab: installing into .venv" >&2
	$(PIP) --editable . >&2
	touch $@

.venv/has-dev-tools: pyproject.toml | $(BIN)/pip
	echo "asmlab: installing into .venv, with the development tools" >&2
	$(PIP) --editable '.[dev]' >&2
	touch $@ .venv/has-asmlab

.venv/has-browser-tools: pyproject.toml | $(BIN)/pip
	echo "asmlab: installing into .venv the tools that test the page" >&2
	$(PIP) --editable '.[browser]' >&2
	touch $@
