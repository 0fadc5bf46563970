"""Apply a rule to a matrix of wins."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from topk_lib import checks, rules
from topk_lib.checks import Array, Indices, Mask
from topk_lib.model.bounds import block_count
from topk_lib.rules import adaptive_top_k, find_rule
from topk_lib.rules.domination import require_full_blocks
from topk_lib.rules.rule import OwnRule, Rule, RuleLike, Setting, is_positive, largest_score, total
from topk_lib.rules.samples import split, vote
from topk_lib.rules.selection import largest, select
from topk_lib.rules.standardised import SADDLE, divide, safe_sinh


@dataclass(frozen=True, eq=False)
class Selection:
    """The answer of ``top_k``.

    ``items`` holds the chosen indices, in increasing order. ``comparisons`` is how many pairs of
    rows were compared to find them, which is 0 for ``count`` and ``majority``.
    """

    items: Indices
    comparisons: int


MAJORITY = Rule("majority", lambda x, y, r: np.sign(x - y))


def top_k(
    wins: ArrayLike,
    k: int,
    rule: RuleLike = "adaptive",
    seed: checks.Seed = 0,
    *,
    target: float = 0.75,
) -> Selection:
    """Choose the top ``k`` items, where ``wins[i, j]`` is how often ``i`` beat ``j``.

    ``count`` and ``majority`` rank the items by a total. Any other Domination rule compares two
    rows at a time, in a selection whose expected time is linear in the size of ``wins``.
    ``adaptive`` and ``sinh`` accept pairs that met unequally often, provided that every item met
    at least half of the others. The other rules need the same count for every pair.
    A tie may be entered as half a win each, and the diagonal is ignored.

    >>> top_k([[0, 2, 1], [8, 0, 4], [9, 6, 0]], k=2).items.tolist()
    [1, 2]
    """
    method, rng = find_top_k_rule(rule), np.random.default_rng(seed)
    wins = checks.square("wins", wins)
    np.fill_diagonal(wins, 0)
    counted = (wins >= 0) & (wins <= checks.MAX_R)
    checks.require("wins", wins, counted, f"a count lies from 0 to {checks.MAX_R:,}")
    n = len(wins)
    k = checks.whole("k", k, 1, n - 1)
    games = wins + wins.T
    r = _common_count(games, method)
    setting = pair_setting(method, r or 1, n, checks.error_rate(target))
    if method in (rules.cubes, rules.blocks, rules.untied):
        checks.require("wins", wins, wins == np.floor(wins), f"{method.name} needs whole counts")
    if method is rules.blocks:
        require_full_blocks(setting)
    chosen, comparisons = choose(wins[None], k, method, setting, rng, None if r else games)
    return Selection(np.flatnonzero(chosen[0]), comparisons)


def find_top_k_rule(rule: RuleLike, *others: str) -> Rule | OwnRule:
    """The Top-K rule of that name, or the Domination rule that is to compare the rows."""
    return MAJORITY if rule == "majority" else find_rule(rule, ["majority", *others])


def pair_setting(rule: Rule | OwnRule, r: int, n: int, alpha: float) -> Setting:
    """The setting of one comparison, strict enough that all n^2 of them can be right together."""
    return Setting(r, n, alpha / n**2)


def fill(upper: Array, n: int, r: int) -> Array:
    """Matrices of wins, from the entries above the diagonal, shaped (trials, pairs, ...)."""
    wins = np.zeros((len(upper), n, n, *upper.shape[2:]), upper.dtype)
    i, j = np.triu_indices(n, 1)
    wins[:, i, j], wins[:, j, i] = upper, r - upper
    return wins


def choose(
    wins: Array,
    k: int,
    rule: Rule | OwnRule,
    setting: Setting,
    rng: Generator,
    games: Array | None = None,
) -> tuple[Mask, int]:
    """Mark the top ``k`` in each of a stack of matrices, and count the comparisons of rows.

    The diagonals are zero. ``games`` gives each pair's number of games, if they differ.
    """
    if rule is rules.count:
        return largest(wins.sum(axis=-1), k, rng), 0
    if rule is MAJORITY:
        won = np.triu(is_positive(wins - wins.swapaxes(1, 2), rng), 1)
        return largest(won.sum(axis=2) - won.sum(axis=1) + np.arange(setting.n), k, rng), 0

    def beats(trial: Indices, item: Indices, pivot: Indices) -> Mask:
        # A coin says which row is X, as in Domination. A reader's rule that favours X would
        # otherwise always vote against the pivot, and the selection would take cubic time.
        first = rng.random(len(trial)) < 0.5
        i, j = np.where(first, item, pivot), np.where(first, pivot, item)
        statistic = compare(wins, games, trial, i, j, rule, setting, rng)
        return np.asarray(is_positive(statistic, rng) == first)

    chosen, comparisons = select(beats, len(wins), setting.n, k, rng)
    return chosen, int(comparisons.sum())


def compare(
    wins: Array,
    games: Array | None,
    trial: Indices,
    i: Indices,
    j: Indices,
    rule: Rule | OwnRule,
    setting: Setting,
    rng: Generator,
) -> Array:
    """The rule's statistic for i against j: their common opponents, and their own record."""
    columns, statistic = np.arange(setting.n), np.empty(len(trial))

    def rows(table: Array, at: slice) -> tuple[Array, Array]:
        common = (columns != i[at, None]) & (columns != j[at, None])
        shape = (len(common), setting.n - 2, *table.shape[3:])
        x, y = (table[trial[at], item[at]][common].reshape(shape) for item in (i, j))
        return x, y

    for at in checks.slabs(len(trial), 8 * math.prod(wins.shape[2:])):
        met = None if games is None else rows(np.broadcast_to(games, wins.shape), at)
        record = wins[trial[at], i[at], j[at]], wins[trial[at], j[at], i[at]]
        statistic[at] = pair_statistic(rule, *rows(wins, at), *record, setting, rng, met)
    return statistic


