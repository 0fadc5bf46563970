"""What cells mean: names, numbers and outcomes. A cell that means nothing is an error."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from topk_lib.checks import Array, Mask
from topk_lib.votes.layout import LEFT, RIGHT, TIE, UNKNOWN, key, outcome_labels
from topk_lib.votes.sheet import Column, Sheet

MAX_COUNT = 10**9
Codes = NDArray[np.integer]


def refuse(sheet: Sheet, bad: Mask, problem: Callable[[int], str]) -> None:
    """Raise an error that names the first bad row, if there is one."""
    if count := np.count_nonzero(bad):
        row, more = int(bad.argmax()), f" (the first of {count:,} such rows)" * int(count > 1)
        raise ValueError(f"{sheet.where(row)}: {problem(row)}{more}")


def empty_rows(sheet: Sheet, nameless: Mask) -> Mask:
    """Those of the ``nameless`` rows that have nothing in any column."""
    for column in sheet.read(range(len(sheet.header))) if nameless.any() else ():
        nameless = nameless & ~column.map(bool, bool)
    return nameless


def identity(name: str) -> str:
    """What the spellings of one name have in common, whatever their case, width or last stop."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def number(text: str, separator: str) -> float:
    """The number in a cell. It is NaN if there is none, or if a mark may separate thousands.

    >>> [number(text, ";") for text in ("2,5", "2.5", "1,200", "1.200")]
    [2.5, 2.5, nan, nan]
    """
    marks = ",." if separator == ";" else ","
    if re.fullmatch(rf"-?[1-9]\d{{0,2}}[{marks}]\d{{3}}", text):
        return math.nan
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return math.nan


def numbers(sheet: Sheet, column: Column, filled: Mask, least: float = -math.inf) -> Array:
    """A column of counts or scores, with 0 in the rows that are not ``filled``."""
    values = column.map(lambda text: number(text, sheet.separator), float)
    good = (values >= least) & (abs(values) <= MAX_COUNT)
    wanted = f"a number {'from 0' if least == 0 else 'up'} to 1e9, with no thousands separator"
    refuse(
        sheet, filled & ~good, lambda r: f"{column[r][:60]!r} under {column.name!r} is not {wanted}"
    )
    return np.where(filled, values, 0)


def outcomes(
    sheet: Sheet,
    columns: dict[str, Column],
    filled: Mask,
    sides: tuple[Codes, Codes],
    find: Callable[[str], int],
) -> Codes:
    """LEFT, TIE or RIGHT for each row, given the items on its ``sides`` and how to ``find`` one."""
    if "loser" in columns:
        tied = columns["winner"].map(lambda text: key(text) in ("tie", "draw"), bool)
        refuse(sheet, tied, lambda row: "a tie needs the columns left, right and winner")
        return np.full(len(filled), LEFT, np.int8)
    if "left_score" in columns:
        scores = [numbers(sheet, columns[role], filled) for role in ("left_score", "right_score")]
        return np.asarray(TIE - np.sign(scores[0] - scores[1]), np.int8)
    left, right, column, *_ = columns.values()
    labels = outcome_labels(left.name, right.name, column.texts, result="result" in columns)
    outcome: Codes = column.map(lambda text: labels.get(key(text), UNKNOWN), "i1")
    if "winner" in columns and any(find(text) >= 0 for text in column.texts):
        winners = column.map(find, "i4")
        named = np.select([winners == side for side in sides], [LEFT, RIGHT], UNKNOWN).astype("i1")
        outcome = _names_or_labels(sheet, named, outcome, filled)
    hint = "a name, a side or 'tie' (for 1/0 or win/loss, use --result)"
    hint = "win/draw/loss, H/D/A or 1/0.5/0" if "result" in columns else hint

    def unknown(row: int) -> str:
        what, one, other = (repr(cells[row][:60]) for cells in (column, left, right))
        return f"unknown outcome {what} for {one} against {other}; expected {hint}"

    refuse(sheet, filled & (outcome == UNKNOWN), unknown)
    return outcome


def _names_or_labels(sheet: Sheet, named: Codes, labelled: Codes, filled: Mask) -> Codes:
    """An item may be called "A" or "left". Take the reading that explains all rows, if one does."""
    either = np.where(named == UNKNOWN, labelled, named)
    if not (filled & (named == UNKNOWN) & (labelled != TIE)).any():
        return either
    if not (filled & (labelled == UNKNOWN)).any():
        return labelled
    clash = filled & (labelled != UNKNOWN) & (labelled != either)
    refuse(sheet, clash, lambda row: "the winner may be an item's name or a side: rename the item")
    return either
