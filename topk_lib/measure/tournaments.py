"""Simulate Top-K."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from topk_lib import checks, rules
from topk_lib.checks import Array, Seed
from topk_lib.measure import progress
from topk_lib.measure.contenders import selection_curve
from topk_lib.measure.curve import Curve
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.laws import law, moments, stray
from topk_lib.measure.noisy_search import MAX_TRIALS
from topk_lib.measure.rows import swap_ratio, swapped_success
from topk_lib.measure.sampling import binomials, in_slabs
from topk_lib.model.families import embed
from topk_lib.model.information import weights
from topk_lib.model.instances import Domination, TopK
from topk_lib.rules.rule import RuleLike
from topk_lib.rules.selection import largest
from topk_lib.rules.top_k import MAJORITY, by_totals, find_top_k_rule, top_k
from topk_lib.rules.whole_matrix import MatrixRule

NEGLIGIBLE = 1e-5  # the chance that an item which counting leaves out would have mattered
LEVELS = 512  # a wider law is interpolated, which moves its distribution function by under 1e-4


def draw_wins(P: Array, r: int, trials: int, rng: Generator) -> Array:
    """Matrices of wins, shaped (trials, n, n)."""
    wins, (i, j) = np.zeros((trials, *P.shape)), np.triu_indices(len(P), 1)
    won = binomials(r, P[i, j], trials, rng)
    wins[:, i, j], wins[:, j, i] = won, r - won
    return wins


def top_k_curve(instance: TopK, rule: RuleLike, alpha: float, *, simulate: bool = False) -> Curve:
    """How often the rule returns exactly the top k. With ``simulate``, by ``top_k`` itself."""
    P, n, k = instance.P, instance.n, instance.k
    method = find_top_k_rule(rule, "oracle")
    lead = (P[k - 1] - P[k]).sum()
    counting_start = (P[k] * (1 - P[k])).sum() / lead**2 if lead > 0 else math.nan

    def play(r: int, rng: Generator, trials: int) -> Array:
        progress.report(f"whole matrices at r = {r:,}")
        stack, chosen = draw_wins(P, r, trials, rng), np.zeros((trials, n), bool)
        if method is MAJORITY and not simulate:
            chosen = by_totals(MAJORITY, stack, k, rng)
        else:
            for wins, marks in zip(stack, chosen, strict=True):
                order = rng.permutation(n)
                found = top_k(wins[np.ix_(order, order)], k, rule, rng, target=1 - alpha)
                marks[order[found.items]] = True
        return swapped_success(chosen, k, swap_ratio(instance, stack[:, k - 1], stack[:, k]))

    if simulate or method is MAJORITY or isinstance(method, MatrixRule):
        return Curve(lambda r, trials, rng: in_slabs(partial(play, r, rng), trials, n * n))
    if method is rules.count:
        return Curve(partial(_counting, instance), start=counting_start)
    return selection_curve(instance, method, alpha)


def counting_errors(P: Array, k: int, r: int, trials: int, seed: Seed = 0) -> Estimate:
    """How often counting misses the first ``k`` rows of any matrix ``P``, SST or not.

    The interval is Clopper and Pearson's, which holds when there are few errors or none.
    """
    from scipy.stats import binomtest

    P, rng = checks.probabilities("P", checks.square("P", P)), np.random.default_rng(seed)
    k, r = checks.whole("k", k, 1, len(P) - 1), checks.whole("r", r, 1, checks.MAX_R)

    def play(trials: int) -> Array:
        chosen = by_totals(rules.count, draw_wins(P, r, trials, rng), k, rng)
        return np.asarray(~chosen[:, :k].all(axis=1), float)

    errors = int(in_slabs(play, checks.whole("trials", trials, 1, MAX_TRIALS), P.size // 8).sum())
    low, high = binomtest(errors, trials).proportion_ci()
    return Estimate(errors / trials, float(low), float(high), exact=False)


def _counting(instance: TopK, r: int, trials: int, rng: Generator) -> Array:
    """Counting, among the items that can cross the boundary. Their other games are drawn whole."""
    P, n, k = instance.P, instance.n, instance.k
    against = np.where(np.eye(n, dtype=bool), 0, P)
    mean, variance = moments(against, np.zeros(1), r)
    width = stray(variance, math.log(2 * n / NEGLIGIBLE))
    low, high = mean - width, mean + width
    near = np.append(low[:k] <= high[k:].max(), high[k:] >= low[:k].min())
    places = int(near[:k].sum())
    if not places:
        return np.ones(trials)
    tables = [_distribution(row[~near], r) for row in P[near]]

    def play(trials: int) -> Array:
        totals = draw_wins(P[np.ix_(near, near)], r, trials, rng).sum(axis=2)
        for item, table in enumerate(tables if not near.all() else []):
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
    """The Top-K rule built for ``embed(instance)``, which is not told the labels."""
    P, weight = embed(instance).P, weights(*instance.rows())
    n = len(weight)

    def play(r: int, rng: Generator, trials: int) -> Array:
        wins = draw_wins(P, r, trials, rng)
        left_out = np.array([rules.tailored(matrix, weight, rng) for matrix in wins])
        # Score the chance that this item is the worst, given the games but not which of the last
        # two is which. That has the mean of a 0 or a 1 for the outcome, and varies less.
        sureness = np.tanh((wins[:, n, :n] - wins[:, n + 1, :n]) @ weight / 2)
        chances = [(1 + sureness) / 2, (1 - sureness) / 2]
        return np.select([left_out == n + 1, left_out == n], chances)

    return Curve(lambda r, trials, rng: in_slabs(partial(play, r, rng), trials, n * n))
