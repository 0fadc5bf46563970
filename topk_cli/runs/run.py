"""A notebook that has been run, and what its outputs record."""

from __future__ import annotations

import base64
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import nbformat

from topk_cli.runs import parameters
from topk_cli.runs.sources import Page, has_tag
from topk_lib.publish.claims import Check
from topk_lib.publish.page import RECORD

Outputs = list[list[dict[str, Any]]]  # those of each code cell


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
        for count, (cell, outputs) in enumerate(
            zip(code_cells(notebook), self.outputs, strict=True), 1
        ):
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


def code_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
