# `make book` and `make test` do their own set-up, given Python 3.11 or later.
PYTHON ?= python3
NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
# The pins have wheels up to Python 3.15. A later one takes the newest versions.
PINNED := import sys; sys.version_info < (3, 16) and print("--constraint constraints.txt")
INSTALL = $(BIN)/python -m pip install --quiet $$($(BIN)/python -c '$(PINNED)') --editable

ifeq ($(CONDA_DEFAULT_ENV),topk) # made from environment.yml, which has installed everything
BIN := $(CONDA_PREFIX)/bin
else
BIN := .venv/bin
FOR_BOOK := .venv/.book
FOR_TESTS := .venv/.tests
endif

.PHONY: book pdf serve test quick lint bench readme browser pins clean

book: $(FOR_BOOK) ## run the notebooks and build _build/html
	$(BIN)/topk build $(OPTIONS)

pdf: browser ## the same, with _build/html/book.pdf
	$(BIN)/topk build --pdf $(OPTIONS)

serve: book ## read it, with the lab, at http://127.0.0.1:8000
	$(BIN)/topk serve

test: $(FOR_TESTS) browser ## every test; builds the book through the cache
	$(BIN)/pytest

quick: $(FOR_TESTS) ## the tests that need no built book and no browser
	$(BIN)/pytest -m "not slow"

lint: $(FOR_TESTS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(FOR_TESTS) ## speed against the baselines, and the long statistical checks
	$(INSTALL) ".[bench]"
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done

readme: book ## copy the opening picture and the headline figures into the README
	$(BIN)/python benchmarks/readme.py _build/html

browser: $(FOR_BOOK) # without one, the browser's tests are skipped, except in CI
	-@test -n "$$TOPK_CHROMIUM" || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium

pins: ## pin the newest versions that fit pyproject.toml; needs uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

clean:
	rm -rf _build

# A .venv that cannot serve, because its Python is too old or it has no pip, is made again.
.venv/.book: pyproject.toml constraints.txt
	@.venv/bin/python -c 'import pip; $(NEW_ENOUGH)' 2>/dev/null || { \
		$(PYTHON) -c '$(NEW_ENOUGH)' || { \
			echo "This needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) -V 2>&1)."; \
			echo "Name a newer one, as in: make book PYTHON=python3.13"; exit 1; } >&2; \
		echo "Making .venv with $(PYTHON)"; $(PYTHON) -m venv --clear .venv; }
	$(INSTALL) ".[book]"
	touch $@

.venv/.tests: .venv/.book
	$(INSTALL) ".[book,dask,dev]"
	touch $@
