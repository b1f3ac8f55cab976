PYTHON ?= python3
VENV ?= .venv
JOBS ?= 2
PORT ?= 8000
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
NODE_TOOLS := tests/site/node_modules

# LightGBM's threads spin as they wait, which would starve the other workers.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n $(JOBS)

# Numba's cache misses an edit to a function that is called from another file, so tests start
# from an empty one.
FRESH_CACHE = cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && NUMBA_CACHE_DIR=$$cache

# The oldest x86-64 processor that we can imitate, on one thread.
PORTABLE := NUMBA_NUM_THREADS=1 NUMBA_CPU_NAME=generic \
	NPY_DISABLE_CPU_FEATURES="X86_V3 X86_V4 AVX512_ICL AVX512_SPR" \
	GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F

.PHONY: help book serve pdf lab torch notebooks lint lint-site test test-trec test-torch test-site \
	test-changed test-portable test-seeds bench lock check-wheels clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' Makefile

book: $(INSTALLED) ## Build the site in _build/html from the stored outputs
	rm -rf _build
	$(BIN)/jupyter-book build . --warningiserror --keep-going

serve: book ## Build the site and serve it on this machine, where its Run buttons work
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

pdf: book $(INSTALLED)-site ## Print the book to _build/book.pdf, with chromium or CHROMIUM
	$(BIN)/python _tools/print_book.py _build/book.pdf

lab: $(INSTALLED) ## Open the book in JupyterLab
	$(BIN)/jupyter-lab --config=.jupyter/jupyter_lab_config.py

torch: $(INSTALLED)-torch ## Install PyTorch and transformers, which section 17 needs

notebooks: $(INSTALLED) ## Rerun the notebooks, or those in NOTEBOOKS, and store their outputs
	$(BIN)/python _tools/rerun_notebooks.py $(NOTEBOOKS)

lint: $(INSTALLED) ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-site: $(NODE_TOOLS) ## Check the site's scripts and styles (needs npm)
	cd book && ../$(NODE_TOOLS)/.bin/biome ci --error-on-warnings _static

test: lint ## Lint, run the unit tests, and check the notebooks' stored outputs
	$(FRESH_CACHE) $(PYTEST) --dist loadscope --nbval

test-trec: $(INSTALLED)-trec ## Compare the metrics with trec_eval's
	$(BIN)/pytest tests/trec

test-torch: torch ## Test the PyTorch losses
	$(BIN)/pytest tests/pytorch

test-site: lint-site book $(INSTALLED)-site ## Test the site and JupyterLab in chromium or CHROMIUM
	$(PYTEST) tests/site

test-changed: $(INSTALLED) ## Rerun the notebooks with changed inputs
	$(PYTEST) tests/changed

test-portable: $(INSTALLED) ## Check the stored outputs without AVX2 or FMA (x86-64 Linux)
	$(FRESH_CACHE) $(PORTABLE) $(PYTEST) --dist loadscope --nbval tests/portable notebooks \
		--ignore notebooks/17_text.ipynb

test-seeds: $(INSTALLED) ## Check the experiments' conclusions across random seeds (slow)
	$(BIN)/pytest tests/seeds

bench: $(INSTALLED)-bench ## Time the library beside its peers; BENCH holds its arguments
	$(BIN)/python -m benchmarks $(BENCH)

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

$(NODE_TOOLS): tests/site/package.json
	cd tests/site && npm install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@
