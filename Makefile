# Needs Python 3.11 or newer. Pick another interpreter with: make PYTHON=python3.12 run
PYTHON ?= python3
BIN := .venv/bin
PACKAGES := $(wildcard packages/*)
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt

.PHONY: run serve test lint lint-web constraints

run: .venv/installed
	$(BIN)/poc run insurance-renewal baseline planner

serve: .venv/installed
	$(BIN)/poc serve

# Without bytecode, every process that a test starts would compile its libraries again.
test: .venv/installed-dev
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-web: node_modules/.installed
	npm run --silent lint

node_modules/.installed: package.json
	npm install --silent --no-package-lock --no-audit --no-fund
	@touch $@

# Pins the newest versions that fit together.
constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev $(addsuffix /pyproject.toml,$(PACKAGES)) pyproject.toml \
		| grep -v -e '^-e ' -e '^strategist-' > constraints.new
	mv constraints.new constraints.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Strategist needs Python 3.11 or newer. Try: make PYTHON=python3.12 run")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/installed: constraints.txt $(addsuffix /pyproject.toml,$(PACKAGES)) | $(BIN)/uv
	$(INSTALL) $(addprefix --editable ,$(PACKAGES))
	@touch $@

.venv/installed-dev: .venv/installed pyproject.toml
	$(INSTALL) --group dev --all-extras --requirements pyproject.toml
	@touch $@
