"""Which items are provably above which, assuming only SST, and the verdicts that follow.

Under SST an item that does better than another against any opponent, or on average over any
opponents, is the better item. Hoeffding's inequality bounds the noise at every sample size, ties
included, and a union bound covers all ordered pairs at once.
"""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from topk_lib.checks import Array, Mask

IN, UNDECIDED, OUT = 1, 0, -1
Verdicts = NDArray[np.int_]


def standardise(lead: Array, variance: Array) -> Array:
    """Leads in standard deviations, and 0 where there is no data."""
    spread = np.maximum(variance, 1e-300)
    return np.divide(lead, np.sqrt(spread, out=spread), out=spread)


def head_to_head(wins: Array) -> Array:
    """By how many standard deviations i leads j in their own meetings."""
    return standardise(wins - wins.T, wins + wins.T)


def pooled(wins: Array) -> Array:
    """By how many standard deviations i leads j, over their meetings and all common opponents.

    A common opponent l has weight ``a[i, l] * a[j, l]``. That depends on the schedule alone, is
    even when the schedule is, and turns the sums over l into two matrix products.
    """
    met = wins + wins.T
    damping = met + met.sum() / np.count_nonzero(met)
    per_vote = 1 / np.sqrt(damping)
    a, a_squared = met * per_vote, met**2 / damping
    surplus = (wins - wins.T) * per_vote  # a times (2p - 1), whose variance is at most met/damping
    lead = surplus @ a.T + surplus * a
    variance = (met / damping) @ a_squared.T + 2 * a_squared * met / damping
    return standardise(lead - lead.T, variance + variance.T)


def by_one_opponent(wins: Array, z: float) -> Mask:
    """Whether i's interval against some opponent, j included, lies wholly above j's."""
    met = (wins + wins.T).clip(1e-300)
    rate, reach = wins / met, z / 2 / np.sqrt(met)
    low, high = (rate - reach).T, (rate + reach).T
    np.fill_diagonal(low, 0.5)
    np.fill_diagonal(high, 0.5)
    above = np.zeros(wins.shape, bool)
    for opponent in np.flatnonzero(low.max(1) > high.min(1)):
        leaders = low[opponent] > high[opponent].min()
        above[leaders] |= low[opponent, leaders, None] > high[opponent].copy()
    return above


def proved_above(wins: Array, leads: Array, risk: float) -> Mask:
    """Whether i is above j, given the ``pooled`` leads. Under SST, P(any error) <= ``risk``."""
    n = len(wins)
    z = math.sqrt(2 * math.log(2 * n * (n - 1) / risk))
    return (leads > z) | by_one_opponent(wins, z)


def verdicts(above: Mask, k: int) -> Verdicts:
    """IN above n - k others, and OUT below k others. A pair that goes both ways is ignored."""
    n, above = len(above), above & ~above.T
    inside, outside = above.sum(1) >= n - k, above.sum(0) >= k
    if inside.sum() > k or outside.sum() > n - k:  # only a cycle can do this
        return np.full(n, UNDECIDED)
    if outside.sum() == n - k:
        inside = ~outside
    return np.where(inside, IN, np.where(outside | (inside.sum() == k), OUT, UNDECIDED))
