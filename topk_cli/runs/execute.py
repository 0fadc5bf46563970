"""Running notebooks through papermill: one at a time, or side by side behind a cache."""

from __future__ import annotations

import base64
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from tqdm import tqdm

from topk_cli.runs import files, parameters
from topk_cli.runs.sources import LIBRARY, Book, Page, has_tag
from topk_lib.publish.claims import Check
from topk_lib.publish.page import RECORD

Outputs = list[list[dict[str, Any]]]  # those of each code cell

_PACKAGES = ["choix", "ipython", "matplotlib", "numpy", "pandas", "pyarrow", "scipy", "seaborn"]


class BuildError(RuntimeError):
    """A notebook or Sphinx failed, and nothing was written."""


@dataclass(frozen=True)
class Run:
    """A notebook, the values that it ran with, and what came out."""

    page: Page
    values: dict[str, Any]
    outputs: Outputs

    def records(self, kind: str) -> list[Any]:
        found = (record(output) for cell in self.outputs for output in cell)
        return [r[kind] for r in found if r.get(kind)]

    @property
    def checks(self) -> list[Check]:
        return self.records("check")

    @property
    def failures(self) -> list[Check]:
        """At the defaults every check must be supported; elsewhere none may be refuted."""
        strict = self.values == self.page.values({})
        failing = {"refuted", "inconclusive"} if strict else {"refuted"}
        return [check for check in self.checks if check["verdict"] in failing]

    def notebook(self) -> Any:
        """The source with its outputs, and the values used in its one ``parameters`` cell."""
        notebook = nbformat.reads(self.page.text, 4)
        for count, (cell, outputs) in enumerate(zip(_code(notebook), self.outputs, strict=True), 1):
            cell.update(execution_count=count, outputs=[nbformat.from_dict(o) for o in outputs])
            if has_tag(cell, "parameters"):
                cell.source = parameters.rewrite(cell.source, self.values)
        return notebook


def record(output: Mapping[str, Any]) -> dict[str, Any]:
    """What ``topk_lib.publish.page`` left in an output."""
    return dict(output.get("metadata", {}).get(RECORD, {}))


def figure_files(output: Mapping[str, Any]) -> dict[str, bytes]:
    """A figure's output as files: ``LABEL.png``, ``.svg``, ``.pdf`` and ``.csv``."""
    figure = record(output)["figure"]
    encoded = {"png": output["data"]["image/png"], **figure["files"]}
    return {f"{figure['label']}.{suffix}": base64.b64decode(encoded[suffix]) for suffix in encoded}


def execute(page: Page, values: dict[str, Any], *, progress: bool = False) -> Run:
    """Run a notebook in the current folder, with this Python."""
    try:
        notebook = papermill.execute_notebook(
            nbformat.reads(page.text, 4),
            None,
            values,
            kernel_name="python3",
            kernel_manager_class=_ThisPython,
            progress_bar=progress and {"desc": page.name, "leave": False},
            start_timeout=300,
        )
    except papermill.PapermillExecutionError as error:
        raise BuildError(
            f"{page.name} failed:\n{error.ename}: {error.evalue}\nin\n{error.source}"
        ) from None
    except DeadKernelError:
        raise BuildError(f"{page.name} failed: its Python died, perhaps out of memory") from None
    cells = (cell for cell in _code(notebook) if not has_tag(cell, "injected-parameters"))
    # stderr holds progress bars, which differ from run to run.
    return Run(page, values, [[o for o in c.outputs if o.get("name") != "stderr"] for c in cells])


def execute_all(book: Book, values: Mapping[str, dict[str, Any]]) -> list[Run]:
    """Run every notebook that the cache does not hold. One that fails stops none of the others."""

    def attempt(page: Page) -> Run | BuildError:
        try:
            return _through_cache(page, values[page.name], book.cache)
        except BuildError as error:
            return error

    with ThreadPool() as pool:
        pending = pool.imap_unordered(attempt, book.notebooks.values())
        done = list(tqdm(pending, "notebooks", len(values), leave=False, disable=None))
    if errors := [str(result) for result in done if isinstance(result, BuildError)]:
        raise BuildError("\n\n".join(errors))
    runs = (result for result in done if isinstance(result, Run))
    return sorted(runs, key=lambda run: book.order.index(run.page.name))


def _through_cache(page: Page, values: dict[str, Any], cache: Path) -> Run:
    slot = "default" if values == page.values({}) else "custom"
    path, key = cache / "notebooks" / f"{page.name}.{slot}.json", _key(page, values)
    if path.is_file() and (saved := json.loads(path.read_bytes()))["key"] == key:
        return Run(page, values, saved["outputs"])
    tqdm.write(f"running {page.name}", sys.stderr)
    run = execute(page, values)
    if key == _key(page, values) and not run.records("provisional"):
        files.write(path, json.dumps({"key": key, "outputs": run.outputs}))
    return run


def _key(page: Page, values: dict[str, Any]) -> str:
    """A hash of all that a notebook's outputs depend on, which its prose is not."""
    code = [cell.source for cell in _code(nbformat.reads(page.text, 4))]
    library = files.digests(LIBRARY, "*.py")
    named = (Path(value).expanduser() for value in values.values() if isinstance(value, str))
    data = [files.digest(path) for path in named if path.is_file()]
    versions = [sys.version, *map(metadata.version, _PACKAGES)]
    return files.fingerprint(code, values, library, data, versions)


def _code(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


class _ThisPython(AsyncKernelManager):
    """A kernel on the Python that runs topk, whatever kernels and files the reader has."""

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Notebooks run side by side, so threads inside numpy would only compete.
        options["env"] = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONSAFEPATH": "1"}
        options["extra_arguments"] = [*options["extra_arguments"], "--log-level=CRITICAL"]
        await super().start_kernel(**options)
