"""The book's sources: its pages in order, and the values that each notebook is to run with."""

from __future__ import annotations

import ast
import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_cache_path

from topk_cli.runs import parameters
from topk_lib import valid

LIBRARY = Path(__file__).parents[2] / "topk_lib"
COMMAND = LIBRARY.with_name("topk_cli")
GITHUB = "https://github.com/"
# Parameters that version 0.1 had. A reader's file of values may still name them.
RETIRED = {
    "upper_bound": {"precision"},
    "any_probabilities": {"precision"},
    "domination_to_top_k": {"timed_rule"},
}
_BLOCK = re.compile(r"^[:`]{3,}\{(prf:(?!proof)\w+|exercise)\}.*\n((?::\w+:.*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Page:
    """A notebook or Markdown file. Its ``name`` is its address in the site, less ``.html``.

    A reader's ``own`` notebook is named after its file.
    """

    name: str
    path: Path
    own: bool = False

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix == ".ipynb"

    @cached_property
    def text(self) -> str:
        """The file, read once so that a build sees one version of it."""
        return _own_notebook(self.path) if self.own else self.path.read_text("utf-8")

    @cached_property
    def prose(self) -> str:
        if not self.is_notebook:
            return self.text
        cells = json.loads(self.text)["cells"]
        return "\n\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")

    @property
    def title(self) -> str:
        return str(next(iter(re.findall(r"^# (.*)", self.prose, re.MULTILINE)), self.name))

    @property
    def blocks(self) -> list[tuple[str, str]]:
        """The directive and the label (or "") of each theorem, definition, exercise and so on."""
        found = _BLOCK.findall(self.prose)
        return [(kind, "".join(re.findall(r":label: *(\S+)", options))) for kind, options in found]

    @property
    def figures(self) -> list[str]:
        """The labels of the figures that the code draws, in order."""
        return list(dict.fromkeys(re.findall(r'\\"(fig-[a-z0-9-]+)\\"', self.text)))

    @property
    def labels(self) -> set[str]:
        return {*self.figures, *(label for _, label in self.blocks)}

    @cached_property
    def parameters(self) -> list[parameters.Parameter]:
        cells = (cell for cell in json.loads(self.text)["cells"] if has_tag(cell, "parameters"))
        codes = ("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
        return [p for code in codes for p in parameters.parse(code, explained=not self.own)]

    @property
    def retired(self) -> set[str]:
        """The parameters that this chapter had in version 0.1, and has no more."""
        return set() if self.own else RETIRED.get(self.name, set())

    def values(self, typed: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value, given those that the reader typed."""
        for name in typed.keys() & self.retired:
            print(f"{self.name} no longer has {name}, so it is ignored", file=sys.stderr)
        try:
            current = {name: typed[name] for name in typed if name not in self.retired}
            return parameters.resolve(self.parameters, current)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None


@dataclass(frozen=True)
class Book:
    """A folder that holds ``_config.yml``, ``_toc.yml`` and ``book/``, and where to cache."""

    root: Path
    cache: Path

    @classmethod
    def find(cls, root: Path | None = None) -> Book:
        """The book in ``root``, or else the one that came with this copy of the library."""
        if root is None and not (LIBRARY.parent / "_toc.yml").is_file():
            return cls(LIBRARY.parent / "topk_book", user_cache_path("topk-lib"))
        root = (root or LIBRARY.parent).resolve()
        return cls(root, root / "_build" / "cache")

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(yaml.safe_load((self.root / "_config.yml").read_bytes()))

    def repository(self, given: str | None = None) -> str:
        """The book's address on GitHub, as given or as configured, if it is known."""
        address = str(given or self.config["repository"]["url"]).rstrip("/").removesuffix(".git")
        if address and not re.fullmatch(re.escape(GITHUB) + r"[\w.-]+/[\w.-]+", address):
            raise ValueError(f"the repository must be {GITHUB}OWNER/NAME, not {address!r}")
        return address

    @cached_property
    def toc(self) -> str:
        """The table of contents, with ``book/`` as the root of the site."""
        return (self.root / "_toc.yml").read_text("utf-8").replace(": book/", ": ")

    @cached_property
    def order(self) -> list[str]:
        """The names of all pages, generated ones included."""
        toc = yaml.safe_load(self.toc)
        return [
            toc["root"],
            *(entry["file"] for part in toc["parts"] for entry in part["chapters"]),
        ]

    @cached_property
    def pages(self) -> list[Page]:
        """The pages that have a source file."""
        paths = ((n, self.root / "book" / (n + s)) for n in self.order for s in (".ipynb", ".md"))
        return [Page(name, path) for name, path in paths if path.is_file()]

    @property
    def notebooks(self) -> dict[str, Page]:
        return {page.name: page for page in self.pages if page.is_notebook}

    def notebook(self, name: str) -> Page:
        """The chapter of this name, or the notebook in the file ``NAME.ipynb``."""
        if not name.lower().endswith(".ipynb"):
            otherwise = ", or give a file that ends in .ipynb"
            return self.notebooks[valid.one_of("notebook", name, self.notebooks, otherwise)]
        path = Path(name)
        if not path.is_file():
            hint = f"; for the book's chapter, write {path.stem}" * (path.stem in self.notebooks)
            raise ValueError(f"there is no file {path}{hint}")
        chapters = (page for page in self.notebooks.values() if page.path.samefile(path))
        return next(chapters, Page(path.stem, path, own=True))

    def chapter_with(self, labels: set[str]) -> Page | None:
        """The chapter that holds the most of these labels, if it holds any."""
        best = max(self.notebooks.values(), key=lambda page: len(page.labels & labels))
        return best if best.labels & labels else None

    def values(self, file: Path | None) -> dict[str, dict[str, Any]]:
        """Each notebook's values, given a YAML file of the reader's.

        ``NOTEBOOK: {NAME: VALUE}`` sets one notebook's parameter, and ``NAME: VALUE`` sets it in
        every notebook that has it.
        """
        typed = parameters.read_yaml(file.read_bytes()) if file else {}
        if not isinstance(typed, dict):
            raise ValueError(f"{file} must hold lines such as 'seed: 1' or 'counting_gap: {{...}}'")
        own = {name: typed.pop(name) for name in list(typed) if isinstance(typed[name], dict)}
        parameters.require_known("notebook", own, list(self.notebooks))
        names = {n: {*page.values({}), *page.retired} for n, page in self.notebooks.items()}
        parameters.require_known("parameter", typed, sorted(set().union(*names.values())))
        return {
            n: page.values({key: typed[key] for key in typed if key in names[n]} | own.get(n, {}))
            for n, page in self.notebooks.items()
        }


def has_tag(cell: Mapping[str, Any], tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def _own_notebook(path: Path) -> str:
    """A reader's notebook, with any values that papermill left in it as its parameters."""
    import nbformat

    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4)
        injected = [cell for cell in notebook.cells if has_tag(cell, "injected-parameters")]
    except (ValueError, TypeError, AttributeError, KeyError, nbformat.ValidationError):
        raise ValueError(f"{path} is not a Jupyter notebook, or it is damaged") from None
    homes = [cell for cell in notebook.cells if has_tag(cell, "parameters")]
    for cell in injected:
        given = {p.name: p.default for p in parameters.parse(cell.source, explained=False)}
        for home in homes:
            home.source = parameters.rewrite(home.source, given)
        declared = {p.name for h in homes for p in parameters.parse(h.source, explained=False)}
        lines = map(ast.unparse, ast.parse(cell.source).body)  # any others stay, as ordinary code
        cell.source = "\n".join(line for line in lines if line.split(" = ")[0] not in declared)
        cell.metadata.tags.remove("injected-parameters")
    return json.dumps(notebook)
