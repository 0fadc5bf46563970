"""The book's bibliography, as plain Markdown."""

from __future__ import annotations

import re

from pybtex.database.input.bibtex import Parser
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style

from topk_cli.runs.sources import Book

PAPER = "chen2017"


class Bibliography:
    """The entries of ``references.bib``, and those of them that have been ``cited``."""

    def __init__(self, book: Book) -> None:
        text = (book.root / "book" / "references.bib").read_text("utf-8")
        self.entries = Parser().parse_string(text).entries
        self.cited: set[str] = set()

    def cite(self, keys: list[str], *, in_sentence: bool) -> str:
        """``Chen et al. [2017]`` in a sentence, and otherwise ``[Chen et al., 2017]``."""
        form = r"{} \[{}\]" if in_sentence else "{}, {}"
        texts = (form.format(*self._short(key)) if key in self.entries else key for key in keys)
        self.cited |= {key for key in keys if key in self.entries}
        return ", ".join(texts) if in_sentence else rf"\[{'; '.join(texts)}\]"

    def reference(self, key: str) -> str:
        """An entry in full, with its addresses as links."""
        text = str(Style().format_entry(key, self.entries[key]).text.render_as("text"))
        text = re.sub(r"https?://\S+[^\s.,]", r"<\g<0>>", text)
        text = re.sub(r"arXiv:(\d+\.\d+)", r"[\g<0>](https://arxiv.org/abs/\1)", text)
        return re.sub(r"doi:(\S+[^\s.,])", r"[\g<0>](https://doi.org/\1)", text)

    def references(self) -> str:
        """A list of all that has been cited."""
        return "\n".join(f"- {self.reference(key)}" for key in sorted(self.cited, key=self._short))

    def _short(self, key: str) -> tuple[str, str]:
        entry = self.entries[key]
        people = entry.persons.get("author", [])
        names = [" ".join(person.prelast_names + person.last_names) for person in people]
        authors = " and ".join(names) if len(names) < 3 else f"{names[0]} et al."
        return Text.from_latex(authors).render_as("text"), entry.fields.get("year", "")
