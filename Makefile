PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# Numba's cache misses an edit to a function that is called from another file, so tests start
# from an empty one.
FRESH_CACHE = cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && NUMBA_CACHE_DIR=$$cache

# The oldest x86-64 processor that we can imitate, on one thread.
PORTABLE := OMP_NUM_THREADS=1 NUMBA_NUM_THREADS=1 NUMBA_CPU_NAME=generic \
	NPY_DISABLE_CPU_FEATURES="X86_V3 X86_V4 AVX512_ICL AVX512_SPR" \
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F

.PHONY: help book lab notebooks lint test test-trec test-site test-portable test-seeds bench \
	lock check-wheels clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

book: $(INSTALLED) ## Build the site in _build/html from the stored outputs
	rm -rf _build
	$(BIN)/jupyter-book build . --warningiserror --keep-going

lab: $(INSTALLED) ## Open the notebooks in JupyterLab
	$(BIN)/jupyter-lab --config=.jupyter/jupyter_lab_config.py

notebooks: $(INSTALLED) ## Rerun the notebooks, or those in NOTEBOOKS, and store their outputs
	$(BIN)/python _tools/rerun_notebooks.py $(NOTEBOOKS)

lint: $(INSTALLED) ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint ## Lint, run the unit tests, and check the notebooks' stored outputs
	$(FRESH_CACHE) $(BIN)/pytest --nbval

test-trec: $(INSTALLED)-trec ## Compare the metrics with trec_eval's
	$(BIN)/pytest tests/trec

test-site: book $(INSTALLED)-site ## Test the site and JupyterLab in chromium, or in CHROMIUM
	$(BIN)/pytest tests/site

test-portable: $(INSTALLED) ## Check the stored outputs without AVX2 or FMA (x86-64 Linux)
	$(FRESH_CACHE) $(PORTABLE) $(BIN)/pytest --nbval -n 2 --dist loadscope tests/portable notebooks

test-seeds: $(INSTALLED) ## Check the experiments' conclusions across random seeds (slow)
	$(BIN)/pytest tests/seeds

bench: $(INSTALLED)-bench ## Time the library beside its peers
	$(BIN)/python -m benchmarks

lock: $(INSTALLED) ## Update requirements.txt from pyproject.toml, keeping the pins that fit
	$(PIP_INSTALL) uv
	echo '-e .[notebooks,references,book,test]' | $(BIN)/uv pip compile - --quiet --universal \
		--python-version 3.11 --fork-strategy fewest --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.txt

check-wheels: $(INSTALLED) ## Check that every pin has a wheel on Linux, macOS and Windows
	$(PIP_INSTALL) uv
	for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin windows; do \
		for python in 3.11 3.12 3.13; do \
			echo "$$platform, Python $$python"; \
			grep -v '^-e' requirements.txt | $(BIN)/uv pip compile - --quiet --only-binary :all: \
				--python-platform $$platform --python-version $$python > /dev/null || exit 1; \
		done; \
	done

clean: ## Remove the built site
	rm -rf _build

$(INSTALLED): requirements.txt pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) -r requirements.txt
	touch $@

$(INSTALLED)-%: requirements-%.txt $(INSTALLED)
	$(PIP_INSTALL) -r requirements.txt -r $<
	touch $@