def pair_statistic(
    rule: Rule | OwnRule,
    x: Array,
    y: Array,
    won: Array,
    lost: Array,
    setting: Setting,
    rng: Generator,
    games: tuple[Array, Array] | None = None,
) -> Array:
    """The rule on two rows, with the head-to-head record as one more coordinate."""
    uneven = adaptive_top_k.Setting(setting.r, setting.n, games)
    if rule is rules.adaptive:
        return adaptive_top_k.adaptive(x, y, uneven, (won, lost))
    z = divide(won - lost, np.sqrt(won + lost))
    if rule is rules.sinh:
        return total(safe_sinh(SADDLE * _append(adaptive_top_k._standardise(x, y, uneven)[0], z)))
    if isinstance(rule, OwnRule) or rule not in rules.RULES.values():
        return rule.statistic(_append(x, won), _append(y, lost), setting, rng)
    scores, record = rule.scores(x, y, setting, rng), won - lost
    if rule is rules.cubes:
        record = record**3
    if rule is rules.untied:
        record = z**3 + 2 * z
    if rule is rules.blocks:
        ell, record = block_count(setting.n, setting.alpha), 0 * won
        for part in split(won, setting.r, ell, rng):
            record += vote(2 * part - setting.r // ell, rng)
    if rule.threshold is None:
        return total(_append(scores, record))
    # wins - losses has twice the variance of x - y
    height = record if rule is rules.blocks else record / math.sqrt(2)
    top = largest_score(_append(scores, height), rng)
    return np.where(abs(top) >= rule.threshold(*setting), top, total(_append(scores, record)))


def _append(columns: Array, last: Array) -> Array:
    return np.concatenate([columns, last[..., None]], axis=-1)


def well_linked(games: Array) -> bool:
    """Whether each item met half of the others, so that any two have met or share an opponent."""
    return bool(2 * np.count_nonzero(games, axis=1).min() >= len(games) - 1)


def _common_count(games: Array, rule: Rule | OwnRule) -> int | None:
    """The number of comparisons that all pairs share, or None if the rule can do without one."""
    r, n = games[0, 1], len(games)
    same = (games == r) | np.eye(n, dtype=bool)
    if same.all() and r >= 1 and r == int(r):
        return checks.whole("r, the comparisons of each pair,", r, 1, checks.MAX_R)
    if not games.any():
        raise ValueError("wins holds no comparisons")
    if rule not in (rules.sinh, rules.adaptive):
        reason = f"{rule.name} needs one whole number for every pair, and pair (0, 1) has {r:g}"
        good = same & (r == int(r))
        checks.require("(wins + wins.T)", games, good, f"{reason}. Use adaptive or topk_lib.rank")
    if not well_linked(games):
        met = np.count_nonzero(games, axis=1)
        raise ValueError(
            f"item {met.argmin()} met only {met.min()} of the other {n - 1}, too few to compare "
            "it by common opponents. Use topk_lib.rank, which fits a model to sparse data"
        )
    return None
