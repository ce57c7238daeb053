PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python
# pytest would rewrite the assertions of every package that ships a plugin, ours included, in each worker.
PYTEST := $(BIN)/pytest -q --disable-plugin-autoload -p xdist -n auto

.PHONY: bench bench-bugs bench-diff run test test-evm test-forge test-install test-lowest test-slow test-verdicts lint

run: $(READY)
	$(BIN)/symdb --demo

test: $(READY)
	$(PYTEST) -m "not slow"

# The longest sweeps, for which CI has no time.
test-slow: $(READY)
	$(PYTEST) -m slow

# Installs a wheel and a git URL outside the checkout, and uses them.
test-install: $(BIN)/uv
	$(BIN)/python -m tests.install.check_install

# Installs the oldest release of each dependency that pyproject.toml allows, and pytest 6, and uses them.
test-lowest: $(BIN)/uv
	$(BIN)/python -m tests.install.check_lowest

# Fails on any false verdict for the Python functions whose labels are known. It is too slow for CI.
test-verdicts: $(READY)
	$(BIN)/python tests/benchmarks/python_verdicts.py tests/benchmarks/programs/python
	$(BIN)/python tests/benchmarks/python_verdicts.py tests/benchmarks/programs/unseen

EVM_TESTS := $(addprefix tests/svm/languages/solidity/evm/,confirmations.py sequences.py differential.py)
# Compares Solidity's predictions with solc and an EVM. It needs npm.
test-evm: $(VENV)/.installed-evm build/evm/node_modules/solc
	$(PYTEST) -m "not slow" $(EVM_TESTS)

# Has the real forge run exported tests, and runs the EVM's slow tests. It needs npm, and CI has no time for it.
test-forge: $(VENV)/.installed-evm build/evm/node_modules/solc build/forge/node_modules/.bin/forge
	$(PYTEST) tests/svm/languages/solidity/export/forge.py
	$(PYTEST) -m slow $(EVM_TESTS)

build/forge/node_modules/.bin/forge:
	mkdir -p build/forge
	npm install --prefix build/forge --no-package-lock --no-audit --no-fund --silent @foundry-rs/forge@1.7.1

$(VENV)/.installed-evm: $(READY)
	$(INSTALL) -e '.[evm]'
	touch $@

build/evm/node_modules/solc:
	mkdir -p build/evm
	npm install --prefix build/evm --no-package-lock --no-audit --no-fund --silent solc@0.8.39

# BUGS, MINEPUMP and APPS name folders; docs/benchmarks.md says which.
# HALMOS names a checkout of a16z/halmos; tests/benchmarks/halmos_suite.py says which. HALMOS_PROGRAM is timed on it.
# CONTRACTS names packages of functions with contracts; tests/benchmarks/contracts.py says which.
BUGS ?= tests/data/python
bench: $(READY) .venv-crosshair/.installed .venv-atheris/.installed
	$(BIN)/python tests/benchmarks/speed.py --crosshair .venv-crosshair/bin/python --bugs "$(BUGS)" \
		$(if $(MINEPUMP),--minepump "$(MINEPUMP)")
	$(BIN)/python tests/benchmarks/concrete.py
	$(BIN)/python tests/benchmarks/growth.py
	$(BIN)/python tests/benchmarks/parsers.py --atheris .venv-atheris/bin/python
	$(BIN)/python tests/benchmarks/python_verdicts.py tests/benchmarks/programs/branches
	$(if $(APPS),$(BIN)/python tests/benchmarks/applications.py $(APPS))
	$(if $(HALMOS),$(BIN)/python tests/benchmarks/halmos_suite.py "$(HALMOS)" $(if $(HALMOS_PROGRAM),--halmos "$(HALMOS_PROGRAM)"))
	$(if $(CONTRACTS),$(BIN)/python tests/benchmarks/contracts.py $(CONTRACTS) --crosshair .venv-crosshair/bin/python)

# Installs the broken and the fixed release of each package under SHIPPED.
SHIPPED ?= build/shipped
bench-bugs: $(READY)
	$(BIN)/python tests/benchmarks/shipped_bugs.py "$(SHIPPED)"

# FIXES holds a clone of each repository in tests/benchmarks/fix_commits.toml, as OWNER+NAME.
bench-diff: $(READY) .venv-fixes/.installed
	$(if $(FIXES),,$(error Name the folder of clones: make bench-diff FIXES=FOLDER))
	$(BIN)/python tests/benchmarks/fix_commits.py "$(FIXES)" --python .venv-fixes/bin/python

.venv-fixes/.installed:
	$(PYTHON) -m venv .venv-fixes
	.venv-fixes/bin/pip install --quiet --disable-pip-version-check typing-extensions
	touch $@

.venv-crosshair/.installed:
	$(PYTHON) -m venv .venv-crosshair
	.venv-crosshair/bin/pip install --quiet --disable-pip-version-check crosshair-tool deal icontract regex
	touch $@

.venv-atheris/.installed:
	$(PYTHON) -m venv .venv-atheris
	.venv-atheris/bin/pip install --quiet --disable-pip-version-check atheris
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(READY): pyproject.toml | $(BIN)/uv
	$(INSTALL) -e '.[dev,dask]'
	$(BIN)/python -m compileall -q -j 0 svm serialization symdb_recorder tui
	touch $@
