"""From a file or DataFrame to counts. Every row is used, counted as left out, or refused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from topk_lib import valid
from topk_lib.valid import Indices, Mask
from topk_lib.votes import layout
from topk_lib.votes.layout import key
from topk_lib.votes.names import Items
from topk_lib.votes.outcomes import LEFT, MISSING, NO_RESULT, RIGHT, SKIPPED, TIE, read_outcomes
from topk_lib.votes.result import LEFT_OUT
from topk_lib.votes.sheet import Column, Sheet, clean, open_sheet
from topk_lib.votes.votes import Votes

NEVER_MET = MISSING | {"-", "–", "—", "x"}  # in a matrix
TOTALS = ("total", "totals", "sum", "all")
# The columns that count votes, each with what it adds to the outcome of its row.
COUNTS = {"count": 0, "left_wins": LEFT, "ties": TIE, "right_wins": RIGHT}
Labels = str | Sequence[object] | None


def read_votes(
    source: Any,
    *,
    outcomes: Labels = None,
    skip: Labels = None,
    ignore: Labels = None,
    seats: bool = True,
    encoding: str = "utf-8",
    **columns: str | None,
) -> Votes:
    """Count the comparisons in a file or DataFrame.

    ``outcomes`` gives the codes for a win of the left item, of the right one, and a tie, as in
    ``"0,1"``. Rows with an outcome in ``skip`` are left out, and so are the columns in ``ignore``.
    With ``seats=False``, the order of the two names means nothing. Other keywords name columns:
    ``left``, ``right``, ``winner``, ``loser``, ``result``, ``left_score``, ``right_score``,
    ``left_wins``, ``right_wins``, ``ties`` and ``count``.
    """
    named = {
        valid.one_of("kind of column", role, layout.ROLES): str(name)
        for role, name in columns.items()
        if name is not None
    }
    codes = _listed(outcomes.split(",") if isinstance(outcomes, str) else outcomes)
    if codes and not len(set(map(key, codes)) - {""}) == len(codes) in (2, 3):
        raise ValueError(f"--outcomes takes different codes for LEFT,RIGHT[,TIE], not {outcomes!r}")
    ignored = set(map(key, _listed(ignore)))

    def keys(row: list[str]) -> list[str]:
        return ["" if key(heading) in ignored else key(heading) for heading in row]

    def is_matrix(row: list[str], below: list[str]) -> bool:
        return not (named or layout.find_layout(keys(row), {})) and layout.heads_matrix(
            keys(row), below
        )

    def is_header(row: list[str], below: list[str]) -> bool:
        return bool(layout.find_layout(keys(row), named)) or is_matrix(row, below)

    try:
        sheet = open_sheet(source, encoding, is_header)
        if is_matrix(sheet.header, sheet.first_cells):
            votes = _count_matrix(sheet, ignored)
        else:
            positions = layout.choose_columns(sheet.header, keys(sheet.header), named)
            votes = _count_rows(sheet, positions, codes, set(map(key, _listed(skip))))
    except LookupError as error:
        raise ValueError(error) from None
    except UnicodeError:
        raise ValueError(
            f"the file is not {encoding} text: save it as CSV in UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    votes.notes.extend(sheet.notes)
    if not votes.wins.any():
        raise ValueError("there are no comparisons between two different items")
    return votes if seats else votes.without_seats()


def _listed(labels: Labels) -> list[str]:
    return [clean(label) for label in ([labels] if isinstance(labels, str) else labels or [])]


def _count_rows(sheet: Sheet, positions: dict[str, int], codes: list[str], skip: set[str]) -> Votes:
    columns = dict(zip(positions, sheet.read(list(positions.values())), strict=True))
    first, second, *_ = columns.values()
    items = Items([first, second])
    left, right = first.map(items.find, "i4"), second.map(items.find, "i4")
    outcome = read_outcomes(sheet, columns, (left, right), items.find, codes, skip)
    played = outcome <= RIGHT
    sheet.refuse(played & ((left < 0) | (right < 0)), lambda row: "a name is blank")
    own = played & (left == right)
    if items.notes and own.any():
        clash = own & (first.map(hash, int) != second.map(hash, int))
        sheet.refuse(clash, lambda row: f"{first[row]!r} meets {second[row]!r}: rename one")

    counts = {role: sheet.numbers(columns[role], played) for role in COUNTS if role in columns}
    used = played & ~own & (sum(counts.values()) > 0 if counts else True)
    n = len(items.names)
    cells = ((left * n + right) * 3 + outcome) * used  # the rest go to the diagonal
    tallies = [np.bincount(cells + COUNTS[role], counts[role], 3 * n * n) for role in counts]
    tally = sum(tallies) if tallies else np.bincount(cells, minlength=3 * n * n)
    votes = Votes.from_left(
        items.names, *np.reshape(tally, (n, n, 3)).transpose(2, 0, 1) * (1 - np.eye(n))
    )

    empty = np.logical_and.reduce(
        [column.map(lambda text: not text) for column in columns.values()]
    )
    reasons = {
        "empty": empty,
        "self_pairs": own,
        "zero_count": played & ~own & ~used,
        "no_result": (outcome == NO_RESULT) & ~empty,
        "skipped": outcome == SKIPPED,
    }
    tied = used & (outcome == TIE)
    votes.rows.update(_account(used, tied, **reasons))
    row = int(((used & ~tied) if (used & ~tied).any() else used).argmax())
    votes.notes.extend([_example(sheet, columns, row, outcome[row]), *items.notes])
    labels = [at for at, name in enumerate(items.names) if key(name) in MISSING | skip]
    if labels := [at for at in labels if not (votes.wins[at].any() or votes.wins[:, at].any())]:
        votes = votes.among(np.delete(np.arange(n), labels))  # they stood for no result
    return votes.without_seats() if "loser" in columns else votes


def _example(sheet: Sheet, columns: dict[str, Column], row: int, outcome: int) -> str:
    """Say how the outcomes were read."""
    left, right, *_ = cells = [column[row] for column in columns.values()]
    meaning = [f"{left} beat {right}", "a tie", f"{right} beat {left}"][outcome]
    if "left_wins" in columns:
        meaning = f"{cells[2]} votes for {left}, and {cells[3]} for {right}"
    elif "count" in columns:
        meaning += f", {columns['count'][row]} times"
    headings = ", ".join(column.name for column in columns.values())
    return f"Columns used: {headings}. So {sheet.where(row)} ({', '.join(cells)}) means: {meaning}."


def _count_matrix(sheet: Sheet, ignored: set[str]) -> Votes:
    labels, *columns = sheet.read(range(len(sheet.header)))
    columns = [c for c in columns if (c.name or any(c.texts)) and key(c.name) not in ignored]
    headings = Column("", [column.name for column in columns], np.arange(len(columns)))
    items = Items([labels, headings])
    down, across = labels.map(items.find, int), headings.map(items.find, int)
    used = np.logical_or.reduce([column.map(bool) for column in (labels, *columns)])
    _check_labels(items.names, down[used], across)
    wins = np.full((len(across), len(across)), np.nan)
    for item, column in zip(across, columns, strict=True):
        given = column.map(lambda text: text.casefold() not in NEVER_MET)
        wins[down[given], item] = sheet.numbers(column, given)[given]
    for i, j in np.argwhere(np.isnan(wins) & (wins.T > 0)):
        pair = f"{items.names[i]!r} over {items.names[j]!r}"
        raise ValueError(f"the wins of {pair} are blank, though they met: write 0 for none")
    wins = np.nan_to_num(wins)
    notes = [f"The diagonal, {wins.trace():g} in all, counts for nothing."] * bool(wins.trace())
    np.fill_diagonal(wins, 0)
    i, j = np.unravel_index((wins > 0).argmax(), wins.shape)
    example = f"{items.names[i]} beat {items.names[j]}, {wins[i, j]:.12g} times"
    notes = [f"Read as a matrix of each row's wins over each column: {example}.", *notes]
    rows = _account(used, used & False, empty=~used)
    return Votes(items.names, wins, np.zeros_like(wins), None, rows, notes + items.notes)


def _check_labels(names: list[str], down: Indices, across: Indices) -> None:
    rows, columns = Counter(down.tolist()), Counter(across.tolist())
    for item, name in enumerate(["", *names], -1):
        if columns[item] and not rows[item]:
            raise ValueError(
                f"the matrix has an extra column {name!r}, with no row of that name: "
                f"add the row, or use --ignore {name!r}"
            )
        if key(name) in TOTALS:
            raise ValueError(f"remove the matrix's totals, {name!r}")
    for item, name in enumerate(["", *names], -1):
        if not rows[item] == columns[item] == bool(name):
            raise ValueError(
                f"the matrix has {rows[item]} rows and {columns[item]} columns labelled {name!r}: "
                "each item needs one of each"
            )


def _account(used: Mask, tied: Mask, **reasons: Mask) -> dict[str, int]:
    why = {reason: int(np.count_nonzero(reasons.get(reason, 0))) for reason in LEFT_OUT}
    left_out = len(used) - int(np.count_nonzero(used))
    return {"read": len(used), "tied": int(np.count_nonzero(tied)), "left_out": left_out, **why}
