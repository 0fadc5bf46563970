# `make book` and `make test` do their own set-up, given Python 3.11 or later.
PYTHON ?= python3

ifeq ($(CONDA_DEFAULT_ENV),topk) # made from environment.yml, which has installed everything
BIN := $(CONDA_PREFIX)/bin
else
BIN := .venv/bin
READY := .venv/.ready
endif

.PHONY: book pdf serve test quick lint bench readme browser pins clean

book: $(READY) ## run the notebooks and build _build/html
	$(BIN)/topk build $(OPTIONS)

pdf: browser ## the same, with _build/html/book.pdf
	$(BIN)/topk build --pdf $(OPTIONS)

serve: book ## read it, with the lab, at http://127.0.0.1:8000
	$(BIN)/topk serve

test: browser ## every test; builds the book through the cache
	$(BIN)/pytest

quick: $(READY) ## the tests that need no built book and no browser
	$(BIN)/pytest -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY) ## speed against the baselines, and the long statistical checks
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[bench]"
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done

readme: book ## copy the opening picture and the headline figures into the README
	$(BIN)/python benchmarks/readme.py _build/html

browser: $(READY) # without one, the browser's tests are skipped, except in CI
	-@test -n "$$TOPK_CHROMIUM" || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome || $(BIN)/playwright install chromium

pins: ## pin the newest versions that fit pyproject.toml; needs uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file constraints.txt

clean:
	rm -rf _build

.venv/.ready: pyproject.toml constraints.txt
	test -x .venv/bin/python || $(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --constraint constraints.txt --editable ".[book,dask,dev]"
	touch $@
