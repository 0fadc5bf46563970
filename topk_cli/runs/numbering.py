"""The book's numbers for chapters, statements, exercises and figures, worked out without Sphinx."""

from __future__ import annotations

from collections import Counter

import yaml

from topk_cli.runs.sources import Book


def chapters(book: Book) -> dict[str, int]:
    """The number of each page that has one."""
    parts = (part for part in yaml.safe_load(book.toc)["parts"] if part.get("numbered"))
    names = (entry["file"] for part in parts for entry in part["chapters"])
    return {name: number for number, name in enumerate(names, 1)}


def numbers(book: Book) -> dict[str, str]:
    """What each label is called, such as "Theorem 3.2". All statements share one count."""
    names, numbered = {}, chapters(book)
    counts: Counter[tuple[str, str]] = Counter()
    for page in book.pages:
        prefix = f"{numbered[page.name]}." if page.name in numbered else ""
        for kind, label in [*page.blocks, *(("figure", label) for label in page.figures)]:
            series = (prefix, kind.partition(":")[0])
            counts[series] += 1
            names[label] = f"{heading(kind)} {prefix}{counts[series]}"
    return {label: name for label, name in names.items() if label}


def heading(kind: str) -> str:
    """The word for a directive.

    >>> heading("prf:lemma"), heading("exercise")
    ('Lemma', 'Exercise')
    """
    return kind.removeprefix("prf:").capitalize()
