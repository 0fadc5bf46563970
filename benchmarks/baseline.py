"""What a competent numpy user writes: binomial totals, doubling, then bisection.

It is given every easy advantage: it starts at Fano's bound, and draws the tallies of `cubes`,
`blocks` and `untied` from their laws rather than splitting totals.
"""

import math

import numpy as np
from scipy import special

import topk_lib as tk
from topk_lib.measure.laws import advantage
from topk_lib.rules.rule import Setting

TRIALS = 25_000  # fixes r_min to about 5%
CHUNK = 2**20


def peak(scores):
    return np.take_along_axis(scores, abs(scores).argmax(axis=1)[:, None], axis=1)[:, 0]


def peak_or_sum(scores, threshold):
    top = peak(scores)
    return np.where(abs(top) >= threshold, top, scores.sum(axis=1))


def domination_statistic(C, rule, r, rng):
    """A function from a number of trials to their statistics."""
    (p, q), n = C.rows(), C.n
    if rule in ("cubes", "blocks"):
        votes = r if rule == "cubes" else math.ceil(18 * math.log(8 * n))
        bias = p - q if rule == "cubes" else advantage(p[:, None], q[:, None], r // votes)

        def tallies(trials):
            u = 2.0 * rng.binomial(votes, (1 + bias) / 2, (trials, n)) - votes
            return (u * u * u).sum(axis=1) if rule == "cubes" else peak_or_sum(u, votes / 3)

        return tallies
    if rule == "untied":
        up, down = p * (1 - q), q * (1 - p)

        def untied(trials):
            ups = rng.binomial(r, up, (trials, n))
            downs = rng.binomial(r - ups, down / (1 - up))
            z = (ups - downs) / np.sqrt(np.maximum(ups + downs, 1))
            return (z * (z * z + 2)).sum(axis=1)

        return untied
    weights = special.logit(p) - special.logit(q)
    plain = {
        "count": lambda x, y: (x - y).sum(axis=1),
        "max": lambda x, y: peak(x - y),
        "combined": lambda x, y: peak_or_sum(x - y, math.sqrt(r * math.log(8 * n))),
        "oracle": lambda x, y: (x - y) @ weights,
    }
    statistic = plain.get(rule) or (  # for any other rule, the library's own score
        lambda x, y: tk.rules.RULES[rule].statistic(1.0 * x, 1.0 * y, Setting(r, n, 0.25), rng)
    )
    return lambda trials: statistic(
        rng.binomial(r, p, (trials, n)), rng.binomial(r, q, (trials, n))
    )


def counting_margin(S, r, rng):
    i, j = np.triu_indices(S.n, 1)

    def margins(trials):
        wins = np.zeros((trials, S.n, S.n))
        wins[:, i, j] = rng.binomial(r, S.P[i, j], (trials, len(i)))
        totals = wins.sum(axis=2) - wins.sum(axis=1) + r * np.arange(S.n)
        return totals[:, : S.k].min(axis=1) - totals[:, S.k :].max(axis=1)

    return margins


def success(instance, rule, r, trials, rng):
    if isinstance(instance, tk.TopK):
        draw, chunk = counting_margin(instance, r, rng), CHUNK // instance.n**2
    else:
        draw, chunk = domination_statistic(instance, rule, r, rng), CHUNK // instance.n
    signs = [np.sign(draw(min(chunk, trials - done))) for done in range(0, trials, chunk)]
    return (1 + np.concatenate(signs).mean()) / 2


def r_min(instance, rule, trials=TRIALS, seed=0):
    rng = np.random.default_rng(seed)
    low = math.ceil(tk.bounds.fano(instance))
    while success(instance, rule, 2 * low, trials, rng) < 0.75:
        low *= 2
    high = 2 * low
    while high > 1.05 * low + 1:
        middle = round(math.sqrt(low * high))
        reached = success(instance, rule, middle, trials, rng) >= 0.75
        low, high = (low, middle) if reached else (middle, high)
    return high
