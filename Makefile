# Needs Python 3.11 to 3.14, git and make. What else a target needs, it installs.

PYTHON ?= python3
UV_VERSION := 0.13.15
UV_HOME := .tools/uv-$(UV_VERSION)
UV := $(UV_HOME)/bin/uv
# onnxruntime has no build for later ones.
export UV_PYTHON ?= >=3.11,<3.15

# `make start` installs outside the checkout, so that clients keep working if it is deleted.
INSTALL_DIR ?= $(HOME)/.local/share/carryover/venv
BIN_DIR ?= $(HOME)/.local/bin
SYNC = UV_PROJECT_ENVIRONMENT="$(INSTALL_DIR)" $(UV) sync --quiet --frozen --no-dev --inexact \
	--no-editable
# The lock can't tell that a system, such as Alpine, has no wheels for these. A dry run can.
LEFT_OUT = $(shell $(SYNC) --dry-run 2>&1 | grep -q onnxruntime && \
	echo $(addprefix --no-install-package=,onnxruntime onnx ml-dtypes pyrage))

PYTEST := .venv/bin/pytest -p tests.support.no_skips --numprocesses auto --maxprocesses 8 \
	--dist worksteal
# The suites that reach the store.
STORE_TESTS := $(wildcard $(addprefix tests/,core indexes truth transfer conversations consolidation))

.PHONY: start test test-postgres check check-install check-platforms check-windows format docs \
	release bench faults clients postgres browser checkers dev

# Install Carryover and connect your clients. Unattended: make start ARGS=--yes
# With the PostgreSQL driver: make start EXTRAS=postgres
start: $(UV)
	$(SYNC) --reinstall-package carryover $(addprefix --extra ,$(EXTRAS)) $(LEFT_OUT)
	@mkdir -p "$(BIN_DIR)"
	ln -sf "$(INSTALL_DIR)/bin/carryover" "$(BIN_DIR)/carryover"
	"$(INSTALL_DIR)/bin/carryover" setup $(ARGS)

# Some of the tests: make test ARGS=tests/clients
test: dev
	$(PYTEST) $(ARGS)

test-postgres: dev postgres
	$(PYTEST) --engine postgres $(or $(ARGS),$(STORE_TESTS))

check: dev
	$(UV) lock --check
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/mypy --platform win32 --cache-dir .mypy_cache/win32
	.venv/bin/mypy --platform darwin --cache-dir .mypy_cache/darwin
	.venv/bin/lint-imports

# `make start`, the wheel and a git URL, each from the last commit and in a scratch home.
check-install: dev checkers
	.ci/check-install $(UV)

# Wheels for each system, the lower bounds, an installation with no models, and the workflow.
check-platforms: dev checkers
	.tools/checkers/bin/actionlint
	.ci/check-platforms $(UV)

# Under Wine. Other tests than the usual: make check-windows ARGS=tests/core/test_learn.py
check-windows: dev
	.ci/check-windows $(UV) $(ARGS)

format: dev
	.venv/bin/ruff check --fix --exit-zero
	.venv/bin/ruff format

docs: dev
	.venv/bin/python -m scripts.reference

release: dev
	.venv/bin/python -m scripts.release

bench: dev
	.venv/bin/python -m benchmarks $(ARGS)

# Kills, full disks, limits and more. One part: make faults ARGS=kills
faults: dev
	.venv/bin/python -m tests.faults $(ARGS)

# The real clients and the MCP inspector (about 1 GB). Without them, their tests are skipped.
clients:
	.ci/install-clients

# PostgreSQL with pgvector, under .tools. Without it, its tests are skipped.
postgres:
	.ci/install-postgres

# Chromium, as a system package. Without it, the web page's browser tests are skipped.
browser:
	.ci/install-browser

# actionlint, PowerShell and the Python that the README names, under .tools.
checkers:
	.ci/install-checkers

dev: $(UV)
	$(UV) sync --quiet --frozen --all-extras
	@# Where Python may not cache bytecode, each process that a test starts would compile it all.
	@.venv/bin/python -m compileall -q src

# Some systems ship Python without venv's pip, and others without a pip of their own.
$(UV):
	$(PYTHON) -m pip install --quiet --target $(UV_HOME) uv==$(UV_VERSION) || { \
		$(PYTHON) -m venv --clear $(UV_HOME) && \
		$(UV_HOME)/bin/pip install --quiet uv==$(UV_VERSION); }
