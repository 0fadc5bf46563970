"""The Bayes rule for a hidden set, whose samples are a floor under those of every rule.

Let L+ and L- be a coordinate's likelihood ratios, active against inactive, when X or Y is the
better row. The rule compares the elementary symmetric polynomials e_s(L+) and e_s(L-).

In general a trial draws every coordinate. When all have the base rate 1/2 and the same shift, it
draws only how many coordinates show each difference of totals, so its cost does not grow with n.
"""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.draws import binomial, multinomial
from topk_lib.measure.curve import Curve
from topk_lib.measure.sampling import binomials, in_slabs
from topk_lib.model.instances import HiddenSet
from topk_lib.valid import Array

ORACLE_SIGNAL = 0.455  # the squared signal-to-noise ratio at which a normal test succeeds 3 in 4
TAIL = 9  # standard deviations kept: of 10**10 coordinates, one is beyond with a chance below 1e-7
CERTAIN = 20  # a signal of this many standard deviations never fails, so more samples are idle
BINS = 8  # to a standard deviation. The floor comes out too low by about 1 / (6 BINS**2) = 0.26%
POINTS = 1024  # to a standard deviation, at least, at which a wide binomial law is evaluated
NEGLIGIBLE = 30  # exp(-30) is the error allowed in a probability


class Outcomes(NamedTuple):
    """What one coordinate can show: each outcome's chance if it is inactive, ln L+ and ln L-."""

    chance: Array
    log_plus: Array
    log_minus: Array


def bayes_curve(hidden: HiddenSet) -> Curve:
    """The rule with the highest average success on a hidden set."""
    alike = (hidden.base == 0.5).all() and hidden.shift.min() == hidden.shift.max() > 0
    sample = partial(_by_histogram if alike else _by_coordinate, hidden)
    # In the normal approximation the squared signal-to-noise ratio is (s^2/n) sinh(r strength).
    signal = math.asinh(ORACLE_SIGNAL * hidden.n / hidden.size**2)
    return Curve(sample, rising=True, start=signal / max(hidden.strength.max(), 1e-300))


def _posterior(log_plus: Array, log_minus: Array) -> Array:
    """The chance that the likelier bit is the true one. It varies less than a 0 or a 1 does."""
    return np.asarray(0.5 + np.tanh(abs(log_plus - log_minus) / 2) / 2)


def _by_coordinate(hidden: HiddenSet, r: int, trials: int, rng: Generator) -> Array:
    (base, shift), n, s = hidden.rows(), hidden.n, hidden.size
    # The log-likelihood ratio of active against inactive, for a head and a tail of each row.
    up, down = np.log1p(shift / base), np.log1p(-shift / base)
    not_up, not_down = np.log1p(-shift / (1 - base)), np.log1p(shift / (1 - base))

    def log_likelihood(better: Array, worse: Array) -> Array:
        logs = better * up + (r - better) * not_up + worse * down + (r - worse) * not_down
        return log_symmetric(logs, s)

    def play(trials: int) -> Array:
        x, y = binomials(r, base, trials, rng), binomials(r, base, trials, rng)
        active = rng.random((trials, n)).argpartition(s - 1)[:, :s]
        active.sort()  # argpartition's order depends on the processor
        for row, rates in ((x, base + shift), (y, base - shift)):
            np.put_along_axis(row, active, binomial(r, rates[active], rng), axis=1)
        return _posterior(log_likelihood(x, y), log_likelihood(y, x))

    return in_slabs(play, trials, 4 * n)


def log_symmetric(logs: Array, s: int) -> Array:
    """ln e_s of exp(logs), for each row, by the recurrence over coordinates."""
    # Sorted largest first, each term is scaled by the largest product, so nothing overflows.
    logs = -np.sort(-np.ascontiguousarray(logs), axis=1)
    span = logs.shape[1] - s + 1
    partial_sums, scale = np.ones((len(logs), span)), logs[:, :s].sum(axis=1)
    for j in range(s):
        partial_sums *= np.exp(logs[:, j : j + span] - logs[:, j : j + 1])
        np.cumsum(partial_sums, axis=1, out=partial_sums)
        scale += np.log(partial_sums[:, -1])
        partial_sums /= partial_sums[:, -1:].copy()
    return np.asarray(scale)


