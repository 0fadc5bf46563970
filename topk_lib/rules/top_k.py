"""Apply a rule to a matrix of wins."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from topk_lib import rules, valid
from topk_lib.model.bounds import block_count
from topk_lib.rules.domination import require_full_blocks
from topk_lib.rules.pairs import adaptive_lead, pair_setting, pair_statistic, sinh_lead
from topk_lib.rules.rows import Rows
from topk_lib.rules.rule import OwnRule, Rule, RuleLike, Setting, is_positive, name_of
from topk_lib.rules.samples import split, vote
from topk_lib.rules.selection import largest, select
from topk_lib.rules.whole_matrix import MatrixRule, takes_matrix
from topk_lib.valid import Array, Indices, Mask

TopKRule = Rule | OwnRule | MatrixRule
Statistic = Callable[[Indices, Indices], Array]  # (i, j) -> positive where i seems better than j

MAX_BLOCK_ITEMS = 1024  # blocks holds some 400 counts for every pair of items
MAJORITY = Rule("majority", lambda x, y, r: np.sign(x - y))
UNEVEN = {rules.adaptive: adaptive_lead, rules.sinh: sinh_lead}


@dataclass(frozen=True, eq=False)
class Selection:
    """The answer of ``top_k``.

    ``items`` holds the chosen indices, in increasing order. ``comparisons`` is how many pairs of
    rows were compared to find them, which is 0 for a rule that sees the whole matrix at once.
    """

    items: Indices
    comparisons: int


def top_k(
    wins: ArrayLike,
    k: int,
    rule: RuleLike = "adaptive",
    seed: valid.Seed = 0,
    *,
    target: float = 0.75,
) -> Selection:
    """Choose the top ``k`` items, where ``wins[i, j]`` is how often ``i`` beat ``j``.

    ``count`` and ``majority`` rank the items by a total. A function ``f(wins, k)`` gets the matrix
    with its labels shuffled, and returns ``k`` indices. Any other rule compares two rows at a time,
    in a selection whose expected time is linear in the size of ``wins`` (``blocks`` adds a factor
    of log n). A tie may be entered as half a win each, and the diagonal is ignored.

    A function ``f(wins, k)`` accepts pairs that met unequally often. So do ``adaptive`` and
    ``sinh``, provided that every item met at least half of the others.

    >>> top_k([[0, 2, 1], [8, 0, 4], [9, 6, 0]], k=2).items.tolist()
    [1, 2]
    """
    method, rng = find_top_k_rule(rule), np.random.default_rng(seed)
    wins = valid.square("wins", wins)
    np.fill_diagonal(wins, 0)
    counted = (wins >= 0) & (wins <= valid.MAX_R)
    valid.require("wins", wins, counted, f"a count lies from 0 to {valid.MAX_R:,}")
    if not wins.any():
        raise ValueError("wins holds no comparisons")
    n, alpha = len(wins), valid.error_rate(target)
    k = valid.whole("k", k, 1, n - 1)
    if isinstance(method, MatrixRule):
        return Selection(np.sort(method.choose(wins, k, rng)), 0)
    r = _common_count(wins + wins.T, method)
    if r is None:
        return by_selection(partial(UNEVEN[method], wins), n, k, rng)  # type: ignore[index]
    if method in (rules.count, MAJORITY):
        return Selection(np.flatnonzero(by_totals(method, wins, k, rng)), 0)
    if method in (rules.cubes, rules.blocks, rules.untied):
        valid.require("wins", wins, wins == np.floor(wins), f"{method.name} needs whole counts")
    setting = pair_setting(r, n, alpha)
    table = _in_blocks(wins, setting, rng) if method is rules.blocks else wins
    return by_selection(partial(compare_rows, table, method, setting, rng), n, k, rng)


def find_top_k_rule(rule: RuleLike, *others: str) -> TopKRule:
    """The Top-K rule of that name or function, or the Domination rule that is to compare rows."""
    if callable(rule) and takes_matrix(rule):
        return MatrixRule(name_of(rule), rule)
    return MAJORITY if rule == "majority" else rules.find_rule(rule, ["majority", *others])


def by_totals(rule: Rule | OwnRule, wins: Array, k: int, rng: Generator) -> Mask:
    """Mark the ``k`` items that won the most games, or for ``majority`` the most pairs."""
    if rule is MAJORITY:
        votes = np.triu(vote(wins - wins.swapaxes(-1, -2), rng), 1)
        wins = votes - votes.swapaxes(-1, -2)
    return largest(wins.sum(axis=-1), k, rng)


def by_selection(statistic: Statistic, n: int, k: int, rng: Generator) -> Selection:
    """Run the selection, with the ``statistic`` making its decisions."""
    asked = []

    def beats(items: Indices, pivot: int) -> Mask:
        asked.append(len(items))
        slabs = (items[part] for part in valid.slabs(len(items), 8 * n))
        leads = [statistic(some, np.full(len(some), pivot)) for some in slabs]
        return is_positive(np.concatenate(leads), rng)

    return Selection(np.sort(select(np.arange(n), k, beats, rng)), sum(asked))


def compare_rows(
    table: Array, rule: Rule | OwnRule, setting: Setting, rng: Generator, i: Indices, j: Indices
) -> Array:
    """The rule's statistic for each ``i`` against its ``j``. It reads their rows and no others."""
    rows = Rows(table[..., i, :], table[..., j, :], i, j, setting.r)
    return pair_statistic(rule, rows, setting, rng)


def blocks_for(setting: Setting) -> int:
    """How many blocks ``blocks`` uses in Top-K."""
    valid.whole("the number of items, for blocks,", setting.n, 2, MAX_BLOCK_ITEMS)
    return block_count(setting.n, setting.alpha)


def well_linked(games: Array) -> bool:
    """Whether each item met half of the others, so that any two have met or share an opponent."""
    return bool(2 * np.count_nonzero(games, axis=1).min() >= len(games) - 1)


def _in_blocks(wins: Array, setting: Setting, rng: Generator) -> Array:
    """Deal each pair's games at random into equal blocks: one matrix of wins for each."""
    n, blocks = setting.n, blocks_for(setting)
    require_full_blocks(setting)
    size, (i, j) = setting.r // blocks, np.triu_indices(n, 1)
    table = np.zeros((blocks, n, n), np.min_scalar_type(-size - 1))
    for matrix, won in zip(table, split(wins[i, j], setting.r, blocks, rng), strict=True):
        matrix[i, j], matrix[j, i] = won, size - won
    return table


def _common_count(games: Array, rule: Rule | OwnRule) -> int | None:
    """The number of comparisons that all pairs share, or None if the rule can do without one."""
    r, n = games[0, 1], len(games)
    same = (games == r) | np.eye(n, dtype=bool)
    if same.all() and r == int(r):
        return valid.whole("r, the comparisons of each pair,", r, 1, valid.MAX_R)
    if rule not in UNEVEN:
        reason = f"{rule.name} needs one whole number for every pair, and pair (0, 1) has {r:g}"
        good = same & (r == int(r))
        valid.require("(wins + wins.T)", games, good, f"{reason}. Use adaptive or topk_lib.rank")
    if not well_linked(games):
        met = np.count_nonzero(games, axis=1)
        raise ValueError(
            f"item {met.argmin()} met only {met.min()} of the other {n - 1}, too few to compare "
            "it by common opponents. Use topk_lib.rank, which fits a model to sparse data"
        )
    return None
