"""Simulate Top-K."""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from numpy.random import Generator

from topk_lib import rules, valid
from topk_lib.measure import progress
from topk_lib.measure.contenders import selection_curve
from topk_lib.measure.curve import Curve
from topk_lib.measure.estimate import Estimate
from topk_lib.measure.laws import law, moments, stray
from topk_lib.measure.noisy_search import MAX_TRIALS
from topk_lib.measure.pair_errors import record_biases
from topk_lib.measure.rows import swap_ratio, swapped_success
from topk_lib.measure.sampling import binomials, in_slabs
from topk_lib.model.families import embed
from topk_lib.model.information import weights
from topk_lib.model.instances import Domination, TopK
from topk_lib.rules.rule import RuleLike
from topk_lib.rules.selection import largest
from topk_lib.rules.top_k import MAJORITY, find_top_k_rule, top_k
from topk_lib.rules.whole_matrix import MatrixRule
from topk_lib.valid import Array, Seed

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
    P, k, method = instance.P, instance.k, find_top_k_rule(rule, "oracle")
    if simulate or isinstance(method, MatrixRule):
        return Curve(partial(_whole_matrices, instance, rule, 1 - alpha))
    if method is MAJORITY:
        return Curve(partial(_majority, P, k))
    if method is not rules.count:
        return selection_curve(instance, method, alpha)
    lead = (P[k - 1] - P[k]).sum()
    start = (P[k] * (1 - P[k])).sum() / lead**2 if lead > 0 else math.nan
    return Curve(partial(_counting, P, k), start=start)


def counting_errors(P: Array, k: int, r: int, trials: int, seed: Seed = 0) -> Estimate:
    """How often counting misses the first ``k`` rows of any matrix ``P``, SST or not.

    The interval is Clopper and Pearson's, which holds when there are few errors or none.
    """
    from scipy.special import betaincinv

    P, rng = valid.probabilities("P", valid.square("P", P)), np.random.default_rng(seed)
    k, r = valid.whole("k", k, 1, len(P) - 1), valid.whole("r", r, 1, valid.MAX_R)
    right = int(_counting(P, k, r, valid.whole("trials", trials, 1, MAX_TRIALS), rng).sum())
    wrong = trials - right
    low = betaincinv(wrong, right + 1, 0.025) if wrong else 0
    high = betaincinv(wrong + 1, right, 0.975) if right else 1
    return Estimate(wrong / trials, float(low), float(high), exact=False)


def _whole_matrices(
    instance: TopK, rule: RuleLike, target: float, r: int, trials: int, rng: Generator
) -> Array:
    """Draw whole matrices, shuffle their labels, and give each to ``top_k``."""
    n, k = instance.n, instance.k

    def play(trials: int) -> Array:
        stack, chosen = draw_wins(instance.P, r, trials, rng), np.zeros((trials, n), bool)
        for wins, marks in zip(stack, chosen, strict=True):
            progress.report(f"whole matrices at r = {r:,}")
            order = rng.permutation(n)
            found = top_k(wins[np.ix_(order, order)], k, rule, rng, target=target)
            marks[order[found.items]] = True
        return swapped_success(chosen, k, swap_ratio(instance, stack[:, k - 1], stack[:, k]))

    return in_slabs(play, trials, n * n)


def _majority(P: Array, k: int, r: int, trials: int, rng: Generator) -> Array:
    """This is counting, with a single game for each pair: the vote of its ``r`` games."""
    chances, kind = np.unique(P, return_inverse=True)
    votes = (1 + record_biases(chances, r).clip(-1, 1)) / 2
    return _counting(votes[kind].reshape(P.shape), k, 1, trials, rng)


def _counting(P: Array, k: int, r: int, trials: int, rng: Generator) -> Array:
    """Counting, among the items that can cross the boundary. Their other games are drawn whole."""
    n, mean = len(P), r * (P.sum(axis=1) - P.diagonal())
    variance = mean - r * (np.einsum("ij,ij->i", P, P) - P.diagonal() ** 2)
    width = stray(variance.clip(0), math.log(2 * n / NEGLIGIBLE))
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
    chances, opponents = np.unique(chances, return_counts=True)
    games = r * opponents.astype(float)
    mean, variance = moments(chances, np.zeros(1), games)
    width = stray(variance, 30)
    levels = np.unique(np.linspace(mean - width, mean + width, LEVELS).round())
    mass, sign = law(chances[None], np.zeros((1, len(chances))), games, levels)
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
        return np.asarray(np.select([left_out == n + 1, left_out == n], chances))

    return Curve(lambda r, trials, rng: in_slabs(partial(play, r, rng), trials, n * n))
