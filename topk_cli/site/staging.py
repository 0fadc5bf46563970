"""Finished runs become the pages that Sphinx reads."""

from __future__ import annotations

import html
import itertools
import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from nbformat.v4 import new_code_cell, new_markdown_cell

from topk_cli.lab import experiment
from topk_cli.runs import files
from topk_cli.runs.download import dumps
from topk_cli.runs.run import Run, figure_files, record
from topk_cli.runs.sources import GITHUB, has_tag
from topk_cli.runs.verdicts import by_statement, tally
from topk_lib.publish.claims import Check, describe
from topk_lib.publish.page import code, markdown_table, plain, stamp_text

RESULTS = "results"  # the site's folder of what `topk run` writes beside its page


def stage(run: Run, folder: Path, buttons: dict[str, str]) -> None:
    """Write a run as a page of the book, with buttons under its title and figures beside it."""
    notebook, verdicts = run.notebook(), by_statement(run.checks)

    def myst(output: Any) -> str:
        left = record(output)
        if check := left.get("check"):  # a statement's first check brings the others with it
            own = verdicts.pop(check["label"], None)
            return verdict_box(own, check["title"]) if own else ""
        if left.get("figure"):
            return _figure(output, run.page.name, folder)
        if lab := left.get("lab"):
            return _lab_button(lab["family"], lab["rules"], lab["values"])
        return "" if left.get("caption") else str(output.data["text/markdown"])

    cells = _fold_solutions(_fold_parameters(notebook.cells, run))
    parts = [part for cell in cells for part in _unpack(cell, myst)]
    title, _, opening = parts[0].source.partition("\n")
    parts[0].source = f'{title}\n\n<p class="buttons">{_links(buttons)}</p>\n\n{opening}'
    parts.append(new_markdown_cell(directive("div", "stamp", stamp_text(run.values))))
    files.write(folder / f"{run.page.name}.ipynb", dumps(notebook, parts))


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
    """A MyST directive, which may hold others."""
    fence = ":" * max([3, *(len(inner) + 1 for inner in re.findall(":{3,}", body))])
    lines = (f":{name}: {json.dumps(text, ensure_ascii=False)}\n" for name, text in options.items())
    return f"{fence}{{{kind}}} {argument}\n{''.join(lines)}\n{body}".rstrip() + f"\n{fence}"


def verdict_box(checks: Sequence[Check], title: str) -> str:
    """A statement's verdict, in a box of its colour: the first check, and the others folded."""
    first, *further = checks
    body = describe(first)
    if further:
        texts = (f"**{check['verdict'].capitalize()}**\n\n{describe(check)}" for check in further)
        body += "\n\n" + _fold(f"Further checks: {tally(further)}", "\n\n".join(texts), "further")
    heading, style = f"{first['verdict'].capitalize()}: {title}", f"verdict {first['verdict']}"
    return directive("admonition", heading, body, **{"class": style})


def _parameters_table(run: Run) -> str:
    """The values of a run, folded, with the command that repeats it."""
    parameters = run.page.parameters
    columns = {
        "Name": [code(p.name) for p in parameters],
        "Value": [code(repr(run.values[p.name])) for p in parameters],
        "Meaning": [p.meaning for p in parameters],
        "Range": [code(p.range) if p.range else "" for p in parameters],
    }
    parts = [
        markdown_table(columns, markdown=True),
        "This command runs the chapter again. Each `-p NAME VALUE` sets a parameter.",
        textwrap.indent(run.command, "    "),
    ]
    return _fold("The parameters of this run", "\n\n".join(parts), "parameters")


def _fold(title: str, body: str, style: str) -> str:
    return directive("dropdown", title, body, **{"class-container": style})


def _fold_parameters(cells: list[Any], run: Run) -> list[Any]:
    """The ``parameters`` cell becomes a table, after the code that draws the opening picture."""
    for at, cell in enumerate(cells):
        if has_tag(cell, "parameters"):
            before, after = cells[:at], cells[at + 1 :]
            picture = list(itertools.takewhile(lambda cell: cell.cell_type == "code", after))
            table = new_markdown_cell(_parameters_table(run))
            return [*before, *picture, table, *after[len(picture) :]]
    return cells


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


def _unpack(cell: Any, myst: Callable[[Any], str]) -> Iterator[Any]:
    """A cell and then its outputs, with those made by ``page`` and ``claims`` set as prose."""
    if cell.cell_type != "code":
        yield cell
        return
    yield new_code_cell(cell.source, metadata=cell.metadata)
    for ours, group in itertools.groupby(cell.outputs, lambda o: "topk" in o.get("metadata", {})):
        if ours:
            yield from (new_markdown_cell(myst(output)) for output in group)
        else:
            yield new_code_cell("...", outputs=list(group), metadata={"tags": ["remove-input"]})


def _figure(output: Any, chapter: str, folder: Path) -> str:
    """A figure and its caption, with links to the files that a reader can reuse."""
    figure, downloads = record(output)["figure"], {}
    for name, content in figure_files(output).items():
        if name.endswith(".png"):
            files.write(folder / "figures" / name, content)
        else:
            downloads[Path(name).suffix[1:].upper()] = f"{RESULTS}/{name}"
            files.write(folder / "_extra" / RESULTS / name, content)
    links = _links(downloads | {"JSON": f"{RESULTS}/{chapter}.json"}, "download")
    body = f'{figure["caption"]}\n\n<p class="downloads">Download: {links}</p>'
    label = figure["label"]
    return directive("figure", f"figures/{label}.png", body, name=label, alt=figure["alt"])


def _links(addresses: dict[str, str], attribute: str = "") -> str:
    return " ".join(f'<a href="{to}" {attribute}>{text}</a>' for text, to in addresses.items())


def _lab_button(family: str, rules: list[str], values: dict[str, float]) -> str:
    try:
        address = html.escape(experiment.address(family, rules, **values))
    except ValueError as error:
        return f"The lab cannot open this instance: {plain(error)}."
    text = f"Try this in the lab, at n = {values['n']:,}"
    return f'<p class="buttons"><a href="{address}">{text}</a></p>'
