"""Which columns hold what."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping

HEAD_ROWS = 30  # how far down a file its header is looked for
ROLES = {
    "left": "one item of each comparison",
    "right": "the other item",
    "winner": "the winner: a name, a side or a tie label",
    "loser": "the loser's name",
    "result": "the left item's result: win, draw or loss",
    "left_score": "the left item's score in one game, which the higher score wins",
    "right_score": "the right item's score",
    "left_wins": "how many votes the left item won",
    "right_wins": "how many votes the right item won",
    "ties": "how many votes were tied, beside those two",
    "count": "how many votes the row stands for",
}
# The roles that make up a layout, of which the last is optional. The first that fits is taken.
LAYOUTS = [
    ("left", "right", "winner", "count"),
    ("winner", "loser", "count"),
    ("left", "right", "result", "count"),
    ("left", "right", "left_score", "right_score", "count"),
    ("left", "right", "left_wins", "right_wins", "ties"),
]
USUAL = {
    "left": "left|modela",
    "right": "right|modelb",
    "winner": "winner|winnername",
    "loser": "loser|losername",
    "left_wins": "wins?1|leftwins",
    "right_wins": "wins?2|rightwins",
    "ties": "ties|draws",
    "count": "counts?",
}
NUMBERED = {"left": "(player|model|item|id)1", "right": "(player|model|item|id)2"}
THIRD_ITEM = "(winner|loser)(2|partner)|player3|modelc|third"
NOT_READ = "Teams, full rankings and graded verdicts are not read"


def number(text: str, separator: str = ",") -> float:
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


def key(text: str) -> str:
    """A heading or label without its case, spaces and joining marks, and a number in one form.

    >>> key("Model A"), key("tie (bothbad)"), key("-1.0")
    ('modela', 'tiebothbad', '-1')
    """
    if math.isfinite(value := number(text)):
        return f"{value:.17g}"
    return re.sub(r"[\s_()]|(?<=[a-z])[-.]", "", text.casefold())


def find_layout(keys: list[str], named: Mapping[str, str]) -> dict[str, list[int]]:
    """The columns that could play each role of the first layout that fits, if one does."""
    chosen = {role: re.escape(key(name)) for role, name in named.items()}
    taken = {key(name) for name in named.values()}
    for usual in (USUAL, USUAL | NUMBERED):
        found = {
            role: [
                at
                for at, heading in enumerate(keys)
                if re.fullmatch(pattern, heading) and (role in named or heading not in taken)
            ]
            for role, pattern in (usual | chosen).items()
        }
        for *needed, optional in LAYOUTS:
            roles = needed + [optional] * bool(found[optional] or optional in named)
            if set(named) <= set(roles) and all(found.get(role) for role in roles):
                return {role: found[role] for role in roles}
    return {}


def heads_matrix(keys: list[str], first_cells: list[str]) -> bool:
    """Whether most of these headings label the rows below too, and the corner is not a number."""
    labels = set(filter(None, keys[1:]))
    shared = len(labels & set(map(key, first_cells)))
    most = min(len(labels) / 2, HEAD_ROWS / 2) if keys[0] else 0
    return shared > max(most, 1) and not math.isfinite(number(keys[0]))


def choose_columns(header: list[str], keys: list[str], named: Mapping[str, str]) -> dict[str, int]:
    """The position of the column for each role, or an error that says what is unclear."""
    layout = find_layout(keys, named)
    if not layout:
        raise _no_layout(header, [name for name in named.values() if key(name) not in keys])
    for role, positions in layout.items():
        if len(positions) > 1:
            rivals = " and ".join(repr(header[at]) for at in positions)
            raise ValueError(f"columns {rivals} could both be --{role}: name one, or rename one")
    used = {at for (at,) in layout.values()}
    if len(used) < len(layout):
        raise ValueError("one column is named for two roles")
    for at in sorted(set(range(len(keys))) - used):
        ignore = f"--ignore {header[at]!r}"
        if re.fullmatch("weights?", keys[at]) and not layout.keys() & {"count", "left_wins"}:
            raise ValueError(
                f"the column {header[at]!r} is ambiguous. If it is the number of votes that a row "
                f"stands for, use --count {header[at]!r}. If it is anything else, use {ignore}"
            )
        if re.fullmatch(THIRD_ITEM, keys[at]):
            raise ValueError(
                f"the column {header[at]!r} seems to name a third item. {NOT_READ}. "
                f"If it is something else, use {ignore}"
            )
    return {role: at for role, (at,) in layout.items()}


def _no_layout(header: list[str], absent: Collection[str]) -> ValueError:
    problem = f"there is no column {min(absent)!r}" if absent else "cannot tell who met and who won"
    return ValueError(
        f"{problem}. The columns are {', '.join(repr(name[:30]) for name in header[:30])}. "
        "Name --winner and --loser. Or name --left and --right, and with them --winner, or "
        "--left-wins and --right-wins (numbers of votes), or --left-score and --right-score (the "
        f"score of one game). A matrix needs the same labels on rows and columns. {NOT_READ}"
    )
