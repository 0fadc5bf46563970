"""The index that ``_static/searchtools.js`` reads: each section, statement, figure and function.

Sphinx's own index holds whole pages, drops numbers, and quotes formulas as raw TeX.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment


@dataclass
class Place:
    """Somewhere that a search can lead. Its text keeps formulas between ``\\(`` and ``\\)``."""

    address: str
    page: str  # the title of its page, or "" if it is the page itself
    title: str
    number: str = ""  # the book's, such as "Theorem 3.3"
    paper: str = ""  # the paper's, such as "Lemma 5.3"
    paragraphs: list[str] = field(default_factory=list)


@dataclass
class Index:
    """The places of the pages added so far, given each label's place in the paper."""

    paper: dict[str, str]
    places: list[Place] = field(default_factory=list)

    def add(self, env: BuildEnvironment, name: str, doctree: nodes.document) -> None:
        """Index one page."""
        top = next(doctree.findall(nodes.section))
        chapter = "".join(f"Chapter {n}" for n in env.toc_secnumbers.get(name, {}).get("", ()))
        page = Place(f"{name}.html", "", _text(top[0]), chapter)
        self.places.append(page)

        def visit(parent: nodes.Element, place: Place) -> None:
            for node in (child for child in parent.children if isinstance(child, nodes.Element)):
                if isinstance(node, nodes.paragraph | nodes.caption):
                    place.paragraphs.append(_text(node))
                elif isinstance(node, nodes.row):
                    place.paragraphs.append(" · ".join(filter(None, map(_text, node.children))))
                elif heading := _heading(node, numbered := number(env, name, node)):
                    anchor, title = heading
                    paper = self.paper.get(anchor, "")
                    inner = Place(f"{page.address}#{anchor}", page.title, title, numbered, paper)
                    self.places.append(inner)
                    visit(node, inner)
                else:
                    visit(node, place)

        if "nosearch" not in env.metadata[name]:
            visit(top, page)

    def write(self, site: Path) -> None:
        """Put this index in the place of Sphinx's."""
        places = json.dumps([asdict(place) for place in self.places], ensure_ascii=False)
        (site / "searchindex.js").write_text(f"const PLACES = {places};", "utf-8")


def number(env: BuildEnvironment, name: str, node: nodes.Element) -> str:
    """What Sphinx calls a node of the named page, such as "Lemma 3.2", or else ""."""
    for counter, numbers in env.toc_fignumbers.get(name, {}).items():
        if node["ids"] and node["ids"][0] in numbers:
            digits = ".".join(map(str, numbers[node["ids"][0]]))
            return f"{node.get('realtype', counter).capitalize()} {digits}"
    return ""


def _heading(node: nodes.Element, numbered: str) -> tuple[str, str] | None:
    """The anchor and the title of a node that is a place of its own."""
    first = next(iter(node.children), None)
    title = _text(first) if isinstance(first, nodes.title) else ""
    if numbered:
        return node["ids"][0], title.removeprefix("(").removesuffix(")")
    if isinstance(node, nodes.section) and title:
        return node["ids"][0], title
    if isinstance(node, addnodes.desc):
        signature = next(node.findall(addnodes.desc_signature))
        return next(((anchor, signature["fullname"]) for anchor in signature["ids"]), None)
    return None


def _text(node: nodes.Node) -> str:
    def piece(text: nodes.Text) -> str:
        if isinstance(text.parent, nodes.raw | nodes.math_block):
            return ""
        return rf"\({text}\)" if isinstance(text.parent, nodes.math) else text.astext()

    return " ".join("".join(map(piece, node.findall(nodes.Text))).split())
