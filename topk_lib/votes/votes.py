"""From a file or DataFrame to a matrix of wins. No row is left out without being counted."""

from __future__ import annotations

import csv
import math
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from topk_lib.checks import Array, Indices, Mask
from topk_lib.votes import layout
from topk_lib.votes.cells import empty_rows, identity, number, numbers, outcomes, refuse
from topk_lib.votes.layout import LEFT, RIGHT, TIE, key
from topk_lib.votes.sheet import Column, File, Frame, Sheet

MAX_ITEMS = 2000
NO_NUMBER = ("", "-", "–", "—", "x", "X")  # in a matrix, for items that never met


@dataclass(frozen=True)
class Votes:
    """``wins[i, j]`` is how often ``names[i]`` beat ``names[j]``, plus half of ``ties[i, j]``.

    ``rows`` counts the rows that were read and tied, and those left out for each reason.
    """

    names: list[str]
    wins: Array
    ties: Array
    rows: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def among(self, items: Indices) -> Votes:
        """The votes between these items alone."""
        wins, ties = (m.take(items, 0).take(items, 1) for m in (self.wins, self.ties))
        return Votes([self.names[item] for item in items], wins, ties)


def read_votes(source: Any, *, encoding: str = "utf-8", **columns: str | None) -> Votes:
    """Count the comparisons in a file or DataFrame. ``columns`` name columns, as in ``rank``."""
    if unknown := set(columns) - set(layout.ROLES):
        raise TypeError(f"unknown argument {min(unknown)!r}; columns are {', '.join(layout.ROLES)}")
    named = {role: str(name) for role, name in columns.items() if name is not None}

    def is_header(row: list[str], below: list[str]) -> bool:
        return bool(layout.find_layout(row, named)) or (not named and _heads_matrix(row, below))

    try:
        is_path = isinstance(source, str | os.PathLike)
        sheet = File(source, encoding, is_header) if is_path else Frame(source)
    except (LookupError, csv.Error) as error:
        raise ValueError(f"cannot read the file: {error}") from None
    if is_header(sheet.header, sheet.below) and not layout.find_layout(sheet.header, named):
        return _count_matrix(sheet)
    return _count_rows(sheet, layout.choose_columns(sheet.header, named))


class _Items:
    """The distinct ``names`` in some columns, in order, each in its most frequent spelling."""

    def __init__(self, sides: Sequence[Column]) -> None:
        spellings: dict[str, list[str]] = {}
        for text in {text for side in sides for text in side.texts if text}:
            spellings.setdefault(identity(text), []).append(text)
            if len(spellings) > MAX_ITEMS:
                raise ValueError(f"there are more than {MAX_ITEMS:,} items, which is the limit")
        if not spellings:
            raise ValueError("there are no comparisons")
        self.index = {name: item for item, name in enumerate(sorted(spellings))}
        merged = [spellings[name] for name in self.index if len(spellings[name]) > 1]
        uses = sum((side.uses() for side in sides if merged), Counter[str]())
        for group in merged:
            group.sort(key=lambda text: (-uses[text], text))
        self.names = [spellings[name][0] for name in self.index]
        self.notes = [f"Read as one item: {', '.join(group)}." for group in merged]

    def find(self, text: str) -> int:
        """The item that a cell names, or -1."""
        return self.index.get(identity(text), -1) if text else -1


