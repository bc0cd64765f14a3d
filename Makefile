PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
UNFINISHED := $(VENV)/.unfinished

REQUIRE_RECENT_PYTHON := import platform, sys; sys.version_info >= (3, 11) or sys.exit( \
	"Metacog Explorer needs Python 3.11 or later, and $(PYTHON) is %s. Install a later one, " \
	"and name it: make $(MAKECMDGOALS) PYTHON=python3.12" % platform.python_version())

# The environment is made anew if it is missing, too old or without pip, or its install was cut off.
ENVIRONMENT := $(shell test ! -e $(UNFINISHED) \
	&& $(BIN)/python -c 'import pip; $(REQUIRE_RECENT_PYTHON)' 2>/dev/null || echo new-environment)

# Each core runs tests of its own, so NumPy must not start threads on the others.
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
QUICK_FOLDERS := analyses api charts datasets ingest measures replies table_formats

.PHONY: app test quick-test lint local-model sample screenshots manual simulations speed new-environment

app: $(VENV)/.app
	$(BIN)/metacog app $(ARGS)

test: $(VENV)/.dev
	$(PYTEST) $(ARGS)

quick-test: $(VENV)/.dev
	$(PYTEST) -m "not slow" $(addprefix tests/,$(QUICK_FOLDERS)) $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

local-model: $(VENV)/.app
	$(BIN)/metacog local-model $(ARGS)

sample: $(VENV)/.app
	$(BIN)/python -c "import metacog_core as m; m.simulate().to_csv('sample_data/simulated_study.csv', index=False)"
	$(BIN)/python -c "from metacog_core.datasets.simulator import sample_of_bettors as s; s().to_csv('sample_data/simulated_bettors.csv', index=False)"

screenshots: $(VENV)/.dev
	$(BIN)/python -m tests.support.screenshots

manual: $(VENV)/.dev
	$(BIN)/python -m tests.support.generated_files

simulations: $(VENV)/.app
	$(BIN)/python -m benchmarks.interval_coverage
	$(BIN)/python -m benchmarks.bet_intervals
	$(BIN)/python -m benchmarks.efficiency_recovery
	$(BIN)/python -m benchmarks.planned_power
	$(BIN)/python -m benchmarks.dunning_kruger_errors

speed: $(VENV)/.benchmarks
	$(BIN)/python -m benchmarks.speed $(ARGS)

new-environment:
	@$(PYTHON) -c '$(REQUIRE_RECENT_PYTHON)'
	$(PYTHON) -m venv --clear $(VENV) || { rm -rf $(VENV); exit 1; }
	@touch $(UNFINISHED)

# If the first install fails, the environment goes. If a later one does, what worked is kept.
define install
	$(BIN)/python -m pip install --quiet $(1) || { test ! -e $(UNFINISHED) || rm -rf $(VENV); exit 1; }
	@rm -f $(UNFINISHED)
endef

$(VENV)/.app: pyproject.toml $(ENVIRONMENT)
	$(call install,-r requirements.txt)
	@touch $@

$(VENV)/.dev: pyproject.toml $(ENVIRONMENT)
	$(call install,-e '.[dev]')
	@touch $@ $(VENV)/.app

$(VENV)/.benchmarks: pyproject.toml $(ENVIRONMENT)
	$(call install,-e '.[benchmarks]')
	@touch $@ $(VENV)/.app $(VENV)/.dev
