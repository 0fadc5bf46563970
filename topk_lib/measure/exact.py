"""Exact success probabilities in Domination, for ``count``, ``max`` and the oracle."""

from __future__ import annotations

import numpy as np

from topk_lib.measure.curve import NotExact
from topk_lib.measure.largest import largest_difference
from topk_lib.measure.laws import advantage, law, moments, stray
from topk_lib.measure.score_laws import Law
from topk_lib.measure.sums import MAX_OUTCOMES, listed_sum
from topk_lib.model.information import DECISIVE, weights
from topk_lib.model.instances import Domination
from topk_lib.valid import Array


def count_success(instance: Domination, r: int) -> float:
    """The chance that the differences add up to a positive number, a tie counting half."""
    C = instance.grouped
    return float(1 + advantage(C.p[None], C.q[None], r * C.repeats)[0]) / 2


def oracle_success(instance: Domination, r: int) -> float:
    """The success of the likelihood-ratio test, if it has one finite weight or few outcomes."""
    C = instance.grouped
    weight, samples = weights(C.p, C.q), r * C.repeats
    telling, finite = weight == DECISIVE, (weight > 0) & (weight < DECISIVE)
    with np.errstate(divide="ignore"):
        untold = np.exp(samples[telling] @ np.log1p(-(C.p - C.q)[telling]))
    rest = _weighted_advantage(C.p[finite], C.q[finite], samples[finite], weight[finite])
    return float(1 - untold * (1 - rest) / 2)


def _weighted_advantage(p: Array, q: Array, samples: Array, weight: Array) -> float:
    if len(np.unique(weight)) <= 1:
        return float(advantage(p[None], q[None], samples)[0])
    mean, variance = moments(p[:, None], q[:, None], samples[:, None])
    low = np.maximum(np.floor(mean - stray(variance)), -samples)
    high = np.minimum(np.ceil(mean + stray(variance)), samples)
    if np.log(high - low + 1).sum() > np.log(MAX_OUTCOMES):
        raise NotExact
    laws = []
    for i in range(len(p)):
        levels = np.arange(low[i], high[i] + 1)
        mass, _ = law(p[None, i : i + 1], q[None, i : i + 1], samples[i], levels)
        laws.append(Law(weight[i] * levels, mass[0]))
    total = listed_sum(laws)
    return float(total.chances @ np.sign(total.values))


def max_success(instance: Domination, r: int) -> float:
    """The chance that the largest difference is positive, summed over its absolute value."""
    return (1 + largest_difference(instance.grouped, r, least=1)[0]) / 2
