"""The three rules beyond the paper. Each measures a difference against its own noise."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from topk_lib.rules.rule import additive
from topk_lib.rules.samples import untied_samples
from topk_lib.valid import Array

SADDLE = 1.3838  # the root of tanh(mu^2) = mu^2 / 2: the signal strength that is hardest to find
STEEPNESS = 1.16  # of adaptive: fitted to its worst case by benchmarks/fit_adaptive.py
OVERFLOW = 300  # sinh of more than this could overflow a double when it is squared or added up


@additive
def untied(x: Array, y: Array, r: int, rng: Generator) -> Array:
    """Like cubes, but the tied samples are dropped."""
    z = divide(x - y, np.sqrt(untied_samples(x, y, r, rng)))
    return z**3 + 2 * z


@additive
def sinh(x: Array, y: Array, r: int) -> Array:
    """The best test against the hardest hidden set of small gaps."""
    return safe_sinh(SADDLE * z_score(x, y, r))


@additive
def adaptive(x: Array, y: Array, r: int) -> Array:
    """Like sinh, but rare events get their due."""
    z, w = z_score(x, y, r), root_deviance(x, y, r)
    weight = rarity_weight(variance(x, y, r))
    return weight * safe_sinh(STEEPNESS * (z + w) / 2)


def variance(x: Array, y: Array, r: int) -> Array:
    """The variance of x - y given the number of heads, if p = q."""
    heads, tails = x + y, 2 * r - x - y
    return heads * tails / (2 * r - 1)


def z_score(x: Array, y: Array, r: int) -> Array:
    """The difference, in standard deviations."""
    return divide(x - y, np.sqrt(variance(x, y, r)))


def rarity_weight(v: Array) -> Array:
    """2 for a lone head or tail, which cannot make a large z, and soon 1."""
    return np.asarray(1 + 1 / np.maximum(v, 1) ** 2)


def root_deviance(x: Array, y: Array, r: int) -> Array:
    """The signed root of the deviance of the 2 x 2 table of counts."""
    deviance = split_deviance(x, y) + split_deviance(r - x, r - y)
    return np.asarray(np.sign(x - y) * np.sqrt(deviance))


def split_deviance(a: Array, b: Array) -> Array:
    """Twice the log-likelihood ratio of a : b against an even split."""
    u = np.minimum(divide(abs(a - b), a + b), np.nextafter(1, 0))
    return np.asarray((a + b) * ((1 + u) * np.log1p(u) + (1 - u) * np.log1p(-u)))


def safe_sinh(u: Array) -> Array:
    """sinh, continued as a straight line where it would overflow."""
    return np.asarray(np.sinh(np.clip(u, -OVERFLOW, OVERFLOW)) * np.maximum(abs(u) / OVERFLOW, 1))


def divide(a: Array, b: Array) -> Array:
    """a / b, where 0 / 0 is 0."""
    return np.asarray(a / np.where(b == 0, 1, b))
