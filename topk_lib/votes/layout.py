"""Which columns hold what, and what their cells mean."""

from __future__ import annotations

import re
from collections.abc import Mapping

ROLES = {
    "left": "one item of each comparison",
    "right": "the other item",
    "winner": "the winner: a name, a side or a tie label",
    "loser": "the loser's name",
    "result": "the left item's result: win/draw/loss, H/D/A or 1/0.5/0",
    "left_score": "the left item's score; the higher score wins",
    "right_score": "the right item's score",
    "count": "how many votes the row stands for",
}
# The roles that make up a layout. The first that fits is taken.
LAYOUTS = [
    ("left", "right", "winner"),
    ("winner", "loser"),
    ("left", "right", "result"),
    ("left", "right", "left_score", "right_score"),
]
USUAL_NAMES = {
    "left": ("left", "modela"),
    "right": ("right", "modelb"),
    "winner": ("winner", "winnername"),
    "loser": ("loser", "losername"),
    "count": ("count", "counts", "weight", "weights"),
}

LEFT, TIE, RIGHT, UNKNOWN = range(4)
TIES = ("tie", "tied", "draw", "drawn", "tiebothbad", "bothbad", "bothgood", "equal")
SIDES = {"left": LEFT, "right": RIGHT, **dict.fromkeys(TIES, TIE)}
RESULTS = {
    **dict.fromkeys(("win", "won", "w", "1", "1.0", "1-0"), LEFT),
    **dict.fromkeys(("d", "t", "0.5", "0,5", "1/2-1/2", "½-½"), TIE),
    **dict.fromkeys(("loss", "lost", "l", "0", "0.0", "0-1"), RIGHT),
}


def key(text: str) -> str:
    """A heading or label without its case, spaces and joining marks.

    >>> key("Model A"), key("tie (bothbad)"), key("-1")
    ('modela', 'tiebothbad', '-1')
    """
    return re.sub(r"[\s_()]|(?<=[a-z])[-.]", "", text.casefold())


def find_layout(header: list[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns that could play each role of the first layout that fits, if one does."""
    keys = [key(name) for name in header]
    wanted = {**USUAL_NAMES, **{role: (key(name),) for role, name in named.items()}}
    taken = {key(name) for name in named.values()}
    found = {
        role: [at for at, k in enumerate(keys) if k in names and (role in named or k not in taken)]
        for role, names in wanted.items()
    }
    for layout in LAYOUTS:
        roles = (*layout, "count") if found["count"] or "count" in named else layout
        if set(named) <= set(roles) and all(found.get(role) for role in roles):
            return {role: found[role] for role in roles}
    return {}


def choose_columns(header: list[str], named: Mapping[str, str]) -> dict[str, int]:
    """The position of the column for each role, or an error that says what is missing."""
    layout = find_layout(header, named)
    if not layout:
        raise _no_layout(header, named)
    for role, positions in layout.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(header[at]) for at in positions)
            raise ValueError(f"columns {rivals} could both be --{role}: name one, or rename one")
    if len({at for (at,) in layout.values()}) < len(layout):
        raise ValueError("one column is named for two roles")
    return {role: at for role, (at,) in layout.items()}


def _no_layout(header: list[str], named: Mapping[str, str]) -> ValueError:
    absent = [name for name in named.values() if key(name) not in map(key, header)]
    problem = f"there is no column {absent[0]!r}" if absent else "cannot tell who met and who won"
    return ValueError(
        f"{problem}. The columns are {', '.join(repr(name[:30]) for name in header[:30])}. "
        "Name --winner and --loser, or --left and --right with one of --winner, --result or "
        "--left-score and --right-score. A matrix needs the same labels on rows and columns"
    )


def outcome_labels(left: str, right: str, cells: list[str], *, result: bool) -> dict[str, int]:
    """What each label means, given the headings of the two sides and the outcome column's cells."""
    left, right, present = key(left), key(right), {key(cell) for cell in cells}
    home, away = (RIGHT, LEFT) if "away" in left or "home" in right else (LEFT, RIGHT)
    labels = {**SIDES, **(RESULTS if result else {}), "home": home, "away": away}
    # "A" is the away item beside "H", and the left item beside "B".
    if "h" in present or "home" in left + right:
        labels |= {"h": home, "d": TIE, "a": away}
    elif left[-1:] + right[-1:] == "ab":
        labels |= {"a": LEFT, "b": RIGHT}
    return labels | {left: LEFT, right: RIGHT}
