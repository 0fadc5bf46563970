"""Running one notebook through papermill."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, ClassVar

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from topk_cli.runs import parameters
from topk_cli.runs.run import Run, code_cells
from topk_cli.runs.sources import Page, has_tag

# What the library raises for a value or a file that it cannot use.
_BAD_INPUT = {"ValueError", "FileNotFoundError", "IsADirectoryError", "PermissionError"}


class BuildError(RuntimeError):
    """A notebook or Sphinx failed, and nothing was written."""


def execute(
    page: Page, values: dict[str, Any], *, progress: bool = False, folder: Path | None = None
) -> Run:
    """Run a notebook with this Python: a chapter in the current folder, a reader's in its own."""
    folder = folder or (page.path.parent if page.own else Path())
    source, defaults = nbformat.reads(page.text, 4), page.values({})
    if page.own:  # in their place, so that any line that follows from them does follow
        for cell in code_cells(source):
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
    cells = (cell for cell in code_cells(notebook) if not has_tag(cell, "injected-parameters"))
    # stderr holds progress bars, which differ from run to run.
    return Run(page, values, [[o for o in c.outputs if o.get("name") != "stderr"] for c in cells])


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
