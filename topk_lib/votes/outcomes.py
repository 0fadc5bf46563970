"""Who won each row. A code is never guessed, and a label that means nothing is an error."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from topk_lib.valid import Mask
from topk_lib.votes.layout import NOT_READ, key
from topk_lib.votes.sheet import MAX_NUMBER, Column, Sheet

Codes = NDArray[np.integer]

LEFT, TIE, RIGHT, UNKNOWN, NO_RESULT, SKIPPED = range(6)
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "*"}
TIES = ("tie", "tied", "draw", "drawn", "tiebothbad", "bothbad", "bothgood", "equal")
RESULTS = {
    **dict.fromkeys(("win", "won", "w", "1-0"), LEFT),
    **dict.fromkeys(("d", "t", "1/2-1/2", "½-½"), TIE),
    **dict.fromkeys(("loss", "lost", "l", "0-1"), RIGHT),
}
RENAME = "rename the items, or give the codes of the sides as --outcomes LEFT,RIGHT"


def read_outcomes(
    sheet: Sheet,
    columns: dict[str, Column],
    sides: tuple[Codes, Codes],
    find: Callable[[str], int],
    codes: list[str],
    skip: set[str],
) -> Codes:
    """Each row's outcome, given the items on its two ``sides`` and how to ``find`` one by name."""
    first, _, *results = (column for role, column in columns.items() if role != "count")
    labelled = len(results) == 1
    if codes and not labelled:
        raise ValueError("--outcomes goes with --left, --right and --winner")
    no_result = MISSING - set(map(key, codes))
    blanks = [column.map(lambda text: key(text) in no_result) for column in results or [first]]
    missing = np.logical_and.reduce(blanks) & (bool(results) or sides[0] == sides[1])
    named = None
    if (
        labelled
        and "winner" in columns
        and not codes
        and max(map(find, results[0].texts), default=-1) >= 0
    ):
        winners = results[0].map(find, "i4")
        found = [(winners == side) & (side >= 0) for side in sides]
        named = np.select(found, [LEFT, RIGHT], UNKNOWN).astype("i1")
        missing &= named == UNKNOWN  # an item may be called NA
    skipped = (results or [first])[0].map(lambda text: key(text) in skip)
    played = ~(missing | skipped)

    outcome: Codes = np.full(len(played), LEFT, "i1")
    if labelled:
        outcome = _by_labels(sheet, columns, played, codes, named)
    elif "left_score" in columns:
        left, right = (sheet.numbers(column, played, -MAX_NUMBER) for column in results)
        outcome = (TIE - np.sign(left - right)).astype("i1")
    elif "loser" in columns:
        tied = played & first.map(lambda text: key(text) in ("tie", "draw"))
        sheet.refuse(tied, lambda row: "a tie needs the columns left, right and winner")
    outcome[skipped], outcome[missing] = SKIPPED, NO_RESULT
    return outcome


def _by_labels(
    sheet: Sheet, columns: dict[str, Column], played: Mask, codes: list[str], named: Codes | None
) -> Codes:
    """From a column of labels, of the user's ``codes``, or in which a side may be ``named``."""
    left, right, column, *_ = columns.values()
    labels = dict.fromkeys(TIES, TIE)
    if codes:
        labels |= dict(zip(map(key, codes), (LEFT, RIGHT, TIE), strict=False))
    else:
        labels |= (RESULTS if "result" in columns else {}) | _sides(key(left.name), key(right.name))
    outcome: Codes = column.map(lambda text: labels.get(key(text), UNKNOWN), "i1")
    if named is not None:
        if len(left.texts) > 1 and {*left.texts, *right.texts} in ({"0", "1"}, {"1", "2"}):
            raise ValueError(f"{column.name!r} may hold names or sides: {RENAME}")
        outcome = _names_or_labels(sheet, named, outcome, played)

    def unknown(row: int) -> str:
        what, one, other = (repr(cells[row][:60]) for cells in (column, left, right))
        return (
            f"unknown outcome {what} for {one} against {other}. If {column.name!r} holds codes, "
            f"give them as --outcomes LEFT,RIGHT[,TIE], where LEFT is the code for a win of "
            f"{left.name!r}. If these rows have no result, use --skip {what}. {NOT_READ}"
        )

    sheet.refuse(played & (outcome == UNKNOWN), unknown)
    return outcome


def _sides(left: str, right: str) -> dict[str, int]:
    """The labels that name a side, as far as the two headings say which is which."""
    labels = {"left": LEFT, "right": RIGHT}
    home_left, home_right = "home" in left or "away" in right, "away" in left or "home" in right
    if home_left != home_right:
        home, away = (LEFT, RIGHT) if home_left else (RIGHT, LEFT)
        labels |= {"home": home, "h": home, "d": TIE, "away": away, "a": away}
    elif left[-1:] + right[-1:] == "ab":
        labels |= {"a": LEFT, "b": RIGHT}
    return labels | {left: LEFT, right: RIGHT}


def _names_or_labels(sheet: Sheet, named: Codes, labelled: Codes, played: Mask) -> Codes:
    """An item may be called "A" or "left". Take the one reading that explains all rows, if any."""
    either = np.where(named == UNKNOWN, labelled, named)
    all_named = not (played & (named == UNKNOWN) & (labelled != TIE)).any()
    if all_named == (played & (labelled == UNKNOWN)).any():
        return either if all_named else labelled
    clash = played & (labelled != UNKNOWN) & (labelled != either)
    sheet.refuse(clash, lambda row: f"the winner may be a name or a side: {RENAME}")
    return either