def _count_rows(sheet: Sheet, positions: dict[str, int]) -> Votes:
    columns = dict(zip(positions, sheet.read(list(positions.values())), strict=True))
    first, second, *_ = columns.values()
    items = _Items([first, second])
    n, left, right = len(items.names), first.map(items.find, "i4"), second.map(items.find, "i4")
    filled = ~empty_rows(sheet, (left < 0) & (right < 0))
    refuse(sheet, filled & ((left < 0) | (right < 0)), lambda row: "a name is blank")
    own = filled & (left == right)
    if items.notes and own.any():
        clash = own & (first.map(hash, int) != second.map(hash, int))
        refuse(sheet, clash, lambda row: f"{first[row]!r} meets {second[row]!r}: rename one")
    outcome = outcomes(sheet, columns, filled, (left, right), items.find)
    counts = numbers(sheet, columns["count"], filled, least=0) if "count" in columns else None
    kept = filled & ~own & (counts is None or counts > 0)
    cells = ((left * n + right) * 3 + outcome) * kept  # the rest go to the diagonal
    tally = np.bincount(cells, counts, 3 * n * n).reshape(n, n, 3)
    ties = (tally[..., TIE] + tally[..., TIE].T).astype(float)
    wins = tally[..., LEFT] + tally[..., RIGHT].T + ties / 2
    rows = _account(sheet, filled, kept, tied=kept & (outcome == TIE), own=own)
    used = f"Columns used: {', '.join(column.name for column in columns.values())}."
    return _finish(Votes(items.names, wins, ties, rows, [used, *items.notes]))


def _heads_matrix(row: list[str], below: list[str]) -> bool:
    if len(row) < 3 or not any(below[1:]):
        return False
    counts = [not math.isnan(number(cell, "")) for cell in below[1:] if cell not in NO_NUMBER]
    return (
        any(counts)
        if below[0] and key(below[0]) in map(key, row[1:])
        else not row[0] and all(counts)
    )


def _count_matrix(sheet: Sheet) -> Votes:
    labels, *columns = sheet.read(range(len(sheet.header)))
    columns = [column for column in columns if column.name or any(column.texts)]
    headings = Column("", [column.name for column in columns], np.arange(len(columns)))
    items = _Items([labels, headings])
    down, across = labels.map(items.find, int), headings.map(items.find, int)
    filled = ~empty_rows(sheet, down < 0)
    _check_labels(items.names, row=down[filled], column=across)
    wins = np.full((len(across), len(across)), np.nan)
    for item, column in zip(across, columns, strict=True):
        given = column.map(lambda text: text not in NO_NUMBER, bool)
        wins[down[given], item] = numbers(sheet, column, given, least=0)[given]
    for i, j in np.argwhere(np.isnan(wins) & (wins.T > 0)):
        pair = f"{items.names[i]!r} over {items.names[j]!r}"
        raise ValueError(
            f"the wins of {pair} are blank, though they met: write 0 if there are none"
        )
    notes = ["Read as a matrix: each cell is the row's wins over the column.", *items.notes]
    wins = np.nan_to_num(wins)
    if wins.trace():
        notes.append(f"The diagonal, which adds up to {wins.trace():g}, counts for nothing.")
    rows = _account(sheet, filled, filled, tied=False, own=False)
    return _finish(Votes(items.names, wins, np.zeros_like(wins), rows, notes))


def _check_labels(names: list[str], **sides: Indices) -> None:
    if totals := [name for name in names if key(name) in ("total", "totals", "sum", "all")]:
        raise ValueError(f"remove the matrix's totals, {totals[0]!r}")
    for side, items in sides.items():
        uses = Counter(items.tolist())
        for item, name in enumerate(["", *names], -1):
            if uses[item] != bool(name):
                raise ValueError(
                    f"the matrix has {uses[item]} {side}s labelled {name!r}: each item needs one "
                    "heading, and one label in the first column"
                )


def _account(
    sheet: Sheet, filled: Mask, kept: Mask, *, tied: Mask | bool, own: Mask | bool
) -> dict[str, int]:
    read = len(filled) + len(sheet.skipped)
    nonempty, used, ties, selves = (int(np.count_nonzero(m)) for m in (filled, kept, tied, own))
    why = {"empty": read - nonempty, "self_pairs": selves, "zero_count": nonempty - selves - used}
    return {"read": read, "tied": ties, "left_out": read - used, **why}


def _finish(votes: Votes) -> Votes:
    np.fill_diagonal(votes.wins, 0)
    np.fill_diagonal(votes.ties, 0)
    if not votes.wins.any():
        raise ValueError("there are no comparisons between two different items")
    return votes
