# Everything here sets up its own environment, in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: interface demo test slow lint wheel lowest thorough bench

demo: .venv/.installed
	$(BIN)/counterplay solve leduc

test: .venv/.installed-dev
	$(BIN)/pytest -n auto --dist loadfile -m "not slow"

slow: .venv/.installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m slow

lint: .venv/.installed-dev node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

interface: .venv/.installed-dev
	$(BIN)/python scripts/api_reference.py
	PYTHONPATH=tests/support $(BIN)/python tests/project/test_interface.py

wheel:
	$(PYTHON) scripts/check_installs.py

# The lowest version of each dependency that pyproject.toml allows, with today's test tools.
lowest: .venv/.installed-dev
	$(BIN)/python scripts/lowest_versions.py > .venv/lowest.txt
	$(PYTHON) -m venv --clear .venv/lowest
	.venv/lowest/bin/pip install -q -c .venv/lowest.txt -e ".[dev]"
	.venv/lowest/bin/pytest -n auto $(TESTS)

thorough: .venv/.installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --thorough
	NUMBA_BOUNDSCHECK=1 $(BIN)/python tests/support/fuzzing.py 120

# LiteEFG compiles for some minutes. Its races are left out if that fails.
bench: .venv/.installed-dev
	$(BIN)/pip install -q -c constraints.txt donksolver
	-$(BIN)/pip install -q -c constraints.txt liteefg
	for name in traversal sampling graph workbench networks spots quick seats three_way machine holdem cluster page leaf_values scaling; do $(BIN)/python benchmarks/$$name.py || exit 1; done

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund --silent
	touch $@
