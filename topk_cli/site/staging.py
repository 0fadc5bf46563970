"""Finished runs become the pages that Sphinx reads."""

from __future__ import annotations

import base64
import html
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from topk_cli.lab import experiment
from topk_cli.runs import files
from topk_cli.runs.download import dumps
from topk_cli.runs.execute import Run, record
from topk_cli.runs.sources import has_tag
from topk_lib.publish import claims
from topk_lib.publish.page import plain, stamp_text

GITHUB = "https://github.com/"


def stage(run: Run, folder: Path, buttons: dict[str, str]) -> None:
    """Write a run as a page of the book, with buttons under its title and figures beside it."""
    notebook = run.notebook()
    cells = [part for cell in _fold_solutions(notebook.cells) for part in _unpack(cell, folder)]
    title, _, opening = cells[0].source.partition("\n")
    links = " ".join(f'<a href="{address}">{text}</a>' for text, address in buttons.items())
    cells[0].source = f'{title}\n\n<p class="buttons">{links}</p>\n\n{opening}'
    cells.append(new_markdown_cell(directive("div", "stamp", stamp_text(run.values))))
    files.write(folder / f"{run.page.name}.ipynb", dumps(notebook, cells))


def launchers(name: str, repository: str) -> dict[str, str]:
    """The text and address of each way to get a notebook running."""
    links = {"Download this notebook": f"notebooks/{name}.ipynb"}
    if repository:
        project = repository.removeprefix(GITHUB)
        # The publishing workflow pushes the site's notebooks to this branch, for Colab to read.
        colab = f"https://colab.research.google.com/github/{project}/blob/notebooks/{name}.ipynb"
        binder = f"https://mybinder.org/v2/gh/{project}/HEAD?labpath=book/{name}.ipynb"
        links |= {"Open in Colab": colab, "Open in Binder": binder}
    return links


def directive(kind: str, argument: str, body: str = "", /, **options: str) -> str:
    """A MyST directive."""
    lines = (f":{name}: {json.dumps(text, ensure_ascii=False)}\n" for name, text in options.items())
    return f"::::::{{{kind}}} {argument}\n{''.join(lines)}\n{body}".rstrip() + "\n::::::"


def verdict_box(check: claims.Check, title: str, body: str = "") -> str:
    """A check, in a box of its verdict's colour."""
    heading, style = f"{check['verdict'].capitalize()}: {title}", f"verdict {check['verdict']}"
    return directive("admonition", heading, claims.describe(check) + body, **{"class": style})


def _fold_solutions(cells: list[Any]) -> Iterator[Any]:
    """Each run of cells tagged ``solution`` becomes the solution of the exercise before it."""
    before = ""
    for is_solution, group in itertools.groupby(cells, lambda cell: has_tag(cell, "solution")):
        members = list(group)
        if is_solution:
            exercise = re.findall(r":label: *(\S+)", before)[-1]
            options = {"class": "dropdown", "label": f"{exercise}-solution"}
            yield new_markdown_cell(directive("solution-start", exercise, **options))
            members.append(new_markdown_cell(directive("solution-end", "")))
        yield from members
        before = "\n".join(cell.source for cell in members)


def _unpack(cell: Any, folder: Path) -> Iterator[Any]:
    """A cell and then its outputs, with those made by ``page`` and ``claims`` set as prose."""
    if cell.cell_type != "code":
        yield cell
        return
    yield new_code_cell(cell.source, metadata=cell.metadata)
    for ours, group in itertools.groupby(cell.outputs, lambda o: "topk" in o.get("metadata", {})):
        if ours:
            yield from (new_markdown_cell(_myst(output, folder)) for output in group)
        else:
            yield new_code_cell("...", outputs=list(group), metadata={"tags": ["remove-input"]})


def _myst(output: Any, folder: Path) -> str:
    left = record(output)
    if check := left.get("check"):
        return verdict_box(check, check["title"])
    if figure := left.get("figure"):
        path = f"figures/{figure['label']}.png"
        files.write(folder / path, base64.b64decode(output.data["image/png"]))
        return directive("figure", path, figure["caption"], name=figure["label"], alt=figure["alt"])
    if lab := left.get("lab"):
        return _lab_button(lab["family"], lab["rules"], lab["values"])
    return "" if left.get("caption") else str(output.data["text/markdown"])


def _lab_button(family: str, rules: list[str], values: dict[str, float]) -> str:
    try:
        address = html.escape(experiment.address(family, rules, **values))
    except ValueError as error:
        return f"The lab cannot open this instance: {plain(error)}."
    text = f"Try this in the lab, at n = {values['n']:,}"
    return f'<p class="buttons"><a href="{address}">{text}</a></p>'
