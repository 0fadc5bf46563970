"""Some rules read single samples. Given the totals, every order of those is equally likely."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from topk_lib import valid
from topk_lib.draws import binomial
from topk_lib.rules.rule import is_positive
from topk_lib.valid import Array

MAX_SPLIT_R = 10**9 - 1  # numpy's limit on hypergeometric draws


def untied_samples(x: Array, y: Array, r: int, rng: Generator) -> Array:
    """In how many of the ``r`` pairs of samples the two rows differ."""
    both_heads = _heads_among(y, x, r, rng)
    return x + y - 2 * both_heads


def split(heads: Array, r: int, blocks: int, rng: Generator) -> Iterator[Array]:
    """The heads in each of some equal blocks of the ``r`` samples. Leftovers are discarded."""
    size = r // blocks
    for block in range(blocks):
        taken = _heads_among(size, heads, r - block * size, rng)
        heads = heads - taken
        yield taken


def vote(lead: Array, rng: Generator) -> Array:
    """+1 for a positive lead, -1 for a negative one, and a coin on ties."""
    return np.where(is_positive(lead, rng), 1.0, -1.0)


def coin_tally(coins: Array, rng: Generator) -> Array:
    """Heads less tails, of that many fair coins."""
    return np.asarray(2.0 * binomial(coins, 0.5, rng) - coins)


def _heads_among(chosen: Array | int, heads: Array, r: int, rng: Generator) -> Array:
    """How many of the ``heads`` in ``r`` samples fall among ``chosen`` random ones."""
    valid.whole("r, for a rule that splits its totals,", r, 1, MAX_SPLIT_R)
    good = heads.astype(np.int64)
    return np.asarray(rng.hypergeometric(good, r - good, np.asarray(chosen, np.int64)), float)