def _by_histogram(hidden: HiddenSet, r: int, trials: int, rng: Generator) -> Array:
    n, s, gap = hidden.n, hidden.size, 2 * float(hidden.shift[0])
    if r * hidden.strength[0] > CERTAIN**2:
        r = math.ceil(CERTAIN**2 / hidden.strength[0])
    chance, log_plus, log_minus = binned_outcomes(r, gap)
    active_chance = np.exp(np.log(chance) + log_plus)

    def play(trials: int) -> Array:
        counts = multinomial(n - s, chance, trials, rng)
        counts += multinomial(s, active_chance, trials, rng)
        plus, minus = (log_symmetric_of_counts(counts, logs, s) for logs in (log_plus, log_minus))
        return _posterior(plus, minus)

    return in_slabs(play, trials, 4 * len(chance))


def binned_outcomes(r: int, gap: float, bins: int = BINS) -> Outcomes:
    """A coordinate at base rate 1/2, reduced to a few hundred outcomes that tell no less.

    Its likelihood ratios depend on x - y alone. Rounding that to a bin would lose information,
    and so overstate the floor. Instead, each point (L+, L-) is spread over a triangle that holds
    it, with its mean kept: the two ends of its bin, and the corner where both ratios are least.
    The true difference can be simulated from that outcome, so no rule does better on the true data.
    """
    deviation = math.sqrt(r / 2)
    stride = max(1, int(deviation / POINTS))
    width = max(1, int(deviation / bins / stride))  # of a bin, in strides
    half = min(math.ceil((r * gap + TAIL * deviation) / (stride * width)), r // (stride * width))
    differences = stride * np.arange(-half * width, half * width + 1.0)

    # x - y + r is Binomial(2r, 1/2) in an inactive coordinate. Chain the ratios of its terms.
    middles = differences[:-1] + stride / 2
    log_law = np.append(0, -2 * stride * np.arctanh(middles / (r + 0.5)).cumsum())
    law = np.exp(log_law - log_law.max())
    law /= law.sum()

    weight = 2 * math.atanh(gap)  # of one unit of difference, in ln L+
    rise = np.expm1(weight * stride * np.arange(width + 1))
    to_upper, to_lower = rise[:-1] / rise[-1], rise[:0:-1] / rise[-1]
    in_bins = law[:-1].reshape(-1, width)
    at_ends = np.append(in_bins @ to_lower, law[-1]) + np.append(0, in_bins @ to_upper)
    chance = np.append(in_bins @ (1 - to_lower - to_upper), at_ends)

    plus = r * math.log1p(-(gap**2)) + weight * differences[::width]
    minus, possible = plus[::-1], chance > 0
    columns = chance, np.append(plus[:-1], plus), np.append(minus[1:], minus)
    return Outcomes(*(column[possible] for column in columns))


def log_symmetric_of_counts(counts: Array, logs: Array, s: int) -> Array:
    """ln e_s, less a term that depends on n and s alone, for each row of ``counts`` of exp(logs).

    Pretend that each coordinate is active independently, with chance s/n. The likelihood is then a
    plain product, and e_s is that product times the posterior chance that exactly s are active.
    This chance comes from a characteristic function, which counts s ± period as s too. The period
    is so long that, by Bernstein's inequality, this changes a success by a NEGLIGIBLE amount.
    """
    n = int(counts[0].sum())
    if s == n:
        return np.asarray(counts @ logs)
    log_odds = logs + math.log(s / (n - s))
    log_factor = np.logaddexp(0, log_odds)
    active = np.exp(log_odds - log_factor)

    stray = NEGLIGIBLE / 3 + math.sqrt(NEGLIGIBLE**2 / 9 + 2 * NEGLIGIBLE * min(s, n - s))
    half = math.ceil(stray / 2)
    period = 2 * half + 1
    angles = 2 * math.pi * np.arange(1, half + 1) / period
    # The function's modulus is at most exp(-variance (1 - cos)), so most angles add nothing.
    variance = (counts @ (active * (1 - active))).min()
    angles = angles[variance * (1 - np.cos(angles)) < NEGLIGIBLE]
    waves = np.zeros(len(counts))
    for part in valid.slabs(len(angles), max(counts.shape)):
        terms = np.log1p(np.outer(active, np.expm1(1j * angles[part])))
        phases = counts @ terms.imag - s * angles[part]
        waves += (np.exp(counts @ terms.real) * np.cos(phases)).sum(axis=1)
    exactly_s = (1 + 2 * waves) / period
    return np.asarray(counts @ log_factor + np.log(exactly_s.clip(1e-300)))
