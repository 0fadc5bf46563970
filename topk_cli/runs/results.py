"""``topk run``: from a notebook and a reader's values to the files that they hand in."""

from __future__ import annotations

import json
from pathlib import Path

from topk_cli.runs import files, handin
from topk_cli.runs.destination import Destination
from topk_cli.runs.download import download
from topk_cli.runs.execute import execute
from topk_cli.runs.run import Run
from topk_cli.runs.sources import Book, Page
from topk_lib import __version__


def run(
    book: Book,
    page: Page,
    values: dict[str, object],
    out: Path,
    *,
    author: str = "",
    solutions: bool = True,
) -> tuple[Run, Path | None]:
    """Run one notebook into ``out``. Also returns where an earlier result went, if one did."""
    name, destination = page.name, Destination(out, f"run {page.name}")
    destination.require_free(f"{name}.{suffix}" for suffix in ("html", "ipynb", "json"))
    done = execute(page, values, progress=True)
    if not solutions:
        done = done.without_solutions()
    facts, script = summary(book, done, author), files.mathjax_script(files.mathjax(book.cache))
    contents: dict[str, str | bytes] = {
        f"{name}.html": handin.document(book, done, author, facts, script),
        f"{name}.ipynb": download(book, done, book.repository(), author),
        f"{name}.json": facts,
        **{f"{name}-figures/{file}": content for file, content in done.figure_files.items()},
    }
    return done, destination.write(contents, keep_as=name)


def summary(book: Book, run: Run, author: str = "") -> str:
    """The text of ``NAME.json``: who ran what, and all that was measured."""
    chapter = book.chapter_with(run.labels) if run.page.own else run.page
    facts = {
        "topk_version": __version__,
        "notebook": run.page.name,
        "chapter": chapter.name if chapter else None,
        "author": author or None,
        "parameters": run.values,
        "seed": run.values.get("seed"),
        "checks": run.checks,
        "points": {label: table.splitlines() for label, table in run.points.items()},
    }
    return json.dumps(facts, indent=1) + "\n"
