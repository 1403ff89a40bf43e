PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: demo install tools test test-slow lint bench

demo: .venv/.installed  # make demo ARGS="--port 8080 --simulate"
	@exec $(BIN)/python manage.py demo $(ARGS)

install: .venv/.installed

tools:  # an S3 server and Docker Compose, for the tests that skip without them
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools --channel conda-forge \
		seaweedfs=4.18 docker-compose=5

test: .venv/.installed-test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "not slow" $(ARGS)

test-slow: .venv/.installed-test  # real processes, and learning that takes a while
	$(BIN)/python -m pytest -m slow $(ARGS)

lint: .venv/.installed-test .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-test  # make bench ONLY="rollout console"
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Basalt Arena needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

# On Linux, PyPI's torch is the CUDA build. TORCH_INDEX names another source: docs/deployment.md.
.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv. The first time takes a few minutes."
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	$(BIN)/python -m worlds.voxel
	@touch $@

.venv/.installed-%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
