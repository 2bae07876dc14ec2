# Each search runs at most once, and only when an environment has to be made.
PYTHON ?= $(eval PYTHON := "$(shell sh devtools/find_python.sh)")$(PYTHON)
OLDEST_PYTHON ?= $(eval OLDEST_PYTHON := "$(shell sh devtools/find_python.sh 3.11)")$(OLDEST_PYTHON)
BIN := .venv/bin
INSTALL ?= $(BIN)/python -m pip install
LOWEST := .venv-lowest
EXTRAS ?= dev
SCRIPTS_AND_STYLES := 'assets/**/*.{js,ts,css}' benchmarks/*.js

.PHONY: run test test-lowest check format bench screenshots figures published glitch

run: .venv/app.stamp
	$(BIN)/tokviz $(ARGS)

test: .venv/dev.stamp
	$(BIN)/pytest $(ARGS)

# Builds and tests with the lowest version of Python and of each package that pyproject.toml allows.
# EXTRAS="dev verify" adds PyTorch, which on Linux is several GB.
test-lowest:
	$(OLDEST_PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install uv
	$(LOWEST)/bin/uv pip install --python $(LOWEST) --resolution lowest-direct \
		--requirements pyproject.toml $(EXTRAS:%=--extra %)
	$(LOWEST)/bin/pip install --no-deps --no-build-isolation .
	$(LOWEST)/bin/pytest $(ARGS)

# Needs Node.js, for the JavaScript.
check: .venv/dev.stamp node_modules/stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx tsc --project jsconfig.json
	npx prettier --check $(SCRIPTS_AND_STYLES)

format: .venv/dev.stamp node_modules/stamp
	$(BIN)/ruff format .
	npx prettier --log-level warn --write $(SCRIPTS_AND_STYLES)

bench: .venv/dev.stamp
	$(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/dev.stamp
	$(BIN)/python -m devtools.screenshots

# Both need FLORES-200, which they find in TOKVIZ_DATA_DIR or download.
figures: .venv/dev.stamp
	$(BIN)/python -m devtools.flores_figures

published: .venv/dev.stamp
	$(BIN)/python -m devtools.published_totals $(ARGS)

# Needs PyTorch: .venv/bin/pip install --editable '.[verify]'
glitch: .venv/dev.stamp
	$(BIN)/python -m devtools.glitch_figures

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"tokviz needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/app.stamp: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/dev.stamp: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/app.stamp

node_modules/stamp: package.json
	npm install --no-audit --no-fund
	touch $@
