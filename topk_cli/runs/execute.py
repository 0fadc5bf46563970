"""Running notebooks through papermill: one at a time, or side by side behind a cache."""

from __future__ import annotations

import base64
import json
import os
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, ClassVar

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

# What the library raises for a value or a file that it cannot use.
_BAD_INPUT = {"ValueError", "FileNotFoundError", "IsADirectoryError", "PermissionError"}


class BuildError(RuntimeError):
    """A notebook or Sphinx failed, and nothing was written."""


@dataclass(frozen=True)
class Run:
    """A notebook, the values that it ran with, and what came out."""

    page: Page
    values: dict[str, Any]
    outputs: Outputs
    solutions: bool = True

    def without_solutions(self) -> Run:
        """The same run, less the cells tagged ``solution`` and all that they showed."""
        return replace(self, solutions=False)

    def records(self, kind: str) -> list[Any]:
        return [record(output)[kind] for output in self._outputs_with(kind)]

    def _outputs_with(self, kind: str) -> list[dict[str, Any]]:
        cells = (c for c in json.loads(self.page.text)["cells"] if c["cell_type"] == "code")
        shown = (own for cell, own in zip(cells, self.outputs, strict=False) if self._shows(cell))
        return [output for own in shown for output in own if record(output).get(kind)]

    def _shows(self, cell: Mapping[str, Any]) -> bool:
        return self.solutions or not has_tag(cell, "solution")

    @property
    def figure_files(self) -> dict[str, bytes]:
        """Every figure in every format, by file name."""
        each = map(figure_files, self._outputs_with("figure"))
        return {name: content for found in each for name, content in found.items()}

    @property
    def points(self) -> dict[str, str]:
        """Each figure's CSV, by its label."""
        tables = {f["label"]: f["files"]["csv"] for f in self.records("figure")}
        return {label: base64.b64decode(table).decode() for label, table in tables.items()}

    @property
    def labels(self) -> set[str]:
        """Those of the statements checked and the figures drawn."""
        return {*self.points, *(check["label"] for check in self.checks)}

    @property
    def command(self) -> str:
        """What to type to run this again. It names the seed, and the values that were changed."""
        words = ["topk", "run", self.page.path.name if self.page.own else self.page.name]
        for p in self.page.parameters:
            if p.name == "seed" or self.values[p.name] != p.default:
                words += ["-p", p.name, parameters.as_typed(self.values[p.name])]
        return shlex.join(words)

    @property
    def checks(self) -> list[Check]:
        return self.records("check")

    @property
    def failures(self) -> list[Check]:
        """No check may be refuted. At the defaults each is supported, and its control is not."""
        if self.page.own or self.values != self.page.values({}):
            return [check for check in self.checks if check["verdict"] == "refuted"]
        return [c for c in self.checks if c["verdict"] != "supported" or not c["control_fails"]]

    def notebook(self) -> Any:
        """The source with its outputs, and the values used in its one ``parameters`` cell."""
        notebook = nbformat.reads(self.page.text, 4)
        for count, (cell, outputs) in enumerate(zip(_code(notebook), self.outputs, strict=True), 1):
            cell.update(execution_count=count, outputs=[nbformat.from_dict(o) for o in outputs])
            if has_tag(cell, "parameters"):
                cell.source = parameters.rewrite(cell.source, self.values)
        notebook.cells = [cell for cell in notebook.cells if self._shows(cell)]
        return notebook


def record(output: Mapping[str, Any]) -> dict[str, Any]:
    """What ``topk_lib.publish.page`` left in an output."""
    return dict(output.get("metadata", {}).get(RECORD, {}))


def figure_files(output: Mapping[str, Any]) -> dict[str, bytes]:
    """A figure's output as files: ``LABEL.png``, ``.svg``, ``.pdf`` and ``.csv``."""
    figure = record(output)["figure"]
    encoded = {"png": output["data"]["image/png"], **figure["files"]}
    return {f"{figure['label']}.{suffix}": base64.b64decode(encoded[suffix]) for suffix in encoded}


def execute(
    page: Page, values: dict[str, Any], *, progress: bool = False, folder: Path | None = None
) -> Run:
    """Run a notebook with this Python: a chapter in the current folder, a reader's in its own."""
    folder = folder or (page.path.parent if page.own else Path())
    source, defaults = nbformat.reads(page.text, 4), page.values({})
    if page.own:  # in their place, so that any line that follows from them does follow
        for cell in _code(source):
            if has_tag(cell, "parameters"):
                cell.source = parameters.rewrite(cell.source, values)
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            None if page.own else values,
            kernel_name="python3",
            language="python",
            kernel_manager_class=_InReadersFolder if page.own else _ThisPython,
            resources={"metadata": {"path": str(folder.resolve())}},
            progress_bar=progress and {"desc": page.name, "leave": False},
            start_timeout=300,
        )
    except papermill.PapermillExecutionError as error:
        if error.ename in _BAD_INPUT and values != defaults and not page.own:
            raise ValueError(f"{page.name}: {error.evalue}") from None
        first = "".join(error.source.strip().splitlines()[:1])
        where = f"code cell {error.exec_count}, which begins `{first}`"
        raise BuildError(f"{page.name} failed in {where}:\n{error.ename}: {error.evalue}") from None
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
        except (BuildError, ValueError) as error:
            return BuildError(error)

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

    environment: ClassVar = {"PYTHONSAFEPATH": "1"}  # no file in the folder can hide a module

    def __init__(self, **options: Any) -> None:
        super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        # Notebooks run side by side, so threads inside numpy would only compete.
        options["env"] = {"OPENBLAS_NUM_THREADS": "1", **os.environ, **self.environment}
        options["extra_arguments"] = [*options["extra_arguments"], "--log-level=CRITICAL"]
        await super().start_kernel(**options)


class _InReadersFolder(_ThisPython):
    """The same, but it can import the modules beside the notebook, as in Jupyter."""

    environment: ClassVar = {}
