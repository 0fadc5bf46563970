"""Choose the top k: from decisions between pairs, or from a score for each item."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from topk_lib.valid import Array, Indices, Mask

Beats = Callable[[Indices, int], Mask]  # (items, pivot) -> which of the items beat the pivot


def select(items: Indices, k: int, beats: Beats, rng: Generator) -> list[int]:
    """Choose ``k`` items, where ``beats(others, pivot)`` marks the winners."""
    if k in (0, len(items)):
        return list(items[:k])
    pivot = rng.choice(items)
    others = items[items != pivot]
    won = beats(others, pivot)
    W, L = others[won], others[~won]
    if len(W) >= k:
        return select(W, k, beats, rng)
    return [*W, pivot, *select(L, k - len(W) - 1, beats, rng)]


def largest(scores: Array, k: int, rng: Generator) -> Mask:
    """Mark the ``k`` largest scores along the last axis, breaking ties uniformly at random."""
    order = np.lexsort((rng.random(scores.shape), -scores))
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, order[..., :k], True, axis=-1)
    return chosen
