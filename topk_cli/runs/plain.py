"""The book's MyST as plain Markdown, which JupyterLab, VS Code and Colab all show well.

Statements keep their numbers, each exercise gets a place for an answer, and what is cited is
listed at the end. A notebook without MyST comes through unchanged.
"""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from nbformat.v4 import new_markdown_cell

from topk_cli.runs import numbering, verdicts
from topk_cli.runs.citations import Bibliography
from topk_cli.runs.run import Run
from topk_cli.runs.sources import Book, has_tag

PROMPT = "*Write it here, and add code cells as you need them.*"
UNANSWERED = f"**Your answer.** {PROMPT}"

_LISTING = r"^ *(?P<fence>`{3,}|~{3,}).*?^ *(?P=fence)"
_CODE = rf"{_LISTING}|`[^`\n]+`"
_MATHS = r"(?<!\\)\$\$.+?\$\$|(?<!\\)\$.+?\$"
_BLOCK = (
    r"^(?P<colons>:{3,})\{(?P<kind>[\w:-]+)\} *(?P<title>[^\n]*)\n"
    r"(?P<options>(?::[\w-]+:[^\n]*\n)*)(?P<body>.*?)^(?P=colons) *$"
)
_ROLE = r"\{(?P<role>prf:ref|numref|ref|cite(?::[pt])?)\}`(?P<target>[^`]+)`"
_LINK = r"(?<!!)\[(?P<text>[^\[\]]+)\]\((?P<page>[\w./-]+)\.(?:ipynb|md)(?:#[\w-]*)?\)"
_FLAGS = re.MULTILINE | re.DOTALL


def cells(book: Book, run: Run) -> list[Any]:
    """The cells of the executed notebook, in plain Markdown."""
    return list(_Converter(book, run).cells())


class _Converter:
    def __init__(self, book: Book, run: Run) -> None:
        self.run, self.bibliography = run, Bibliography(book)
        self.numbers, self.chapters = numbering.numbers(book), numbering.chapters(book)
        self.titles = {page.name: page.title for page in book.pages}
        self.checks = verdicts.by_statement(run.checks)

    def cells(self) -> Iterator[Any]:
        exercise = None  # the name of the last one, until its answer has been placed
        for kind, name, cell in self._pieces():
            if exercise and kind != "dropdown":  # a hint comes before the answer
                yield _tagged(UNANSWERED, "answer")
                if has_tag(cell, "solution"):
                    yield _tagged(f"#### Solution to {exercise}", "solution")
                exercise = None
            if kind == "exercise":
                exercise = name
            yield cell
        if exercise:
            yield _tagged(UNANSWERED, "answer")
        if self.bibliography.cited:
            yield new_markdown_cell(f"## References\n\n{self.bibliography.references()}")

    def _pieces(self) -> Iterator[tuple[str, str, Any]]:
        """Each block in a cell of its own, with its kind and name, and the cells between them."""
        for cell in self.run.notebook().cells:
            if cell.cell_type != "markdown":
                yield "", "", cell
                continue
            for text, block in _split(cell.source):
                piece = cell.copy()
                piece.update(source=self._block(block) if block else self._inline(text))
                yield (block["kind"], self._name(block), piece) if block else ("", "", piece)

    def _text(self, myst: str) -> str:
        parts = (self._block(block) if block else self._inline(t) for t, block in _split(myst))
        return "\n\n".join(parts)

    def _block(self, block: re.Match[str]) -> str:
        kind, title, body = block["kind"], self._inline(block["title"]), self._text(block["body"])
        label, name = _label(block), self._name(block)
        anchor = f'<a id="{label}"></a>' * bool(label)
        if kind == "exercise":
            return f"### {anchor}{name}{f': {title}' * bool(title)}\n\n{body}"
        if kind == "prf:proof":
            return _proof(f"{title}\n\n{body}".strip())
        if kind == "dropdown" and title == "Hint":
            return f"<details><summary>Hint</summary>\n\n{body}\n\n</details>"
        if kind == "dropdown":  # a step of a proof, which is better open than lost in print
            return _quoted(f"*{title}*\n\n{body}")
        origin = f" *{verdicts.origin(self.checks[label][0])}.*" if label in self.checks else ""
        return _quoted(f"{anchor}**{name}{f' ({title})' * bool(title)}.**{origin}\n\n{body}")

    def _name(self, block: re.Match[str]) -> str:
        return self.numbers.get(_label(block), numbering.heading(block["kind"]))

    def _inline(self, myst: str) -> str:
        def convert(found: re.Match[str]) -> str:
            if found["role"]:
                return self._role(found["role"], found["target"])
            return self._link(found) if found["page"] else found[0]

        return re.sub(f"{_ROLE}|{_LINK}|{_CODE}", convert, myst, flags=_FLAGS)

    def _role(self, role: str, target: str) -> str:
        if role.startswith("cite"):
            keys = [key.strip() for key in target.split(",")]
            return self.bibliography.cite(keys, in_sentence=role == "cite:t")
        text, _, label = target.removesuffix(">").rpartition("<")
        text = text.strip() or self.numbers.get(label, f"`{label}`")
        here = any(label == own for _, own in self.run.page.blocks)
        return f"[{text}](#{label})" if here else text

    def _link(self, link: re.Match[str]) -> str:
        """No other page travels with this one, so a link to one says where it is in the book."""
        name, text = posixpath.normpath(link["page"]), self._inline(link["text"])
        if name in self.chapters:
            return f"{text} (chapter {self.chapters[name]})"
        if name in self.titles and self.titles[name].lower() not in text.lower():
            return f"{text} (“{self.titles[name]}”, in the book)"
        return text if name in self.titles or name.startswith("reference/") else link[0]


def _split(myst: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """The outermost blocks, and the stretches of text between them."""
    blocks = (m for m in re.finditer(f"{_BLOCK}|{_LISTING}", myst, _FLAGS) if m["kind"])
    start = 0
    for block in [*blocks, None]:
        text = myst[start : block.start() if block else None]
        if text.strip():
            yield text.strip("\n"), None
        if block:
            yield "", block
            start = block.end()


def _label(block: re.Match[str]) -> str:
    return "".join(re.findall(r":label: *([\w-]+)", block["options"]))


def _proof(body: str) -> str:
    """The word and the square run on with the text, unless it begins or ends with a display."""
    before = " " if re.match(r"\w|\*\S|\$[^$]", body) else "\n\n"
    after = " " if body.endswith(".") and not body.splitlines()[-1].startswith(">") else "\n\n"
    return f"*Proof.*{before}{body}{after}∎"


def _quoted(markdown: str) -> str:
    """A block quotation. Each formula goes on one line, or JupyterLab reads ``>`` as maths."""

    def unbroken(found: re.Match[str]) -> str:
        return " ".join(found[0].split()) if found[0].startswith("$") else found[0]

    markdown = re.sub(f"{_CODE}|{_MATHS}", unbroken, markdown, flags=_FLAGS)
    return textwrap.indent(markdown, "> ", lambda line: True)


def _tagged(markdown: str, tag: str) -> Any:
    return new_markdown_cell(markdown, metadata={"tags": [tag]})
