"""Simulate the rules that know the instance."""

from __future__ import annotations

import itertools
from functools import partial

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.measure import computed, exact
from topk_lib.measure.curve import Curve, NotExact
from topk_lib.measure.sampling import Source, binomials, in_slabs, simulate_source
from topk_lib.model.information import DECISIVE, coordinate_information, weights
from topk_lib.model.instances import Domination, TopK
from topk_lib.valid import Array, Indices

MAX_BAYES_ITEMS = 7  # the Top-K oracle weighs all n! labellings
MAX_BAYES_TERMS = 3 * 10**7  # outcomes times labellings; beyond this it is simulated


def oracle_curve(instance: Domination, alpha: float) -> Curve:
    """The likelihood-ratio test, which no rule can beat."""
    sample = partial(_likelihood_test, instance.grouped, 0.5)
    return Curve(
        sample,
        partial(exact.oracle_success, instance),
        partial(computed.oracle_success, instance, alpha),
        worth=computed.worth(instance),
        rising=True,
    )


def told_curve(instance: TopK) -> Curve:
    """The oracle that is told every rank but which of two items is the k-th."""
    k, rows = instance.k, instance.boundary
    own_columns = np.isin(np.arange(instance.n), [k - 1, k])
    opponents = Domination(rows.p, np.where(own_columns, rows.p, rows.q))
    return Curve(partial(_likelihood_test, opponents.grouped, max(rows.p[k], 0.5)), rising=True)


def _likelihood_test(C: Domination, record: float, r: int, trials: int, rng: Generator) -> Array:
    """Count the log-likelihood ratios, of equal coordinates pooled and of a head-to-head record."""
    used = C.p > C.q
    p, q = np.append(C.p[used], record), np.append(C.q[used], 1 - record)
    samples, weight = r * np.append(C.repeats[used], 1), weights(p, q)
    valid.whole("r times the repeats of a coordinate", samples.max(), 1, 2**62)
    weight[-1] /= 2

    def draw(at: Indices, trials: int, rng: Generator) -> tuple[Array, Array]:
        x, y = (binomials(samples[at], row[at], trials, rng) for row in (p, q))
        ratio = (x - np.where(at == len(p) - 1, r - x, y)) * weight[at]
        return ratio, ratio

    source = Source(samples * coordinate_information(p, q), draw)
    return simulate_source(source, trials, rng)


def labelling_curve(instance: TopK) -> Curve:
    """The best Top-K rule there is: it picks the likeliest top set, over all labellings."""
    n, k = instance.n, instance.k
    valid.whole("the number of items, for the Top-K oracle,", n, 2, MAX_BAYES_ITEMS)
    ranks = np.array(list(itertools.permutations(range(n))))
    ranks = ranks[np.argsort((ranks < k) @ 2 ** np.arange(n), kind="stable")]
    sets = len(np.unique(ranks < k, axis=0))
    i, j = np.triu_indices(n, 1)
    with np.errstate(divide="ignore"):
        log_p = np.maximum(np.log(instance.P), -DECISIVE)
    won, lost = log_p[ranks[:, i], ranks[:, j]].T, log_p[ranks[:, j], ranks[:, i]].T

    def likeliest(wins: Array, r: int) -> tuple[Array, Array]:
        """The posterior of the likeliest top set, and the log-probability of one game sequence."""
        logs = wins @ won + (r - wins) @ lost
        top = logs.max(axis=1, keepdims=True)
        by_set = np.exp(logs - top).reshape(len(wins), sets, -1).sum(axis=2)
        total = by_set.sum(axis=1)
        return by_set.max(axis=1) / total, top[:, 0] + np.log(total / len(ranks))

    def enumerated(r: int) -> float:
        outcomes = (r + 1) ** len(i)
        if outcomes * len(ranks) > MAX_BAYES_TERMS:
            raise NotExact
        factorials = np.append(0, np.log(np.arange(1, r + 1)).cumsum())
        log_choose, success = factorials[r] - factorials - factorials[::-1], 0.0
        for part in valid.slabs(outcomes, len(ranks)):
            wins = np.transpose(np.unravel_index(np.r_[part], (r + 1,) * len(i)))
            posterior, log_chance = likeliest(wins.astype(float), r)
            success += posterior @ np.exp(log_chance + log_choose[wins].sum(axis=1))
        return min(float(success), 1.0)

    def sample(r: int, trials: int, rng: Generator) -> Array:
        chances = instance.P[i, j]
        return in_slabs(
            lambda t: likeliest(binomials(r, chances, t, rng), r)[0], trials, len(ranks)
        )

    return Curve(sample, enumerated, rising=True)
