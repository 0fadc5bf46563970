"""The law of a sum of binomial differences, from its characteristic function.

For a whole number j with |j| < M, and the frequencies t = 2 pi (k + 1/2) / M below pi,

    [j = 0] = (2/M) sum cos(t j),        sign j = (2/M) sum cot(t/2) sin(t j).

Taking expectations turns both into sums over the characteristic function. M need only cover
the range in which the sum falls, and the function dies out after a few dozen frequencies, so the
cost depends neither on the number of samples nor on how often a coordinate repeats. What is cut
off, in range or in frequency, is below rounding error.
"""

from __future__ import annotations

import math

import numpy as np

from topk_lib import valid
from topk_lib.valid import Array


def moments(p: Array, q: Array, samples: Array | float) -> tuple[Array, Array]:
    """The mean and variance of the sum over the last axis of Bin(samples, p) - Bin(samples, q)."""
    variance = samples * (p * (1 - p) + q * (1 - q))
    return (samples * (p - q)).sum(axis=-1), variance.sum(axis=-1)


def stray(variance: Array, odds: float = 50) -> Array:
    """How far such a sum strays on one side, but for a chance of exp(-odds), by Bernstein."""
    return np.asarray(odds / 3 + np.sqrt(odds**2 / 9 + 2 * odds * variance))


def law(p: Array, q: Array, samples: Array | float, levels: Array) -> tuple[Array, Array]:
    """P(S = level) and E sign(S - level), shaped (sums, levels), where p is (sums, terms).

    Between whole levels, both are interpolated smoothly.
    """
    mean, variance = moments(p, q, samples)
    offset = mean[:, None] - levels
    near = abs(offset) < stray(variance)[:, None]
    mass, sign = np.zeros(offset.shape), np.sign(offset)
    periods = 2 ** np.ceil(np.log2(2 * stray(variance)))
    samples = np.broadcast_to(samples, p.shape)
    for period in np.unique(periods[near.any(axis=1)]):
        rows = np.flatnonzero(periods == period)
        t = _frequencies(period, variance[rows].min())
        waves = np.exp(-1j * np.outer(t, levels)) * (2 / period)
        for part in valid.slabs(len(rows), len(t)):
            at = rows[part]
            spectrum = _characteristic(p[at], q[at], samples[at], t)
            mass[at] = np.where(near[at], (spectrum @ waves).real, 0)
            sign[at] = np.where(near[at], (spectrum / np.tan(t / 2) @ waves).imag, sign[at])
    return np.maximum(mass, 0), np.clip(sign, -1, 1)


def advantage(p: Array, q: Array, samples: Array | float) -> Array:
    """How much likelier each sum is to be positive than negative."""
    return law(p, q, samples, np.zeros(1))[1][:, 0]


def _frequencies(period: float, variance: float) -> Array:
    # The modulus is at most exp(-2 variance sin(t/2)^2): stop where that is exp(-40).
    highest = 2 * math.asin(math.sqrt(20 / max(variance, 20)))
    count = min(period // 2, math.ceil(highest * period / (2 * math.pi)))
    return np.asarray((np.arange(count) + 0.5) * (2 * math.pi / period))


def _characteristic(p: Array, q: Array, samples: Array, t: Array) -> Array:
    versine = 2 * np.sin(t / 2) ** 2
    exponent = np.zeros((len(p), len(t)), complex)
    for part in valid.slabs(p.shape[1], exponent.size):
        a, b, power = p[:, part, None], q[:, part, None], samples[:, part, None]
        modulus = np.log1p(-2 * a * (1 - a) * versine) + np.log1p(-2 * b * (1 - b) * versine)
        angle = np.arctan2((a - b) * np.sin(t), 1 - (a * (1 - b) + b * (1 - a)) * versine)
        exponent += (power * modulus).sum(axis=1) / 2 + 1j * (power * angle).sum(axis=1)
    return np.exp(exponent)
