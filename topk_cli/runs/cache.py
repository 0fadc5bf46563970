"""Running the whole book side by side, and only the notebooks whose results are not kept."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import nbformat
from tqdm import tqdm

from topk_cli.runs import files
from topk_cli.runs.execute import BuildError, execute
from topk_cli.runs.run import Run, code_cells
from topk_cli.runs.sources import LIBRARY, Book, Page

_PACKAGES = ["choix", "ipython", "matplotlib", "numpy", "pandas", "pyarrow", "scipy", "seaborn"]


def execute_all(book: Book, values: Mapping[str, dict[str, Any]]) -> list[Run]:
    """Run every notebook that the cache does not hold. One that fails stops none of the others."""

    def attempt(page: Page) -> Run | BuildError:
        try:
            return _through_cache(page, values[page.name], book.cache)
        except (BuildError, ValueError) as error:
            return BuildError(error)

    # The short opening chapters go last, so that the cores finish together. The spare thread uses
    # the time in which a kernel waits to start or stop.
    with ThreadPool((os.cpu_count() or 1) + 1) as pool:
        pending = pool.imap_unordered(attempt, reversed(book.notebooks.values()))
        done = list(tqdm(pending, "notebooks", len(values), leave=False, disable=None))
    if errors := [str(result) for result in done if isinstance(result, BuildError)]:
        raise BuildError("\n\n".join(errors))
    runs = (result for result in done if isinstance(result, Run))
    return sorted(runs, key=lambda run: book.order.index(run.page.name))


def _through_cache(page: Page, values: dict[str, Any], cache: Path) -> Run:
    slot = "default" if values == page.values({}) else "custom"
    path, key = cache / "notebooks" / f"{page.name}.{slot}.json", _key(page, values)
    with suppress(OSError, ValueError, TypeError, KeyError):  # absent or damaged: run it again
        saved = json.loads(path.read_bytes())
        if saved["key"] == files.fingerprint(key, saved["outputs"]):
            return Run(page, values, saved["outputs"])
    tqdm.write(f"running {page.name}", sys.stderr)
    run = execute(page, values)
    if key == _key(page, values) and not run.records("provisional"):
        files.write(
            path, json.dumps({"key": files.fingerprint(key, run.outputs), "outputs": run.outputs})
        )
    return run


def _key(page: Page, values: dict[str, Any]) -> str:
    """A hash of all that a notebook's outputs depend on, which its prose is not."""
    code = [cell.source for cell in code_cells(nbformat.reads(page.text, 4))]
    library = files.digests(LIBRARY, "*.py")
    named = (Path(value).expanduser() for value in values.values() if isinstance(value, str))
    data = [files.digest(path) for path in named if path.is_file()]
    versions = [sys.version, *map(metadata.version, _PACKAGES)]
    return files.fingerprint(code, values, library, data, versions)
