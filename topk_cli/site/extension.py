"""The book's Sphinx extension: what a statement shows beside its title, and the search index."""

from __future__ import annotations

import json
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx

from topk_cli.runs.verdicts import origin
from topk_cli.site import search
from topk_lib.publish.claims import Check


def setup(app: Sphinx) -> dict[str, bool]:
    if Path(app.srcdir, "book").is_dir():  # a bare `jupyter-book build`: no page would have results
        raise SystemExit(
            "This book's notebooks must first be run through papermill. "
            "Build it with `make book` or `topk build`."
        )
    checks = json.loads(Path(app.srcdir, "_extra", "ledger.json").read_bytes())
    in_paper = {check["label"]: check for check in checks if check["paper"]}
    index = search.Index({label: check["paper"] for label, check in in_paper.items()})

    def finish_page(app: Sphinx, doctree: nodes.document, name: str) -> None:
        index.add(app.env, name, doctree)
        for block in doctree.findall(nodes.Element):
            if isinstance(block, nodes.Admonition) and search.number(app.env, name, block):
                _mark(block, in_paper.get(block["label"]))

    def finish_site(app: Sphinx, error: Exception | None) -> None:
        if error is None:
            index.write(Path(app.outdir))

    app.connect("doctree-resolved", finish_page)
    app.connect("build-finished", finish_site)
    app.set_html_assets_policy("always")  # MathJax, which the search page needs for its excerpts
    return {"parallel_read_safe": True}


def _mark(block: nodes.Element, check: Check | None) -> None:
    """Give a statement or an exercise its permalink, and its place in the paper if it has one."""
    title = next(block.findall(nodes.title))
    link = f'<a class="headerlink" href="#{block["label"]}" title="Link to this">#</a>'
    title += nodes.raw(text=link, format="html")
    if check:
        title += [nodes.Text(" "), nodes.inline(text=origin(check), classes=["in-the-paper"])]
