"""Which items the votes show to be above which, assuming only SST, and the verdicts that follow.

The chapter on real votes proves what these verdicts promise.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topk_lib.valid import Array, Mask
from topk_lib.votes.votes import Record, Votes

IN, UNDECIDED, OUT = 1, 0, -1
Verdicts = NDArray[np.int_]

# The chance of any wrong verdict is 5%. Pooled leads settle the most, so they get most of it.
POOLED_RISK, SINGLE_RISK = 0.045, 0.005
# A threshold is lowest at some 20 times its scale: one suits small files, and one large ones.
SCALES = (10, 10_000)


def threshold(votes: ArrayLike, risk: float) -> Array:
    """How many standard deviations a lead must pass, after so many votes.

    Noise passes it with probability at most ``risk``, however often one looks.
    """
    count, price = np.maximum(votes, 1e-9), 2 * np.log(len(SCALES) / risk)
    squares = [(1 + s / count) * (price + np.log1p(count / s)) for s in SCALES]
    return np.asarray(np.sqrt(np.minimum(*squares)))


def pooled_leads(votes: Votes) -> Array:
    """By how many standard deviations i leads j, over their meetings and all common opponents.

    Each vote of i against an opponent is set beside each vote of j against it from the same seat.
    """
    pooled, variance = np.zeros((2, *votes.wins.shape))
    for record in votes.seats():
        lead, met = (part.astype("f4") for part in record)  # twice as fast, and precise enough
        pooled += lead @ met.T + lead * met.T
        variance += met @ (met**2).T + 2 * met * met.T**2
    return np.asarray((pooled - pooled.T) / np.sqrt(variance + variance.T + 1e-300))


def shown_above(votes: Votes) -> Mask:
    """Whether i is shown above j: by their own meetings, by one opponent, or by all together."""
    n, met, seats = len(votes.names), votes.met, votes.seats()
    pairs, played = n * (n - 1) / 2, met.sum(1)
    risk = SINGLE_RISK / (3 * pairs)  # a pair has its total, and a record in each order of seats
    uneven = abs(seats[0].met - seats[0].met.T)  # the most that an advantage of seat can explain
    shown = votes.wins - votes.wins.T - uneven > threshold(met, risk) * np.sqrt(met)
    for record in seats:
        shown |= _by_one_opponent(record, risk)
    limit = threshold(played[:, None] + played, POOLED_RISK / pairs)
    return np.asarray(shown | (pooled_leads(votes) > limit))


def _by_one_opponent(record: Record, risk: float) -> Mask:
    """Whether i's interval against some opponent lies wholly above j's."""
    met = np.maximum(record.met.T, 1e-9, order="C")
    mean, margin = record.lead.T / met, threshold(met, risk) / np.sqrt(met)
    low, high = mean - margin, mean + margin  # each row is one opponent
    shown = np.zeros(met.shape, bool)
    for opponent in np.flatnonzero(low.max(1) > high.min(1)):
        leaders = low[opponent] > high[opponent].min()
        shown[leaders] |= low[opponent, leaders, None] > high[opponent]
    return shown


def verdicts(shown: Mask, k: int) -> Verdicts:
    """1 (in) if above n - k others, -1 (out) if below k others, and else 0.

    An item is above another if a chain of ``shown`` pairs leads down to it,
    and none leads back.
    """
    above, before = shown & ~shown.T, np.zeros_like(shown)
    while not np.array_equal(above, before):
        steps = above.astype("f4")
        above, before = above | (steps @ steps > 0), above
    above = above & ~above.T
    inside, outside = above.sum(1) >= len(above) - k, above.sum(0) >= k
    return np.select([inside, outside], [IN, OUT], UNDECIDED)
