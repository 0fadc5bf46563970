"""The Top-K rule that is built for one embedded Domination instance."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator

from topk_lib.rules.rule import is_positive
from topk_lib.valid import Array, Indices


def tailored(wins: Array, weights: Array, rng: Generator) -> int:
    """The item to leave out. It knows the weights, but no labels."""
    by_wins = fewest_first(np.arange(len(wins)), wins.sum(axis=1), rng)
    x, y, others = by_wins[0], by_wins[1], by_wins[2:]
    order = fewest_first(others, wins[x] + wins[y], rng)
    lead = (wins[x, order] - wins[y, order]) @ weights
    return int(y if is_positive(lead, rng) else x)


def fewest_first(items: Indices, counts: Array, rng: Generator) -> Indices:
    """The ``items`` sorted by their ``counts``, with ties broken at random."""
    return items[np.lexsort((rng.random(len(items)), counts[items]))]
