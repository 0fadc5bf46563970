"""The five Domination rules that follow the paper. Each function is one coordinate's score."""

from __future__ import annotations

from math import log, sqrt

from numpy.random import Generator

from topk_lib.model.bounds import block_count
from topk_lib.rules.rule import additive, largest_decides
from topk_lib.rules.samples import coin_tally, split, untied_samples, vote
from topk_lib.valid import Array


@additive
def count(x: Array, y: Array, r: int) -> Array:
    """Add up the differences."""
    return x - y


@largest_decides(threshold=lambda r, n, alpha: 0)
def max(x: Array, y: Array, r: int) -> Array:
    """Follow the difference of largest absolute value."""
    return x - y


@largest_decides(threshold=lambda r, n, alpha: sqrt(r * log(2 * n / alpha)))
def combined(x: Array, y: Array, r: int) -> Array:
    """Follow a difference too large to be noise, and otherwise count."""
    return x - y


@additive
def cubes(x: Array, y: Array, r: int, rng: Generator) -> Array:
    """Each pair of samples votes, by a coin if tied. Cube the tally."""
    tied = r - untied_samples(x, y, r, rng)
    tally = x - y + coin_tally(tied, rng)
    return tally**3


@largest_decides(threshold=lambda r, n, alpha: block_count(n, alpha) / 3)
def blocks(
    x: Array, y: Array, r: int, n: int, alpha: float, rng: Generator
) -> Array:  # fmt: skip
    """Each block of samples votes for the row that leads in it."""
    ell = block_count(n, alpha)
    tally = 0 * x
    for a, b in zip(split(x, r, ell, rng), split(y, r, ell, rng), strict=True):
        tally += vote(a - b, rng)
    return tally
