"""The notebook that a reader takes away: it says how to run it, and needs no other page."""

from __future__ import annotations

import itertools
import subprocess
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from topk_cli.runs import numbering, plain
from topk_cli.runs.citations import PAPER, Bibliography
from topk_cli.runs.run import Run, record
from topk_cli.runs.sources import Book, has_tag
from topk_lib import __version__
from topk_lib.publish.page import RECORD, stamp_text

_OPENING = """\
From *{book}*, version {version}. The paper: {paper}

**To run this notebook**, install that version, with Python 3.11 or later, and open the file:

```
python -m pip install "{requirement}" jupyterlab
python -m jupyterlab {name}.ipynb
```

{where}

Set your values in the cell of parameters, and run all cells. To make a page to hand in, save and
run `topk run {name}.ipynb --author "Your Name"`.

---"""
_FROM_FOLDER = """\
Run the first line in the book's source folder, which holds `pyproject.toml`. The package is on no
index, so get that folder from whoever gave you the book. In Colab, upload the folder and run
`%pip install ./FOLDER`."""
_FROM_REPOSITORY = "In Colab, the next cell installs it."


def download(book: Book, run: Run, repository: str = "", author: str = "") -> str:
    """The executed notebook as a file. A chapter also gets its instructions and its stamp."""
    notebook, cells = run.notebook(), plain.cells(book, run)
    numbers = numbering.numbers(book)
    if not run.page.own:
        title, _, opening = cells[0].source.partition("\n")
        cells[:1] = [
            new_markdown_cell(numbered_title(book, run, title)),
            *_setup(book, run, repository),
            *[new_markdown_cell(opening.strip())] * bool(opening.strip()),
        ]
        last = max((i for i, cell in enumerate(cells) if has_tag(cell, "parameters")), default=None)
        if last is not None:
            cells.insert(last + 1, _stamp(run, numbers))
    for cell in cells:
        if cell.cell_type == "code":
            _tidy(cell, numbers)
    if author:
        notebook.metadata.authors = [{"name": author}]
    return dumps(notebook, cells)


def numbered_title(book: Book, run: Run, heading: str) -> str:
    """A chapter's first line, with its number."""
    number = numbering.chapters(book).get(run.page.name)
    return heading.replace("# ", f"# {number}. ", 1) if number else heading


def dumps(notebook: Any, cells: list[Any]) -> str:
    """The text of a notebook with these cells."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number:02d}"  # not random, so that the same run gives the same file
    notebook.update(cells=cells, nbformat_minor=5)
    return str(nbformat.writes(notebook))


def _setup(book: Book, run: Run, repository: str) -> list[Any]:
    archive = f"{repository}/archive/{_commit(book)}.zip" if repository else ""
    text = _OPENING.format(
        book=book.config["title"],
        version=__version__,
        paper=Bibliography(book).reference(PAPER),
        requirement=f"topk-lib[book] @ {archive}" if archive else ".[book]",
        name=run.page.name,
        where=_FROM_REPOSITORY if archive else _FROM_FOLDER,
    )
    install = f"try:\n    import topk_lib\nexcept ImportError:\n    %pip install --quiet {archive}"
    cells = [new_markdown_cell(text), *[new_code_cell(install)] * bool(archive)]
    for cell in cells:
        cell.metadata.tags = ["setup"]
    return cells


def _commit(book: Book) -> str:
    """The commit that the book is built from, which pins its version; outside git, the newest."""
    if not (book.root / ".git").exists():
        return "HEAD"
    command = ["git", "rev-parse", "HEAD"]
    return subprocess.run(command, cwd=book.root, capture_output=True, text=True).stdout.strip()


def _stamp(run: Run, numbers: dict[str, str]) -> Any:
    """A cell that states the values as it finds them, so that it is true after any rerun."""
    figures = "".join(f'    "{label}": "{numbers[label]}",\n' for label in run.page.figures)
    values = "".join(f"    {name}={name},\n" for name in run.values)
    code = (
        "from topk_lib.publish import page\n\n"
        f"page.number_figures({{\n{figures}}})\npage.stamp(\n{values})"
    )
    shown = {"text/markdown": stamp_text(run.values)}
    output = new_output("display_data", shown, metadata={RECORD: {"stamp": True}})
    return new_code_cell(code, outputs=[output], metadata={"tags": ["setup", "hide-input"]})


def _tidy(cell: Any, numbers: dict[str, str]) -> None:
    """Fold the code that the site folds, and number its figures. Their other formats are files."""
    if has_tag(cell, "hide-input") or has_tag(cell, "remove-input"):
        cell.metadata.jupyter = {"source_hidden": not has_tag(cell, "parameters")}
    for output, following in itertools.pairwise(cell.outputs):
        if figure := record(output).get("figure"):
            del figure["files"]
            name = numbers.get(figure["label"], "Figure")
            following.data["text/markdown"] = f"**{name}.** {figure['caption']}"
