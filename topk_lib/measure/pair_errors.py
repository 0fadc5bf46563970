"""A computed bound on the chance that a built-in rule puts two items in the wrong order.

It comes from the law of each column's score, by Chernoff's inequality. A score far below zero
would spoil that inequality, so such scores are cut off, and counted as errors by themselves.
"""

from __future__ import annotations

import math

import numpy as np

from topk_lib import rules, valid
from topk_lib.measure.laws import law
from topk_lib.measure.score_laws import Grid, Law, score_law, tally_law
from topk_lib.model.bounds import block_count
from topk_lib.model.information import coordinate_information
from topk_lib.rules import adaptive_top_k
from topk_lib.rules.pairs import record_scale, record_score
from topk_lib.rules.rule import Rule, Setting
from topk_lib.valid import Array

GRID = Grid(fineness=2, odds=25)  # a bound needs far tails, and few digits
STRENGTH_STEP = 1.3  # columns whose information is within this factor are taken as one kind
RATES = np.geomspace(0.5, 8, 9)  # the exponents to try, in units of one over the sum's noise
CUTS = np.array([8, 14, 22])  # a score is cut off where it would multiply the bound by exp of these
HEIGHTS = 16  # how many heights are tried, for a rule in which the largest score can decide

Terms = list[tuple[Law, float]]  # each law, and how many independent scores have it


def pair_error(P: Array, i: int, j: int, rule: Rule, setting: Setting) -> float:
    """At most how often the rule prefers item ``j`` to the better item ``i``."""
    kinds, h = _kinds(P, i, j), max(P[i, j], 0.5)

    def opponents(rule: Rule) -> Terms:
        return [(score_law(rule, p, q, setting, GRID), count) for p, q, count in kinds]

    if rule is rules.blocks:
        votes = block_count(setting.n, setting.alpha)
        lead = tally_law(votes, record_bias(h, setting.r // votes), Grid(math.inf))
    else:
        lead = tally_law(setting.r, 2 * h - 1, GRID)
    record = Law(record_score(rule, lead.values, setting.r), lead.chances)
    plain = opponents(rule)
    if rule.threshold:
        return _threshold_error(plain, record, record_scale(rule), rule.threshold(*setting))
    if rule is not rules.adaptive:
        return _sum_error([*plain, (record, 1)])
    # Whichever of its three sums adaptive picks, it errs only if one of the three does.
    form, on_record = adaptive_top_k, math.sqrt(setting.n / setting.r)
    on_lead = form.LEAD_WEIGHT * math.sqrt(2 / setting.r)
    counting = Rule(rule.name, lambda x, y, r: rule.score(x, y, r) + on_lead * (x - y))
    sums = [(plain, form.CLIFF_WEIGHT * on_record), (plain, 0.0)]
    return sum(
        _sum_error([*terms, (Law(record.values + weight * lead.values, lead.chances), 1)])
        for terms, weight in [*sums, (opponents(counting), on_lead)]
    )


def record_bias(h: float, games: int) -> float:
    """The mean vote of some head-to-head ``games``, each won with probability ``h``.

    >>> round(record_bias(0.7, 3), 3)
    0.568
    """
    h, games = valid.between("h", h, 0, 1), valid.whole("games", games, 0, valid.MAX_R)
    return float(record_biases(np.array([h]), games)[0])


def record_biases(h: Array, games: int) -> Array:
    """The same for many chances."""
    mass, sign = law(h[:, None], np.zeros((len(h), 1)), games, np.array([float(games // 2)]))
    return np.asarray(sign - games % 2 * mass)[:, 0]


def _kinds(P: Array, i: int, j: int) -> list[tuple[float, float, int]]:
    """Group the opponents by rate and information. The weakest of a group stands for all of it."""
    p, q = np.delete(P[[i, j]], [i, j], axis=1)
    q = np.minimum(p, q)
    strength = coordinate_information(p, q)
    order = np.argsort(strength.astype(np.float32), kind="stable")  # last bits differ by processor
    with np.errstate(divide="ignore"):
        keys = np.log2(np.stack([p + q, 2 - p - q, strength])) / [
            [1],
            [1],
            [math.log2(STRENGTH_STEP)],
        ]
    _, first, counts = np.unique(keys.T[order].round(), True, return_counts=True, axis=0)
    return list(zip(p[order[first]], q[order[first]], counts, strict=True))


def _sum_error(terms: Terms) -> float:
    """At most the chance that the scores add up to zero or less."""
    noise = sum(2 * count * law.chances @ np.minimum(law.values, 0) ** 2 for law, count in terms)
    rates = RATES / math.sqrt(noise + 1e-20)
    cut_off, moment = np.zeros((2, len(CUTS), len(RATES)))
    for (values, chances, _), count in terms:
        exponent = -np.outer(rates, values).clip(-CUTS[-1], 100)
        kept = exponent < CUTS[:, None, None]
        cut_off += count * (~kept @ chances)
        moment += count * np.log((np.exp(exponent) * kept) @ chances + 1e-300)
    return float((cut_off + np.exp(moment.clip(max=0))).min())


def _threshold_error(opponents: Terms, record: Law, scale: float, threshold: float) -> float:
    """At any height from the threshold up: a score that far below zero, or none that far above.

    At the threshold itself, the second can be replaced by a wrong sum of the scores below it.
    """
    terms = [*opponents, (record, 1)]
    sizes = [law.values for law, _ in opponents] + [scale * record.values]
    tallest = max(threshold, *(size.max() for size in sizes))
    heights = np.linspace(threshold, tallest, HEIGHTS)[:, None]
    wrong, quiet, below = np.zeros(HEIGHTS), np.ones(HEIGHTS), []
    for ((values, chances, _), count), size in zip(terms, sizes, strict=True):
        wrong += count * ((size <= -heights) @ chances)
        quiet *= np.minimum((size < heights) @ chances, 1) ** count
        below.append((Law(values, chances * (abs(size) < threshold)), count))
    return float(min((wrong + quiet).min(), wrong[0] + _sum_error(below)))
