"""Simulate Top-K."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from topk_lib import rules
from topk_lib.checks import Array
from topk_lib.draws import binomial
from topk_lib.measure.curve import Curve
from topk_lib.measure.laws import law, moments, stray
from topk_lib.measure.sampling import binomials, in_slabs
from topk_lib.model.bounds import block_count
from topk_lib.model.families import embed
from topk_lib.model.information import weights
from topk_lib.model.instances import Domination, TopK
from topk_lib.rules.rule import OwnRule, Rule, is_positive
from topk_lib.rules.selection import largest
from topk_lib.rules.top_k import choose, fill, pair_setting

NEGLIGIBLE = 1e-5  # the chance that an item left out of a counting race would have mattered
LEVELS = 512  # a wider law is interpolated, which moves its distribution function by under 1e-4


def draw_wins(P: Array, r: int, trials: int, rng: Generator, blocks: int | None = None) -> Array:
    """Matrices of wins, shaped (trials, n, n), or with a last axis of ``blocks`` equal blocks."""
    chances = P[np.triu_indices(len(P), 1)]
    if blocks is None:
        return fill(binomials(r, chances, trials, rng), len(P), r)
    size = r // blocks
    upper = binomial(size, chances[:, None], rng, (trials, len(chances), blocks))
    return fill(upper.astype(np.min_scalar_type(size)), len(P), size)


def top_k_curve(instance: TopK, rule: Rule | OwnRule, alpha: float) -> Curve:
    """How often the rule returns exactly the top k."""
    P, n, k = instance.P, instance.n, instance.k
    blocks = block_count(n, alpha / n**2) if rule is rules.blocks else None
    if rule is rules.count:
        lead = (P[k - 1] - P[k]).sum()
        start = (P[k] * (1 - P[k])).sum() / lead**2 if lead > 0 else math.nan
        return Curve(partial(_counting_race, instance), start=start)

    def play(r: int, rng: Generator, trials: int) -> Array:
        wins = draw_wins(P, r, trials, rng)
        ranks = np.tile(np.arange(n), (trials, 1))
        if rule not in rules.RULES.values():  # the built-in rules treat all labels alike
            ranks = rng.permuted(ranks, axis=1)
            wins = wins[np.arange(trials)[:, None, None], ranks[:, :, None], ranks[:, None]]
        chosen, _ = choose(wins, k, rule, pair_setting(rule, r, n, alpha), rng)
        return np.asarray((chosen == (ranks < k)).all(axis=1), float)

    def sample(r: int, trials: int, rng: Generator) -> Array:
        return in_slabs(partial(play, r, rng), trials, n * n * (blocks or 1) // 8)

    return Curve(sample, step=blocks or 1)


def _counting_race(instance: TopK, r: int, trials: int, rng: Generator) -> Array:
    """Counting, among the items that can cross the boundary. Their other games are drawn whole."""
    P, n, k = instance.P, instance.n, instance.k
    against = np.where(np.eye(n, dtype=bool), 0, P)
    mean, variance = moments(against, np.zeros(1), r)
    width = stray(variance, math.log(2 * n / NEGLIGIBLE))
    low, high = mean - width, mean + width
    racing = np.append(low[:k] <= high[k:].max(), high[k:] >= low[:k].min())
    places = int(racing[:k].sum())
    if not places:
        return np.ones(trials)
    tables = [_distribution(row[~racing], r) for row in P[racing]]

    def play(trials: int) -> Array:
        totals = draw_wins(P[np.ix_(racing, racing)], r, trials, rng).sum(axis=2)
        for item, table in enumerate(tables if not racing.all() else []):
            totals[:, item] += np.ceil(np.interp(rng.random(trials), *table))
        return np.asarray(largest(totals, places, rng)[:, :places].all(axis=1), float)

    return in_slabs(play, trials, len(tables) ** 2 // 2)


def _distribution(chances: Array, r: int) -> tuple[Array, Array]:
    """The distribution function of an item's wins against some opponents, and its levels."""
    mean, variance = moments(chances, np.zeros(1), r)
    width = stray(variance, 30)
    levels = np.unique(np.linspace(mean - width, mean + width, LEVELS).round())
    mass, sign = law(chances[None], np.zeros((1, len(chances))), r, levels)
    return np.maximum.accumulate((1 - sign[0] + mass[0]) / 2), levels


def tailored_curve(instance: Domination) -> Curve:
    """The Top-K rule built for ``embed(instance)``, which is not told the labels.

    It takes the two items with the fewest wins, orders the others by those two's pooled wins
    against them, and gives each the oracle's weight for that place in the order.
    """
    P, weight = embed(instance).P, weights(*instance.rows())
    n = len(weight)

    def play(r: int, rng: Generator, trials: int) -> Array:
        wins = draw_wins(P, r, trials, rng)
        found = largest(-wins.sum(axis=2), 2, rng)[:, n:].all(axis=1)
        x, y = wins[:, n, :n], wins[:, n + 1, :n]
        order = np.lexsort((rng.random(x.shape), x + y))
        right = is_positive(np.take_along_axis(x - y, order, axis=1) @ weight, rng)
        return np.asarray(found & right, float)  # missing the pair is counted as a failure

    return Curve(lambda r, trials, rng: in_slabs(partial(play, r, rng), trials, n * n))
